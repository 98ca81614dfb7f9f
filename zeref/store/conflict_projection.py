"""Keeping the tables of conflicts and close pairs equal to the fold of the events."""

import sqlite3
from typing import NamedTuple

from zeref.model.claims import LIVE
from zeref.model.events import ConflictOpened, FoundClose
from zeref.model.fold import FoldedConflict, History, compared_with, fold_conflict, is_open
from zeref.store.event_queries import Events
from zeref.store.pending import CONFLICT_LIST, KIND_PAGE, TOPIC_PAGE, Outdated, Pending
from zeref.store.sql import EACH, column, listed, value


class _PairRow(NamedTuple):
    a: str
    b: str
    score: float
    local: bool
    recorded: bool


class ConflictProjection:
    def __init__(self, db: sqlite3.Connection, events: Events) -> None:
        self._db = db
        self._events = events
        self._pending = Pending(db)

    def refold(self, claim_id: str, history: History) -> None:
        """Bring up to date the conflicts and the pairs of one claim, whose own row is up to date."""
        sql = "SELECT id, incoming FROM sides JOIN conflicts ON id = conflict WHERE claim = ?"
        incoming_of = dict(self._db.execute(sql, [claim_id]))
        for placed in history:
            if isinstance(placed.event, ConflictOpened):
                incoming_of[placed.event.conflict] = placed.event.incoming
        for conflict_id, incoming in incoming_of.items():
            self._refold_conflict(conflict_id, history if incoming == claim_id else self._events.history(incoming))
        self._refold_pairs(claim_id, history)

    def _refold_conflict(self, conflict_id: str, incoming_history: History) -> None:
        sides = column(self._db, "DELETE FROM sides WHERE conflict = ? RETURNING claim", conflict_id)
        self._db.execute("DELETE FROM conflicts WHERE id = ?", [conflict_id])
        if conflict := fold_conflict(conflict_id, incoming_history):
            self._insert(conflict)
            sides += [*conflict.stored, conflict.incoming]
        outdated = [Outdated(CONFLICT_LIST)]
        sql = f"SELECT kind, slug, page FROM claims WHERE id IN {EACH} AND privacy != 'local'"
        for kind, slug, page in self._db.execute(sql, [listed(sides)]).fetchall():
            outdated += [Outdated(TOPIC_PAGE, slug, page), Outdated(KIND_PAGE, kind)]
        self._pending.add_outdated(outdated)

    def _insert(self, conflict: FoldedConflict) -> None:
        sides = (*conflict.stored, conflict.incoming)
        statuses = {side: self._status(side, include_local=conflict.local) for side in sides}
        waits = is_open(conflict, statuses.get)
        row = [conflict.id, " ".join(conflict.stored), conflict.incoming, conflict.reason, waits]
        sql = "INSERT INTO conflicts VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._db.execute(sql, [*row, conflict.local, conflict.position])
        self._db.executemany("INSERT INTO sides VALUES (?, ?)", [(side, conflict.id) for side in statuses])
        if waits and not any(statuses[side] in LIVE for side in conflict.stored):
            # What halted the incoming claim has ended, so it is compared again.
            self._pending.add_uncompared([conflict.incoming], local=conflict.local)

    def _refold_pairs(self, claim_id: str, history: History) -> None:
        deleted = self._db.execute("DELETE FROM pairs WHERE a = ?1 OR b = ?1 RETURNING *", [claim_id]).fetchall()
        pairs = [pair for pair in map(_PairRow._make, deleted) if not pair.recorded]
        for placed in history:
            if isinstance(placed.event, FoundClose):
                a, b = sorted(placed.event.claims)
                pairs.append(_PairRow(a, b, placed.event.score, placed.local, recorded=True))
        compared = compared_with(claim_id, history)
        for pair in pairs:
            ids = (pair.a, pair.b)
            if compared.isdisjoint(ids) and all(
                self._status(one, include_local=pair.local) == "current" for one in ids
            ):
                self._db.execute("INSERT OR REPLACE INTO pairs VALUES (?, ?, ?, ?, ?)", pair)

    def _status(self, claim_id: str, *, include_local: bool) -> str | None:
        sql = "SELECT status FROM claims WHERE id = ? AND (? OR privacy != 'local')"
        status: str | None = value(self._db, sql, claim_id, include_local)
        return status
