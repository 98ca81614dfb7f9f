"""A claim's history as the report tells it: who did what, when and why, and which other claims took part."""

from collections.abc import Callable, Iterable

from zeref.model.claims import Json
from zeref.model.events import (
    Amended,
    Classified,
    Confirmed,
    ConflictOpened,
    Event,
    Merged,
    Pinned,
    Recorded,
    Retracted,
    Ruled,
    Superseded,
)
from zeref.model.rules import checks_nothing


def happenings(claim_id: str, events: Iterable[Event], scrub: Callable[[str], str]) -> list[Json]:
    """Oldest first. The claim's own row says who recorded it, so that event is left out, as are close pairs."""
    found = []
    for event in events:
        what = None if isinstance(event, Recorded) else _what(claim_id, event)
        if what is None:
            continue
        by, reason = getattr(event, "by", None), getattr(event, "reason", None)
        entry = {
            "what": what,
            "day": getattr(event, "at", "")[:10],
            "by": by and scrub(by),
            "reason": reason and scrub(reason),
            "others": [other for other in event.named_claims() if other != claim_id],
            "decides": isinstance(event, Ruled | Retracted | Superseded | Merged),
        }
        found.append({name: value for name, value in entry.items() if value})
    return found


def _what(claim_id: str, event: Event) -> str | None:
    match event:
        case ConflictOpened():
            return "In conflict"
        case Ruled():
            side = "incoming" if claim_id == event.incoming else "stored"
            return f"{'Kept' if event.keep in (side, 'both') else 'Not kept'} in a ruling (keep {event.keep})"
        case Superseded(edited=True):
            return "Edited"
        case Superseded():
            return "Replaced" if event.claim == claim_id else "Took over"
        case Merged():
            return "Merged"
        case Retracted():
            return "Retracted"
        case Confirmed():
            return "Confirmed"
        case Classified():
            return f"Made {event.privacy}"
        case Pinned():
            return "Pinned" if event.pinned else "Unpinned"
        case Amended():
            return _amendment(event)
    return None


def _amendment(event: Amended) -> str:
    if event.rule:
        if checks_nothing(event.rule):
            return "Rule lifted"
        return "Rule made active" if event.rule.active else "Rule proposed"
    changed = {
        "reason": event.why or event.replaces_why,
        "evidence": event.evidence,
        "topic": event.topic,
        "owner": event.owner,
        "severity": event.severity,
        "expiry": event.expires,
    }
    return f"Changed its {' and '.join(name for name, value in changed.items() if value) or 'grade'}"
