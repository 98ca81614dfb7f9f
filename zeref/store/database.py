"""The SQLite file: opening it, telling whether it is damaged, and starting it afresh."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from zeref.store.schema import APPLICATION_ID, SCHEMA
from zeref.store.sql import get_meta, value

if TYPE_CHECKING:
    from pathlib import Path

NAME = "zeref.db"
IN_MEMORY = ":memory:"


def connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=30, isolation_level=None)
    if path == IN_MEMORY:
        db.execute("PRAGMA temp_store = MEMORY")  # A read-only sandbox has no folder for temporary files.
    return db


def is_corrupt(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return True
    return str(error).startswith(("no such", "Could not dec"))


def is_unreadable(folder: "Path") -> bool:
    """A state that is missing, locked or half built is only behind, and does not count."""
    if not (folder / NAME).exists():
        return False
    try:
        with closing(sqlite3.connect(folder / NAME, timeout=0)) as db, suppress(sqlite3.OperationalError):
            get_meta(db, "fingerprint")
    except sqlite3.DatabaseError:
        return True
    return False


def can_search() -> bool:
    """Whether this SQLite has what the search index needs."""
    with closing(connect(IN_MEMORY)) as db:
        options = {option for (option,) in db.execute("PRAGMA compile_options")}
    return sqlite3.sqlite_version_info >= (3, 40) and "ENABLE_FTS5" in options


def reset(db: sqlite3.Connection, *, shared_memory: bool = True) -> None:
    """Empty the state down to its last byte, in place, so that processes that have it open stay safe.

    A write-ahead log lets readers go on during a write. It needs `shared_memory`, which a network drive lacks.
    """
    with closing(connect(IN_MEMORY)) as empty:
        empty.executescript(f"PRAGMA application_id = {APPLICATION_ID};{SCHEMA}")
        if value(db, "PRAGMA page_size") != value(empty, "PRAGMA page_size"):
            db.execute("PRAGMA journal_mode = DELETE")  # Another program's file: a backup cannot resize a WAL.
        empty.backup(db)
    if shared_memory:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    else:
        db.execute("PRAGMA journal_mode = DELETE")


def discard(folder: "Path") -> None:
    for path in folder.glob(f"{NAME}*"):
        path.unlink(missing_ok=True)


@contextmanager
def without_indexes(db: sqlite3.Connection, table: str) -> Iterator[None]:
    """Make a table's indexes afterwards, which is quicker than keeping them up to date. Unique ones stay.

    Use it inside a transaction, whose rollback brings them back after an error.
    """
    sql = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND tbl_name = ? AND sql LIKE 'CREATE INDEX %'"
    definitions = dict(db.execute(sql, [table]))
    for name in definitions:
        db.execute(f"DROP INDEX {name}")
    yield
    for definition in definitions.values():
        db.execute(definition)


@contextmanager
def atomically(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("PRAGMA synchronous = NORMAL")  # A power cut may lose the last commits, which the history has.
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    except BaseException:
        db.rollback()
        raise
