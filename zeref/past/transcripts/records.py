"""The one shape that every reader gives, and what the readers share."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import IO, Any, NamedTuple

from zeref.model.claims import Json

MAX_RECORD_BYTES = 16 * 2**20
"""A longer line is an image or a tool's output. It is skipped, and counted."""
MISSHAPEN = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)
"""What reading a record raises when it does not have the shape that its reader knows."""
_EDITING = re.compile("(?i)edit|write|replace|create|patch")
_PATH_KEYS = ("file_path", "path", "filePath", "notebook_path")
_PATCHED = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: *(.+)")


class Turn(NamedTuple):
    by_person: bool
    at: str
    """In UTC, as `datetime.isoformat` spells it."""
    text: str = ""
    edited: tuple[str, ...] = ()
    calls: int = 0
    """How many tools the agent called."""


@dataclass
class Conversation:
    harness: str
    session: str = ""
    folder: str = ""
    """Where the agent was started."""
    turns: list[Turn] = field(default_factory=list)
    skipped: int = 0
    """How many records were of an unknown type or shape."""

    def add_words(self, at: str | float, text: str, *, by_person: bool) -> None:
        if text.strip():
            self.turns.append(Turn(by_person, _utc(at), text))

    def add_call(self, at: str | float, tool: str, arguments: Any) -> None:
        self.turns.append(Turn(False, _utc(at), edited=_edited(arguments) if _EDITING.search(tool) else (), calls=1))

    def take(self, record: Any, reader: Callable[["Conversation", Json], bool]) -> None:
        """`reader` adds what a record holds, and returns whether it knows the record's type."""
        try:
            self.skipped += not reader(self, record)
        except MISSHAPEN:
            self.skipped += 1


def json_lines(file: IO[bytes]) -> Iterator[Any]:
    """None for a line that cannot be read. A last line that the harness is still writing is passed over."""
    while line := file.readline(MAX_RECORD_BYTES):
        if len(line) == MAX_RECORD_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(MAX_RECORD_BYTES)
            yield None
        elif not line.isspace():
            try:
                yield json.loads(line.decode(errors="replace").removeprefix("\ufeff"))
            except (ValueError, RecursionError):
                if line.endswith(b"\n"):
                    yield None


def _utc(at: str | float) -> str:
    """From ISO 8601, or from milliseconds since 1970."""
    moment = datetime.fromisoformat(at) if isinstance(at, str) else datetime.fromtimestamp(at / 1000, UTC)
    return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()


def _edited(arguments: Any) -> tuple[str, ...]:
    if isinstance(arguments, str):
        return tuple(path.strip() for path in _PATCHED.findall(arguments))
    paths = tuple(path for key in _PATH_KEYS if isinstance(path := arguments.get(key), str))
    return paths or _edited(str(arguments.get("patchText") or arguments.get("input") or ""))
