"""Which term of a clause is its answer (an amount, a choice, an owner), and whether it admits a second one."""

from zeref.guards.contradiction.parse import english
from zeref.guards.contradiction.parse.clauses import Clause, Term

_DIGITS = "0123456789"
_TENDED = {("", None), ("with", None), ("by", "run"), ("by", "managed"), ("by", "handled")}  # Y is run by the X team.


def is_amount(term: Term, clause: Clause) -> bool:
    """A number that measures something, unlike the 3 of "worker 3" or the 10 MB of "uploads over 10 MB fail"."""
    before, after = clause.beside(term, -1), clause.beside(term, 1)
    if term.key.startswith("count") and not (after or term.bound):
        if before and not (before.has("setting") or is_named(before)):
            return False
        if clause.verb and not (before or term.preposition or clause.verb_has("setting", "empty", "need")):
            return False  # "Returns 404", but not "claim 2".
    limits = term.bound in ("most", "least")
    return (term.side > 0 or clause.equation or limits) and (bool(term.bound) or not term.conditional)


def relative(term: Term, clause: Clause) -> bool:
    """True of the 30 days in "renewed 30 days before expiry"."""
    return any(t.token.text == "before" and t.phrase == term.phrase + 1 for t in clause.terms)


def is_named(term: Term) -> bool:
    return term.has("name", "code") or bool(term.token.members("alternatives"))


def is_choice(term: Term, clause: Clause) -> bool:
    """Whether the term could be the clause's answer, rather than part of the question."""
    verb = clause.verb
    if term.token.members("scopes") or term.preposition == "for" or term.conditional:
        return False
    if term.side < 0:  # Only "X is the queue" and "X handles payments" put the answer first.
        subject = [t for t in clause.terms if t.side < 0 and not t.token.quantity]
        lone = subject == [term] and term.token.text.istitle() and not term.token.text.endswith("s")
        acts = bool(verb and (verb.has("use") or not clause.passive))
        return (clause.equation or acts) and (lone or all(map(is_named, subject)))
    switched = verb and verb.members("opposites") and not verb.has("light")
    if term.preposition in ("in", "on") and (switched or clause.verb_has("use", "need")):
        return False  # "Use tabs in Go" names a place.
    labelled = "-" in term.token.text and not term.token.members("opposites")
    labelled &= bool(clause.beside(term, -1) or not verb or verb.has("sole", "empty"))
    called = not term.preposition and clause.terms[-2:-1] and clause.terms[-2].token.text in ("called", "named")
    return is_named(term) or labelled or bool(called and term is clause.terms[-1] and term.key[-2:] != "ly")


def whole_name(term: Term, clause: Clause, other: Clause) -> list[Term]:
    """The term with the rest of its name: "Redux Toolkit slices", "PostgreSQL 16"."""
    phrase = [t for t in clause.terms if t.phrase == term.phrase and t.key not in other.keys]
    return [t for t in phrase if not t.token.members("scopes") and (t == term or t.side > 0 or t.token.quantity)]


def is_language(term: Term) -> bool:
    return any(sense.job == "language" for sense in term.token.senses)


def has_one_holder(x: Term, y: Term) -> bool:
    """Whether they are products for a job that a project gives to only one, and are known for no other."""
    jobs = [
        sense.job for term in (x, y) for sense in term.token.senses if sense.kind == "alternatives" and sense.member
    ]
    return x.token.differs(y.token, "alternatives") and english.listed()["single"].keys() >= set(jobs)


def does_a_job(clause: Clause) -> bool:
    """True of "Redis is the cache" and "Redis holds sessions", false of "Redis runs in Docker"."""
    has_object = any(term.side > 0 and not term.preposition for term in clause.terms)
    used = clause.passive and clause.verb_has("use") and any(term.preposition in ("for", "as") for term in clause.terms)
    return clause.equation or used or (has_object and clause.verb_has("sole", "storing", "light"))


