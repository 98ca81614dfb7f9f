"""Where each harness keeps its conversations, and which of them are this project's."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from zeref.project import git
from zeref.project.files import file_stamp

_SUFFIXES = (".jsonl", ".json", ".md", ".db")
_CLAUDE_NAME_LENGTH = 200
"""Claude Code cuts a longer name of a folder, and adds a hash."""


class Transcript(NamedTuple):
    path: str
    stamp: str
    """Changes when the conversation does."""
    is_ours: bool = False
    """Whether it is known to be this project's. Otherwise the folder that it names decides."""
    session: str = ""
    """Which conversation of a database."""

    @property
    def name(self) -> str:
        return ascii(self.path + self.session)  # A path need not be valid UTF-8.


class Roots:
    """The folders that are this project: its root in each worktree."""

    def __init__(self, root: Path, remembered: Iterable[str]) -> None:
        """`remembered` are roots from earlier runs. A worktree's conversations outlive it."""
        found = {str(root), *remembered}
        if repository := git.repository(root):
            tops = [repository.common.parent] if repository.common.name == ".git" else []
            for link in repository.common.glob("worktrees/*/gitdir"):
                tops.append((link.parent / link.read_text("utf-8", "replace").strip()).resolve().parent)
            found |= {str(top / root.relative_to(repository.top)) for top in tops}
        self.folders = sorted(found, key=lambda folder: (-len(folder), folder))
        self._repository = repository and repository.common.resolve()

    def hold(self, folder: str) -> bool:
        """Whether a folder lies in the project, and not in another repository inside it."""
        if not os.path.isabs(folder) or "\0" in folder or self.name_of(real := os.path.realpath(folder)) is None:
            return False
        inner = git.repository(Path(real))
        return not inner or inner.common.resolve() == self._repository or not os.path.exists(real)

    def name_of(self, path: str) -> str | None:
        """The project's own name for an absolute path that lies in it."""
        return next((name for folder in self.folders if (name := name_under(folder, path)) is not None), None)


def name_under(folder: str, path: str) -> str | None:
    is_under = os.path.join(path, "").startswith(os.path.join(folder, ""))
    return path[len(folder) + 1 :].replace(os.sep, "/") if is_under else None


def in_harness_folders(roots: Roots) -> Iterator[Transcript]:
    claude = _home("CLAUDE_CONFIG_DIR", "~/.claude") / "projects"
    names = tuple(re.sub("[^A-Za-z0-9]", "-", folder)[:_CLAUDE_NAME_LENGTH] for folder in roots.folders)
    for folder in _entries(claude):
        if folder.name.startswith(names):
            yield from _transcripts((entry.path for entry in _entries(folder.path)), ".jsonl")
    yield from _transcripts(_files_under(_home("CODEX_HOME", "~/.codex") / "sessions"), ".jsonl")
    yield from _transcripts(_files_under(_home("CODEX_HOME", "~/.codex") / "archived_sessions"), ".jsonl")
    copilot = _entries(_home("COPILOT_HOME", "~/.copilot") / "session-state")
    yield from _transcripts((os.path.join(entry.path, "events.jsonl") for entry in copilot), ".jsonl")
    for folder in _entries(_home("GEMINI_CLI_HOME", "~") / ".gemini" / "tmp"):
        if _is_geminis_folder_for(roots, Path(folder.path)):
            chats = (entry.path for entry in _entries(Path(folder.path, "chats")))
            yield from _transcripts(chats, ".jsonl", ".json", is_ours=True)
    database = _home("XDG_DATA_HOME", "~/.local/share") / "opencode" / "opencode.db"
    if database.is_file():
        yield from _in_database(str(database), roots)
    for root in roots.folders:
        # A commit could aim a link at any file.
        history = os.path.join(root, ".specstory", "history")
        pages = (entry.path for entry in _entries(history) if os.path.realpath(entry.path) == entry.path)
        yield from _transcripts(pages, ".md", is_ours=True)


def named(paths: Iterable[str], roots: Roots) -> Iterator[Transcript]:
    """The files that a person named, and those in the folders. A database holds other projects too."""
    for path in paths:
        files = [one for one in _files_under(path) if one.endswith(_SUFFIXES)] if os.path.isdir(path) else [path]
        for file in files:
            yield from _in_database(file, roots) if file.endswith(".db") else _transcripts([file], "", is_ours=True)


def _home(variable: str, default: str) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _files_under(folder: str | Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        yield from (path for name in names if os.path.isfile(path := os.path.join(parent, name)))


def _transcripts(paths: Iterable[str], *suffixes: str, is_ours: bool = False) -> Iterator[Transcript]:
    for path in paths:
        if path.endswith(suffixes) and (stamp := file_stamp(path)):
            yield Transcript(path, stamp, is_ours)


def _is_geminis_folder_for(roots: Roots, folder: Path) -> bool:
    """Older releases name the folder by the hash of the project's root."""
    try:
        return roots.hold((folder / ".project_root").read_text("utf-8", "replace").strip())
    except OSError:
        from hashlib import sha256

        return any(sha256(os.fsencode(root)).hexdigest() == folder.name for root in roots.folders)


def _in_database(path: str, roots: Roots) -> Iterator[Transcript]:
    import sqlite3

    from zeref.past.transcripts import opencode

    try:
        sessions = opencode.sessions(path)
    except sqlite3.Error:
        yield from _transcripts([path], "")  # It is then counted as a file in no known format.
        return
    ours = set(filter(roots.hold, {folder for _, folder, _ in sessions}))
    yield from (Transcript(path, stamp, True, session) for session, folder, stamp in sessions if folder in ours)
