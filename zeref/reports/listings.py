"""Lists of claims, conflicts, close pairs and events, and one claim with its history."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from zeref.evidence.staleness import Staleness
from zeref.model.claims import Claim, Json, has_drifted
from zeref.model.conflicts import Conflict
from zeref.store.queries import State

if TYPE_CHECKING:
    from zeref.model.events import Event

_EVENT_FIELDS = ("at", "by", "kind", "text", "why", "topic", "conflict", "keep", "reason", "privacy", "pinned")


class Filter(NamedTuple):
    status: str = "current"
    kind: str | None = None
    topic: str | None = None
    stale: bool = False


class Listing(NamedTuple):
    claims: list[Claim]
    """Oldest first. Among stale claims, those that name something which has gone come before the rest."""
    omitted: int
    """How many older ones match too."""


def claims(state: State, staleness: Staleness, wanted: Filter, limit: int | None = None) -> Listing:
    """The newest `limit` claims that match."""
    numbers = state.numbers(wanted.status, wanted.kind, wanted.topic, only_perishable=wanted.stale)
    if not wanted.stale:
        shown = _checked(state, staleness, numbers[-limit if limit else 0 :])
        return Listing(shown, len(numbers) - len(shown))
    stale = [claim for claim in _checked(state, staleness, numbers) if claim.stale]
    kept = sorted(stale, key=has_drifted)[-limit if limit else 0 :]
    return Listing(sorted(kept, key=lambda claim: not has_drifted(claim)), len(stale) - len(kept))


def conflicts(state: State, staleness: Staleness) -> list[Conflict]:
    return [checked_conflict(conflict, staleness) for conflict in state.conflicts()]


def checked_conflict(conflict: Conflict, staleness: Staleness) -> Conflict:
    *stored, incoming = map(staleness.check, conflict.sides)
    return replace(conflict, stored=tuple(stored), incoming=incoming)


def close_pairs(state: State, limit: int) -> list[tuple[Claim, Claim]]:
    pairs = [state.in_order([pair.first, pair.second]) for pair in state.pairs.closest(limit)]
    return [(pair[0], pair[1]) for pair in pairs if len(pair) == 2]


def story(state: State, staleness: Staleness, scrub: Callable[[str], str], prefix: str) -> Json:
    """A claim, with its `history` and, if it is stale, the `changes` in its evidence."""
    claim = staleness.check(state.find(prefix))
    changes = staleness.changes(claim) if claim.stale else []
    return claim.to_json() | {
        "changes": scrub("\n".join(changes)).split("\n") if changes else [],
        "history": [_as_json(event) for event in _history(state, claim)],
    }


def log(state: State, limit: int) -> list[Json]:
    """The latest events, newest first."""
    return [_as_json(logged.event) | {"hash": logged.hash} for logged in state.events.latest(limit)]


def _history(state: State, claim: Claim) -> list["Event"]:
    """It goes back through each edit."""
    histories = state.events.histories([one.id for one in (*state.earlier_versions(claim), claim)])
    by_position = {placed.position: placed.event for history in histories.values() for placed in history}
    return [by_position[position] for position in sorted(by_position)]


def _checked(state: State, staleness: Staleness, numbers: list[int]) -> list[Claim]:
    loaded = state.numbered(numbers)
    return staleness.check_all([loaded[n] for n in numbers])


def _as_json(event: "Event") -> Json:
    fields = {name: getattr(event, name, None) for name in _EVENT_FIELDS}
    return {"type": event.type, "claims": event.named_claims()} | fields
