"""Whether claims still hold. Each file is read once, so make a new `Staleness` for each command."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from zeref.model.claims import Claim
from zeref.project.locate import Place

if TYPE_CHECKING:
    from zeref.evidence.resolve import Inspector

FindClaim = Callable[[str, bool], Claim | None]
"""The claim that `claim:ID` evidence names, given the id and whether local claims count."""


class Staleness:
    def __init__(self, place: Place, find_claim: FindClaim) -> None:
        self._place = place
        self._find_claim = find_claim
        self._inspectors: dict[bool, Inspector] = {}

    def check(self, claim: Claim) -> Claim:
        """The claim with its staleness, which costs a look at its evidence."""
        if not claim.evidence and not claim.expires:
            return claim
        return self.inspector(local=claim.privacy == "local").check(claim)

    def changes(self, claim: Claim) -> list[str]:
        """Lines that say why a claim is stale. They quote the project's files, so mask them before they are shown."""
        return self.inspector(local=claim.privacy == "local").changes(claim)

    def inspector(self, *, local: bool) -> "Inspector":
        """For a shared claim, a local one does not exist as evidence."""
        from zeref.evidence.resolve import Inspector

        if local not in self._inspectors:
            self._inspectors[local] = Inspector(self._place, lambda prefix: self._find_claim(prefix, local))
        return self._inspectors[local]
