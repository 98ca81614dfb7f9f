"""The rules, kept in one small file, so that a hook can judge a call without opening the state."""

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from zeref.history import changes
from zeref.history.locations import Roots
from zeref.project.files import file_stamp, write_atomic
from zeref.project.locate import Place

if TYPE_CHECKING:
    from zeref.rules.checks import Check

_LAYOUT = 1
"""Raise it when `Check` changes."""


def load(place: Place, ask_the_state: Callable[[], "list[Check] | None"], *, include_local: bool) -> list[Any]:
    """The fields of each check. There are none while the state cannot answer, as in a fresh clone."""
    stamp = _stamp(place, include_local)
    with suppress(OSError, ValueError, KeyError, TypeError), open(place.rule_cache, "rb") as file:
        cached = json.loads(file.read())
        if stamp is not None and cached["stamp"] == stamp:
            return list(cached["checks"])
    checks = ask_the_state()
    if checks is not None and stamp is not None:
        with suppress(OSError):
            write_atomic(place.rule_cache, json.dumps({"stamp": stamp, "checks": checks}).encode())
    return checks or []


def _stamp(place: Place, include_local: bool) -> int | None:
    """Changes with the history and the settings. None while a change is so fresh that it could hide another."""
    folders = changes.folder_stamps(Roots(place, local_only=False))
    if changes.TOO_FRESH in folders.values():
        return None
    settings = file_stamp(os.path.join(place.folder, "config.yaml"))
    return zlib.crc32(ascii([_LAYOUT, include_local, settings, sorted(folders.items())]).encode())
