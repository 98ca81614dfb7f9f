"""The parts of the sources on their way in, and the claims that earlier imports made of them.

A digest tells whether a part is unchanged, wherever its lines have moved. An anchor tells which claim a changed part
replaces.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from zeref.importer.readers.items import Item
from zeref.importer.sources import OUTSIDE, File
from zeref.model import origins
from zeref.model.claims import LIVE, ZEREF, Claim, Evidence, target_of
from zeref.model.events import Amended, Retracted
from zeref.model.ids import derived
from zeref.model.origins import EXPORTS, RECORD
from zeref.model.requests import Proposal
from zeref.store.queries import State


class Source(NamedTuple):
    file: File
    items: list[Item]
    outside_text: str = ""
    is_ignored: bool = False
    """Whether git ignores it, so that its claims are local."""


class Held(NamedTuple):
    """A claim from an earlier import."""

    claim: str
    key: str
    anchor: str
    digest: str
    live: bool
    successor: str | None
    is_of_this_cut: bool


@dataclass(eq=False)
class Part:
    source: Source
    key: str
    item: Item
    claim: str | None = None
    """The id of the claim that stands for it."""
    replaces: str | None = None
    has_been_compared: bool = False
    """Whether its very lines were part of a current claim in the old cut."""
    links: list[tuple[str, "Part | Held"]] = field(default_factory=list)

    @cached_property
    def digest(self) -> str:
        proposal = self.item.proposal
        if self.item.anchor.startswith(RECORD):  # Its topic follows from its title, and the old cut gave it none.
            proposal = proposal._replace(topic=None)
        return digest_of(proposal, self.item.anchor if self.key == EXPORTS else "")

    @property
    def source_key(self) -> str:
        return str(origins.Spot(self.key, self.item.anchor, self.digest))

    def within(self, name: str) -> str:
        """Its lines in a file, as a reference."""
        return f"{name}:{'-'.join(map(str, dict.fromkeys(self.item.lines)))}" if self.item.lines else name


def digest_of(proposal: Proposal, anchor: str = "") -> str:
    return derived(ascii([value for value in proposal._replace(evidence=()) if value]), anchor)


def likeness(text: str, other: str, *, within: bool = False) -> float:
    """The share of their words that two texts have in common or, `within`, of the first one's that the other has."""
    words, others = (set(re.findall(r"[^\W_]+", one.casefold())) for one in (text, other))
    return len(words & others) / (len(words if within else words | others) or 1)


class Earlier:
    """What earlier imports left in the memory, as it stood when this one began."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.by_id: dict[str, Held] = {}
        self.by_key: dict[str, list[Held]] = defaultdict(list)
        self._ended: dict[str, list[str]] = defaultdict(list)
        for claim_id, source, status, successor in state.imported():
            key, anchor, digest, is_of_this_cut = origins.parse(source)
            held = Held(claim_id, key, anchor, digest, status in LIVE, successor, is_of_this_cut)
            self.by_id[claim_id] = held
            self.by_key[key].append(held)
            if not held.live:
                self._ended[digest].append(claim_id)
        self.purged = {name for purge in state.events.purges() for name in (purge.imported, purge.claim) if name}
        """The ids and the digests of purged claims."""

    @cached_property
    def names(self) -> dict[str, None]:
        """The files of the project that have been imported, also those whose every rule another file had too."""
        keys = [*self.by_key, *self.state.events.cited_by_imports()]
        return {key: None for key in keys if key != EXPORTS and not key.startswith((OUTSIDE, "raw:", "claim:"))}

    def has_live_claims(self, key: str) -> bool:
        lent = (claim for _, claim in self.lent_by(key))
        return any(one.live for one in self.by_key.get(key, [])) or any(claim.status in LIVE for claim in lent)

    def is_in_the_old_cut(self, key: str) -> bool:
        held = self.by_key.get(key, [])
        if held:
            return any(one.live for one in held) and not any(one.is_of_this_cut for one in held)
        lenders = [self.by_id.get(claim.id) for _, claim in self.lent_by(key)]
        return any(one and one.live and not one.is_of_this_cut for one in lenders)

    def rules_out(self, part: Part) -> bool:
        ended = [] if part.item.ended else self._ended.get(part.digest, [])
        return part.digest in self.purged or any(map(self.was_dismissed, ended))

    def was_dismissed(self, claim_id: str) -> bool:
        """Whether an ended claim was ended in the memory, by a ruling for one, and not because its source changed."""
        events = self.state.events.of(claim_id)
        return not any(isinstance(event, Retracted) and event.by == ZEREF for event in events)

    def lent_by(self, key: str) -> Iterator[tuple[Evidence, Claim]]:
        """The parts of a file that were duplicates, and so became evidence of a claim from elsewhere."""
        for claim in self.state.citing_from_elsewhere(key):
            if key in self.sources_of(claim):
                yield from ((item, claim) for item in claim.evidence if target_of(item.ref) == key)

    def sources_of(self, claim: Claim) -> set[str]:
        """The keys of the files in which an import has found a claim."""
        events = self.state.events.of(claim.id)
        amends = [event for event in events if isinstance(event, Amended) and event.by == ZEREF]
        own = {self.by_id[claim.id].key} if claim.id in self.by_id else set()
        return own | {target_of(item.ref) for event in amends for item in event.evidence or ()}
