"""Queries that recall uses to go from a path or a claim to other claims. They deal in the index's row numbers."""

import sqlite3
from collections.abc import Iterable, Sequence

from zeref.model.claims import BINDING
from zeref.store.sql import EACH, column, listed, value, visible_claims

_MOST_PATHS = 1000


class Links:
    def __init__(self, db: sqlite3.Connection, *, include_local: bool) -> None:
        self._db = db
        self._visible = visible_claims(include_local)

    def citing_any(self, targets: Iterable[str], limit: int) -> list[int]:
        """Current claims first, then the newest."""
        return self._citing(f"target IN {EACH}", listed(targets), limit)

    def citing_under(self, path: str, limit: int) -> list[int]:
        """The claims that cite a path or anything under it. Current ones first, then the newest."""
        return self._citing("target = ?1 OR target BETWEEN ?1 || '/' AND ?1 || '/' || char(0x10ffff)", path, limit)

    def binding_citing(self, target: str, limit: int) -> list[int]:
        """Some of the current binding claims that cite a target."""
        sql = f"""SELECT n FROM cites CROSS JOIN claims ON n = claim
                  WHERE target = ? AND kind IN {BINDING} AND +status = 'current' AND {self._visible} LIMIT ?"""
        return column(self._db, sql, target, limit)

    def heirs(self, claim_id: str, longest_chain: int) -> list[int]:
        """A claim, what has replaced it in turn, and the other sides of its open conflicts."""
        sql = """
            WITH RECURSIVE line (id) AS (
                SELECT ?1 UNION
                SELECT superseded_by FROM line JOIN claims USING (id) WHERE superseded_by NOT NULL LIMIT ?2)
            SELECT n FROM line JOIN claims USING (id)
            UNION SELECT n FROM sides AS own JOIN conflicts ON conflicts.id = own.conflict
                JOIN sides AS other USING (conflict) JOIN claims ON claims.id = other.claim
                WHERE own.claim = ?1 AND open"""
        return column(self._db, sql, claim_id, longest_chain)

    def linked_by_evidence(self, claim_id: str, limit: int) -> list[int]:
        """The newest claims that a claim rests on, or that rest on it."""
        sql = f"""
            SELECT n FROM claims WHERE {self._visible} AND n IN (
                SELECT claim FROM cites WHERE target = 'claim:' || ?1
                UNION SELECT cited.n FROM claims AS own, json_each(own.evidence) AS item
                    JOIN claims AS cited ON cited.id = substr(item.value ->> 'ref', 7)
                    WHERE own.id = ?1 AND item.value ->> 'ref' LIKE 'claim:%')
            ORDER BY position DESC LIMIT ?2"""
        return column(self._db, sql, claim_id, limit)

    def named_paths(self) -> list[str]:
        """The files that current claims cite, and the folders and files that their scopes name, up to a limit."""
        current = f"EXISTS (SELECT 1 FROM claims WHERE n = claim AND status = 'current' AND {self._visible})"
        paths = []
        for table, name in (("scopes", "root"), ("cites", "target")):
            # Stepping from each name to the next reads one row of each, however many claims share it.
            sql = f"""WITH RECURSIVE names (name) AS (
                          SELECT '' UNION ALL
                          SELECT (SELECT min({name}) FROM {table} WHERE {name} > name) FROM names
                          WHERE name NOT NULL LIMIT {_MOST_PATHS})
                      SELECT name FROM names WHERE name != '' AND NOT instr(name, ':')
                      AND EXISTS (SELECT 1 FROM {table} WHERE {name} = name AND {current})"""
            paths += column(self._db, sql)
        return paths

    def reached_paths(self) -> list[str]:
        """Every file that a claim is about lies at or under one of these. The empty path is the project's root."""
        names = """SELECT 1 FROM (SELECT DISTINCT root FROM scopes UNION ALL SELECT DISTINCT target FROM cites)
                   LIMIT 1 OFFSET ?"""
        are_too_many = value(self._db, names, _MOST_PATHS - 2)
        has_a_scope_at_the_root = value(self._db, "SELECT 1 FROM scopes WHERE root = ''")
        return [""] if are_too_many or has_a_scope_at_the_root else self.named_paths()

    def cited_raw(self) -> list[str]:
        """The references in `raw/`, or their prefixes, that any claim of any status or privacy cites."""
        targets = column(self._db, "SELECT target FROM cites WHERE target GLOB 'raw:?*'")
        return [target.split(":")[1] for target in targets]

    def id_of(self, number: int) -> str | None:
        claim_id: str | None = value(self._db, "SELECT id FROM claims WHERE n = ?", number)
        return claim_id

    def numbered_after(self, number: int, *, only_binding: bool) -> list[tuple[int, str]]:
        """The number and id of each later claim, visible or not, the last first."""
        kinds = f"+kind IN {BINDING}" if only_binding else "1"
        sql = f"SELECT n, id FROM claims WHERE n > ? AND {kinds} ORDER BY n DESC"
        return self._db.execute(sql, [number]).fetchall()

    def texts(self, numbers: Iterable[int]) -> list[tuple[str, str]]:
        """The id and text of each claim, visible or not."""
        return self._db.execute(f"SELECT id, text FROM claims WHERE n IN {EACH}", [listed(numbers)]).fetchall()

    def matching(
        self, ids: Iterable[str], kinds: Sequence[str], slug: str | None, until: str | None
    ) -> list[tuple[str, int]]:
        """The id and number of those of some claims that are visible, and of these kinds, this topic and this age."""
        sql = f"""SELECT id, n FROM claims WHERE id IN {EACH} AND {self._visible} AND +kind IN {EACH}
                  AND +slug IS coalesce(?, slug) AND at <= coalesce(?, at)"""
        return self._db.execute(sql, [listed(ids), listed(kinds), slug, until]).fetchall()

    def _citing(self, condition: str, parameter: str, limit: int) -> list[int]:
        sql = f"""SELECT n FROM claims WHERE n IN (SELECT claim FROM cites WHERE {condition}) AND {self._visible}
                  ORDER BY status != 'current', position DESC LIMIT {int(limit)}"""
        return column(self._db, sql, parameter)