def may_be_rivals(a: Clause, x: Term, b: Clause, y: Term) -> bool:
    """Whether two names that the lexicon does not pair could answer one question."""
    links = {x.preposition, y.preposition}
    if ("from" in links and links - {"from", "by"}) or x.key.rstrip(_DIGITS) == y.key.rstrip(_DIGITS):
        return False
    if x.has("path") != y.has("path") and "/" in x.key + y.key:
        return False
    if x.has("path") and (x.key.startswith(y.key) or y.key.startswith(x.key)):
        return False  # A folder, and a file in it.
    if x.token.members("alternatives") and y.token.members("alternatives"):
        return a.verb_has("storing") and b.verb_has("storing") and x.preposition == y.preposition
    if x.side < 0 and not a.equation and any(term.preposition and is_named(term) for term in a.terms):
        return False  # In "auth.py logs errors to Sentry", the answer is Sentry, and auth.py is one of many subjects.
    if all(clause.verb and clause.verb.key == "run" for clause in (a, b)) and x.preposition == "on":
        return x.has("code") and y.has("code")  # A thing runs on a runtime, a system and a platform at once.
    if any(
        clause.verb_has("use") and _names_a_part(term, clause, other) for term, clause, other in ((x, a, b), (y, b, a))
    ):
        return False
    # "The API uses Foo" leaves room for Bar.
    return not (a.verb_has("use") and b.verb_has("use") and min(len(a.terms), len(b.terms)) < 4)


def _names_a_part(name: Term, clause: Clause, other: Clause) -> bool:
    """True of "the Furo theme", when the other clause speaks of no theme."""
    head = clause.beside(name, 1)
    return bool(head and head.weighty and head.key not in other.keys and not (is_named(head) or head.token.jobs))


def one_place(a: Clause, x: Term, b: Clause, y: Term) -> bool:
    """Whether the two names fill a place that holds only one."""
    roles = {_role(x, a), _role(y, b)}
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
    if verb.has("sole") or (answer.has("path") and clause.terms[0].side < 0):
        return "place" if preposition else "name" if clause.passive else None
    return None


def owner(clause: Clause) -> list[Term]:
    word = min((term for term in clause.terms if term.has("owning")), key=lambda t: abs(t.side), default=None)
    team = next((t for t in clause.terms if t.has("team") and t.side > 0 and clause.beside(t, -1)), None)
    if team and not word and (team.preposition, clause.verb and clause.verb.text) in _TENDED:
        return [term for term in clause.terms if term.phrase == team.phrase]
    if not word or clause.has("addition", "conjunction") or (word.token.text in ("own", "owners") and word.side):
        return []
    if word.has("leading") or (word.token.text in ("owner", "maintainer") and word.side > 0):
        return [term for term in clause.terms if term.side < 0]
    if word.side:  # "The owner of Y is X", "Y is X's responsibility"
        plain = word.side < 0 or not word.preposition
        return [term for term in clause.terms if plain and term.side > 0 and not term.has("owning")]
    return [term for term in clause.terms if term.side > 0 and term.preposition in ("by", "to")]


def order(clause: Clause) -> list[set[str]]:
    """What wins or comes first, and then what loses or follows."""
    at = next((n for n, term in enumerate(clause.terms) if term.has("outranking", "sequence")), 0)
    sides = [{term.key for term in part if term.side} for part in (clause.terms[:at], clause.terms[at + 1 :])]
    return sides[::-1] if "after" in clause.keys or (clause.passive and clause.has("outranking")) else sides


def is_said_of_subject(term: Term, clause: Clause) -> bool:
    """True of "buckets are public", false of "public buckets"."""
    word = term.token.text
    if term.conditional:
        return False
    if word.endswith(("ly", "ing")) or term.has("sequence"):
        return term.side >= 0
    chosen = (not term.preposition and clause.verb_has("use", "storing")) or term.preposition == "as" or not clause.verb
    return term.side == 0 or (term.side > 0 and term.preposition != "for" and (chosen or not clause.beside(term, 1)))


def manner(term: Term, clause: Clause) -> list[Term]:
    """What only spells out an adverb: the "on merge" of "automatically on merge"."""
    following = clause.terms[clause.terms.index(term) + 1 :] if term.token.text.endswith("ly") else ()
    plain = [t for t in following if not (t.conditional or t.token.members("scopes"))]
    return [t for t in plain if t.preposition in ("", "by", "on", "at")]
