"""The state's copy of the history: loading the files that arrived, and dropping those that left."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from zeref.history import files, graph
from zeref.history.changes import Changes
from zeref.history.files import DamagedError, Header
from zeref.history.folders import TOO_FRESH
from zeref.history.locations import FileName, Roots
from zeref.history.records import dump, parse_event, to_event
from zeref.model.claims import Json
from zeref.model.events import Placed, Purged
from zeref.model.fold import changed_by
from zeref.project.files import file_stamp
from zeref.store.event_queries import Events
from zeref.store.file_queries import Files
from zeref.store.pending import Pending, Task
from zeref.store.projection import Projection
from zeref.store.sql import EACH, column, listed, next_number

Mask = Callable[[Json], Json]
"""Gives a record back with its credentials masked, or the same object if it has none."""
_CHUNK = 2000


class NumberedFile(NamedTuple):
    number: int
    name: FileName
    header: Header

    @property
    def identity(self) -> str:
        return self.header.replaces or self.name.hash


class EventLine(NamedTuple):
    placed: Placed
    line: str


class _Arrival(NamedTuple):
    header: Header
    name: FileName
    lines: bytes


class Loader:
    def __init__(
        self, db: sqlite3.Connection, roots: Roots, lexicon_settings: Mapping[str, Sequence[Sequence[str]]]
    ) -> None:
        self._db = db
        self._roots = roots
        self._projection = Projection(db, lexicon_settings)
        self._events = Events(db, include_local=True)
        self._pending = Pending(db)

    def catch_up(self, changes: Changes, mask: Mask, progress: Callable[[int, int], None]) -> None:
        """Make the state that of the files on disk, and note what that leaves to do."""
        self._drop(changes.left)
        first_new_event = next_number(self._db, "events")
        arrivals, done = sorted(self._read(changes.arrived)), 0
        is_first_load = first_new_event == 1 and bool(arrivals)
        with self._projection.filling() if is_first_load else nullcontext():
            for chunk in _chunks(arrivals):
                self._load(chunk, mask)
                done += len(chunk)
                progress(done, len(arrivals))
        self.finish()
        self._db.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?)", changes.stamps.items())
        self._db.execute("DELETE FROM folders WHERE stamp IS NULL")
        if not changes.file_count:
            return
        self._pending.add(Task.SWEEP_VIEWS)
        if self._events.naming_purged_since(first_new_event):
            self._pending.add(Task.ERASE_PURGED, Task.FORGET_WORDS)  # A merge has brought back what was erased.
        self._pending.add_uncompared(self._unmerged_claims(), local=False)

    def add_files(self, new: Sequence[NumberedFile]) -> None:
        edges = [(parent, file.number) for file in new for parent in file.header.parents]
        self._db.executemany("INSERT OR IGNORE INTO parents VALUES (?, ?)", edges)
        rows = []
        for file in new:
            local, parents = self._roots.of(file.name.folder).local, " ".join(file.header.parents)
            rows.append((file.number, *file.name, local, file.identity, file.header.clock, parents))
        is_head = "NOT EXISTS (SELECT 1 FROM parents WHERE parent = ?5)"
        sql = f"INSERT OR REPLACE INTO files VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, {is_head}, NULL, NULL)"
        self._db.executemany(sql, rows)
        self._mark_heads({parent for parent, _ in edges} - {file.identity for file in new})
        # The folder must be listed again even if it vanishes before its timestamp is recorded.
        folders = {(file.name.folder, TOO_FRESH) for file in new}
        self._db.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?)", folders)

    def add_events(self, new: Sequence[EventLine]) -> None:
        unstored = [placed for placed, _ in new]
        changed = dict.fromkeys(claim_id for placed in unstored for claim_id in changed_by(placed.event))
        histories = self._events.histories(changed, unstored)
        rows, mentions = [], []
        for n, ((position, local, file, event), line) in enumerate(new, next_number(self._db, "events")):
            rows.append((n, file, position, local, event.type, line))
            mentions += [(claim_id, n) for claim_id in event.named_claims()]
        self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)
        self._db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?)", mentions)
        self._projection.refold(histories)
        if any(isinstance(placed.event, Purged) for placed in unstored):
            self._pending.add(Task.ERASE_PURGED, Task.FORGET_WORDS)

    def finish(self) -> None:
        """Call this once at the end of each transaction that has added events."""
        self._projection.update_topics()

    def _drop(self, numbers: Sequence[int]) -> None:
        for start in range(0, len(numbers), _CHUNK):
            chunk = [listed(numbers[start : start + _CHUNK])]
            events = self._db.execute(f"DELETE FROM events WHERE file IN {EACH} RETURNING n, body", chunk).fetchall()
            mentions = [(claim_id, n) for n, body in events for claim_id in parse_event(body).named_claims()]
            self._db.executemany("DELETE FROM mentions WHERE claim = ? AND event = ?", mentions)
            gone = self._db.execute(f"DELETE FROM files WHERE n IN {EACH} RETURNING n, parents", chunk).fetchall()
            edges = [(parent, n) for n, parents in gone for parent in (parents or "").split()]
            self._db.executemany("DELETE FROM parents WHERE parent = ? AND file = ?", edges)
            self._mark_heads({parent for parent, _ in edges})
            self._projection.refold(self._events.histories({claim_id for claim_id, _ in mentions}))

    def _mark_heads(self, identities: set[str]) -> None:
        sql = "UPDATE files SET head = NOT EXISTS (SELECT 1 FROM parents WHERE parent = ?1) WHERE identity = ?1"
        self._db.executemany(sql, [(identity,) for identity in identities])

    def _read(self, names: Sequence[FileName]) -> Iterator[_Arrival]:
        for name in names:
            try:
                header, lines = files.read_header(name.hash, files.read_bytes(self._roots.file_path(name)))
            except DamagedError as error:
                self._set_aside(name, str(error))
            else:
                yield _Arrival(header._replace(replaces=header.replaces or name.hash), name, lines)

    def _load(self, arrivals: Sequence[_Arrival], mask: Mask) -> None:
        loaded, events, damaged = [], [], []
        for number, (header, name, lines) in enumerate(arrivals, next_number(self._db, "files")):
            file = NumberedFile(number, name, header)
            try:
                events += self._events_in(file, lines, mask)
            except DamagedError as error:
                damaged.append((name, str(error)))
            else:
                loaded.append(file)
        self.add_files(loaded)
        self.add_events(events)
        for name, fault in damaged:
            self._set_aside(name, fault)

    def _events_in(self, file: NumberedFile, lines: bytes, mask: Mask) -> list[EventLine]:
        local = self._roots.of(file.name.folder).local
        records = files.read_records(lines)
        if not local and any(record.get("privacy") == "local" for record, _ in records):
            raise DamagedError("holds a local claim, which shared history may not. Delete it")
        events = []
        for index, (record, line) in enumerate(records):
            safe = mask(record)
            event = to_event(safe)
            if safe is not record:
                line = dump(safe)
                self._pending.add_exposed(event.named_claims()[-1:])
            events.append(EventLine(Placed(file.header.position(index), local, file.number, event), line))
        return events

    def _set_aside(self, name: FileName, fault: str) -> None:
        sql = "INSERT INTO files (folder, hash, fault, stamp) VALUES (?, ?, ?, ?)"
        self._db.execute(sql, [*name, fault, file_stamp(self._roots.file_path(name))])

    def _unmerged_claims(self) -> set[str]:
        known = Files(self._db)
        numbers = graph.unmerged(known.heads(tracked=True), known.with_identity)
        bodies = column(self._db, f"SELECT body FROM events WHERE file IN {EACH} AND type != 'close'", listed(numbers))
        return {claim_id for body in bodies for claim_id in parse_event(body).named_claims()}


def _chunks(arrivals: Sequence[_Arrival]) -> Iterator[Sequence[_Arrival]]:
    """Runs of files that hold about `_CHUNK` events, which bounds the memory that a rebuild takes."""
    start, events = 0, 0
    for end, arrival in enumerate(arrivals, 1):
        events += arrival.lines.count(b"\n")
        if events >= _CHUNK or end == len(arrivals):
            yield arrivals[start:end]
            start, events = end, 0
