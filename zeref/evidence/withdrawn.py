"""Imported claims that their source no longer makes. They stay current until the next import, but no agent is told."""

import re
from collections.abc import Callable
from functools import cached_property

from zeref.evidence.pins import Source
from zeref.model import origins
from zeref.model.claims import Claim, Evidence, pin_of, target_of
from zeref.project.checkout import Checkout
from zeref.project.locate import Place

_NO_FILE = ("claim:", "raw:", "commit:")


def lines_of_source(claim: Claim, source: str | None) -> list[Evidence]:
    """Where an imported claim is written in the project. Any other claim has no such place."""
    file = origins.parse(source).key if source else None
    return [item for item in claim.evidence if target_of(item.ref) == file]


class Withdrawals:
    """Each file is read once, so make a new one for each command."""

    def __init__(self, place: Place, source_of: Callable[[str], str | None]) -> None:
        self._place = place
        self._source_of = source_of
        self._letters: dict[str, str] = {}

    def has(self, checked: Claim) -> bool:
        """The claim must come with its staleness. One that is disputed is still shown, as its conflict is."""
        if checked.disputed or checked.origin:
            return False
        source = self._source_of(checked.id)
        if not source or source.startswith("export:"):
            return False
        files = [item for item in checked.evidence if not item.ref.startswith(_NO_FILE)]
        return bool(files) and all(self._is_gone(checked, item) for item in files)

    def _is_gone(self, claim: Claim, item: Evidence) -> bool:
        name = target_of(item.ref)
        if item.state == "missing":
            return self._checkout.is_deleted(name)
        if item.state != "changed":
            return False
        if (pin_of(item) or {}).get("lines") == 1:
            return True
        # A record or a paragraph is cited whole, and an edit to some of its lines may leave the claim's words alone.
        sentences = re.split(r"(?<=[.!?])\s|\n", claim.text.removeprefix("Proposed: "))
        return any(_letters(sentence) not in self._letters_of(name) for sentence in sentences)

    def _letters_of(self, name: str) -> str:
        if name not in self._letters:
            self._letters[name] = _letters(" ".join(Source.read(self._place.root / name).written))
        return self._letters[name]

    @cached_property
    def _checkout(self) -> Checkout:
        return Checkout(self._place.root)


def _letters(text: str) -> str:
    """Without markup, and without the targets of links, which a claim may have left out."""
    return re.sub(r"[\W_]+", "", re.sub(r"\([^\s()]*[/.#][^\s()]*\)", "", text)).casefold()
