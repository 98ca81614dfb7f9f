"""Zeref's own exports, read back. An exported claim keeps all but its id, and meets the guards like any other."""

import json
from collections.abc import Sequence

from zeref.importer.readers.items import Item, Link
from zeref.model.claims import LIVE, STATUSES, Json
from zeref.model.errors import InputError
from zeref.model.ids import derived
from zeref.model.origins import EXPORTED
from zeref.model.requests import choice, parse_proposal

_FIELDS = (
    *("text", "kind", "why", "topic", "applies_to", "context", "owner", "severity", "expires"),
    *("privacy", "by", "at", "session", "branch"),
)


def from_lines(text: str) -> list[Item]:
    """A malformed line stops the whole file, as it does a batch."""
    items = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                items.append(_item(json.loads(line)))
        except (ValueError, RecursionError):
            raise InputError(f"Line {number} is not JSON.", "Make the file with `zeref export jsonl`.") from None
        except InputError as error:
            raise InputError(f"Line {number}: {error.message}", error.hint) from None
    return items


def from_concept(header: Json) -> Item:
    return _item(header["zeref"] | {"text": header.get("description"), "kind": header.get("type")})


def _item(record: object) -> Item:
    if not isinstance(record, dict):
        raise InputError("It is not a JSON object.", "Make the file with `zeref export jsonl`.")
    refs = [str(one.get("ref") if isinstance(one, dict) else one) for one in _listed(record.get("evidence"))]
    cited = [ref for ref in refs if ref.startswith("claim:")]
    fields = {name: record.get(name) for name in _FIELDS} | {"evidence": [ref for ref in refs if ref not in cited]}
    proposal = parse_proposal(fields | {"grade": "inferred" if record.get("grade") == "inferred" else None})
    others: dict[str, Sequence[object]] = {
        "successor": _listed(record.get("superseded_by")),
        "contradicts": _listed(record.get("conflicts_with")),
        "related": [ref.removeprefix("claim:") for ref in cited],
    }
    return Item(
        _anchor(record.get("id") or proposal.text),
        proposal,
        ended=choice("status", str(record.get("status") or "current"), STATUSES) not in LIVE,
        pinned=str(record.get("pinned")).lower() == "true",
        links=tuple(Link(relation, anchor=_anchor(other)) for relation, ids in others.items() for other in ids),
    )


def _anchor(name: object) -> str:
    is_id = len(text := str(name)) == 12 and set(text) <= set("0123456789abcdef")
    return EXPORTED + (text if is_id else derived(ascii(text)))


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value] if value else []
