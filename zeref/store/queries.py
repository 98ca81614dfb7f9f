"""Queries on claims and conflicts. `local` claims, and conflicts with them, are out of sight unless asked for."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from zeref.model.claims import LIVE, PRIVACIES, Claim, claim_from, evidence_from
from zeref.model.errors import InputError, UnknownIdError
from zeref.model.ids import Statement, slug, wording, wording_key
from zeref.project import scope
from zeref.store.sql import EACH, column, listed, value, visible_claims, visible_rows

if TYPE_CHECKING:
    from zeref.model.conflicts import Conflict
    from zeref.store.briefing_queries import Briefing
    from zeref.store.event_queries import Events
    from zeref.store.link_queries import Links
    from zeref.store.pair_queries import Pairs
    from zeref.store.search_index import Index
    from zeref.store.view_queries import Topics

_COLUMNS = (
    *("id", "kind", "text", "why", "topic", "owner", "severity", "expires", "evidence", "grade", "privacy"),
    *("author", "at", "session", "branch", "status", "superseded_by", "pinned", "applies_to", "context", "rule"),
)
_FIELDS = (*("by" if name == "author" else name for name in _COLUMNS), "_names", "disputed", "hash")
_CAN_GO_STALE = "(evidence IS NOT NULL OR expires IS NOT NULL OR names != '[]')"
_ALL = -1
_MOST_COPIES = 40


class ImportedClaim(NamedTuple):
    id: str
    source: str
    status: str
    superseded_by: str | None


class ConflictRow(NamedTuple):
    """A conflict that may be closed."""

    incoming: str
    reason: str
    open: bool
    local: bool


class State:
    """Other groups of queries hang from it as attributes, and hide the same claims."""

    def __init__(self, db: sqlite3.Connection, *, include_local: bool, origin: str | None = None) -> None:
        self._db = db
        self._origin = origin
        self.include_local = include_local
        self.privacies = PRIVACIES if include_local else PRIVACIES[:2]
        self._visible = visible_claims(include_local)
        self._visible_conflicts = visible_rows(include_local)
        self._select = f"""
            SELECT {", ".join(f"claims.{name}" for name in _COLUMNS)}, nullif(claims.names, '[]'),
                EXISTS (SELECT 1 FROM sides JOIN conflicts ON conflicts.id = conflict
                        WHERE claim = claims.id AND open AND {self._visible_conflicts}),
                (SELECT hash FROM files WHERE files.n = file), claims.n
            FROM claims WHERE {self._visible} AND """

    @cached_property
    def events(self) -> "Events":
        from zeref.store.event_queries import Events

        return Events(self._db, include_local=self.include_local)

    @cached_property
    def links(self) -> "Links":
        from zeref.store.link_queries import Links

        return Links(self._db, include_local=self.include_local)

    @cached_property
    def pairs(self) -> "Pairs":
        from zeref.store.pair_queries import Pairs

        return Pairs(self._db, include_local=self.include_local)

    @cached_property
    def topics(self) -> "Topics":
        from zeref.store.view_queries import Topics

        return Topics(self._db)

    @cached_property
    def briefing(self) -> "Briefing":
        from zeref.store.briefing_queries import Briefing

        return Briefing(self._db, self.numbered)

    def search_index(self) -> "Index":
        """Its counts are those of this moment, so ask again after a write."""
        from zeref.store.search_index import Index

        return Index(self._db, include_local=self.include_local)

    # One claim.

    def get(self, claim_id: str) -> Claim | None:
        return next(iter(self._claims("id = ?", claim_id)), None)

    def find(self, prefix: str) -> Claim:
        """The claim whose id starts with `prefix`."""
        span = _span(prefix)
        claims = self._claims("id BETWEEN ? AND ? LIMIT 5", *span)
        if not claims and self._conflicts("id BETWEEN ? AND ? LIMIT 1", *span):
            raise InputError("That is the id of a conflict, not of a claim.", "`zeref conflicts` shows its sides.")
        _require_one([claim.id for claim in claims], prefix, "claim", "zeref list")
        return claims[0]

    def survivor(self, claim: Claim) -> Claim:
        """The claim itself, or the twin that it was merged into. Each of their authors knows it by their own id."""
        visited = set()
        while claim.superseded_by and claim.id not in visited:
            from zeref.model.fold import merged_into

            visited.add(claim.id)
            twins = map(self.get, merged_into(claim.id, self.events.of(claim.id)))
            claim = next(filter(None, twins), claim)
        return claim

    def earlier_versions(self, claim: Claim) -> list[Claim]:
        """What a claim was before each of its edits, oldest first."""
        from zeref.model.fold import edited_from

        found: set[str] = set()
        latest = {claim.id}
        while latest:
            latest = {old for one in latest for old in edited_from(one, self.events.of(one))} - found
            found |= latest
        return self.in_order(found)

    def source_of(self, claim_id: str) -> str | None:
        """The key by which an import follows this claim, if one recorded it."""
        source: str | None = value(self._db, "SELECT source FROM claims WHERE id = ?", claim_id)
        return source

    def page_of(self, claim_id: str) -> int:
        return int(value(self._db, "SELECT page FROM claims WHERE id = ?", claim_id))

    def hash_of(self, claim_id: str) -> str:
        return str(value(self._db, "SELECT hash FROM claims JOIN files ON files.n = file WHERE id = ?", claim_id))

    def is_purged(self, claim_id: str) -> bool:
        """Whether a claim was purged from the shared history."""
        return bool(value(self._db, "SELECT 1 FROM purged WHERE claim = ?", claim_id))

    def is_section(self, claim: Claim) -> bool:
        """Whether a claim is a part of an imported document: long, and to be read when asked for, not unasked."""
        if claim.kind != "note" or claim.pinned or not claim.evidence:
            return False
        return bool(self.source_of(claim.id))

    # Several claims.

    def count(self, kinds: Sequence[str], status: str = "current", privacies: Sequence[str] | None = None) -> int:
        privacies = privacies or self.privacies
        rows = self._db.execute("SELECT kind, privacy, count FROM tally WHERE status = ?", [status])
        return sum(count for kind, privacy, count in rows if kind in kinds and privacy in privacies)

    def numbered(self, numbers: Iterable[int]) -> dict[int, Claim]:
        """Claims by row number, which is how the search index knows them."""
        rows = self._db.execute(f"{self._select} n IN {EACH}", [listed(numbers)])
        return {row[-1]: _claim(row, self._origin) for row in rows}

    def numbers_of(self, ids: Iterable[str]) -> dict[str, int]:
        return dict(self._db.execute(f"SELECT id, n FROM claims WHERE id IN {EACH}", [listed(ids)]))

    def numbers(self, status: str, kind: str | None, topic: str | None, *, only_perishable: bool) -> list[int]:
        """The row numbers of the claims that match, oldest first. A perishable claim is one that can go stale."""
        wanted = {"status = ?": status, "kind = ?": kind, "slug = ?": topic and slug(topic)}
        given = {condition: parameter for condition, parameter in wanted.items() if parameter}
        conditions = [self._visible, *given]
        if only_perishable:
            conditions.append(_CAN_GO_STALE)
        index = ""
        if only_perishable and status == "current":
            index = "INDEXED BY claims_perishable"
            conditions.append("status = 'current'")
        sql = f"SELECT n FROM claims {index} WHERE {' AND '.join(conditions)} ORDER BY position"
        return column(self._db, sql, *given.values())

    def in_order(self, ids: Iterable[str]) -> list[Claim]:
        """Oldest first, in the order of the fold."""
        return self._claims(f"id IN {EACH} ORDER BY position", listed(ids))

    def every_claim(self) -> list[Claim]:
        """Of every status, oldest first."""
        return self._claims("1 ORDER BY position")

    def newest(self, kinds: Sequence[str], limit: int, privacies: Sequence[str] | None = None) -> list[Claim]:
        """The latest current claims of some kinds, newest first."""
        sql = """SELECT position, n FROM claims WHERE status = 'current' AND kind = ? AND privacy = ?
                 ORDER BY position DESC LIMIT ?"""
        rows = []
        for kind in kinds:
            for privacy in privacies or self.privacies:
                rows += self._db.execute(sql, [kind, privacy, limit]).fetchall()
        numbers = [n for _, n in sorted(rows, reverse=True)[:limit]]
        claims = self.numbered(numbers)
        return [claims[n] for n in numbers]

    def newest_pinned(self, limit: int, privacies: Sequence[str]) -> list[Claim]:
        condition = f"pinned AND status = 'current' AND +privacy IN {EACH}"
        return self._newest_by_index("claims_pinned", condition, listed(privacies), limit)

    def newest_risks(self, severity: str | None, limit: int, privacies: Sequence[str]) -> list[Claim]:
        condition = f"kind = 'risk' AND status = 'current' AND +privacy IN {EACH} AND severity IS ?"
        return self._newest_by_index("claims_by_severity", condition, listed(privacies), severity, limit)

    def unnamed(self, limit: int) -> list[Claim]:
        """Current claims that were stored without what they name, and for which that has not been worked out."""
        numbers = "SELECT n FROM claims INDEXED BY claims_unnamed WHERE status = 'current' AND names IS NULL LIMIT ?"
        return self._claims(f"n IN ({numbers})", limit)

    def progress_on(self, branch: str | None, privacies: Sequence[str] | None = None) -> list[Claim]:
        """The current progress claims of a branch, newest first."""
        condition = f"status = 'current' AND kind = 'progress' AND branch IS ? AND +privacy IN {EACH}"
        return self._claims(f"{condition} ORDER BY position DESC", branch, listed(privacies or self.privacies))

    def on_page(self, topic_slug: str, page: int, *, ended: bool) -> list[Claim]:
        """The current claims of a topic page or, with `ended`, those of its archive. Oldest first."""
        statuses = "status IN ('superseded', 'retracted')" if ended else "status = 'current'"
        return self._claims(f"slug = ? AND {statuses} AND page = ? ORDER BY position", topic_slug, page)

    def citing(self, target: str, limit: int = _ALL) -> list[Claim]:
        """Current claims with this path or other reference among their evidence, newest first."""
        cited = "n IN (SELECT claim FROM cites WHERE target = ?) AND +status = 'current'"
        return self._claims(f"{cited} ORDER BY position DESC LIMIT ?", target, limit)

    def scoped_to(self, path: str, limit: int = _ALL) -> list[Claim]:
        """Current claims with a scope that holds this file, oldest first. `limit` bounds how many are looked at."""
        near = f"n IN (SELECT claim FROM scopes WHERE root IN {EACH}) AND +status = 'current'"
        claims = self._claims(f"{near} ORDER BY position LIMIT ?", listed(scope.roots_above(path)), limit)
        return [claim for claim in claims if scope.matches(claim.applies_to, path)]

    def near_files(self, paths: Collection[str]) -> list[Claim]:
        """Current claims that cite one of these files, or whose scope may hold one. Oldest first."""
        roots = {root for path in paths for root in scope.roots_above(path)}
        near = f"SELECT claim FROM scopes WHERE root IN {EACH} UNION SELECT claim FROM cites WHERE target IN {EACH}"
        return self._claims(f"n IN ({near}) AND +status = 'current' ORDER BY position", listed(roots), listed(paths))

    def with_rules(self) -> list[Claim]:
        """The current claims that carry a rule, oldest first."""
        return self._newest_by_index("claims_with_rules", "status = 'current' AND rule IS NOT NULL", _ALL)[::-1]

    def same_wording(self, claim: Statement) -> list[Claim]:
        """The claims, of any status, that are this very one: current ones first, then by age."""
        found = self._claims("wording = ? ORDER BY status != 'current', position", wording_key(claim))
        return [other for other in found if wording(other) == wording(claim)]

    def likely_copies(self, claim: Statement) -> list[Claim]:
        """The same, within a limit. Where every folder or heading repeats a line, those in its own setting count."""
        best = f"""SELECT n FROM claims WHERE wording = ? AND {self._visible}
                   ORDER BY applies_to ->> 0 IS NOT ?, applies_to NOT NULL, context IS NOT ?, status != 'current',
                   position LIMIT ?"""
        key, first_glob = wording_key(claim), next(iter(claim.applies_to or ()), None)
        numbers = column(self._db, best, key, first_glob, claim.context, _MOST_COPIES)
        found = self._claims(f"n IN {EACH} ORDER BY status != 'current', position", listed(numbers))
        return [other for other in found if wording(other) == wording(claim)]

    def replaced_by(self, claim_id: str) -> list[Claim]:
        return self._claims("superseded_by = ? ORDER BY position", claim_id)

    def former_ids(self, claim_id: str) -> list[str]:
        """The claims that this one replaced, and those that they replaced."""
        query = """WITH RECURSIVE former(id) AS (
            SELECT id FROM claims WHERE superseded_by = ?
            UNION SELECT claims.id FROM claims JOIN former ON claims.superseded_by = former.id
        ) SELECT id FROM former"""
        return [row[0] for row in self._db.execute(query, (claim_id,))]

    def has_imported(self) -> bool:
        return bool(value(self._db, "SELECT 1 FROM claims WHERE source IS NOT NULL"))

    def imported(self) -> list[ImportedClaim]:
        """Every claim that an import recorded, oldest first."""
        sql = f"""SELECT id, source, status, superseded_by FROM claims
                  WHERE source IS NOT NULL AND {self._visible} ORDER BY position"""
        return [ImportedClaim(*row) for row in self._db.execute(sql)]

    def citing_from_elsewhere(self, source_key: str) -> list[Claim]:
        """The claims that cite an imported file and were not recorded from it. Ended ones come first."""
        cited = "n IN (SELECT claim FROM cites WHERE target = ?1) AND instr(ifnull(source, ''), ?1 || '#') != 1"
        return self._claims(f"{cited} ORDER BY status IN {LIVE}, position", source_key)

    # Conflicts.

    def conflicts(self, limit: int = _ALL) -> list["Conflict"]:
        """Open conflicts, oldest first."""
        return self._conflicts("1 ORDER BY position, id LIMIT ?", limit)

    def count_conflicts(self) -> int:
        return int(value(self._db, f"SELECT count(*) FROM conflicts WHERE open AND {self._visible_conflicts}"))

    def conflicts_of(self, claim_id: str) -> list["Conflict"]:
        """The open conflicts that have this claim as a side."""
        return self._conflicts("id IN (SELECT conflict FROM sides WHERE claim = ?) ORDER BY +position, id", claim_id)

    def find_conflict(self, prefix: str) -> "Conflict":
        found = self._conflicts("id BETWEEN ? AND ? LIMIT 5", *_span(prefix))
        _require_one([conflict.id for conflict in found], prefix, "open conflict", "zeref conflicts")
        return found[0]

    def conflict_row(self, conflict_id: str) -> ConflictRow | None:
        sql = f"SELECT incoming, reason, open, local FROM conflicts WHERE id = ? AND {self._visible_conflicts}"
        row = self._db.execute(sql, [conflict_id]).fetchone()
        return ConflictRow(row[0], row[1], bool(row[2]), bool(row[3])) if row else None

    def conflicts_between(self, first: str, second: str) -> list[str]:
        """The ids of those, open or not, that have both claims as sides."""
        sql = "SELECT conflict FROM sides WHERE claim = ?"
        return column(self._db, f"{sql} INTERSECT {sql}", first, second)

    def was_in_a_conflict(self, claim_id: str) -> bool:
        return bool(value(self._db, "SELECT 1 FROM sides WHERE claim = ?", claim_id))

    def _claims(self, condition: str, *parameters: object) -> list[Claim]:
        """`condition` may end in ORDER BY and LIMIT."""
        return [_claim(row, self._origin) for row in self._db.execute(self._select + condition, parameters)]

    def _newest_by_index(self, index: str, condition: str, *parameters: object) -> list[Claim]:
        """The last parameter is the limit."""
        numbers = f"SELECT n FROM claims INDEXED BY {index} WHERE {condition} ORDER BY position DESC LIMIT ?"
        return self._claims(f"n IN ({numbers}) ORDER BY position DESC", *parameters)

    def _conflicts(self, condition: str, *parameters: object) -> list["Conflict"]:
        sql = f"""SELECT id, stored, incoming, reason FROM conflicts
                  WHERE open AND {self._visible_conflicts} AND {condition}"""
        found = []
        for conflict_id, stored_ids, incoming_id, reason in self._db.execute(sql, parameters).fetchall():
            from zeref.model.conflicts import Conflict

            stored = tuple(filter(None, map(self.get, stored_ids.split())))
            if incoming := self.get(incoming_id):
                found.append(Conflict(id=conflict_id, stored=stored, incoming=incoming, reason=reason))
        return found


def _claim(row: Sequence[Any], origin: str | None) -> Claim:
    fields = dict(zip(_FIELDS, row, strict=False))
    fields["evidence"] = evidence_from(json.loads(fields["evidence"])) if fields["evidence"] else ()
    fields["applies_to"] = tuple(json.loads(fields["applies_to"])) if fields["applies_to"] else ()
    if fields["rule"]:
        from zeref.model.rules import rule_from

        fields["rule"] = rule_from(json.loads(fields["rule"]))
    fields["pinned"] = bool(fields["pinned"])
    fields["disputed"] = bool(fields["disputed"])
    fields["origin"] = origin
    return claim_from(fields)


def _span(prefix: str) -> tuple[str, str]:
    """The bounds between which every id with this prefix sorts. No id holds a "g"."""
    start = prefix.strip().strip("`").lower()
    return (start, start + "g") if start and start.isascii() else ("g", "g")


def _require_one(ids: list[str], prefix: str, noun: str, command: str) -> None:
    if not ids:
        named = f"the id {prefix}" if prefix.isalnum() and len(prefix) <= 12 else "that id"
        raise UnknownIdError(f"No {noun} has {named}.", f"`{command}` shows the ids.", prefix)
    if len(ids) > 1:
        raise InputError(f"More than one {noun} has an id that starts so: {', '.join(ids)}.", "Give more of the id.")
