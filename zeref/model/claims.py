"""Claims, what they rest on, and the conflicts between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

KINDS = ("decision", "constraint", "fact", "lesson", "question", "risk", "progress", "note")
BINDING = KINDS[:4]
"""The kinds that pass the contradiction guard, and that only a person ends."""
GRADES = ("verified", "cited", "claimed", "inferred")
PRIVACIES = ("public", "private", "local")
"""From the most public to the least."""
STATUSES = ("current", "pending", "superseded", "retracted")
LIVE = STATUSES[:2]
SEVERITIES = ("low", "medium", "high", "critical")
KEEPS = ("stored", "incoming", "both", "neither")


@dataclass(frozen=True)
class Evidence:
    """Something that a claim rests on."""

    ref: str
    """`path`, `path:10-20`, `commit:SHA`, `claim:ID`, `raw:REF` or a URL."""
    state: str = "cited"
    """`fresh`, `changed` or `missing` where it is pinned; `cited` where it cannot be checked."""
    _pin: Mapping[str, Any] | None = field(default=None, repr=False, compare=False)

    def to_json(self) -> Json:
        return {"ref": self.ref, "state": self.state}


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One statement, with its provenance and its standing."""

    id: str
    kind: str
    text: str
    why: str | None = None
    topic: str = "general"
    owner: str | None = None
    severity: str | None = None
    expires: str | None = None
    evidence: tuple[Evidence, ...] = ()
    grade: str = "claimed"
    """About provenance, not truth."""
    privacy: str = "private"
    by: str | None = None
    at: str = ""
    """UTC, as `2026-03-02T09:30:00Z`."""
    session: str | None = None
    branch: str | None = None
    status: str = "current"
    superseded_by: str | None = None
    pinned: bool = False
    disputed: bool = False
    """True while an open conflict names it."""
    stale: bool = False
    """True once its pinned evidence has changed, or it has expired."""
    hash: str = ""
    """Of the history file that recorded it."""

    @property
    def binding(self) -> bool:
        return self.kind in BINDING

    def to_json(self) -> Json:
        return vars(self) | {"evidence": [item.to_json() for item in self.evidence]}


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Claims that cannot both hold, waiting for a person."""

    id: str
    stored: tuple[Claim, ...]
    incoming: Claim
    reason: str

    @property
    def sides(self) -> tuple[Claim, ...]:
        return (*self.stored, self.incoming)

    def to_json(self) -> Json:
        return vars(self) | {"stored": [side.to_json() for side in self.stored], "incoming": self.incoming.to_json()}


def pin_of(item: Evidence) -> Mapping[str, Any] | None:
    """What the evidence looked like when it was cited. Its shape is part of the history format, not of the API."""
    return item._pin


def target_of(ref: str) -> str:
    """A reference without its line numbers: the path, or the whole of any other form."""
    path, _, lines = ref.rpartition(":")
    numbered = lines.replace("-", "", 1).isdigit() and path not in ("", "commit", "claim", "raw") and "://" not in path
    return path if numbered else ref
