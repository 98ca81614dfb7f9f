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
    try:
        names = sorted(os.listdir(place.inbound))
    except OSError:
        return []
    paths = [f"{place.inbound}/{name}" for name in names if name.lower().endswith(_ENDINGS) and name[0] != "."]
    return [path for path in paths if os.path.isfile(path) and os.path.getsize(path)]  # An empty one is being written.
