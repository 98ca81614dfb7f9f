"""Where an agent's own work begins. What people leave uncommitted between its turns is not its change."""

import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress

from zeref.harness.hooks.session_state import Marks
from zeref.project import git

_CLOCK_TICK = 0.01
"""A file's time can lag the clock by this many seconds."""
_LARGEST_FILE = 5_000_000


class Turn:
    def __init__(self, marks: Marks) -> None:
        self._marks = marks

    @property
    def began(self) -> float:
        """Zero before the session's first event."""
        return float(self._marks.last("turn:") or 0)

    @property
    def has_acted(self) -> bool:
        return f"acted:{self.began}" in self._marks

    @property
    def may_have_deleted(self) -> bool:
        return f"deleting:{self.began}" in self._marks

    def begin(self, seconds_ago: float = _CLOCK_TICK) -> None:
        self._marks.claim([f"turn:{time.time() - seconds_ago:.3f}"])

    def note_an_action(self, *, may_delete: bool) -> None:
        self._marks.claim([f"acted:{self.began}", *([f"deleting:{self.began}"] if may_delete else [])])

    def keep_as_found(self, root: str, names: Iterable[str]) -> None:
        """Have git store the files that may hold uncommitted work, before the agent first writes to them."""
        for name in names:
            if not self.as_found(name) and self._may_hold_earlier_work(root, name):
                from zeref.project.tree import is_secret_store

                blob = None if is_secret_store(name) else git.run(root, "hash-object", "-w", "--", name)
                if blob:
                    self._marks.claim([self._key(name) + blob.decode().strip()])

    def as_found(self, name: str) -> str:
        """Git's id for a file as the agent found it, if that was kept."""
        return self._marks.last(self._key(name))

    def _key(self, name: str) -> str:
        return f"found:{self.began}:{zlib.crc32(os.fsencode(name)):08x}:"

    def _may_hold_earlier_work(self, root: str, name: str) -> bool:
        """Whether it was written after the last commit or checkout, and before this turn. That costs no process."""
        if repository := git.repository(root):
            with suppress(OSError, ValueError):
                head_moved = os.path.getmtime(os.path.join(repository.private_text, "logs", "HEAD"))
                status = os.stat(os.path.join(root, name))
                return head_moved <= status.st_mtime < self.began and status.st_size <= _LARGEST_FILE
        return False
