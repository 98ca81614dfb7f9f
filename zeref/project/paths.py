"""Paths as text, for what hooks and `read` run on every turn. Importing `pathlib` would add up to a sixth to them.

An attribute whose name ends in `_text` is such a path. All other code uses `Path`.
"""

from __future__ import annotations

import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

AnyPath = str | os.PathLike[str]


def as_path(path: AnyPath) -> Path:
    from pathlib import Path

    return Path(path)


def upwards(start: AnyPath) -> list[str]:
    """A folder, and then each folder above it."""
    folders = [os.fspath(start)]
    while (above := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(above)
    return folders


def is_file(path: AnyPath) -> bool:
    """Unlike `os.path.isfile`, it raises if the folder may not be read, so that the file does not pass for absent."""
    try:
        return stat.S_ISREG(os.stat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False


def read_bytes(path: AnyPath) -> bytes:
    with open(path, "rb") as file:
        return file.read()
