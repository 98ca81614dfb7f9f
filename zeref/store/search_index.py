"""The search index: each claim's tokens, how many claims hold each token, and which ones do.

FTS5 only lists the claims that hold a token. Its own ranking and statistics read every match of a common word, so
the counts are kept here, and no look-up reads more than a fixed number of matches.
"""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from zeref.model.claims import BINDING, KINDS, target_of
from zeref.model.ids import slug
from zeref.store.sql import EACH, listed, value, visible_claims
from zeref.text.analysis import MINOR, fold, terms, tokens
from zeref.text.lexicon import Lexicon, words

if TYPE_CHECKING:
    from zeref.model.events import Recorded

CONCEPT, AUTHOR, TOPIC, HEADING = "=", "@", "%", "^"
"""What begins a token that is not a word of the claim."""
LANGUAGE, FOREIGN_STEM = "++", "+"
"""The same, for a claim's language if that is not English, and for the stems of its words in that language."""
EVERY = "#"
"""A token that every claim holds."""
_LENGTH = "*"
_COUNT_COLUMNS = (("shared", "local"), ("other_shared", "other_local"))

POSTINGS = 3000
"""How many matches of the rarest tokens one look-up reads."""
_MOST_LEADS = 64
_THINNING = 5  # How steeply the promise falls within a crowd, over the length of a pool.
_LONGEST_PATH, _LONGEST_SAID = 240, 600
_LONGEST_CONJUNCTION = 5
# A key is the time, the row number, the kind and whether the claim is local. So matches come newest first on every
# clone, and most filters need no join.
_TIME_SHIFT, _ROW_SHIFT, _ROW_MASK, _LAST_SECOND = 30, 4, (1 << 26) - 1, (1 << 33) - 1
# The sign bit marks a claim that is not current. Such claims lie in a range of their own, which a look-up skips whole.
_NOT_CURRENT = -1 << 63


class IndexedClaim(NamedTuple):
    """What ranking needs to know of a claim."""

    n: int
    id: str
    position: str
    at: str
    kind: str
    current: bool
    successor: str | None
    session: str | None
    """None for a binding claim, which stands alone whatever was said around it."""
    before: int | None
    after: int | None
    """The claims next to it in its session."""
    said: str
    """The start of its text."""
    length: int
    tokens: str
    """Its terms in order, then its stop words and marks."""
    applies_to: str | None
    """Its globs, as JSON."""
    source: str | None
    """The key by which an import follows it."""


class Lead(NamedTuple):
    """A token to look up."""

    token: str
    worth: float
    held: int
    """By how many current claims."""
    literal: bool
    """Whether the text has it, and not only a word like it."""


class Scope(NamedTuple):
    """Where to look for candidates. `start` and `end` bound the time at which they were recorded."""

    kinds: Sequence[str] = KINDS
    topic: str | None = None
    start: str | None = None
    end: str | None = None
    current: bool = True
    """Among the current claims, or else among the pending and ended ones, so that neither crowds out the other."""


class Indexer:
    """Changes the index."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._is_filling = False

    @contextmanager
    def filling(self) -> Iterator[None]:
        """For an empty index. Meanwhile only each claim's tokens are kept: they are listed and counted afterwards."""
        self._is_filling = True
        try:
            yield
        finally:
            self._is_filling = False
        self._db.execute("INSERT INTO search (rowid, tokens) SELECT key, tokens FROM search_claims ORDER BY key")
        _count(self._db, self._db.execute("SELECT key, n, length, tokens FROM search_claims"), 1)

    def add(self, rows: Sequence[tuple[int, "Recorded", bool]], lexicon: Lexicon) -> None:
        """Index claims, each with its row number and whether it is current. One that has changed is removed first."""
        db = self._db
        records = sorted((_key(n, claim, current), n, *_analysed(claim, lexicon)) for n, claim, current in rows)
        db.executemany("INSERT INTO search_claims (key, n, length, tokens) VALUES (?, ?, ?, ?)", records)
        if not self._is_filling:
            db.executemany("INSERT INTO search (rowid, tokens) VALUES (?, ?)", [(row[0], row[3]) for row in records])
            _count(db, records, 1)

    def remove(self, numbers: Sequence[int]) -> None:
        """Take out what was indexed under these row numbers, whatever the claims and the lexicon say now."""
        db = self._db
        chosen, parameters = f"FROM search_claims WHERE n IN {EACH}", [listed(numbers)]
        if not self._is_filling:
            db.execute(f"INSERT INTO search (search, rowid, tokens) SELECT 'delete', key, tokens {chosen}", parameters)
            _count(db, db.execute(f"SELECT key, n, length, tokens {chosen}", parameters), -1)
        db.execute(f"DELETE {chosen}", parameters)


@lru_cache(maxsize=1024)
def topic_token(topic: str) -> str:
    return TOPIC + slug(topic).replace("-", "_")


def names(text: str) -> list[str]:
    """Words as an author's name is indexed: with no stemming, so that `maintains` does not name the maintainers."""
    return words(fold(text).casefold())


