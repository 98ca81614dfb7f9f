"""A change to one file, whether a harness is about to make it or git has seen it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

Versions = Callable[[], tuple[str, str]]
"""Gives a file's whole text before and after. Only a manifest's is ever asked for."""


class Line(NamedTuple):
    number: int
    text: str


class FileChange(NamedTuple):
    path: str
    """From the project's root."""
    added: Sequence[Line] = ()
    removed: Sequence[str] = ()
    versions: Versions | None = None
    old_path: str | None = None
    """Its name before a rename."""


def between(path: str, before: str, after: str) -> FileChange:
    lines = [Line(number, text) for number, text in enumerate(split_lines(after), 1)]
    added, removed = really_changed(lines, split_lines(before))
    return FileChange(path, added, removed, lambda: (before, after))


def really_changed(added: Iterable[Line], removed: Iterable[str]) -> tuple[list[Line], list[str]]:
    """A line that was only moved or indented was there already."""
    old = Counter(text.strip() for text in removed)
    new = []
    for line in added:
        if old[line.text.strip()] > 0:
            old[line.text.strip()] -= 1
        else:
            new.append(line)
    return new, list(old.elements())


def split_lines(text: str) -> list[str]:
    """As git counts them: a form feed or U+2028 ends no line."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
