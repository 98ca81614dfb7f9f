"""A query, read for its subject, its author and its date, and how far one claim covers it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from zeref.recall.expansion import FAINT, LONGEST_TEXT, MOST_WORDS, Reading, Shares, Wording, forms
from zeref.recall.period import named_period
from zeref.store.search_index import AUTHOR, HEADING, Index, IndexedClaim, Lead, names
from zeref.text.analysis import fold, stem, terms, tokens
from zeref.text.lexicon import Lexicon, data_lines

_TRUST = {
    **{"synonyms": 0.9, "spelling": 0.9, "slip": 0.85, "job": 0.8},
    **{"alternatives": 0.45, "related": 0.45, "kindred": 0.45, "opposites": 0.4, "root": 0.4},
    **{"initials": 0.5, "topic": 0.5},
}
_FRAMING = "allow available handle deal take properly actually supposed able"
_READING = Reading(_TRUST, length_penalty=0.7, lift=0.5, further=1, framing=_FRAMING)
FIRM = 0.6
"""From this share up, a claim says the word; below it, the claim only says something like it."""
DIRECT, PARTIAL = 0.78, 0.1
_AUTHOR_WORTH = 2  # As a lead, an author counts like a common word.
_LONGEST_NAMING, _LONGEST_PHRASED = 1000, 16  # Characters in which names are looked for, and terms for phrases.


class Question:
    def __init__(self, text: str, index: Index, lexicon: Lexicon) -> None:
        self.text, self._index = text[:LONGEST_TEXT], index
        self.wording = wording = Wording(self.text, index, lexicon, _READING)
        spelled = {name: stem(name) for name in names(self.text[:_LONGEST_NAMING])}
        self._writers = index.counts(AUTHOR + name for name, term in spelled.items() if term in wording.weights)
        self.authors = {term: AUTHOR + name for name, term in spelled.items() if AUTHOR + name in self._writers}
        """The terms that name some claim's author, in the order of the query, each with its token."""
        self.period = named_period(self.text, index.latest)
        self._dating = terms(self.period.spelling) if self.period else []
        self.pairs = [f" {first} {second} " for first, second in pairwise(wording.sequence[:_LONGEST_PHRASED])]
        # An identifier as a whole adds little to its parts: `ladder.yaml` is covered by `presets/ladder.yaml`.
        wholes = [found[-1] for word in self.text.split()[:MOST_WORDS] if len(found := terms(word)) > 2]
        self._weights = {term: weight * (FAINT if term in wholes else 1) for term, weight in wording.weights.items()}
        start = self.text[:_LONGEST_NAMING].lower()
        asked = (name for name, (asks, _) in forms().items() if re.search(asks, start))
        self.forms = [re.compile(forms()[name][1]) for name in {*asked, *(["time"] if self.period else [])}]
        """How an answer is likely to look. What happened on a date is told with a time, too."""
        named = ((kind, wording.weights.keys() & tokens(phrase)) for kind, phrase in _kinds_named(start))
        self.kinds = {kind: dict.fromkeys(sorted(said), 1.0) for kind, said in named}
        """The kinds of claim that it asks for, each with the terms that ask."""

    def force(self, entry: IndexedClaim) -> Shares:
        """In a conversation, an author's name is mostly how the other side addresses them, so it does not count."""
        force = self.wording.force(entry) | self.kinds.get(entry.kind, {})
        return {term: share for term, share in force.items() if term not in self.authors} if entry.session else force

    def held(self, entry: IndexedClaim) -> Shares:
        return self.wording.held(entry.tokens.split()) | self.kinds.get(entry.kind, {})

    def subject(self) -> str:
        """The query as its answer might put it: with no date, and with `I` or `my` for the author's name."""
        kept = (word for word in self.text.split() if set(terms(word)).isdisjoint(self._dating))
        said = (("my" if "'s" in fold(word) else "I") if self.authors.keys() & terms(word) else word for word in kept)
        return " ".join(said) or self.text

    def written_by(self, entry: IndexedClaim) -> list[str]:
        return [term for term, token in self.authors.items() if f" {token} " in entry.tokens]

    def leads(self) -> list[Lead]:
        """The tokens to look up, best first. A word in a heading is worth half as much again."""
        leads = self.wording.leads()
        worth = {HEADING + lead.token: lead.worth / 2 for lead in leads if lead.literal}
        leads += [Lead(token, worth[token], held, False) for token, held in self._index.counts(worth).items()]
        leads += [Lead(token, _AUTHOR_WORTH, held, False) for token, held in self._writers.items()]
        return sorted(leads, key=lambda lead: (-lead.worth, lead.token))

    def heading_fit(self, entry: IndexedClaim) -> float:
        """1 when the query is a section's heading: the heading has all of the query, and little else."""
        heading = [token[1:] for token in entry.tokens.split() if token[0] == HEADING]
        held = self.wording.held(heading)
        firm = {term: 1.0 for term, share in held.items() if share >= FIRM}
        return self.wording.worth(firm) / (sum(self.wording.weights.values()) or 1) * min(len(firm) / len(heading), 1)

    def covered(self, entry: IndexedClaim) -> float:
        """The share of what the query tells that a claim holds. Its author and its date count as its words."""
        dated = self._dating if self.period and self.period.nearness(entry.at) >= 0.5 else []
        held = self.held(entry) | dict.fromkeys([*self.written_by(entry), *dated], 1)
        shares = {term: 1 if share >= FIRM else share for term, share in held.items()}
        whole = sum(self._weights.values())
        return sum(weight * shares.get(term, 0) for term, weight in self._weights.items()) / whole if whole else 0


def _kinds_named(text: str) -> Iterator[tuple[str, str]]:
    """Each kind of claim that a text asks for, with the first phrase that does."""
    spaced = " ".join(["", *re.findall("[a-z']+", fold(text)), ""])
    for kind, _, phrases in (line.partition(": ") for line in data_lines("kinds")):
        asking = (phrase for phrase in phrases.split(", ") if f" {phrase} " in spaced)
        yield from ((kind, phrase) for phrase in islice(asking, 1))
