"""What a handoff, an import and an export give back."""

from dataclasses import dataclass
from pathlib import Path

from zeref.model.claims import Json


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
