"""The folders that hold history, and which of them are `local`."""

from pathlib import Path
from typing import NamedTuple

from zeref.project import git
from zeref.project.locate import Place

TRACKED = "audit"


class Root(NamedTuple):
    name: str
    path: Path
    local: bool


class Roots:
    """Untracked history goes to git's common directory, or to `memory/local/` where that cannot be written.

    What is written in `local-only` mode is kept apart as `unshared`. It reads as ordinary claims while that
    mode lasts and as `local` ones afterwards, so leaving the mode publishes nothing.
    """

    def __init__(self, place: Place, *, local_only: bool) -> None:
        homes = {"folder": place.folder / "local"}
        if repository := git.repository(place.root):
            homes = {"git": repository.common / "zeref" / place.folder.relative_to(repository.top)} | homes
        self.tracked = Root(TRACKED, place.folder / TRACKED, local=False)
        self._local = [Root(f"{name}-local", home, local=True) for name, home in homes.items()]
        unshared = [Root(f"{name}-unshared", home / "unshared", not local_only) for name, home in homes.items()]
        self._shared = unshared if local_only else [self.tracked]
        self.all = {root.name: root for root in (self.tracked, *self._local, *unshared)}

    def writable(self, *, local: bool) -> list[Root]:
        """Where a new file may go, in order of preference."""
        return self._local if local else self._shared

    def of(self, folder: str) -> Root:
        return self.all[folder.partition("/")[0]]
