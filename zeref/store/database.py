"""The SQLite file: opening it, telling whether it can be trusted, and starting it afresh."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from zeref.store.schema import APPLICATION_ID, SCHEMA

NAME = "zeref.db"


def connect(path: Path | str) -> sqlite3.Connection:
    """An empty path gives a private database that is gone when it is closed."""
    return sqlite3.connect(path, timeout=30, isolation_level=None)


def is_built(db: sqlite3.Connection, fingerprint: int) -> bool:
    """Whether this is a complete state, derived by this release under these settings."""
    try:
        return bool(db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID) and (
            get(db, "fingerprint") == fingerprint
        )
    except sqlite3.DatabaseError as error:
        if is_corrupt(error):
            return False
        raise


def is_corrupt(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith(
        ("no such", "Could not dec")
    )


def reset(db: sqlite3.Connection, index_schema: str = "") -> None:
    """Empty the state down to its last byte, in place, so that processes that have it open stay safe."""
    with closing(connect(":memory:")) as empty:
        empty.executescript(f"PRAGMA application_id = {APPLICATION_ID};{SCHEMA}{index_schema}")
        if db.execute("PRAGMA page_size").fetchone() != empty.execute("PRAGMA page_size").fetchone():
            db.execute("PRAGMA journal_mode = DELETE")  # Another program's file: a backup cannot resize a WAL.
        empty.backup(db)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def discard(folder: Path) -> None:
    for path in folder.glob(f"{NAME}*"):
        path.unlink(missing_ok=True)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("PRAGMA synchronous = NORMAL")  # A power cut may lose the last commits, which the history has.
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    except BaseException:
        db.rollback()
        raise


def get(db: sqlite3.Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
    return row[0] if row else None


def put(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, value])
