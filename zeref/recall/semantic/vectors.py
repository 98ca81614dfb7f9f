"""The claims' vectors: made when first needed, and kept in a file that can be lost or damaged at no cost but time."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from zeref.model.ids import slug
from zeref.recall.scoring import UNLIKE, Meaning
from zeref.recall.semantic.encoder import LENGTH, Encoder, Encoding
from zeref.store.queries import State
from zeref.store.search_index import Scope

MOST_AT_ONCE = 2000
"""Claims that one call encodes, newest first. The others are found by their words until a later call."""
_SAVED_EVERY = 100
_MOST_PIECES = 32
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (claim, model, whole, pieces, PRIMARY KEY (claim, model))"
_LIST = "(SELECT value FROM json_each(?))"


class Embedder:
    """Each claim has one vector for its whole text, held in memory, and the signs of one for each word piece."""

    def __init__(self, encoder: Encoder, path: Path) -> None:
        self._encoder, self._path = encoder, path
        self._rows: dict[str, int] = {}
        self._wholes = bytearray()
        self._pieces: dict[str, bytes] = {}
        self._seen: dict[bool, tuple[int, str | None]] = {}

    def likeness(self, state: State, text: str, *, binding: bool = False) -> "Likeness":
        """With `binding`, only binding claims are encoded, which is all that a write needs."""
        self._catch_up(state, binding)
        encoding = self._encoder.encode(text)
        wholes = np.frombuffer(self._wholes, np.int8).reshape(-1, self._encoder.width)
        products = np.einsum("ij,j->i", wholes, np.frombuffer(encoding.whole, np.int8), dtype=np.int32)
        return Likeness(self, state, encoding, dict(self._rows), products / LENGTH**2)

    def signs(self, ids: Collection[str]) -> dict[str, Any]:
        """For each claim that has them, a row of 1 and -1 for each word piece."""
        self._pieces |= self._saved("pieces", [name for name in ids if name not in self._pieces])
        size, width = -(-self._encoder.width // 8), self._encoder.width
        packed = {name: data for name in ids if (data := self._pieces.get(name)) and len(data) % size == 0}
        rows = {name: np.frombuffer(data, np.uint8).reshape(-1, size) for name, data in packed.items()}
        return {name: np.unpackbits(bits, axis=1, count=width) * np.float32(2) - 1 for name, bits in rows.items()}

    def _catch_up(self, state: State, binding: bool) -> None:
        """Take in the claims after the last one seen, or all of them if a rollback or a rebuild has moved that one."""
        last, name = self._seen.get(binding, (0, None))
        if state.links.id_of(last) != name:
            last = 0
        newer = state.links.numbered_after(last, only_binding=binding)
        self._take(self._saved("whole", [name for _, name in newer if name not in self._rows]).items())
        missing = [n for n, name in newer if name not in self._rows]
        for start in range(0, min(len(missing), MOST_AT_ONCE), _SAVED_EVERY):
            self._make(state.links.texts(missing[start : start + _SAVED_EVERY]))
        if newer and len(missing) <= MOST_AT_ONCE:
            self._seen[binding] = newer[0]

    def _make(self, texts: list[tuple[str, str]]) -> None:
        made = {name: self._encoder.encode(text) for name, text in texts}
        self._take((name, encoding.whole) for name, encoding in made.items())
        self._pieces |= {name: np.packbits(encoding.pieces > 0, axis=1).tobytes() for name, encoding in made.items()}
        rows = [(name, self._encoder.name, encoding.whole, self._pieces[name]) for name, encoding in made.items()]
        self._run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)

    def _take(self, wholes: Iterable[tuple[str, bytes]]) -> None:
        for name, whole in wholes:
            if len(whole) == self._encoder.width:
                self._rows[name] = len(self._rows)
                self._wholes += whole

    def _saved(self, column: str, ids: list[str]) -> dict[str, bytes]:
        sql = f"SELECT claim, {column} FROM vectors WHERE claim IN {_LIST} AND model = ? AND typeof({column}) = 'blob'"
        return dict(self._run(sql, [(json.dumps(ids), self._encoder.name)])) if ids else {}

    def _run(self, sql: str, parameters: Iterable[tuple[object, ...]]) -> list[Any]:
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


class Likeness:
    """How close in meaning one text is to each claim."""

    def __init__(self, embedder: Embedder, state: State, text: Encoding, rows: dict[str, int], cosines: Any) -> None:
        self._embedder, self._state, self._rows, self._cosines = embedder, state, rows, cosines
        # A piece's length says how much it adds to the whole. Dividing by their sum makes the echoes add up to a mean.
        pieces = text.pieces[:_MOST_PIECES]
        self._pieces = pieces.T / (np.linalg.norm(pieces, axis=1).sum() * pieces.shape[1] ** 0.5 or 1)

    def of(self, ids: Collection[str]) -> dict[str, Meaning]:
        signs, silent = self._embedder.signs(ids), [0.0] * self._pieces.shape[1]
        return {
            name: Meaning(self._cosine(name), (signs[name] @ self._pieces).max(0).tolist() if name in signs else silent)
            for name in ids
        }

    def closest(self, scope: Scope, limit: int) -> list[int]:
        """The row numbers of the closest visible claims in a scope."""
        ids, found = list(self._rows), list[tuple[float, str, int]]()
        order = np.argsort(-self._cosines)[: np.count_nonzero(self._cosines > UNLIKE)]
        topic = scope.topic and slug(scope.topic)
        for start in range(0, len(order), 4 * limit):
            some = [ids[row] for row in order[start : start + 4 * limit]]
            matching = self._state.links.matching(some, scope.kinds, topic, scope.end)
            found += [(self._cosine(name), name, n) for name, n in matching]
            if len(found) >= limit:
                break
        return [n for _, _, n in sorted(found, reverse=True)[:limit]]

    def _cosine(self, name: str) -> float:
        return float(self._cosines[self._rows[name]]) if name in self._rows else UNLIKE
