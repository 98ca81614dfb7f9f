"""A ranking as Markdown within a budget: whole claims, best first, and a count of the rest."""

from collections.abc import Callable

from zeref.model.claims import Claim
from zeref.model.errors import InputError
from zeref.model.requests import Query
from zeref.model.results import COVERAGES, Pack, tokens
from zeref.recall.search import Ranking
from zeref.views.lines import claim_line


def pack(query: Query, ranking: Ranking, budget: int, check: Callable[[Claim], Claim]) -> Pack:
    room = budget - query.reserve_tokens
    met = COVERAGES.index(ranking.coverage) >= COVERAGES.index(query.minimum_coverage)
    items: list[Claim] = []
    lines = ""

    def page(lines: str, shown: int) -> str:
        return f"Coverage: {ranking.coverage}. {ranking.total - shown} left out.\n{lines}"

    if tokens(page("", 0)) > room:
        raise InputError("The budget is too small.", "Raise --max-tokens.")
    for claim in map(check, ranking.claims if met else ()):
        if tokens(page(lines + claim_line(claim) + "\n", len(items) + 1)) > room:
            break
        items.append(claim)
        lines += claim_line(claim) + "\n"
    text = page(lines, len(items))
    omitted = ranking.total - len(items)
    return Pack(
        query=query.query,
        coverage=ranking.coverage,
        tokens=tokens(text),
        omitted=omitted,
        items=tuple(items),
        markdown=text,
    )
