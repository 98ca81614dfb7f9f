"""State as a pure fold of events.

A claim's state follows from the events that name it and from nothing else. So files may arrive and leave
in any order, and only the claims that they name are folded again.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from zeref.model.claims import LIVE, Json
from zeref.model.events import named_claims

DISAGREEMENT = "Two branches ruled differently on this conflict."


class Entry(NamedTuple):
    """An event, and where it stands in the history."""

    position: str
    local: bool
    file: int
    event: Json


def fold_claim(claim_id: str, entries: Sequence[Entry]) -> Json | None:
    """A claim's record as it stands now; None if it is unknown or purged. Local events never change a shared claim."""
    for local in (False, True):
        if claim := _fold(claim_id, [entry for entry in entries if entry.local == local]):
            return claim | {"privacy": "local"} if local else claim
    return None


def fold_conflict(conflict_id: str, entries: Sequence[Entry]) -> Json | None:
    """A conflict, from the events of its incoming claim. It is `ruled` while the standing rulings agree."""
    own = [entry for entry in entries if entry.event.get("conflict") == conflict_id]
    raised = [entry for entry in own if entry.event["type"] == "conflict"]
    if not raised:
        return None
    keeps = {entry.event["keep"] for entry in standing_rulings(conflict_id, own)}
    reason = DISAGREEMENT if len(keeps) > 1 else raised[-1].event.get("reason", "The other side was purged.")
    first = raised[0]
    return raised[-1].event | {"reason": reason, "ruled": len(keeps) == 1, "local": first.local, "position": first[0]}


def is_open(conflict: Json, status: Callable[[str], str | None]) -> bool:
    """Whether a folded conflict still waits for a person, given the status of each claim."""
    incoming = status(conflict["incoming"])
    contested = incoming == "current" and any(status(side) in LIVE for side in conflict["stored"])
    return not conflict["ruled"] and (contested or incoming == "pending")


def standing_rulings(conflict_id: str, entries: Sequence[Entry]) -> list[Entry]:
    rulings = [entry for entry in entries if entry.event["type"] == "ruling" and entry.event["conflict"] == conflict_id]
    overruled = {position for entry in rulings for position in entry.event.get("overrules", ())}
    return [entry for entry in rulings if entry.position not in overruled]


def endings(claim_id: str, entries: Sequence[Entry]) -> list[tuple[str, str | None]]:
    """When the claim was ended, and by which successor if any. Two branches may each have ended it."""
    found: list[tuple[str, str | None]] = []
    for entry in entries:
        item = entry.event
        if item["type"] in ("supersede", "merge", "retract") and item["claim"] == claim_id:
            found.append((item["at"], item.get("successor")))
        elif _in_force(entry, entries) and item["keep"] != "both":
            winners = {"stored": item["stored"], "incoming": [item["incoming"]], "neither": []}[item["keep"]]
            if claim_id not in winners:
                found.append((item["at"], next(iter(winners), None)))
    return found


def compared_with(claim_id: str, entries: Sequence[Entry]) -> set[str]:
    """The claims that this one was found compatible with, or has met in a conflict."""
    verdicts = (entry.event for entry in entries if entry.event["type"] in ("compatible", "conflict"))
    return {other for item in verdicts for other in named_claims(item)} - {claim_id}


def _fold(claim_id: str, entries: Sequence[Entry]) -> Json | None:
    first = next((entry for entry in entries if entry.event["type"] == "claim"), None)
    if first is None:
        return None
    claim = first.event | {"position": first.position, "file": first.file}
    claim |= {"status": "pending"} if claim.get("pending") else {"status": "current", "since": claim["at"]}
    if len(entries) == 1:
        return claim
    for entry in entries:
        if entry.event["type"] == "purge":
            return None
        _apply(claim, entry, entries)
    covered = {position for entry in entries for position in entry.event.get("covers", ())}
    if any(e.event["type"] == "amend" and e.event.get("privacy") == "private" for e in entries if e[0] not in covered):
        claim["privacy"] = "private"  # Whoever made it public, on another branch, had not seen this addition.
    if ends := endings(claim_id, entries):
        successor = next((successor for _, successor in ends if successor), None)
        claim |= {"status": "superseded" if successor else "retracted", "superseded_by": successor, "until": ends[0][0]}
    return claim


def _apply(claim: Json, entry: Entry, entries: Sequence[Entry]) -> None:
    item = entry.event
    match item["type"]:
        case "amend" | "claim":  # Two clones may each record one claim.
            if new := [part for part in item.get("why", "").split("; ") if part not in claim.get("why", "")]:
                claim["why"] = "; ".join(filter(None, [claim.get("why"), *new]))
            if item["type"] == "amend":
                claim |= {name: item[name] for name in ("owner", "severity", "expires", "grade") if name in item}
            by_ref = {one["ref"]: one for one in (*claim.get("evidence", ()), *item.get("evidence", ()))}
            claim["evidence"] = list(by_ref.values())
        case "confirm":
            claim |= {"evidence": item["evidence"], "grade": item.get("grade", claim["grade"])}
            if item.get("renewed"):
                claim["expires"] = None
        case "classify":
            claim["privacy"] = item["privacy"]
        case "pin":
            claim["pinned"] = item["pinned"]
        case "ruling" if claim["status"] == "pending" and _in_force(entry, entries):
            if item["keep"] in ("incoming", "both"):
                claim |= {"status": "current", "since": item["at"]}


def _in_force(entry: Entry, entries: Sequence[Entry]) -> bool:
    if entry.event["type"] != "ruling":
        return False
    standing = standing_rulings(entry.event["conflict"], entries)
    return entry in standing and len({other.event["keep"] for other in standing}) == 1
