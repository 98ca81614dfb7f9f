"""One open memory, for one operation. The facade and the steps take from it what each function needs."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from zeref.evidence.staleness import Staleness
from zeref.history.locations import Roots
from zeref.model.claims import Claim
from zeref.model.errors import InputError
from zeref.project.config import Config
from zeref.project.options import Options
from zeref.recall.search import Searcher
from zeref.store import database
from zeref.store.store import Store

if TYPE_CHECKING:
    from zeref.evidence.withdrawn import Withdrawals
    from zeref.guards.privacy import Scanner
    from zeref.sync.inbox import Inbox
    from zeref.views.files import Publisher
    from zeref.write.changes import Guards
    from zeref.write.writer import Writer


class Session:
    """The parts that are slow to import are made when they are first used."""

    def __init__(self, options: Options, config: Config, db: sqlite3.Connection, *, on_disk: bool = True) -> None:
        self.options = options
        self.is_a_read = True
        self.place = options.place
        self.config = config
        roots = Roots(self.place, local_only=config.privacy == "local-only")
        self.store = Store(db, roots, config.lexicon, on_disk=on_disk, origin=options.origin)
        self.state = self.store.state(include_local=options.include_local)
        """What the caller may see."""
        self.searcher = Searcher(options, config)
        self.staleness = Staleness(self.place, self._cited_claim, keeps_answers=on_disk and not options.origin)

    def is_withdrawn(self, checked: Claim) -> bool:
        """Whether an imported claim's source no longer says it. The claim must come with its staleness."""
        return checked.stale and self._withdrawals.has(checked)

    @cached_property
    def _withdrawals(self) -> "Withdrawals":
        from zeref.evidence.withdrawn import Withdrawals

        return Withdrawals(self.place, self.store.everything.source_of)

    @property
    def spares_the_tree(self) -> bool:
        """Whether tracked files are to change only when they must."""
        return self.config.views == "default-branch" and self.config.privacy != "local-only"

    @property
    def holds_findings(self) -> bool:
        return self.spares_the_tree and self.is_a_read and not self.store.has_written_tracked

    @cached_property
    def scanner(self) -> "Scanner":
        from zeref.guards import privacy

        return privacy.for_config(self.config)

    @cached_property
    def publisher(self) -> "Publisher":
        from zeref.views.files import Publisher

        return Publisher(self.place, self.store, self.config.budgets, default_branch_only=self.spares_the_tree)

    @cached_property
    def inbox(self) -> "Inbox":
        from zeref.sync.inbox import Inbox

        return Inbox(self.place, self.scanner, self.options.notify)

    @cached_property
    def guards(self) -> "Guards":
        from zeref.write.changes import Guards

        return Guards(self.scanner, self.searcher, self.staleness)

    def writing(self) -> AbstractContextManager["Writer"]:
        from zeref.write.writer import writing

        return writing(self.store, self.guards, self.options)

    def _cited_claim(self, prefix: str, include_local: bool) -> Claim | None:
        state = self.store.state(include_local=include_local)
        try:
            return state.survivor(state.find(prefix))
        except InputError:
            return None


@contextmanager
def snapshot(options: Options, config: Config) -> Iterator[Session]:
    """A session that reads the state as it is now, without the lock."""
    with closing(connect(options)) as db:
        session = Session(options, config, db)
        session.store.begin_reading()
        yield session


def connect(options: Options) -> sqlite3.Connection:
    if not os.path.isdir(options.place.state_text):
        options.place.state.mkdir(exist_ok=True)
    return database.connect(os.path.join(options.place.state_text, database.NAME))
