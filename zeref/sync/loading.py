"""Making the state that of the history on disk: by taking in what has changed, or by building it afresh."""

import json
import os
import zlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from zeref import __version__
from zeref.history.changes import Changes, changed_folders, find_changes
from zeref.model.claims import Json
from zeref.model.errors import BusyError
from zeref.project.config import Config
from zeref.project.options import Notify, Options
from zeref.store import schema
from zeref.store.pending import Task
from zeref.store.store import Store

if TYPE_CHECKING:
    from zeref.guards.privacy import Scanner

GetScanner = Callable[[], "Scanner"]
"""The scanner is slow to load, and is needed only if some file has arrived."""
_WORD_LISTS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "text", "data")
_FOLDERS = 256
_EVENT_BYTES = 300
# The most that a hook takes in.
_FEW_NAMES, _FEW_FILES, _FEW_EVENTS = 5000, 25, 100


def is_built(store: Store, config: Config) -> bool:
    return store.is_built(_fingerprint(config))


def is_behind(store: Store, config: Config) -> bool:
    return not is_built(store, config) or find_changes(store.files, store.roots).worth_recording


def load(store: Store, config: Config, options: Options, scanner: GetScanner) -> None:
    if not is_built(store, config):
        build(store, config, options, scanner)
    elif (changes := find_changes(store.files, store.roots)).stamps or changes.file_count:
        take_in(store, changes, options, scanner)


def build(store: Store, config: Config, options: Options, scanner: GetScanner) -> None:
    from zeref.project.drives import is_on_network
    from zeref.project.files import untracked_folder
    from zeref.sync.local_only import refuse_tracked_views

    place = options.place
    if store.on_disk:
        if store.roots.local_only:
            refuse_tracked_views(place)
        untracked_folder(place.state)
        untracked_folder(place.inbound.parent)
    store.start_afresh(shared_memory=store.on_disk and not is_on_network(place.state))
    take_in(store, find_changes(store.files, store.roots), options, scanner)
    with store.atomically():
        store.pending.add(Task.SWEEP_VIEWS, Task.APPLY_SETTINGS)
        store.pending.finish(Task.FORGET_WORDS)
        store.mark_built(_fingerprint(config))


def take_in(store: Store, changes: Changes, options: Options, scanner: GetScanner) -> None:
    """Events that arrive by git have passed no guard on this clone, so their credentials are masked."""
    from zeref.history.records import texts_of, with_texts_changed

    def masked(record: Json) -> Json:
        if not scanner().credentials("\n".join(texts_of(record))):
            return record
        safe = with_texts_changed(record, scanner().mask)
        return record if safe == record else safe

    with store.atomically():
        store.loader.catch_up(changes, masked, partial(options.progress, "Reading the history"))


def small_changes(store: Store, config: Config) -> Changes | None:
    """The history's changes, if there are any. Raises BusyError if taking them in would keep a harness waiting."""
    behind = BusyError("The state is behind the history.", "Any other `zeref` command catches up.")
    if not is_built(store, config):
        raise behind
    folders = changed_folders(store.files, store.roots)
    if len(folders) * store.files.highest_number() / _FOLDERS > _FEW_NAMES:
        raise behind
    changes = find_changes(store.files, store.roots, folders)
    if not changes.file_count:
        return None
    if changes.file_count > _FEW_FILES or _count_events(store, changes) > _FEW_EVENTS:
        raise behind
    return changes


def faults(store: Store) -> list[str]:
    """A sentence for each history file that has been set aside."""
    return [f"{store.roots.file_path(file.name)} {file.fault}." for file in store.files.damaged()]


def report_faults(store: Store, notify: Notify) -> None:
    found = faults(store)
    for fault in found[:3]:
        notify(f"Set aside: {fault}")
    if found[3:]:
        notify(f"{len(found[3:])} more history files are set aside. `zeref check` names them.")


def _fingerprint(config: Config) -> int:
    """Changes with anything but the history that the state or the views are derived from."""
    with os.scandir(_WORD_LISTS) as entries:
        word_lists = sorted((entry.name, entry.stat().st_size) for entry in entries)
    return zlib.crc32(json.dumps([schema.VERSION, __version__, word_lists, config]).encode())


def _count_events(store: Store, changes: Changes) -> int:
    """Roughly. A few files may still be a few large imports."""
    arriving_bytes = sum(os.path.getsize(store.roots.file_path(name)) for name in changes.arrived)
    return arriving_bytes // _EVENT_BYTES + store.files.count_events(changes.left)
