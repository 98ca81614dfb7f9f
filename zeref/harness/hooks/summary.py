"""What a hook must know on every call, kept in one small file so that it need not open the state."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress

from zeref.project.files import write_atomic
from zeref.project.locate import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from zeref.harness.hooks.shell_writes import Effects
    from zeref.store.queries import State

_LAYOUT = 4
"""Raise it when `Summary` or `Check` changes."""


class Summary:
    def __init__(self, checks: list[Any], command_cues: list[str], paths: list[str]) -> None:
        self.checks = checks
        """The fields of each rule's `Check`."""
        self.command_cues = command_cues
        """Every command that breaks a rule holds one of these, in some letter case."""
        self.paths = paths
        """A claim can only be about a file at or under one of these. The empty path is the project's root."""

    def may_forbid(self, effects: Effects) -> bool:
        if effects.contents or effects.patches or effects.written or effects.removed:
            return True
        lines = [" ".join(words).casefold() for _, words in effects.invocations]
        return any(cue in line for line in lines for cue in self.command_cues)

    def may_concern(self, place: Place, name: str) -> bool:
        from zeref.project.renames import former_names

        if ":" in name or any(not path or f"{name}/".startswith(f"{path}/") for path in self.paths):
            return True
        return bool(former_names(place, name, self.paths))


def summary_of(state: State) -> Summary:
    from zeref.rules.checks import checks_in
    from zeref.rules.dependencies import INSTALLING

    checks = checks_in(state)
    cues = {cue for check in checks for some in check.forbid_command.values() for cue in some}
    if any(check.forbid_dependency for check in checks):
        cues.update(INSTALLING)
    return Summary(checks, sorted(cues), state.links.reached_paths())


def load_summary(place: Place, stamp: str | None, ask_the_state: Callable[[], Summary | None]) -> Summary:
    """There are no rules while the state cannot answer, as in a fresh clone."""
    with suppress(OSError, ValueError, KeyError, TypeError), open(place.hook_summary_text, "rb") as file:
        kept = json.loads(file.read())
        if stamp is not None and kept["stamp"] == [_LAYOUT, stamp]:
            return Summary(list(kept["checks"]), list(kept["command_cues"]), list(kept["paths"]))
    summary = ask_the_state()
    if summary is not None and stamp is not None:
        with suppress(OSError):
            write_atomic(place.hook_summary_text, json.dumps({"stamp": [_LAYOUT, stamp], **vars(summary)}).encode())
    return summary or Summary([], [], [""])
