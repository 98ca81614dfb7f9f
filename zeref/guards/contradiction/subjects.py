"""Whether two clauses are about the same thing, once the point on which they differ is set aside.

Most claims that look alike and are compatible swap a word (staging for production, avatars for photos) or narrow one
(audit logs, logs). So a word that only one side has is tolerated only where it does neither.
"""

from collections.abc import Sequence

from zeref.guards.contradiction.clauses import Clause, Term

_WEIGHTLESS = ("empty", "light", "need", "permit", "period", "team", "addition")
_SPECIFIC = ("name", "code", "quantity", "condition", "negation")


def shared(a: Clause, b: Clause, aside: Sequence[Term] = ()) -> set[str]:
    """The keys of what both clauses speak of."""
    left_out = {term.key for term in aside}
    return {t.key for t in a.terms if t.key in b.keys and t.key not in left_out and not t.token.has("empty", "need")}


def extras(clause: Clause, other: Clause, aside: Sequence[Term]) -> list[Term]:
    """The terms that the other clause lacks. The word for a product's job, as in "the JSON format", is not one."""
    jobs = {group for term in aside for group in term.token.members("alternatives")}
    return [
        term
        for term in clause.terms
        if term.key not in other.keys
        and term not in aside
        and not any(sense.member is None and sense.group in jobs for sense in term.token.senses)
    ]


def weighty(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if not term.token.has(*_WEIGHTLESS)]


def same_subject(a: Clause, b: Clause, aside: Sequence[Term], slack: int = 2) -> bool:
    """`aside` holds the rival terms. `slack` is how many words one side may add, if the two share more than that."""
    common = shared(a, b, aside)
    only_a, only_b = extras(a, b, aside), extras(b, a, aside)
    if reversed_roles(a, b) or _swapped(a, b, only_a, only_b):
        return False
    only_a, only_b = weighty(only_a), weighty(only_b)
    if (only_a and only_b) or len(only_a + only_b) > min(slack, len(common) - 1 if common else 0):
        return False
    return not any(narrows(term, a, b) for term in only_a) and not any(narrows(term, b, a) for term in only_b)


def narrows(term: Term, clause: Clause, other: Clause) -> bool:
    """Whether the term may make its clause a special case of the other."""
    if term.token.members("scopes"):
        return not other.has("universal")
    if term.token.has(*_SPECIFIC) or term.conditional or term.token.members("opposites"):
        return True
    neighbours = [t for t in clause.terms if t.phrase == term.phrase and t.key in other.keys]
    return term.side < 0 and (bool(neighbours) or bool(term.preposition))


def reversed_roles(a: Clause, b: Clause) -> bool:
    """True for "the API calls the worker" against "the worker never calls the API", and for "to" against "from"."""
    places = {term.key: term for term in b.terms}
    pairs = [(term, places[term.key]) for term in a.terms if term.key in places]
    if any({x.preposition, y.preposition} == {"to", "from"} for x, y in pairs):
        return True
    moves = {(x.side, y.side) for x, y in pairs}
    same_verb = a.verb and b.verb and a.verb.key == b.verb.key and a.passive == b.passive
    return bool(same_verb) and {(-1, 1), (1, -1)} <= moves


def _swapped(a: Clause, b: Clause, only_a: Sequence[Term], only_b: Sequence[Term]) -> bool:
    """Even a slight word tells two things apart when another takes its place: the build timeout, the run timeout."""
    return bool(_modified(a, b, only_a) & _modified(b, a, only_b))


def _modified(clause: Clause, other: Clause, terms: Sequence[Term]) -> set[str]:
    phrases = {term.phrase for term in terms}
    return {term.key for term in clause.terms if term.phrase in phrases and term.key in other.keys}
