"""How well each claim of a pool answers a question: a weighted sum of plain signals.

The weights were fitted to labelled questions, so that the difference between two scores is roughly the log of the odds
between them. A claim outside a conversation is its own passage.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from zeref.model.claims import BINDING
from zeref.recall.expansion import Shares
from zeref.recall.query import Question
from zeref.store.search_index import HEADING, IndexedClaim
from zeref.text.analysis import terms

WORDS = {"own": 1, "passage": 5.2, "asked": 2.4, "phrases": 1, "minor": 1.2}
WORDS_AND_MEANING = {
    **{"own": 0.5, "passage": 3.4, "asked": 1.3, "phrases": 0.8, "minor": 0.8},
    **{"meaning": 1.2, "passage meaning": 3.4, "echo": 2.3, "passage echo": 4.5, "asked echo": 2},
}
CIRCUMSTANCES = {"heading": 5, "author": 1, "first author": 1.3, "date": 4.7, "form": 1.7, "kind": 1.5}
IN_CONVERSATION = {"follows": -0.9, "asks": -0.5, "repeats": -1.5, "wordiness": -1.1}
UNLIKE = 0.15
"""Texts with nothing in common have about this cosine."""
# What is left of a word, and of a phrase or a meaning, one turn later, and one turn earlier.
_WORD_DECAY, _DECAY = (0.87, 0.78), (0.95, 0.9)
_GAP = 5  # How many turns apart two are taken to be, when those between them are not in the pool.
_USUAL_WORTH = 8  # Of the words that a good match shares with a question.
_BINDING_AUTHOR = 0.25  # A decision is the team's, whoever recorded it.
_SECTION = 0.8  # A section has many words, so it would crowd out the short claims that were drawn from it.
_QUESTION = r"(?<![^.!?])[^.!?]*\?"


class Meaning(NamedTuple):
    """What the semantic extra makes of a claim."""

    cosine: float
    echoes: list[float]
    """For each word piece of the query, its likeness to the closest in the claim. They add up to 1 at most."""


class Scorer:
    def __init__(
        self,
        question: Question,
        pool: Mapping[int, IndexedClaim],
        forces: Mapping[int, Shares],
        meanings: Mapping[int, Meaning],
    ) -> None:
        """`meanings` is empty without the semantic extra."""
        self.question, self.forces, self.meanings = question, forces, meanings
        self.weights = (WORDS_AND_MEANING if meanings else WORDS) | CIRCUMSTANCES | IN_CONVERSATION
        own = {n: question.wording.worth(shares) for n, shares in forces.items()}
        found = {term: 1.0 for shares in forces.values() for term in shares}
        # Partly against the best claim, partly against the whole query, and partly absolute: a weak best stays weak.
        self.scale = (max(own.values(), default=0) * question.wording.worth(found) * _USUAL_WORTH**2) ** 0.25 or 1
        self.signals = {n: self._alone(entry, own[n] / self.scale) for n, entry in pool.items()}
        spoken = sorted((entry for entry in pool.values() if entry.session), key=lambda entry: entry.position)
        self._note_repeats(spoken)
        usual = sum(turn.length for turn in spoken) / max(len(spoken), 1)
        for _, turns in groupby(sorted(spoken, key=lambda turn: str(turn.session)), lambda turn: turn.session):
            self._converse(list(turns), usual)

    def score(self, n: int) -> float:
        share = _SECTION if "heading" in self.signals[n] else 1
        return share * sum(self.weights[name] * value for name, value in self.signals[n].items())

    def _alone(self, entry: IndexedClaim, own: float) -> dict[str, float]:
        question, minor, spaced = self.question, self.question.wording.minor, " " + entry.tokens
        signals = {"own": math.sqrt(own), "passage": own, "phrases": sum(map(spaced.__contains__, question.pairs))}
        signals["minor"] = sum(f" {token} " in spaced for token in minor) / (len(minor) + 1)
        signals["form"] = sum(bool(form.search(entry.said)) for form in question.forms)
        signals["kind"] = entry.kind in question.kinds
        if not entry.session and f" {HEADING}" in spaced:
            signals["heading"] = question.heading_fit(entry)
        if self.meanings:
            signals["meaning"] = signals["passage meaning"] = self.meanings[entry.n].cosine
            signals["echo"] = signals["passage echo"] = sum(self.meanings[entry.n].echoes)
        if names := question.written_by(entry):
            signals["author"] = share = _BINDING_AUTHOR if entry.kind in BINDING else 1
            signals["first author"] = share * (next(iter(question.authors)) in names)
        if question.period:
            signals["date"] = question.period.nearness(entry.at)
        return signals

    def _note_repeats(self, spoken: list[IndexedClaim]) -> None:
        """A thing is told in full at first, and then only alluded to. But a restatement, or an update, is as good."""
        tellers: dict[str, int] = {}
        for place, turn in enumerate(spoken):
            said = dict.fromkeys(turn.tokens.split()[: turn.length], place)
            told = sorted(map(tellers.__getitem__, said.keys() & tellers.keys()))
            repeats = (len(told) + 3) / (len(said) + 3)
            # A turn that gave half of the words is in the middle of the sorted tellers.
            if told and 2 * told.count(main := told[len(told) // 2]) >= max(len(said), spoken[main].length):
                repeats = min(repeats, self.signals[spoken[main].n]["repeats"])
            self.signals[turn.n]["repeats"] = repeats
            tellers |= said

    def _converse(self, turns: list[IndexedClaim], usual: float) -> None:
        """An answer often has few of a question's words: they are in the turns around it, above all the one before."""
        held = sorted({term for turn in turns for term in self.forces[turn.n]})
        weights = {term: self.question.wording.weights[term] / self.scale for term in held}
        parts = {"passage": [[self.forces[turn.n].get(term, 0) * weights[term] for term in held] for turn in turns]}
        if any(self.signals[turn.n]["phrases"] for turn in turns):
            parts["phrases"] = [[float(pair in f" {turn.tokens}") for pair in self.question.pairs] for turn in turns]
        if self.meanings:
            parts["passage meaning"] = [[self.meanings[turn.n].cosine] for turn in turns]
            parts["passage echo"] = [self.meanings[turn.n].echoes for turn in turns]
        steps = [1 if turn.before == earlier.n else _GAP for earlier, turn in pairwise(turns)]
        for name, rows in parts.items() if steps else ():
            later, sooner = _WORD_DECAY if name == "passage" else _DECAY
            backward = reversed(list(_carried(rows[::-1], steps[::-1], sooner)))
            for turn, *sides in zip(turns, _carried(rows, steps, later), backward, strict=True):
                self.signals[turn.n][name] = sum(map(max, *sides))
        wordiness = math.log((1 + sum(turn.length for turn in turns) / len(turns)) / (1 + usual))
        for earlier, turn in pairwise([turns[0], *turns]):
            signals = self.signals[turn.n]
            signals |= {"follows": turn.before is not None, "asks": "?" in turn.said, "wordiness": wordiness}
            if turn.before == earlier.n and "?" in earlier.said:
                force = self.forces[earlier.n]
                asked = self.question.wording.held(
                    terms(" ".join(re.findall(_QUESTION, earlier.said))) if force else ()
                )
                signals["asked"] = sum(force.get(term, 0) * weights[term] for term in held if term in asked)
                if self.meanings:
                    signals["asked echo"] = self.signals[earlier.n]["echo"] - UNLIKE


def _carried(rows: Sequence[Sequence[float]], steps: Sequence[int], decay: float) -> Iterator[Sequence[float]]:
    """Each row, raised to what is left of the rows before it."""
    yield (carried := rows[0])
    for row, step in zip(rows[1:], steps, strict=True):
        yield (carried := list(map(max, row, map(math.pow(decay, step).__mul__, carried))))
