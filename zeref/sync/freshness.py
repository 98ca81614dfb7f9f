"""What every command asks first, cheaply and without the lock: is the state usable, and is anything owed?"""

import json
import os
import zlib

from zeref import __version__
from zeref.history.changes import Survey, folder_path, survey, unsure_folders
from zeref.model.errors import BusyError
from zeref.store import database, schema
from zeref.sync.session import Session

REFUSED = ".refused.md"
"""The ending of an inbox file that could not be taken, and waits for a person."""
_INBOX_ENDINGS = (".md", ".markdown", ".txt")
_SMALL_CHANGE = 25
_SMALL_LISTING = 5000
_WORD_LISTS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "text", "data")


def fingerprint(session: Session) -> int:
    """Changes with anything but the history that the state or the views are derived from."""
    with os.scandir(_WORD_LISTS) as entries:
        word_lists = sorted((entry.name, entry.stat().st_size) for entry in entries)
    return zlib.crc32(json.dumps([schema.VERSION, __version__, word_lists, session.config]).encode())


def is_built(session: Session) -> bool:
    return database.is_built(session.db, fingerprint(session))


def needs_upkeep(session: Session) -> bool:
    return bool(
        survey(session.db, session.roots).worth_recording
        or session.shared.value("SELECT 1 FROM unreviewed")
        or database.get(session.db, "purged")
        or session.publisher.must_sweep()
        or session.publisher.due(sweep=False)
        or inbox_files(session)
    )


def small_change(session: Session) -> Survey | None:
    """The history's changes, if there are any. Raises BusyError if taking them in would keep a harness waiting."""
    if is_built(session):
        folders = unsure_folders(session.db, session.roots)
        files = session.shared.value("SELECT max(n) FROM files") or 0
        if len(folders) * files / 256 <= _SMALL_LISTING:
            found = survey(session.db, session.roots, folders)
            if len(found.arrived) + len(found.left) <= _SMALL_CHANGE and _is_light(session, found):
                return found if found.arrived or found.left else None
    raise BusyError("The state is behind the history.", "Any other `zeref` command catches up.")


def inbox_files(session: Session, *, refused: bool = False) -> list[str]:
    try:
        names = sorted(os.listdir(session.place.inbound))
    except OSError:
        return []
    notes = [name for name in names if name.lower().endswith(_INBOX_ENDINGS) and name[0] != "."]
    paths = [f"{session.place.inbound}/{name}" for name in notes if name.endswith(REFUSED) == refused]
    return [path for path in paths if os.path.isfile(path) and os.path.getsize(path)]  # An empty one is being written.


def faults(session: Session) -> list[str]:
    rows = session.db.execute("SELECT folder, hash, fault FROM files WHERE fault IS NOT NULL").fetchall()
    return [f"{folder_path(session.roots, folder)}/{name}.jsonl {fault}." for folder, name, fault in rows]


def report_faults(session: Session) -> None:
    found = faults(session)
    for fault in found[:3]:
        session.notify(f"Set aside: {fault}")
    if found[3:]:
        session.notify(f"{len(found[3:])} more history files are set aside. `zeref check` names them.")


def _is_light(session: Session, found: Survey) -> bool:
    """A few files may still be a few large imports."""
    paths = [f"{folder_path(session.roots, folder)}/{name}.jsonl" for folder, name in found.arrived]
    leaving = sum(session.shared.value("SELECT count(*) FROM events WHERE file = ?", n) for n in found.left)
    return sum(map(os.path.getsize, paths)) // 300 + leaving <= 4 * _SMALL_CHANGE
