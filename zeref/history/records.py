"""A record is an event as a history file holds it: one JSON object, which may have keys that this release ignores."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from typing import Any

from zeref.model import bans
from zeref.model.claims import GRADES, KEEPS, KINDS, PRIVACIES, SEVERITIES, Json, evidence_from, evidence_records
from zeref.model.events import EVENT_TYPES, Amended, Confirmed, Event, Purged, Recorded
from zeref.model.rules import RULE_LISTS, rule_from, rule_record

_FREE_TEXT = ("text", "lead", "why", "context", "reason", "topic", "owner", "by", "session", "branch", "source")
"""The keys that hold someone's own words, and so may hold a credential."""
_WRITERS: Mapping[str, Callable[[Any], Any]] = {"evidence": evidence_records, "rule": rule_record}
_ID = re.compile("[0-9a-f]{12}")
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_KEYS = {name: [field.name for field in fields(event_class)] for name, event_class in EVENT_TYPES.items()}  # type: ignore[arg-type]
_REQUIRED = {
    name: {field.name for field in fields(event_class) if field.default is MISSING}  # type: ignore[arg-type]
    for name, event_class in EVENT_TYPES.items()
}


def dump(value: object) -> str:
    return _ENCODER.encode(value)


def to_record(event: Event) -> Json:
    record: Json = {"type": event.type}
    for name in _KEYS[event.type]:
        value = getattr(event, name)
        if value is not None:
            record[name] = _WRITERS[name](value) if name in _WRITERS else value
    if isinstance(event, Recorded) and (lead := _lead(event)):
        record |= {"text": lead + event.text, "lead": lead}
    return record


def _lead(claim: Recorded) -> str:
    """A release that ignores `context` and `applies_to` reads `text` alone, so on disk the text begins with them."""
    scope = f"For {', '.join(claim.applies_to)}: " if claim.source and claim.applies_to else ""
    return scope + bans.lead(claim.text, claim.context)


def to_event(record: Json) -> Event:
    """The record must be free of faults."""
    values = {name: record[name] for name in _KEYS[record["type"]] if name in record}
    if "lead" in record and "text" in values:
        values["text"] = values["text"].removeprefix(record["lead"]) or values["text"]
    if "evidence" in values:
        values["evidence"] = evidence_from(values["evidence"])
    if "rule" in values:
        values["rule"] = rule_from(values["rule"])
    return EVENT_TYPES[record["type"]](**values)


def parse_event(line: str) -> Event:
    return to_event(json.loads(line))


def fault_in(record: Any) -> str | None:
    """Why this is no valid record, or None."""
    if type(record) is not dict or type(record.get("type")) is not str or record["type"] not in EVENT_TYPES:
        return "is no known event"
    if missing := _REQUIRED[record["type"]] - record.keys():
        return f"lacks {min(missing)}"
    for name, value in record.items():
        if name in _IS_VALID and not _IS_VALID[name](value):
            return f"has a wrong {name}"
    return None


def texts_of(record: Json) -> list[str]:
    """All that a record holds of someone's own words."""
    texts = [record[name] for name in _FREE_TEXT if name in record]
    texts += record.get("applies_to", ())
    texts += [value for name in record.get("names", ()) for value in name.values() if type(value) is str]
    if "rule" in record:
        texts += [text for name in RULE_LISTS for text in record["rule"].get(name, ())]
    return texts + [item["ref"] for item in record.get("evidence", ())]


def with_texts_changed(record: Json, change: Callable[[str], str]) -> Json:
    changed = record | {name: change(record[name]) for name in _FREE_TEXT if name in record}
    if "evidence" in record:
        changed["evidence"] = [item | {"ref": change(item["ref"])} for item in record["evidence"]]
    if "applies_to" in record:
        changed["applies_to"] = list(map(change, record["applies_to"]))
    if "names" in record:
        changed["names"] = [name for name in record["names"] if all(change(str(v)) == str(v) for v in name.values())]
    if rule := record.get("rule"):
        changed["rule"] = rule | {name: list(map(change, rule[name])) for name in RULE_LISTS if name in rule}
    return changed


def without_claim(record: Json, claim_id: str) -> Json:
    """A record as it stands once a claim is purged: no word of that claim, nor a reason that might quote it."""
    event = to_event(record)
    if claim_id not in event.named_claims():
        return record
    if isinstance(event, Recorded | Amended | Confirmed):
        return to_record(Purged(claim=claim_id))
    return {name: value for name, value in record.items() if name != "reason"}


def _is_text(value: Any) -> bool:
    return type(value) is str and value != ""


def _is_id(value: Any) -> bool:
    return type(value) is str and _ID.fullmatch(value) is not None


def _is_flag(value: Any) -> bool:
    return type(value) is bool


def _is_evidence(item: Any) -> bool:
    return type(item) is dict and _is_text(item.get("ref")) and type(item.get("pin", {})) is dict


def _is_rule(value: Any) -> bool:
    if type(value) is not dict or not all(_list_of(_is_text)(value.get(name, [])) for name in RULE_LISTS):
        return False
    return _is_flag(value.get("read_only", False)) and _is_text(value.get("approved_by", "nobody"))


def _is_pair(value: Any) -> bool:
    return _list_of(_is_id)(value) and len(value) == 2 and value[0] != value[1]


def _list_of(is_item: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: type(value) is list and all(map(is_item, value))


_IS_VALID: Mapping[str, Callable[[Any], bool]] = {
    **dict.fromkeys((*_FREE_TEXT, "at", "expires"), _is_text),
    **dict.fromkeys(("claim", "successor", "conflict", "incoming"), _is_id),
    **dict.fromkeys(("pending", "pinned", "renewed", "replaces_why", "edited", "reworded"), _is_flag),
    **dict.fromkeys(("overrules", "covers", "applies_to"), _list_of(_is_text)),
    "stored": _list_of(_is_id),
    "claims": _is_pair,
    "rule": _is_rule,
    "names": _list_of(lambda name: type(name) is dict),
    "evidence": _list_of(_is_evidence),
    "page": lambda value: type(value) is int and 0 < value < 10**9,
    "score": lambda value: type(value) in (int, float) and 0 <= value <= 1,
    "kind": KINDS.__contains__,
    "grade": GRADES.__contains__,
    "privacy": PRIVACIES.__contains__,
    "severity": SEVERITIES.__contains__,
    "keep": KEEPS.__contains__,
}
