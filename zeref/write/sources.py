"""Imported claims that a person has ended while their file still makes them. Harnesses go on loading that file."""

from collections.abc import Iterable, Iterator

from zeref.evidence.staleness import Staleness
from zeref.evidence.withdrawn import lines_of_source
from zeref.model.claims import LIVE
from zeref.store.queries import State


def left_behind(state: State, staleness: Staleness, claim_ids: Iterable[str]) -> Iterator[str]:
    """A notice for each line that still makes one of these claims, if the claim has ended."""
    for claim in state.in_order(list(claim_ids)):
        source = state.source_of(claim.id)
        heir = state.get(claim.superseded_by) if claim.superseded_by else None
        if not source or claim.status in LIVE or (heir and heir.text == claim.text):
            continue
        for item in lines_of_source(staleness.check(claim), source):
            if item.state == "fresh":
                yield f"{item.ref} still says what {claim.id} said. Change it there too, since agents read that file."
