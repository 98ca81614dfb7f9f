"""What Zeref needs from git. The common questions are answered from its files, which costs no process."""

from __future__ import annotations

import os
import time
import zlib

from zeref.project.files import file_stamp
from zeref.project.paths import AnyPath, as_path, read_bytes, upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path


class Repository:
    def __init__(self, top: str, private: str, common: str) -> None:
        self.top_text = top
        self.private_text = private
        self.common_text = common

    @property
    def top(self) -> Path:
        """The root of the working tree."""
        return as_path(self.top_text)

    @property
    def private(self) -> Path:
        """This worktree's own git directory."""
        return as_path(self.private_text)

    @property
    def common(self) -> Path:
        """The git directory that all worktrees share."""
        return as_path(self.common_text)


def repository(start: AnyPath) -> Repository | None:
    for top in upwards(start):
        marker = os.path.join(top, ".git")
        if os.path.isdir(marker):
            return Repository(top, marker, marker)
        if os.path.isfile(marker):
            private = os.path.realpath(os.path.join(top, _line(marker).removeprefix("gitdir:").strip()))
            common = os.path.realpath(os.path.join(private, _line(os.path.join(private, "commondir"))))
            return Repository(top, private, common)
    return None


def branch(start: AnyPath) -> str | None:
    """The branch that is checked out; None outside a repository and on a detached head."""
    found = repository(start)
    head = _line(os.path.join(found.private_text, "HEAD")) if found else ""
    if head.endswith("/.invalid"):  # The reftable format keeps HEAD elsewhere.
        return (run(start, "branch", "--show-current") or b"").decode(errors="replace").strip() or None
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None


def is_midway(start: Path) -> bool:
    """Whether a merge, a rebase or the like has stopped. Git then refuses to go on, or back, over changed files."""
    found, marks = repository(start), ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
    return bool(found and any((found.private / mark).exists() for mark in marks))


def has_stash(start: Path) -> bool:
    found = repository(start)
    return bool(found and (found.common / "logs" / "refs" / "stash").exists())


def user_name(start: Path) -> str | None:
    name = os.environ.get("GIT_AUTHOR_NAME") or (run(start, "config", "user.name") or b"").decode(errors="replace")
    return name.strip() or None


def settings_stamp(start: Path) -> str:
    """Changes when git's settings may have. Files that they include are not followed, so it also changes hourly."""
    found, home = repository(start), os.path.expanduser("~")
    own = [found.common / "config", found.private / "config.worktree"] if found else []
    users = [f"{home}/.gitconfig", f"{os.environ.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config"]
    files = [*own, *users, os.environ.get("GIT_CONFIG_GLOBAL", "")]
    variables = sorted(item for item in os.environ.items() if item[0].startswith(("GIT_CONFIG", "GIT_AUTHOR_NAME")))
    digest = zlib.crc32(ascii([home, variables, *(file_stamp(str(file)) for file in files)]).encode())
    return f"{digest} {time.time() // 3600}"


def run(folder: AnyPath, *arguments: str, stdin: bytes = b"", index: Path | None = None) -> bytes | None:
    """The output of a git command; None if it fails, or git is not installed. `index` stands in for git's own."""
    import subprocess

    command = ["git", *arguments]
    variables = os.environ | {"GIT_INDEX_FILE": str(index)} if index else None
    try:
        done = subprocess.run(command, cwd=folder, input=stdin, env=variables, capture_output=True, check=False)
    except (OSError, ValueError):
        return None
    return done.stdout if done.returncode == 0 else None


def _line(path: AnyPath) -> str:
    try:
        return read_bytes(path).decode(errors="replace").strip()
    except OSError:
        return ""
