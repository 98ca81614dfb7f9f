"""From a query to claims in order: gather a bounded pool, score it, follow its links, and choose."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from zeref.model.claims import KINDS, Claim
from zeref.model.requests import Query
from zeref.recall.expansion import Shares
from zeref.recall.query import DIRECT, FIRM, PARTIAL, Question
from zeref.recall.scoring import Meaning, Scorer
from zeref.store.queries import State
from zeref.store.search_index import EVERY, IndexedClaim, Lead, Scope, topic_token
from zeref.text.analysis import terms
from zeref.text.lexicon import Lexicon

if TYPE_CHECKING:
    from zeref.recall.applying import Around
    from zeref.recall.semantic.vectors import Embedder

POOL = 100
"""How many claims are scored for their words, unless more are asked for, and how many for their meaning."""
_SIDE_POOL = 60  # And how many come by their date, or their kind.
_FOLLOWED = 20  # The best hits bring the turns around them, and the best few the claims that they are linked to.
_LINKED, _LINK_SHARE = 3, 0.5
_MOST_LINKS = 5
_MOST_SIDES = 5  # Of a disputed claim and its other sides. A pack holds them together, or not at all.
_LONGEST_CHAIN = 50
_LIKE_IN_MEANING = 0.3
_WEAK_SHARE, _WEAK_GAP = 0.35, 7  # A claim that says none of the words is a match only this near to the best score.
_CROWDING = 1  # What a claim loses for each better one that matches by the same words.
_NEAR_COPY, _MOST_COMPARED = 0.8, 40
_CITES, _MENTIONS, _NEARBY = 6.0, 5.0, 1.0
_NARROWER = 1e-5  # For each step of narrowness. It orders the claims that apply, unless a query's words do.
_LATER = 1e-9  # It keeps scoped claims that match equally in their order. Of those that cite, the newest is first.


class Ranking(NamedTuple):
    groups: tuple[tuple[Claim, ...], ...]
    """The best matches in order, each followed by its other sides if it is disputed."""
    coverage: str
    total: int
    """How many claims match. Past the size of the pool it is an estimate, and not `exact`."""
    exact: bool
    direct: frozenset[str]
    """The ids of the claims that cover the query by themselves."""

    @property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(claim for group in self.groups for claim in group)


class Ranker:
    """One query's way through the index."""

    def __init__(self, state: State, lexicon: Lexicon, embedder: "Embedder | None", query: Query) -> None:
        self.state, self.query, self.index = state, query, state.search_index()
        self.question = Question(query.query, self.index, lexicon)
        self.scope = Scope([query.kind] if query.kind else KINDS, query.topic, end=query.as_of)
        self.worded = bool(self.question.wording.weights)
        self.likeness = embedder.likeness(state, self.question.subject()) if embedder and self.worded else None
        self.pool: dict[int, IndexedClaim] = {}
        self.forces: dict[int, Shares] = {}
        self.meanings: dict[int, Meaning] = {}

    def rank(self, around: "Around | None") -> Ranking:
        about = self._about(self.query.file, around) if self.query.file else {}
        unseen = 0 if self.query.file else self._gather()
        self._load(about)
        scorer = Scorer(self.question, self.pool, self.forces, self.meanings)
        scores = {n: scorer.score(n) * self.worded + about.get(n, 0) for n in self.pool}
        best = max((score for n, score in scores.items() if self._is_wanted(self.pool[n])), default=0)
        floor = max(best * _WEAK_SHARE, best - _WEAK_GAP)
        scores = {n: score for n, score in scores.items() if about or score > floor or self._says_a_word(n)}
        inherited = self._lead_on(scores)
        if not about:
            self._follow_evidence(scores)
        wanted = {n: score for n, score in scores.items() if self._is_wanted(self.pool[n])}
        ordered = self._ordered(wanted if about else self._varied(wanted))
        chosen = self._spread(ordered)[: self.query.limit]
        covered = {n: self._covered(n, about) for n in chosen}
        direct = frozenset(self.pool[n].id for n in chosen if covered[n] >= DIRECT)
        alike = {n for n, meaning in self.meanings.items() if meaning.cosine >= _LIKE_IN_MEANING}
        partial = any(covered[n] >= PARTIAL or n in inherited or n in alike for n in chosen)
        groups = self._with_other_sides(chosen)
        total = len({self.pool[n].id for n in ordered} | {claim.id for group in groups for claim in group})
        coverage = "direct" if direct else "partial" if partial else "none"
        return Ranking(tuple(group[:_MOST_SIDES] for group in groups), coverage, total + unseen, not unseen, direct)

    def _gather(self) -> int:
        """Fill the pool, and say about how many matches found no room in it."""
        question, scope = self.question, self.scope
        leads = question.leads()
        numbers, unseen = self._candidates(leads, scope, max(POOL, 3 * self.query.limit))
        if period := question.period:
            dated = scope._replace(start=f"{period.earliest}T00:00:00Z", end=f"{period.latest}T23:59:59Z")
            numbers += self._candidates(leads, dated, _SIDE_POOL)[0] + self._newest(EVERY, dated, _SIDE_POOL)
        if kinds := [kind for kind in question.kinds if kind in scope.kinds]:
            asked = scope._replace(kinds=kinds)
            numbers += self._candidates(leads, asked, _SIDE_POOL)[0] + self._newest(EVERY, asked, _SIDE_POOL)
        if self.likeness:
            numbers += self.likeness.closest(scope, POOL)
        self._load(numbers)
        spoken = [entry for entry in self.pool.values() if entry.session]
        worth = {entry.n: question.wording.worth(self.forces[entry.n]) for entry in spoken}
        cosines = {n: meaning.cosine for n, meaning in self.meanings.items() if n in worth}
        turns = self._ordered(worth)[:_FOLLOWED] + self._ordered(cosines)[: _FOLLOWED // 2]
        for _ in range(2):
            beside = [n for turn in turns for n in (self.pool[turn].before, self.pool[turn].after) if n]
            turns = self._load(beside)
        return unseen

    def _candidates(self, leads: Sequence[Lead], scope: Scope, limit: int) -> tuple[list[int], int]:
        """The best current claims, and some others: these lead to their heirs, or were current at the time asked."""
        numbers, unseen = self.index.candidates(leads, scope, limit, varied=True)
        others, _ = self.index.candidates(leads, scope._replace(current=False), self._room_for_others(limit))
        return numbers + others, unseen

    def _newest(self, token: str, scope: Scope, limit: int) -> list[int]:
        others = self.index.newest(token, scope._replace(current=False), self._room_for_others(limit))
        return self.index.newest(token, scope, limit) + others

    def _room_for_others(self, limit: int) -> int:
        return limit if self.query.as_of else _FOLLOWED

    def _about(self, path: str, around: "Around | None") -> dict[int, float]:
        """The claims that apply to a path, cite something under it, name it, or cite a path next to it."""
        from zeref.recall.applying import CITED, Around

        around, limit = around or Around(), max(POOL, self.query.limit)
        about = dict.fromkeys(self.state.links.citing_any(around.nearby, limit), _NEARBY)
        name = path.rpartition("/")[2]
        spellings = set()
        if "." in name:
            spellings = {path, name}
        elif "/" in path:
            spellings = {path}
        for spelling in spellings:
            for whole in terms(spelling.replace(" ", "/"))[-1:]:
                about |= dict.fromkeys(self._newest(whole, self.scope, limit), _MENTIONS)
        about |= dict.fromkeys(self.state.links.citing_under(path, limit), _CITES)
        numbers = self.state.numbers_of(one.claim.id for one in around.applying)
        for place, one in enumerate(around.applying):
            later = _LATER * place * (one.narrowness != CITED)
            about[numbers[one.claim.id]] = _CITES + _NARROWER * (1 + one.narrowness) - later
        return about

    def _load(self, numbers: Iterable[int]) -> list[int]:
        """Add claims to the pool, and return those of them that are in it."""
        numbers = list(numbers)
        if missing := set(numbers) - self.pool.keys():
            entries = self.index.entries(missing, self.query.as_of)
            self.pool |= entries
            self.forces |= {n: self.question.force(entry) for n, entry in entries.items()}
            if self.likeness:
                meanings = self.likeness.of([entry.id for entry in entries.values()])
                self.meanings |= {n: meanings[entry.id] for n, entry in entries.items()}
        return [n for n in numbers if n in self.pool]

    def _lead_on(self, scores: dict[int, float]) -> set[int]:
        """Give the score of a claim that is not current to what replaced it, or to the claims that hold it up."""
        heirs = set()
        ended = self._ordered({n: score for n, score in scores.items() if not self.pool[n].current})
        for n in ended[:_FOLLOWED]:
            for heir in self._load(self.state.links.heirs(self.pool[n].id, _LONGEST_CHAIN)):
                scores[heir] = max(scores.get(heir, 0), scores[n])
                heirs |= {heir} if self._says_a_word(n) else set()
        return heirs

    def _follow_evidence(self, scores: dict[int, float]) -> None:
        """The best hits pass part of their score to what they rest on, and to what rests on them."""
        best = self._ordered({n: score for n, score in scores.items() if self.pool[n].current})[:_LINKED]
        for n in best:
            for other in self._load(self.state.links.linked_by_evidence(self.pool[n].id, _MOST_LINKS)):
                scores[other] = max(scores.get(other, 0), scores[n] * _LINK_SHARE)

    def _varied(self, scores: dict[int, float]) -> dict[int, float]:
        """Where many claims match the same part of a query, most make room for those that match another."""
        crowds = Counter[frozenset[str]]()
        varied = dict(scores)
        for n in self._ordered(scores):
            entry = self.pool[n]
            matching = self.question.wording.matching(entry)
            if matching and not entry.session:
                if crowds[matching] and self.question.covered(entry) < DIRECT:
                    varied[n] -= _CROWDING * crowds[matching]
                crowds[matching] += 1
        return varied

    def _spread(self, ordered: list[int]) -> list[int]:
        """Move to the end each claim that nearly repeats a better one, and has no more of the query than it."""
        kept: list[tuple[int, set[str]]] = []
        copies = []
        rest = ordered[::-1]
        while rest and len(kept) < min(self.query.limit, _MOST_COMPARED):
            n = rest.pop()
            said = set(self.pool[n].tokens.split()[: self.pool[n].length])
            alike = (other for other, theirs in kept if len(said & theirs) >= _NEAR_COPY * len(said | theirs))
            if any(self.forces[n].keys() <= self.forces[other].keys() for other in alike):
                copies.append(n)
            else:
                kept.append((n, said))
        return [*(n for n, _ in kept), *reversed(rest), *copies]

    def _with_other_sides(self, chosen: list[int]) -> tuple[tuple[Claim, ...], ...]:
        claims, groups = self.state.numbered(chosen), []
        shown: set[str] = set()
        for claim in (claims[n] for n in chosen if n in claims):
            if claim.id in shown:
                continue
            conflicts = self.state.conflicts_of(claim.id) if claim.disputed else ()
            sides = {side.id: side for conflict in conflicts for side in conflict.sides if side.id not in shown}
            then = (side for side in sides.values() if side.at <= (self.query.as_of or side.at))
            groups.append((claim, *(side for side in then if side.id != claim.id)))
            shown |= {claim.id, *sides}
        return tuple(groups)

    def _ordered(self, scores: dict[int, float]) -> list[int]:
        """Best first, and of equals the later in the history, which is the same on every clone."""
        return sorted(scores, key=lambda n: (scores[n], self.pool[n].position), reverse=True)

    def _is_wanted(self, entry: IndexedClaim) -> bool:
        on_topic = not self.scope.topic or f" {topic_token(self.scope.topic)} " in f" {entry.tokens}"
        return bool(entry.current) and entry.kind in self.scope.kinds and on_topic

    def _covered(self, n: int, about: dict[int, float]) -> float:
        if n in about and not self.question.wording.weights:
            return DIRECT if about[n] >= _MENTIONS else PARTIAL
        return max(self.question.covered(self.pool[n]), PARTIAL * (n in about))

    def _says_a_word(self, n: int) -> bool:
        return max(self.question.held(self.pool[n]).values(), default=0) >= FIRM
