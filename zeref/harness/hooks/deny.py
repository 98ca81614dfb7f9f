"""The calls that a hook turns back, and the right way that it names. It backs up a convention, and is no sandbox."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from zeref.project import git
from zeref.project.locate import Place
from zeref.project.trust import settings_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from zeref.harness.hooks.shell_writes import Effects

_HISTORY = (
    "Zeref's history is written only through its guards, and never changed or deleted. To record something, use "
    "`zeref remember` or the remember tool. To replace a claim, add --supersedes ID. To erase one, ask a person."
)
_CONFLICTS = (
    "Only a person rules on a conflict, so an agent does not change CONFLICTS.md. Show the user both sides and ask "
    "them to tick a box there. Until then the stored claim stands, and other work can go on."
)
_GUARDED = {"audit": _HISTORY, "local": _HISTORY, "CONFLICTS.md": _CONFLICTS}
_PERSON = (
    "`zeref {}` needs a person, and --by is for a person to type. Tell the user what you would run and why, and let "
    "them run it in their own terminal. Other work can go on."
)
_RULING_CODE = r"(?s)\A(?=.*\bzeref\b).*?\.(resolve|purge|retract|enforce|lift|edit|merge)\([^()]{0,300}\bby ?="
_VALUED = (
    *("--dir", "--by", "--reason", "--keep", "--allow", "--text", "--why", "--topic", "--kind", "--applies-to"),
    *("--forbid", "--forbid-command", "--forbid-dependency"),
)


def of_effects(place: Place, effects: Effects) -> str | None:
    for program, *arguments in effects.runs:
        if program == "zeref" and (name := _needing_a_person(arguments)):
            return _PERSON.format(name)
        if program.startswith("python") and (call := re.search(_RULING_CODE, " ".join(arguments))):
            return _PERSON.format(call[1])
    return of_writes(place, effects.written, effects.removed)


def of_writes(place: Place, written: Iterable[str], removed: Iterable[str] = ()) -> str | None:
    """Removing a folder removes what is in it."""
    changes = [(_real(path), False) for path in written] + [(_real(path), True) for path in removed]
    if not changes:
        return None
    guarded = {os.path.join(place.folder_text, name): reason for name, reason in _GUARDED.items()}
    outside = {settings_path(place): _PERSON.format("trust")}
    if repository := git.repository(place.root_text):
        outside[os.path.join(repository.common_text, "zeref")] = _HISTORY
    for path, reason in (guarded | outside).items():
        real = _real(path)
        if any(one.startswith(real) or (whole and path in guarded and real.startswith(one)) for one, whole in changes):
            return reason
    return None


def _needing_a_person(arguments: list[str]) -> str | None:
    """Without --by, some commands do only what an agent may, and the command itself refuses the rest."""
    flags, operands, words = set(), [], iter(arguments)
    for word in words:
        if word.startswith("-"):
            flags.add(word.partition("=")[0])
        else:
            operands.append(word.lower())
        if word in _VALUED:
            next(words, None)
    if not operands or flags & {"-h", "--help"}:
        return None
    if "--by" in flags and operands[0] in ("retract", "classify", "enforce", "edit", "compare"):
        return f"{operands[0]} --by"
    asks_a_person = operands[0] == "triage" and "--json" not in flags
    return operands[0] if asks_a_person or operands[0] in ("resolve", "purge", "trust") else None


def _real(path: str) -> str:
    """Ends in a separator, so that prefixes are folders. Most disks ignore letter case."""
    return os.path.join(os.path.realpath(path), "").lower()
