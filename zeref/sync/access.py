"""Opening the state for one operation: caught up first, rebuilt if it is unusable, and locked only when need be."""

import errno
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from enum import Enum, auto
from typing import TypeVar

from zeref.model.errors import BusyError, ZerefError
from zeref.project import config as settings
from zeref.project import git
from zeref.project.config import Config
from zeref.project.options import Options
from zeref.store import database
from zeref.store.lock import PATIENCE, locked
from zeref.sync import loading, steps
from zeref.sync.session import Session, connect, snapshot

T = TypeVar("T")
Work = Callable[[Session], T]
_READERS_PATIENCE = 1.0


class CatchUp(Enum):
    """How much an operation catches up."""

    HISTORY_ONLY = auto()
    """No step runs, so no tracked file changes unless the operation itself writes."""
    WHAT_IS_DUE = auto()
    EVERY_PAGE = auto()
    """Every view is looked at for hand edits, not only those that seem touched."""


class _StorageError(ZerefError):
    pass


def read(options: Options, work: Work[T], catch_up: CatchUp = CatchUp.WHAT_IS_DUE) -> T:
    """A reader takes the lock only to catch up. Where nothing can be written, it folds the history in memory."""
    try:
        return _rebuilding_if_corrupt(options, lambda config: _read(options, config, work, catch_up))
    except _StorageError as error:
        options.notify(f"{error.message} Reading the history directly, which is slower.")
        return in_memory(options, work)


def write(options: Options, work: Work[T], catch_up: CatchUp = CatchUp.WHAT_IS_DUE) -> T:
    """Guards and write share one critical section."""
    return _rebuilding_if_corrupt(options, lambda config: _under_lock(options, config, work, catch_up, writes=True))


def in_memory(options: Options, work: Work[T]) -> T:
    """Work on a state folded afresh from the files, which trusts no cache and writes nothing."""
    with closing(database.connect(database.IN_MEMORY)) as db, _explained(options):
        session = Session(options, settings.load(options.place.folder), db, on_disk=False)
        steps.build(session)
        steps.NAME_EARLIER_CLAIMS.run_if_due(session)
        return work(session)


def compare_merged(session: Session) -> None:
    """For a state in memory, so that CI sees what a merge brings before any command has run."""
    steps.COMPARE_MERGED.run_if_due(session)


@contextmanager
def holding_still(options: Options) -> Iterator[None]:
    """Keep writers out while files are compared with each other. Where no lock can be made, nobody can write."""
    with ExitStack() as stack:
        with suppress(OSError, sqlite3.Error):
            stack.enter_context(locked(options.place.state))
        yield


def discard_state(options: Options) -> None:
    """Have the next operation build the state again. The file is emptied in place unless it is past that."""
    with _explained(options), locked(options.place.state), closing(connect(options)) as db:
        try:
            database.reset(db)
        except sqlite3.DatabaseError:
            db.close()
            database.discard(options.place.state)


def _read(options: Options, config: Config, work: Work[T], catch_up: CatchUp) -> T:
    if options.origin:  # Nothing is changed through a link.
        catch_up = CatchUp.HISTORY_ONLY
    with snapshot(options, config) as session:
        if catch_up is CatchUp.HISTORY_ONLY:
            is_due = loading.is_behind(session.store, config)
        else:
            is_due = steps.is_anything_due(session)
        if not is_due:
            loading.report_faults(session.store, options.notify)
            return work(session)
        is_built = loading.is_built(session.store, config)
    if git.is_midway(options.place.root):
        catch_up = CatchUp.HISTORY_ONLY
    try:
        _under_lock(options, config, lambda session: None, catch_up, _READERS_PATIENCE if is_built else PATIENCE)
    except BusyError:
        if not is_built:
            raise
    with snapshot(options, config) as session:
        if loading.is_built(session.store, config):
            return work(session)
    return _under_lock(options, config, work, catch_up)  # Another process has begun a rebuild meanwhile.


def _under_lock(
    options: Options,
    config: Config,
    work: Work[T],
    catch_up: CatchUp,
    patience: float = PATIENCE,
    *,
    writes: bool = False,
) -> T:
    with locked(options.place.state, patience), closing(connect(options)) as db:
        session = Session(options, config, db)
        session.is_a_read = not writes
        steps.load(session)
        if catch_up is CatchUp.HISTORY_ONLY:
            return work(session)
        if catch_up is CatchUp.EVERY_PAGE:
            session.publisher.look_at_every_page()
            session.publisher.note_write()
        steps.run_due_steps(session)
        loading.report_faults(session.store, options.notify)
        revision = session.store.revision
        result = work(session)
        try:
            if session.store.revision != revision:
                session.publisher.note_write()
                steps.run_due_steps(session)
        except (OSError, sqlite3.Error) as error:  # The write stands, and the next command finishes the rest.
            options.notify(f"Written, but the views are not up to date yet. {_storage_error(options, error)}")
        return result


def _rebuilding_if_corrupt(options: Options, attempt: Callable[[Config], T]) -> T:
    with _explained(options):
        config = settings.load(options.place.folder_text)
        try:
            return attempt(config)
        except sqlite3.DatabaseError as error:
            if not database.is_corrupt(error):
                raise
        discard_state(options)
        return attempt(config)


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
