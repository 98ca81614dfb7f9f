"""What hooks know of one session: claim ids and a few flags, never text. It is a cache, under `state/sessions/`."""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress

from zeref.project.locate import Place
from zeref.project.paths import read_bytes

MAX_SESSIONS = 200
MAX_BYTES = 200_000
NEAR = "near:"
"""Starts the mark that lists the passages of the past that are near the last prompt."""


def waiting_mark(name: str) -> str:
    """Says that claims about a file have been held back until an edit fits them."""
    return f"waiting:{zlib.crc32(os.fsencode(name)):08x}"


class Marks:
    """Hooks of one session run side by side, so lines are only appended, and the first to write a mark owns it."""

    def __init__(self, place: Place, *key: str) -> None:
        joined = "\0".join(key).encode()
        self._folder = os.path.join(place.state_text, "sessions")
        self._path = os.path.join(self._folder, f"{zlib.crc32(joined):08x}{zlib.adler32(joined):08x}")
        self.owners = self._read()

    def __contains__(self, mark: str) -> bool:
        return mark in self.owners

    def last(self, prefix: str) -> str:
        """What follows `prefix` in the newest mark that starts with it."""
        return next((mark.removeprefix(prefix) for mark in reversed(self.owners) if mark.startswith(prefix)), "")

    def claim(self, marks: Iterable[str]) -> set[str]:
        """Set marks, and return those that were new. Where nothing can be written, all count as new."""
        new, token = [mark for mark in marks if mark not in self.owners], os.urandom(3).hex()
        if new:
            with suppress(OSError):
                self._make_room()
                with open(self._path, "ab", buffering=0) as file:
                    file.write("".join(f"{mark} {token}\n" for mark in new).encode())
            self.owners = self.owners | dict.fromkeys(new, token) | self._read()
        return {mark for mark in new if self.owners[mark] == token}

    def clear(self) -> None:
        self.owners = {}
        with suppress(OSError):
            os.unlink(self._path)

    def _read(self) -> dict[str, str]:
        owners: dict[str, str] = {}
        with suppress(OSError):
            for line in read_bytes(self._path).decode(errors="replace").splitlines():
                mark, _, token = line.partition(" ")
                owners.setdefault(mark, token)
        return owners

    def _make_room(self) -> None:
        if os.path.exists(self._path):
            if os.path.getsize(self._path) > MAX_BYTES:
                self.clear()
            return
        os.makedirs(self._folder, exist_ok=True)
        if len(paths := list(os.scandir(self._folder))) >= MAX_SESSIONS:
            for path in sorted(paths, key=os.path.getmtime)[: len(paths) - MAX_SESSIONS // 2]:
                with suppress(FileNotFoundError):
                    os.unlink(path)
