"""`recall`: from a query to a pack."""

from collections.abc import Sequence

from zeref.evidence.staleness import Staleness
from zeref.model.claims import target_of
from zeref.model.requests import Query
from zeref.model.results import Pack
from zeref.project.options import Options
from zeref.recall.blend import blend
from zeref.recall.pack import pack
from zeref.recall.ranking import Ranking
from zeref.recall.search import Searcher
from zeref.store.queries import State


def answer(
    state: State,
    searcher: Searcher,
    staleness: Staleness,
    options: Options,
    query: Query,
    budget: int,
    others: Sequence[Ranking] = (),
) -> Pack:
    """`budget` holds unless the query has one of its own. The claims of `others` come with their staleness."""
    nearby: list[str] = []
    if query.file:
        from zeref.project.scan import neighbours
        from zeref.project.tree import Tree

        name = Tree(options.place.root).name(target_of(query.file))
        query = query._replace(file=name)
        nearby = neighbours(options.place, name)
        if not (options.place.root / name).exists():
            options.notify("--file names nothing in the project. Give a path from its root.")
    ranking = blend(searcher.rank(state, query, nearby), others, query.limit)
    return pack(query, ranking, query.max_tokens or budget, lambda one: one if one.origin else staleness.check(one))
