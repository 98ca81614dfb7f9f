"""Listing the files in `sync/inbound/`. Every command does this, so it imports next to nothing."""

import os

from zeref.project.locate import Place

REFUSED = ".refused.md"
"""The ending of an inbox file that could not be taken, and waits for a person."""
_ENDINGS = (".md", ".markdown", ".txt")


def waiting(place: Place) -> list[str]:
    return [path for path in _notes(place) if not path.endswith(REFUSED)]


def refused(place: Place) -> list[str]:
    return [path for path in _notes(place) if path.endswith(REFUSED)]


def _notes(place: Place) -> list[str]:
    paths = []
    for folder, subfolders, names in os.walk(place.inbound_text):
        subfolders[:] = sorted(name for name in subfolders if name[0] != ".")
        paths += [f"{folder}/{name}" for name in sorted(names) if name.lower().endswith(_ENDINGS) and name[0] != "."]
    return list(filter(_has_content, paths))


def _has_content(path: str) -> bool:
    """An empty file is still being written."""
    try:
        return os.path.isfile(path) and os.path.getsize(path) > 0
    except OSError:  # Another command has just taken it in.
        return False
