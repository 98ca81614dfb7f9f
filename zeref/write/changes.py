"""What the modules that plan a write share. A plan only reads the state: the writer carries it out."""

from typing import NamedTuple

from zeref.evidence.staleness import Staleness
from zeref.guards.privacy import Scanner
from zeref.model.claims import Claim
from zeref.model.events import Event, Retracted, Superseded
from zeref.model.times import now
from zeref.recall.search import Searcher


class Guards(NamedTuple):
    """What the guards consult."""

    scanner: Scanner
    searcher: Searcher
    staleness: Staleness


class Change(NamedTuple):
    """An event, and which history it belongs in."""

    event: Event
    local: bool


def change_to(claim: Claim, event: Event) -> Change:
    """An event goes in the history that holds its claim."""
    return Change(event, claim.privacy == "local")


def ending(
    claim: Claim,
    *,
    successor: str | None = None,
    at: str | None = None,
    by: str | None = None,
    reason: str | None = None,
) -> Change:
    """Supersede a claim, or retract it if it has no successor."""
    if successor:
        return change_to(claim, Superseded(claim=claim.id, successor=successor, at=at or now(), by=by, reason=reason))
    return change_to(claim, Retracted(claim=claim.id, at=at or now(), by=by, reason=reason))


def may_name(claim: Claim, other_privacy: str) -> bool:
    """Shared history never names a local claim."""
    return claim.privacy == "local" or other_privacy != "local"
