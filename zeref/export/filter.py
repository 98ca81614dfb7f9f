"""The rules for whatever leaves the memory: handoffs, exports and the report."""

from collections.abc import Callable
from dataclasses import replace

from zeref.evidence.staleness import Staleness
from zeref.guards.privacy import Scanner
from zeref.model.claims import Claim
from zeref.model.errors import RefusedError
from zeref.store.store import Store

_SCRUBBED = ("text", "why", "context", "topic", "owner", "by", "session", "branch")


class Outgoing:
    """The shared claims, as they may leave the memory. Local ones never do, whatever the flags."""

    def __init__(
        self, store: Store, staleness: Staleness, scanner: Scanner, is_withdrawn: Callable[[Claim], bool]
    ) -> None:
        self.state = store.shared
        self.scrub = scanner.scrub
        self.is_withdrawn = is_withdrawn
        self._staleness = staleness
        self._local_only = store.roots.local_only

    def refuse_if_local_only(self) -> None:
        if self._local_only:
            hint = "`zeref init --privacy abstract` ends it."
            raise RefusedError("In local-only mode nothing leaves the memory.", hint)

    def privacies(self, *, include_private: bool) -> tuple[str, ...]:
        self.refuse_if_local_only()
        return ("public", "private") if include_private else ("public",)

    def cleared(self, claim: Claim) -> Claim:
        """A claim with its staleness, scrubbed again under today's rules."""
        claim = self._staleness.check(claim)
        fields = {name: self.scrub(value) for name in _SCRUBBED if (value := getattr(claim, name))}
        evidence = tuple(replace(item, ref=self.scrub(item.ref)) for item in claim.evidence)
        reasons = tuple(map(self.scrub, claim.stale_reasons))
        return replace(claim, evidence=evidence, stale_reasons=reasons, **fields)  # type: ignore[arg-type]

    def changes(self, claim: Claim) -> list[str]:
        """The lines that say why a claim is stale, scrubbed."""
        return self.scrub("\n".join(self._staleness.changes(claim))).split("\n")

    def needs_evidence(self, claim: Claim) -> bool:
        return self._staleness.needs_evidence(claim)
