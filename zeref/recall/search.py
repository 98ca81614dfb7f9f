"""The two things that a memory is asked: what answers this query, and what is this claim about."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from zeref.model.requests import Query
from zeref.recall.ranking import Ranker, Ranking
from zeref.recall.related import Related, find_related
from zeref.store.queries import State
from zeref.text.lexicon import Lexicon

if TYPE_CHECKING:
    from zeref.recall.semantic.vectors import Embedder

__all__ = ["Ranking", "Related", "Searcher"]


class Searcher:
    """It only reads the state, and keeps nothing between calls."""

    def __init__(self, state: State, lexicon: Lexicon, embedder: "Embedder | None" = None) -> None:
        self.state, self.lexicon, self.embedder = state, lexicon, embedder

    def rank(self, query: Query, nearby: Sequence[str] = ()) -> Ranking:
        """`nearby` are the paths next to `query.file` in the project's graph."""
        return Ranker(self.state, self.lexicon, self.embedder, query).rank(nearby)

    def related(self, text: str, kind: str, topic: str | None, refs: Sequence[str], limit: int) -> list[Related]:
        return find_related(self.state, self.lexicon, self.embedder, text, kind, topic, refs, limit)
