"""A ranking as Markdown within a budget: whole claims, best first, and a count of the rest."""

from collections.abc import Callable, Sequence

from zeref.model.budgets import tokens
from zeref.model.claims import Claim
from zeref.model.errors import InputError
from zeref.model.pack import Pack
from zeref.model.requests import COVERAGES, Query
from zeref.recall.ranking import Ranking
from zeref.views.render.lines import claim_line


def pack(query: Query, ranking: Ranking, budget: int, check: Callable[[Claim], Claim]) -> Pack:
    """`check` finds out whether a claim is stale, which reads files, so it is given only claims that have room."""
    room = budget - query.reserve_tokens
    if COVERAGES.index(ranking.coverage) < COVERAGES.index(query.minimum_coverage):
        unmet = f"Coverage: {ranking.coverage}, which is less than {query.minimum_coverage}. No claims are shown.\n"
        return _empty(query, ranking, room, unmet, f"Coverage: {ranking.coverage}.\n")
    if not ranking.groups:
        return _empty(query, ranking, room, "Coverage: none. No claim matches.\n", "No match.\n")
    items: list[Claim] = []
    body = ""
    for group in ranking.groups:
        shown = len(items) + len(group)
        size = tokens(_page(ranking, shown, body + _lines(group)))
        if size <= room:
            # Of the sides of a conflict, the one whose evidence holds comes first.
            group = tuple(sorted(map(check, group), key=lambda claim: claim.disputed and claim.stale))
            size = tokens(_page(ranking, shown, body + _lines(group)))
        if size <= room:
            items += group
            body += _lines(group)
        elif not items:  # A lesser claim would pass for the best one.
            needed = tokens(_page(ranking, shown, _lines(list(map(check, group))))) + query.reserve_tokens
            advice = f"Coverage: {ranking.coverage}. No room for the best match: it takes --max-tokens {needed}.\n"
            return _empty(query, ranking, room, advice, f"Needs {needed} tokens.\n")
    items.sort(key=lambda claim: bool(claim.origin))  # Of those that found room, the project's own are shown first.
    return _pack(query, ranking, items, _page(ranking, len(items), _lines(items)))


def _lines(claims: Sequence[Claim]) -> str:
    return "".join(claim_line(claim) + "\n" for claim in claims)


def _page(ranking: Ranking, shown: int, body: str) -> str:
    left = (
        f" {'' if ranking.exact else 'About '}{ranking.total - shown} more left out." if ranking.total > shown else ""
    )
    return f"Coverage: {ranking.coverage}.{left}\n\n{body}"


def _empty(query: Query, ranking: Ranking, room: int, message: str, short: str) -> Pack:
    if tokens(short) > room:
        raise InputError("The budget, less what is reserved, has no room for a reply.", message.strip())
    return _pack(query, ranking, [], message if tokens(message) <= room else short)


def _pack(query: Query, ranking: Ranking, items: Sequence[Claim], markdown: str) -> Pack:
    return Pack(
        query=query.query,
        coverage=ranking.coverage,
        tokens=tokens(markdown),
        omitted=ranking.total - len(items),
        items=tuple(items),
        markdown=markdown,
    )
