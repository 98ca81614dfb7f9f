"""The stored claims that a new one should be compared with. Finding one never halts anything."""

import json
import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from zeref.model import origins
from zeref.model.claims import BINDING, Claim, Evidence, target_of
from zeref.model.requests import Proposal
from zeref.model.results import Candidate
from zeref.project import scope
from zeref.recall.expansion import MOST_WORDS, Reading, Wording, forms
from zeref.store.queries import State
from zeref.store.search_index import IndexedClaim, Scope, topic_token
from zeref.text.analysis import terms
from zeref.text.lexicon import Lexicon

if TYPE_CHECKING:
    from zeref.recall.semantic.vectors import Embedder

# A rival product or an opposite counts for more here than in a question: it is how a contradiction is put.
_TRUST = {"synonyms": 0.95, "job": 0.8, "alternatives": 0.9, "opposites": 0.5, "related": 0.5}
_READING = Reading(_TRUST | {"kindred": 0.5, "root": 0.4}, length_penalty=0.4)
# An imported claim has no writer to judge loose matches. The rules find the same clashes without the thesaurus,
# and 98 in 100 of those clashes score above `_FAINTEST`.
_READING_OF_IMPORTED = Reading(_TRUST, length_penalty=0.4)
_FAINTEST = 0.2
_POOL, _SIDE_POOL = 48, 12
_SAME_TOPIC, _SAME_EVIDENCE = 0.03, 0.05
_WORDS, _COSINE, _ECHO = 0.4, 0.45, 0.15  # The parts of a score with the semantic extra.
_OTHER_FORM = 0.8  # When only one of two claims has a number, they are less often about the same thing.
_OTHER_KIND = 0.8  # For the order alone: a fact is most often contradicted by a fact, and a decision by a decision.
_CLOSE, _NEAR = 0.19, 0.38
_CLOSE_IN_MEANING, _NEAR_IN_MEANING = 0.21, 0.4
# The lines of a project's instruction files share its vocabulary, so it takes more to make two of them close.
_CLOSE_TO_IMPORTED, _NEAR_TO_IMPORTED, _NEAR_BETWEEN_IMPORTED = 0.38, 0.5, 0.75
_ALSO_CLOSE = 0.7  # Once a writer is asked about one claim, a weaker one beside it costs no further step.


class Subject(NamedTuple):
    """What is known of the claim whose relatives are wanted."""

    text: str
    kind: str
    topic: str | None
    refs: Sequence[str]
    applies_to: Sequence[str]
    source: str | None
    """The key by which an import follows it."""


class _Bars(NamedTuple):
    """The least scores at which a stored claim is close, and near."""

    close: float
    near: float


def subject_of(claim: Claim | Proposal, evidence: Sequence[Evidence], source: str | None = None) -> Subject:
    return Subject(claim.text, claim.kind, claim.topic, [item.ref for item in evidence], claim.applies_to, source)


def find_related(
    state: State, lexicon: Lexicon, embedder: "Embedder | None", subject: Subject, limit: int
) -> list[Candidate]:
    """Current binding claims that share words, concepts, a topic, evidence or meaning with it, closest first."""
    text, kind, topic, refs, applies_to, source = subject
    index = state.search_index()
    wording = Wording(text, index, lexicon, _READING_OF_IMPORTED if source else _READING)
    numbers = index.candidates(wording.leads(), Scope(BINDING), max(_POOL, limit))[0]
    topic = topic or lexicon.topic(text)
    topical = topic_token(topic) if topic and topic != "general" else None
    if topical:
        numbers += index.newest(topical, Scope(BINDING), _SIDE_POOL)
    citers = (state.links.binding_citing(target, _SIDE_POOL + 1) for target in set(map(target_of, refs)))
    citing = {n for some in citers if len(some) <= _SIDE_POOL for n in some}  # A file that many cite says little.
    likeness = embedder and embedder.likeness(state, text, binding=True)
    if likeness:
        numbers += likeness.closest(Scope(BINDING), 2 * _SIDE_POOL)
    whole = sum(wording.weights.values()) or 1
    entries = [entry for entry in index.entries({*numbers, *citing}).values() if entry.current]
    entries = [_without_its_setting(entry) for entry in entries if not origins.are_side_by_side(source, entry.source)]
    if applies_to:
        entries = [entry for entry in entries if scope.can_overlap(json.loads(entry.applies_to or "[]"), applies_to)]
    meanings = likeness.of([entry.id for entry in entries]) if likeness else {}
    scored = []
    for entry in entries:
        # Like a cosine, so that a long claim gains nothing by its length. Several loose matches beat one exact one.
        shares = {term: math.sqrt(share) for term, share in wording.force(entry).items()}
        score = wording.worth(shares) / whole * math.sqrt(len(wording.weights) / min(entry.length or 1, MOST_WORDS))
        score += _SAME_TOPIC * (f" {topical} " in entry.tokens) + _SAME_EVIDENCE * (entry.n in citing)
        if meaning := meanings.get(entry.id):
            score = _WORDS * score + _COSINE * meaning.cosine + _ECHO * sum(meaning.echoes)
        score *= 1 if _has_a_number(entry.said) == _has_a_number(text) else _OTHER_FORM
        scored.append((score * (1 if entry.kind == kind else _OTHER_KIND), entry.position, max(score, 0), entry.n))
    best = [(score, n) for _, _, score, n in sorted(scored, reverse=True)[:limit]]
    if source:
        best = [(score, n) for score, n in best if score >= _FAINTEST]
    claims = state.numbered(n for _, n in best)
    sources = {entry.n: entry.source for entry in entries}
    bars = {n: _bars(source, sources[n], in_meaning=bool(likeness)) for _, n in best}
    ease = _ALSO_CLOSE if any(score >= bars[n].close for score, n in best) else 1
    return [
        Candidate(claims[n], min(score, 1), score >= bars[n].close * ease, score >= bars[n].near) for score, n in best
    ]


def _bars(source: str | None, stored_source: str | None, *, in_meaning: bool) -> _Bars:
    if not stored_source:
        return _Bars(_CLOSE_IN_MEANING, _NEAR_IN_MEANING) if in_meaning else _Bars(_CLOSE, _NEAR)
    if origins.are_of_one_document(source, stored_source):
        return _Bars(_CLOSE_TO_IMPORTED, math.inf)
    return _Bars(_CLOSE_TO_IMPORTED, _NEAR_BETWEEN_IMPORTED if source else _NEAR_TO_IMPORTED)


@lru_cache(maxsize=4096)
def _has_a_number(text: str) -> bool:
    return bool(re.search(forms()["number"][1], text))


@lru_cache(maxsize=4096)
def _without_its_setting(entry: IndexedClaim) -> IndexedClaim:
    """An imported claim shares the words of its headings and of its file's name with all that stand beside it."""
    if not entry.source:
        return entry
    own = terms(entry.said)
    marks = entry.tokens.split()[entry.length :]
    return entry._replace(tokens=" ".join([*own, *marks]), length=len(own))
