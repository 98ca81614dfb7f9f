"""The ways in which two clauses can clash. Each rule returns one sentence that says how, or None."""

from collections.abc import Callable, Iterator, Sequence

from zeref.guards.contradiction.clauses import Clause, Term
from zeref.guards.contradiction.quantities import Quantity
from zeref.guards.contradiction.subjects import extras, narrows, reversed_roles, same_subject, shared, weighty

_TIMINGS = frozenset({"for", "within", "from", "at"})


def different_amount(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated or ((a.has("many") or b.has("many")) and not _bounded(a, b)):
        return None
    for x, y in _rivals(a, b, _is_amount):
        p, q = x.token.quantity, y.token.quantity
        if not (p and q and p.dimension == q.dimension and p.differs(q) and _exclusive(a, p, b, q)):
            continue
        if x.preposition != y.preposition and {x.preposition, y.preposition} <= _TIMINGS:
            continue
        if shared(a, b, [x, y]) and same_subject(a, b, [x, y]):
            return f"Same subject, different value: {x.token.text} and {y.token.text}."
    return None


def different_choice(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated or _open_ended(a) or _open_ended(b):
        return None
    for x, y in _rivals(a, b, _is_choice):
        aside = _answer(x, a, b) + _answer(y, b, a)
        common = shared(a, b, aside)
        if _same_job(x, y):
            clash = same_subject(a, b, aside) and bool(common or len(a.terms) + len(b.terms) <= 4)
        else:
            clash = _one_place(a, x, b, y) and len(common) >= 2 and same_subject(a, b, aside, slack=1)
        if clash:
            return f"Same subject, different choice: {x.token.text} and {y.token.text}."
    return None


def different_owner(a: Clause, b: Clause) -> str | None:
    first, second = _owner(a), _owner(b)
    names = [{term.key for term in owner if not term.token.has("team")} for owner in (first, second)]
    if a.negated or b.negated or not all(names) or names[0] <= names[1] or names[1] <= names[0]:
        return None
    owned = [
        {t.key for t in weighty(c.terms) if t not in o and not t.token.has("owning")}
        for c, o in ((a, first), (b, second))
    ]
    if not owned[0] or owned[0] != owned[1]:
        return None
    return f"Same subject, different owner: {_words(first)} and {_words(second)}."


def opposite_words(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated:
        return None
    for x, y in _rivals(a, b, _is_said_of_subject):
        mine, theirs = x.token.members("opposites"), y.token.members("opposites")
        opposed = any(theirs.get(group, member) != member for group, member in mine.items())
        prefixed = any(x.key == prefix + y.key or y.key == prefix + x.key for prefix in ("un", "non"))
        if (opposed or prefixed) and shared(a, b, [x, y]) and same_subject(a, b, [x, y], slack=3):
            return f"Same subject, opposite words: {x.token.text} and {y.token.text}."
    return None


def denial(a: Clause, b: Clause) -> str | None:
    if a.negated == b.negated:
        return None
    yes, no = (b, a) if a.negated else (a, b)
    if no.has("need", "waiver") and yes.has("may", "permit"):
        return None  # What need not be done may still be done.
    if no.has("universal") and not yes.has("universal", "must"):
        return None
    common = shared(yes, no)
    unmatched = [t for t in extras(no, yes, ()) if not t.token.has("empty", "need", "permit")]
    if yes.has("universal"):
        unmatched = [term for term in unmatched if not term.token.members("scopes")]
    added = weighty(extras(yes, no, ()))
    if unmatched or reversed_roles(a, b) or (yes.bound != no.bound) or len(added) > min(3, len(common) - 1):
        return None
    if any(narrows(term, yes, no) or (term.side == 0 and not no.verb) for term in added):
        return None
    return f'One denies what the other says: "{a.text}" and "{b.text}".'


def given_up(a: Clause, b: Clause) -> str | None:
    """The incoming claim reports a move away from what the stored one names."""
    former = {token.key for token in b.former}
    old = [term for term in a.terms if term.key in former]
    if a.negated or a.former or not any(_is_named(term) or term.token.quantity for term in old):
        return None
    new = [term for term in b.terms if term.side > 0 and not term.preposition]
    if any(term.key in a.keys for term in new if _is_named(term)) or not former <= a.keys:
        return None
    subject = weighty([term for term in b.terms if term not in new])
    missing = [term for term in subject if term.key not in a.keys]
    if len(missing) * 2 > len(subject) or any(narrows(term, b, a) for term in missing):
        return None
    return f"The incoming claim gives up {_words(old)}, which the stored one relies on."


RULES = (given_up, different_owner, different_amount, different_choice, opposite_words, denial)


def _rivals(a: Clause, b: Clause, fits: Callable[[Term, Clause], bool]) -> Iterator[tuple[Term, Term]]:
    """Pairs of terms, one from each clause, that the other clause lacks. A condition is no place for an answer."""
    first, second = (
        [term for term in clause.terms if term.key not in other.keys and not term.conditional and fits(term, clause)]
        for clause, other in ((a, b), (b, a))
    )
    return ((x, y) for x in first[:4] for y in second[:4])


def _neighbour(term: Term, clause: Clause, step: int) -> Term | None:
    at = clause.terms.index(term) + step
    return clause.terms[at] if 0 <= at < len(clause.terms) and clause.terms[at].phrase == term.phrase else None


def _is_amount(term: Term, clause: Clause) -> bool:
    """A number that measures something, unlike the 3 of "worker 3" or the 32 of "32-bit builds"."""
    if not term.token.quantity:
        return False
    before, after = _neighbour(term, clause, -1), _neighbour(term, clause, 1)
    if term.token.quantity.dimension == "count" and before:
        named = before.token.has("setting", "name") or bool(before.token.members("alternatives"))
        if not named and not (after and term.side > 0):
            return False
    last = term == clause.terms[-1] and not term.token.quantity.spelling
    return term.side > 0 or clause.equation or last or (bool(clause.bound) and not after)


def _bounded(a: Clause, b: Clause) -> bool:
    return bool(a.bound or b.bound)


def _exclusive(a: Clause, p: Quantity, b: Clause, q: Quantity) -> bool:
    """Two values of one bound clash, and so does a value on the wrong side of a bound."""
    if a.bound == b.bound:
        return True
    if a.bound and b.bound and {a.bound, b.bound} in ({"most", "below"}, {"least", "above"}):
        return True
    ceilings = [(p, q)] * (a.bound in ("most", "below") or b.bound in ("least", "above"))
    ceilings += [(q, p)] * (b.bound in ("most", "below") or a.bound in ("least", "above"))
    return any(top.below(value) for top, value in ceilings)


def _is_named(term: Term) -> bool:
    return term.token.has("name", "code") or bool(term.token.members("alternatives"))


def _is_choice(term: Term, clause: Clause) -> bool:
    if term.token.members("scopes") or term.preposition == "for":
        return False
    if term.side < 0:  # Only "X is the queue" and "X handles payments" put the answer first.
        leads = clause.equation or bool(clause.verb and clause.verb.has("sole", "empty") and not clause.passive)
        return leads and _is_named(term) and all(_is_named(t) or t.token.quantity for t in clause.terms if t.side < 0)
    before = _neighbour(term, clause, -1)
    labelled = "-" in term.token.text and (
        before is not None or bool(clause.verb and clause.verb.key in ("cal", "nam"))
    )
    return _is_named(term) or labelled


def _open_ended(clause: Clause) -> bool:
    return clause.has("addition", "may") or bool(clause.verb and clause.verb.has("many"))


def _answer(term: Term, clause: Clause, other: Clause) -> list[Term]:
    """The term with the rest of its name: "Redux Toolkit slices", "PostgreSQL 16"."""
    phrase = [t for t in clause.terms if t.phrase == term.phrase and t.key not in other.keys]
    return [t for t in phrase if not t.token.members("scopes") and (t == term or t.side > 0 or t.token.quantity)]


def _same_job(x: Term, y: Term) -> bool:
    mine, theirs = x.token.members("alternatives"), y.token.members("alternatives")
    return any(theirs.get(group, member) != member for group, member in mine.items())


def _one_place(a: Clause, x: Term, b: Clause, y: Term) -> bool:
    """Whether two names that the lexicon does not pair fill a place that holds only one."""
    if x.side < 0 or y.side < 0 or x.token.has("path") != y.token.has("path"):
        return False
    verbs = [clause.verb for clause in (a, b) if clause.verb]
    if x.token.members("alternatives") and y.token.members("alternatives"):
        return len(verbs) == 2 and all(verb.has("storing") for verb in verbs) and x.preposition == y.preposition
    places = {x.preposition, y.preposition}
    alike = len(places) == 1 or any(places <= kin for kin in ({"in", "under", "at", "", "to"}, {"by", "with", "using"}))
    stated = all(clause.verb.has("sole") if clause.verb else clause.has("copula", "stop") for clause in (a, b))
    return alike and stated


def _owner(clause: Clause) -> list[Term]:
    word = next((term for term in clause.terms if term.token.has("owning")), None)
    if not word or clause.has("addition", "conjunction"):
        return []
    if word.token.text in ("owns", "own", "maintains", "maintain", "responsible"):
        return [term for term in clause.terms if term.side < 0]
    if word.side < 0:
        return [term for term in clause.terms if term.side > 0]
    return [term for term in clause.terms if term.side > 0 and term.preposition in ("by", "to")]


def _is_said_of_subject(term: Term, clause: Clause) -> bool:
    """True of "buckets are public", false of "public buckets"."""
    word = term.token.text
    if word.endswith(("ly", "ing")) or word in ("before", "after"):
        return term.side >= 0
    return term.side == 0 or (term.side > 0 and not _neighbour(term, clause, 1) and term.preposition != "for")


def _words(terms: Sequence[Term]) -> str:
    return " ".join(term.token.text for term in terms)
