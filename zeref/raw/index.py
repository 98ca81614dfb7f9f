"""A searchable index over the objects in `raw/`. The raw tools have one, and so has each session of an engine.

The objects are shared, but a reference can be read only through an index that it was added to.
"""

import re
import sqlite3
import string
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, groupby, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from zeref.evidence import raw
from zeref.guards.privacy import Scanner
from zeref.model.errors import InputError
from zeref.project.drives import is_on_network
from zeref.project.files import untracked_folder
from zeref.project.locate import Place
from zeref.raw.masking import clip, mask
from zeref.store.database import atomically
from zeref.text.analysis import LONGEST, fold, terms

PASSAGE = 2000
PREVIEW = 600
MAX_WORDS = 32
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = {journal};
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS documents (ref TEXT PRIMARY KEY, title TEXT);
CREATE TABLE IF NOT EXISTS sources (title TEXT PRIMARY KEY, ref TEXT);
CREATE TABLE IF NOT EXISTS passages (n INTEGER PRIMARY KEY AUTOINCREMENT, ref, start, stop, line, UNIQUE (ref, start));
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (written, stems, content = '');
"""
_LETTERS_ONLY = str.maketrans(dict.fromkeys(string.digits + string.punctuation, " "))
_UNSPACED = "([\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\ud7a3]+)"
_HANDLE = r"\[?(?:(?:r|s|raw):)?([0-9a-f]{12})(?::(\d{1,12})-(\d{1,12}))?\]?"


class Handle(NamedTuple):
    """An object, or a range of its bytes."""

    ref: str
    start: int = 0
    stop: int | None = None

    def __str__(self) -> str:
        return f"[r:{self.ref}]" if self.stop is None else f"[r:{self.ref}:{self.start}-{self.stop}]"

    @classmethod
    def parse(cls, text: str) -> "Handle | None":
        match = re.fullmatch(_HANDLE, text.strip())
        return match and (cls(match[1], *sorted(map(int, match.groups()[1:]))) if match[2] else cls(match[1]))


class Hit(NamedTuple):
    """A match. `handle` expands to the passage around `text`."""

    handle: str
    title: str
    line: int
    text: str


def tools_index(place: Place) -> Path:
    return place.folder / "raw" / "index.db"


def sessions(place: Place) -> Path:
    return place.folder / "raw" / "sessions"


def every_index(place: Place) -> list[Path]:
    return [path for path in (tools_index(place), *sessions(place).glob("*.db")) if path.is_file()]


class Store:
    def __init__(self, place: Place, index: Path, scanner: Scanner) -> None:
        untracked_folder(raw.objects(place).parent)
        index.parent.mkdir(parents=True, exist_ok=True)
        self.place, self.scanner, self.objects = place, scanner, raw.objects(place)
        self.added: set[str] = set()
        self.db = sqlite3.connect(index, timeout=60, isolation_level=None, check_same_thread=False)
        self.db.executescript(_SCHEMA.format(journal="DELETE" if is_on_network(index) else "WAL"))

    def close(self) -> None:
        self.db.close()

    def add(self, title: str, data: bytes | Iterable[bytes], *, searchable: bool = True, replace: bool = False) -> str:
        """Store masked text. With `replace`, earlier versions under this title are no longer found by search."""
        ref, title = raw.put(self.place, data), clip(" ".join(mask(title, self.scanner).split()), 200)
        self.added.add(ref)
        if (
            replace
            and not self.db.execute("SELECT 1 FROM sources WHERE (title, ref) = (?, ?)", [title, ref]).fetchone()
        ):
            self.forget(title)
            self.db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?)", [title, ref])
        self.db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?)", [ref, title])
        if searchable:
            self.index(ref)
        return ref

    def index(self, ref: str) -> None:
        passages = self.passages(ref)
        while some := list(islice(passages, 500)):  # In short transactions, so that other calls are not held up.
            with atomically(self.db):
                for handle, line, text in some:
                    new = self.db.execute("INSERT OR IGNORE INTO passages VALUES (NULL, ?, ?, ?, ?)", [*handle, line])
                    if new.rowcount:
                        row = [new.lastrowid, text, " ".join(_stems(text))]
                        self.db.execute("INSERT INTO words (rowid, written, stems) VALUES (?, ?, ?)", row)

    def sources(self) -> list[str]:
        """The files and URLs that are indexed."""
        return [title for (title,) in self.db.execute("SELECT title FROM sources")]

    def forget(self, title: str) -> None:
        """Take a source out of search. Its text stays there for as long as another source has the same."""
        for (ref,) in self.db.execute("DELETE FROM sources WHERE title = ? RETURNING ref", [title]).fetchall():
            if twin := self.db.execute("SELECT title FROM sources WHERE ref = ?", [ref]).fetchone():
                self.db.execute("UPDATE documents SET title = ? WHERE ref = ?", [*twin, ref])
            else:
                self.unindex(ref)

    def unindex(self, ref: str) -> bool:
        """Returns whether search could find it before."""
        # The index keeps no copy of the text, so it must be told each passage's words again.
        delete = "INSERT INTO words (words, rowid, written, stems) VALUES ('delete', ?, ?, ?)"
        with atomically(self.db):
            rows = dict(self.db.execute("DELETE FROM passages WHERE ref = ? RETURNING start, n", [ref]).fetchall())
            for handle, _, text in self.passages(ref) if rows else ():
                if handle.start in rows:
                    self.db.execute(delete, [rows[handle.start], text, " ".join(_stems(text))])
        return bool(rows)

    def rewrite_notes(self, change: Callable[[str], str]) -> None:
        """Change every text that is kept here and not in an object: the titles, and an engine's steps."""
        self.db.create_function("changed", 1, change)
        tables = {name for (name,) in self.db.execute("SELECT name FROM sqlite_schema")}
        for table, column in (("documents", "title"), ("sources", "title"), ("steps", "events")):
            if table in tables:
                self.db.execute(f"UPDATE OR REPLACE {table} SET {column} = changed({column})")

    def compact(self) -> None:
        """Leave no byte of what was deleted."""
        self.db.executescript("INSERT INTO words (words) VALUES ('optimize'); VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")

    def holds(self, ref: str) -> bool:
        listed = self.db.execute("SELECT 1 FROM documents WHERE ref = ?", [ref]).fetchone()
        return bool(listed) and (self.objects / ref).is_file()

    def title(self, ref: str) -> str:
        if not self.holds(ref):
            raise InputError("Nothing is stored here under that reference.", "It was pruned, or is another session's.")
        return str(self.db.execute("SELECT title FROM documents WHERE ref = ?", [ref]).fetchone()[0])

    def size(self, ref: str) -> int:
        self.title(ref)
        return (self.objects / ref).stat().st_size

    def read(self, handle: Handle) -> str:
        size = self.size(handle.ref)
        stop = size if handle.stop is None else min(size, handle.stop)
        with (self.objects / handle.ref).open("rb") as file:
            file.seek(handle.start)
            return file.read(max(0, stop - handle.start)).decode(errors="ignore")

    def passages(self, ref: str) -> Iterator[tuple[Handle, int, str]]:
        """Each with its first line's number. They end at a line break, or failing that between words or letters."""
        start, line = 0, 1
        with suppress(FileNotFoundError), (self.objects / ref).open("rb") as file:
            while data := file.read(PASSAGE):
                if len(data) == PASSAGE:
                    data = data[: data.rfind(b"\n") + 1 or data.rfind(b" ") + 1 or data.rfind(b",") + 1 or None]
                text = data.decode(errors="ignore")
                stop = start + (len(text.encode()) or len(data))
                yield Handle(ref, start, stop), line, text
                start, line = file.seek(stop), line + data.count(b"\n")

    def search(self, query: str, limit: int, *, within: Iterable[str] = (), some: bool = True) -> list[Hit]:
        """Passages with the words as typed, then with all of them in any form, then (if `some`) with some."""
        typed = [word for word in query.replace("\0", " ").split() if re.search(r"[^\W_]", word)][:MAX_WORDS]
        typed = [word for word in typed if terms(word)] or typed
        loose = [_any_form(part) for word in typed for part in re.findall(r"[^\W_]+", fold(word))[:MAX_WORDS]]
        refs = list(within)
        scope = f"AND ref IN ({', '.join('?' * len(refs))})" if refs else ""
        sql = f"""SELECT ref, start, stop, line, title FROM words CROSS JOIN passages ON n = words.rowid
            JOIN documents USING (ref) WHERE words MATCH ? {scope} ORDER BY rank, n DESC LIMIT ?"""
        tiers = [" AND ".join(map(_quoted, typed)), " AND ".join(loose), " OR ".join(loose) if some else ""]
        hits: dict[Handle, Hit] = {}
        for match in filter(None, tiers):
            for ref, start, stop, line, title in self.db.execute(sql, [match, *refs, limit]).fetchall():
                if len(hits) < limit and self.holds(ref):
                    handle = Handle(ref, start, stop)
                    skipped, preview = _preview(self.read(handle), typed)
                    hits[handle] = Hit(str(handle), title, line + skipped, preview)
            if len(hits) == limit:
                break
        return list(hits.values())

    def grep(self, pattern: str, refs: Iterable[str]) -> Iterator[Hit]:
        """Each line that holds the pattern, as plain text or as a regular expression."""
        import regex

        expressions = [regex.compile(regex.escape(pattern), regex.IGNORECASE)]
        with suppress(regex.error, RecursionError, OverflowError):
            expressions.append(regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE))
        for ref in refs:
            for (handle, line, own), (_, _, following) in pairwise(chain(self.passages(ref), [(Handle(ref), 0, "")])):
                rest = "" if own.endswith("\n") else following[:PREVIEW].partition("\n")[0]  # Of a line that was cut.
                text, whole = own + rest, handle._replace(stop=(handle.stop or 0) + len(rest.encode()))
                try:
                    starts = sorted(found.start() for one in expressions for found in one.finditer(text, timeout=1))
                except TimeoutError:
                    raise InputError("The pattern takes too long to match.", "Give a simpler one.") from None
                for skipped, (at, *_) in groupby(filter(len(own).__gt__, starts), partial(text.count, "\n", 0)):
                    start = max(text.rfind("\n", 0, at) + 1, at - PREVIEW // 3)
                    shown = text[start : start + PREVIEW].partition("\n")[0]
                    yield Hit(str(whole), self.title(ref), line + skipped, shown)


def _stems(text: str) -> list[str]:
    """SQLite indexes numbers and ids as they are written. Only words are analysed, and each once: logs are long."""
    pieces = [text] if text.isascii() else re.split(_UNSPACED, fold(text))
    words = dict.fromkeys(" ".join(pieces[::2]).translate(_LETTERS_ONLY).split())
    # The analysis caches by word, and would keep every sentence of a script without spaces. So those are paired here.
    pairs = [part for run in pieces[1::2] for part in (*map("".join, pairwise(run)), *run)]
    return terms(" ".join(word for word in words if len(word) <= LONGEST)) + pairs


def _quoted(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'


def _any_form(word: str) -> str:
    stems = _stems(word) if word.isalpha() else []
    return f"({_quoted(word)} OR ({' AND '.join(map(_quoted, stems))}))" if stems else _quoted(word)


def _preview(text: str, words: list[str]) -> tuple[int, str]:
    """The text from just before the line that has most of the words, and how many lines come before that one."""
    wanted, lines = set(terms(" ".join(words))), text.split("\n")
    scores = [len(wanted.intersection(terms(line))) + sum(word in line for word in words) for line in lines]
    best = scores.index(max(scores))
    found = re.search("|".join(map(re.escape, [*words, *sorted(wanted)])), lines[best], re.IGNORECASE)
    at = sum(len(line) + 1 for line in lines[:best]) + (found.start() if found else 0)
    start = max(0, at - PREVIEW // 3)
    start = text.find("\n", start, at) + 1 or start if start else 0
    return best, text[start : start + PREVIEW].strip("\n")
