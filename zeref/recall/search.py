"""The two things that a memory is asked: what answers this query, and which claims is this one about."""

from functools import cached_property
from typing import TYPE_CHECKING

from zeref.model.errors import ZerefError
from zeref.model.requests import Query
from zeref.project.config import Config
from zeref.project.options import Options
from zeref.store.queries import State

if TYPE_CHECKING:
    from zeref.model.results import Candidate
    from zeref.recall.applying import Around
    from zeref.recall.ranking import Ranking
    from zeref.recall.related import Subject
    from zeref.recall.semantic.vectors import Embedder
    from zeref.text.lexicon import Lexicon


class Searcher:
    """It only reads. The word lists and the model are loaded when they are first needed."""

    def __init__(self, options: Options, config: Config) -> None:
        self._options = options
        self._config = config

    @cached_property
    def lexicon(self) -> "Lexicon":
        from zeref.text import lexicon

        return lexicon.load(self._config.lexicon)

    @cached_property
    def embedder(self) -> "Embedder | None":
        """None unless the `semantic` extra is on, and works."""
        from zeref.recall.semantic import switch

        try:
            return switch.load(self._options.place)
        except ZerefError as error:
            self._options.notify(str(error))
            return None

    def rank(self, state: State, query: Query, around: "Around | None" = None, *, semantic: bool = True) -> "Ranking":
        from zeref.recall.ranking import Ranker

        return Ranker(state, self.lexicon, self.embedder if semantic else None, query).rank(around)

    def related(self, state: State, subject: "Subject", limit: int, *, semantic: bool) -> list["Candidate"]:
        from zeref.recall.related import find_related

        return find_related(state, self.lexicon, self.embedder if semantic else None, subject, limit)
