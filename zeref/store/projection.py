"""Keeping the tables of claims equal to the fold of the events."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from zeref.history.records import dump
from zeref.model import briefing
from zeref.model.claims import BINDING, evidence_records, target_of
from zeref.model.events import Purged, Recorded
from zeref.model.fold import FoldedClaim, History, fold_claim
from zeref.model.ids import slug, wording_key
from zeref.model.rules import rule_record
from zeref.project import scope
from zeref.store.conflict_projection import ConflictProjection
from zeref.store.database import without_indexes
from zeref.store.pending import KIND_PAGE, TOPIC_LIST, TOPIC_PAGE, Outdated, Pending
from zeref.store.queries import State
from zeref.store.search_index import Indexer
from zeref.store.sql import EACH, insert_sparse, listed, next_number, value
from zeref.text import lexicon


class _Row(NamedTuple):
    """A row of `claims`."""

    n: int
    id: str
    kind: str
    text: str
    why: str | None
    topic: str
    owner: str | None
    severity: str | None
    expires: str | None
    evidence: str | None
    grade: str
    privacy: str
    author: str | None
    at: str
    session: str | None
    branch: str | None
    status: str
    superseded_by: str | None
    pinned: bool
    file: int
    position: str
    since: str | None
    until: str | None
    slug: str
    page: int
    source: str | None
    wording: int
    applies_to: str | None
    context: str | None
    rule: str | None
    briefing: str | None
    names: str | None

    @property
    def local(self) -> bool:
        return self.privacy == "local"

    @property
    def current(self) -> bool:
        return self.status == "current"

    @property
    def searched(self) -> tuple[object, ...]:
        """The parts that the search index is made from, and that an event can change."""
        words = (self.text, self.why, self.owner, self.topic, self.evidence, self.context, self.applies_to)
        return (*words, self.privacy, self.kind, self.current)


class _Change(NamedTuple):
    before: _Row | None
    after: _Row | None
    fields: Recorded | None
    """What `after` was made from."""


_COLUMNS = ", ".join(_Row._fields)


class Projection:
    def __init__(self, db: sqlite3.Connection, lexicon_settings: Mapping[str, Sequence[Sequence[str]]]) -> None:
        self._db = db
        self._lexicon_settings = lexicon_settings
        self._state = State(db, include_local=True)
        self._pending = Pending(db)
        self._conflicts = ConflictProjection(db, self._state.events)
        self._indexer = Indexer(db)
        self._changed_topics: set[str] = set()

    @contextmanager
    def filling(self) -> Iterator[None]:
        """For a state with no claims. Until this ends, a claim can be found only by its id or its number."""
        with without_indexes(self._db, "claims"), self._indexer.filling():
            yield

    def refold(self, histories: Mapping[str, History]) -> None:
        """Bring every table up to date for some claims, given the whole history of each by its id."""
        cursor = self._db.execute(f"SELECT {_COLUMNS} FROM claims WHERE id IN {EACH}", [listed(histories)])
        old_rows = {row.id: row for row in map(_Row._make, cursor)}
        self._apply(self._changes(histories, old_rows))
        for claim_id, history in histories.items():
            is_only_recorded = len(history) == 1 and isinstance(history[0].event, Recorded)
            if claim_id in old_rows or not is_only_recorded:
                self._note_purge(claim_id, history)
                self._conflicts.refold(claim_id, history)

    def update_topics(self) -> None:
        """Find each changed topic's name and pages. It is cheaper to do this once for each transaction."""
        current = "FROM claims WHERE slug = ? AND status = 'current' AND privacy != 'local'"
        for topic_slug in self._changed_topics:
            first = value(self._db, f"SELECT page {current} ORDER BY page LIMIT 1", topic_slug)
            last = value(self._db, f"SELECT page {current} ORDER BY page DESC LIMIT 1", topic_slug)
            name = value(self._db, f"SELECT min(topic) {current} AND page = ?", topic_slug, first)
            before = self._db.execute("SELECT name, first FROM topics WHERE slug = ?", [topic_slug]).fetchone()
            if before != (name, first):
                self._pending.add_outdated([Outdated(TOPIC_LIST)])
            sql = "UPDATE topics SET name = ?, first = ?, last = ? WHERE slug = ?"
            self._db.execute(sql, [name, first, last, topic_slug])
        self._changed_topics.clear()

    def _changes(self, histories: Mapping[str, History], old_rows: Mapping[str, _Row]) -> list[_Change]:
        free_number = next_number(self._db, "claims")
        changes = []
        for claim_id, history in histories.items():
            before, folded = old_rows.get(claim_id), fold_claim(claim_id, history)
            if folded is None:
                change = _Change(before, None, None)
            elif before is None:
                change = _Change(None, _row(folded, free_number), folded.fields)
                free_number += 1
            else:
                change = _Change(before, _row(folded, before.n, before.names), folded.fields)
            if change.before != change.after:
                changes.append(change)
        return changes

    def _apply(self, changes: Sequence[_Change]) -> None:
        if not changes:
            return
        gone = [change.before for change in changes if change.before]
        new = [change.after for change in changes if change.after]
        self._db.executemany("DELETE FROM claims WHERE n = ?", [(row.n,) for row in gone])
        insert_sparse(self._db, "claims", _Row._fields, new)
        self._reindex([change for change in changes if _changes_the_index(change)])
        self._db.executemany("DELETE FROM scopes WHERE root = ? AND claim = ?", _scope_rows(gone))
        self._db.executemany("INSERT INTO scopes VALUES (?, ?)", _scope_rows(new))
        self._recount(gone, new)
        shown = [row for row in (*gone, *new) if not row.local]
        self._changed_topics.update(row.slug for row in shown)
        self._pending.add_outdated(Outdated(TOPIC_PAGE, row.slug, row.page) for row in shown)
        self._pending.add_outdated(Outdated(KIND_PAGE, kind) for kind in {row.kind for row in shown})
        self._owe_comparisons(changes)

    def _reindex(self, changes: Sequence[_Change]) -> None:
        if leaving := [change.before for change in changes if change.before]:
            cited = "SELECT value ->> 'ref' FROM json_each(?)"
            for row in leaving:
                targets = [(target_of(ref), row.n) for (ref,) in self._db.execute(cited, [row.evidence])]
                self._db.executemany("DELETE FROM cites WHERE target = ? AND claim = ?", targets)
            self._indexer.remove([row.n for row in leaving])
        if entering := [(row.n, fields, row.current) for _, row, fields in changes if row and fields]:
            targets = [(target_of(item.ref), n) for n, fields, _ in entering for item in fields.evidence or ()]
            self._db.executemany("INSERT OR IGNORE INTO cites VALUES (?, ?)", targets)
            self._indexer.add(entering, lexicon.load(self._lexicon_settings))

    def _recount(self, gone: Sequence[_Row], new: Sequence[_Row]) -> None:
        tally, page_sizes, topic_sizes = (Counter[tuple[object, ...]]() for _ in range(3))
        for step, rows in ((-1, gone), (1, new)):
            for row in rows:
                tally[row.kind, row.status, row.privacy] += step
                if not row.local:
                    page_sizes[row.slug, row.page] += step
                    topic_sizes[(row.slug,)] += step if row.status == "current" else 0
        self._add_counts("tally", tally)
        self._add_counts("page_sizes", page_sizes)
        self._add_counts("topics (slug, count)", topic_sizes)

    def _add_counts(self, table: str, steps: Mapping[tuple[object, ...], int]) -> None:
        if not steps:
            return
        marks = "?, " * len(next(iter(steps)))
        sql = f"INSERT INTO {table} VALUES ({marks}?) ON CONFLICT DO UPDATE SET count = count + excluded.count"
        self._db.executemany(sql, [(*key, step) for key, step in steps.items()])

    def _owe_comparisons(self, changes: Sequence[_Change]) -> None:
        """A claim that comes back or wins a ruling has not met the newer claims. No write meets the local ones."""
        now_in_force, back_in_force = [], []
        for before, after, _ in changes:
            if not after or after.kind not in BINDING or after.status != "current":
                continue
            if before and before.status == "current" and before.local == after.local:
                continue
            now_in_force.append(after.id)
            if before and not after.local:
                back_in_force.append(after.id)
        self._pending.add_uncompared(back_in_force, local=False)
        if now_in_force and self._state.count(BINDING, privacies=["local"]):
            self._pending.add_uncompared(now_in_force, local=True)

    def _note_purge(self, claim_id: str, history: History) -> None:
        """A purged claim still counts on its page. Deleting the page would conflict with a branch that changed it."""
        events = [placed.event for placed in history if not placed.local]
        order = next((event for event in events if isinstance(event, Purged) and event.at), None)
        after = (slug(order.topic or "general"), order.page or 1) if order else None
        before = self._db.execute("SELECT slug, page FROM purged WHERE claim = ?", [claim_id]).fetchone()
        if before == after:
            return
        self._db.execute("DELETE FROM purged WHERE claim = ?", [claim_id])
        if after:
            self._db.execute("INSERT INTO purged VALUES (?, ?, ?)", [claim_id, *after])
        for page, step in ((before, -1), (after, 1)):
            if page:
                self._add_counts("page_sizes", {page: step})
                self._pending.add_outdated([Outdated(TOPIC_PAGE, page[0], page[1])])


