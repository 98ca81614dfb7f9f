"""A conflict between claims."""

from dataclasses import dataclass

from zeref.model.claims import KEEPS, LIVE, Claim, Json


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


def possible_keeps(conflict: Conflict) -> tuple[str, ...]:
    """The rulings to offer. A stored side that has ended cannot be kept."""
    return KEEPS if any(side.status in LIVE for side in conflict.stored) else ("incoming", "neither")
