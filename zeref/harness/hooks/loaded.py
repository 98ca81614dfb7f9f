"""The instruction files that a harness puts before its model by itself. A hook does not repeat their claims."""

import os
from collections.abc import Iterable
from contextlib import suppress

from zeref.model.claims import ZEREF, Claim, Json, target_of
from zeref.project.locate import Place
from zeref.project.paths import as_path


class Loaded:
    """`loads` is that key of the adapter. `opened` are the files that the agent is reading or editing."""

    def __init__(self, place: Place, loads: Json, opened: Iterable[str] = ()) -> None:
        self._place = place
        self._loads = loads
        self._opened = list(opened)
        self._names: set[str] | None = None

    def holds(self, claim: Claim) -> bool:
        """A disputed claim is told all the same, since its file does not say that it is disputed."""
        if claim.by != ZEREF or claim.disputed or not self._loads:
            return False
        if self._names is None:
            self._names = self._files()
        rules = self._loads.get("rules")
        has_its_rules = bool(rules) and (not claim.applies_to or bool(self._opened))
        cited = [target_of(item.ref) for item in claim.evidence]
        return any(name in self._names or (has_its_rules and name.startswith(f"{rules}/")) for name in cited)

    def _files(self) -> set[str]:
        from pathlib import PurePosixPath

        from zeref.project.instructions import MAX_DEPTH

        names = [name for name in self._loads.get("files", ()) if (self._place.root / name).is_file()]
        fallbacks = [] if names else self._loads.get("otherwise", [])
        names += fallbacks
        if nested := self._loads.get("nested"):
            for folder in {folder for name in self._opened for folder in PurePosixPath(name).parents[:-1]}:
                has_own = (self._place.root / folder / nested).is_file()
                names += [f"{folder}/{name}" for name in ([nested] if has_own else fallbacks)]
        found: set[str] = set()
        for _ in range(MAX_DEPTH):
            names = [pulled for name in names for pulled in self._load(name, found)]
        return found

    def _load(self, name: str, found: set[str]) -> list[str]:
        """Add a file to those found, under its real name, and return the names that it pulls in."""
        path, root = as_path(os.path.realpath(self._place.root / name)), self._place.root.resolve()
        with suppress(OSError, ValueError):
            real = path.relative_to(root).as_posix()
            if real in found or not path.is_file() or path.stat().st_size > self._loads.get("most_bytes", 1_000_000):
                return []
            found.add(real)
            if self._loads.get("follows"):
                from zeref.project.instructions import mentions

                text = path.read_text("utf-8", "replace")
                return [mention.name for mention in mentions(real, text) if mention.inside]
        return []
