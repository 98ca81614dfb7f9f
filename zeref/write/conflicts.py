"""Planning rulings on conflicts, and verdicts on pairs of stored claims."""

from zeref.model.claims import LIVE, Claim
from zeref.model.conflicts import Conflict
from zeref.model.errors import InputError, RefusedError
from zeref.model.events import ConflictOpened, FoundCompatible, Ruled
from zeref.model.fold import standing_rulings
from zeref.model.ids import derived
from zeref.model.times import now
from zeref.store.store import Store
from zeref.write.changes import Change, ending

DECLARED = "The writer compared them, and found that both cannot hold."


def ruling(store: Store, conflict: Conflict, keep: str, by: str, reason: str | None) -> list[Change]:
    live_stored = [side for side in conflict.stored if side.status in LIVE]
    if keep == "stored" and not live_stored:
        raise RefusedError("The stored claim has ended since, so it cannot be kept.", "Keep incoming, or neither.")
    ruled = Ruled(
        conflict=conflict.id,
        stored=[side.id for side in live_stored],
        incoming=conflict.incoming.id,
        keep=keep,
        overrules=list(standing_rulings(conflict.id, store.everything.events.history(conflict.incoming.id))) or None,
        by=by,
        reason=reason,
        at=now(),
    )
    is_local = store.shared.conflict_row(conflict.id) is None
    if not is_local:
        return [Change(ruled, local=False)]
    # A local ruling changes no shared claim. Shared history says that the loser ended, and not what it lost to.
    shared_losers = [side for side in _losers(conflict, keep) if side.privacy != "local" and side.status in LIVE]
    return [Change(ruled, local=True), *(ending(loser, by=by) for loser in shared_losers)]


def verdict(store: Store, one: Claim, other: Claim, by: str | None, *, contradicts: bool) -> list[Change]:
    """A verdict may open a conflict, and never closes one."""
    if one.id == other.id:
        raise InputError("Both ids name the same claim.", "Give two different ones.")
    if store.everything.conflicts_between(one.id, other.id):
        if contradicts and not open_between(store, one, other):
            raise RefusedError("A person has already ruled on this pair.", "`zeref show ID` has the ruling.")
        return []
    first, second = store.everything.in_order([one.id, other.id])
    if contradicts:
        return [declaring(first, second, by)]
    compatible = FoundCompatible(claims=[first.id, second.id], by=by, at=now())
    return [Change(compatible, local="local" in (first.privacy, second.privacy))]


def declaring(stored: Claim, incoming: Claim, by: str | None = None) -> Change:
    """A writer says that two stored claims clash."""
    opened = ConflictOpened(
        conflict=derived(stored.id, incoming.id),
        stored=[stored.id],
        incoming=incoming.id,
        by=by,
        reason=DECLARED,
        at=now(),
    )
    return Change(opened, local="local" in (stored.privacy, incoming.privacy))


def open_between(store: Store, one: Claim, other: Claim) -> Conflict | None:
    shared_ids = store.everything.conflicts_between(one.id, other.id)
    return next((conflict for conflict in store.everything.conflicts_of(one.id) if conflict.id in shared_ids), None)


def _losers(conflict: Conflict, keep: str) -> tuple[Claim, ...]:
    return {"stored": (conflict.incoming,), "incoming": conflict.stored, "both": (), "neither": conflict.sides}[keep]
