"""Telling a line that some state of the history would render from one that a person wrote."""

import re
from collections.abc import Iterable

from zeref.views.formatting import without_added_links
from zeref.views.render import catalog, hot, topics
from zeref.views.render.lines import is_sealed, unspaced

CLAIM_LINE = re.compile(r"\s*(?:[-*+]\s+)?(?:(?:Stored|Incoming)\s+)?`([0-9a-f]{12})`:?\s(.*)", re.DOTALL)
MERGE_MARKER = re.compile(r"^(?:[<>|]{7}(?: .*)?|={7})$", re.MULTILINE)
_TITLES = (
    *hot.TITLES.values(),
    *(title for title, _ in catalog.KIND_PAGES.values()),
    *("Hot memory", "Index", "Conflicts", "Claims", "No longer current", "Topics", "All topics"),
)
_HEADING = re.compile(rf"(?:{'|'.join(_TITLES)})(?: \d+)?|(?:Topic:|Archive:|Topics from) .+|Conflict [0-9a-f]{{12}}")
_BLANK_FORM = re.compile(r"[-*+] \[ \] keep \w+ <!-- [0-9a-f]{12}(?:/\d+)? -->|Reason for [0-9a-f]{12}:")


def is_heading(title: str) -> bool:
    return _HEADING.fullmatch(title) is not None


def is_generated(line: str) -> bool:
    line = line.strip()
    if not line or is_sealed(line) or is_sealed(without_added_links(line)):
        return True
    if any(re.fullmatch(form, line) for form in (MERGE_MARKER, topics.ENTRY, _BLANK_FORM)):
        return True
    return line.startswith("#") and is_heading(line.lstrip("#").strip())


def has_respelt_line(unexpected: Iterable[str], expected: Iterable[bytes]) -> bool:
    """Whether a line differs from an expected one in only what its seal does not cover, which may still be an edit."""
    changed = {unspaced(without_added_links(line)) for line in unexpected if CLAIM_LINE.fullmatch(line)}
    return bool(changed) and any(unspaced(line.decode()) in changed for line in expected)


def claims_missing(lines: Iterable[bytes], page: bytes) -> list[str]:
    """The ids of the claims on some lines that a page does not name."""
    found = (CLAIM_LINE.fullmatch(line.decode()) for line in lines)
    return sorted(match[1] for match in found if match and match[1].encode() not in page)
