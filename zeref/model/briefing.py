"""Which claims belong in a briefing, and in what order the imported ones were written."""

import re

from zeref.model import origins
from zeref.model.claims import BINDING
from zeref.model.events import Recorded

BY_AGE = ""
"""The place of a claim that has no author's order: the newest of these matter most."""
_ROOT_FILE = r"(?i)(?:\.claude/)?(?:agents?|claude|gemini)\.md|\.github/copilot-instructions\.md|\.\w+rules"


def place_of(claim: Recorded) -> str | None:
    """A key that sorts statements as their author wrote them, the project's main instruction files first.

    A claim for some files has none, since it is told at those files. Nor has a further rule of a decision record, or
    a line that only introduces a list.
    """
    if claim.kind not in BINDING or claim.applies_to:
        return None
    spot = origins.parse(claim.source) if claim.source else None
    if not spot or spot.key == origins.EXPORTS or spot.anchor in (spot.record, "whole"):
        return BY_AGE
    if spot.record or claim.text.endswith((":", "：")):
        return None
    line = re.search(r":(\d+)(?:-\d+)?$", claim.evidence[0].ref) if claim.evidence else None
    return f"{0 if re.fullmatch(_ROOT_FILE, spot.key) else 1} {spot.key} {int(line[1]) if line else 0:06}"
