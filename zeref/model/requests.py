"""What callers ask for, checked once for every entry point."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from zeref.model.claims import GRADES, KINDS, PRIVACIES, SEVERITIES
from zeref.model.errors import InputError
from zeref.model.times import instant

if TYPE_CHECKING:
    from zeref.model.rules import Rule

Item = TypeVar("Item")
Result = TypeVar("Result")
COVERAGES = ("none", "partial", "direct")
_CHOICES = {"kind": KINDS, "grade": GRADES, "privacy": PRIVACIES, "severity": SEVERITIES, "minimum_coverage": COVERAGES}
_LISTS = ("evidence", "contradicts", "compatible", "applies_to")
_FLAGS = ("compare",)
_COUNTS = {"limit": 1, "max_tokens": 1, "reserve_tokens": 0}
_MOST = 10**9
_STRAY_BYTE = "(?<![\ud800-\udbff])[\udc80-\udcff]"
_TIMES = {"at": False, "expires": True, "as_of": True}  # Whether a bare date means the end of that day.


class Proposal(NamedTuple):
    """A claim that has not passed the guards yet."""

    text: str
    kind: str = "decision"
    why: str | None = None
    topic: str | None = None
    owner: str | None = None
    severity: str | None = None
    expires: str | None = None
    evidence: tuple[str, ...] = ()
    grade: str | None = None
    privacy: str = "private"
    by: str | None = None
    at: str | None = None
    session: str | None = None
    branch: str | None = None
    supersedes: str | None = None
    compare: bool = False
    contradicts: tuple[str, ...] = ()
    compatible: tuple[str, ...] = ()
    applies_to: tuple[str, ...] = ()
    context: str | None = None


class Query(NamedTuple):
    query: str = ""
    limit: int = 10
    max_tokens: int | None = None
    reserve_tokens: int = 0
    minimum_coverage: str = "none"
    as_of: str | None = None
    kind: str | None = None
    topic: str | None = None
    file: str | None = None


def parse_proposal(fields: Mapping[str, object]) -> Proposal:
    text = _mapping(fields, "text").get("text")
    if text is None or (isinstance(text, str) and not _visible(text)):
        raise InputError('The claim has no "text", or it is blank.', 'Say what to remember: {"text": "..."}.')
    for name in ("text", "why"):
        # How Python holds bytes of a command line that were not UTF-8. Replacing them would garble the claim.
        if isinstance(value := fields.get(name), str) and not value.isascii() and re.search(_STRAY_BYTE, value):
            raise InputError(f'"{name}" is not valid UTF-8.', "Send it as UTF-8.")
    return Proposal(**_checked(fields, Proposal._fields))  # type: ignore[arg-type]


def parse_query(fields: Mapping[str, object]) -> Query:
    if _mapping(fields, "query").get("query") is None and not fields.get("file"):
        raise InputError('There is no "query".', 'Say what to look for, {"query": "..."}, or name a "file".')
    return Query(**_checked(fields, Query._fields))  # type: ignore[arg-type]


def parse_rule(fields: Mapping[str, Any]) -> "Rule | None":
    """From the options of `enforce`. None if they give no check."""
    from zeref.model.rules import RULE_LISTS, Rule, checks_nothing

    lists = {name: tuple(dict.fromkeys(fields.get(name) or ())) for name in RULE_LISTS}
    lists["within"] = tuple(map(_from_the_root, fields.get("applies_to") or ()))
    if any(clean(entry) != entry.strip() for entries in lists.values() for entry in entries):
        raise InputError("A rule holds a line break, or bytes that are not UTF-8.", "A pattern matches one line.")
    rule = Rule(**lists, read_only=bool(fields.get("read_only")), approved_by=None)
    if checks_nothing(rule) and rule.within:
        raise InputError("--applies-to narrows a check, and there is none.", "Add --read-only, or a --forbid option.")
    return None if checks_nothing(rule) else rule


def each_line(step: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    """Take a step for each line of a batch. In a batch of several, an error names its line."""
    results = []
    for number, line in enumerate(batch, 1):
        try:
            results.append(step(line))
        except InputError as error:
            if len(batch) == 1:
                raise
            raise InputError(f"Line {number}: {error.message}", error.hint) from None
    return results


def choice(name: str, value: str, allowed: Collection[str]) -> str:
    """One of `allowed`, in whatever letter case it was typed."""
    if value.strip().lower() not in allowed:
        raise InputError(f'"{name}" has a value that Zeref does not know.', f"Use one of: {', '.join(allowed)}.")
    return value.strip().lower()


def clean(text: str) -> str:
    """Text that can be stored: plain line ends, no byte-order mark, and no half of a character."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd").strip()


def _from_the_root(glob: str) -> str:
    """A glob as people type it, with `./` or with Windows's slashes, in gitignore's own form."""
    if "/" not in glob:
        glob = glob.replace("\\", "/")
    if ".." in glob.split("/") or "\n" in glob:
        raise InputError('"applies_to" leaves the project.', "Give a glob from the project's root, such as src/**.")
    if glob in (".", "./", "/"):
        return "**"
    return glob.removeprefix(".") if glob.startswith("./") else glob


def _visible(text: str) -> bool:
    return any(character.isprintable() and not character.isspace() for character in text)


def _mapping(fields: object, key: str) -> Mapping[str, object]:
    if not isinstance(fields, Mapping):
        raise InputError("It is not a mapping.", f'Write it as {{"{key}": "..."}}.')
    return fields


def _spelt(value: object) -> object:
    """Python's own dates and paths stand for their text."""
    if isinstance(value, date):
        return value.isoformat()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _checked(fields: Mapping[str, object], known: Collection[str]) -> dict[str, object]:
    # A message names a field and never its value, which may be a credential.
    for name in fields:
        if name not in known:
            shown = f'"{name}"' if str(name).isidentifier() and len(name) < 20 else "One key"
            raise InputError(f"{shown} is not a field.", f"The fields are: {', '.join(known)}.")
    values = ((name, _value(name, value)) for name, value in fields.items() if value is not None)
    return {name: value for name, value in values if value != ""}


def _value(name: str, value: object) -> object:
    value = list(map(_spelt, value)) if isinstance(value, list | tuple) else _spelt(value)
    if name in _LISTS:
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
            raise InputError(f'"{name}" must be a list of strings.', 'Write it as ["...", "..."].')
        cleaned = filter(None, map(clean, items))
        return tuple(dict.fromkeys(map(_from_the_root, cleaned) if name == "applies_to" else cleaned))
    if name in _FLAGS:
        if not isinstance(value, bool):
            raise InputError(f'"{name}" must be true or false.', "Write it without quotes.")
        return value
    if name in _COUNTS:
        if type(value) is not int or not _COUNTS[name] <= value <= _MOST:
            raise InputError(f'"{name}" must be a whole number.', f"Give one from {_COUNTS[name]} to {_MOST:,}.")
        return value
    if not isinstance(value, str):
        raise InputError(f'"{name}" must be a string.', "Put it in double quotes.")
    text = clean(value)
    if text and name in _CHOICES:
        return choice(name, text, _CHOICES[name])
    return instant(text, name, end_of_day=_TIMES[name]) if text and name in _TIMES else text