def _analysed(claim: "Recorded", lexicon: Lexicon) -> tuple[int, str]:
    said = f"{claim.text}\n{claim.why or ''}"
    cited = [target_of(item.ref) for item in claim.evidence or ()]
    found = tokens(" ".join([said, claim.context or "", claim.owner or "", *cited]))
    telling = [token for token in found if token[0] != MINOR]
    marks = [token for token in found if token[0] == MINOR]
    marks += map(CONCEPT.__add__, lexicon.concepts(said))
    marks += _author_marks(claim.by or "")
    if claim.kind == "note" and (heading := _heading(claim)):
        marks += map(HEADING.__add__, terms(heading))
    if claim.applies_to and not claim.source:  # An imported claim cites a file in its scope anyway.
        marks += _scope_terms(claim.applies_to)
    marks += _foreign_marks(said)
    marks += (topic_token(claim.topic), EVERY)
    return len(telling), " ".join([*telling, *dict.fromkeys(marks)])


@lru_cache(maxsize=1024)
def _author_marks(author: str) -> tuple[str, ...]:
    return tuple(AUTHOR + name for name in names(author))


def _scope_terms(globs: Sequence[str]) -> list[str]:
    """So that a query can name a folder. They stand among the marks, where they do not make the claim longer."""
    return terms(" ".join(glob for glob in globs if not glob.startswith("!")))


def _foreign_marks(text: str) -> Iterator[str]:
    from zeref.text import languages

    for language in languages.languages_of(text):
        yield LANGUAGE + language
        yield from (FOREIGN_STEM + stem for stem in languages.stems(text, language).values() if stem)


def _heading(claim: "Recorded") -> str:
    """The end of a path like `Handbook > Releases`: a section's context, or else the start of its text."""
    text = f"{claim.context[-_LONGEST_PATH // 2 :]}\n" if claim.context else claim.text
    path, ended, _ = text.partition("\n" if "\n" in text[:_LONGEST_PATH] else ": ")
    return path.replace(" › ", " > ").rpartition(" > ")[2] if ended and len(path) < _LONGEST_PATH else ""


def _key(n: int, claim: "Recorded", current: bool) -> int:
    key = _second(claim.at) << _TIME_SHIFT | n << _ROW_SHIFT | KINDS.index(claim.kind) << 1 | (claim.privacy == "local")
    return key if current else key | _NOT_CURRENT


def _second(at: str) -> int:
    try:
        return min(max(int(datetime.fromisoformat(at).timestamp()), 0), _LAST_SECOND)
    except ValueError:
        return 0


def _count(db: sqlite3.Connection, records: Iterable[tuple[int, int, int, str]], sign: int) -> None:
    counters = defaultdict[str, Counter[str]](Counter)
    for key, _, length, held in records:
        counter = counters[_COUNT_COLUMNS[key < 0][key & 1]]
        counter.update(set(held.split()))
        counter[_LENGTH] += length
    for name, counter in counters.items():
        db.executemany(
            f"""INSERT INTO search_counts (token, {name}) VALUES (?1, {sign} * ?2)
                ON CONFLICT DO UPDATE SET {name} = {name} + excluded.{name}""",
            sorted(counter.items()),
        )
    if sign < 0:
        unheld = "DELETE FROM search_counts WHERE token = ? AND shared + local + other_shared + other_local = 0"
        db.executemany(unheld, [(token,) for counter in counters.values() for token in counter])


def _thinned(promise: Mapping[int, float], limit: int) -> dict[int, float]:
    """Claims with the same promise follow the same leads. Each counts for less than the newer one before it."""
    crowds: dict[float, list[int]] = defaultdict(list)
    for key, worth in promise.items():
        crowds[worth].append(key)
    thinned = {}
    for worth, keys in crowds.items():
        for before, key in enumerate(sorted(keys, reverse=True)[:limit]):  # No more of a crowd can be chosen.
            thinned[key] = worth / (1 + _THINNING * before / limit)
    return thinned


