"""What each operation gives back. A refusal is a result, not an exception."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from zeref.model.claims import Claim, Conflict, Json


class Refusal(NamedTuple):
    guard: str
    reason: str
    """The cause and the remedy. It never quotes a credential."""


class Candidate(NamedTuple):
    """A stored claim that a new one should be compared with."""

    claim: Claim
    score: float = 0
    """From 0 to 1."""
    close: bool = False
    """Worth a look by the writer, who has the claim in mind."""
    near: bool = False
    """Worth a look later, when that costs more."""


@dataclass(frozen=True, kw_only=True)
class WriteResult:
    """What became of one proposed claim."""

    outcome: str
    """`stored`, `duplicate`, `conflict`, `refused` or `compare`."""
    claim: Claim | None = None
    """None when nothing was written; for a duplicate, the stored claim."""
    guard: str | None = None
    reason: str | None = None
    conflict: Conflict | None = None
    related: tuple[Claim, ...] = ()
    """Up to 5 stored claims on the same subject, closest first."""
    redactions: tuple[str, ...] = ()
    """The kinds of personal data that were replaced by placeholders."""

    @property
    def id(self) -> str | None:
        return self.claim.id if self.claim else None

    def to_json(self) -> Json:
        conflict = self.conflict
        return {
            "outcome": self.outcome,
            "id": self.id,
            "guard": self.guard,
            "reason": self.reason,
            "conflict": conflict and {"id": conflict.id or None, "with": [side.id for side in conflict.stored]},
            "related": [_in_short(claim) for claim in self.related],
            "redactions": list(self.redactions),
        }


def _in_short(claim: Claim) -> Json:
    """The text alone may mislead, if it stood under "Avoid" or holds only for some files."""
    setting = {"context": claim.context, "applies_to": list(claim.applies_to)}
    return {"id": claim.id, "text": claim.text} | {name: value for name, value in setting.items() if value}


@dataclass(frozen=True, kw_only=True)
class Pack:
    """The claims that answer a query, within a budget."""

    query: str
    coverage: str
    """`none`, `partial` or `direct`: about the match, not the truth of an answer."""
    tokens: int
    """The size of `markdown`."""
    omitted: int
    """How many matches were left out."""
    items: tuple[Claim, ...]
    markdown: str

    def to_json(self) -> Json:
        counts = {"query": self.query, "coverage": self.coverage, "tokens": self.tokens, "omitted": self.omitted}
        return counts | {"items": [claim.to_json() for claim in self.items]}


@dataclass(frozen=True, kw_only=True)
class Handoff:
    """A brief for another tool, or for a person."""

    target: str
    markdown: str
    tokens: int
    omitted: int
    """How many claims were left out for the budget."""
    withheld: int
    """How many `private` claims were kept back."""

    def to_json(self) -> Json:
        return dict(vars(self))


@dataclass(frozen=True, kw_only=True)
class ImportResult:
    stored: int
    duplicate: int
    """Parts that the memory had already, from an earlier import or from elsewhere."""
    conflict: int
    refused: int
    ended: int
    """Claims whose source no longer says them, and that nothing live has replaced."""
    skipped: tuple[Json, ...]
    """The `path` and `reason` of whatever was passed over."""
    details: tuple[Json, ...]
    """The `path`, `outcome` and `reason` of each conflict, refusal and warning."""
    close_pairs: int
    """How many pairs wait for `compare`."""

    def to_json(self) -> Json:
        return vars(self) | {"skipped": list(self.skipped), "details": list(self.details)}


@dataclass(frozen=True, kw_only=True)
class ExportResult:
    path: Path
    claims: int
    withheld: int = 0
    """How many `private` claims were kept back."""

    def to_json(self) -> Json:
        return vars(self) | {"path": str(self.path)}
