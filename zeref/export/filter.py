"""The rules for whatever leaves the memory: handoffs, exports and the report."""

from dataclasses import replace

from zeref.model.claims import Claim
from zeref.model.errors import RefusedError
from zeref.sync.session import Session

_SCRUBBED = ("text", "why", "topic", "owner", "by", "session", "branch")


def privacies_for(session: Session, *, include_private: bool) -> tuple[str, ...]:
    """Never `local`, whatever the flags."""
    if session.config.privacy == "local-only":
        raise RefusedError("In local-only mode nothing leaves the memory.", "`zeref init --privacy abstract` ends it.")
    return ("public", "private") if include_private else ("public",)


def cleared(session: Session, claim: Claim) -> Claim:
    """A claim with its staleness, scrubbed again under today's rules."""
    scrub, claim = session.scanner.scrub, session.check(claim)
    fields = {name: scrub(value) for name in _SCRUBBED if (value := getattr(claim, name))}
    evidence = tuple(replace(item, ref=scrub(item.ref)) for item in claim.evidence)
    return replace(claim, evidence=evidence, **fields)  # type: ignore[arg-type]
