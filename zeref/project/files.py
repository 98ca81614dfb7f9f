"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
from contextlib import suppress
from pathlib import Path

TEMPORARY = ".zeref-tmp"


def write_atomic(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Replace `path` in one step. A `durable` file also survives a power cut once this returns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(6).hex()}{TEMPORARY}")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise
    if durable:
        _sync_folder(path.parent)


def rewrite(path: Path, data: bytes) -> None:
    """Replace a user's own file, keeping its permissions, and keeping a link a link."""
    target = path.resolve()
    mode = target.stat().st_mode if target.exists() else None
    write_atomic(target, data)
    if mode is not None:
        target.chmod(mode)


def untracked_folder(folder: Path) -> None:
    """Make a folder that git ignores by itself: it stays behind on a branch that has no memory, and no `.gitignore`."""
    if not (folder / ".gitignore").exists():
        write_atomic(folder / ".gitignore", b"*\n")


def file_stamp(path: str) -> str | None:
    """Changes when a file does; None if it is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_mtime_ns} {status.st_size}"


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync one.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
