"""One ranking from the project's own and those of other memories."""

from collections.abc import Sequence
from itertools import zip_longest

from zeref.model.claims import Claim
from zeref.model.ids import wording
from zeref.model.requests import COVERAGES
from zeref.recall.ranking import Ranking

Group = tuple[Claim, ...]


def blend(own: Ranking, others: Sequence[Ranking], limit: int) -> Ranking:
    """The project's best match comes first, then the claims that cover the query, and then the weak matches."""
    others = [ranking for ranking in others if ranking.coverage != "none"]
    if not others:
        return own
    rankings = [own, *others]
    direct = frozenset().union(*(ranking.direct for ranking in rankings))
    own_groups = list(own.groups) if own.coverage != "none" else []
    in_turn = [group for turn in zip_longest(*(ranking.groups for ranking in others)) for group in turn if group]
    groups = [*own_groups, *_without_repeats(in_turn, own.claims)]

    def is_weak(group: Group) -> bool:
        return group[0].id not in direct and group not in own_groups[:1]

    repeats = len(own_groups) + len(in_turn) - len(groups)
    return Ranking(
        groups=tuple(sorted(groups, key=is_weak)[:limit]),
        coverage=max((ranking.coverage for ranking in rankings), key=COVERAGES.index),
        total=sum(ranking.total for ranking in rankings) - repeats,
        exact=all(ranking.exact for ranking in rankings),
        direct=direct,
    )


def _without_repeats(groups: Sequence[Group], own: Sequence[Claim]) -> list[Group]:
    said = set(map(wording, own))
    kept = []
    for group in groups:
        if wording(group[0]) not in said:
            said.add(wording(group[0]))
            kept.append(group)
    return kept
