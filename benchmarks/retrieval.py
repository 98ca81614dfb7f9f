"""How often recall answers the questions that engineers ask of a project memory, in percent.

    python -m benchmarks.retrieval [--claims N] [--semantic]

With `--claims`, each project's 60 claims are scattered among filler that is spliced from the claims in `tuned`.
The ranking and its word lists were tuned on the projects in the folders whose names begin with `tuned`.
All are model-labelled.
"""

if not __package__:
    import as_script  # noqa: F401

import argparse
import json
import os
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest import mock

from benchmarks.workload import Scribe
from zeref import Memory
from zeref.project.locate import Place
from zeref.recall.semantic.switch import switch_on
from zeref.text import lexicon

DATA = Path(__file__).parent / "data" / "conflicts"
FOLDERS = ("tuned", "tuned-later", "tuned-last", "held-out")
Json = dict[str, Any]


@contextmanager
def scratch_memory(semantic: bool) -> Iterator[Memory]:
    """An empty memory that keeps text as it is given, and leaves nothing in the user's settings."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, XDG_CONFIG_HOME=f"{folder}/settings"):
        project = Path(folder, "project")
        project.mkdir()
        memory = Memory.init(project, privacy="exact")
        if semantic:
            switch_on(Place(memory.path))
        yield memory


def measure(folder: Path, semantic: bool = False) -> dict[str, float]:
    """`top 3` and `direct and right` are of the answerable questions, `falsely direct` of the others."""
    seen = defaultdict(list)
    for project in projects(folder):
        with scratch_memory(semantic) as memory:
            ids = _fill(memory, project["claims"])
            packs = memory.recall_many({"query": question["text"], "limit": 3} for question in project["questions"])
        for question, pack in zip(project["questions"], packs, strict=True):
            direct = pack.coverage == "direct"
            if question["answers"]:
                right = any(item.id in map(ids.get, question["answers"]) for item in pack.items[:3])
                seen["top 3"].append(right)
                seen["direct and right"].append(direct and right)
            else:
                seen["falsely direct"].append(direct)
    return {name: 100 * fmean(values) for name, values in seen.items()}


def measure_among(size: int, folder: Path, semantic: bool = False) -> dict[str, float]:
    """How often a store of this size gives the answer, of the answerable questions."""
    seen, chance = defaultdict(list), random.Random(size)
    for project in projects(folder):
        questions = [question for question in project["questions"] if question["answers"]]
        with scratch_memory(semantic) as memory:
            _, ids = scatter(memory, project, size, chance)
            for name, options in {"top 3": {"limit": 3}, "in a pack": {}, "in a pack of 20": {"limit": 20}}.items():
                packs = memory.recall_many({"query": question["text"]} | options for question in questions)
                for question, pack in zip(questions, packs, strict=True):
                    seen[name].append(any(item.id in map(ids.get, question["answers"]) for item in pack.items))
    return {name: 100 * fmean(values) for name, values in seen.items()}


def projects(folder: Path) -> list[Json]:
    return [json.loads(path.read_text(encoding="utf-8")) for path in sorted(folder.glob("*.json"))]


def topic_of(text: str) -> str:
    return lexicon.load().topic(text) or "general"


def scatter(memory: Memory, project: Json, size: int, chance: random.Random) -> tuple[list[Json], dict[str, str]]:
    """Store a project's claims among filler, past the guards. Returns all the claims, and their ids by their labels."""
    claims = [*project["claims"], *_filler(size - len(project["claims"]), chance)]
    chance.shuffle(claims)
    scribe = Scribe(memory)
    return claims, {one["id"]: scribe.write(one["text"], one["kind"], topic_of(one["text"])) for one in claims}


def _filler(count: int, chance: random.Random) -> Iterator[Json]:
    claims = [claim for project in projects(DATA / "tuned") for claim in project["claims"]]
    for _ in range(count):
        first, second = chance.sample(claims, 2)
        start, end = first["text"].split(), second["text"].split()
        yield {"id": None, "kind": first["kind"], "text": " ".join(start[: len(start) // 2] + end[len(end) // 2 :])}


def _fill(memory: Memory, claims: list[Json]) -> dict[str, str | None]:
    """Store consistent claims, overruling any halt, and return their ids by their labels."""
    results = memory.remember_many({"text": one["text"], "kind": one["kind"], "grade": "inferred"} for one in claims)
    while conflicts := memory.conflicts():
        memory.resolve(conflicts[0].id, "both", by="benchmark")
    return {claim["id"]: result.id for claim, result in zip(claims, results, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--semantic", action="store_true", help="switch the semantic extra on")
    parser.add_argument("--claims", type=int, metavar="N", help="the size of each store")
    given = parser.parse_args()
    for name in FOLDERS[1:] if given.claims else FOLDERS:  # The filler would repeat the answers in `tuned`.
        if given.claims:
            figures = measure_among(given.claims, DATA / name, given.semantic)
        else:
            figures = measure(DATA / name, given.semantic)
        print(f"{name}:", "; ".join(f"{key} {value:.1f}" for key, value in figures.items()))


if __name__ == "__main__":
    main()
