"""Which term of a clause is its answer (an amount, a choice, an owner), and whether it admits a second one."""

from zeref.guards.contradiction.clauses import Clause, Term
from zeref.guards.contradiction.subjects import extras, weighty


def open_ended(clause: Clause) -> bool:
    return clause.has("addition") or (clause.has("may") and not clause.has("must")) or clause.verb_has("many")


def is_amount(term: Term, clause: Clause) -> bool:
    """A number that measures something, unlike the 3 of "worker 3" or the 32 of "32-bit builds"."""
    if not term.token.quantity or (term.conditional and not term.bound):
        return False
    before, after = clause.beside(term, -1), clause.beside(term, 1)
    if term.token.quantity.dimension == "count" and before:
        named = before.token.has("setting", "name") or bool(before.token.members("alternatives"))
        if not named and not (after and term.side > 0):
            return False
    if (
        term.token.quantity.dimension == "count"
        and clause.verb
        and not (before or after or term.preposition or term.bound)
    ):
        return term.side > 0 and clause.verb.has("setting", "empty", "need")  # "Returns 404", but not "claim 2".
    last = term == clause.terms[-1] and not term.token.quantity.spelling
    counted = term == clause.terms[0] and term.token.quantity.dimension == "count" and bool(after) and clause.predicated
    if before and before.token.members("alternatives") and is_choice(before, clause):
        return True
    return term.side > 0 or clause.equation or last or bool(term.bound) or counted


def is_version(term: Term, clause: Clause, other: Clause) -> bool:
    before = clause.beside(term, -1)
    return "version" in clause.keys or (before is not None and is_named(before) and before.key in other.keys)


def describes(term: Term, clause: Clause, other: Clause) -> bool:
    """True of the amount in "we charge a 12% commission", when the other clause says how much the commission is."""
    noun = [t.key for t in clause.terms[clause.terms.index(term) + 1 :] if t.phrase == term.phrase]
    subject = [t.key for t in other.terms if t.side < 0]
    plain = not other.verb or other.verb_has("lifetime")
    if not noun or noun != subject or not plain or term.key.startswith("count"):
        return False
    added = extras(clause, other, ())
    return not any(t.side < 0 or t.conditional or t.preposition == "for" or t.token.members("scopes") for t in added)


def counts(term: Term, clause: Clause) -> bool:
    """True of "allows 5 streams", which sets a limit, and false of "supports Python 3.12", which is one of several."""
    return not clause.has("addition") and not clause.beside(term, -1) and bool(clause.beside(term, 1))


def relative(term: Term, clause: Clause) -> bool:
    """True of the 30 days in "renewed 30 days before expiry"."""
    return any(t.token.text == "before" and t.phrase == term.phrase + 1 for t in clause.terms)


def is_named(term: Term) -> bool:
    return term.token.has("name", "code") or bool(term.token.members("alternatives"))


def is_choice(term: Term, clause: Clause) -> bool:
    """Whether the term could be the clause's answer, rather than part of the question."""
    verb = clause.verb
    if term.token.members("scopes") or term.preposition == "for" or term.conditional:
        return False
    if term.side < 0:  # Only "X is the queue" and "X handles payments" put the answer first.
        subject = [t for t in clause.terms if t.side < 0 and not t.token.quantity]
        lone = subject == [term] and term.token.text.istitle() and not term.token.text.endswith("s")
        return (clause.equation or bool(verb and not clause.passive)) and (lone or all(map(is_named, subject)))
    switched = verb and verb.members("opposites") and not verb.has("light")
    if term.preposition in ("in", "on") and (switched or clause.verb_has("use", "need")):
        return False  # "Use tabs in Go" names a place.
    labelled = "-" in term.token.text and bool(clause.beside(term, -1) or clause.verb_has("sole"))
    return is_named(term) or labelled


def whole_name(term: Term, clause: Clause, other: Clause) -> list[Term]:
    """The term with the rest of its name: "Redux Toolkit slices", "PostgreSQL 16"."""
    phrase = [t for t in clause.terms if t.phrase == term.phrase and t.key not in other.keys]
    return [t for t in phrase if not t.token.members("scopes") and (t == term or t.side > 0 or t.token.quantity)]