def _changes_the_index(change: _Change) -> bool:
    return not (change.before and change.after and change.before.searched == change.after.searched)


def _scope_rows(rows: Sequence[_Row]) -> list[tuple[str, int]]:
    return [(root, row.n) for row in rows if row.applies_to for root in scope.roots(json.loads(row.applies_to))]


def _row(folded: FoldedClaim, n: int, known_names: str | None = None) -> _Row:
    """`known_names` were worked out earlier for a claim that was stored without any."""
    fields = folded.fields
    return _Row(
        n=n,
        id=fields.claim,
        kind=fields.kind,
        text=fields.text,
        why=fields.why,
        topic=fields.topic,
        owner=fields.owner,
        severity=fields.severity,
        expires=fields.expires,
        evidence=dump(evidence_records(fields.evidence)) if fields.evidence else None,
        grade=fields.grade,
        privacy=fields.privacy,
        author=fields.by,
        at=fields.at,
        session=fields.session,
        branch=fields.branch,
        status=folded.status,
        superseded_by=folded.superseded_by,
        pinned=folded.pinned,
        file=folded.file,
        position=folded.position,
        since=folded.since,
        until=folded.until,
        slug=slug(fields.topic),
        page=fields.page or 1,
        source=fields.source,
        wording=wording_key(fields),
        applies_to=dump(fields.applies_to) if fields.applies_to else None,
        context=fields.context,
        rule=dump(rule_record(folded.rule)) if folded.rule else None,
        briefing=briefing.place_of(fields),
        names=known_names if fields.names is None else dump(fields.names),
    )
