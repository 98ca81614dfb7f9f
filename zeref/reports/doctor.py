"""`doctor`: faults in the set-up, each with its fix. It changes no tracked file."""

import shlex
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from zeref.history.locations import home_in_git
from zeref.project import git, setup
from zeref.project.config import Config
from zeref.project.locate import Place, is_memory
from zeref.store import database
from zeref.store.store import Store
from zeref.sync import inbox_files, loading

Problem = tuple[str, str]
"""A fault, and its fix."""


def in_sqlite() -> Iterator[Problem]:
    if not database.can_search():
        yield f"SQLite {sqlite3.sqlite_version} is too old, or lacks FTS5.", "Use a Python with SQLite 3.40 or newer."


def in_git(place: Place) -> Iterator[Problem]:
    repository = git.repository(place.root)
    if not shutil.which("git"):
        yield "git is not on PATH.", "Install git: evidence, authors and `diff` need it."
    elif not repository:
        yield "The project is not a git repository, so its memory is neither shared nor backed up.", "Run: git init"
    else:
        yield from _local_history_left_behind(place, repository)


def in_memory_folder(store: Store, place: Place, config: Config) -> Iterator[Problem]:
    yield from setup.problems(place, config)
    if not store.is_sound():
        yield "The SQLite state is corrupt.", "Run `zeref rebuild`."
    for fault in loading.faults(store):
        cause, _, fix = fault.rpartition(". ")
        yield f"{cause}.", fix
    for path in inbox_files.refused(place):
        yield f"{path} could not be taken.", "Its last line says why. Correct and rename it, or delete it."


def _local_history_left_behind(place: Place, repository: git.Repository) -> Iterator[Problem]:
    """Local history is filed under the memory's path, so it stays behind when the project is moved.

    It is not moved unasked, because other branches and worktrees may still have the project at its old path.
    """
    new_home = Path(home_in_git(repository, place.folder))
    own_files = {path.name for path in new_home.rglob("*.jsonl")}
    for old_folder in _earlier_folders(place, repository):
        old_home = Path(home_in_git(repository, old_folder))
        if is_memory(old_folder) or own_files.issuperset(path.name for path in old_home.rglob("*.jsonl")):
            continue
        old_name = old_folder.relative_to(repository.top).as_posix()
        source, target = shlex.quote(f"{old_home}/."), shlex.quote(str(new_home))
        yield (
            f"This memory was moved from {old_name}, and its local claims stayed behind.",
            f"Run: mkdir -p {target} && cp -R {source} {target}",
        )


def _earlier_folders(place: Place, repository: git.Repository) -> set[Path]:
    """Where `config.yaml` was in the commits that led here, or was until a move that is not committed yet."""
    moved_away = git.run(repository.top, "diff", "-z", "--name-only", "--no-renames", "--diff-filter=D", "HEAD")
    committed = git.run(place.folder, "log", "-z", "--follow", "--name-only", "--format=", "--", "config.yaml")
    names = ((moved_away or b"") + (committed or b"")).decode(errors="replace").split("\0")
    return {(repository.top / name).parent for name in names if name.endswith("memory/config.yaml")}
