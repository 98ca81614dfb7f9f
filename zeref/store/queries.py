"""Reading the state. `local` claims, and conflicts with them, are out of sight unless asked for."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

from zeref.model.claims import PRIVACIES, Claim, Conflict, Evidence, Json
from zeref.model.errors import InputError

_COLUMNS = (
    *("id", "kind", "text", "why", "topic", "owner", "severity", "expires", "evidence", "grade", "privacy"),
    *("author", "at", "session", "branch", "status", "superseded_by", "pinned"),
)
_FIELDS = (*("by" if column == "author" else column for column in _COLUMNS), "disputed", "hash")


class State:
    def __init__(self, db: sqlite3.Connection, *, include_local: bool = False) -> None:
        self.db = db
        self.include_local = include_local
        self.privacies = PRIVACIES if include_local else PRIVACIES[:2]
        self.visible = "1" if include_local else "privacy != 'local'"
        """An SQL condition on `claims`."""
        self.in_scope = "1" if include_local else "NOT local"
        """An SQL condition on `events`, `conflicts` and `pairs`."""
        self._select = f"""
            SELECT {", ".join(f"claims.{column}" for column in _COLUMNS)},
                EXISTS (SELECT 1 FROM sides JOIN conflicts ON conflicts.id = conflict
                        WHERE claim = claims.id AND open AND {self.in_scope}),
                (SELECT hash FROM files WHERE files.n = file), claims.n
            FROM claims WHERE {self.visible} AND """

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, parameters)]

    def where(self, condition: str, *parameters: object) -> list[Claim]:
        """The claims that meet an SQL condition, which may end in ORDER BY and LIMIT."""
        return [_claim(row) for row in self.db.execute(self._select + condition, parameters)]

    def numbered(self, numbers: Iterable[int]) -> dict[int, Claim]:
        """Claims by row number, which is how the search index knows them."""
        rows = self.db.execute(self._select + "n IN (SELECT value FROM json_each(?))", [json.dumps(list(numbers))])
        return {row[-1]: _claim(row) for row in rows}

    def get(self, claim_id: str) -> Claim | None:
        return next(iter(self.where("id = ?", claim_id)), None)

    def find(self, prefix: str) -> Claim:
        """The claim whose id starts with `prefix`."""
        ids = self.column(f"SELECT id FROM claims WHERE {self.visible} AND id BETWEEN ? AND ? LIMIT 5", *_span(prefix))
        if not ids and self._conflicts("id BETWEEN ? AND ? LIMIT 1", *_span(prefix)):
            raise InputError("That is the id of a conflict, not of a claim.", "`zeref conflicts` shows its sides.")
        return self.where("id = ?", _only(ids, prefix, "claim", "zeref list"))[0]

    def newest(self, kinds: Sequence[str], limit: int, privacies: Sequence[str] | None = None) -> list[Claim]:
        """The latest current claims of some kinds, newest first."""
        sql = (
            "SELECT position, n FROM claims WHERE status = 'current' AND kind = ? AND privacy = ? "
            "ORDER BY position DESC LIMIT ?"
        )
        classes = [(kind, privacy, limit) for kind in kinds for privacy in privacies or self.privacies]
        rows = sorted((row for one in classes for row in self.db.execute(sql, one)), reverse=True)[:limit]
        claims = self.numbered(n for _, n in rows)
        return [claims[n] for _, n in rows]

    def count(self, kinds: Sequence[str], status: str = "current", privacies: Sequence[str] | None = None) -> int:
        rows = self.db.execute("SELECT kind, privacy, count FROM tally WHERE status = ?", [status])
        return sum(count for kind, privacy, count in rows if kind in kinds and privacy in (privacies or self.privacies))

    def citing(self, target: str, limit: int = -1) -> list[Claim]:
        """Current claims with this path or other reference among their evidence, newest first."""
        cited = "n IN (SELECT claim FROM cites WHERE target = ?) AND +status = 'current'"
        return self.where(f"{cited} ORDER BY position DESC LIMIT ?", target, limit)

    def is_section(self, claim: Claim) -> bool:
        """Whether a claim is a part of an imported document: long, and to be read when asked for, not unasked."""
        source = self.value("SELECT source FROM claims WHERE id = ?", claim.id) if claim.kind == "note" else None
        return bool(source and claim.evidence) and not claim.pinned

    def conflicts(self, limit: int = -1) -> list[Conflict]:
        """Open conflicts, oldest first."""
        return self._conflicts("1 ORDER BY position, id LIMIT ?", limit)

    def count_conflicts(self) -> int:
        return int(self.value(f"SELECT count(*) FROM conflicts WHERE open AND {self.in_scope}"))

    def conflicts_between(self, first: str, second: str) -> list[str]:
        """The ids of those, open or not, that have both claims as sides."""
        sql = "SELECT conflict FROM sides WHERE claim = ?"
        return self.column(f"{sql} INTERSECT {sql}", first, second)

    def conflicts_of(self, claim_id: str) -> list[Conflict]:
        return self._conflicts("id IN (SELECT conflict FROM sides WHERE claim = ?) ORDER BY +position, id", claim_id)

    def find_conflict(self, prefix: str) -> Conflict:
        found = self._conflicts("id BETWEEN ? AND ? LIMIT 5", *_span(prefix))
        _only([conflict.id for conflict in found], prefix, "open conflict", "zeref conflicts")
        return found[0]

    def events_of(self, claim_id: str) -> list[Json]:
        """Every event that names a claim, in the order of the fold."""
        sql = f"""SELECT body FROM mentions JOIN events ON n = event WHERE claim = ? AND {self.in_scope}
                  GROUP BY position ORDER BY position"""
        return [json.loads(body) for body in self.column(sql, claim_id)]

    def _conflicts(self, condition: str, *parameters: object) -> list[Conflict]:
        sql = f"SELECT id, stored, incoming, reason FROM conflicts WHERE open AND {self.in_scope} AND {condition}"
        return [
            Conflict(id=name, stored=tuple(filter(None, map(self.get, stored.split()))), incoming=claim, reason=reason)
            for name, stored, incoming, reason in self.db.execute(sql, parameters).fetchall()
            if (claim := self.get(incoming))
        ]


def evidence_from(records: Iterable[Json]) -> tuple[Evidence, ...]:
    """Evidence as the history records it. Whatever was pinned counts as fresh until it is checked."""
    return tuple(Evidence(item["ref"], "fresh" if item.get("pin") else "cited", item.get("pin")) for item in records)


def _claim(row: Sequence[Any]) -> Claim:
    fields = dict(zip(_FIELDS, row, strict=False))
    fields["evidence"] = evidence_from(json.loads(fields["evidence"])) if fields["evidence"] else ()
    fields["pinned"], fields["disputed"] = bool(fields["pinned"]), bool(fields["disputed"])
    return Claim(**fields)


def _span(prefix: str) -> tuple[str, str]:
    start = prefix.strip().strip("`").lower()
    return (start, start + "g") if start and start.isascii() else ("g", "g")


def _only(ids: list[str], prefix: str, noun: str, command: str) -> str:
    if not ids:
        named = f"the id {prefix}" if prefix.isalnum() and len(prefix) <= 12 else "that id"
        raise InputError(f"No {noun} has {named}.", f"`{command}` shows the ids.")
    if len(ids) > 1:
        raise InputError(f"More than one {noun} has an id that starts so: {', '.join(ids)}.", "Give more of the id.")
    return ids[0]
