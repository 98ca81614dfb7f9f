"""What a claim names, as it is recorded with the claim, and what the writer hears if the repository disagrees."""

import re
from collections.abc import Iterable

from zeref.evidence.drift.statements import Statement
from zeref.guards.gate import Admitted
from zeref.model.claims import Claim, Json
from zeref.model.names import Name, name_records, names_of
from zeref.write.changes import Guards
from zeref.write.recording import Origin

_ABOUT_THE_PRESENT = ("decision", "constraint", "fact")


def of_new_claim(guards: Guards, admitted: Admitted, origin: Origin) -> list[Json]:
    """An edit keeps the names that its words still have, so it hides no drift."""
    if origin.is_dry_run:  # Names are slow to find, and no outcome depends on them.
        return []
    kept = [name for name in names_of(origin.edited) if _is_said(name, admitted)] if origin.edited else []
    found = guards.staleness.namer.names(_statement(admitted, origin.source))
    return _records(guards, dict.fromkeys([*kept, *found]))


def disagreement(guards: Guards, admitted: Admitted) -> str | None:
    """The claim is stored all the same, since a decision may come before the change that carries it out."""
    if admitted.proposal.kind not in _ABOUT_THE_PRESENT:
        return None
    losses = guards.staleness.namer.disagreements(_statement(admitted, None))
    reasons = "; ".join(loss.reason for loss in losses)
    return guards.scanner.scrub(f"The repository says otherwise: {reasons}.") if losses else None


def as_confirmed(guards: Guards, claim: Claim) -> list[Json] | None:
    """Those of its names that hold, and what its words name now. None if it has lost nothing."""
    lost = {loss.name for loss in guards.staleness.losses([claim])}
    if not lost:
        return None
    now = guards.staleness.namer.names(Statement(claim.text, claim.context, claim.applies_to))
    return _records(guards, [name for name in dict.fromkeys([*names_of(claim), *now]) if name not in lost])


def carried_over(guards: Guards, claim: Claim) -> list[Json]:
    """For a copy of the claim in the other history."""
    return _records(guards, names_of(claim))


def _is_said(name: Name, admitted: Admitted) -> bool:
    """As whole words, and with the same value if it has one."""
    words = [name.said, name.value.rstrip("+")] if name.kind in ("version", "setting") else [name.said]
    return all(re.search(rf"(?<![\w/-]){re.escape(word)}(?![\w/-])", admitted.proposal.text) for word in words)


def _statement(admitted: Admitted, source: str | None) -> Statement:
    """`source` is the key by which an import follows the claim's file."""
    proposal = admitted.proposal
    file = (source or "").rpartition("#")[0]
    cited = (re.fullmatch(rf"{re.escape(file)}:(\d+)(?:-(\d+))?", item.ref) for item in admitted.evidence if file)
    span = next(filter(None, cited), None)
    lines = range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0)
    return Statement(proposal.text, proposal.context, proposal.applies_to, file, lines)


def _records(guards: Guards, names: Iterable[Name]) -> list[Json]:
    """A name is left out if the privacy guard would change it, as it would the path of a file named for a person."""
    safe = []
    for name in names:
        if all(guards.scanner.scrub(text) == text for text in (name.said, name.where)):
            safe.append(name)
    return name_records(safe)
