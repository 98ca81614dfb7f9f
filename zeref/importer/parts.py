"""The parts of the sources on their way in, and the claims that earlier imports made of them.

An imported claim's `source` is `KEY#ANCHOR.DIGEST`. The key names the file. The digest tells whether a part is
unchanged, wherever its lines have moved, and the anchor tells which claim a changed part replaces.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from zeref.importer.readers.items import Item
from zeref.importer.sources import File
from zeref.model.claims import LIVE, ZEREF, Claim, Evidence, target_of
from zeref.model.events import Amended, Retracted
from zeref.model.ids import derived
from zeref.store.queries import State

EXPORTS = "export:"
"""The one key of all exports, whose claims have ids of their own."""


class Source(NamedTuple):
    file: File
    items: list[Item]
    outside_text: str = ""


class Held(NamedTuple):
    """A claim from an earlier import."""

    claim: str
    key: str
    anchor: str
    digest: str
    live: bool
    successor: str | None


@dataclass(eq=False)
class Part:
    source: Source
    key: str
    item: Item
    claim: str | None = None
    """The id of the claim that stands for it."""
    replaces: str | None = None
    links: list[tuple[str, "Part | Held"]] = field(default_factory=list)

    @cached_property
    def digest(self) -> str:
        said = ascii([value for value in self.item.proposal._replace(evidence=()) if value])
        return derived(said, self.item.anchor if self.key == EXPORTS else "")

    def within(self, name: str) -> str:
        """Its lines in a file, as a reference."""
        return f"{name}:{'-'.join(map(str, dict.fromkeys(self.item.lines)))}" if self.item.lines else name


class Earlier:
    """What earlier imports left in the memory, as it stood when this one began."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.by_id: dict[str, Held] = {}
        self.by_key: dict[str, list[Held]] = defaultdict(list)
        self._ended: dict[str, list[str]] = defaultdict(list)
        for claim_id, source, status, successor in state.imported():
            key, _, rest = source.rpartition("#")
            anchor, _, digest = rest.partition(".")
            self.by_id[claim_id] = held = Held(claim_id, key, anchor, digest, status in LIVE, successor)
            self.by_key[key].append(held)
            if not held.live:
                self._ended[digest].append(claim_id)
        self.purged = {name for purge in state.events.purges() for name in (purge.imported, purge.claim) if name}
        """The ids and the digests of purged claims."""

    def rules_out(self, part: Part) -> bool:
        ended = [] if part.item.ended else self._ended.get(part.digest, [])
        return part.digest in self.purged or any(map(self.was_dismissed, ended))

    def was_dismissed(self, claim_id: str) -> bool:
        """Whether an ended claim was ended in the memory, by a ruling for one, and not because its source changed."""
        events = self._state.events.of(claim_id)
        return not any(isinstance(event, Retracted) and event.by == ZEREF for event in events)

    def lent_by(self, key: str) -> Iterator[tuple[Evidence, Claim]]:
        """The parts of a file that were duplicates, and so became evidence of a claim from elsewhere."""
        for claim in self._state.citing_from_elsewhere(key):
            if key in self.sources_of(claim):
                yield from ((item, claim) for item in claim.evidence if target_of(item.ref) == key)

    def sources_of(self, claim: Claim) -> set[str]:
        """The keys of the files in which an import has found a claim."""
        events = self._state.events.of(claim.id)
        amends = [event for event in events if isinstance(event, Amended) and event.by == ZEREF]
        own = {self.by_id[claim.id].key} if claim.id in self.by_id else set()
        return own | {target_of(item.ref) for event in amends for item in event.evidence or ()}
