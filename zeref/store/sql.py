"""What the modules of the store share for running SQL. Nothing outside the store may import this."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

EACH = "(SELECT value FROM json_each(?))"
"""Follows IN, and takes one parameter: the result of `listed`."""


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def value(db: sqlite3.Connection, sql: str, *parameters: object) -> Any:
    """The first column of the first row, or None."""
    row = db.execute(sql, parameters).fetchone()
    return row[0] if row else None


def column(db: sqlite3.Connection, sql: str, *parameters: object) -> list[Any]:
    return [row[0] for row in db.execute(sql, parameters)]


def insert_sparse(db: sqlite3.Connection, table: str, names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Insert rows, and leave out each column that none of them fills: `sqlite3` is slow to bind None."""
    columns = zip(names, zip(*rows, strict=True), strict=False)
    if filled := {name: cells for name, cells in columns if cells.count(None) < len(cells)}:
        marks = ", ".join("?" * len(filled))
        db.executemany(
            f"INSERT INTO {table} ({', '.join(filled)}) VALUES ({marks})", zip(*filled.values(), strict=True)
        )


def next_number(db: sqlite3.Connection, table: str) -> int:
    return int(value(db, f"SELECT max(n) FROM {table}") or 0) + 1


def visible_claims(include_local: bool) -> str:
    """A condition on `claims`."""
    return "1" if include_local else "privacy != 'local'"


def visible_rows(include_local: bool) -> str:
    """A condition on `events`, `conflicts` and `pairs`."""
    return "1" if include_local else "NOT local"


def get_meta(db: sqlite3.Connection, key: str) -> Any:
    return value(db, "SELECT value FROM meta WHERE key = ?", key)


def put_meta(db: sqlite3.Connection, key: str, content: object) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, content])
