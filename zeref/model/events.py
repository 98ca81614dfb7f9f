"""The events of the history, as `docs/history-format.md` describes them."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from zeref.model.claims import GRADES, KEEPS, KINDS, PRIVACIES, SEVERITIES, Json

FORMAT = 1
FREE_TEXT = ("text", "why", "reason", "topic", "owner", "by", "session", "branch", "source")
_ID = re.compile("[0-9a-f]{12}")

# What each type must have, beside `type`. Any other field of `_FIELDS` is optional, and unknown ones are ignored.
_REQUIRED = {
    "claim": {"claim", "kind", "text", "topic", "grade", "privacy", "at"},
    "amend": {"claim", "at"},
    "confirm": {"claim", "evidence", "at"},
    "classify": {"claim", "privacy", "at"},
    "pin": {"claim", "pinned", "at"},
    "supersede": {"claim", "successor", "at"},
    "merge": {"claim", "successor", "at"},
    "retract": {"claim", "at"},
    "purge": {"claim"},
    "close": {"claims", "score", "at"},
    "compatible": {"claims", "at"},
    "conflict": {"conflict", "stored", "incoming", "at"},
    "ruling": {"conflict", "stored", "incoming", "keep", "by", "at"},
}


def _is_text(value: Any) -> bool:
    return type(value) is str and value != ""


def _is_id(value: Any) -> bool:
    return type(value) is str and _ID.fullmatch(value) is not None


def _is_evidence(item: Any) -> bool:
    return type(item) is dict and _is_text(item.get("ref")) and type(item.get("pin", {})) is dict


def _list_of(is_item: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: type(value) is list and all(map(is_item, value))


_FIELDS: Mapping[str, Callable[[Any], bool]] = {
    **dict.fromkeys((*FREE_TEXT, "at", "expires"), _is_text),
    **dict.fromkeys(("claim", "successor", "conflict", "incoming"), _is_id),
    **dict.fromkeys(("pending", "pinned", "renewed"), lambda value: type(value) is bool),
    "stored": _list_of(_is_id),
    "claims": lambda value: _list_of(_is_id)(value) and len(set(value)) == len(value) == 2,
    **dict.fromkeys(("overrules", "covers"), _list_of(_is_text)),
    "evidence": _list_of(_is_evidence),
    "page": lambda value: type(value) is int and 0 < value < 10**9,
    "score": lambda value: type(value) in (int, float) and 0 <= value <= 1,
    "kind": KINDS.__contains__,
    "grade": GRADES.__contains__,
    "privacy": PRIVACIES.__contains__,
    "severity": SEVERITIES.__contains__,
    "keep": KEEPS.__contains__,
}


def event(type_: str, **fields: object) -> Json:
    return {"type": type_} | {name: value for name, value in fields.items() if value is not None}


def fault_in(candidate: Any) -> str | None:
    """Why this is no valid event, or None."""
    if type(candidate) is not dict or type(candidate.get("type")) is not str or candidate["type"] not in _REQUIRED:
        return "is no known event"
    if not _REQUIRED[candidate["type"]] <= candidate.keys():
        return f"lacks {min(_REQUIRED[candidate['type']] - candidate.keys())}"
    for name, value in candidate.items():
        if name in _FIELDS and not _FIELDS[name](value):
            return f"has a wrong {name}"
    return None


def named_claims(item: Json) -> list[str]:
    """The ids of the claims that an event bears on."""
    if item["type"] in ("conflict", "ruling"):
        return [*item["stored"], item["incoming"]]
    if item["type"] in ("close", "compatible"):
        return list(item["claims"])
    return [item["claim"], item["successor"]] if "successor" in item else [item["claim"]]


def without(item: Json, claim_id: str) -> Json:
    """An event as it stands once a claim is purged: no word of that claim, nor a reason that might quote it."""
    if claim_id not in named_claims(item):
        return item
    if item["type"] in ("claim", "amend", "confirm"):
        return event("purge", claim=claim_id)
    return {name: value for name, value in item.items() if name != "reason"}
