"""Opening the state for a hook, which a harness waits for. It runs no step, and so does not import them."""

import os
from collections.abc import Callable
from typing import TypeVar

from zeref.model.errors import BusyError, ZerefError
from zeref.project import config as settings
from zeref.project.options import Options
from zeref.project.paths import is_file
from zeref.store import database
from zeref.store.lock import locked
from zeref.sync import loading
from zeref.sync.session import Session, snapshot

T = TypeVar("T")


def glance(options: Options, work: Callable[[Session], T]) -> T:
    """Raises BusyError instead of waiting on a lock or a rebuild."""
    if not is_file(os.path.join(options.place.state_text, database.NAME)):
        raise BusyError("The state has not been built yet.", "Any other `zeref` command builds it.")
    config = settings.load(options.place.folder_text)
    with snapshot(options, config) as session:
        if loading.small_changes(session.store, config):
            session.store.end_reading()
            with locked(options.place.state, patience=0):
                if changes := loading.small_changes(session.store, config):
                    loading.take_in(session.store, changes, options, lambda: session.scanner)
        return work(session)


def require_readable_state(options: Options) -> None:
    """For a hook that found the state behind, and must tell that from a failure."""
    if database.is_unreadable(options.place.state):
        raise ZerefError("The SQLite state was corrupt.", "Any other `zeref` command rebuilds it.")
