"""Planning what a duplicate adds to the stored claim: a new reason, new evidence, or details."""

from zeref.evidence.staleness import Staleness
from zeref.guards import evidence as evidence_guard
from zeref.guards.fact import MAX_REFS, MAX_WHY
from zeref.guards.gate import Admitted
from zeref.model.claims import Claim, is_more_public, new_reasons
from zeref.model.events import Amended
from zeref.model.times import now
from zeref.write.changes import Change, change_to

_DETAILS = ("owner", "severity", "expires")


def adding_to(twin: Claim, admitted: Admitted, staleness: Staleness) -> tuple[list[Change], str | None]:
    """The changes, and a sentence on what was added or why nothing was. Nothing becomes more public this way."""
    proposal = admitted.proposal
    known_refs = {item.ref for item in staleness.check(twin).evidence}
    room = max(0, MAX_REFS - len(known_refs))
    evidence = tuple(item for item in admitted.evidence if item.ref not in known_refs)[:room]
    why = "; ".join(new_reasons(twin.why, proposal.why)) or None
    given = {name: getattr(proposal, name) for name in _DETAILS}
    details = {name: value for name, value in given.items() if value and value != getattr(twin, name)}

    parts = [name for name, value in (("the reason", why), ("the evidence", evidence)) if value]
    added = " and ".join([*parts, *(f'"{name}"' for name in details)])
    if not added:
        return [], None
    if is_more_public(twin.privacy, proposal.privacy):
        return [], f"The stored claim is {twin.privacy}: send --privacy {twin.privacy} to add {added} to it."
    if why and len(f"{twin.why}{why}".encode()) > MAX_WHY:
        return [], "Its reason is at the size limit, so nothing was added. To rewrite it, use --supersedes."

    is_still_a_guess = twin.grade == "inferred" and proposal.grade != "verified"
    amended = Amended(
        claim=twin.id,
        why=why,
        evidence=evidence or None,
        grade=evidence_guard.grade([*twin.evidence, *evidence], "inferred" if is_still_a_guess else None),
        by=proposal.by,
        privacy=twin.privacy,
        at=now(),
        **details,
    )
    return [change_to(twin, amended)], f"Added {added} to it."
