"""The reads that show other memories beside the project's own, and what a writer is told of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from zeref.model.claims import BINDING, Claim
from zeref.model.requests import Proposal, Query
from zeref.project import git, links
from zeref.sync.linked import OtherMemories
from zeref.sync.session import Session

if TYPE_CHECKING:
    from zeref.model.results import WriteResult
    from zeref.recall.ranking import Ranking


def page(
    session: Session,
    others: OtherMemories,
    budgets: Mapping[str, int],
    name: str,
    is_known: Callable[[Claim], bool] = lambda claim: False,
) -> str:
    """Any page of the project's own. Hot memory lacks what its reader knows, and ends with the others' claims."""
    from zeref.views.render.reading import is_hot, read

    def leaves_out(checked: Claim) -> bool:
        return session.is_withdrawn(checked) or (is_known(checked) and not checked.stale)

    def own_page(hot_budget: int) -> str:
        branch = git.branch(session.place.root_text)
        return read(session.state, {**budgets, "hot": hot_budget}, name, session.staleness.check, branch, leaves_out)

    if not (others and is_hot(name)):
        return own_page(budgets["hot"])
    from zeref.views.render.others import beside_own, offer

    offers = others.read_each(lambda other: offer(other.state, other.staleness.check))
    return beside_own(own_page, offers, budgets["hot"])


def rankings(others: OtherMemories, queries: Sequence[Query]) -> list[list["Ranking"]]:
    """For each query, the ranking of each other memory. A link's paths are its own, so it is not asked about a file."""

    def rank_all(other: Session) -> list["Ranking | None"]:
        is_personal = other.options.origin == links.PERSONAL
        return [_checked_ranking(other, query) if is_personal or not query.file else None for query in queries]

    by_memory = others.read_each(rank_all)
    return [[ranking for found in by_memory if (ranking := found[index])] for index in range(len(queries))]


def with_clashes(
    others: OtherMemories, proposals: Sequence[Proposal], results: Sequence["WriteResult"]
) -> list["WriteResult"]:
    """Each stored claim's result, with a sentence on any claim of another memory that it contradicts."""
    stored = {
        index: proposal
        for index, (proposal, result) in enumerate(zip(proposals, results, strict=True))
        if result.outcome == "stored" and proposal.kind in BINDING
    }
    told = list(results)
    if not stored:
        return told
    for clashes in others.read_each(lambda other: {index: _clash(other, one) for index, one in stored.items()}):
        for index, claim in clashes.items():
            if claim:
                warning = f'It contradicts {claim.id} from {claim.origin}, "{claim.text}". Here, your own comes first.'
                told[index] = replace(told[index], reason=" ".join(filter(None, [told[index].reason, warning])))
    return told


def _checked_ranking(other: Session, query: Query) -> "Ranking":
    """A claim's evidence lies in its own project, so it is checked there."""
    ranking = other.searcher.rank(other.state, query)
    return ranking._replace(groups=tuple(tuple(map(other.staleness.check, group)) for group in ranking.groups))


def _clash(other: Session, proposal: Proposal) -> Claim | None:
    from zeref.guards.compare import JUDGED, Clash, compare
    from zeref.recall.related import subject_of

    # Globs from two different roots cannot be compared, so the claim is taken to hold everywhere.
    everywhere = proposal._replace(applies_to=())
    candidates = other.searcher.related(other.state, subject_of(everywhere, ()), JUDGED, semantic=False)
    verdict = compare(everywhere, candidates, other.searcher.lexicon, may_be_duplicate=False)
    return other.state.get(next(iter(verdict.reasons))) if isinstance(verdict, Clash) else None
