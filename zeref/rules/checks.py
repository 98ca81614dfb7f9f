"""A claim's rule, prepared so that judging a call needs neither the state nor a library."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from zeref.project import scope
from zeref.rules import patterns

if TYPE_CHECKING:
    from zeref.model.claims import Claim
    from zeref.store.queries import State


class Check(NamedTuple):
    """It is stored as JSON, so every field is a plain value."""

    claim: str
    former_ids: Sequence[str]
    """An exception that was written before the claim was reworded names one of these."""
    text: str
    why: str | None
    active: bool
    forbid: Mapping[str, Sequence[str]]
    """Each pattern, with its cues."""
    forbid_command: Mapping[str, Sequence[str]]
    forbid_dependency: Sequence[str]
    read_only: bool
    roots: Sequence[str]
    """The fixed paths under which it holds."""
    scopes: Sequence[Sequence[scope.Pattern]]
    """The claim's scope and the rule's own, where they have one. A file must be in each."""

    def reaches(self, path: str) -> bool:
        """Whether a path lies under one of its roots, which is quick to tell."""
        return any(not root or path == root or path.startswith(f"{root}/") for root in self.roots)

    def holds_for(self, path: str) -> bool:
        return self.reaches(path) and all(scope.is_matched(one, path) for one in self.scopes)


def checks_in(state: "State") -> list[Check]:
    return [check_of(claim, state.former_ids(claim.id)) for claim in state.with_rules()]


def check_of(claim: "Claim", former_ids: Sequence[str] = ()) -> Check:
    rule = claim.rule
    assert rule is not None
    return Check(
        claim=claim.id,
        former_ids=former_ids,
        text=claim.text,
        why=claim.why,
        active=rule.active,
        forbid={pattern: patterns.cues(pattern) for pattern in rule.forbid},
        forbid_command={pattern: patterns.cues(pattern) for pattern in rule.forbid_command},
        forbid_dependency=rule.forbid_dependency,
        read_only=rule.read_only,
        roots=sorted(scope.roots(rule.within or claim.applies_to)),
        scopes=[scope.patterns(globs) for globs in (claim.applies_to, rule.within) if globs],
    )
