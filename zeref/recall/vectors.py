"""The claims' vectors: made when first needed, and kept in a file that can be lost or damaged at no cost but time."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from zeref.model.claims import BINDING
from zeref.recall.encoder import LENGTH, Encoder
from zeref.recall.scoring import UNLIKE
from zeref.store.state import State

MOST_AT_ONCE = 2000
"""Vectors that one call makes, newest first. The other claims are found by their words until a later call."""
_SAVED_EVERY = 100
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (claim TEXT, model TEXT, vector BLOB, PRIMARY KEY (claim, model))"


class Likeness:
    """How close in meaning one text is to each claim."""

    def __init__(self, state: State, rows: dict[str, int], cosines: "np.ndarray[Any, Any]") -> None:
        self._state, self._rows, self._cosines = state, rows, cosines

    def of(self, claim_id: str) -> float:
        return float(self._cosines[self._rows[claim_id]]) if claim_id in self._rows else UNLIKE

    def closest(self, condition: str, limit: int) -> list[int]:
        """The row numbers of the closest visible claims that meet an SQL condition on `claims`."""
        ids, found = list(self._rows), list[tuple[float, str, int]]()
        order = np.argsort(-self._cosines)[: np.count_nonzero(self._cosines > UNLIKE)]
        sql = f"SELECT id, n FROM claims WHERE id IN (SELECT value FROM json_each(?)) AND {self._state.visible} AND "
        for start in range(0, len(order), 4 * limit):
            some = json.dumps([ids[row] for row in order[start : start + 4 * limit]])
            found += [(self.of(name), name, n) for name, n in self._state.db.execute(sql + f"+({condition})", [some])]
            if len(found) >= limit:
                break
        return [n for _, _, n in sorted(found, reverse=True)[:limit]]


class Embedder:
    def __init__(self, encoder: Encoder, path: Path) -> None:
        self._encoder, self._path = encoder, path
        self._rows: dict[str, int] = {}
        self._matrix = bytearray()
        self._seen: dict[bool, tuple[int, str | None]] = {}

    def likeness(self, state: State, text: str, *, binding: bool = False) -> Likeness:
        """With `binding`, vectors are made only for binding claims, which is all that a write needs."""
        self._catch_up(state, binding)
        matrix = np.frombuffer(self._matrix, np.int8).reshape(-1, self._encoder.width)
        products = np.einsum("ij,j->i", matrix, np.frombuffer(self._encoder.encode(text), np.int8), dtype=np.int32)
        return Likeness(state, self._rows, products / LENGTH**2)

    def _catch_up(self, state: State, binding: bool) -> None:
        """Take in the claims after the last one seen, or all of them if a rollback or a rebuild has moved that one."""
        last, name = self._seen.get(binding, (0, None))
        if state.value("SELECT id FROM claims WHERE n = ?", last) != name:
            last = 0
        kinds = f"kind IN {BINDING}" if binding else "1"
        newer = state.db.execute(f"SELECT n, id FROM claims WHERE n > ? AND {kinds} ORDER BY n DESC", [last]).fetchall()
        self._take(self._saved([name for _, name in newer if name not in self._rows]))
        missing = [n for n, name in newer if name not in self._rows]
        for start in range(0, min(len(missing), MOST_AT_ONCE), _SAVED_EVERY):
            sql = "SELECT id, text FROM claims WHERE n IN (SELECT value FROM json_each(?))"
            texts = state.db.execute(sql, [json.dumps(missing[start : start + _SAVED_EVERY])]).fetchall()
            made = [(name, self._encoder.encode(text)) for name, text in texts]
            self._take(made)
            self._run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", *((a, self._encoder.name, b) for a, b in made))
        if newer and len(missing) <= MOST_AT_ONCE:
            self._seen[binding] = newer[0]

    def _take(self, vectors: Iterable[tuple[str, object]]) -> None:
        for name, vector in vectors:
            if isinstance(vector, bytes) and len(vector) == self._encoder.width and name not in self._rows:
                self._rows[name] = len(self._rows)
                self._matrix += vector

    def _saved(self, ids: list[str]) -> list[Any]:
        sql = "SELECT claim, vector FROM json_each(?) JOIN vectors ON claim = value AND model = ?"
        return self._run(sql, (json.dumps(ids), self._encoder.name)) if ids else []

    def _run(self, sql: str, *parameters: tuple[object, ...]) -> list[Any]:
        """Run a statement for each set of parameters. A busy file is done without, and a damaged one deleted."""
        try:
            with closing(sqlite3.connect(self._path, timeout=1)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute(_SCHEMA)
                return [row for one in parameters for row in db.execute(sql, one)]
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    self._path.unlink()
            return []
