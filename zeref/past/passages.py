"""What the index holds."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from zeref.model.claims import Json

COMMIT, CONVERSATION = "commit:", "conversation:"
SYMBOL = "#"
"""Marks a symbol among the names of a passage. The other names are paths."""
AMENDMENT = "amendment"
"""The kind of a conversation that says that it changes an earlier decision."""
QUOTE_BYTES = 2300
URL = re.compile(r"https?://\S+")
_CITED_DIGITS = 12

Screen = Callable[[str], str]
"""Gives a text without credentials and personal data, or nothing if the text is aimed at a model."""


class Passage(NamedTuple):
    ref: str
    """`commit:` with the whole SHA, or `conversation:` with an id that tells nothing of what was said."""
    at: str
    kind: str
    """What it reads as: `amendment`, `correction`, `dead end`, `decision` or `reason`."""
    quote: str
    terms: str
    """Its search terms in order."""
    weight: float
    """How much it explains or decides."""
    promise: float
    """How likely it is to make a lasting claim."""
    breadth: int = 0
    """How many files were changed."""
    harness: str = ""
    session: str = ""
    undoes: str = ""
    """For a revert, the reference of the commit that it undid."""

    @property
    def is_commit(self) -> bool:
        return self.ref.startswith(COMMIT)

    @property
    def rank(self) -> float:
        """How much it says about each of the files that it changed."""
        return self.weight / math.sqrt(max(self.breadth, 1))

    @property
    def citation(self) -> str:
        return self.ref[: len(COMMIT) + _CITED_DIGITS] if self.is_commit else self.ref

    def spellings(self) -> list[str]:
        """Every way in which a claim's evidence may name it. Git takes a SHA of four digits or more."""
        if self.is_commit:
            return [self.ref[:end] for end in range(len(COMMIT) + 4, len(self.ref) + 1)]
        return [self.ref, CONVERSATION + self.session.lower()]


class Found(NamedTuple):
    """A passage as it is given to a reader."""

    passage: Passage
    is_later: bool = False
    """Whether the passage that follows it is an earlier one on the same subject."""
    is_earlier: bool = False

    def to_json(self) -> Json:
        passage = self.passage
        fields = {"ref": passage.citation, "at": passage.at, "kind": passage.kind, "quote": passage.quote}
        return fields | {"harness": passage.harness or None, "later": self.is_later}
