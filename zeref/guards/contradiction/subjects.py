"""The signs that two clauses are about one thing, once the point on which they differ is set aside.

Someone who repeats a sentence and changes one more word means that change: staging for production, audit logs for
logs. Someone who says it afresh changes many words and means little by them. So a word counts for more in an echo.
"""

from collections.abc import Sequence
from functools import lru_cache

from zeref.guards.contradiction.parse.clauses import Clause, Term
from zeref.guards.contradiction.parse.english import kin
from zeref.text import analysis

_NARROWING = frozenset({"scope", "condition", "kind", "purpose", "head"})
_PLACES = frozenset({"to", "from", "in", "on", "at"})


class _Side:
    """A clause's terms: `shared` with the other clause or its `own`, of which some are `telling` and some `foreign`."""

    def __init__(self, clause: Clause, other: Clause, aside: Sequence[Term]) -> None:
        rest = [term for term in clause.terms if term not in aside]
        self.shared = [term for term in rest if is_shared(term, clause, other)]
        # The word for a product's job, as in "the JSON format", adds nothing.
        jobs = {group for term in (*aside, *clause.terms) for group in term.token.members("alternatives")}
        self.own = [term for term in rest if term not in self.shared and jobs.isdisjoint(term.token.jobs)]
        self.telling = [term for term in self.own if term.weighty]
        self.foreign = [term for term in self.telling if not is_related(term, clause, other)]
        self.related = len(self.telling) - len(self.foreign)
        self.roles = {role(term, clause, other) for term in self.telling}
        if other.has("universal"):  # What holds for all holds for each kind.
            self.roles -= {"scope", "kind", "modifier", "purpose"}
        self.subject = [term for term in rest if term.side < 0 and term.weighty]
        self.reheaded = any(term in self.foreign and role(term, clause, other) == "head" for term in self.subject)
        self.order = list(dict.fromkeys(term.key for term in rest if term.side and term.key in other.keys))
        self.slots = {slot for term in self.own for slot in _slots(term, clause, self.shared)}
        self.pairs = {(t.key, after.key) for t in self.shared if (after := clause.beside(t, 1)) in self.shared}
        self.weight = len({term.key for term in self.shared if term.weighty})
        self.cover = (self.weight + self.related / 2) / (self.weight + len(self.telling) or 1)


def signs(a: Clause, b: Clause, aside: Sequence[Term]) -> dict[str, float] | None:
    """How strongly each sign shows, or None if the clauses are plainly about different things."""
    x, y = sides = _Side(a, b, aside), _Side(b, a, aside)
    same_verb = (a.verb and a.verb.key, a.passive) == (b.verb and b.verb.key, b.passive)
    echo = x.order == y.order and (same_verb or any(term.side == 0 for term in aside))
    if (x.shared and reversed_roles(a, b)) or any(p.token.differs(q.token, "scopes") for p in x.own for q in y.own):
        return None
    if any(p.verb_has("storing") and q.verb_has("presenting") for p, q in ((a, b), (b, a))):
        return None  # What is stored in one form may be shown in another.
    if echo and (x.slots & y.slots or (x.roles | y.roles) & _NARROWING):
        return None
    aligned = len(a.terms) == len(b.terms) and len(x.own) == len(y.own) == 1
    if aligned and any(p in x.telling and q in y.telling for p, q in zip(a.terms, b.terms, strict=True)):
        return None  # "Warn at 80%" and "Page at 95%"
    same_subject = all(side.subject and set(side.subject) <= set(side.shared) for side in sides)
    return {
        "cover": min(x.cover, y.cover),
        "shared_words": min(x.weight, y.weight) ** 0.5,
        "nothing_else": not (x.telling or y.telling),
        "shared_phrase": bool(x.pairs & y.pairs),
        "foreign_words": sum(len(side.foreign) ** 0.5 for side in sides),
        "foreign_subject": sum(bool(side.subject) and set(side.subject) <= set(side.foreign) for side in sides) ** 2,
        "other_head": x.reheaded or y.reheaded,
        "other_verb": same_subject and any(term.side == 0 for term in x.foreign + y.foreign),
        "two_verbs": all(any(t.side == 0 and not t.has("empty", "recurring") for t in side.own) for side in sides),
        "narrower": sum(len(side.roles & {"scope", "kind", "modifier", "purpose"}) for side in sides),
        "echo_number": echo and "number" in x.roles | y.roles,
        "echo": echo,
        "one_default": ("default" in a.keys) != ("default" in b.keys),
    }


