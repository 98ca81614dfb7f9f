"""`zeref hook`: one payload in, at most one reply out, and exit 0 whatever happens.

A harness waits for this on every tool call, so each step imports only what it needs. The way to a denial, to
silence and to the committed `hot.md` needs no library and no state. The modules on that way do not even import
`typing` or `pathlib`, each of which would add a sixth to the wait.
"""

from __future__ import annotations

import codecs
import json
import os
import sys
from contextlib import suppress

from zeref.harness.connect import catalog
from zeref.harness.hooks import failures
from zeref.harness.hooks.hook import Hook
from zeref.harness.hooks.payload import event_name, working_folder
from zeref.model.errors import InputError, ZerefError
from zeref.project.locate import Place, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from zeref.model.claims import Json


def run(harness: str, folder: str | None = None) -> None:
    place, payload, reply = None, None, ""
    try:
        data = sys.stdin.buffer.read() if sys.stdin and not sys.stdin.isatty() else b""
        payload = _parsed(data)
        if place := _place(folder, working_folder(payload or {})):
            if payload is None:
                raise InputError("Its input was not a JSON object.", "Check the hook's command in the harness.")
            reply = Hook(place, catalog.load(harness.lower(), place), payload).reply()
    except Exception as error:
        failures.record(place, harness, error)
    try:
        sys.stdout.buffer.write((reply or _idle_reply(harness, place, payload or {})).encode(errors="replace"))
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(0)  # Flushing again at exit would fail, and change the exit code.
    except Exception as error:
        failures.record(place, harness, error)


def _idle_reply(harness: str, place: Place | None, payload: Json) -> str:
    """Cursor takes an empty reply to some events as invalid, so it gets one even after a failure or with no memory."""
    with suppress(ZerefError):
        hooks = catalog.load(harness.lower(), place).get("hooks", {})
        if idle := hooks.get("idle", {}).get(event_name(payload, hooks)):
            return json.dumps(idle)
    return ""


def _parsed(data: bytes) -> Json | None:
    try:
        payload = json.loads(data.removeprefix(codecs.BOM_UTF8).decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


def _place(folder: str | None, cwd: str) -> Place | None:
    """A user's own hooks run in every project, and most have no memory."""
    for start in (cwd, None):
        with suppress(ZerefError):
            return locate(folder, start)
    return None
