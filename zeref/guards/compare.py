"""The one comparison of a claim with stored ones. Writes, imports and merges all use it, and it touches no disk."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from zeref.guards import fragments
from zeref.model import bans
from zeref.model.claims import BINDING, Claim
from zeref.model.ids import wording
from zeref.model.markup import prose
from zeref.model.requests import Proposal
from zeref.model.results import Candidate
from zeref.project import scope
from zeref.text.lexicon import Lexicon

Statement = Claim | Proposal
JUDGED = 12
"""How many of the closest stored claims are candidates."""
SHOWN = 5
"""How many of them a writer is shown."""
QUEUED = 3
"""How many close pairs one claim may add to those that wait for `compare`."""


class Duplicate(NamedTuple):
    """A stored claim says the same."""

    of: Claim


class Clash(NamedTuple):
    """It cannot hold together with some stored claims."""

    reasons: Mapping[str, str]
    """By the id of each, closest first."""


class Close(NamedTuple):
    """The rules see no clash, but some stored claims are close enough for someone to compare."""

    claims: Sequence[Claim]


class New(NamedTuple):
    """No stored claim is close."""


Verdict = Duplicate | Clash | Close | New


def compare(
    claim: Statement,
    candidates: Sequence[Candidate],
    lexicon: Lexicon,
    *,
    shown: Sequence[Candidate] | None = None,
    may_be_duplicate: bool = True,
) -> Verdict:
    """Judge a claim against earlier ones, closest first.

    `shown` are the ones that may count as close, where they were found in another way than `candidates`.
    A claim that its writer sets against a stored one is never dropped, so for it `may_be_duplicate` is False.
    """
    reasons = {}
    for stored in (candidate.claim for candidate in _within_reach(claim, candidates)):
        relation, reason = _relation(stored, claim, lexicon)
        if relation == "duplicate" and may_be_duplicate and stands_for(stored, claim):
            return Duplicate(stored)
        if relation == "conflict":
            reasons[stored.id] = reason
    if reasons:
        return Clash(reasons)
    looked_at = candidates[:SHOWN] if shown is None else shown
    close = [candidate.claim for candidate in _within_reach(claim, looked_at) if candidate.close]
    return Close(close) if close else New()


def stands_for(stored: Claim, claim: Statement) -> bool:
    """A claim is dropped as a duplicate only if no file would lose it, and no heading would lose its value."""
    return scope.covers(stored.applies_to, claim.applies_to or ()) and not fragments.is_said_twice(stored, claim)


def _within_reach(claim: Statement, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Claims whose scopes cannot overlap are neither duplicates nor contradictions."""
    return [one for one in candidates if scope.can_overlap(one.claim.applies_to, claim.applies_to or ())]


def _relation(stored: Claim, claim: Statement, lexicon: Lexicon) -> tuple[str | None, str]:
    """`duplicate`, `conflict` or None, and the reason."""
    if wording(stored) == wording(claim) or (claim.kind in BINDING and fragments.repeats_a_ban(stored, claim)):
        return "duplicate", ""
    if not (stored.binding and claim.kind in BINDING) or fragments.are_of_different_things(stored, claim):
        return None, ""
    first, second = _as_a_sentence(stored.text, stored.context), _as_a_sentence(claim.text, claim.context)
    if not (first and second):
        return None, ""
    from zeref.guards.contradiction import judge

    return judge(first, second, lexicon) or (None, "")


@lru_cache(4096)
def _as_a_sentence(text: str, context: str | None) -> str | None:
    return bans.reading(prose(text, paths=True), context)
