"""Holding one tool call against the rules, and what the model is told when it breaks one."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from zeref.harness.hooks import edits
from zeref.harness.hooks.payload import Event
from zeref.rules.changes import between
from zeref.rules.checks import Check
from zeref.rules.judge import Finding, Judge, what_breaks_it

if TYPE_CHECKING:
    from zeref.harness.hooks.shell_writes import Effects

Names = Callable[[list[str]], list[str]]
"""Gives the project's own names for those of some paths that lie in it."""
_SECONDS_OF_A_PATTERN = 0.3
_QUOTED = 3
_ASK = (
    "Do it another way. If you think that the rule is wrong, or that this is an exception, stop and ask a person: "
    "only they change a rule or add an exception."
)


def judge(
    cached: Sequence[Any], event: Event, effects: "Effects | None", names: Names, memory_folder: str
) -> list[Finding]:
    checks = [Check._make(fields) for fields in cached]
    of_rules = Judge(checks, _SECONDS_OF_A_PATTERN)
    planned = edits.of_shell(effects) if effects else edits.of_tool(event)
    inside = [edit for edit in planned if names([edit.path])]
    changes = [
        between(name, before, after)
        for path, (before, after) in edits.versions(inside).items()
        for name in names([path])
        if not name.startswith(f"{memory_folder}/")
    ]
    findings = list(of_rules.files(changes))
    if effects and any(check.forbid_command or check.forbid_dependency for check in checks):
        findings += _of_commands(of_rules, effects, names)
    return findings


def denial(findings: Sequence[Finding]) -> str | None:
    active = _first_of_each([finding for finding in findings if finding.check.active])
    if not active:
        return None
    reasons = [f"{_this(finding)}\nThat breaks the project's rule {stated(finding.check)}" for finding in active]
    return "\n".join([*reasons, _ASK])


def warnings(cached: Sequence[Any], claim_ids: Collection[str]) -> list[str]:
    advice = "Its rule is only proposed, so nothing was stopped. Follow it, or tell the user why not."
    checks = [check for check in map(Check._make, cached) if check.claim in claim_ids]
    return [f"This change goes against {stated(check)} {advice}" for check in checks[:_QUOTED]]


def stated(check: Check) -> str:
    why = f' Why: "{_one_line(check.why)}".' if check.why else ""
    return f'{check.claim}: "{_one_line(check.text)}".{why}'


def _of_commands(of_rules: Judge, effects: "Effects", names: Names) -> Iterator[Finding]:
    for folder, words in effects.invocations:
        places = names([os.path.join(folder, word) for word in ["*", *words[1:]] if not word.startswith("-")])
        yield from of_rules.command(words, places)


def _this(finding: Finding) -> str:
    where = f"In {finding.file}, this" if finding.file else "This"
    return _one_line(f"{where} call {what_breaks_it(finding)}")


def _first_of_each(findings: Sequence[Finding]) -> list[Finding]:
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.check.claim, finding)
    return list(first.values())[:_QUOTED]


def _one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
