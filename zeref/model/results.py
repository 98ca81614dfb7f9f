"""What a write gives back. A refusal is a result, not an exception."""

from dataclasses import dataclass
from typing import NamedTuple

from zeref.model.claims import Claim, Json
from zeref.model.conflicts import Conflict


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