def is_shared(term: Term, clause: Clause, other: Clause) -> bool:
    return term.key in other.keys or any(
        _spells(term, t, clause) or _spells(t, term, other) or (t.key not in clause.keys and _stands_for(term, t))
        for t in other.terms
    )


def _stands_for(x: Term, y: Term) -> bool:
    """True of two verbs that are near synonyms, and of two words on one side of a pair: "visible" and "shown"."""
    sides = x.token.senses and x.token.members("opposites").items() & y.token.members("opposites").items()
    return bool(sides or (x.side == y.side == 0 and kin(x.key) & kin(y.key)))


def _spells(word: Term, name: Term, clause: Clause) -> bool:
    """Whether they are forms of one word, or the word's clause has half the parts of a name like lock_timeout_ms."""
    mine, theirs = _stems(word.token.text), _stems(name.token.text)
    if not mine or not mine <= theirs or word.has("code", "quantity") or name.has("quantity"):
        return False
    missing = theirs.difference(*(_stems(term.token.text) for term in clause.terms))
    opposed = "non" in theirs or word.token.differs(name.token, "opposites")
    return 2 * len(missing) <= len(theirs) + 1 and not opposed


def is_related(term: Term, clause: Clause, other: Clause) -> bool:
    """Whether one of the words that only the other clause has might stand for the term."""
    groups = {sense.group for sense in term.token.senses if sense.kind == "related" or not sense.member}
    return not term.has("quantity") and any(
        (term.key[:5] == t.key[:5] and not term.has("code"))
        or kin(term.key) & kin(t.key)
        or groups & {sense.group for sense in t.token.senses}
        or t.token.jobs & term.token.members("alternatives").keys()
        for t in other.terms
        if t.key not in clause.keys and not t.has("quantity")
    )


def role(term: Term, clause: Clause, other: Clause) -> str:
    """What a word does in its clause, when the other clause lacks it."""
    if term.conditional or term.has("negation", "symbol"):
        return "condition"
    if term.token.members("scopes"):
        return "scope"
    if term.token.quantity:
        return "number"
    if term.side == 0:
        return "verb"
    if beside := [t for t in clause.terms if t.phrase == term.phrase and t.key in other.keys]:
        if clause.terms.index(beside[-1]) < clause.terms.index(term):
            return "detail" if beside[-1].has("code") or term.token.text.endswith("ly") else "head"
        return "kind" if term.side < 0 else "modifier"
    if term.side < 0:
        return "kind" if term.preposition else "subject"
    return "purpose" if term.preposition in ("for", "during") else "detail"


def reversed_roles(a: Clause, b: Clause) -> bool:
    """True for "the API calls the worker" against "the worker never calls the API", and for "to" against "from"."""
    places = {term.key: term for term in b.terms}
    pairs = [(term, places[term.key]) for term in a.terms if term.key in places]
    if a.verb and b.verb and any({x.preposition, y.preposition} == {"to", "from"} for x, y in pairs):
        return True
    links = [{t.preposition for t in side if t.side > 0} for side in zip(*pairs, strict=True)]
    moves = {(x.side, y.side) for x, y in pairs if links[0] == links[1]}
    same_verb = a.verb and b.verb and a.verb.key == b.verb.key and a.passive == b.passive
    return bool(same_verb) and {(-1, 1), (1, -1)} <= moves


def _slots(term: Term, clause: Clause, shared: Sequence[Term]) -> set[tuple[str, int]]:
    """Where the term stands: before or after a shared word, or alone after a preposition or beside the verb."""
    at = clause.terms.index(term)
    beside = {(word.key, int(at < clause.terms.index(word))) for word in shared if word.phrase == term.phrase}
    if beside or not term.side or term.has("preposition", "need", "permit"):
        return beside
    return {(" place" if term.preposition in _PLACES else f" {term.preposition}", term.side)}


@lru_cache(maxsize=50_000)
def _stems(text: str) -> frozenset[str]:
    return frozenset(analysis.terms(text))
