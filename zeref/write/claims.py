"""Planning changes to one stored claim: its evidence, its pin and its privacy."""

from collections.abc import Sequence
from dataclasses import replace

from zeref.guards import evidence as evidence_guard
from zeref.guards import gate
from zeref.model.claims import Claim, Evidence, Json, evidence_records
from zeref.model.errors import InputError, RefusedError
from zeref.model.events import Amended, Classified, Confirmed, Pinned, Purged
from zeref.model.requests import Proposal
from zeref.model.results import Refusal
from zeref.model.times import now
from zeref.store.store import Store
from zeref.write import names, recording
from zeref.write.changes import Change, Guards, change_to, ending
from zeref.write.recording import Origin


def evidence_now(guards: Guards, claim: Claim, refs: Sequence[str]) -> list[Evidence]:
    """The claim's evidence pinned as it is now, or else `refs` in its place. Some of it may be `missing`."""
    inspector = guards.staleness.inspector(local=claim.privacy == "local")
    if not refs:
        return list({item.ref: item for item in map(inspector.repin, claim.evidence)}.values())
    evidence = gate.admit_evidence(refs, inspector.resolve, guards.scanner)
    if not evidence or any(item.ref == f"claim:{claim.id}" for item in evidence):
        raise InputError("That evidence is blank, or is the claim itself.", "Cite a file, a commit or another claim.")
    return list(evidence)


def confirming(guards: Guards, claim: Claim, found: Sequence[Evidence], by: str | None) -> list[Change]:
    """The claim rests on what is left of `found`, forgets the names that have gone, and loses a past expiry."""
    evidence = [item for item in found if item.state != "missing" and guards.scanner.scrub(item.ref) == item.ref]
    if claim.kind == "fact" and evidence_guard.grade(evidence, claim.grade) not in ("verified", "inferred"):
        hint = f"Cite other lines with `zeref confirm {claim.id} --evidence PATH`, or end it with `zeref retract`."
        raise RefusedError("Nothing is left of this fact's evidence.", hint)
    has_expired = bool(claim.expires and claim.expires <= now())
    return citing(claim, evidence, by, renew=has_expired, named=names.as_confirmed(guards, claim))


def citing(
    claim: Claim,
    evidence: Sequence[Evidence],
    by: str | None,
    *,
    renew: bool = False,
    named: Sequence[Json] | None = None,
) -> list[Change]:
    if not renew and named is None and evidence_records(evidence) == evidence_records(claim.evidence):
        return []
    confirmed = Confirmed(
        claim=claim.id,
        evidence=tuple(evidence),
        names=named,
        grade=evidence_guard.grade(evidence, claim.grade),
        renewed=renew or None,
        by=by,
        at=now(),
    )
    return [change_to(claim, confirmed)]


def pinning(claim: Claim, by: str | None, *, pinned: bool) -> list[Change]:
    if claim.pinned == pinned:
        return []
    return [change_to(claim, Pinned(claim=claim.id, pinned=pinned, by=by, at=now()))]


def classifying(store: Store, claim: Claim, privacy: str, by: str | None) -> list[Change]:
    """Between `public` and `private`, which are both in the shared history."""
    history = store.shared.events.history(claim.id)
    seen = [placed.position for placed in history if isinstance(placed.event, Amended)]
    classified = Classified(claim=claim.id, privacy=privacy, covers=seen or None, by=by, at=now())
    return [Change(classified, local=False)]


def copying(store: Store, guards: Guards, claim: Claim, privacy: str) -> tuple[Claim, list[Change]]:
    """Record a local claim in the shared history, or a shared one in the local history. Returns the copy too."""
    if claim.status == "pending" or claim.disputed:
        hint = "A person must rule on that first: `zeref conflicts`."
        raise RefusedError(f"{claim.id} is in an open conflict.", hint)
    copy = replace(claim, id=_id_of_copy(store, claim, local=privacy == "local"), privacy=privacy)
    if privacy == "local":
        admitted = gate.Admitted(as_proposal(copy), copy.evidence, redactions=(), warning=None)
    else:
        admitted = _admitted_as_shared(store, guards, copy)
    source = store.everything.source_of(claim.id)
    origin = Origin(source=source and guards.scanner.scrub(source))
    topic = admitted.proposal.topic or claim.topic
    named = names.carried_over(guards, claim)
    changes = [change_to(copy, recording.recorded(store, copy.id, admitted, topic, origin, named, halted=False))]
    if claim.pinned:
        changes.append(change_to(copy, Pinned(claim=copy.id, pinned=True, at=now())))
    if claim.rule:
        changes.append(change_to(copy, Amended(claim=copy.id, rule=claim.rule, privacy=privacy, at=now())))
    if claim.status != "current":
        changes.append(ending(copy))
    return copy, changes


def _id_of_copy(store: Store, claim: Claim, *, local: bool) -> str:
    """It keeps its id unless a purge of that id could reach it."""
    history = store.everything.events.history(claim.id)
    was_purged_there = any(isinstance(placed.event, Purged) and placed.local == local for placed in history)
    # When local-only mode is left, its history and the local one become one, purges included.
    return recording.random_id() if was_purged_there or store.roots.local_only else claim.id


def _admitted_as_shared(store: Store, guards: Guards, claim: Claim) -> gate.Admitted:
    """What becomes shared passes the gate under today's settings. Its evidence keeps its pins."""
    evidence = {item.ref: item for item in claim.evidence if _may_be_shared(store, item)}
    proposal = as_proposal(claim)._replace(evidence=tuple(evidence))
    if proposal.grade != "inferred":
        proposal = proposal._replace(grade=None)  # It is earned again from the evidence that is left.
    admitted = gate.admit(proposal, evidence.__getitem__, guards.scanner)
    if isinstance(admitted, Refusal):
        raise RefusedError(f"The {admitted.guard} guard refuses to share {claim.id}.", admitted.reason)
    return admitted


def _may_be_shared(store: Store, item: Evidence) -> bool:
    """Shared history never names a local claim."""
    return not item.ref.startswith("claim:") or store.shared.get(item.ref.removeprefix("claim:")) is not None


def as_proposal(claim: Claim) -> Proposal:
    shared_fields = set(Proposal._fields).intersection(vars(claim)) - {"evidence"}
    return Proposal(**{name: getattr(claim, name) for name in shared_fields})
