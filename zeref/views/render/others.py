"""What hot memory shows of other memories. It is added as the page is printed, and is never in a file."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from zeref.model.claims import KINDS
from zeref.store.queries import State
from zeref.views.render.lines import claim_line, counted
from zeref.views.render.pages import Check

_HEADING = "\n## From other memories\n\nWhere they differ, this project's own claims come first.\n\n"
_FOOTER = "\n{} in other memories: use `zeref recall`.\n"
_FRAME_BYTES = len(_HEADING) + len(_FOOTER) + len("1,000,000 more claims")
_SHARE = 0.3
"""Of the budget. Other memories get more only where the project's own claims leave it unspent."""
_KINDS = ("constraint", "decision", "lesson")
_MOST = 40


class Offer(NamedTuple):
    """What one memory would show."""

    lines: Sequence[str]
    """Best first."""
    claims: int
    """How many current claims it has in all."""


def offer(state: State, check: Check) -> Offer:
    """Pinned claims, and then the newest of each kind. A claim that holds for some files only is left to recall."""
    claims = state.newest_pinned(_MOST, state.privacies)
    for kind in _KINDS:
        claims += state.newest([kind], _MOST)
    general = list({claim.id: claim for claim in claims if not claim.applies_to}.values())
    return Offer([claim_line(check(claim), brief=True) + "\n" for claim in general[:_MOST]], state.count(KINDS))


def beside_own(own_page: Callable[[int], str], offers: Sequence[Offer], budget: int) -> str:
    """The project's own page, for which `own_page` is given a budget, and then a line from each memory in turn."""
    total = sum(one.claims for one in offers)
    if not total:
        return own_page(budget)
    lines = [line for turn in zip_longest(*(one.lines for one in offers)) for line in turn if line]
    wanted_bytes = _FRAME_BYTES + sum(len(line.encode()) for line in lines)
    page = own_page(budget - min(wanted_bytes // 4 + 1, int(budget * _SHARE)))
    room = budget * 4 - len(page.encode()) - _FRAME_BYTES
    shown = []
    for line in lines:
        if len(line.encode()) <= room:
            shown.append(line)
            room -= len(line.encode())
    footer = _FOOTER.format(counted(total - len(shown), "more claim")) if total > len(shown) else ""
    return page + (_HEADING + "".join(shown) if shown else "") + footer
