"""The state's copy of the history: loading files that arrived, dropping those that left, and the graph of writes."""

import heapq
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from zeref.history import files as history
from zeref.history.changes import Survey, folder_path
from zeref.history.files import DamagedError, Header
from zeref.history.locations import TRACKED, Roots
from zeref.model.claims import Json
from zeref.model.events import named_claims
from zeref.project.files import file_stamp
from zeref.store import database
from zeref.store.projection import Projection, Reindex
from zeref.store.queries import State

Progress = Callable[[int, int], None]
Screen = Callable[[Json], Json]
"""Gives an event back with its credentials masked, or the same object if it has none."""

ABOUT_PURGED = """events AS purge JOIN mentions ON mentions.claim = purge.body ->> 'claim'
    JOIN events AS other ON other.n = mentions.event AND other.local = purge.local WHERE purge.type = 'purge'"""
"""SQL for the `other` events that name a claim which was purged from their history."""
_CHUNK = 2000
_IS_TRACKED = f"folder LIKE '{TRACKED}/%'"


class _File(NamedTuple):
    header: Header
    folder: str
    hash: str
    lines: bytes


class Ledger:
    def __init__(self, db: sqlite3.Connection, roots: Roots, reindex: Reindex) -> None:
        self.db = db
        self.roots = roots
        self.projection = Projection(db, reindex)
        self._state = State(db)

    def catch_up(self, found: Survey, screen: Screen, progress: Progress) -> None:
        """Make the state that of the files on disk, and note which claims have not met each other."""
        self._drop(found.left)
        first_new = self.next_number("events")
        files = sorted(self._read(found.arrived))
        size, start = 0, 0
        for end, file in enumerate(files, 1):
            size += file.lines.count(b"\n")
            if size >= _CHUNK or end == len(files):
                self._load(files[start:end], screen)
                progress(end, len(files))
                size, start = 0, end
        self.projection.settle()
        self.db.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?)", found.stamps.items())
        self.db.execute("DELETE FROM folders WHERE stamp IS NULL")
        if found.arrived or found.left:
            database.put(self.db, "sweep", True)
            if self._state.value(f"SELECT 1 FROM {ABOUT_PURGED} AND other.n >= ?", first_new):
                database.put(self.db, "purged", True)  # A merge has brought back what was erased.
            sql = "SELECT body FROM events WHERE file IN (SELECT value FROM json_each(?)) AND type != 'close'"
            bodies = self._state.column(sql, json.dumps(self._unmerged()))
            owed = {(claim_id,) for body in bodies for claim_id in named_claims(json.loads(body))}
            self.db.executemany("INSERT OR IGNORE INTO unreviewed VALUES (?, 0)", owed)

    def next_header(self, nonce: str, *, tracked: bool) -> Header:
        """The header of a new write. Tracked history never names, or takes its clock from, any other."""
        sql = f"SELECT clock, identity, {_IS_TRACKED} FROM files WHERE head"
        heads = [row for row in self.db.execute(sql) if row[2] or not tracked]
        parents = sorted({identity for _, identity, in_git in heads if in_git == tracked})
        return Header(max((clock for clock, _, _ in heads), default=0) + 1, nonce, parents)

    def next_number(self, table: str) -> int:
        return int(self._state.value(f"SELECT max(n) FROM {table}") or 0) + 1

    def add_files(self, files: Sequence[tuple[int, str, str, Header]]) -> None:
        rows = [
            (n, folder, name, self.roots.of(folder).local, h.replaces or name, h.clock, " ".join(h.parents))
            for n, folder, name, h in files
        ]
        edges = [(parent, n) for n, _, _, header in files for parent in header.parents]
        self.db.executemany("INSERT OR IGNORE INTO parents VALUES (?, ?)", edges)
        head = "NOT EXISTS (SELECT 1 FROM parents WHERE parent = ?5)"
        self.db.executemany(
            f"INSERT OR REPLACE INTO files VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, {head}, NULL, NULL)", rows
        )
        self._mark_heads({parent for parent, _ in edges} - {row[4] for row in rows})
        # So that the folder is listed again even if it vanishes before its timestamp is recorded.
        self.db.executemany("INSERT OR REPLACE INTO folders VALUES (?, 0)", {(row[1],) for row in rows})

    def add_events(self, events: Sequence[tuple[int, str, bool, Json, str]]) -> None:
        """Fold events in: each with its file, position, whether it is local, and its line."""
        numbered = list(enumerate(events, self.next_number("events")))
        rows = [(n, file, position, local, item["type"], line) for n, (file, position, local, item, line) in numbered]
        self.db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)
        parsed = {n: entry[3] for n, entry in numbered}
        mentions = [(claim_id, n) for n, item in parsed.items() for claim_id in named_claims(item)]
        self.db.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?)", mentions)
        self.projection.refold(dict.fromkeys(claim_id for claim_id, _ in mentions), parsed)
        if any(row[4] == "purge" for row in rows):
            database.put(self.db, "purged", True)

    def _drop(self, numbers: Sequence[int]) -> None:
        for start in range(0, len(numbers), _CHUNK):
            among, chunk = "IN (SELECT value FROM json_each(?))", [json.dumps(numbers[start : start + _CHUNK])]
            events = self.db.execute(f"DELETE FROM events WHERE file {among} RETURNING n, body", chunk).fetchall()
            mentions = [(claim_id, n) for n, body in events for claim_id in named_claims(json.loads(body))]
            self.db.executemany("DELETE FROM mentions WHERE claim = ? AND event = ?", mentions)
            files = self.db.execute(f"DELETE FROM files WHERE n {among} RETURNING n, parents", chunk).fetchall()
            edges = [(parent, n) for n, parents in files for parent in (parents or "").split()]
            self.db.executemany("DELETE FROM parents WHERE parent = ? AND file = ?", edges)
            self._mark_heads({parent for parent, _ in edges})
            self.projection.refold({claim_id for claim_id, _ in mentions})

    def _mark_heads(self, identities: set[str]) -> None:
        sql = "UPDATE files SET head = NOT EXISTS (SELECT 1 FROM parents WHERE parent = ?1) WHERE identity = ?1"
        self.db.executemany(sql, [(identity,) for identity in identities])

    def _read(self, arrived: Sequence[tuple[str, str]]) -> Iterator[_File]:
        paths = {folder: folder_path(self.roots, folder) for folder in {folder for folder, _ in arrived}}
        for folder, name in arrived:
            try:
                header, lines = history.read_header(name, history.read_bytes(f"{paths[folder]}/{name}.jsonl"))
                yield _File(header._replace(replaces=header.replaces or name), folder, name, lines)
            except DamagedError as error:
                self._set_aside(folder, name, str(error))

    def _load(self, files: Sequence[_File], screen: Screen) -> None:
        loaded, events, damaged, exposed = [], [], [], []
        for n, (header, folder, name, lines) in enumerate(files, self.next_number("files")):
            local = self.roots.of(folder).local
            try:
                read = history.read_events(lines)
                if not local and any(item.get("privacy") == "local" for item, _ in read):
                    raise DamagedError("holds a local claim, which shared history may not. Delete it")
            except DamagedError as error:
                damaged.append((folder, name, str(error)))
                continue
            loaded.append((n, folder, name, header))
            for number, (item, line) in enumerate(read):
                safe = screen(item)
                events.append((n, header.position(number), local, safe, line if safe is item else history.dump(safe)))
                if safe is not item:
                    exposed.append(named_claims(item)[-1])
        self.add_files(loaded)
        self.add_events(events)
        for fault in damaged:
            self._set_aside(*fault)
        if exposed:
            database.put(self.db, "exposed", " ".join([*(database.get(self.db, "exposed") or "").split(), *exposed]))

    def _set_aside(self, folder: str, name: str, fault: str) -> None:
        stamp = file_stamp(f"{folder_path(self.roots, folder)}/{name}.jsonl")
        sql = "INSERT INTO files (folder, hash, fault, stamp) VALUES (?, ?, ?, ?)"
        self.db.execute(sql, [folder, name, fault, stamp])

    def _unmerged(self) -> list[int]:
        """The files that still have to meet the others, after a merge that no write has followed.

        Each write has seen its ancestors, so it is enough to take every line of work but the largest, back to
        where they parted.
        """
        select = f"SELECT -clock, n, parents FROM files WHERE {_IS_TRACKED} AND "
        queue = self.db.execute(select + "head ORDER BY clock DESC, hash").fetchall()
        reached_from = {n: 1 << side for side, (_, n, _) in enumerate(queue)}
        everyone, visited = (1 << len(queue)) - 1, []
        heapq.heapify(queue)
        while any(reached_from[n] != everyone for _, n, _ in queue):
            _, n, parents = heapq.heappop(queue)
            visited.append(n)
            for parent in parents.split():
                for row in self.db.execute(select + "identity = ?", [parent]):
                    if row[1] not in reached_from:
                        heapq.heappush(queue, row)
                    reached_from[row[1]] = reached_from.get(row[1], 0) | reached_from[n]
        sizes: dict[int, int] = defaultdict(int)
        for n in visited:
            sizes[reached_from[n] & -reached_from[n]] += 1
        largest = max(sorted(sizes), key=sizes.__getitem__, default=0)
        return [n for n in visited if not reached_from[n] & largest]
