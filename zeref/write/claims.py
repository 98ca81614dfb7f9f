"""Changing the standing of stored claims: rulings, verdicts, retractions, pins and privacy."""

import os
from collections.abc import Sequence
from dataclasses import replace

from zeref.guards import evidence as evidence_guard
from zeref.guards.gate import admit_evidence, admit_remark
from zeref.model.claims import LIVE, PRIVACIES, Claim, Conflict
from zeref.model.errors import InputError, PersonRequiredError, RefusedError
from zeref.model.events import event
from zeref.model.fold import standing_rulings
from zeref.model.ids import slug
from zeref.model.times import now
from zeref.store.queries import State
from zeref.sync.session import Session
from zeref.views.render.topics import page_for_next
from zeref.write import purge as purging
from zeref.write.proposals import declared_conflict, recorded, same_wording
from zeref.write.writer import Writer

_WHOLE_ID = 12


def resolve(writer: Writer, prefix: str, keep: str, by: str | None, reason: str | None) -> Conflict:
    session = writer.session
    conflict = _scope(session, prefix).find_conflict(prefix)
    by, reason = admit_remark(person(by, "Ruling on a conflict"), reason, session.scanner)
    if keep == "stored" and not any(side.status in LIVE for side in conflict.stored):
        raise RefusedError("The stored claim has ended since, so it cannot be kept.", "Keep incoming, or neither.")
    local = bool(session.shared.value("SELECT local FROM conflicts WHERE id = ?", conflict.id))
    incoming = conflict.incoming.id
    earlier = standing_rulings(conflict.id, session.ledger.projection.entries([incoming])[incoming])
    ruling = event(
        "ruling",
        conflict=conflict.id,
        stored=[side.id for side in conflict.stored if side.status in LIVE],
        incoming=incoming,
        keep=keep,
        overrules=[entry.position for entry in earlier] or None,
        by=by,
        reason=reason,
        at=now(),
    )
    writer.draft.add(ruling, local=local)
    losers = {"stored": [conflict.incoming], "incoming": conflict.stored, "both": [], "neither": conflict.sides}[keep]
    for loser in losers if local else ():
        if loser.privacy != "local" and loser.status in LIVE:  # Shared history says that it ended, and not for what.
            writer.end(loser, by=by)
    return _as_it_stands(session, conflict)


def judge_pair(writer: Writer, first: str, second: str, *, contradicts: bool) -> Conflict | None:
    """A writer's verdict on two stored claims. It may open a conflict, and never closes one."""
    session = writer.session
    pair = [current(session, first), current(session, second)]
    if pair[0].id == pair[1].id:
        raise InputError("Both ids name the same claim.", "Give two different ones.")
    ids = session.everything.column("SELECT id FROM claims WHERE id IN (?, ?) ORDER BY position", *(c.id for c in pair))
    local = any(claim.privacy == "local" for claim in pair)
    met = session.everything.conflicts_between(*ids)
    if contradicts and not met:
        writer.draft.add(raised := declared_conflict(ids[0], ids[1], _author(writer)), local=local)
        met = [raised["conflict"]]
    elif not met:
        writer.draft.add(event("compatible", claims=ids, by=_author(writer), at=now()), local=local)
    conflict = next((one for one in session.everything.conflicts_of(ids[1]) if one.id in met), None)
    if contradicts and not conflict:
        raise RefusedError("A person has already ruled on this pair.", "`zeref show ID` has the ruling.")
    return conflict and _as_it_stands(session, conflict)


def retract(writer: Writer, prefix: str, by: str | None, reason: str | None) -> str:
    claim = _survivor(writer.session, find(writer.session, prefix))
    if claim.status in LIVE:
        by = person(by, f"Retracting a {claim.kind}") if claim.binding or claim.disputed else by or writer.author
        by, reason = admit_remark(by, reason, writer.session.scanner)
        writer.end(claim, by=by, reason=reason)
    return claim.id


def confirm(writer: Writer, prefix: str, refs: Sequence[str]) -> str:
    """Say that a claim still holds: pin its evidence as it is now, or else `refs`, and lift a past expiry."""
    claim = current(writer.session, prefix)
    local, scanner = claim.privacy == "local", writer.session.scanner
    inspector = writer.session.inspector(local=local)
    found = admit_evidence(refs, inspector.resolve, scanner) if refs else map(inspector.repin, claim.evidence)
    repinned = {item.ref: item for item in found}.values()
    if refs and (not repinned or f"claim:{claim.id}" in [item.ref for item in repinned]):
        raise InputError("That evidence is blank, or is the claim itself.", "Cite a file, a commit or another claim.")
    evidence = [item for item in repinned if item.state != "missing" and scanner.scrub(item.ref) == item.ref]
    grade = evidence_guard.grade(evidence, claim.grade)
    if claim.kind == "fact" and grade not in ("verified", "inferred"):
        hint = f"Cite other lines with `zeref confirm {claim.id} --evidence PATH`, or end it with `zeref retract`."
        raise RefusedError("Nothing is left of this fact's evidence.", hint)
    if gone := [item.ref for item in repinned if item.state == "missing"]:
        named = ", ".join(gone) if writer.session.veiled(claim) is claim else "evidence"
        writer.session.notify(f"Dropped {named} from {claim.id}, since it is gone. --evidence cites other lines.")
    renewed = bool(claim.expires and claim.expires <= now())
    if renewed or recorded(evidence) != recorded(claim.evidence):
        fields = {"evidence": recorded(evidence), "grade": grade, "renewed": renewed or None, "by": _author(writer)}
        writer.draft.add(event("confirm", claim=claim.id, **fields, at=now()), local=local)
    return claim.id


