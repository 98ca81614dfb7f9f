"""What a recall gives back."""

from dataclasses import dataclass

from zeref.model.claims import Claim, Json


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
