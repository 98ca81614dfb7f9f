"""The last failure of a hook, kept for `doctor`, since a hook itself must exit 0."""

import json
import sys
from contextlib import suppress

from zeref.model.errors import ZerefError
from zeref.project.files import write_atomic
from zeref.project.locate import Place

_NAME = "hook-failure.json"


def record(place: Place | None, harness: str, error: Exception) -> None:
    """Other errors' messages may quote the payload, so only their type is kept."""
    from zeref.model.times import now

    cause, fix = f"{type(error).__name__}.", "Run `zeref rebuild`."
    if isinstance(error, ZerefError):
        cause, fix = error.message, error.hint
    elif isinstance(error, ImportError):
        cause, fix = "Zeref's libraries were not installed yet.", "Run `zeref status` once."
    with suppress(OSError, ValueError):
        print(f"zeref hook: {cause} {fix}", file=sys.stderr)
        if place:
            fix += " This notice goes when the next session starts."
            failure = {"harness": harness[:40], "at": now(), "error": cause, "fix": fix}
            write_atomic(place.state / _NAME, json.dumps(failure).encode())


def last(place: Place) -> tuple[str, str] | None:
    """The fault and its fix."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        failure = json.loads((place.state / _NAME).read_bytes())
        return f"A {failure['harness']} hook failed at {failure['at']}: {failure['error']}", failure["fix"]
    return None


def forget(place: Place) -> None:
    with suppress(OSError):
        (place.state / _NAME).unlink()
