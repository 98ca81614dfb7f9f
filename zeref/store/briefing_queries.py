"""Queries on the claims that a briefing may hold. `zeref/model/briefing.py` says which those are."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence

from zeref.model.claims import Claim
from zeref.store.sql import EACH, column, listed


class Briefing:
    def __init__(self, db: sqlite3.Connection, numbered: Callable[[Iterable[int]], dict[int, Claim]]) -> None:
        self._db = db
        self._numbered = numbered

    def claims(self, kind: str, privacies: Sequence[str], start: int, count: int, *, from_files: bool) -> list[Claim]:
        """The statements of imported files in their author's order, or else the other claims, newest first."""
        wanted = "briefing > '' ORDER BY briefing, position" if from_files else "briefing = '' ORDER BY position DESC"
        sql = f"""SELECT briefing, position, n FROM claims INDEXED BY claims_in_briefing
                  WHERE status = 'current' AND briefing IS NOT NULL AND kind = ? AND privacy = ? AND {wanted} LIMIT ?"""
        rows = [row for privacy in privacies for row in self._db.execute(sql, [kind, privacy, start + count])]
        numbers = [n for _, _, n in sorted(rows, reverse=not from_files)[start : start + count]]
        claims = self._numbered(numbers)
        return [claims[n] for n in numbers]

    def in_written_order(self, ids: Iterable[str]) -> list[str]:
        """The statements of imported files in their author's order, and then the other claims, oldest first."""
        sql = f"SELECT id FROM claims WHERE id IN {EACH} ORDER BY briefing = '', briefing, position"
        return column(self._db, sql, listed(ids))