def is_language(term: Term) -> bool:
    return any(sense.job == "language" for sense in term.token.senses)


def same_job(x: Term, y: Term) -> bool:
    mine, theirs = x.token.members("alternatives"), y.token.members("alternatives")
    return any(theirs.get(group, member) != member for group, member in mine.items())


def does_a_job(clause: Clause) -> bool:
    """True of "Redis is the cache" and "Redis holds sessions", false of "Redis runs in Docker"."""
    has_object = any(term.side > 0 and not term.preposition for term in clause.terms)
    return clause.equation or (has_object and clause.verb_has("sole", "storing", "light"))


def one_place(a: Clause, x: Term, b: Clause, y: Term) -> bool:
    """Whether two names that the lexicon does not pair fill a place that holds only one."""
    if x.token.has("path") != y.token.has("path") or (x.side < 0 and y.side < 0):
        return False
    if "/" in x.key and (x.key.startswith(y.key) or y.key.startswith(x.key)):
        return False  # A folder, and a file in it.
    if (x.preposition == "from") != (y.preposition == "from"):
        return False
    if x.token.members("alternatives") and y.token.members("alternatives"):
        return a.verb_has("storing") and b.verb_has("storing") and x.preposition == y.preposition
    if any(term.side == 0 for term in weighty(extras(a, b, ()) + extras(b, a, ()))):
        return False
    roles = {_role(x, a), _role(y, b)}
    if a.verb_has("use") and b.verb_has("use") and min(len(a.terms), len(b.terms)) < 4:
        return False  # "The API uses Foo" leaves room for Bar.
    return None not in roles and (len(roles) == 1 or roles == {"place", "name"})


def _role(answer: Term, clause: Clause) -> str | None:
    """What the name is to the clause, if it can have only one. A module handles many queues; a queue has one home."""
    verb, preposition = clause.verb, answer.preposition
    if clause.has("copula") and clause.terms[0].side >= 0:
        return None  # "Should be named X": its subject is somewhere else.
    if answer.side < 0:
        return "name" if clause.equation else "means"
    if not verb:
        return "name" if clause.has("copula") and preposition in ("", "in", "under", "at") else None
    if preposition in ("with", "using", "via", "through", "over") or (preposition == "by" and verb.has("sole")):
        return "means"
    if verb.has("use") and not preposition:
        return "means" if any(term.preposition in ("to", "for") or term.side < 0 for term in clause.terms) else None
    if verb.has("sole") or (answer.token.has("path") and clause.terms[0].side < 0):
        return "place" if preposition else "name" if clause.passive else None
    return None


def owner(clause: Clause) -> list[Term]:
    word = min((term for term in clause.terms if term.token.has("owning")), key=lambda t: abs(t.side), default=None)
    if not word or clause.has("addition", "conjunction") or (word.token.text == "own" and word.side):
        return []
    if word.token.has("leading") or (word.token.text == "owner" and word.side > 0):
        return [term for term in clause.terms if term.side < 0]
    if word.side:  # "The owner of Y is X", "Y is X's responsibility"
        return [term for term in clause.terms if term.side > 0 and not term.token.has("owning")]
    return [term for term in clause.terms if term.side > 0 and term.preposition in ("by", "to")]


def is_said_of_subject(term: Term, clause: Clause) -> bool:
    """True of "buckets are public", false of "public buckets"."""
    word = term.token.text
    if term.conditional:
        return False
    if word.endswith(("ly", "ing")) or word in ("before", "after"):
        return term.side >= 0
    chosen = not term.preposition and clause.verb_has("use", "storing")
    return term.side == 0 or (term.side > 0 and term.preposition != "for" and (chosen or not clause.beside(term, 1)))


def manner(term: Term, clause: Clause, other: Clause) -> list[Term]:
    """What only spells out an adverb: the "on merge" of "automatically on merge"."""
    following = clause.terms[clause.terms.index(term) + 1 :] if term.token.text.endswith("ly") else ()
    return [
        t
        for t in following
        if t.preposition in ("", "by", "on", "at")
        and not (t.key in other.keys or t.conditional or t.token.members("scopes"))
    ]
