"""One session's log. A step is the events that belong together, such as a reply and the results of its calls."""

import hashlib
import json
import re
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from zeref.context.engine import extracts
from zeref.evidence import raw
from zeref.guards.privacy import Scanner
from zeref.model.budgets import tokens
from zeref.model.claims import Json
from zeref.model.errors import InputError, ZerefError
from zeref.model.requests import clean
from zeref.project.locate import Place
from zeref.raw.index import Store, sessions
from zeref.raw.masking import clip, mask

LONG_ARGUMENTS = 200
_READS = {"read", "cat", "view", "ls", "list", "glob", "grep", "find", "search", "stat"}
_WRITES = {"write", "edit", "patch", "replace", "create", "delete", "remove", "append", "insert"}
_PATHS = ("path", "file_path", "file", "filename")


class Event(NamedTuple):
    kind: str
    """`memory`, `goal`, `failure`, `user`, `assistant`, `tool`, `task`, `outcome`; or, when the caller's history
    has changed, `rewind`, or `trim` if the goal stays."""
    ref: str = ""
    size: int = 0
    """Of the text behind `ref`, in tokens."""
    extract: str = ""
    name: str = ""
    arguments: Json = {}  # noqa: RUF012
    call: str = ""
    """The name and arguments on one short line."""
    resource: str = ""
    """A later event with the same resource supersedes this one."""
    reproducible: bool = False
    path: str = ""
    writes: bool = False
    closes: int = 0
    """The step that opened the task, in its outcome."""
    agent: bool = False
    turn: str = ""
    """The digest of the caller's conversation up to here, if the event came from one."""
    attachments: int = 0
    native: int = 0
    """Tokens of the reply as its provider sent it."""
    after: str | None = None
    """For a reply with thinking: the stamp of the window that it answers, which is the only one it is valid after."""


class Log:
    """A step lies in a lane: 0 for the main agent, or else the step that opened its sub-agent's task."""

    def __init__(self, place: Place, tenant: str, session: str, scanner: Scanner) -> None:
        self._path = sessions(place) / f"{digest([tenant, session])}.db"
        self._lock = threading.RLock()
        self.extractors: list[extracts.Extractor] = []
        with self.held():
            self.store = Store(place, self._path, scanner)
            self.store.db.execute("CREATE TABLE IF NOT EXISTS steps (n INTEGER PRIMARY KEY, lane, shared, events)")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Sub-agents may be threads, and they share one connection."""
        try:
            with self._lock:
                yield
        except (OSError, sqlite3.Error) as error:
            raise ZerefError(
                f"Cannot use {self._path}: {error}.", "Check that it is writable, and not closed."
            ) from error

    def append(self, lane: int, events: list[Event]) -> int:
        shared = events[0].kind == "failure" or (not lane and events[0].kind in ("memory", "goal"))
        body = json.dumps([event._asdict() for event in events])
        return self.store.db.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?)", [lane, shared, body]).lastrowid or 0

    def since(self, step: int, lane: int) -> Iterator[tuple[int, list[Event]]]:
        """The later steps that a lane sees."""
        seen = "SELECT n, events FROM steps WHERE n > ? AND (? IN (lane, n) OR shared) ORDER BY n"
        for n, body in self.store.db.execute(seen, [step, lane]).fetchall():
            yield n, [Event(**fields) for fields in json.loads(body)]

    def refs(self) -> list[str]:
        """Every text of every lane, newest first."""
        return [ref for (ref,) in self.store.db.execute("SELECT ref FROM documents ORDER BY rowid DESC")]

    def ref_of(self, text: str) -> str:
        return raw.ref_of(mask(text, self.store.scanner).encode())

    def text(self, kind: str, text: str, **fields: Any) -> Event:
        """Store a text, and describe it as an event."""
        text = mask(text, self.store.scanner)
        ref = self.store.add(fields.get("call", kind), text.encode())
        event, own = Event(kind, ref, tokens(text), **fields), self.extractors if kind == "tool" else []
        short = extracts.extract(event.name, event.arguments, text, own)
        return event._replace(extract=short if short == text else mask(short, self.store.scanner))

    def tool(self, name: str, arguments: object, result: object, **fields: Any) -> Event:
        """Unless `fields` say otherwise, the words in a tool's name tell whether it reads or writes."""
        name = re.sub(r"[^A-Za-z0-9_-]", "_", mask(name, self.store.scanner))[:64] or "tool"
        if isinstance(arguments, str):  # As OpenAI's models give them.
            arguments = _as_arguments(arguments)
        written = mask(to_json(arguments if arguments is not None else {}), self.store.scanner)
        given = _as_arguments(written)
        call = f"{name} {clip(written, LONG_ARGUMENTS)}"
        if len(written.encode()) > LONG_ARGUMENTS:
            call += f" [r:{self.store.add(f'arguments of {name}', written.encode())}]"
        words = {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", name)}
        defaults = {
            "resource": digest([name, given]),
            "reproducible": bool(words & _READS) and not words & _WRITES,
            "path": next((str(given[key]).removeprefix("./") for key in _PATHS if key in given), ""),
            "writes": bool(words & _WRITES) and given.get("command") != "view",
        }
        result = result.decode(errors="replace") if isinstance(result, bytes) else result
        text = result if isinstance(result, str) else "" if result is None else to_json(result)
        return self.text("tool", text, name=name, arguments=given, call=call, **(defaults | fields))


def _as_arguments(written: str) -> Json:
    """Providers want an object of strict JSON, whatever was given."""
    try:
        value = json.loads(written, parse_constant=str)
    except (ValueError, RecursionError):
        value = written
    return value if isinstance(value, dict) else {"input": value}


def to_json(value: object) -> str:
    try:
        return clean(json.dumps(value, ensure_ascii=False, default=_plain))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"A value cannot be written as JSON ({type(error).__name__}).", "Pass it as text.") from None


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _plain(value: Any) -> object:
    if hasattr(value, "model_dump"):  # An object of an SDK, less what that SDK never sends back.
        unsent = getattr(value, "__api_exclude__", None)
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=unsent, warnings=False)
    return dict(value) if isinstance(value, Mapping) else list(value) if isinstance(value, Iterator) else str(value)
