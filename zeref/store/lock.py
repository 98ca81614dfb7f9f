"""The writers' lock. It is an open SQLite transaction on an empty file, so it is portable and dies with its process."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from zeref.model.errors import BusyError

if TYPE_CHECKING:
    from pathlib import Path

PATIENCE = 600.0


@contextmanager
def locked(folder: "Path", patience: float = PATIENCE) -> Iterator[None]:
    """Hold the lock of a state folder, waiting up to `patience` seconds for it."""
    folder.mkdir(exist_ok=True)
    path, deadline = folder / "lock", time.monotonic() + patience
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as holder:
        if path.stat().st_size:
            os.truncate(path, 0)  # Whatever was written into it, it only has to exist.
        while not _take(holder):
            if time.monotonic() >= deadline:
                raise BusyError("Another Zeref process is still writing to this memory.", "Try again when it is done.")
            time.sleep(0.005)
        yield


def _take(holder: sqlite3.Connection) -> bool:
    try:
        holder.execute("PRAGMA journal_mode = OFF")
        holder.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