class Index:
    """One reading of the index. A `local` claim that the state hides is in none of its answers."""

    def __init__(self, db: sqlite3.Connection, *, include_local: bool) -> None:
        self._db = db
        self._include_local = include_local
        self._visible = visible_claims(include_local)
        self._count = (
            "max(shared + local, other_shared + other_local > 0)" if include_local else "max(shared, other_shared > 0)"
        )
        totals = self.counts([EVERY, _LENGTH])
        self.size = totals.get(EVERY, 0)
        self.mean_length = totals.get(_LENGTH, 1) / max(self.size, 1)

    def counts(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many current claims hold each token, for those that any claim holds. It is 1 at the least."""
        sql = f"SELECT token, {self._count} AS held FROM json_each(?) JOIN search_counts ON token = value WHERE held"
        return dict(self._db.execute(sql, [listed(wanted)]))

    def starting(self, prefix: str, limit: int) -> dict[str, int]:
        """The counts of the first tokens that begin with `prefix`."""
        sql = f"""SELECT token, {self._count} AS held FROM search_counts
                  WHERE token BETWEEN ?1 AND ?1 || char(0x10ffff) AND held ORDER BY token LIMIT ?2"""
        return dict(self._db.execute(sql, [prefix, limit]))

    def candidates(
        self, leads: Sequence[Lead], scope: Scope, limit: int, *, varied: bool = False
    ) -> tuple[list[int], int]:
        """The row numbers of the `limit` most promising claims, and about how many more follow some lead.

        Every match of the best leads is read, up to POSTINGS. The tokens that are too common for that bring the
        newest claims that hold several at once. With `varied`, those that follow the same leads leave room for others.
        """
        promise: dict[int, float] = {}
        if not (scope.current or self._has_others()):
            return [], 0
        room, unread = POSTINGS, []
        for lead in leads[:_MOST_LEADS]:
            if lead.held > room:
                unread.append(lead)
                continue
            keys = self._matches([lead.token], scope, room)
            room -= max(lead.held, len(keys))
            for key in keys:
                promise[key] = promise.get(key, 0) + lead.worth
        common = [lead for lead in unread if lead.literal] or unread[:1]
        literal = [lead for lead in leads if lead.literal]
        for chain in dict.fromkeys([tuple(literal), tuple(common)] if common else []):
            for size in range(1 + (len(promise) >= limit), min(len(chain), _LONGEST_CONJUNCTION) + 1):
                room = max(limit - len(promise), limit // 3)
                keys = self._matches([lead.token for lead in chain[:size]], scope, room)
                worth = sum(lead.worth for lead in chain[:size])
                promise |= {key: max(promise.get(key, 0), worth) for key in keys}
                if len(keys) < room:  # These are all that hold so many, so they include any that hold more.
                    break
        matches = max([len(promise), *(lead.held for lead in common if scope == Scope())])
        if varied:
            promise = _thinned(promise, limit)
        best = sorted(sorted(promise, reverse=True), key=promise.__getitem__, reverse=True)[:limit]
        return [key >> _ROW_SHIFT & _ROW_MASK for key in best], matches - len(best)

    def entries(self, numbers: Iterable[int], as_of: str | None = None) -> dict[int, IndexedClaim]:
        """The visible claims among `numbers`, as they stood at some time or stand now."""
        beside = f"""CASE WHEN session IS NOT NULL AND kind NOT IN {BINDING} THEN (
            SELECT n FROM claims WHERE session = own.session AND position {{}} own.position AND {self._visible}
            ORDER BY position {{}} LIMIT 1) END"""
        sql = f"""
            SELECT n, id, position, at, kind,
                iif(?2 IS NULL, status = 'current', since <= ?2 AND (until IS NULL OR until > ?2)), superseded_by,
                iif(kind IN {BINDING}, NULL, session), {beside.format("<", "DESC")}, {beside.format(">", "ASC")},
                substr(text, 1, {_LONGEST_SAID}), length, tokens, applies_to, source
            FROM claims AS own JOIN search_claims USING (n)
            WHERE n IN (SELECT value FROM json_each(?1)) AND {self._visible} AND (?2 IS NULL OR at <= ?2)"""
        return {row[0]: IndexedClaim._make(row) for row in self._db.execute(sql, [listed(numbers), as_of])}

    def newest(self, token: str, scope: Scope, limit: int) -> list[int]:
        """The row numbers of the latest claims that hold a token."""
        return [key >> _ROW_SHIFT & _ROW_MASK for key in self._matches([token], scope, limit)]

    def latest(self) -> str:
        """The time of the newest current claim, or nothing."""
        return max((entry.at for entry in self.entries(self.newest(EVERY, Scope(), 1)).values()), default="")

    def _has_others(self) -> bool:
        """Whether any claim is pending or has ended."""
        return bool(value(self._db, "SELECT other_shared + other_local FROM search_counts WHERE token = ?", EVERY))

    def _matches(self, group: Sequence[str], scope: Scope, limit: int) -> list[int]:
        """The keys of the newest claims that hold all of some tokens. A token has no quotation mark in it."""
        wanted = [*group, topic_token(scope.topic)] if scope.topic else group
        classes = sum((0b11 if self._include_local else 0b01) << 2 * KINDS.index(kind) for kind in scope.kinds)
        first = _second(scope.start) if scope.start else 0
        last = _second(scope.end) if scope.end else _LAST_SECOND
        offset = 0 if scope.current else _NOT_CURRENT
        keys = value(
            self._db,
            """SELECT json_group_array(rowid) FROM (
                   SELECT rowid FROM search(?) WHERE rowid BETWEEN ? AND ? AND ? >> (rowid & 15) & 1
                   ORDER BY rowid DESC LIMIT ?)""",
            " ".join(f'"{token}"' for token in wanted),
            offset + (first << _TIME_SHIFT),
            offset + (last + 1 << _TIME_SHIFT) - 1,
            classes,
            limit,
        )
        return list(json.loads(keys))
