"""Planning an edit of a stored claim, and the merge of two that say the same.

A new reason or topic amends the claim. New words, a new kind or a new scope are recorded as a claim that supersedes
it, so that the old statement stays in the history as it was made, and every release reads the new one.
"""

from collections.abc import Mapping
from dataclasses import replace

from zeref.guards import evidence as evidence_guard
from zeref.guards import gate
from zeref.guards.compare import Clash, compare, stands_for
from zeref.guards.fact import MAX_REFS, MAX_WHY
from zeref.guards.gate import Admitted
from zeref.model.claims import BINDING, Claim, Evidence, is_more_public, new_reasons
from zeref.model.errors import InputError, RefusedError
from zeref.model.events import Amended, ConflictOpened, Merged, Pinned, Superseded
from zeref.model.fold import compared_with
from zeref.model.ids import slug
from zeref.model.requests import Proposal, parse_proposal
from zeref.model.results import Candidate, Refusal
from zeref.model.rules import Rule
from zeref.model.times import now
from zeref.project import scope
from zeref.store.store import Store
from zeref.views.render.topics import page_for_next
from zeref.write.changes import Change, Guards, change_to
from zeref.write.claims import as_proposal
from zeref.write.proposals import Plan, Planner
from zeref.write.recording import Origin

EDITABLE = ("text", "why", "topic", "kind", "applies_to")


def wanted(claim: Claim, fields: Mapping[str, object]) -> Proposal:
    """The claim with these fields in place of its own. A blank reason or scope takes that away."""
    if not fields or fields.keys() - set(EDITABLE):
        raise InputError("An edit needs one or more of its fields, and no other.", f"They are: {', '.join(EDITABLE)}.")
    given = parse_proposal({"text": claim.text, **fields})
    proposal = as_proposal(claim)._replace(**{name: getattr(given, name) for name in fields})
    return proposal._replace(topic=" ".join((proposal.topic or "general").split()))


def is_restated(claim: Claim, proposal: Proposal) -> bool:
    """Whether an edit changes what the claim says, or where it holds."""
    return (claim.text, claim.kind, set(claim.applies_to)) != (proposal.text, proposal.kind, set(proposal.applies_to))


def admitted(guards: Guards, claim: Claim, proposal: Proposal) -> Admitted | Refusal:
    """Only what changes passes the gate. The evidence keeps its pins, so an edit hides no staleness."""
    if not is_restated(claim, proposal):
        return gate.admit(Proposal("-", kind="note", why=proposal.why, topic=proposal.topic), Evidence, guards.scanner)
    evidence = {item.ref: item for item in claim.evidence}
    proposal = proposal._replace(evidence=tuple(evidence), grade="inferred" if claim.grade == "inferred" else None)
    return gate.admit(proposal, evidence.__getitem__, guards.scanner)


def amending(store: Store, claim: Claim, proposal: Proposal, by: str | None) -> Plan:
    topic = proposal.topic if proposal.topic != claim.topic else None
    has_new_why = proposal.why != claim.why
    if not (topic or has_new_why):
        return Plan("duplicate", claim.id, reason="It says so already.")
    amended = Amended(
        claim=claim.id,
        why=proposal.why if has_new_why else None,
        replaces_why=has_new_why or None,
        topic=topic,
        page=page_for_next(store.shared, slug(topic)) if topic else None,
        by=by,
        privacy=claim.privacy,
        at=now(),
    )
    return Plan("stored", claim.id, [change_to(claim, amended)])


def restating(store: Store, guards: Guards, old: Claim, new: Admitted, by: str | None, *, sees_local: bool) -> Plan:
    """The new statement meets the other claims as any would. If it is halted, the old one stands until the ruling."""
    _require_undisputed(old)
    if old.rule and not _can_carry(new.proposal, old.rule):
        hint = f"Take it off first: zeref enforce {old.id} --off"
        raise RefusedError(f"{old.id} has a rule, which cannot work with that kind or scope.", hint)
    is_rewording = not isinstance(compare(new.proposal, [Candidate(old)], guards.searcher.lexicon), Clash)
    ruled_on, compatible = _met_before(store, old) if is_rewording else ([], [])
    author = old.by if new.proposal.text == old.text else by
    new = new._replace(proposal=new.proposal._replace(by=author, at=None, compatible=tuple(compatible)))
    plan = Planner(store, guards, new, Origin(edited=old), sees_local=sees_local, left_out=[old.id, *ruled_on]).plan()
    if plan.claim_id is None:
        return plan
    if plan.outcome == "duplicate":
        hint = f"To merge the two: zeref compare {plan.claim_id} {old.id} --same"
        raise InputError(f"{plan.claim_id} says that already.", hint)
    if plan.outcome == "conflict":
        if not plan.changes:
            return plan  # These very words wait for a ruling already.
        changes = [_with_side(change, old) for change in plan.changes]
    else:
        reworded = is_rewording or None
        ended = Superseded(claim=old.id, successor=plan.claim_id, at=now(), by=by, edited=True, reworded=reworded)
        changes = [*plan.changes, change_to(old, ended)]
    return plan._replace(changes=[*changes, *_carried_over(old, plan.claim_id)])


