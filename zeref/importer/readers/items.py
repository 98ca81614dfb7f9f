"""What every reader gives back, and the words by which readers know what they are looking at."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from zeref.model.errors import InputError
from zeref.model.requests import Proposal
from zeref.model.times import instant


class Link(NamedTuple):
    relation: str
    """`successor`, `predecessor`, `contradicts` or `related`."""
    file: str = ""
    """Relative to the file that has the link. Without it, the anchor says which."""
    anchor: str = ""


class Item(NamedTuple):
    """One part of a source, as a claim."""

    anchor: str
    """Where it stands in its file, in a form that survives edits and holds none of its words."""
    proposal: Proposal
    lines: tuple[int, int] | None = None
    """None for an exported claim, which brings its own evidence."""
    ended: bool = False
    pinned: bool = False
    links: tuple[Link, ...] = ()
    cut_from: str = ""
    """The longer block that it is a piece of: half a credential is recognised only in the whole."""
    warning: str | None = None
    headings: tuple[str, ...] = ()
    """All those above it, as they were written."""

    def changed(self, **fields: Any) -> "Item":
        """The item with other values for some fields of its proposal."""
        return self._replace(proposal=self.proposal._replace(**fields))


class Unfit(Exception):
    """A file with nothing to import, such as a template. The message says why."""


def says(name: str, text: str) -> re.Match[str] | None:
    return pattern(name).search(text)


@cache
def pattern(name: str) -> re.Pattern[str]:
    """One entry of `words.txt`."""
    return re.compile(_entries()[name], re.IGNORECASE)


@cache
def _entries() -> dict[str, str]:
    text = Path(__file__).with_name("words.txt").read_text(encoding="utf-8")
    return dict(re.findall(r"(?m)^([\w -]+): (.*)$", re.sub(r"\n +", "", text)))


def dated(text: str) -> tuple[str | None, str | None]:
    """The first date in some text, or else a warning: a date that is unclear is left out, and never guessed."""
    if not re.search(r"\d", text):
        return None, None
    found = says("date", text)
    problem = None
    for spelling in (text.strip(), *([found[0]] if found else [])):
        try:
            return instant(spelling), None
        except InputError as error:
            problem = f"It has the date of the import, since its {error}"
    return None, problem
