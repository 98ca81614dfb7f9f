"""A page is sections of lines, each section within a budget and pointing to the next."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from zeref.model.claims import Claim
from zeref.views.render.lines import claim_line, escape, sealed

Check = Callable[[Claim], Claim]
"""Gives a claim back with its staleness, which no stored view holds."""
LeavesOut = Callable[[Claim], bool]
"""Says of a checked claim that its reader is not to be told it."""

KIND_TITLES = {
    "decision": "Decisions",
    "constraint": "Constraints",
    "fact": "Facts",
    "lesson": "Dead ends",
    "question": "Open questions",
    "risk": "Risks",
    "progress": "Progress",
    "note": "Notes",
}
_FRAME_BYTES = 330
"""Kept free in a section for its page's title, its heading and the pointer to the next."""
_STALE_BYTES = len(", STALE")


class Item(NamedTuple):
    line: str
    claim: Claim | None = None


class Section(NamedTuple):
    title: str
    items: Sequence[Item]
    footer: str = ""

    @property
    def anchor(self) -> str:
        return anchor(self.title)

    def render(self, check: Check | None = None) -> str:
        lines = [claim_line(check(claim)) if claim and check else line for line, claim in self.items]
        return "\n\n".join(filter(None, [f"## {self.title}", "\n".join(lines), self.footer])) + "\n"


class Page(NamedTuple):
    title: str
    sections: Sequence[Section]
    preface: str = ""
    footer: str = ""

    def render(self, check: Check | None = None) -> str:
        blocks = [f"# {self.title}", self.preface, *(part.render(check)[:-1] for part in self.sections), self.footer]
        return "\n\n".join(filter(None, blocks)) + "\n"


def anchor(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))


def pointer(path: str, title: str) -> str:
    return sealed(f"Next: `{path}#{anchor(title)}`")


def items(claims: Iterable[Claim], budget: int) -> list[Item]:
    """A claim that would not fit any section is named, never cut."""
    found = []
    for claim in claims:
        line = sealed(claim_line(claim))
        if len(line.encode()) + _STALE_BYTES + _FRAME_BYTES > budget * 4:
            found.append(
                Item(sealed(f"- Too long for a page, see `zeref show {claim.id}`: {escape(claim.text[:40])}…"))
            )
        else:
            found.append(Item(line, claim))
    return found


def split(lines: Sequence[Item], budget: int) -> list[list[Item]]:
    """Runs of lines, each of which fits a section."""
    runs: list[list[Item]] = []
    room = 0
    for item in lines:
        size = len(item.line.encode()) + 1 + _STALE_BYTES
        if size > room:
            runs.append([])
            room = budget * 4 - _FRAME_BYTES
        runs[-1].append(item)
        room -= size
    return runs


def chain(path: str, runs: Sequence[tuple[str, Sequence[Item]]], footer: str = "") -> list[Section]:
    """Titled runs as sections that each point to the next. The last one gets `footer`."""
    footers = [*(pointer(path, title) for title, _ in runs[1:]), footer]
    return [Section(title, run, end) for (title, run), end in zip(runs, footers, strict=False)]


def sections(path: str, title: str, lines: Sequence[Item], budget: int, footer: str = "") -> list[Section]:
    runs = split(lines, budget) or [[Item(sealed("None."))]]
    return chain(path, [(f"{title} {n}" if n > 1 else title, run) for n, run in enumerate(runs, 1)], footer)
