"""The names that a file had when claims were written about it.

Asking git for a file's past is too slow for a hook. So this starts from the paths that claims name, of which few are
missing, and keeps git's answer for each in `state/`.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress

from zeref.project import git
from zeref.project.files import file_stamp, write_atomic
from zeref.project.locate import Place

_CACHE = "renames.json"
_MOST_ASKED = 8
"""How many missing paths one call asks git about. The next call goes on with the rest."""


def former_names(place: Place, path: str, named: Iterable[str]) -> list[str]:
    """What `path` was called before it, or a folder above it, was renamed. `named` are the paths that claims name."""
    missing = [name for name in named if not os.path.lexists(os.path.join(place.root_text, name))]
    names = []
    for old, new in _whereabouts(place, missing).items():
        if path == new or path.startswith(f"{new}/"):
            names.append(old + path.removeprefix(new))
    return names


def _whereabouts(place: Place, missing: list[str]) -> dict[str, str]:
    repository = git.repository(place.root) if missing else None
    if not repository:
        return {}
    stamp = file_stamp(str(repository.private / "index"))
    cached_stamp, cached = _cached(place)
    known = {
        old: new for old, new in cached.items() if old in missing and _still_holds(place, new, stamp == cached_stamp)
    }
    if unknown := [name for name in missing if name not in known][:_MOST_ASKED]:
        from zeref.project.tree import Tree

        tree = Tree(place.root)
        known |= {name: tree.moved_to(name) or "" for name in unknown}
        with suppress(OSError):
            write_atomic(place.state / _CACHE, json.dumps([stamp, known]).encode())
    return {old: new for old, new in known.items() if new}


def _still_holds(place: Place, new: str, index_is_unchanged: bool) -> bool:
    """An empty answer means that git knew of no rename, which may change whenever its index does."""
    return os.path.lexists(place.root / new) if new else index_is_unchanged


def _cached(place: Place) -> tuple[str | None, dict[str, str]]:
    try:
        stamp, answers = json.loads((place.state / _CACHE).read_bytes())
        return stamp, dict(answers)
    except (OSError, ValueError, TypeError):
        return None, {}
