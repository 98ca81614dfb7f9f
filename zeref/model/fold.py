"""State as a pure fold of events.

A claim's state follows from the events that name it and from nothing else. So files may arrive and leave
in any order, and only the claims that they name are folded again. Here, a claim's `history` is those events, in order.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from zeref.model.claims import LIVE, Evidence, new_reasons
from zeref.model.events import (
    Amended,
    Classified,
    Confirmed,
    ConflictOpened,
    Event,
    FoundCompatible,
    Merged,
    Pinned,
    Placed,
    Purged,
    Recorded,
    Retracted,
    Ruled,
    Superseded,
)
from zeref.model.rules import Rule, checks_nothing

DISAGREEMENT = "Two branches ruled differently on this conflict."
History = Sequence[Placed]


@dataclass(eq=False, repr=False)
class FoldedClaim:
    """A claim as its events leave it."""

    fields: Recorded
    """The event that recorded it, with every later change applied."""
    position: str
    file: int
    status: str
    since: str | None = None
    """When it became current."""
    until: str | None = None
    """When it ended."""
    superseded_by: str | None = None
    pinned: bool = False
    rule: Rule | None = None


class FoldedConflict(NamedTuple):
    id: str
    stored: Sequence[str]
    incoming: str
    reason: str
    ruled: bool
    """True while its standing rulings agree."""
    local: bool
    position: str


class Ending(NamedTuple):
    at: str
    successor: str | None


def fold_claim(claim_id: str, history: History) -> FoldedClaim | None:
    """None if the claim is unknown or purged. Local events never change a shared claim."""
    if shared := _fold(claim_id, [placed for placed in history if not placed.local]):
        return shared
    if local := _fold(claim_id, [placed for placed in history if placed.local]):
        local.fields = replace(local.fields, privacy="local")
    return local


def changed_by(event: Event) -> list[str]:
    """The claims that must be folded again. A conflict is folded with its incoming claim, and changes no stored one.

    Otherwise a claim that has halted a thousand others would be folded a thousand times, each longer than the last.
    """
    return [event.incoming] if isinstance(event, ConflictOpened) else event.named_claims()


def fold_conflict(conflict_id: str, history: History) -> FoldedConflict | None:
    """A conflict, from the history of its incoming claim."""
    openings = [
        (placed, placed.event)
        for placed in history
        if isinstance(placed.event, ConflictOpened) and placed.event.conflict == conflict_id
    ]
    if not openings:
        return None
    first, _ = openings[0]
    _, latest = openings[-1]
    keeps = {ruling.keep for ruling in standing_rulings(conflict_id, history).values()}
    reason = latest.reason or "The other side was purged."
    return FoldedConflict(
        id=conflict_id,
        stored=latest.stored,
        incoming=latest.incoming,
        reason=DISAGREEMENT if len(keeps) > 1 else reason,
        ruled=len(keeps) == 1,
        local=first.local,
        position=first.position,
    )


def is_open(conflict: FoldedConflict, status_of: Callable[[str], str | None]) -> bool:
    """Whether a conflict still waits for a person."""
    if conflict.ruled:
        return False
    incoming = status_of(conflict.incoming)
    if incoming == "pending":
        return True
    return incoming == "current" and any(status_of(side) in LIVE for side in conflict.stored)


def standing_rulings(conflict_id: str, history: History) -> dict[str, Ruled]:
    """The rulings on a conflict that no other has overruled, by position."""
    rulings = {
        placed.position: placed.event
        for placed in history
        if isinstance(placed.event, Ruled) and placed.event.conflict == conflict_id
    }
    overruled = {position for ruling in rulings.values() for position in ruling.overrules or ()}
    return {position: ruling for position, ruling in rulings.items() if position not in overruled}


def endings(claim_id: str, history: History) -> list[Ending]:
    """Each time that the claim was ended. Two branches may each have ended it."""
    found = []
    for placed in history:
        event = placed.event
        if isinstance(event, Superseded | Merged) and event.claim == claim_id:
            found.append(Ending(event.at, event.successor))
        elif isinstance(event, Retracted):
            found.append(Ending(event.at, None))
        elif isinstance(event, Ruled) and _is_in_force(placed.position, event, history):
            winners = _winners(event)
            if claim_id not in winners:
                found.append(Ending(event.at, winners[0] if winners else None))
    return found


def compared_with(claim_id: str, history: History) -> set[str]:
    """The claims that this one was found compatible with, or has met in a conflict."""
    others: set[str] = set()
    for placed in history:
        event = placed.event
        if isinstance(event, FoundCompatible):
            others.update(event.claims)
        elif isinstance(event, ConflictOpened):
            others.update(event.stored if claim_id == event.incoming else [event.incoming])
    return others - {claim_id}


def merged_into(claim_id: str, events: Iterable[Event]) -> list[str]:
    """The twins in which this claim lives on."""
    return [event.successor for event in _twinnings(events) if event.claim == claim_id]


def merged_from(claim_id: str, events: Iterable[Event]) -> list[str]:
    """The twins that live on in this claim."""
    return [event.claim for event in _twinnings(events) if event.successor == claim_id]


def edited_from(claim_id: str, events: Iterable[Event]) -> list[str]:
    """What this claim was before its last edit."""
    edits = (event for event in events if isinstance(event, Superseded) and event.edited)
    return [event.claim for event in edits if event.successor == claim_id]


def _twinnings(events: Iterable[Event]) -> list[Merged | Superseded]:
    """A claim that was only reworded lives on in its successor, as a merged one does."""
    successions = (event for event in events if isinstance(event, Merged | Superseded))
    return [event for event in successions if isinstance(event, Merged) or event.reworded]


def _fold(claim_id: str, history: History) -> FoldedClaim | None:
    claim = _as_first_recorded(history)
    if claim is None or len(history) == 1:
        return claim
    for placed in history:
        if isinstance(placed.event, Purged):
            return None
        _apply(claim, placed, history)
    if _has_unseen_private_amendment(history):
        claim.fields = replace(claim.fields, privacy="private")
    if ends := endings(claim_id, history):
        claim.superseded_by = next((end.successor for end in ends if end.successor), None)
        claim.status = "superseded" if claim.superseded_by else "retracted"
        claim.until = ends[0].at
    return claim


def _as_first_recorded(history: History) -> FoldedClaim | None:
    for position, _, file, event in history:
        if not isinstance(event, Recorded):
            continue
        if event.pending:
            return FoldedClaim(event, position, file, "pending")
        return FoldedClaim(event, position, file, "current", since=event.at)
    return None


def _apply(claim: FoldedClaim, placed: Placed, history: History) -> None:
    fields = claim.fields
    match placed.event:
        case Recorded() as again:  # Two clones may each record one claim.
            claim.fields = _with_more(fields, again.why, again.evidence)
        case Amended() as amended:
            if amended.replaces_why:
                fields = replace(fields, why=None)
            if amended.topic:
                fields = replace(fields, topic=amended.topic, page=amended.page)
            claim.fields = replace(
                _with_more(fields, amended.why, amended.evidence),
                owner=amended.owner or fields.owner,
                severity=amended.severity or fields.severity,
                expires=amended.expires or fields.expires,
                grade=amended.grade or fields.grade,
            )
            if amended.rule:
                claim.rule = _rule_after(claim.rule, amended.rule)
        case Confirmed() as confirmed:
            claim.fields = replace(
                fields,
                evidence=confirmed.evidence,
                names=fields.names if confirmed.names is None else confirmed.names,
                grade=confirmed.grade or fields.grade,
                expires=None if confirmed.renewed else fields.expires,
            )
        case Classified() as classified:
            claim.fields = replace(fields, privacy=classified.privacy)
        case Pinned() as pinned:
            claim.pinned = pinned.pinned
        case Ruled() as ruling:
            lets_it_in = claim.status == "pending" and ruling.keep in ("incoming", "both")
            if lets_it_in and _is_in_force(placed.position, ruling, history):
                claim.status = "current"
                claim.since = ruling.at


def _rule_after(standing: Rule | None, given: Rule) -> Rule | None:
    """A proposal from a branch that has not seen a person's approval leaves the active rule as it is."""
    if standing and standing.active and not given.active:
        return standing
    return None if checks_nothing(given) else given


def _with_more(fields: Recorded, why: str | None, evidence: Sequence[Evidence] | None) -> Recorded:
    reasons = [fields.why] if fields.why else []
    reasons += new_reasons(fields.why, why)
    by_ref = {item.ref: item for item in (*(fields.evidence or ()), *(evidence or ()))}
    return replace(fields, why="; ".join(reasons) or None, evidence=tuple(by_ref.values()))


def _has_unseen_private_amendment(history: History) -> bool:
    """Whoever made the claim public may not have seen what another branch added while it was private."""
    unseen = {
        placed.position for placed in history if isinstance(placed.event, Amended) and placed.event.privacy == "private"
    }
    for placed in history:
        if isinstance(placed.event, Classified):
            unseen.difference_update(placed.event.covers or ())
    return bool(unseen)


def _winners(ruling: Ruled) -> list[str]:
    kept = {"stored": ruling.stored, "incoming": [ruling.incoming], "both": ruling.named_claims(), "neither": []}
    return list(kept[ruling.keep])


def _is_in_force(position: str, ruling: Ruled, history: History) -> bool:
    standing = standing_rulings(ruling.conflict, history)
    return position in standing and all(other.keep == ruling.keep for other in standing.values())
