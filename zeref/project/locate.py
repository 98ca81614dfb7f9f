"""Finding the memory, which belongs to the host project and never to a clone of Zeref inside it."""

import os
from collections import namedtuple
from pathlib import Path

from zeref.model.errors import ZerefError

NAMES = (".memory", "memory")


class Place(namedtuple("Place", "folder")):
    """A memory folder, and the project that it is about."""

    folder: Path

    @property
    def root(self) -> Path:
        return self.folder.parent

    @property
    def state(self) -> Path:
        return self.folder / "state"

    @property
    def hook_summary(self) -> Path:
        return self.state / "summary.json"

    @property
    def inbound(self) -> Path:
        return self.folder / "sync" / "inbound"

    @property
    def outbound(self) -> Path:
        return self.folder / "sync" / "outbound"


def locate(given: str | os.PathLike[str] | None = None, start: Path | None = None) -> Place:
    """The memory at `given`, or at `ZEREF_DIR`, or else the nearest one above `start` in its repository."""
    if named := given or os.environ.get("ZEREF_DIR"):
        path = Path(named).expanduser().resolve()
        if found := memory_in(path) or (path if is_memory(path) else None):
            return Place(found)
        raise ZerefError(f"There is no memory in {path}.", "Check --dir and ZEREF_DIR, or run `zeref init` there.")
    start = (start or Path.cwd()).resolve()
    for folder in search_path(start):
        if found := memory_in(folder):
            return Place(found)
    if outer := next(filter(memory_in, search_path(start)[-1].parents), None):
        hint = f'The project around it has one: add --dir "{outer}". For one of its own, run `zeref init` here.'
        raise ZerefError(f"No memory found in {start}, which is in a submodule or a nested repository.", hint)
    raise ZerefError(f"No memory found in or above {start}.", "Run `zeref init` in the project, or name it with --dir.")


def personal_place() -> Place:
    """The user's own memory, which need not exist."""
    base = os.environ.get("XDG_DATA_HOME") or os.environ.get("APPDATA") or os.path.expanduser("~/.local/share")
    return Place(Path(base, "zeref", "personal", "memory").resolve())


def search_path(start: Path) -> list[Path]:
    """`start` and its ancestors up to the repository root, passing over a Zeref checkout inside another project."""
    folders = [start, *start.parents]
    for index, folder in enumerate(folders):
        if _is_guest(folder):
            return search_path(folder.parent)
        if (folder / ".git").exists():
            return folders[: index + 1]
    return folders


def memory_in(project: Path) -> Path | None:
    return next((project / name for name in NAMES if is_memory(project / name)), None)


def is_memory(folder: Path) -> bool:
    """Other tools have a `config.yaml` too. Zeref's has its attributes beside it, or names its format."""
    config = folder / "config.yaml"
    if not config.is_file():
        return False
    marks = ((folder / ".gitattributes", b"audit/"), (config, b"\nformat: 1"))
    return (folder / "audit").is_dir() or any(
        path.is_file() and mark in b"\n" + path.read_bytes() for path, mark in marks
    )


def _is_guest(folder: Path) -> bool:
    if not (folder / "scripts" / "zeref-validate.py").is_file():
        return False
    return folder.name == ".zeref" or any((above / ".git").exists() or memory_in(above) for above in folder.parents)
