"""`recall`: from a query to a pack."""

from zeref.evidence.staleness import Staleness
from zeref.model.claims import target_of
from zeref.model.requests import Query
from zeref.model.results import Pack
from zeref.project.options import Options
from zeref.recall.pack import pack
from zeref.recall.search import Searcher
from zeref.store.queries import State


def answer(state: State, searcher: Searcher, staleness: Staleness, options: Options, query: Query, budget: int) -> Pack:
    """`budget` holds unless the query has one of its own."""
    nearby: list[str] = []
    if query.file:
        from zeref.project.scan import neighbours
        from zeref.project.tree import Tree

        name = Tree(options.place.root).name(target_of(query.file))
        query = query._replace(file=name)
        nearby = neighbours(options.place, name)
        if not (options.place.root / name).exists():
            options.notify("--file names nothing in the project. Give a path from its root.")
    return pack(query, searcher.rank(state, query, nearby), query.max_tokens or budget, staleness.check)
