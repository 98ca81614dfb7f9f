"""What a write and a recall give back. A refusal is a result, not an exception."""

from dataclasses import dataclass
from typing import NamedTuple

from zeref.model.claims import Claim, Conflict, Json


class Refusal(NamedTuple):
    guard: str
    reason: str
    """The cause and the remedy. It never quotes a credential."""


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
            "related": [{"id": claim.id, "text": claim.text} for claim in self.related],
            "redactions": list(self.redactions),
        }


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
