"""Telling a line that some state of the history would render from one that a person wrote."""

import re
from collections.abc import Iterable

from zeref.model.claims import GRADES, KINDS, SEVERITIES, STATUSES, Json
from zeref.store.state import State
from zeref.views import catalog, hot, topics
from zeref.views.lines import is_note, plain, squash

CLAIM_LINE = re.compile(r"\s*(?:[-*+]\s+)?(?:(?:Stored|Incoming) )?`([0-9a-f]{12})`:? (.*)", re.DOTALL)
MERGE_MARKER = re.compile(r"^(?:[<>|]{7}(?: .*)?|={7})$", re.MULTILINE)
_TITLES = (
    *hot.TITLES.values(),
    *(title for title, _ in catalog.KIND_PAGES.values()),
    *("Hot memory", "Index", "Conflicts", "Claims", "No longer current", "Topics", "All topics"),
)
_HEADING = re.compile(rf"(?:{'|'.join(_TITLES)})(?: \d+)?|(?:Topic:|Archive:|Topics from) .+|Conflict [0-9a-f]{{12}}")
_BLANK_FORM = re.compile(r"[-*+] \[ \] keep \w+ <!-- [0-9a-f]{12} -->|Reason for [0-9a-f]{12}:")
_LABELS = (*KINDS, *GRADES, *SEVERITIES, *STATUSES, "Why:", "by", "on", "owner", "expires", "DISPUTED", *".,;()")


def is_heading(title: str) -> bool:
    return _HEADING.fullmatch(title) is not None


def is_generated(line: str, state: State) -> bool:
    line = line.strip()
    if (
        not line
        or is_note(line)
        or MERGE_MARKER.fullmatch(line)
        or topics.ENTRY.fullmatch(line)
        or _BLANK_FORM.fullmatch(line)
    ):
        return True
    if match := CLAIM_LINE.fullmatch(line):
        return _describes(match[2], state.events_of(match[1]))
    return line.startswith("#") and is_heading(line.lstrip("#").strip())


def claims_missing(lines: Iterable[bytes], page: bytes) -> list[str]:
    """The ids of the claims on some lines that a page does not name."""
    found = (CLAIM_LINE.fullmatch(line.decode()) for line in lines)
    return sorted(match[1] for match in found if match and match[1].encode() not in page)


def _describes(description: str, events: list[Json]) -> bool:
    """A line about a claim that is unknown here comes from another branch, or from before a purge."""
    claim = next((item for item in events if item["type"] == "claim"), None)
    if claim is None or any(item["type"] == "purge" for item in events):
        return True
    rest, text = squash("." + description), squash("." + plain(claim["text"]))
    if not rest.startswith(text):
        return False
    rest = rest.removeprefix(text)
    known = sorted({squash("." + plain(part))[1:] for part in (*_LABELS, *_values(events))} - {""}, key=len)[::-1]
    while rest:
        part = next((part for part in known if rest.startswith(part)), None)
        if part is None and not re.match("[0-9a-f]{12}", rest):
            return False
        rest = rest.removeprefix(part or rest[:12])
    return True


def _values(events: list[Json]) -> Iterable[str]:
    for item in events:
        yield from (item.get(name, "") for name in ("why", "by", "owner", "branch", "successor", "incoming"))
        yield from (item.get(name, "")[:10] for name in ("at", "expires"))
        yield from (one["ref"] for one in item.get("evidence", ()))
        yield from item.get("stored", ())
