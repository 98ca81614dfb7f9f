"""Writing files so that a crash leaves the old content or the new, never a part."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress

from zeref.project.paths import AnyPath, as_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

TEMPORARY = ".zeref-tmp"
GONE = "gone"
"""The trusted stamp of a file that is not there."""
_FINE_CLOCK_NS, _COARSE_CLOCK_NS = 20_000_000, 2_000_000_000
_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
"""Seconds between tries to replace a file that is in use."""


def write_atomic(path: AnyPath, data: bytes, *, durable: bool = False) -> None:
    """Replace `path` in one step. A `durable` file also survives a power cut once this returns."""
    path = as_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(6).hex()}{TEMPORARY}")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                _sync(file.fileno())
        replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise
    if durable:
        _sync_folder(path.parent)


def replace(source: Path, target: Path) -> None:
    """Windows refuses while any program has the target open. Readers and virus scanners soon close it."""
    if sys.platform == "win32":
        for wait in _WAITS:
            with suppress(PermissionError):
                os.replace(source, target)
                return
            time.sleep(wait)
    os.replace(source, target)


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


def trusted_stamp(path: str) -> str | None:
    """None for a file so fresh that it could change again with no change to its timestamp."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return GONE
    tick = _FINE_CLOCK_NS if status.st_mtime_ns % 10**9 else _COARSE_CLOCK_NS
    if abs(time.time_ns() - status.st_mtime_ns) < tick:
        return None
    return f"{status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def _sync(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's own cache."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Some file systems, such as network ones, have only `fsync`.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync one.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)
