"""How well each claim of a pool answers a question: a weighted sum of plain signals.

The weights were fitted to labelled questions, so that the difference between two scores is roughly the log of the odds
between them. A claim outside a conversation is its own passage and its own session.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from zeref.model.claims import BINDING
from zeref.recall.index import HEADING, Entry
from zeref.recall.question import Question
from zeref.recall.wording import Shares
from zeref.text.analysis import token_set

WORDS = {"own": 1.3, "passage": 4.5, "session": 1.6, "asked": 1.5, "phrase": 0.45, "heading": 5, "minor": 0.5}
WORDS_AND_MEANING = {
    **{"own": 0.4, "passage": 3.1, "session": 0.5, "asked": 1, "phrase": 0.3, "heading": 5, "minor": 0.1},
    **{"meaning": 1.8, "passage meaning": 2.7, "session meaning": 0.9},
    **{"echo": 3.4, "passage echo": 5, "session echo": 2.8},
}
CIRCUMSTANCES = {"author": 1.5, "first author": 0.9, "speaks of self": 0.5, "date": 3.8, "says when": 2}
IN_CONVERSATION = {"asks": -0.6, "follows": -0.8}
_AROUND = {-1: 1.0, -2: 0.8, 1: 0.5, 2: 0.4}  # What a word counts for when a turn this far away has it.
UNLIKE = 0.15
"""Texts with nothing in common have about this cosine."""
_BINDING_AUTHOR = 0.25  # A decision is the team's, whoever recorded it.
_SELF = "I me my we our"
_TIME = """yesterday today tonight tomorrow ago last next recently week weekend month year monday tuesday wednesday
    thursday friday saturday sunday january february march april june july august september october november december"""


class Meaning(NamedTuple):
    """What the semantic extra makes of a claim."""

    cosine: float
    echoes: list[float]
    """For each word piece of the query, its likeness to the closest in the claim. They add up to 1 at most."""


class Scorer:
    def __init__(
        self,
        question: Question,
        pool: Mapping[int, Entry],
        forces: Mapping[int, Shares],
        meanings: Mapping[int, Meaning],
    ) -> None:
        """`meanings` is empty without the semantic extra."""
        self.question, self.pool, self.meanings = question, pool, meanings
        self.weights = (WORDS_AND_MEANING if meanings else WORDS) | CIRCUMSTANCES | IN_CONVERSATION
        # In a conversation, a name is mostly how the other side is addressed.
        self.force = {
            n: {term: share for term, share in force.items() if term not in question.authors}
            if pool[n].session and question.authors
            else force
            for n, force in forces.items()
        }
        worth = question.wording.worth
        self.own = {n: worth(shares) for n, shares in self.force.items()}
        found = {term: 1.0 for shares in self.force.values() for term in shares}
        # Between "against the best claim" and "against the whole query", so that a weak best is not overrated.
        self.scale = math.sqrt(max(self.own.values(), default=0) * worth(found)) or 1
        self.sessions = self._sessions()

    def score(self, entry: Entry) -> float:
        return sum(self.weights[name] * value for name, value in self.signals(entry).items())

    def signals(self, entry: Entry) -> dict[str, float]:
        question, own = self.question, self.own[entry.n] / self.scale
        spaced = " " + entry.tokens
        signals = {
            "own": own,
            "phrase": min(sum(pair in spaced for pair in question.pairs), 3),
            "minor": sum(f" {token} " in spaced for token in question.wording.minor)
            / (len(question.wording.minor) + 1),
        }
        if not entry.session:
            signals |= {"passage": own, "session": own}
            signals["heading"] = question.heading_fit(entry) if f" {HEADING}" in spaced else 0
        if self.meanings:
            cosine, echoes = self.meanings[entry.n]
            signals |= dict.fromkeys(("meaning", "passage meaning", "session meaning"), cosine)
            signals |= dict.fromkeys(("echo", "passage echo", "session echo"), sum(echoes))
        return signals | (self._conversation(entry) if entry.session else {}) | self._circumstances(entry)

    def _conversation(self, entry: Entry) -> dict[str, float]:
        """An answer often has few of a question's words: they are in the turns around it, above all the one before."""
        around = {}
        for step, link in ((-1, "before"), (1, "after")):
            if near := self.pool.get(getattr(entry, link)):
                around[step] = near
                if far := self.pool.get(getattr(near, link)):
                    around[2 * step] = far
        passage = dict(self.force[entry.n])
        for offset, other in around.items():
            for term, share in self.force[other.n].items():
                passage[term] = max(passage.get(term, 0), share * _AROUND[offset])
        signals = self.sessions[entry.session] | {
            "passage": self.question.wording.worth(passage) / self.scale,
            "asked": self.own[around[-1].n] / self.scale if -1 in around and around[-1].asks else 0,
            "asks": entry.asks,
            "follows": entry.before is not None,
        }
        if self.meanings:
            said = [self.meanings[entry.n], *(self.meanings[other.n] for step, other in around.items() if step < 2)]
            signals["passage meaning"], signals["passage echo"] = max(said).cosine, _together(said)
        return signals

    def _circumstances(self, entry: Entry) -> dict[str, float]:
        question, signals = self.question, {}
        if names := question.written_by(entry):
            share = _BINDING_AUTHOR if entry.kind in BINDING else 1
            signals["author"] = share
            signals["first author"] = share * (next(iter(question.authors)) in names)
            signals["speaks of self"] = share * _says(entry, _SELF)
        if question.period:
            signals["date"] = question.period.nearness(entry.at)
        if question.asks_when and entry.session:
            signals["says when"] = _says(entry, _TIME)
        return signals

    def _sessions(self) -> dict[str | None, dict[str, float]]:
        """Each session as one document, in which a word tells more the fewer sessions have it."""
        turns: dict[str | None, list[int]] = defaultdict(list)
        for entry in self.pool.values():
            if entry.session:
                turns[entry.session].append(entry.n)
        said: dict[str, dict[str | None, list[float]]] = defaultdict(lambda: defaultdict(list))
        for session, numbers in turns.items():
            for n in numbers:
                for term, share in self.force[n].items():
                    said[term][session].append(share)
        totals: Shares = dict.fromkeys(map(str, turns), 0)
        for term in sorted(said):
            rarity = math.log((len(turns) + 1) / (len(said[term]) + 0.5))
            for session, shares in said[term].items():
                totals[str(session)] += rarity * math.fsum(shares) / (math.fsum(shares) + 1)
        best_turn = max((self.own[n] for numbers in turns.values() for n in numbers), default=0) / self.scale
        best = max(totals.values(), default=0) or 1
        signals = {session: {"session": best_turn * totals[str(session)] / best} for session in turns}
        for session, numbers in turns.items() if self.meanings else ():
            closest = sorted(self.meanings[n].cosine for n in numbers)[-3:]
            signals[session]["session meaning"] = sum([UNLIKE, UNLIKE, *closest][-3:]) / 3
            signals[session]["session echo"] = _together([self.meanings[n] for n in numbers])
        return signals


def _together(meanings: list[Meaning]) -> float:
    """The echo of several claims, each word piece from the claim that has the most of it."""
    return sum(max(piece) for piece in zip(*(meaning.echoes for meaning in meanings), strict=True))


def _says(entry: Entry, some: str) -> bool:
    return not token_set(some).isdisjoint(entry.tokens.split())
