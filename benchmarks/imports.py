"""The cost of importing 1,000 decision records, against markdown-it-py's parse of the same files.

    python -m benchmarks.imports [--files N] [FOLDER]

The records are generated from the claims in `data/conflicts`, unless a FOLDER of real ones is named, whose files are
then repeated up to that number. Times are CPU time. Memory is the peak of the whole process, and needs Unix.
"""

if not __package__:
    import as_script  # noqa: F401

import argparse
import json
import random
import resource
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice, pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from benchmarks.retrieval import DATA, scratch_memory

_RECORD = """\
# {number}. {title}

Date: 2025-{month:02}-14

## Status

{status}

## Context

{0} {1} {2}

{3} See [the **design** notes](../design.md) and `config/{number}.yaml`.

## Decision

For service s{number}: {4}

## Consequences

- {5}
- {6}
- {7}
"""


def generated() -> Iterator[str]:
    projects = [json.loads(path.read_text(encoding="utf-8")) for path in sorted(DATA.glob("*/*.json"))]
    sentences = [claim["text"].rstrip(".") + "." for project in projects for claim in project["claims"]]
    chance = random.Random(1)
    for number in range(1, sys.maxsize):
        said, status = chance.sample(sentences, 8), chance.choice(["Accepted"] * 8 + ["Proposed", "Deprecated"])
        yield _RECORD.format(*said, number=number, title=f"Service s{number}", month=number % 12 + 1, status=status)


def measure(files: int = 1000, folder: Path | None = None) -> dict[str, float]:
    real = [path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.md"))] if folder else []
    texts = list(islice(cycle(real) if real else generated(), files))
    with scratch_memory(semantic=False) as memory:
        (records := memory.path.parent / "adr").mkdir()
        for number, text in enumerate(texts, 1):
            (records / f"{number:04}-record.md").write_text(text, encoding="utf-8")
        parser, marks = MarkdownIt(), [time.process_time()]
        for text in texts:
            parser.parse(text)
        for _ in range(2):
            marks.append(time.process_time())
            result = memory.import_notes(records)
        marks.append(time.process_time())
    parse, first, again = (end - start for start, end in pairwise(marks))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {
        "seconds": first,
        "times the parse": first / parse,
        "again, times the parse": again / parse,
        "stored again": result.stored,
        "peak MB": peak,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="a folder of Markdown files to use instead")
    parser.add_argument("--files", type=int, default=1000)
    arguments = parser.parse_args()
    print("; ".join(f"{name} {value:.1f}" for name, value in measure(arguments.files, arguments.folder).items()))


if __name__ == "__main__":
    main()
