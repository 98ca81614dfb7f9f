"""Whether two clauses are about the same thing, once the point on which they differ is set aside.

Most claims that look alike and are compatible swap a word (staging for production, avatars for photos) or narrow one
(audit logs, logs). So a word that only one side has is tolerated only where it does neither.
"""

from collections.abc import Sequence

from zeref.guards.contradiction.clauses import Clause, Term

_WEIGHTLESS = ("empty", "light", "need", "permit", "period", "team", "addition", "preposition", "occasion")
_MUCH_IN_COMMON = 3
_PLACES = frozenset({"in", "on", "at", "to", "into", "from"})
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


def slight(a: Clause, b: Clause) -> list[Term]:
    """The weightless terms that only one clause has. Beside a version or a path, even swapping them is rewording."""
    differing = extras(a, b, ()) + extras(b, a, ())
    return [term for term in differing if term not in weighty(differing)]


def same_subject(a: Clause, b: Clause, aside: Sequence[Term], slack: int = 4) -> bool:
    """`aside` holds the rival terms. `slack` is how many other words may differ, if the two share as many."""
    common = len(shared(a, b, aside))
    if reversed_roles(a, b) or swapped(a, b, aside):
        return False
    only_a, only_b = weighty(extras(a, b, aside)), weighty(extras(b, a, aside))
    allowed = common + 1 if common > 1 else common * any(term.side == 0 for term in only_a + only_b)
    if len(only_a + only_b) > min(slack, allowed):
        return False
    if only_a and only_b and (common < 2 or any(_parallel(x, y, aside) for x in only_a for y in only_b)):
        return False
    return not any(narrows(term, a, b) for term in only_a) and not any(narrows(term, b, a) for term in only_b)


def narrows(term: Term, clause: Clause, other: Clause) -> bool:
    """Whether the term may make its clause a special case of the other, or a claim about some part of its subject."""
    if term.conditional or term.token.has("negation", "symbol"):
        return True
    neighbours = [t for t in clause.terms if t.phrase == term.phrase and t.key in other.keys]
    follows = bool(neighbours) and clause.terms.index(neighbours[-1]) < clause.terms.index(term)
    circumstance = term.side > 0 and term.preposition in _CIRCUMSTANCES
    if other.has("universal") and (circumstance or term.token.members("scopes") or modifies(term, clause, other)):
        return bool(term.token.members("opposites"))
    if term.token.members("scopes"):
        return True
    if term.token.quantity:  # "At 05:30" adds a detail; "over 10 MB" and "shard 3" pick a case.
        return term.side < 0 or term.key.startswith("count") or term.bound in ("above", "below")
    if follows and neighbours[-1].token.has("code"):
        return False  # The daily_revenue DAG is daily_revenue.
    if (term.token.members("alternatives") and len(neighbours) > 1) or (circumstance and term.listed):
        return False  # The clickstream Kafka topic is the clickstream topic.
    if term.token.has("name", "code"):
        return term.side < 0 or term.preposition not in ("by", "with", "at", "over", "via", "using", "through")
    if term.side == 0:  # "Backups are restored monthly" is not about how often things are backed up.
        return bool(other.verb and other.verb.key in clause.keys and not other.verb.has("light", "empty"))
    if any(t.preposition == "of" and t.key in other.keys for t in clause.terms[clause.terms.index(term) + 1 :][:1]):
        return True
    alike = len(weighty([t for t in clause.terms if t.key in other.keys])) >= _MUCH_IN_COMMON
    if term.side > 0:
        return term.preposition == "for" or (not alike and (circumstance or bool(neighbours)))
    if follows or (neighbours and other.opening == "the"):  # "The parser" implies that there is only one.
        return not alike
    return bool(neighbours or term.preposition)


def modifies(term: Term, clause: Clause, other: Clause) -> bool:
    """Whether the term only describes a noun that both clauses have: "failed purchases", not "purchase logs"."""
    return [t for t in clause.terms if t.phrase == term.phrase][-1].key in other.keys


def _parallel(x: Term, y: Term, aside: Sequence[Term]) -> bool:
    """Whether two words may answer the same question, each for its own clause."""
    counted = any(term.token.quantity and term.phrase in (x.phrase, y.phrase) for term in aside)
    places = {x.preposition, y.preposition}
    return counted or max(x.side, y.side) < 1 or (min(x.side, y.side) >= 0 and (len(places) == 1 or places <= _PLACES))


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


def swapped(a: Clause, b: Clause, aside: Sequence[Term]) -> bool:
    """Even a slight word tells two things apart when another takes its place: the build timeout, the run timeout."""
    return bool(_slots(a, b, extras(a, b, aside)) & _slots(b, a, extras(b, a, aside)))


def _slots(clause: Clause, other: Clause, terms: Sequence[Term]) -> set[tuple[str, int]]:
    """Where these terms stand: before or after a shared word, or alone as a subject or an object."""
    slots = set()
    for term in terms:
        beside = [word for word in clause.terms if word.phrase == term.phrase and word.key in other.keys]
        slots |= {(word.key, int(clause.terms.index(term) < clause.terms.index(word))) for word in beside}
        if term.side and not (beside or term.preposition or term.token.has("preposition", "need", "permit")):
            slots.add((" alone", term.side))
    return slots
