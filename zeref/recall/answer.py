"""`recall`: from a query to a pack."""

from collections.abc import Callable, Sequence

from zeref.evidence.staleness import Staleness
from zeref.model.claims import Claim, target_of
from zeref.model.pack import Pack
from zeref.model.requests import Query
from zeref.project.options import Options
from zeref.recall.applying import Around, applying_to
from zeref.recall.blend import blend
from zeref.recall.pack import pack
from zeref.recall.ranking import Ranking
from zeref.recall.search import Searcher
from zeref.store.queries import State


def answer(
    state: State,
    searcher: Searcher,
    staleness: Staleness,
    is_withdrawn: Callable[[Claim], bool],
    options: Options,
    query: Query,
    budget: int,
    others: Sequence[Ranking] = (),
) -> Pack:
    """`budget` holds unless the query has one of its own. The claims of `others` come with their staleness."""
    around = Around()
    if query.file:
        from zeref.project.scan import neighbours
        from zeref.project.tree import Tree

        name = Tree(options.place.root).name(target_of(query.file))
        query = query._replace(file=name)
        around = Around(applying_to(state, options.place, name), neighbours(options.place, name))
        if not (around.applying or (options.place.root / name).exists()):
            options.notify("--file names nothing in the project. Give a path from its root.")
    ranking = blend(searcher.rank(state, query, around), others, query.limit)
    ranking = _without_withdrawn(
        ranking, lambda claim: not claim.origin and is_withdrawn(staleness.check(claim)), options
    )
    return pack(query, ranking, query.max_tokens or budget, lambda one: one if one.origin else staleness.check(one))


def _without_withdrawn(ranking: Ranking, is_withdrawn: Callable[[Claim], bool], options: Options) -> Ranking:
    gone = {group[0].id for group in ranking.groups if group[0].evidence and is_withdrawn(group[0])}
    if not gone:
        return ranking
    options.notify("Some matches were left out, since their files no longer say them. Run `zeref import`.")
    groups = tuple(group for group in ranking.groups if group[0].id not in gone)
    direct = ranking.direct - gone
    coverage = "direct" if direct else "partial" if groups and ranking.coverage != "none" else "none"
    return ranking._replace(groups=groups, direct=direct, coverage=coverage, total=ranking.total - len(gone))
