"""What the status of a decision record means: it `stands`, it has `ended`, or it is only `proposed`."""

import re
from collections.abc import Sequence

from zeref.importer.readers.items import pattern, says
from zeref.model.markup import prose

_STANDINGS = ("stands", "ended", "proposed")
_STATUS_CHARACTERS = 800
_NOT_CHOSEN = re.compile(r"~~.*?~~|<(del|s)>.*?</\1>|\[ \][^\[]*")
_CLAUSE_BREAK = re.compile(r"[.,;(—–]| - | and ")


def known_statuses(lines: Sequence[str]) -> list[str]:
    """What counts of the lines under "Status", for those that have a word that is known."""
    return [status for status in map(_chosen, lines) if _first_standing(status)]


def standing_of(statuses: Sequence[str]) -> str:
    """The first status counts, unless a later line or clause moves the record on. One with no status stands."""
    standing = _first_standing(statuses[0]) if statuses else "stands"
    for status in statuses:
        for step in re.split("→|->|=>", status):
            if standing == "proposed" and pattern("stands").match(re.sub(r"^[\W\d_]+", "", step)):
                standing = "stands"
            if _ends_it(step):
                standing = "ended"
    return standing


def lists_choices(status: str) -> bool:
    """A template has a status such as "Proposed | Accepted | Rejected"."""
    return {_first_standing(choice) for choice in re.split("[|/]", status)} >= set(_STANDINGS)


def _ends_it(step: str) -> bool:
    words = prose(step)
    if says("in part", words) or says("undone", step):
        return False
    return any(says("ended later", clause) for clause in _CLAUSE_BREAK.split(words))


def _first_standing(status: str) -> str:
    """By the first word of a status that is known."""
    found = []
    for standing in _STANDINGS:
        if word := says(standing, status.replace("_", " ")):
            found.append((word.start(), standing))
    return min(found)[1] if found else ""


def _chosen(line: str) -> str:
    """Not what is struck out or unticked, and of several choices the one in bold."""
    line = line[:_STATUS_CHARACTERS]
    bold: list[str] = re.findall(r"\*\*[^*]+\*\*", line)
    is_a_choice = len(re.split(" [|/] ", line)) > 2
    if is_a_choice and len(bold) == 1 and _first_standing(bold[0]):
        return bold[0]
    return _NOT_CHOSEN.sub("", line)
