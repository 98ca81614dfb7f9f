"""One connection to the state, and the groups of named queries on it."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from zeref.history.locations import Roots
from zeref.model.claims import Json
from zeref.store import database
from zeref.store.file_queries import Files
from zeref.store.pending import Pending
from zeref.store.queries import State
from zeref.store.schema import APPLICATION_ID
from zeref.store.sql import get_meta, put_meta, value

if TYPE_CHECKING:
    from zeref.store.loader import Loader
    from zeref.store.view_queries import RenderedViews

LexiconSettings = Mapping[str, Sequence[Sequence[str]]]
_REBUILD_CACHE_KIB = 64_000


class Store:
    def __init__(
        self,
        db: sqlite3.Connection,
        roots: Roots,
        lexicon: LexiconSettings,
        *,
        on_disk: bool,
        origin: str | None = None,
    ) -> None:
        self._db = db
        self._lexicon = lexicon
        self.roots = roots
        self.on_disk = on_disk
        """False for a state that was built in memory. Nothing is ever written to disk from such a state."""
        self.has_written_tracked = False
        """Whether this connection has added a file to the tracked history."""
        self.shared = State(db, include_local=False, origin=origin)
        self.everything = State(db, include_local=True)
        self.files = Files(db)
        self.pending = Pending(db)

    def state(self, *, include_local: bool) -> State:
        return self.everything if include_local else self.shared

    @cached_property
    def views(self) -> "RenderedViews":
        from zeref.store.view_queries import RenderedViews

        return RenderedViews(self._db)

    @cached_property
    def loader(self) -> "Loader":
        from zeref.store.loader import Loader

        return Loader(self._db, self.roots, self._lexicon)

    @property
    def revision(self) -> int:
        """Grows whenever this connection changes anything."""
        return self._db.total_changes

    def is_built(self, fingerprint: int) -> bool:
        """Whether this is a complete state, derived by this release under these settings."""
        try:
            if value(self._db, "PRAGMA application_id") != APPLICATION_ID:
                return False
            return bool(get_meta(self._db, "fingerprint") == fingerprint)
        except sqlite3.DatabaseError as error:
            if database.is_corrupt(error):
                return False
            raise

    def is_sound(self) -> bool:
        return bool(value(self._db, "PRAGMA quick_check") == "ok")

    def start_afresh(self, *, shared_memory: bool) -> None:
        database.reset(self._db, shared_memory=shared_memory)
        self._db.execute(f"PRAGMA cache_size = -{_REBUILD_CACHE_KIB}")

    def mark_built(self, fingerprint: int) -> None:
        put_meta(self._db, "fingerprint", fingerprint)

    def keep_names(self, names: Mapping[str, Sequence[Json]]) -> None:
        """For claims that were stored without what they name, by id."""
        rows = [(json.dumps(records), claim_id) for claim_id, records in names.items()]
        self._db.executemany("UPDATE claims SET names = ? WHERE id = ?", rows)

    def cached_author(self, git_settings: str) -> str | None:
        """The name that git gave under these settings, which may be empty. None if it has not been asked."""
        if get_meta(self._db, "author's settings") != git_settings:
            return None
        return str(get_meta(self._db, "author"))

    def cache_author(self, git_settings: str, name: str) -> None:
        put_meta(self._db, "author", name)
        put_meta(self._db, "author's settings", git_settings)

    def reflog_stamp(self) -> str | None:
        """The stamp of git's log of HEAD when untracked history was last looked for. None if it never was."""
        stamp: str | None = get_meta(self._db, "reflog")
        return stamp

    def note_reflog_stamp(self, stamp: str | None) -> None:
        put_meta(self._db, "reflog", stamp)

    def begin_reading(self) -> None:
        """From now on, see the state as it is at the first query, whatever other processes write."""
        self._db.execute("BEGIN")

    def end_reading(self) -> None:
        self._db.rollback()

    def atomically(self) -> AbstractContextManager[None]:
        return database.atomically(self._db)

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Undo, afterwards, whatever is changed meanwhile."""
        self._db.execute("SAVEPOINT tentative")
        yield
        self._db.execute("ROLLBACK TO tentative")
        self._db.execute("RELEASE tentative")
