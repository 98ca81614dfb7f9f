"""What the first release made of a file, which was whole sections and bullets with their headings in the text.

Its claims give way to one for each statement. What people have decided about them carries over.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from zeref.evidence.staleness import Staleness
from zeref.importer.parts import Earlier, Held, Part, digest_of, likeness
from zeref.model.bans import SEPARATOR
from zeref.model.claims import Claim, target_of
from zeref.model.origins import RECORD

_LEAST_SHARE = 0.7


class Forerunner(NamedTuple):
    """The old claim that held the words of a statement."""

    claim: Claim
    is_unchanged: bool
    """Whether its lines are still as they were."""


class OldCut:
    """Of one file. Make it before any of the file's claims is ended."""

    def __init__(self, earlier: Earlier, staleness: Staleness, key: str) -> None:
        self._earlier = earlier
        self._key = key
        self._held = [one for one in earlier.by_key.get(key, []) if not one.is_of_this_cut]
        self._by_anchor: dict[str, Forerunner] = {}
        self._by_line: dict[int, list[Forerunner]] = defaultdict(list)
        for one in self._held:
            if one.live or earlier.was_dismissed(one.claim):
                self._note(one, staleness.check(earlier.state.find(one.claim)))
        for _, claim in earlier.lent_by(key):
            lender = earlier.by_id.get(claim.id)
            if lender and not lender.is_of_this_cut and (lender.live or earlier.was_dismissed(claim.id)):
                self._note(lender, staleness.check(claim))

    def forerunner(self, part: Part) -> Forerunner | None:
        if found := self._by_anchor.get(part.item.anchor):
            return found
        text = part.item.proposal.text
        near = self._by_line.get(part.item.lines[0], []) if part.item.lines else []
        holding = [one for one in near if likeness(text, one.claim.text, within=True) >= _LEAST_SHARE]
        return min(holding, key=lambda one: len(one.claim.text), default=None)

    def rules_out(self, part: Part) -> bool:
        """Whether a person has retracted its words, ruled against them or purged them."""
        old = self.forerunner(part)
        if not old and part.item.proposal.kind == "decision":
            old = self._by_anchor.get(part.item.anchor.partition("-")[0])
        if old:
            return old.is_unchanged and old.claim.status in ("retracted", "superseded")
        return bool(self._earlier.purged) and self._was_purged(part)

    def _note(self, held: Held, claim: Claim) -> None:
        own = [item for item in claim.evidence if target_of(item.ref) == self._key] or claim.evidence[:1]
        for item in own:
            old = Forerunner(claim, item.state in ("fresh", "cited"))
            if held.key == self._key and re.fullmatch(rf"{RECORD}\d*|whole", held.anchor):
                self._by_anchor[held.anchor] = old
            if lines := re.search(r":(\d+)(?:-(\d+))?$", item.ref):
                for line in range(int(lines[1]), int(lines[2] or lines[1]) + 1):
                    self._by_line[line].append(old)

    def _was_purged(self, part: Part) -> bool:
        """A purge leaves only a digest, so the text is worded again as that release would have worded it."""
        record = part.item.anchor.partition("-")[0]
        if record.startswith(RECORD):
            has_lost_its_decision = record in self._records and record not in {one.anchor for one in self._held}
            if has_lost_its_decision and part.item.proposal.kind != "note":
                return True
        proposal = part.item.proposal._replace(context=None, applies_to=(), topic=None)
        kinds = {proposal.kind, "constraint", "fact"}
        variants = (proposal._replace(text=text, kind=kind) for text in _old_wordings(part) for kind in kinds)
        return any(digest_of(variant) in self._earlier.purged for variant in variants)

    @cached_property
    def _records(self) -> set[str]:
        return {one.anchor.partition("-")[0] for one in self._held}


def _old_wordings(part: Part) -> Iterator[str]:
    proposal = part.item.proposal
    text, headings = proposal.text, part.item.headings
    lead_in = (proposal.context or "").rpartition(SEPARATOR)[2]
    yield f"{proposal.context}\n{text}"
    scopes = [""]
    if proposal.applies_to:
        scopes += [f"For {', '.join(proposal.applies_to)}", f"In {proposal.applies_to[0].removesuffix('**')}"]
    uncapitalised = text[0].lower() + text[1:]
    for said in (text, f"Do not {uncapitalised}", f"Avoid {uncapitalised}", f"Never {uncapitalised}"):
        stop = "." if said[-1].isalnum() or said.endswith(("`", ")", '"')) else ""
        for opening in {", ".join(filter(None, [scope, last])) for scope in scopes for last in ("", lead_in)}:
            opened = f"{opening}: {said}" if opening else said
            yield opened
            yield from (f"{opened}{stop} ({heading})" for heading in headings[-1:])
