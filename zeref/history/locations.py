"""The folders that hold history, and which of them are `local`."""

from __future__ import annotations

import os
from collections import namedtuple

from zeref.project import git
from zeref.project.locate import Place
from zeref.project.paths import AnyPath, as_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

TRACKED = "audit"
UNSHARED = "unshared"


class Root(namedtuple("Root", "name path_text local needs_ignoring", defaults=[False])):
    """A folder of history, with a subfolder for the first two digits of each hash."""

    name: str
    path_text: str
    local: bool
    needs_ignoring: bool
    """Whether it lies in the working tree and must be kept out of git."""

    @property
    def path(self) -> Path:
        return as_path(self.path_text)


class FileName(namedtuple("FileName", "folder hash")):
    folder: str
    """The name of a root, a slash, and the first two digits of the hash."""
    hash: str


class Roots:
    """Untracked history goes to git's common directory, or to `memory/local/` where that cannot be written.

    What is written in `local-only` mode is kept apart as `unshared`. It reads as ordinary claims while that
    mode lasts and as `local` ones afterwards, so leaving the mode publishes none of them.
    """

    def __init__(self, place: Place, *, local_only: bool) -> None:
        homes = {}
        if repository := git.repository(place.root_text):
            homes["git"] = home_in_git(repository, place.folder_text)
        homes["folder"] = os.path.join(place.folder_text, "local")
        self.local_only = local_only
        self.tracked = Root(TRACKED, os.path.join(place.folder_text, TRACKED), local=False)
        self.held = Root("held", os.path.join(place.state_text, "findings"), local=False)
        """What a read has found after a merge, until a write moves it to the tracked history."""
        self._local: list[Root] = []
        self.unshared: list[Root] = []
        for name, home in homes.items():
            in_tree = name == "folder"
            self._local.append(Root(f"{name}-local", home, local=True, needs_ignoring=in_tree))
            unshared = os.path.join(home, UNSHARED)
            self.unshared.append(Root(f"{name}-{UNSHARED}", unshared, not local_only, needs_ignoring=in_tree))
        self.all = {root.name: root for root in (self.tracked, self.held, *self._local, *self.unshared)}

    def writable(self, *, local: bool) -> list[Root]:
        """Where a new file may go, in order of preference."""
        if local:
            return self._local
        return self.unshared if self.local_only else [self.tracked]

    def of(self, folder: str) -> Root:
        return self.all[folder.partition("/")[0]]

    def folder_path(self, folder: str) -> str:
        return f"{self.of(folder).path_text}/{folder[-2:]}"

    def file_path(self, name: FileName) -> str:
        return f"{self.folder_path(name.folder)}/{name.hash}.jsonl"


def home_in_git(repository: git.Repository, memory_folder: AnyPath) -> str:
    """Where git's common directory holds the untracked history of one memory."""
    return os.path.join(repository.common_text, "zeref", os.path.relpath(memory_folder, repository.top_text))
