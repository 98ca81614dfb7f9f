"""Trees of files, as people draw them in a block of code."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_BRANCH = r"[├└]|[|`+]--"
_ENTRY = r"([\s│├└─┬|`+\\-]*)((?:[\w.@\[(/]|\*(?=\S))[^\s#]*)(.*)"


class Entry(NamedTuple):
    folder: str
    """The entries that it is drawn under, as a path."""
    name: str
    start: int
    """Where the name starts in its line."""
    remark: str
    """All that follows the name."""


def is_diagram(lines: Sequence[str]) -> bool:
    """Whether a block draws a tree, with branches or by indenting under folders."""
    return any(re.search(_BRANCH, line) or re.match(r"\s*[\w./-]+/(?:\s|$)", line) for line in lines)


def entries(lines: Sequence[str]) -> Iterator[Entry | None]:
    """The entry on each line, if it has one."""
    parents: list[Entry] = []
    for line in lines:
        match = re.match(_ENTRY, line)
        if not match or not re.search(rf"{_BRANCH}|[./]", match[1] + match[2]):
            yield None
            continue
        while parents and parents[-1].start >= match.start(2):
            parents.pop()
        folder = posixpath.join("", *(parent.name.strip("/") for parent in parents))
        parents.append(Entry(folder, match[2], match.start(2), match[3]))
        yield parents[-1]
