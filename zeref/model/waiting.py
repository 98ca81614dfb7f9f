"""One thing that waits for a person."""

from dataclasses import dataclass
from typing import Literal

from zeref.model.claims import Claim, Json
from zeref.model.conflicts import Conflict


@dataclass(frozen=True)
class Waiting:
    kind: Literal["conflict", "stale", "rule", "pair"]
    claims: tuple[Claim, ...]
    conflict: Conflict | None = None
    changes: tuple[str, ...] = ()
    """The lines that say why a claim is stale."""
    needs_evidence: bool = False
    """Whether a stale claim can only be kept by citing other lines."""

    @property
    def key(self) -> tuple[str, ...]:
        """The same whenever this thing is listed."""
        return (self.kind, *(claim.id for claim in self.claims))

    def to_json(self) -> Json:
        claims = [claim.to_json() for claim in self.claims]
        return {"kind": self.kind, "conflict": self.conflict and self.conflict.id, "claims": claims}
