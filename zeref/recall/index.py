"""The search index: each claim's tokens, how many claims hold each token, and which ones do.

FTS5 only lists the claims that hold a token. Its own ranking and statistics read every match of a common word, so
the counts are kept here, and no look-up reads more than a fixed number of matches.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from zeref.model.claims import KINDS, Claim, target_of
from zeref.store.state import State
from zeref.text.analysis import MINOR, terms, tokens
from zeref.text.lexicon import Lexicon

CONCEPT, AUTHOR, TOPIC = "=", "@", "%"
"""What begins a token that is not a word of the claim."""
_CLAIMS, _LENGTH = "*claims", "*length"

SCHEMA = """\
CREATE TABLE search_claims (n INTEGER PRIMARY KEY, key INTEGER, length INTEGER, tokens TEXT);
CREATE TABLE search_counts (token TEXT PRIMARY KEY, shared INTEGER, local INTEGER) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(
    tokens, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_=@%.+#'"
);
"""

POSTINGS = 3000
"""How many matches of the rarest tokens one look-up reads."""
_PER_CONJUNCTION = 60
_LONGEST_CONJUNCTION = 5
# A key is the time, the row number, the kind and whether the claim is local. So matches come newest first on every
# clone, and most filters need no join.
_TIME_SHIFT, _ROW_SHIFT, _ROW_MASK, _LAST_SECOND = 30, 4, (1 << 26) - 1, (1 << 33) - 1


class Entry(NamedTuple):
    """What ranking needs to know of a claim."""

    n: int
    position: str
    kind: str
    status: str
    session: str | None
    at: str
    asks: bool
    length: int
    tokens: str


class Scope(NamedTuple):
    """Where to look for candidates."""

    kinds: Sequence[str] = KINDS
    topic: str | None = None
    start: str | None = None
    end: str | None = None


def add(db: sqlite3.Connection, rows: Sequence[tuple[int, Claim]], lexicon: Lexicon) -> None:
    """Index claims by row number. One that changes its words, or becomes or stops being local, is removed first."""
    records = sorted((_key(n, claim), n, *_analysed(claim, lexicon)) for n, claim in rows)
    db.executemany("INSERT INTO search_claims (key, n, length, tokens) VALUES (?, ?, ?, ?)", records)
    db.executemany("INSERT INTO search (rowid, tokens) VALUES (?, ?)", [(row[0], row[3]) for row in records])
    _count(db, records, 1)


def remove(db: sqlite3.Connection, rows: Sequence[tuple[int, Claim]], lexicon: Lexicon) -> None:
    """Take out what was indexed under these row numbers, whatever the claims and the lexicon say now."""
    chosen, numbers = (
        "FROM search_claims WHERE n IN (SELECT value FROM json_each(?))",
        [json.dumps([n for n, _ in rows])],
    )
    records = db.execute(f"SELECT key, n, length, tokens {chosen}", numbers).fetchall()
    db.execute(f"INSERT INTO search (search, rowid, tokens) SELECT 'delete', key, tokens {chosen}", numbers)
    db.execute(f"DELETE {chosen}", numbers)
    _count(db, records, -1)


def topic_token(topic: str) -> str:
    return TOPIC + "".join(letter if letter.isalnum() else "_" for letter in topic.casefold())


def _analysed(claim: Claim, lexicon: Lexicon) -> tuple[int, str]:
    said = f"{claim.text}\n{claim.why or ''}"
    found = tokens(" ".join([said, claim.owner or "", *(target_of(item.ref) for item in claim.evidence)]))
    words = [token for token in found if token[0] != MINOR]
    marks = [
        *(token for token in found if token[0] == MINOR),
        *(CONCEPT + concept for concept in lexicon.concepts(said)),
        *(AUTHOR + name for name in terms(claim.by or "")),
        topic_token(claim.topic),
    ]
    return len(words), " ".join([*words, *dict.fromkeys(marks)])


def _key(n: int, claim: Claim) -> int:
    return (
        _second(claim.at) << _TIME_SHIFT | n << _ROW_SHIFT | KINDS.index(claim.kind) << 1 | (claim.privacy == "local")
    )


def _second(at: str) -> int:
    try:
        return min(max(int(datetime.fromisoformat(at).timestamp()), 0), _LAST_SECOND)
    except ValueError:
        return 0


def _count(db: sqlite3.Connection, records: Iterable[tuple[int, int, int, str]], sign: int) -> None:
    shared, local = counters = Counter[str](), Counter[str]()
    for key, _, length, held in records:
        counters[key & 1].update({_CLAIMS, *held.split()})
        counters[key & 1][_LENGTH] += length
    changed = sorted({*shared, *local})
    db.executemany(
        """INSERT INTO search_counts VALUES (?, ?, ?)
           ON CONFLICT DO UPDATE SET shared = shared + excluded.shared, local = local + excluded.local""",
        [(token, sign * shared.get(token, 0), sign * local.get(token, 0)) for token in changed],
    )
    if sign < 0:
        db.executemany("DELETE FROM search_counts WHERE token = ? AND shared + local = 0", zip(changed))


class Index:
    """One reading of the index. A `local` claim that the state hides is in none of its answers."""

    def __init__(self, state: State) -> None:
        self.state = state
        self._count = "shared + local" if state.include_local else "shared"
        totals = self.counts([_CLAIMS, _LENGTH])
        self.size = totals.get(_CLAIMS, 0)
        self.mean_length = totals.get(_LENGTH, 1) / max(self.size, 1)

    def counts(self, wanted: Iterable[str]) -> dict[str, int]:
        """How many claims hold each token, for those that any holds."""
        sql = f"SELECT token, {self._count} AS held FROM json_each(?) JOIN search_counts ON token = value WHERE held"
        return dict(self.state.db.execute(sql, [json.dumps(list(wanted))]))

    def starting(self, prefix: str, limit: int) -> dict[str, int]:
        """The counts of the first tokens that begin with `prefix`."""
        sql = f"""SELECT token, {self._count} AS held FROM search_counts
                  WHERE token BETWEEN ?1 AND ?1 || char(0x10ffff) AND held ORDER BY token LIMIT ?2"""
        return dict(self.state.db.execute(sql, [prefix, limit]))

    def candidates(
        self, weights: Mapping[str, float], counts: Mapping[str, int], scope: Scope, limit: int
    ) -> tuple[list[int], int]:
        """The row numbers of the `limit` most promising claims, and about how many more hold one of the tokens.

        Every match of the rarest tokens is read, up to POSTINGS. Commoner tokens bring the newest claims that hold
        several of them at once.
        """
        ordered = sorted(weights, key=lambda token: (counts[token], token))
        promise: dict[int, float] = {}
        room, common = POSTINGS, []
        for token in ordered:
            room -= counts[token]
            if room < 0:
                common.append(token)
                continue
            weight = weights[token]
            for key in self._matches([token], scope, POSTINGS):
                promise[key] = promise.get(key, 0) + weight
        groups = (ordered[:_LONGEST_CONJUNCTION], common[:_LONGEST_CONJUNCTION]) if common else ()
        for group in dict.fromkeys(tuple(group[:size]) for group in groups for size in range(1, len(group) + 1)):
            weight = sum(weights[token] for token in group)
            for key in self._matches(group, scope, limit if len(promise) < limit else _PER_CONJUNCTION):
                promise[key] = max(promise.get(key, 0), weight)
        best = sorted(sorted(promise, reverse=True), key=promise.__getitem__, reverse=True)[:limit]
        matches = max(len(promise), counts[common[-1]] if common and scope == Scope() else 0)
        return [key >> _ROW_SHIFT & _ROW_MASK for key in best], matches - len(best)

    def entries(self, numbers: Collection[int], condition: str = "1", *parameters: object) -> list[Entry]:
        """The visible claims among `numbers` that meet an SQL condition on `claims`."""
        sql = f"""SELECT n, position, kind, status, session, at, instr(text, '?') > 0, length, tokens
                  FROM claims JOIN search_claims USING (n)
                  WHERE n IN (SELECT value FROM json_each(?)) AND {self.state.visible} AND likely({condition})"""
        return list(map(Entry._make, self.state.db.execute(sql, [json.dumps(list(numbers)), *parameters])))

    def _matches(self, group: Sequence[str], scope: Scope, limit: int) -> list[int]:
        """The keys of the newest claims that hold all of some tokens. A token has no quotation mark in it."""
        wanted = [*group, topic_token(scope.topic)] if scope.topic else group
        classes = sum((0b11 if self.state.include_local else 0b01) << 2 * KINDS.index(kind) for kind in scope.kinds)
        first = _second(scope.start) if scope.start else 0
        last = _second(scope.end) if scope.end else _LAST_SECOND
        keys = self.state.value(
            """SELECT json_group_array(rowid) FROM (
                   SELECT rowid FROM search(?) WHERE rowid BETWEEN ? AND ? AND ? >> (rowid & 15) & 1
                   ORDER BY rowid DESC LIMIT ?)""",
            " ".join(f'"{token}"' for token in wanted),
            first << _TIME_SHIFT,
            (last + 1 << _TIME_SHIFT) - 1,
            classes,
            limit,
        )
        return list(json.loads(keys))
