"""Opening the state for one operation: caught up first, rebuilt if it is unusable, and locked only when need be."""

import errno
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Literal, TypeVar

from zeref.model.errors import BusyError, ZerefError
from zeref.project import config as settings
from zeref.project import git
from zeref.project.config import Config
from zeref.store import database
from zeref.store.lock import PATIENCE, locked
from zeref.sync import freshness
from zeref.sync.session import Options, Session

T = TypeVar("T")
Work = Callable[[Session], T]
_READERS_PATIENCE = 1.0


def read(options: Options, work: Work[T]) -> T:
    """A reader takes the lock only to catch up. Where nothing can be written, it folds the history in memory."""

    def attempt(config: Config) -> T:
        with _snapshot(options, config) as session:
            built = freshness.is_built(session)
            if built and not freshness.needs_upkeep(session):
                freshness.report_faults(session)
                return work(session)
        views = "untouched" if git.is_midway(options.place.root) else "due"
        try:
            _exclusively(options, config, lambda session: None, _READERS_PATIENCE if built else PATIENCE, views)
        except BusyError:
            if not built:
                raise
        with _snapshot(options, config) as session:
            if freshness.is_built(session):
                return work(session)
        return _exclusively(options, config, work, views=views)

    try:
        return _guarded(options, attempt)
    except _StorageError as error:
        options.notify(f"{error.message} Reading the history directly, which is slower.")
        return in_memory(options, work)


def write(options: Options, work: Work[T], views: Literal["due", "all", "untouched"] = "due") -> T:
    """Guards and write share one critical section. A dry run leaves the views, the inbox and the history untouched."""
    return _guarded(options, lambda config: _exclusively(options, config, work, views=views))


def glance(options: Options, work: Work[T]) -> T:
    """For hooks, which a harness waits for: raises BusyError instead of waiting on a lock or a rebuild."""
    if not (options.place.state / database.NAME).exists():
        raise BusyError("The state has not been built yet.", "Any other `zeref` command builds it.")
    config = settings.load(options.place.folder)
    with _snapshot(options, config) as session:
        if found := freshness.small_change(session):
            from zeref.sync.steps import catch_up

            session.db.rollback()
            with locked(options.place.state, patience=0):
                if found := freshness.small_change(session):
                    catch_up(session, found)
        return work(session)


def in_memory(options: Options, work: Work[T]) -> T:
    """Work on a state folded afresh from the files, which trusts no cache and writes nothing."""
    from zeref.sync.steps import build

    with closing(database.connect("")) as db, _explained(options):
        session = Session(options, settings.load(options.place.folder), db, on_disk=False)
        build(session)
        return work(session)


@contextmanager
def holding_still(options: Options) -> Iterator[None]:
    """Keep writers out while files are compared with each other. Where no lock can be made, nobody can write."""
    with ExitStack() as stack:
        with suppress(OSError, sqlite3.Error):
            stack.enter_context(locked(options.place.state))
        yield


def discard_state(options: Options) -> None:
    """Have the next operation build the state again. The file is emptied in place unless it is past that."""
    with _explained(options), locked(options.place.state), closing(_connect(options)) as db:
        try:
            database.reset(db)
        except sqlite3.DatabaseError:
            db.close()
            database.discard(options.place.state)


def _exclusively(options: Options, config: Config, work: Work[T], patience: float = PATIENCE, views: str = "due") -> T:
    from zeref.sync import steps as upkeep

    with locked(options.place.state, patience), closing(_connect(options)) as db:
        session = Session(options, config, db)
        fresh = upkeep.load(session)
        if views == "untouched":
            return work(session)
        upkeep.settle(session, fresh=fresh, sweep=views == "all")
        freshness.report_faults(session)
        before = db.total_changes
        result = work(session)
        try:
            if db.total_changes != before:
                upkeep.settle(session)
        except (OSError, sqlite3.Error) as error:  # The write stands, and the next command finishes the rest.
            options.notify(f"Written, but the views are not up to date yet. {_storage_error(options, error)}")
        return result


def _guarded(options: Options, attempt: Callable[[Config], T]) -> T:
    with _explained(options):
        config = settings.load(options.place.folder)
        try:
            return attempt(config)
        except sqlite3.DatabaseError as error:
            if not database.is_corrupt(error):
                raise
        discard_state(options)
        return attempt(config)


@contextmanager
def _snapshot(options: Options, config: Config) -> Iterator[Session]:
    with closing(_connect(options)) as db:
        db.execute("BEGIN")
        yield Session(options, config, db)


def _connect(options: Options) -> sqlite3.Connection:
    options.place.state.mkdir(exist_ok=True)
    return database.connect(options.place.state / database.NAME)


class _StorageError(ZerefError):
    pass


@contextmanager
def _explained(options: Options) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise _storage_error(options, error) from error


def _storage_error(options: Options, error: OSError | sqlite3.Error) -> ZerefError:
    code, folder = getattr(error, "sqlite_errorcode", 0) & 0xFF, options.place.folder
    number = getattr(error, "errno", None)
    if code == sqlite3.SQLITE_FULL or number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return _StorageError(f"The disk that holds {folder} is full.", "Free some space, and try again.")
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) or number in (errno.EACCES, errno.EPERM, errno.EROFS):
        return _StorageError(f"Cannot write to {folder}: it is read-only.", "Check its permissions, and try again.")
    return _StorageError(f"Cannot use {folder}: {error}.", "Check that its disk is not full, then run `zeref doctor`.")