def merging(kept: Claim, twin: Claim, by: str | None) -> list[Change]:
    """`kept` gains the twin's reason, evidence, rule and pin. A merge that would lose any of them is refused."""
    _require_mergeable(kept, twin)
    known_refs = {item.ref for item in kept.evidence} | {f"claim:{kept.id}", f"claim:{twin.id}"}
    evidence = tuple(item for item in twin.evidence if item.ref not in known_refs)
    why = "; ".join(new_reasons(kept.why, twin.why))
    if len(kept.evidence) + len(evidence) > MAX_REFS or len(f"{kept.why or ''}; {why}".encode()) > MAX_WHY:
        hint = "Shorten one first, with `zeref edit ID --why TEXT` or `zeref confirm ID --evidence REF`."
        raise RefusedError("Together, their reasons or their evidence are past the limit.", hint)
    if (why or evidence or twin.rule) and is_more_public(kept.privacy, twin.privacy):
        hint = "Name them in the other order, or give them one class with `zeref classify`."
        raise RefusedError(f"{kept.id} is {kept.privacy}, and would gain what a {twin.privacy} claim says.", hint)
    gained = Amended(
        claim=kept.id,
        why=why or None,
        evidence=evidence or None,
        grade=evidence_guard.grade([*kept.evidence, *evidence], kept.grade),
        owner=None if kept.owner else twin.owner,
        severity=None if kept.severity else twin.severity,
        by=by,
        privacy=kept.privacy,
        at=now(),
    )
    changes = [change_to(twin, Merged(claim=twin.id, successor=kept.id, by=by, at=now()))]
    if gained.why or gained.evidence or gained.owner or gained.severity:
        changes.append(change_to(kept, gained))
    return [*changes, *_carried_over(twin, kept.id)]


def _require_mergeable(kept: Claim, twin: Claim) -> None:
    if kept.id == twin.id:
        raise InputError("Both ids name the same claim.", "Give two different ones.")
    for claim in (kept, twin):
        _require_undisputed(claim)
    if (kept.privacy == "local") != (twin.privacy == "local"):
        raise RefusedError("One is local, and the other is shared.", "Retract the one that you do not need.")
    if not stands_for(kept, twin):
        hint = f"Name them in the other order, or widen it first: zeref edit {kept.id} --applies-to GLOB"
        raise RefusedError(f"{kept.id} does not apply to all the files that {twin.id} does.", hint)
    keeps_its_reach = kept.binding and set(kept.applies_to) == set(twin.applies_to)
    if twin.rule and not (keeps_its_reach and kept.rule in (None, twin.rule)):
        hint = f"Name them in the other order, or take it off first: zeref enforce {twin.id} --off"
        raise RefusedError(f"{kept.id} cannot take over the rule of {twin.id} as it is.", hint)


def _can_carry(proposal: Proposal, rule: Rule) -> bool:
    stops_every_edit = rule.read_only and not (proposal.applies_to or rule.within)
    return proposal.kind in BINDING and not stops_every_edit and scope.can_overlap(rule.within, proposal.applies_to)


def _require_undisputed(claim: Claim) -> None:
    if claim.disputed:
        raise RefusedError(f"{claim.id} is in an open conflict.", "A person must rule on that first: `zeref triage`.")


def _met_before(store: Store, claim: Claim) -> tuple[list[str], list[str]]:
    """The current claims that a ruling has let stand beside this one, and those that were found compatible with it."""
    state = store.state(include_local=claim.privacy == "local")
    met = state.in_order(compared_with(claim.id, state.events.history(claim.id)))
    current = [other.id for other in met if other.status == "current"]
    ruled_on = [other for other in current if state.conflicts_between(claim.id, other)]
    return ruled_on, [other for other in current if other not in ruled_on]


def _with_side(change: Change, old: Claim) -> Change:
    """A ruling for the new statement then ends the old one too."""
    if not isinstance(change.event, ConflictOpened):
        return change
    return change._replace(event=replace(change.event, stored=[*change.event.stored, old.id]))


def _carried_over(old: Claim, heir_id: str) -> list[Change]:
    changes = []
    if old.rule:
        changes.append(change_to(old, Amended(claim=heir_id, rule=old.rule, privacy=old.privacy, at=now())))
    if old.pinned:
        changes.append(change_to(old, Pinned(claim=heir_id, pinned=True, at=now())))
    return changes
