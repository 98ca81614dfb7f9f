"""What a writer is told once a plan has been carried out. A local claim is quoted only to those who may see it."""

from dataclasses import replace

from zeref.model.claims import veiled
from zeref.model.conflicts import Conflict
from zeref.model.results import WriteResult
from zeref.store.queries import State
from zeref.write.proposals import Plan


def to_proposal(state: State, plan: Plan, redactions: tuple[str, ...], *, sees_local: bool) -> WriteResult:
    related = tuple(claim for claim in plan.related if claim.id != plan.claim_id)
    result = WriteResult(outcome=plan.outcome, reason=plan.reason, related=related, redactions=redactions)
    if plan.outcome == "refused":
        return replace(result, guard="contradiction")
    if plan.claim_id is None:
        return result
    if plan.outcome == "conflict":
        conflict = state.conflicts_of(plan.claim_id)[0]
        if not sees_local:
            conflict = _without_local_sides(conflict)
        return replace(
            result, claim=conflict.incoming, conflict=conflict, guard="contradiction", reason=conflict.reason
        )
    claim = state.find(plan.claim_id)
    return replace(result, claim=veiled(claim, include_local=sees_local) if plan.outcome == "duplicate" else claim)


def conflict_now(state: State, conflict: Conflict, *, sees_local: bool) -> Conflict:
    """A conflict with each side as it stands after a write."""
    *stored, incoming = (veiled(state.get(side.id) or side, include_local=sees_local) for side in conflict.sides)
    is_hidden = not sees_local and any(side.privacy == "local" for side in conflict.sides)
    return replace(
        conflict, stored=tuple(stored), incoming=incoming, reason="(local)" if is_hidden else conflict.reason
    )


def as_saved(state: State, result: WriteResult) -> WriteResult:
    """A new claim learns the hash of its history file only once the write is whole."""
    if result.claim is None or result.claim.hash:
        return result
    return replace(result, claim=replace(result.claim, hash=state.hash_of(result.claim.id)))


def _without_local_sides(conflict: Conflict) -> Conflict:
    shared = tuple(side for side in conflict.stored if side.privacy != "local")
    if len(shared) == len(conflict.stored):
        return conflict
    reason = "It clashes with a local claim, which `zeref conflicts --include-local` shows."
    return replace(conflict, stored=shared, reason=reason)
