"""The claims that apply to a file: those whose scope holds it or whose evidence cites it, under any name it has had."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from zeref.model.claims import Claim
from zeref.project import renames, scope
from zeref.project.locate import Place
from zeref.store.queries import State

CITED = 1000
"""The narrowness of a claim that cites the file itself, which no scope reaches."""
_LOOKED_AT = 2000
_LONGEST_EDIT = 20_000
_RULES_FIRST = ("lesson", "constraint", "decision", "risk", "question", "fact", "progress", "note")


class Applying(NamedTuple):
    claim: Claim
    narrowness: int
    match: float = 0
    """How well it matches an edit: 0 if they share no telling word."""


class Around(NamedTuple):
    """What is known of the file that a query names."""

    applying: Sequence[Applying] = ()
    nearby: Sequence[str] = ()
    """The paths next to it in the project's graph."""


def applying_to(state: State, place: Place, path: str) -> list[Applying]:
    """The narrowest first. Of equals, rules come before descriptions, and then they are in their author's order."""
    found: dict[str, Applying] = {}
    for name in (path, *renames.former_names(place, path, state.links.named_paths())):
        for claim in state.citing(name, _LOOKED_AT):
            found.setdefault(claim.id, Applying(claim, CITED))
        inside = f"{name}/_" if (place.root / path).is_dir() else name
        scoped = state.scoped_to(inside, _LOOKED_AT)
        narrowness = {globs: scope.narrowness(globs, inside) for globs in {claim.applies_to for claim in scoped}}
        for claim in scoped:
            found.setdefault(claim.id, Applying(claim, narrowness[claim.applies_to]))
    return sorted(found.values(), key=lambda one: (-one.narrowness, _RULES_FIRST.index(one.claim.kind)))


def matched_to_edit(state: State, applying: Sequence[Applying], edit: str) -> list[Applying]:
    """Still the narrowest first, and of equals those that share the most telling words with the edit."""
    if not (applying and edit):
        return list(applying)
    from zeref.text.analysis import terms

    written = set(terms(edit[:_LONGEST_EDIT]))
    said = {one.claim.id: set(terms(f"{one.claim.text} {one.claim.why or ''}")) for one in applying}
    index = state.search_index()
    counts = index.counts(written.intersection(term for own in said.values() for term in own))
    rarity = {term: math.log(1 + index.size / count) for term, count in counts.items()}

    def match(claim: Claim) -> float:
        own = said[claim.id]
        return math.fsum(rarity.get(term, 0) for term in own) / math.sqrt(len(own) or 1)

    matched = [one._replace(match=match(one.claim)) for one in applying]
    return sorted(matched, key=lambda one: (-one.narrowness, -one.match))