def pin(writer: Writer, prefix: str, *, pinned: bool) -> str:
    claim = current(writer.session, prefix)
    if claim.pinned != pinned:
        change = event("pin", claim=claim.id, pinned=pinned, by=_author(writer), at=now())
        writer.draft.add(change, local=claim.privacy == "local")
    return claim.id


def classify(writer: Writer, privacy: str, prefix: str, by: str | None) -> str:
    """Returns the claim's id, which changes where a purge of the old one could reach it."""
    claim = _survivor(writer.session, find(writer.session, prefix))
    if claim.privacy == privacy:
        return claim.id
    if PRIVACIES.index(privacy) < PRIVACIES.index(claim.privacy):
        by = person(by, "Making a claim more public")
    by, _ = admit_remark(by or writer.author, None, writer.session.scanner)
    if "local" in (privacy, claim.privacy):
        return _move(writer, claim, privacy, by)
    entries = writer.session.ledger.projection.entries([claim.id])[claim.id]
    seen = [entry.position for entry in entries if entry.event["type"] == "amend" and not entry.local]
    writer.draft.add(event("classify", claim=claim.id, privacy=privacy, covers=seen or None, by=by, at=now()))
    return claim.id


def purge(writer: Writer, prefix: str, by: str | None) -> list[str]:
    claim = find(writer.session, prefix)
    by, _ = admit_remark(person(by, "Purging a claim"), None, writer.session.scanner)
    purged = purging.order(writer, claim, by, scopes=(False, True))
    for copy in same_wording(writer.session.state, vars(claim)):
        writer.session.notify(f"{copy.id} has the same text, and is still {copy.status}. `zeref purge` it too.")
    return purged


def person(by: str | None, action: str) -> str:
    if not (by and by.strip()):
        raise PersonRequiredError(f"{action} needs a person.", "If you are one, add --by NAME. If not, stop and ask.")
    return by


def find(session: Session, prefix: str) -> Claim:
    return _scope(session, prefix).find(prefix)


def _survivor(session: Session, claim: Claim) -> Claim:
    """A claim that two branches recorded has become one. Each author knows it by their own id."""
    seen = set()
    while claim.id not in seen:
        seen.add(claim.id)
        merges = (item for item in session.everything.events_of(claim.id) if item["type"] == "merge")
        kept = (session.everything.get(item["successor"]) for item in merges if item["claim"] == claim.id)
        claim = next(filter(None, kept), claim)
    return claim


def _as_it_stands(session: Session, conflict: Conflict) -> Conflict:
    *stored, incoming = (session.veiled(session.everything.get(side.id) or side) for side in conflict.sides)
    hidden = not session.options.include_local and any(side.privacy == "local" for side in conflict.sides)
    return replace(conflict, stored=tuple(stored), incoming=incoming, reason="(local)" if hidden else conflict.reason)


def _scope(session: Session, prefix: str) -> State:
    """Whoever has a local claim's whole id may act on it; a prefix cannot be used to discover one."""
    return session.everything if len(prefix.strip()) == _WHOLE_ID else session.state


def current(session: Session, prefix: str) -> Claim:
    claim = find(session, prefix)
    if claim.status != "current":
        raise InputError(f"{claim.id} is {claim.status}.", "Name a current claim: `zeref list` shows them.")
    return claim


def _author(writer: Writer) -> str | None:
    return admit_remark(writer.author, None, writer.session.scanner)[0]


def _move(writer: Writer, claim: Claim, privacy: str, by: str | None) -> str:
    """Restate a claim in the other history, and purge it from this one."""
    session, local = writer.session, privacy == "local"
    if claim.status == "pending" or claim.disputed:
        raise RefusedError(
            f"{claim.id} is in an open conflict.", "A person must rule on that first: `zeref conflicts`."
        )
    entries = session.ledger.projection.entries([claim.id])[claim.id]
    was_there = any(entry.event["type"] == "purge" and entry.local == local for entry in entries)
    # When local-only mode is left, its history and the local one become one, purges included.
    claim_id = os.urandom(6).hex() if was_there or session.config.privacy == "local-only" else claim.id
    copied = ("kind", "text", "why", "topic", "owner", "severity", "expires", "grade", "by", "at", "session", "branch")
    record = event(
        "claim",
        claim=claim_id,
        **{name: getattr(claim, name) for name in copied},
        privacy=privacy,
        page=page_for_next(session.shared, slug(claim.topic)),
        evidence=recorded(claim.evidence) or None,
        source=session.everything.value("SELECT source FROM claims WHERE id = ?", claim.id),
    )
    writer.draft.add(record, local=local)
    if claim.pinned:
        writer.draft.add(event("pin", claim=claim_id, pinned=True, at=now()), local=local)
    if claim.status != "current":
        writer.end(replace(claim, id=claim_id, privacy=privacy))
    elif not local:  # It has not met the shared claims as one of them.
        session.db.execute("INSERT OR IGNORE INTO unreviewed VALUES (?, 0)", [claim_id])
    purging.order(writer, claim, by, scopes=(not local,), topic_too=True)
    return claim_id
