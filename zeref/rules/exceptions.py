"""An exception is a comment on a line that names the claim and gives a reason: `zeref: allow a41c09de73b2 WHY`."""

import re

from zeref.rules.checks import Check

CUE = "zeref"
START = "zeref[: -]{1,3}allow"
_COMMENT = rf"(?i)\b{START}\W{{1,3}}([0-9a-f]{{4,12}})\b\W{{0,9}}(\w(?:(?!{START}).)*)"
_COMMENT_END = r"\s*(?:\*/\}?|-->|#\})\s*$"


def reason_in(line: str, check: Check) -> str | None:
    """The reason for which this line is excepted from a claim's rule, if it is."""
    if CUE not in line.lower():
        return None
    for prefix, reason in re.findall(_COMMENT, line):
        if any(claim_id.startswith(prefix.lower()) for claim_id in (check.claim, *check.former_ids)):
            return re.sub(_COMMENT_END, "", reason).strip()
    return None
