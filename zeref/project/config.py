"""`config.yaml`. Its checked form is cached, so that YAML is parsed only when the file has changed."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from zeref import __version__
from zeref.model.claims import FORMAT, Json
from zeref.model.errors import InputError, ZerefError
from zeref.model.requests import choice
from zeref.project.files import rewrite, write_atomic
from zeref.project.paths import AnyPath, read_bytes
from zeref.text.encoding import decode

if TYPE_CHECKING:
    from pathlib import Path

MODES = ("abstract", "exact", "local-only")
VIEW_MODES = ("committed", "ignored", "default-branch")
BUDGETS = {"hot": 1000, "index": 1500, "section": 1500, "recall": 1500, "handoff": 2000}
LEXICON_KEYS = ("alternatives", "synonyms", "opposites")
SMALLEST_BUDGET = 200
TEMPLATE = """\
# Zeref's settings for this project, shared through git.
format: {format}

# abstract: personal data becomes placeholders. exact: it is kept.
# local-only: nothing goes to git, handoffs, exports or the network.
privacy: {privacy}

# committed: the Markdown views are in git. ignored: each clone renders its own.
# default-branch: they are in git, and change only on the default branch, so that pull requests do not conflict.
views: {views}

# In tokens.
# budgets: {{hot: 1000, index: 1500, section: 1500, recall: 1500, handoff: 2000}}

# Regular expressions: `credentials` are refused, `personal` are replaced, `allow` are left alone.
# redaction:
#   credentials: {{deploy key: 'dk_[0-9a-f]{{32}}'}}
#   personal: {{customer number: 'CUST-\\d{{6}}'}}
#   allow: ['support@example\\.com']

# Groups of words: products that do the same job, words that mean the same, and opposites.
# lexicon:
#   alternatives: [[LegacyQueue, NextQueue]]
#   synonyms: [[tenant, workspace]]
#   opposites: [[armed, disarmed]]
"""


class Config(NamedTuple):
    privacy: str = "abstract"
    views: str = "committed"
    budgets: Mapping[str, int] = BUDGETS
    credentials: Mapping[str, str] = {}
    personal: Mapping[str, str] = {}
    allow: Sequence[str] = ()
    lexicon: Mapping[str, Sequence[Sequence[str]]] = {}


def load(folder: AnyPath) -> Config:
    path, cache = os.path.join(folder, "config.yaml"), os.path.join(folder, "state", "config.json")
    data = read_bytes(path)
    key = [__version__, data.hex()]
    with suppress(OSError, ValueError, TypeError):
        cached_key, values = json.loads(read_bytes(cache))
        if cached_key == key:
            return Config(*values)
    from zeref.text.yaml import parse_mapping

    text = decode(data)
    try:
        if text is None:
            raise InputError("It is not a text file.", "Restore it from git.")
        config = _checked(parse_mapping(text))
    except InputError as error:
        raise ZerefError(f"Cannot use {path}: {error.message}", error.hint) from None
    with suppress(OSError):
        write_atomic(cache, json.dumps([key, config]).encode())
    return config


def update(folder: "Path", settings: Mapping[str, str]) -> None:
    """Change settings in the file, and keep its comments."""
    from zeref.text.yaml import with_values

    path = folder / "config.yaml"
    rewrite(path, with_values(decode(path.read_bytes()) or "", settings).encode())


def _checked(document: Json) -> Config:
    written = str(document.get("format", FORMAT)).removesuffix(".0")
    if written != str(FORMAT):
        newer = written.isdigit() and int(written) > FORMAT
        hint = "Upgrade Zeref; the memory was left alone." if newer else f"Write `format: {FORMAT}`."
        raise InputError(f"It is not in format {FORMAT}, which this Zeref reads.", hint)
    top = _section(document, "the file", ("format", "privacy", "views", "budgets", "redaction", "lexicon"))
    redaction = _section(top.get("redaction"), "redaction", ("credentials", "personal", "allow"))
    budgets = _section(top.get("budgets"), "budgets", tuple(BUDGETS))
    lexicon = _section(top.get("lexicon"), "lexicon", LEXICON_KEYS)
    return Config(
        privacy=choice("privacy", str(top.get("privacy", MODES[0])).replace("_", "-"), MODES),
        views=choice("views", str(top.get("views", VIEW_MODES[0])), VIEW_MODES),
        budgets=BUDGETS | {name: _budget(name, value) for name, value in budgets.items()},
        credentials=_named_patterns(redaction.get("credentials"), "credentials"),
        personal=_named_patterns(redaction.get("personal"), "personal"),
        allow=[_pattern(pattern, "allow") for pattern in _strings(redaction.get("allow"), "allow")],
        lexicon={name: [_strings(group, name) for group in _list(groups)] for name, groups in lexicon.items()},
    )


def _section(value: object, name: str, keys: Sequence[str]) -> Json:
    # An unknown key is an error: a misspelt `privacy` must not fall back to the default in silence.
    if not isinstance(value, dict | None):
        raise InputError(f"`{name}` must hold keys and values.", f"Its keys are: {', '.join(keys)}.")
    found = {key.lower(): item for key, item in (value or {}).items()}
    if unknown := sorted(set(found) - set(keys)):
        raise InputError(f"`{unknown[0][:20]}` is not a setting in {name}.", f"Its keys are: {', '.join(keys)}.")
    return found


def _budget(name: str, value: object) -> int:
    digits = "".join(str(value).replace(",", "").replace("_", "").split())
    if not digits.isdecimal() or len(digits) > 9 or int(digits) < SMALLEST_BUDGET:
        raise InputError(f"The budget `{name}` is not usable.", f"Give a whole number of {SMALLEST_BUDGET} or more.")
    return int(digits)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _strings(value: object, name: str) -> list[str]:
    if not all(isinstance(item, str) for item in _list(value)):
        raise InputError(f"`{name}` must hold plain strings.", "Put each one in single quotes.")
    return _list(value)


def _named_patterns(value: object, name: str) -> dict[str, str]:
    named = value if isinstance(value, dict) else {f"{name} {n}": item for n, item in enumerate(_list(value), 1)}
    patterns = _strings(list(named.values()), name)
    return {label: _pattern(pattern, name) for label, pattern in zip(named, patterns, strict=True)}


def _pattern(pattern: str, name: str) -> str:
    import regex

    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise InputError(f"A pattern under `{name}` is not a regular expression: {error}.", "Correct it.") from None
    return pattern
