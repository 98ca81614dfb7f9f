"""Queries on the events. Local ones are out of sight unless asked for."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from zeref.history.locations import UNSHARED, FileName
from zeref.history.records import parse_event, without_claim
from zeref.model.claims import ZEREF, target_of
from zeref.model.events import Event, Placed, Purged
from zeref.store.sql import EACH, column, listed, value, visible_rows

_ABOUT_PURGED = """events AS purge JOIN mentions ON mentions.claim = purge.body ->> 'claim'
    JOIN events AS other ON other.n = mentions.event AND other.local = purge.local WHERE purge.type = 'purge'"""
"""The `other` events that name a claim which was purged from their history."""


class Logged(NamedTuple):
    event: Event
    hash: str
    """Of the file that holds it."""


class Events:
    def __init__(self, db: sqlite3.Connection, *, include_local: bool) -> None:
        self._db = db
        self._visible = visible_rows(include_local)

    def of(self, claim_id: str) -> list[Event]:
        """Every event that names a claim, in the order of the fold."""
        return [placed.event for placed in self.history(claim_id)]

    def history(self, claim_id: str) -> list[Placed]:
        """The same events, each with its place."""
        return self.histories([claim_id])[claim_id]

    def histories(self, ids: Collection[str], unstored: Sequence[Placed] = ()) -> dict[str, list[Placed]]:
        """An event that two files hold counts once. `unstored` events count as if they had been stored last."""
        sql = f"""SELECT claim, position, local, file, body FROM mentions JOIN events ON n = event
                  WHERE claim IN {EACH} AND {self._visible}"""
        mentions = [
            (claim_id, Placed(position, bool(local), file, parse_event(body)))
            for claim_id, position, local, file, body in self._db.execute(sql, [listed(ids)])
        ]
        mentions += [(claim_id, placed) for placed in unstored for claim_id in placed.event.named_claims()]
        found: dict[str, dict[str, Placed]] = {claim_id: {} for claim_id in ids}
        for claim_id, placed in mentions:
            own = found.get(claim_id)
            if own is not None and (placed.position not in own or isinstance(placed.event, Purged)):
                own[placed.position] = placed
        return {claim_id: [own[position] for position in sorted(own)] for claim_id, own in found.items()}

    def latest(self, limit: int) -> list[Logged]:
        """Newest first, and without those that only queue a pair."""
        sql = f"""SELECT body, (SELECT hash FROM files WHERE files.n = file) FROM events INDEXED BY events_in_order
                  WHERE {self._visible} AND type != 'close' ORDER BY position DESC LIMIT ?"""
        return [Logged(parse_event(body), name) for body, name in self._db.execute(sql, [limit])]

    def purges(self) -> list[Purged]:
        bodies = column(self._db, f"SELECT body FROM events WHERE type = 'purge' AND {self._visible}")
        return [event for event in map(parse_event, bodies) if isinstance(event, Purged)]

    def purges_stamp(self) -> str:
        """Changes when the purges do, and costs no parsing."""
        sql = (
            f"SELECT count(*) || ' ' || ifnull(max(position), '') FROM events WHERE type = 'purge' AND {self._visible}"
        )
        return str(value(self._db, sql))

    def holding_digest(self, digest: str) -> list[Event]:
        """The events that hold the digest of a line that was typed on a page."""
        bodies = column(self._db, f"SELECT body FROM events WHERE {self._visible} AND instr(body, ?)", digest)
        return [parse_event(body) for body in bodies]

    def cited_by_imports(self) -> list[str]:
        """The files that an import has added to the evidence of a claim that was stored already."""
        sql = f"""SELECT DISTINCT item.value ->> 'ref' FROM events, json_each(body, '$.evidence') AS item
                  WHERE events.type = 'amend' AND body ->> 'by' = ? AND {self._visible}"""
        return sorted(set(map(target_of, column(self._db, sql, ZEREF))))

    def all_shared(self) -> list[Placed]:
        return self._in_files("NOT files.local")

    def up_to(self, heads: Sequence[str]) -> list[Placed]:
        """The shared events of some files and of all their ancestors."""
        ancestors = """WITH RECURSIVE seen (identity) AS (
            SELECT value FROM json_each(?) UNION
            SELECT parent.value FROM seen JOIN files USING (identity),
                json_each('["' || replace(parents, ' ', '","') || '"]') AS parent
        ) SELECT identity FROM seen"""
        return self._in_files(f"NOT files.local AND identity IN ({ancestors})", listed(heads))

    def in_files(self, hashes: Iterable[str]) -> list[Placed]:
        return self._in_files(f"fault IS NULL AND hash IN {EACH}", listed(hashes))

    def unshared(self) -> list[Placed]:
        """What was written in `local-only` mode."""
        return self._in_files(f"folder LIKE '%-{UNSHARED}/%'")

    def naming_purged_since(self, number: int) -> bool:
        """Whether an event with this number or a higher one names a purged claim."""
        return bool(value(self._db, f"SELECT 1 FROM {_ABOUT_PURGED} AND other.n >= ?", number))

    def merged_into_purged(self) -> list[str]:
        """The ids of the shared claims that were merged with one that is purged."""
        sql = f"SELECT other.body ->> 'claim' FROM {_ABOUT_PURGED} AND other.type = 'merge' AND NOT purge.local"
        return column(self._db, sql)

    def files_with_purged_text(self) -> dict[FileName, set[str]]:
        """Each file that has yet to be replaced, with the ids of the purged claims that it speaks of."""
        about = f"SELECT DISTINCT claim, other.file, other.body FROM {_ABOUT_PURGED}"
        sql = f"SELECT claim, folder, hash, body FROM ({about}) JOIN files ON n = file"
        found: dict[FileName, set[str]] = {}
        for claim_id, folder, name, body in self._db.execute(sql).fetchall():
            record = json.loads(body)
            if without_claim(record, claim_id) != record:
                found.setdefault(FileName(folder, name), set()).add(claim_id)
        return found

    def files_that_purge(self, ids: Iterable[str]) -> list[FileName]:
        sql = f"""SELECT DISTINCT folder, hash
                  FROM mentions JOIN events ON events.n = event JOIN files ON files.n = file
                  WHERE claim IN {EACH} AND type = 'purge'"""
        return [FileName(*row) for row in self._db.execute(sql, [listed(ids)])]

    def _in_files(self, condition: str, *parameters: object) -> list[Placed]:
        sql = f"""SELECT position, events.local, file, body FROM files JOIN events ON events.file = files.n
                  WHERE {condition}"""
        rows = self._db.execute(sql, parameters)
        return [Placed(position, bool(local), file, parse_event(body)) for position, local, file, body in rows]
