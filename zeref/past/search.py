"""Finding the passages that some words, or a file, are about."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from itertools import groupby
from typing import NamedTuple

from zeref.past.index import Index
from zeref.past.passages import AMENDMENT, SYMBOL, URL, Found, Passage
from zeref.text.analysis import terms, token_set
from zeref.text.lexicon import data_lines

_CANDIDATES = 24
_MOST_POSTINGS = 1500
"""Candidates come from the rarest terms, up to this many occurrences, so that a search costs the same in any index."""
_ASSUMED_PASSAGES = 100
"""Added to the size of the index. In a small one, every word would otherwise seem common."""
_GENERAL_WEIGHT = 0.15
_USUAL_LENGTH = 150
_DECIDING = 2.0
_KEY_TERMS, _SAME_SUBJECT, _AMENDED_SUBJECT = 24, 0.35, 0.15


class Match(NamedTuple):
    passage: Passage
    score: float
    """About how many rare words the two have in common."""
    share: float
    """How much of the wording the passage holds, from 0 to 1."""


def by_words(index: Index, text: str) -> list[Match]:
    """Best first. Any two links to one site share many rare words, so links are left out."""
    return _matches(index, *_weights(index, set(terms(URL.sub("", text)))))


def by_file(index: Index, name: str, symbols: Iterable[str], limit: int) -> list[Passage]:
    """What touched or names a file, under any name that it has had, and the conversations that name its symbols."""
    found = index.naming([name], limit)
    for former, until in index.former_names(name):
        found += [passage for passage in index.naming([former], limit) if passage.at <= until]
    mentions = [name.rpartition("/")[2], *(SYMBOL + symbol for symbol in symbols)]
    found += index.naming(mentions, limit, only_conversations=True)
    return list({passage.ref: passage for passage in found}.values())


def with_what_followed(index: Index, passage: Passage) -> list[Found]:
    """A passage as it stands today. A revert takes the place of its commit, and a later conversation leads."""
    if passage.is_commit:
        return [Found(revert_of(index, passage) or passage)]
    if later := _later_on_the_subject(index, passage):
        return [Found(later, is_later=True), Found(passage, is_earlier=True)]
    return [Found(passage)]


def revert_of(index: Index, passage: Passage) -> Passage | None:
    """The revert that undid a commit, unless that was reverted in turn."""
    return next((revert for revert in index.undoing(passage.ref) if not revert_of(index, revert)), None)


def _later_on_the_subject(index: Index, passage: Passage) -> Passage | None:
    """The latest conversation that shares the rare words of this one. An amendment needs fewer of them."""
    counts = Counter(passage.terms.split())
    weights, frequencies = _weights(index, counts)
    telling = sorted(weights, key=lambda term: (-weights[term] * math.log1p(counts[term]), term))[:_KEY_TERMS]
    shared = {term: frequencies[term] - 1 for term in telling if frequencies.get(term, 0) > 1}
    later = [
        match.passage
        for match in _matches(index, {term: weights[term] for term in telling}, shared)
        if not match.passage.is_commit and match.passage.at > passage.at and _revisits(match, passage)
    ]
    return max(later, key=lambda one: one.at, default=None)


def _revisits(later: Match, earlier: Passage) -> bool:
    """One conversation stays on its subject for a while, without deciding it again."""
    if later.passage.kind == AMENDMENT:
        return later.share >= _AMENDED_SUBJECT
    is_another = later.passage.session != earlier.session or not earlier.session
    return is_another and later.passage.promise >= _DECIDING and later.share >= _SAME_SUBJECT


def _weights(index: Index, wanted: Collection[str]) -> tuple[dict[str, float], dict[str, int]]:
    """How telling each term is, from 0 to 1, and how many passages hold it."""
    total, frequencies = index.frequencies(wanted)
    size = total + _ASSUMED_PASSAGES
    weights = {term: math.log(size / frequencies.get(term, 1)) / math.log(size) for term in wanted}
    for term in filter(_is_general, weights):
        weights[term] *= _GENERAL_WEIGHT
    return weights, frequencies


def _matches(index: Index, weights: dict[str, float], frequencies: dict[str, int]) -> list[Match]:
    rare: dict[str, float] = {}
    postings = 0
    for term in sorted(frequencies, key=lambda term: (-weights[term], term)):
        if not rare or postings + frequencies[term] <= _MOST_POSTINGS:
            rare[term] = weights[term]
            postings += frequencies[term]
    matches = [_match(passage, weights) for passage in index.holding(rare, _CANDIDATES)] if rare else []
    return sorted(matches, key=lambda match: (match.score, match.passage.at), reverse=True)


def _match(passage: Passage, weights: dict[str, float]) -> Match:
    """As in BM25, a repeated term counts for more, and a term in a long passage for less."""
    held = passage.terms.split()
    damping = 1.2 * (0.4 + 0.6 * len(held) / _USUAL_LENGTH)
    counts = Counter(filter(weights.__contains__, held))
    score = sum(weights[term] * count * 2.2 / (count + damping) for term, count in counts.items())
    return Match(passage, score, sum(map(weights.__getitem__, counts)) / sum(weights.values()))


def _is_general(term: str) -> bool:
    return term in token_set(_general_words().get(term[:2], ""))


@cache
def _general_words() -> dict[str, str]:
    """By their first two letters, which a stem keeps. A hook then stems only a few of them."""
    words = sorted(" ".join(data_lines("general")).split())
    return {start: " ".join(group) for start, group in groupby(words, key=lambda word: word[:2])}
