"""The event that records a new claim, with its id, its topic and its page."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from zeref.guards.gate import Admitted
from zeref.model.claims import Claim, Json, is_more_public
from zeref.model.events import Recorded
from zeref.model.ids import derived, slug, wording
from zeref.model.requests import Proposal
from zeref.model.times import now
from zeref.store.store import Store
from zeref.text.lexicon import Lexicon
from zeref.views.render.topics import page_for_next


class Origin(NamedTuple):
    """Where a claim came from, if nobody sent it directly."""

    source: str | None = None
    """The key by which an import follows its file."""
    typed: str | None = None
    """The digest of the line that a person wrote on a page."""
    has_been_compared: bool = False
    """Whether its words were current until now, as part of a claim that an earlier release imported."""
    edited: Claim | None = None
    """The claim that it restates."""
    is_dry_run: bool = False


def recorded(
    store: Store, claim_id: str, admitted: Admitted, topic: str, origin: Origin, names: Sequence[Json], *, halted: bool
) -> Recorded:
    proposal = admitted.proposal
    return Recorded(
        claim=claim_id,
        kind=proposal.kind,
        text=proposal.text,
        why=proposal.why,
        owner=proposal.owner,
        severity=proposal.severity,
        expires=proposal.expires,
        grade=proposal.grade or "claimed",
        privacy=proposal.privacy,
        by=proposal.by,
        session=proposal.session,
        branch=proposal.branch,
        topic=topic,
        applies_to=proposal.applies_to or None,
        context=proposal.context,
        page=page_for_next(store.shared, slug(topic)),
        evidence=admitted.evidence or None,
        names=names,
        at=proposal.at or now(),
        source=origin.source,
        typed=origin.typed,
        pending=halted or None,
    )


def random_id() -> str:
    return os.urandom(6).hex()


def new_id(store: Store, proposal: Proposal, origin: Origin, halted_by: Sequence[str]) -> str:
    """Two clones that halt one claim, import it, or take in one line, give it one id.

    What either does with it then counts, and a merge of the two has no twins to record.
    """
    if not (halted_by or origin.typed or origin.source):
        return random_id()
    sources = [origin.source] if origin.source else []
    claim_id = derived(*halted_by, *sources, proposal.privacy, origin.typed or wording(proposal))
    while store.everything.events.of(claim_id):
        claim_id = derived(claim_id)
    return claim_id


def inferred_topic(proposal: Proposal, kin: Sequence[Claim], lexicon: Lexicon) -> str:
    """The topic of the first related claim that has one. A topic's name is as private as its claim."""
    for claim in kin:
        if claim.topic != "general" and not is_more_public(proposal.privacy, claim.privacy):
            return claim.topic
    return lexicon.topic(proposal.text) or "general"
