"""Finding the memory, which belongs to the host project and never to a clone of Zeref inside it."""

from __future__ import annotations

import os
from functools import cached_property

from zeref.model.errors import ZerefError
from zeref.project.paths import AnyPath, as_path, is_file, read_bytes, upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

NAMES = (".memory", "memory")


class Place:
    """A memory folder, and the project that it is about."""

    def __init__(self, folder: AnyPath) -> None:
        self.folder_text = os.fspath(folder)
        self.root_text, self.folder_name = os.path.split(self.folder_text)
        self.state_text = os.path.join(self.folder_text, "state")
        self.inbound_text = os.path.join(self.folder_text, "sync", "inbound")
        self.past_index_text = os.path.join(self.state_text, "past.db")
        self.hook_summary_text = os.path.join(self.state_text, "summary.json")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and other.folder == self.folder

    def __hash__(self) -> int:
        return hash(self.folder)

    @cached_property
    def folder(self) -> Path:
        return as_path(self.folder_text)

    @cached_property
    def root(self) -> Path:
        return as_path(self.root_text)

    @cached_property
    def state(self) -> Path:
        return as_path(self.state_text)

    @property
    def inbound(self) -> Path:
        return as_path(self.inbound_text)

    @property
    def outbound(self) -> Path:
        return self.folder / "sync" / "outbound"


def locate(given: AnyPath | None = None, start: AnyPath | None = None) -> Place:
    """The memory at `given`, or at `ZEREF_DIR`, or else the nearest one above `start` in its repository."""
    if named := given or os.environ.get("ZEREF_DIR"):
        path = os.path.realpath(os.path.expanduser(named))
        if found := memory_at(path):
            return found
        raise ZerefError(f"There is no memory in {path}.", "Check --dir and ZEREF_DIR, or run `zeref init` there.")
    start = os.path.realpath(start or os.getcwd())
    for folder in search_path(start):
        if found := memory_in(folder):
            return found
    if outer := next(filter(memory_in, upwards(search_path(start)[-1])[1:]), None):
        hint = f'The project around it has one: add --dir "{outer}". For one of its own, run `zeref init` here.'
        raise ZerefError(f"No memory found in {start}, which is in a submodule or a nested repository.", hint)
    raise ZerefError(f"No memory found in or above {start}.", "Run `zeref init` in the project, or name it with --dir.")


def personal_place() -> Place:
    """The user's own memory, which need not exist."""
    base = os.environ.get("XDG_DATA_HOME") or os.environ.get("APPDATA") or os.path.expanduser("~/.local/share")
    return Place(os.path.realpath(os.path.join(base, "zeref", "personal", "memory")))


def search_path(start: AnyPath) -> list[str]:
    """`start` and its ancestors up to the repository root, passing over a Zeref checkout inside another project."""
    folders = upwards(start)
    for index, folder in enumerate(folders):
        if _is_guest(folder):
            return search_path(os.path.dirname(folder))
        if _is_repository(folder):
            return folders[: index + 1]
    return folders


def memory_at(path: AnyPath) -> Place | None:
    """The memory that a user means by a path, which is that of a project or of the memory's own folder."""
    return memory_in(path) or (Place(path) if is_memory(path) else None)


def memory_in(project: AnyPath) -> Place | None:
    folders = (os.path.join(project, name) for name in NAMES)
    return next((Place(folder) for folder in folders if is_memory(folder)), None)


def is_memory(folder: AnyPath) -> bool:
    """Other tools have a `config.yaml` too. Zeref's has its attributes beside it, or names its format."""
    config = os.path.join(folder, "config.yaml")
    if not is_file(config):
        return False
    if os.path.isdir(os.path.join(folder, "audit")):
        return True
    marks = ((os.path.join(folder, ".gitattributes"), b"audit/"), (config, b"\nformat: 1"))
    return any(os.path.isfile(path) and mark in b"\n" + read_bytes(path) for path, mark in marks)


def _is_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _is_guest(folder: str) -> bool:
    if not os.path.isfile(os.path.join(folder, "scripts", "zeref-validate.py")):
        return False
    if os.path.basename(folder) == ".zeref":
        return True
    return any(_is_repository(above) or memory_in(above) for above in upwards(folder)[1:])
