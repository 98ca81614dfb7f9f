"""Queries on the state's record of the history files."""

import sqlite3
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from zeref.history.changes import DamagedFile
from zeref.history.locations import TRACKED, FileName
from zeref.store.sql import EACH, column, listed, value

if TYPE_CHECKING:
    from zeref.history.graph import Node

_IS_TRACKED = f"folder LIKE '{TRACKED}/%'"


class Files:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def folder_stamps(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT folder, stamp FROM folders"))

    def numbers_in(self, folder: str) -> dict[str, int]:
        """The number of each file in a folder, by its hash."""
        return dict(self._db.execute("SELECT hash, n FROM files WHERE folder = ?", [folder]))

    def damaged(self) -> list[DamagedFile]:
        rows = self._db.execute("SELECT n, folder, hash, fault, stamp FROM files WHERE fault IS NOT NULL")
        return [DamagedFile(n, FileName(folder, name), fault, stamp) for n, folder, name, fault, stamp in rows]

    def read_again(self, hashes: Iterable[str]) -> None:
        """Have the next command read these files. Damage in place does not show in a folder's timestamp."""
        self._db.execute(f"UPDATE files SET fault = 'is damaged', stamp = NULL WHERE hash IN {EACH}", [listed(hashes)])

    def count(self) -> int:
        return int(value(self._db, "SELECT count(*) FROM files"))

    def highest_number(self) -> int:
        """At least as many as there are files, and quicker to find than their count."""
        return int(value(self._db, "SELECT max(n) FROM files") or 0)

    def count_events(self, numbers: Collection[int]) -> int:
        return int(value(self._db, f"SELECT count(*) FROM events WHERE file IN {EACH}", listed(numbers)))

    def sound_hashes(self) -> set[str]:
        return set(column(self._db, "SELECT hash FROM files WHERE fault IS NULL"))

    def missing_parents(self) -> list[str]:
        """The files that tracked history names and does not hold."""
        sql = f"""SELECT DISTINCT parent FROM parents JOIN files ON n = file
                  WHERE {_IS_TRACKED} AND NOT EXISTS (SELECT 1 FROM files WHERE identity = parent)"""
        return column(self._db, sql)

    def shared_heads(self) -> list[str]:
        """The identities of the files that no other names as a parent, without those of local history."""
        return column(self._db, "SELECT DISTINCT identity FROM files WHERE head AND NOT local ORDER BY identity")

    def heads(self, *, tracked: bool) -> list["Node"]:
        """The files that no other names as a parent, newest first: the tracked ones, or else all the others."""
        return self._nodes(f"head AND ({_IS_TRACKED}) = ? ORDER BY clock DESC, hash", tracked)

    def with_identity(self, identity: str) -> list["Node"]:
        return self._nodes("identity = ?", identity)

    def node(self, number: int) -> "Node":
        return self._nodes("n = ?", number)[0]

    def recording(self, claim_id: str) -> "Node":
        """The file that recorded a claim."""
        return self._nodes("n = (SELECT file FROM claims WHERE id = ?)", claim_id)[0]

    def _nodes(self, condition: str, *parameters: object) -> list["Node"]:
        from zeref.history.graph import Node

        rows = self._db.execute(f"SELECT n, clock, identity, parents FROM files WHERE {condition}", parameters)
        return [Node(n, clock, identity, parents.split()) for n, clock, identity, parents in rows]
