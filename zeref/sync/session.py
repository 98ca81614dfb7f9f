"""Everything that one operation needs. Each part is made, and imported, when it is first used."""

import sqlite3
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from zeref.history.locations import Roots
from zeref.model.claims import Claim, Json
from zeref.model.errors import InputError, ZerefError
from zeref.project.config import Config
from zeref.project.locate import Place
from zeref.store.queries import State

if TYPE_CHECKING:
    from zeref.evidence.resolve import Inspector
    from zeref.guards.privacy import Scanner
    from zeref.recall.search import Searcher
    from zeref.recall.semantic.vectors import Embedder
    from zeref.store.loader import Ledger
    from zeref.store.projection import Rows
    from zeref.text.lexicon import Lexicon
    from zeref.views.files import Publisher


class Options(NamedTuple):
    """How a memory was opened."""

    place: Place
    include_local: bool = False
    notify: Callable[[str], None] = lambda message: None
    """Hears what happened beside the result: a tick applied, a conflict found after a merge, a damaged file."""
    progress: Callable[[str, int, int], None] = lambda task, done, total: None


class Session:
    def __init__(self, options: Options, config: Config, db: sqlite3.Connection, *, on_disk: bool = True) -> None:
        self.options, self.place, self.notify = options, options.place, options.notify
        self.config = config
        self.db = db
        self.on_disk = on_disk
        """False for a state that was built in memory, from which nothing may be written."""
        self.shared = State(db)
        self.everything = State(db, include_local=True)
        self.state = self.everything if options.include_local else self.shared
        """What the caller may see."""
        self.roots = Roots(self.place, local_only=config.privacy == "local-only")
        self.taken_in: list[Json] = []
        """What became of each inbox file and hand edit."""
        self._inspectors: dict[bool, Inspector] = {}
        self._searchers: dict[tuple[bool, bool], Searcher] = {}

    @cached_property
    def ledger(self) -> "Ledger":
        from zeref.store.loader import Ledger

        return Ledger(self.db, self.roots, self._reindex)

    @cached_property
    def publisher(self) -> "Publisher":
        from zeref.views.files import Publisher

        return Publisher(self.place.folder, self.shared, self.config.budgets)

    @cached_property
    def lexicon(self) -> "Lexicon":
        from zeref.text import lexicon

        return lexicon.load(self.config.lexicon)

    @cached_property
    def scanner(self) -> "Scanner":
        from zeref.guards import privacy

        return privacy.for_config(self.config)

    @cached_property
    def embedder(self) -> "Embedder | None":
        from zeref.recall.semantic import switch as semantic

        try:
            return semantic.load(self.place)
        except ZerefError as error:
            self.notify(str(error))
            return None

    def searcher(self, state: State, *, semantic: bool) -> "Searcher":
        from zeref.recall.search import Searcher

        key = (state.include_local, semantic)
        if key not in self._searchers:
            self._searchers[key] = Searcher(state, self.lexicon, self.embedder if semantic else None)
        return self._searchers[key]

    def inspector(self, *, local: bool) -> "Inspector":
        """For a shared claim, a local one does not exist as evidence. A claim lives on in the twin that it joined."""
        from zeref.evidence.resolve import Inspector

        state = self.everything if local else self.shared

        def find(prefix: str) -> Claim | None:
            try:
                claim = state.find(prefix)
            except InputError:
                return None
            merges = (
                (item for item in state.events_of(claim.id) if item["type"] == "merge") if claim.superseded_by else ()
            )
            return next((state.get(item["successor"]) for item in merges if item["claim"] == claim.id), claim)

        if local not in self._inspectors:
            self._inspectors[local] = Inspector(self.place, find)
        return self._inspectors[local]

    def check(self, claim: Claim) -> Claim:
        """A claim with its staleness, which costs a look at its evidence."""
        return self.inspector(local=claim.privacy == "local").check(claim) if claim.evidence or claim.expires else claim

    def veiled(self, claim: Claim) -> Claim:
        """A local claim can be acted on by its id, but what it says is shown only where local claims may be seen."""
        if claim.privacy != "local" or self.options.include_local:
            return claim
        return Claim(
            id=claim.id, kind=claim.kind, text="(local)", privacy="local", status=claim.status, hash=claim.hash
        )

    def _reindex(self, leaving: "Rows", entering: "Rows") -> None:
        from zeref.store import search_index as index

        if leaving:
            index.remove(self.db, leaving, self.lexicon)
        if entering:
            index.add(self.db, entering, self.lexicon)
