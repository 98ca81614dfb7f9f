"""Whether two clauses are about the same thing, once the point on which they differ is set aside.

Most claims that look alike and are compatible swap a word (staging for production, avatars for photos) or narrow one
(audit logs, logs). So a word that only one side has is tolerated only where it does neither.
"""

from collections.abc import Sequence

from zeref.guards.contradiction.clauses import Clause, Term

_WEIGHTLESS = ("empty", "light", "need", "permit", "period", "team", "addition", "preposition")
_CIRCUMSTANCES = frozenset({"for", "in", "on", "of", "during", "per", "before", "after"})


def shared(a: Clause, b: Clause, aside: Sequence[Term] = ()) -> set[str]:
    """The keys of what both clauses speak of."""
    left_out = {term.key for term in aside}
    return {t.key for t in a.terms if t.key in b.keys and t.key not in left_out and not t.token.has("empty", "need")}


def extras(clause: Clause, other: Clause, aside: Sequence[Term]) -> list[Term]:
    """The terms that the other clause lacks. The word for a product's job, as in "the JSON format", is not one."""
    jobs = {group for term in (*aside, *clause.terms) for group in term.token.members("alternatives")}
    return [
        term
        for term in clause.terms
        if term.key not in other.keys
        and term not in aside
        and not any(sense.member is None and sense.group in jobs for sense in term.token.senses)
    ]


def weighty(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if not term.token.has(*_WEIGHTLESS) and term.key != "only"]


def same_subject(a: Clause, b: Clause, aside: Sequence[Term], slack: int = 3) -> bool:
    """`aside` holds the rival terms. `slack` is how many other words may differ, if the two share as many."""
    common = len(shared(a, b, aside))
    if reversed_roles(a, b) or swapped(a, b, aside):
        return False
    only_a, only_b = weighty(extras(a, b, aside)), weighty(extras(b, a, aside))
    if len(only_a + only_b) > min(slack, common if common > 1 else 0):
        return False
    if only_a and only_b and (common < 3 or any(_parallel(x, y, aside) for x in only_a for y in only_b)):
        return False
    return not any(narrows(term, a, b) for term in only_a) and not any(narrows(term, b, a) for term in only_b)


def narrows(term: Term, clause: Clause, other: Clause) -> bool:
    """Whether the term may make its clause a special case of the other, or a claim about some part of its subject."""
    if other.has("universal") and term.side > 0 and term.preposition in _CIRCUMSTANCES and not term.conditional:
        return False
    if term.token.members("scopes"):
        return not other.has("universal")
    if term.token.has("quantity", "negation", "symbol") or (
        term.conditional and term.token.text not in ("when", "while")
    ):
        return True
    if term.side > 0 and term.preposition in _CIRCUMSTANCES:
        return not term.listed
    neighbours = [t for t in clause.terms if t.phrase == term.phrase and t.key in other.keys]
    if term.token.members("alternatives") and len(neighbours) > 1:
        return False  # The clickstream Kafka topic is the clickstream topic.
    if term.token.has("name", "code"):
        return term.side < 0 or term.preposition not in ("by", "with")
    if any(t.preposition == "of" and t.phrase == term.phrase + 1 and t.key in other.keys for t in clause.terms):
        return True
    if neighbours and all(_labels(t) and clause.terms.index(t) < clause.terms.index(term) for t in neighbours):
        return False  # The daily_revenue DAG is daily_revenue.
    return bool(neighbours) or (term.side < 0 and bool(term.preposition))


def _labels(term: Term) -> bool:
    return term.token.has("code") and not term.token.senses


def _parallel(x: Term, y: Term, aside: Sequence[Term]) -> bool:
    """Whether two words may answer the same question, each for its own clause."""
    counted = any(term.token.quantity and term.phrase in (x.phrase, y.phrase) for term in aside)
    return counted or max(x.side, y.side) < 1 or (x.side, x.preposition) == (y.side, y.preposition)


def reversed_roles(a: Clause, b: Clause) -> bool:
    """True for "the API calls the worker" against "the worker never calls the API", and for "to" against "from"."""
    places = {term.key: term for term in b.terms}
    pairs = [(term, places[term.key]) for term in a.terms if term.key in places]
    if any({x.preposition, y.preposition} == {"to", "from"} for x, y in pairs):
        return True
    links = [{t.preposition for t in side if t.side > 0} for side in zip(*pairs, strict=True)]
    moves = {(x.side, y.side) for x, y in pairs if links[0] == links[1]}
    same_verb = a.verb and b.verb and a.verb.key == b.verb.key and a.passive == b.passive
    return bool(same_verb) and {(-1, 1), (1, -1)} <= moves


def swapped(a: Clause, b: Clause, aside: Sequence[Term]) -> bool:
    """Even a slight word tells two things apart when another takes its place: the build timeout, the run timeout."""
    return bool(_modified(a, b, extras(a, b, aside)) & _modified(b, a, extras(b, a, aside)))


def _modified(clause: Clause, other: Clause, terms: Sequence[Term]) -> set[str]:
    phrases = {term.phrase for term in terms}
    return {term.key for term in clause.terms if term.phrase in phrases and term.key in other.keys}
