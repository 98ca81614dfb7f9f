"""The memory's rules as they stand: what each matches today, which are broken, and which could be added."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from zeref.guards.privacy import Scanner
from zeref.model.claims import Claim, Json
from zeref.project import scope
from zeref.project.locate import Place
from zeref.rules import patterns
from zeref.rules.checks import check_of
from zeref.rules.judge import EXCEPTION, Finding
from zeref.rules.suggestions import suggested_rule
from zeref.rules.tree_matches import matches_today
from zeref.store.queries import State

_KINDS_THAT_FORBID = ("constraint", "decision", "lesson")
_LOOKED_AT = 5000
_MOST_SUGGESTIONS = 30
_EXAMPLES = 5


class RuleToday(NamedTuple):
    claim: Claim
    """With the rule, which may be only a suggestion."""
    matches: int
    """How many lines or files of the project it matches."""
    examples: Sequence[Finding]
    faults: Sequence[str]

    def to_json(self) -> Json:
        examples = [{"file": one.file, "line": one.line, "text": one.said} for one in self.examples]
        return self.claim.to_json() | {"matches": self.matches, "examples": examples, "faults": list(self.faults)}


def today(place: Place, claims: Sequence[Claim], scanner: Scanner) -> list[RuleToday]:
    matches = matches_today(place, [check_of(claim) for claim in claims]) if claims else {}
    found = []
    for claim in claims:
        own = [finding for finding in matches.get(claim.id, ()) if finding.kind != EXCEPTION]
        examples = [finding._replace(said=scanner.scrub(finding.said)) for finding in own[:_EXAMPLES]]
        found.append(RuleToday(claim, len(own), examples, list(faults_in(claim))))
    return found


def suggestions(state: State) -> list[Claim]:
    """The newest claims whose wording suggests a rule, each with that rule."""
    found = []
    for claim in state.newest(_KINDS_THAT_FORBID, _LOOKED_AT):
        rule = None if claim.rule else suggested_rule(claim)
        if rule and scope.can_overlap(rule.within, claim.applies_to):
            found.append(replace(claim, rule=rule))
    return found[:_MOST_SUGGESTIONS]


def faults_in(claim: Claim) -> Iterator[str]:
    """A sentence for each pattern that is broken or slow."""
    if claim.rule is None:
        return
    for pattern in (*claim.rule.forbid, *claim.rule.forbid_command):
        if fault := patterns.fault_in(pattern):
            yield f"A pattern in the rule of {claim.id} {fault}, so it blocks nothing."
