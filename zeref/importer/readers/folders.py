"""The entries in a diagram of folders. Each is a statement, so that one can go stale while the others hold."""

import posixpath
import re
from itertools import zip_longest
from typing import NamedTuple

from zeref.importer.readers.outline import Block, one_line
from zeref.text import diagrams

_HAS_NO_WORDS = r"[\W_]*|[\s>]*(?:`{3,}|~{3,}).*"
_RUNS_ON = r"[\s│|]+(?:#|//)(.*)"


class Drawn(NamedTuple):
    text: str
    """The entry's whole path, and its remark."""
    first: int
    last: int


def entries_in(block: Block) -> list[Drawn]:
    """Nothing, if the block draws something else."""
    numbered = enumerate(block.source.split("\n"), block.first)
    lines = {number: line for number, line in numbered if not re.fullmatch(_HAS_NO_WORDS, line)}
    entries = list(diagrams.entries(list(lines.values())))
    if not _are_files(entries):
        return []
    found: list[Drawn] = []
    for (number, line), entry, following in zip_longest(lines.items(), entries, entries[1:]):
        if entry:
            only_holds_others = following and following.start > entry.start and not entry.remark.strip()
            if not only_holds_others:
                found.append(Drawn(one_line(posixpath.join(entry.folder, entry.name) + entry.remark), number, number))
        elif found and (more := re.fullmatch(_RUNS_ON, line)):
            found[-1] = found[-1]._replace(text=one_line(f"{found[-1].text} {more[1]}"), last=number)
        else:
            found.append(Drawn(one_line(line).lstrip("│├└─| "), number, number))
    return found


def _are_files(entries: list[diagrams.Entry | None]) -> bool:
    """Steps, calls and classes are drawn with the same branches, and commands can begin with a path."""
    names = [entry.name for entry in entries if entry]
    paths = [name for name in names if re.search("[./]", name)]
    return any(re.search(r"\w/$", name) for name in names) and 2 * len(paths) > len(entries)
