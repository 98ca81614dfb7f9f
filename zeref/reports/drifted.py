"""The claims that name something which has gone, each at a line where a person can read it."""

import re
from collections.abc import Collection
from pathlib import Path

from zeref.evidence.drift.scan import Finding
from zeref.evidence.staleness import Staleness
from zeref.model.claims import has_drifted
from zeref.project.locate import Place
from zeref.reports import listings
from zeref.store.queries import State


def findings(state: State, staleness: Staleness, place: Place, told: Collection[tuple[str, str]]) -> list[Finding]:
    """`told` has each document and name that has a finding already, which a claim imported from it would repeat."""
    claims = list(filter(has_drifted, listings.claims(state, staleness, listings.Filter(stale=True)).claims))
    lines = _lines_in_views(place.folder) if claims else {}
    found = []
    for claim in claims:
        source = (state.source_of(claim.id) or "").rpartition("#")[0]
        page, line = lines.get(claim.id, ("index.md", 1))
        for loss in staleness.losses([claim]):
            if (source, loss.name.said) not in told:
                found.append(Finding(f"{place.folder.name}/{page}", line, claim.text, loss, claim=claim.id))
    return found


def _lines_in_views(folder: Path) -> dict[str, tuple[str, int]]:
    """For each claim, its topic's page and its line there."""
    found = {}
    for page in folder.glob("views/*.md"):
        for number, line in enumerate(page.read_text("utf-8", "replace").split("\n"), 1):
            if shown := re.match(r"\W+`([0-9a-f]{12})`", line):
                found[shown[1]] = (f"views/{page.name}", number)
    return found
