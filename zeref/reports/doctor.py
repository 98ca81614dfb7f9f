"""`doctor`: faults in the set-up, each with its fix. It changes no tracked file."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from zeref.model.errors import ZerefError
from zeref.project import git, setup
from zeref.recall.semantic import switch as semantic
from zeref.sync import access, freshness
from zeref.sync.session import Options, Session

Problem = tuple[str, str]
"""A fault, and its fix."""


def problems(options: Options) -> Iterator[Problem]:
    if not _has_search():
        yield f"SQLite {sqlite3.sqlite_version} is too old, or lacks FTS5.", "Use a Python with SQLite 3.40 or newer."
        return
    if not shutil.which("git"):
        yield "git is not on PATH.", "Install git: evidence, authors and `diff` need it."
    elif not git.repository(options.place.root):
        yield "The project is not a git repository, so its memory is neither shared nor backed up.", "Run: git init"
    try:
        yield from access.write(options, lambda session: list(_in_memory_folder(session)), "untouched")
        semantic.load(options.place)
    except ZerefError as error:
        yield error.message, error.hint


def _in_memory_folder(session: Session) -> Iterator[Problem]:
    yield from setup.problems(session.place, session.config)
    if session.shared.value("PRAGMA quick_check") != "ok":
        yield "The SQLite state is corrupt.", "Run `zeref rebuild`."
    for fault in freshness.faults(session):
        cause, _, fix = fault.rpartition(". ")
        yield f"{cause}.", fix
    for path in freshness.inbox_files(session, refused=True):
        yield f"{path} could not be taken.", "Its last line says why. Correct and rename it, or delete it."


def _has_search() -> bool:
    with closing(sqlite3.connect(":memory:")) as db:
        options = {option for (option,) in db.execute("PRAGMA compile_options")}
    return sqlite3.sqlite_version_info >= (3, 40) and "ENABLE_FTS5" in options
