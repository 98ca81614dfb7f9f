"""Planning a change to a claim's rule."""

from dataclasses import replace

from zeref.guards import gate
from zeref.guards.privacy import Scanner
from zeref.model.claims import BINDING, Claim
from zeref.model.errors import InputError, RefusedError
from zeref.model.events import Amended
from zeref.model.rules import RULE_LISTS, Rule, checks_nothing
from zeref.model.times import now
from zeref.project import scope
from zeref.rules import patterns
from zeref.write.changes import Change, change_to

MAX_ENTRIES = 20
"""In each list of a rule."""


def admitted(claim: Claim, rule: Rule, scanner: Scanner) -> Rule:
    """The rule, if it can work and may be stored. It is not approved by anyone yet."""
    if not claim.binding:
        raise InputError(f"{claim.id} is a {claim.kind}.", f"Only these kinds carry a rule: {', '.join(BINDING)}.")
    if checks_nothing(rule):
        hint = "Give --forbid, --forbid-command, --forbid-dependency or --read-only."
        raise InputError(f"{claim.id} has no rule yet.", hint)
    if rule.read_only and not (claim.applies_to or rule.within):
        hint = "Name its files with --applies-to GLOB."
        raise InputError(f"{claim.id} applies everywhere, so --read-only would stop every edit.", hint)
    for name in RULE_LISTS:
        _admit_entries(name, getattr(rule, name), scanner)
    for pattern in (*rule.forbid, *rule.forbid_command):
        _require_usable(pattern)
    if not all(map(scope.is_readable, rule.within)) or not scope.can_overlap(rule.within, claim.applies_to):
        hint = "Give a glob, as in .gitignore, for some of the files that the claim applies to."
        raise InputError("--applies-to names no file of the claim's.", hint)
    return replace(rule, approved_by=None)


def setting(claim: Claim, rule: Rule, by: str | None) -> list[Change]:
    if rule == claim.rule:
        return []
    return [change_to(claim, Amended(claim=claim.id, rule=rule, privacy=claim.privacy, by=by, at=now()))]


def _admit_entries(name: str, entries: tuple[str, ...], scanner: Scanner) -> None:
    """A pattern with a placeholder in it would match something else, so personal data is refused and not replaced."""
    if len(entries) > MAX_ENTRIES or not all(entry.strip() for entry in entries):
        raise InputError(f'"{name}" has a blank entry, or over {MAX_ENTRIES}.', "Give fewer, and none that is blank.")
    for entry in entries:
        if scanner.scrub(entry) != entry:
            raise RefusedError(f'"{name}" holds a credential or personal data.', "Match its shape, and not the value.")
        gate.admit_remark(None, entry, scanner)


def _require_usable(pattern: str) -> None:
    if fault := patterns.fault_in(pattern):
        raise InputError(f"A pattern {fault}.", r"Write a simpler one, with a \ before each literal ( [ . * + or ?.")
    if patterns.search(pattern, ""):
        raise InputError("A pattern matches an empty line, and so nearly every line.", "Give one that needs some text.")
