"""Whether claims still hold. Each file is read once, so make a new `Staleness` for each command."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from zeref.model.claims import EVIDENCE_CHANGED, EXPIRED, LIVE, STALE_STATES, Claim, Evidence, stored_names
from zeref.project.locate import Place

if TYPE_CHECKING:
    from zeref.evidence.cache import Cache
    from zeref.evidence.drift.statements import Namer
    from zeref.evidence.drift.trees import WorkingTree
    from zeref.evidence.name_check import NameCheck
    from zeref.evidence.resolve import Inspector
    from zeref.model.names import Loss

FindClaim = Callable[[str, bool], Claim | None]
"""The claim that `claim:ID` evidence names, given the id and whether local claims count."""


class Staleness:
    def __init__(self, place: Place, find_claim: FindClaim, *, keeps_answers: bool = True) -> None:
        self._place = place
        self._find_claim = find_claim
        self._keeps_answers = keeps_answers
        self._inspectors: dict[tuple[bool, str | None], Inspector] = {}

    def check(self, claim: Claim) -> Claim:
        """The claim with its staleness, which costs a look at what it names and at its evidence."""
        return self.check_all([claim])[0]

    def check_all(self, claims: Sequence[Claim]) -> list[Claim]:
        """The claims share one search of the project."""
        if not any(claim.evidence or claim.expires or stored_names(claim) for claim in claims):
            return list(claims)
        self.losses(claims)
        checked = [self._with_reasons(claim, self.losses([claim])) for claim in claims]
        self._cache.save()
        return checked

    def losses(self, claims: Iterable[Claim]) -> list["Loss"]:
        """What live claims name that is gone, or has another value."""
        naming = [claim for claim in claims if stored_names(claim) and claim.status in LIVE]
        if not naming:
            return []
        from zeref.model.names import names_of

        return self._names.losses(name for claim in naming for name in names_of(claim))

    def changes(self, claim: Claim) -> list[str]:
        """Lines that say why a claim is stale. They quote the project's files, so mask them before they are shown."""
        gone = [f"What it names has changed: {loss.with_commit}" for loss in self.losses([claim])]
        return gone + self.inspector(local=claim.privacy == "local").changes(claim)

    def needs_evidence(self, claim: Claim) -> bool:
        """Whether this is a fact of whose evidence nothing is left, so that confirming it takes other lines."""
        if claim.kind != "fact" or claim.grade == "inferred":
            return False
        inspector = self.inspector(local=claim.privacy == "local")
        return all(inspector.repin(item).state != "fresh" for item in claim.evidence)

    def made_stale(
        self, claims: Sequence[Claim], base: str, *, staged: bool = False, held_since: Collection[str] = ()
    ) -> list[Claim]:
        """The claims that hold at the commit `base`, and not in the working tree or, if `staged`, in the index.

        `held_since` has the ids of those that were written or confirmed after `base`, which may lack what they name.
        """
        from zeref.evidence.drift import revisions

        after = self._check_at(claims, revisions.of_index(self._place.root)) if staged else self.check_all(claims)
        stale = {claim.id: claim for claim in after if set(claim.stale_reasons) - {EXPIRED}}
        older = [claim for claim in claims if claim.id in stale and claim.id not in held_since]
        before = self._check_at(older, revisions.of_commit(self._place.root, base))
        stale_before = {claim.id for claim in before if claim.stale}
        return [claim for claim in stale.values() if claim.id not in stale_before]

    def resolve(self, ref: str, *, local: bool) -> Evidence:
        """New evidence, pinned. A claim that cites nothing never gets here, and so does not load the inspector."""
        return self.inspector(local=local).resolve(ref)

    def inspector(self, *, local: bool, revision: str | None = None) -> "Inspector":
        """For a shared claim, a local one does not exist as evidence."""
        from zeref.evidence.resolve import Inspector

        if (local, revision) not in self._inspectors:
            inspector = Inspector(self._place, lambda prefix: self._find_claim(prefix, local), self._cache, revision)
            self._inspectors[local, revision] = inspector
        return self._inspectors[local, revision]

    @cached_property
    def namer(self) -> "Namer":
        from zeref.evidence.drift.statements import Namer

        return Namer(self.tree)

    @cached_property
    def tree(self) -> "WorkingTree":
        from zeref.evidence.drift.objects import Objects
        from zeref.evidence.drift.trees import WorkingTree

        return WorkingTree(self._place.root, Objects(self._place.root), without=self._place.folder.name)

    def _check_at(self, claims: Sequence[Claim], revision: str) -> list[Claim]:
        from zeref.evidence.drift import revisions
        from zeref.model.names import names_of

        lost = revisions.losses([name for claim in claims for name in names_of(claim)], revision, self.tree)
        checked = []
        for claim in claims:
            own = [lost[name] for name in names_of(claim) if name in lost]
            checked.append(self._with_reasons(claim, own, revision))
        return checked

    def _with_reasons(self, claim: Claim, losses: Sequence["Loss"], revision: str | None = None) -> Claim:
        reasons = list(dict.fromkeys(map(str, losses)))
        if claim.expires or (claim.evidence and (revision or not self._is_untouched(claim))):
            claim = self.inspector(local=claim.privacy == "local", revision=revision).check(claim)
            if any(item.state in STALE_STATES for item in claim.evidence):
                reasons.append(EVIDENCE_CHANGED)
            elif claim.stale:
                reasons.append(EXPIRED)
        if not reasons and not claim.stale_reasons:
            return claim
        return replace(claim, stale=bool(reasons), stale_reasons=tuple(reasons))

    def _is_untouched(self, claim: Claim) -> bool:
        """Whether all that it cites is known to be unchanged, which spares a read the inspector's imports."""
        from zeref.evidence.file_ids import FileIds

        return all(map(FileIds(self._place.root_text, self._cache).is_as_pinned, claim.evidence))

    @cached_property
    def _cache(self) -> "Cache":
        from zeref.evidence.cache import Cache

        return Cache(self._place.state_text if self._keeps_answers else None)

    @cached_property
    def _names(self) -> "NameCheck":
        from zeref.evidence.name_check import NameCheck

        return NameCheck(self._place, self._cache, lambda: self.tree)
