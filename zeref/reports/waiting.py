"""All that waits for a person, gravest first."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from zeref.evidence.staleness import Staleness
from zeref.model.claims import Claim, has_drifted
from zeref.model.conflicts import Conflict
from zeref.model.waiting import Waiting
from zeref.reports import listings
from zeref.store.queries import State

_EVERY = -1


class Queue(NamedTuple):
    state: State
    staleness: Staleness
    scrub: Callable[[str], str]

    def items(self) -> Iterator[Waiting]:
        """A disputed claim waits for its ruling first. Stale ones that bind come before those that do not."""
        yield from map(_conflict, listings.conflicts(self.state, self.staleness))
        stale = listings.claims(self.state, self.staleness, listings.Filter(stale=True)).claims
        for claim in sorted(stale, key=lambda claim: (not has_drifted(claim), not claim.binding)):
            yield Waiting("stale", (claim,))
        yield from (Waiting("rule", (claim,)) for claim in self.state.with_rules() if _has_proposed_rule(claim))
        yield from (Waiting("pair", pair) for pair in listings.close_pairs(self.state, _EVERY))

    def as_it_stands(self, item: Waiting) -> Waiting | None:
        """With what changed in a stale claim's evidence. None if an earlier answer, or someone else, has settled it."""
        if item.conflict:
            same = [one for one in self.state.conflicts_of(item.conflict.incoming.id) if one.id == item.conflict.id]
            return _conflict(listings.checked_conflict(same[0], self.staleness)) if same else None
        stored = [self.state.get(claim.id) for claim in item.claims]
        current = [claim for claim in stored if claim and claim.status == "current"]
        if len(current) < len(stored):
            return None
        claims = tuple(map(self.staleness.check, current))
        if item.kind == "stale" and claims[0].stale:
            changes = self.scrub("\n".join(self.staleness.changes(claims[0]))).split("\n")
            needs_evidence = self.staleness.needs_evidence(current[0])
            return Waiting("stale", claims, changes=tuple(changes), needs_evidence=needs_evidence)
        if item.kind == "rule" and _has_proposed_rule(claims[0]):
            return Waiting("rule", claims)
        if item.kind == "pair" and self.state.pairs.has(claims[0].id, claims[1].id):
            return Waiting("pair", claims)
        return None


def _conflict(conflict: Conflict) -> Waiting:
    return Waiting("conflict", conflict.sides, conflict)


def _has_proposed_rule(claim: Claim) -> bool:
    return claim.rule is not None and not claim.rule.active
