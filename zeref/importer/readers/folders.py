"""The entries in a diagram of folders. Each is a statement, so that one can go stale while the others hold."""

import posixpath
import re
from itertools import zip_longest

from zeref.importer.readers.outline import Block, one_line
from zeref.text import diagrams

_HAS_NO_WORDS = r"[\W_]*|[\s>]*(?:`{3,}|~{3,}).*"


def entries_in(block: Block) -> list[tuple[int, str]]:
    """The line of each entry, and its whole path with its remark. Nothing, if the block draws or says anything else."""
    numbered = enumerate(block.source.split("\n"), block.first)
    lines = {number: line for number, line in numbered if not re.fullmatch(_HAS_NO_WORDS, line)}
    entries = list(filter(None, diagrams.entries(list(lines.values()))))
    if len(entries) < len(lines) or not diagrams.is_diagram(list(lines.values())) or not _are_files(entries):
        return []
    found = []
    for number, entry, following in zip_longest(lines, entries, entries[1:]):
        only_holds_others = following and following.start > entry.start and not entry.remark.strip()
        if not only_holds_others:
            found.append((number, one_line(posixpath.join(entry.folder, entry.name) + entry.remark)))
    return found


def _are_files(entries: list[diagrams.Entry]) -> bool:
    """Steps, calls and classes are drawn with the same branches."""
    has_a_folder = any(entry.name.endswith("/") for entry in entries)
    paths = [entry for entry in entries if re.search("[./]", entry.name)]
    return has_a_folder and 2 * len(paths) > len(entries)
