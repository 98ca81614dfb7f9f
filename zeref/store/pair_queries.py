"""Queries on the close pairs that nobody has compared."""

import sqlite3
from typing import NamedTuple

from zeref.store.sql import value, visible_rows


class Pair(NamedTuple):
    first: str
    second: str
    score: float


class Pairs:
    def __init__(self, db: sqlite3.Connection, *, include_local: bool) -> None:
        self._db = db
        self._include_local = include_local

    def closest(self, limit: int) -> list[Pair]:
        sql = (
            f"SELECT a, b, score FROM pairs WHERE {visible_rows(self._include_local)} ORDER BY score DESC, a, b LIMIT ?"
        )
        return [Pair(*row) for row in self._db.execute(sql, [limit])]

    def has(self, first: str, second: str) -> bool:
        return bool(value(self._db, "SELECT 1 FROM pairs WHERE a = ? AND b = ?", *sorted((first, second))))

    def count(self) -> int:
        """Two counts that an index can give are quicker than one that reads each row."""
        hidden = 0 if self._include_local else value(self._db, "SELECT count(*) FROM pairs WHERE local")
        return int(value(self._db, "SELECT count(*) FROM pairs") - hidden)

    def unrecorded(self) -> list[Pair]:
        """The pairs that a merge has brought together, and that the history does not hold yet."""
        return [
            Pair(*row) for row in self._db.execute("SELECT a, b, score FROM pairs WHERE NOT recorded ORDER BY a, b")
        ]

    def add_unrecorded(self, pair: Pair) -> None:
        ids = sorted((pair.first, pair.second))
        self._db.execute("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, 0, 0)", [*ids, pair.score])
