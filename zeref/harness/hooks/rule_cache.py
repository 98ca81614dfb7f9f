"""The rules, kept in one small file, so that a hook can judge a call without opening the state."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from zeref.project.files import write_atomic
from zeref.project.locate import Place

if TYPE_CHECKING:
    from zeref.rules.checks import Check

_LAYOUT = 1
"""Raise it when `Check` changes."""


def load(place: Place, stamp: str | None, ask_the_state: Callable[[], "list[Check] | None"]) -> list[Any]:
    """The fields of each check. There are none while the state cannot answer, as in a fresh clone."""
    with suppress(OSError, ValueError, KeyError, TypeError), open(place.rule_cache, "rb") as file:
        cached = json.loads(file.read())
        if stamp is not None and cached["stamp"] == [_LAYOUT, stamp]:
            return list(cached["checks"])
    checks = ask_the_state()
    if checks is not None and stamp is not None:
        with suppress(OSError):
            write_atomic(place.rule_cache, json.dumps({"stamp": [_LAYOUT, stamp], "checks": checks}).encode())
    return checks or []
