"""Ranking claims for a query."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from zeref.model.claims import BINDING, Claim
from zeref.model.requests import Query
from zeref.recall.index import CONCEPT, Index, Scope
from zeref.store.state import State
from zeref.text.analysis import terms


class Ranking(NamedTuple):
    claims: tuple[Claim, ...]
    coverage: str
    total: int
    direct: frozenset[str]


class Related(NamedTuple):
    claim: Claim
    score: float
    close: bool
    near: bool


class Searcher:
    def __init__(self, state: State, lexicon: Any, embedder: Any = None) -> None:
        self.state, self.lexicon, self.embedder = state, lexicon, embedder

    def rank(self, query: Query, nearby: Sequence[str] = ()) -> Ranking:
        scored = self._scored(query.query, Scope(kinds=[query.kind]) if query.kind else Scope())
        claims = self.state.numbered(n for _, _, n in scored[: query.limit])
        direct = frozenset(claims[n].id for share, _, n in scored[: query.limit] if share > 0.6)
        coverage = "direct" if direct else "partial" if scored else "none"
        return Ranking(tuple(claims[n] for _, _, n in scored[: query.limit]), coverage, len(scored), direct)

    def related(
        self, text: str, topic: str | None, refs: Sequence[str], limit: int, *, lexical: bool = False
    ) -> list[Related]:
        scored = self._scored(text, Scope(kinds=BINDING))[:limit]
        claims = self.state.numbered(n for _, _, n in scored)
        return [Related(claims[n], share, share > 0.15, share > 0.5) for share, _, n in scored]

    def _scored(self, text: str, scope: Scope) -> list[tuple[float, str, int]]:
        index = Index(self.state)
        wanted = {*terms(text), *(CONCEPT + concept.lower() for concept in self.lexicon.concepts(text))}
        counts = index.counts(wanted)
        weights = {token: math.log(1 + (index.size + 1) / counts.get(token, 1)) for token in wanted}
        numbers, _ = index.candidates({token: weights[token] for token in counts}, counts, scope, 200)
        whole = sum(weights.values())
        return sorted(
            (
                (
                    sum(weights[token] for token in sorted(wanted.intersection(entry.tokens.split()))) / whole,
                    entry.position,
                    entry.n,
                )
                for entry in index.entries(numbers, "status = 'current'")
            ),
            reverse=True,
        )
