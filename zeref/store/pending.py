"""The work that is owed. It is kept in the state, so that a crash only postpones it."""

import sqlite3
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from zeref.store.sql import column, value


class Task(Enum):
    """Work that concerns the whole memory."""

    ERASE_PURGED = "erase purged"
    """Some file may still hold the text of a purged claim."""
    FORGET_WORDS = "forget words"
    """The search index and SQLite's free pages may still hold such text. Only a rebuild clears them."""
    APPLY_SETTINGS = "apply settings"
    """The state is new, perhaps because `config.yaml` has changed."""
    SWEEP_VIEWS = "sweep views"
    """Git may have changed any page."""
    REFRESH_VIEWS = "refresh views"
    """Views that are usually left as git has them may be written now."""
    VIEWS_LAG = "views lag"
    """Some page has been left as git has it, and may not show the state."""


class Outdated(NamedTuple):
    """A part of the views that no longer shows the state."""

    part: str
    """One of the four constants below."""
    name: str = ""
    """The slug of a topic, or a kind."""
    page: int = 0


TOPIC_PAGE, KIND_PAGE, TOPIC_LIST, CONFLICT_LIST = "page", "kind", "topics", "conflicts"


class Pending:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def has(self, task: Task) -> bool:
        return bool(value(self._db, "SELECT 1 FROM tasks WHERE name = ?", task.value))

    def add(self, *tasks: Task) -> None:
        self._db.executemany("INSERT OR IGNORE INTO tasks VALUES (?)", [(task.value,) for task in tasks])

    def finish(self, task: Task) -> None:
        self._db.execute("DELETE FROM tasks WHERE name = ?", [task.value])

    def has_uncompared(self) -> bool:
        return bool(value(self._db, "SELECT 1 FROM uncompared"))

    def uncompared(self, *, local: bool) -> list[str]:
        """The ids of the claims that have yet to meet the shared claims or, with `local`, the local ones."""
        return column(self._db, "SELECT claim FROM uncompared WHERE local = ?", local)

    def add_uncompared(self, ids: Iterable[str], *, local: bool) -> None:
        self._db.executemany("INSERT OR IGNORE INTO uncompared VALUES (?, ?)", [(one, local) for one in ids])

    def finish_comparing(self, *, local: bool) -> None:
        self._db.execute("DELETE FROM uncompared WHERE local = ?", [local])

    def exposed(self) -> list[str]:
        """The ids of the claims whose history arrived with a credential in it, until someone has been told."""
        return column(self._db, "SELECT claim FROM exposed")

    def add_exposed(self, ids: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO exposed VALUES (?)", [(one,) for one in ids])

    def finish_warning(self) -> None:
        self._db.execute("DELETE FROM exposed")

    def outdated(self) -> list[Outdated]:
        return [Outdated(*row) for row in self._db.execute("SELECT part, name, page FROM outdated")]

    def add_outdated(self, parts: Iterable[Outdated]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO outdated VALUES (?, ?, ?)", set(parts))

    def finish_rendering(self) -> None:
        self._db.execute("DELETE FROM outdated")
        self.finish(Task.SWEEP_VIEWS)
