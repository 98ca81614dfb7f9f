"""Keeping the tables that reads use equal to the fold of the events."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from zeref.history.files import dump
from zeref.model.claims import BINDING, Claim, Json, target_of
from zeref.model.fold import Entry, compared_with, fold_claim, fold_conflict, is_open
from zeref.model.ids import slug, wording_key
from zeref.store.queries import State, evidence_from

Rows = Sequence[tuple[int, Claim]]
Reindex = Callable[[Rows, Rows], None]
"""Takes the claims that leave the search index, and those that enter it."""

_COPIED = (
    *("kind", "text", "why", "topic", "owner", "severity", "expires", "grade", "privacy", "at", "session", "branch"),
    *("status", "superseded_by", "file", "position", "since", "until", "source"),
)
_COLUMNS = (*_COPIED, "n", "id", "evidence", "author", "pinned", "slug", "page", "wording")
_SEARCHED = ("text", "why", "evidence", "privacy")
_IDS = "(SELECT value FROM json_each(?))"


class Projection:
    def __init__(self, db: sqlite3.Connection, reindex: Reindex) -> None:
        self.db = db
        self._all = State(db, include_local=True)
        self._reindex = reindex
        self._topics: set[str] = set()

    def entries(self, ids: Collection[str], parsed: Mapping[int, Json] = {}) -> dict[str, list[Entry]]:
        """The events that name each claim, in order. An event that two files hold counts once."""
        sql = (
            f"SELECT claim, position, local, file, n, body FROM mentions JOIN events ON n = event WHERE claim IN {_IDS}"
        )
        found: dict[str, dict[str, Entry]] = {claim_id: {} for claim_id in ids}
        for claim_id, position, local, file, n, body in self.db.execute(sql, [json.dumps(list(ids))]):
            entry = Entry(position, bool(local), file, parsed.get(n) or json.loads(body))
            if position not in found[claim_id] or entry.event["type"] == "purge":
                found[claim_id][position] = entry
        return {claim_id: [own[position] for position in sorted(own)] for claim_id, own in found.items()}

    def refold(self, ids: Collection[str], parsed: Mapping[int, Json] = {}) -> None:
        """Bring every table up to date for some claims. `parsed` spares reading events that are at hand."""
        entries = self.entries(ids, parsed)
        cursor = self.db.execute(f"SELECT {', '.join(_COLUMNS)} FROM claims WHERE id IN {_IDS}", [json.dumps([*ids])])
        old = {row["id"]: row for row in (dict(zip(_COLUMNS, values, strict=True)) for values in cursor)}
        n = self._all.value("SELECT max(n) FROM claims") or 0
        changes: list[tuple[Json | None, Json | None]] = []
        for claim_id, own in entries.items():
            before, record = old.get(claim_id), fold_claim(claim_id, own)
            n += bool(record and not before)
            after = _row(record, before["n"] if before else n) if record else None
            if after != before:
                changes.append((before, after))
        self._store(changes)
        linked = {
            claim_id: own
            for claim_id, own in entries.items()
            if claim_id in old or len(own) != 1 or own[0].event["type"] != "claim"
        }
        for claim_id, own in linked.items():
            self._tombstone(claim_id, own)
            self._conflicts(claim_id, own)
            self._pairs(claim_id, own)

    def settle(self) -> None:
        """Finish what is cheaper done once per transaction: each changed topic's name and pages."""
        current = "FROM claims WHERE slug = ? AND status = 'current' AND privacy != 'local'"
        for name in self._topics:
            first = self._all.value(f"SELECT page {current} ORDER BY page LIMIT 1", name)
            last = self._all.value(f"SELECT page {current} ORDER BY page DESC LIMIT 1", name)
            title = self._all.value(f"SELECT min(topic) {current} AND page = ?", name, first)
            if self.db.execute("SELECT name, first FROM topics WHERE slug = ?", [name]).fetchone() != (title, first):
                self._unrendered([("topics", "", 0)])
            self.db.execute(
                "UPDATE topics SET name = ?, first = ?, last = ? WHERE slug = ?", [title, first, last, name]
            )
        self._topics.clear()

    def _store(self, changes: Sequence[tuple[Json | None, Json | None]]) -> None:
        gone, new = [row for row, _ in changes if row], [row for _, row in changes if row]
        self.db.executemany("DELETE FROM claims WHERE n = ?", [(row["n"],) for row in gone])
        marks = ", ".join("?" * len(_COLUMNS))
        self.db.executemany(
            f"INSERT INTO claims ({', '.join(_COLUMNS)}) VALUES ({marks})", [[*r.values()] for r in new]
        )
        reworded = [(a, b) for a, b in changes if not (a and b and all(a[name] == b[name] for name in _SEARCHED))]
        leaving, entering = ([(row["n"], _claim(row)) for row in side if row] for side in _unzip(reworded))
        self.db.executemany("DELETE FROM cites WHERE target = ? AND claim = ?", _cites(leaving))
        self.db.executemany("INSERT OR IGNORE INTO cites VALUES (?, ?)", _cites(entering))
        if reworded:
            self._reindex(leaving, entering)
        self._count(gone, new)
        self._unrendered(place for row in (*gone, *new) for place in _shown_on(row))
        self._owe_reviews(changes)

    def _count(self, gone: Sequence[Json], new: Sequence[Json]) -> None:
        counts: dict[str, Counter[tuple[Any, ...]]] = defaultdict(Counter)
        for step, rows in ((-1, gone), (1, new)):
            for row in rows:
                counts["tally"][row["kind"], row["status"], row["privacy"]] += step
                if row["privacy"] != "local":
                    counts["seats"][row["slug"], row["page"]] += step
                    counts["topics (slug, count)"][(row["slug"],)] += step * (row["status"] == "current")
                    self._topics.add(row["slug"])
        for table, steps in counts.items():
            self._add(table, steps)

    def _add(self, table: str, steps: Mapping[tuple[Any, ...], int]) -> None:
        marks = "?, " * len(next(iter(steps)))
        sql = f"INSERT INTO {table} VALUES ({marks}?) ON CONFLICT DO UPDATE SET count = count + excluded.count"
        self.db.executemany(sql, [(*key, step) for key, step in steps.items()])

    def _owe_reviews(self, changes: Sequence[tuple[Json | None, Json | None]]) -> None:
        """A claim that comes back, or wins a ruling, has not met the newer ones; shared ones never meet local ones."""
        risen = [
            (before, after)
            for before, after in changes
            if after and after["kind"] in BINDING and after["status"] == "current"
            if not before
            or (before["status"], before["privacy"] == "local") != ("current", after["privacy"] == "local")
        ]
        owed = [(after["id"], False) for before, after in risen if before and after["privacy"] != "local"]
        if risen and self._all.count(BINDING, privacies=["local"]):
            owed += [(after["id"], True) for _, after in risen]
        self.db.executemany("INSERT OR IGNORE INTO unreviewed VALUES (?, ?)", owed)

    def _tombstone(self, claim_id: str, entries: Sequence[Entry]) -> None:
        """A purged claim keeps its seat, so that no page is deleted under a branch that has changed it."""
        records = [e.event for e in entries if e.event["type"] == "purge" and "at" in e.event and not e.local]
        after = (slug(records[0].get("topic", "general")), records[0].get("page", 1)) if records else None
        before = self.db.execute("SELECT slug, page FROM purged WHERE claim = ?", [claim_id]).fetchone()
        if before == after:
            return
        self.db.execute("DELETE FROM purged WHERE claim = ?", [claim_id])
        if after:
            self.db.execute("INSERT INTO purged VALUES (?, ?, ?)", [claim_id, *after])
        for seat, step in ((before, -1), (after, 1)):
            if seat:
                self._add("seats", {seat: step})
                self._unrendered([("page", seat[0], seat[1])])

    def _conflicts(self, claim_id: str, entries: Sequence[Entry]) -> None:
        known = "SELECT id, incoming FROM sides JOIN conflicts ON id = conflict WHERE claim = ?"
        named = {e.event["conflict"]: e.event["incoming"] for e in entries if e.event["type"] == "conflict"}
        for conflict_id, incoming in (dict(self.db.execute(known, [claim_id])) | named).items():
            touched = self._all.column("DELETE FROM sides WHERE conflict = ? RETURNING claim", conflict_id)
            self.db.execute("DELETE FROM conflicts WHERE id = ?", [conflict_id])
            if conflict := fold_conflict(conflict_id, self.entries([incoming])[incoming]):
                touched += self._insert_conflict(conflict_id, conflict)
            sql = f"SELECT kind, privacy, slug, page FROM claims WHERE id IN {_IDS}"
            for values in self.db.execute(sql, [json.dumps(touched)]).fetchall():
                self._unrendered(_shown_on(dict(zip(("kind", "privacy", "slug", "page"), values, strict=True))))
            self._unrendered([("conflicts", "", 0)])

    def _insert_conflict(self, conflict_id: str, conflict: Json) -> list[str]:
        stored, incoming, local = conflict["stored"], conflict["incoming"], conflict["local"]
        status = {side: self._status(side, local=local) for side in (*stored, incoming)}
        waits = is_open(conflict, status.get)
        row = [conflict_id, " ".join(stored), incoming, conflict["reason"], waits, local, conflict["position"]]
        self.db.execute("INSERT INTO conflicts VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self.db.executemany("INSERT INTO sides VALUES (?, ?)", [(side, conflict_id) for side in status])
        return list(status)

    def _pairs(self, claim_id: str, entries: Sequence[Entry]) -> None:
        settled = compared_with(claim_id, entries)
        sql = "DELETE FROM pairs WHERE a = ?1 OR b = ?1 RETURNING *"
        pairs = [row for row in self.db.execute(sql, [claim_id]).fetchall() if not row[-1]]
        pairs += [
            (*sorted(e.event["claims"]), e.event["score"], e.local, 1) for e in entries if e.event["type"] == "close"
        ]
        for pair in pairs:
            if settled.isdisjoint(pair[:2]) and all(self._status(one, local=pair[3]) == "current" for one in pair[:2]):
                self.db.execute("INSERT OR REPLACE INTO pairs VALUES (?, ?, ?, ?, ?)", pair)

    def _status(self, claim_id: str, *, local: bool) -> Any:
        return self._all.value("SELECT status FROM claims WHERE id = ? AND (? OR privacy != 'local')", claim_id, local)

    def _unrendered(self, places: Iterable[tuple[str, str, int]]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO unrendered VALUES (?, ?, ?)", set(places))


def _row(record: Json, n: int) -> Json:
    row = dict(zip(_COPIED, map(record.get, _COPIED), strict=True))
    return row | {
        "n": n,
        "id": record["claim"],
        "evidence": dump(record["evidence"]) if record.get("evidence") else None,
        "author": record.get("by"),
        "pinned": record.get("pinned", False),
        "slug": slug(record["topic"]),
        "page": record.get("page", 1),
        "wording": wording_key(record),
    }


def _claim(row: Json) -> Claim:
    """A row as the search index needs it."""
    evidence = evidence_from(json.loads(row["evidence"])) if row["evidence"] else ()
    fields = {name: row[name] for name in ("id", "kind", "text", "why", "topic", "privacy", "at", "session", "status")}
    return Claim(**fields, owner=row["owner"], by=row["author"], evidence=evidence)


def _shown_on(row: Json) -> list[tuple[str, str, int]]:
    return [] if row["privacy"] == "local" else [("page", row["slug"], row["page"]), ("kind", row["kind"], 0)]


def _cites(rows: Rows) -> list[tuple[str, int]]:
    return [(target_of(item.ref), n) for n, claim in rows for item in claim.evidence]


def _unzip(pairs: Sequence[tuple[Json | None, Json | None]]) -> list[list[Json | None]]:
    return [[before for before, _ in pairs], [after for _, after in pairs]]
