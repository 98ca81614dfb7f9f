"""The index of passages: a SQLite file of its own, and all the SQL on it."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from zeref.model.errors import ZerefError
from zeref.past.passages import CONVERSATION, Passage
from zeref.project.locate import Place

VERSION = 3
"""Raise it when the tables change, or when the same sources would give other passages."""
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS passages (
    n INTEGER PRIMARY KEY, ref TEXT UNIQUE, at TEXT, kind TEXT, weight REAL, promise REAL, breadth INTEGER,
    harness TEXT, session TEXT, undoes TEXT, terms TEXT, quote TEXT
);
CREATE INDEX IF NOT EXISTS passages_undoing ON passages (undoes) WHERE undoes != '';
-- The paths and symbols that a passage is about. `rank` puts the passages that say most about a name first.
CREATE TABLE IF NOT EXISTS names (
    name TEXT, passage INTEGER, rank REAL, is_commit INTEGER, PRIMARY KEY (name, passage)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS names_by_passage ON names (passage);
CREATE TABLE IF NOT EXISTS renames (new TEXT, old TEXT, ref TEXT, at TEXT, PRIMARY KEY (new, ref)) WITHOUT ROWID;
-- Commits that have yet to be read, newest first.
CREATE TABLE IF NOT EXISTS unread (n INTEGER PRIMARY KEY, sha TEXT UNIQUE);
-- Each transcript as it was last read. A resumed conversation is copied, so several may hold one passage.
CREATE TABLE IF NOT EXISTS transcripts (name TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS holders (
    transcript TEXT, ref TEXT, length INTEGER, PRIMARY KEY (transcript, ref)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS holders_by_ref ON holders (ref);
CREATE TABLE IF NOT EXISTS offered (ref TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS counts (term TEXT PRIMARY KEY, passages INTEGER) WITHOUT ROWID;
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(
    terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_.+#'"
);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_FIELDS = ", ".join(Passage._fields)
_EACH = "(SELECT value FROM json_each(?))"
_ALL_PASSAGES = ""
"""The row of `counts` that counts every passage. No term is empty."""


def exists(place: Place) -> bool:
    return os.path.exists(place.past_index_text)


def discard(place: Place) -> None:
    for path in place.state.glob("past.db*"):
        path.unlink(missing_ok=True)


def connect(place: Place, patience: float) -> "Index":
    """Makes the index if there is none. `patience` is how many seconds to wait for another process that is writing."""
    db = sqlite3.connect(place.past_index_text, timeout=patience, isolation_level=None)
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version == 0:
            db.executescript(_SCHEMA)
    except sqlite3.Error:
        db.close()
        raise
    if version in (0, VERSION):
        return Index(db)
    db.close()
    discard(place)
    return connect(place, patience)


def has_conversation(place: Place, ref: str) -> bool:
    if not exists(place):
        return False
    with suppress(sqlite3.Error), closing(connect(place, patience=1)) as index:
        return index.has_conversation(ref)
    return False


def is_damaged(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith(
        ("no such", "Could not dec")
    )


class DamagedError(ZerefError):
    pass


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._count_changes: Counter[str] = Counter()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """All of a change or none. A power cut may damage the file, which is then made again."""
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("PRAGMA secure_delete = ON")
        self._db.execute("PRAGMA cache_size = -32000")  # Readers are kept out once a change outgrows the cache.
        self._db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self._save_counts()
            self._db.commit()
        except BaseException:
            self._count_changes.clear()
            self._db.rollback()
            raise

    def note(self, key: str) -> str:
        return next(iter(self._column("SELECT value FROM notes WHERE key = ?", key)), "")

    def set_note(self, key: str, value: str) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", [key, value])

    # Passages.

    def add(self, passage: Passage, names: Iterable[str]) -> None:
        """It takes the place of any passage with the same reference."""
        self.remove([passage.ref])
        sql = f"INSERT INTO passages ({_FIELDS}) VALUES ({', '.join('?' * len(passage))})"
        number = self._db.execute(sql, passage).lastrowid
        self._db.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", [number, passage.terms])
        rows = [(name, number, passage.rank, passage.is_commit) for name in names]
        self._db.executemany("REPLACE INTO names VALUES (?, ?, ?, ?)", rows)
        self._count_changes.update({_ALL_PASSAGES, *passage.terms.split()})

    def remove(self, refs: Iterable[str]) -> None:
        for ref in refs:
            for number, terms in self._db.execute("SELECT n, terms FROM passages WHERE ref = ?", [ref]).fetchall():
                self._db.execute("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", [number, terms])
                self._db.execute("DELETE FROM names WHERE passage = ?", [number])
                self._db.execute("DELETE FROM passages WHERE n = ?", [number])
                self._count_changes.subtract({_ALL_PASSAGES, *terms.split()})

    def wipe_traces(self) -> None:
        """The search table keeps the words of removed passages until it is written again."""
        self._db.execute("INSERT INTO search (search) VALUES ('delete-all')")
        self._db.execute("INSERT INTO search (rowid, terms) SELECT n, terms FROM passages")

    def clear(self) -> None:
        """Have every source read again. What was offered stays offered."""
        for table in ("passages", "names", "renames", "unread", "transcripts", "holders", "counts"):
            self._db.execute(f"DELETE FROM {table}")
        self.wipe_traces()

    def every_passage(self) -> Iterator[Passage]:
        return map(Passage._make, self._db.execute(f"SELECT {_FIELDS} FROM passages"))

    def with_refs(self, refs: Iterable[str]) -> list[Passage]:
        return self._passages(f"ref IN {_EACH}", _listed(refs))

    def numbered(self, numbers: Iterable[int]) -> list[Passage]:
        return self._passages(f"n IN {_EACH}", _listed(numbers))

    def count_starting(self, prefix: str) -> int:
        return int(self._column("SELECT count(*) FROM passages WHERE ref BETWEEN ?1 AND ?1 || 'g'", prefix)[0])

    def has_conversation(self, ref: str) -> bool:
        """Whether a reference names a passage from a conversation, or the whole conversation by its harness's id."""
        sql = "SELECT 1 FROM passages WHERE ref = ?1 UNION ALL SELECT 1 FROM passages WHERE lower(session) = ?2 LIMIT 1"
        return bool(self._column(sql, ref, ref.removeprefix(CONVERSATION)))

    def undoing(self, ref: str) -> list[Passage]:
        return self._passages("undoes = ? AND undoes != ''", ref)

    def unoffered(self, least_promise: float) -> Iterator[Passage]:
        """The most promising first, and of equals the newest. A cherry-pick repeats a quote, which counts once."""
        sql = """SELECT n FROM passages WHERE promise >= ?
                 AND quote NOT IN (SELECT quote FROM offered JOIN passages USING (ref))
                 GROUP BY quote ORDER BY max(promise) DESC, at DESC"""
        for number in self._column(sql, least_promise):
            yield from self.numbered([number])

    def was_offered(self, ref: str) -> bool:
        return bool(self._column("SELECT 1 FROM offered WHERE ref = ?", ref))

    def mark_offered(self, refs: Iterable[str]) -> None:
        self._db.executemany("REPLACE INTO offered VALUES (?)", [(ref,) for ref in refs])

    # Terms and names.

    def frequencies(self, terms: Iterable[str]) -> tuple[int, dict[str, int]]:
        """How many passages there are, and how many hold each term that any holds."""
        sql = f"SELECT term, passages FROM counts WHERE term IN {_EACH}"
        found = dict(self._db.execute(sql, [_listed([_ALL_PASSAGES, *terms])]))
        return found.pop(_ALL_PASSAGES, 0), found

    def holding(self, weights: dict[str, float], limit: int) -> list[Passage]:
        """The passages whose share of some terms weighs most."""
        phrases = json.dumps({f'"{term}"': weight for term, weight in weights.items()})
        numbers = """SELECT search.rowid FROM json_each(?) AS term CROSS JOIN search WHERE search MATCH term.key
                     GROUP BY search.rowid ORDER BY sum(term.value) DESC, search.rowid DESC LIMIT ?"""
        return self._passages(f"n IN ({numbers})", phrases, limit)

    def naming(self, names: Iterable[str], limit: int, *, only_conversations: bool = False) -> list[Passage]:
        numbers = (
            f"SELECT passage FROM names WHERE name IN {_EACH} AND NOT (? AND is_commit) ORDER BY rank DESC LIMIT ?"
        )
        return self._passages(f"n IN ({numbers})", _listed(names), only_conversations, limit)

    def naming_under(self, folder: str, limit: int) -> list[Passage]:
        prefix = "" if folder == "." else f"{folder}/"
        numbers = "SELECT passage FROM names WHERE instr(name, ?) = 1 GROUP BY passage ORDER BY rank DESC LIMIT ?"
        return self._passages(f"n IN ({numbers})", prefix, limit)

    def names_of(self, ref: str) -> list[str]:
        return self._column("SELECT name FROM names WHERE passage = (SELECT n FROM passages WHERE ref = ?)", ref)

    # Commits.

    def add_unread(self, shas: Sequence[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO unread (sha) VALUES (?)", [(sha,) for sha in shas])

    def unread(self, limit: int) -> list[str]:
        return self._column("SELECT sha FROM unread ORDER BY n LIMIT ?", limit)

    def count_unread(self) -> int:
        return int(self._column("SELECT count(*) FROM unread")[0])

    def remove_unread(self, shas: Iterable[str]) -> None:
        self._db.execute(f"DELETE FROM unread WHERE sha IN {_EACH}", [_listed(shas)])

    def commit_refs(self) -> list[str]:
        """Of every commit that has left a passage or a rename, or that has yet to be read."""
        return self._column(
            """SELECT ref FROM passages WHERE ref GLOB 'commit:*'
               UNION SELECT ref FROM renames UNION SELECT 'commit:' || sha FROM unread"""
        )

    def add_renames(self, ref: str, at: str, renames: Iterable[tuple[str, str]]) -> None:
        self._db.executemany("REPLACE INTO renames VALUES (?, ?, ?, ?)", [(new, old, ref, at) for old, new in renames])

    def remove_renames(self, refs: Iterable[str]) -> None:
        self._db.execute(f"DELETE FROM renames WHERE ref IN {_EACH}", [_listed(refs)])

    def former_names(self, name: str) -> list[tuple[str, str]]:
        """Each earlier path of a file, with the time until which the file had it."""
        sql = """WITH RECURSIVE former (name, until) AS (
                     SELECT old, at FROM renames WHERE new = ?
                     UNION SELECT old, at FROM former JOIN renames ON new = name AND at <= until)
                 SELECT name, until FROM former"""
        return self._db.execute(sql, [name]).fetchall()

    # Conversations.

    def transcript_stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT name, stamp FROM transcripts"))

    def longest_held(self, ref: str) -> int:
        """The length of the fullest copy of an episode that has been read."""
        return int(self._column("SELECT ifnull(max(length), 0) FROM holders WHERE ref = ?", ref)[0])

    def set_transcript(self, name: str, stamp: str | None, lengths: dict[str, int]) -> None:
        """Record which episodes a transcript holds. One with no stamp is gone. What none holds any more is removed."""
        held_before = self._column("DELETE FROM holders WHERE transcript = ? RETURNING ref", name)
        self._db.executemany("INSERT INTO holders VALUES (?, ?, ?)", [(name, *item) for item in lengths.items()])
        self._db.execute("DELETE FROM transcripts WHERE name = ?", [name])
        if stamp is not None:
            self._db.execute("INSERT INTO transcripts VALUES (?, ?)", [name, stamp])
        self.remove([ref for ref in held_before if ref not in lengths and not self.longest_held(ref)])

    def outdate_transcripts(self) -> None:
        self._db.execute("UPDATE transcripts SET stamp = ''")

    def erase_conversations(self) -> None:
        self.remove(self._column("SELECT ref FROM passages WHERE ref GLOB ?", f"{CONVERSATION}*"))
        self._db.execute("DELETE FROM offered WHERE ref GLOB ?", [f"{CONVERSATION}*"])
        self._db.execute("DELETE FROM holders")
        self._db.execute("DELETE FROM transcripts")
        self.wipe_traces()

    def _save_counts(self) -> None:
        changes, self._count_changes = self._count_changes, Counter()
        sql = "INSERT INTO counts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET passages = passages + ?2"
        self._db.executemany(sql, changes.items())
        fewer = [(term,) for term, change in changes.items() if change <= 0]
        self._db.executemany("DELETE FROM counts WHERE term = ? AND passages <= 0", fewer)

    def _passages(self, condition: str, *parameters: object) -> list[Passage]:
        rows = self._db.execute(f"SELECT {_FIELDS} FROM passages WHERE {condition}", parameters)
        return list(map(Passage._make, rows))

    def _column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._db.execute(sql, parameters)]


def _listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))
