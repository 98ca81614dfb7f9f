"""The ways in which two clauses can clash. Each rule returns one sentence that says how, or None."""

from collections.abc import Callable, Iterator, Sequence

from zeref.guards.contradiction.clauses import Clause, Term
from zeref.guards.contradiction.quantities import Quantity
from zeref.guards.contradiction.subjects import extras, narrows, reversed_roles, same_subject, shared, swapped, weighty

_TIMINGS = frozenset({"for", "within", "from", "at", "after", "before", "by"})


def different_amount(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated:
        return None
    for x, y in _rivals(a, b, _is_amount):
        if not (x.token.quantity and y.token.quantity and x.token.quantity.excludes(y.token.quantity)):
            continue
        if (_open_ended(a) or _open_ended(b)) and not (x.bound or y.bound or _counts(x, a)):
            continue
        lasting = a.keys & b.keys & {"retention", "lifetime"}
        if x.preposition != y.preposition and {x.preposition, y.preposition} <= _TIMINGS and not lasting:
            continue
        common = len(shared(a, b, [x, y]))
        # The verb says what is measured, so one without a match needs much else in common.
        verbs = weighty([t for t in extras(a, b, ()) + extras(b, a, ()) if t.side == 0])
        if common >= (3 if verbs else 1) and same_subject(a, b, [x, y]):
            return f"Same subject, different value: {x.token.text} and {y.token.text}."
    return None


def different_choice(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated or _open_ended(a) or _open_ended(b):
        return None
    for x, y in _rivals(a, b, _is_choice):
        aside = _answer(x, a, b) + _answer(y, b, a)
        common = shared(a, b, aside)
        if _same_job(x, y):
            bare = len(a.terms) + len(b.terms) <= 4 and not _is_language(x)  # "We use Go" leaves room for Python.
            clash = same_subject(a, b, aside) and (bool(common) or bare)
        else:
            topic = weighty([term for term in a.terms if term.key in common and term.side != 0])
            enough = len(common) >= 2 or bool(a.verb and b.verb)
            clash = _one_place(a, x, b, y) and _has_subject(a, b) and bool(topic) and enough
            clash = clash and same_subject(a, b, aside, slack=1)
        if clash:
            return f"Same subject, different choice: {x.token.text} and {y.token.text}."
    return None


def different_owner(a: Clause, b: Clause) -> str | None:
    first, second = _owner(a), _owner(b)
    names = [{term.key for term in owner if not term.token.has("team")} for owner in (first, second)]
    if a.negated or b.negated or not all(names) or names[0] <= names[1] or names[1] <= names[0]:
        return None
    owned = [
        {t.key for t in weighty(c.terms) if t not in o and t.side != 0 and not t.token.has("owning")}
        for c, o in ((a, first), (b, second))
    ]
    if not owned[0] or owned[0] != owned[1] or swapped(a, b, [*first, *second]):
        return None
    return f"Same subject, different owner: {_words(first)} and {_words(second)}."


def opposite_words(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated:
        return None
    for x, y in _rivals(a, b, _is_said_of_subject):
        mine, theirs = x.token.members("opposites"), y.token.members("opposites")
        opposed = any(theirs.get(group, member) != member for group, member in mine.items())
        prefixed = any(x.key == prefix + y.key or y.key == prefix + x.key for prefix in ("un", "non"))
        aside = [x, y, *_manner(x, a, b), *_manner(y, b, a)]
        if (opposed or prefixed) and shared(a, b, aside) and same_subject(a, b, aside):
            return f"Same subject, opposite words: {x.token.text} and {y.token.text}."
    return None


def denial(a: Clause, b: Clause) -> str | None:
    if a.negated == b.negated:
        return None
    yes, no = (b, a) if a.negated else (a, b)
    if not yes.predicated:
        return None
    if no.has("need", "waiver") and yes.has("may", "permit"):
        return None  # What need not be done may still be done.
    if no.text.lower().startswith("not ") and no.has("universal") and not yes.has("universal", "must"):
        return None
    common = shared(yes, no)
    unmatched = [t for t in extras(no, yes, ()) if not _adds_nothing(t, no, yes)]
    added = weighty(extras(yes, no, ()))
    if unmatched or reversed_roles(a, b) or _bounds(yes) != _bounds(no) or len(added) > min(3, len(common) - 1):
        return None
    if any(
        (narrows(term, yes, no) and not _is_instance(term, yes, no)) or (term.side == 0 and not no.verb)
        for term in added
    ):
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


def banned_but_used(a: Clause, b: Clause) -> str | None:
    """One claim rules a product out altogether, and the other relies on it."""
    yes, no = (b, a) if a.negated else (a, b)
    if a.negated == b.negated or len(no.terms) != 2 or no.terms[0].key != "us" or not yes.verb:
        return None
    product = no.terms[1]
    relied_on = yes.terms[-1].key == product.key and yes.verb.has("sole", "empty") and not no.has("need", "may")
    if relied_on and product.token.has("name") and yes.terms[-1].preposition not in ("for", "from"):
        return f"One rules out {product.token.text}, and the other relies on it."
    return None


RULES = (given_up, different_owner, different_amount, different_choice, opposite_words, denial, banned_but_used)


def _bounds(clause: Clause) -> set[str]:
    return {term.bound for term in clause.terms} - {""}


def _adds_nothing(term: Term, denial: Clause, claim: Clause) -> bool:
    """Whether a word that only the denial has still leaves it denying the claim."""
    if term.token.has("empty", "need", "permit", "addition") or (term.listed and denial.has("addition")):
        return True
    if term.side == 0:
        return term.token.has("light") and bool(claim.verb and claim.verb.has("light", "empty"))
    if term.conditional or term.token.members("opposites") or term.key.startswith(("un", "non")):
        return False
    return claim.has("universal") and bool(term.token.members("scopes") or term.side < 0)


def _is_instance(term: Term, claim: Clause, denial: Clause) -> bool:
    """What is never done is not done on some occasion either, nor for one item of a list."""
    occasion = term.side > 0 and term.preposition not in ("", "of") and not term.conditional
    alone = not any(t.phrase == term.phrase and t.key in denial.keys for t in claim.terms)
    return alone and (term.listed or (occasion and "only" not in claim.keys and not term.token.members("scopes")))


def _rivals(a: Clause, b: Clause, fits: Callable[[Term, Clause], bool]) -> Iterator[tuple[Term, Term]]:
    """Pairs of terms, one from each clause, that the other clause lacks."""
    first, second = (
        [term for term in clause.terms if term.key not in other.keys and fits(term, clause)]
        for clause, other in ((a, b), (b, a))
    )
    return ((x, y) for x in first[:4] for y in second[:4])


def _neighbour(term: Term, clause: Clause, step: int) -> Term | None:
    at = clause.terms.index(term) + step
    return clause.terms[at] if 0 <= at < len(clause.terms) and clause.terms[at].phrase == term.phrase else None


def _counts(term: Term, clause: Clause) -> bool:
    """True of "allows 5 streams", which sets a limit, and false of "supports Python 3.12", which is one of several."""
    return not clause.has("addition") and not _neighbour(term, clause, -1) and bool(_neighbour(term, clause, 1))


def _is_amount(term: Term, clause: Clause) -> bool:
    """A number that measures something, unlike the 3 of "worker 3" or the 32 of "32-bit builds"."""
    if not term.token.quantity or (term.conditional and not term.bound):
        return False
    before, after = _neighbour(term, clause, -1), _neighbour(term, clause, 1)
    if term.token.quantity.dimension == "count" and before:
        named = before.token.has("setting", "name") or bool(before.token.members("alternatives"))
        if not named and not (after and term.side > 0):
            return False
    last = term == clause.terms[-1] and not term.token.quantity.spelling
    counted = term == clause.terms[0] and term.token.quantity.dimension == "count" and bool(after) and clause.predicated
    if before and before.token.members("alternatives") and _is_choice(before, clause):
        return True
    return term.side > 0 or clause.equation or last or bool(term.bound) or counted


def _is_named(term: Term) -> bool:
    return term.token.has("name", "code") or bool(term.token.members("alternatives"))


def _is_choice(term: Term, clause: Clause) -> bool:
    if term.token.members("scopes") or term.preposition == "for" or term.conditional:
        return False
    verb = clause.verb
    if (
        term.preposition in ("in", "on")
        and verb
        and (verb.key == "us" or verb.has("need") or verb.members("opposites"))
    ):
        return False  # "Use tabs in Go" names a place, not a choice.
    if term.side < 0:  # Only "X is the queue" and "X handles payments" put the answer first.
        leads = clause.equation or bool(clause.verb and clause.verb.has("sole", "empty") and not clause.passive)
        return leads and _is_named(term) and all(_is_named(t) or t.token.quantity for t in clause.terms if t.side < 0)
    before = _neighbour(term, clause, -1)
    labelled = "-" in term.token.text and (before is not None or bool(clause.verb and clause.verb.has("sole")))
    return _is_named(term) or labelled


def _open_ended(clause: Clause) -> bool:
    return (
        clause.has("addition")
        or (clause.has("may") and not clause.has("must"))
        or bool(clause.verb and clause.verb.has("many"))
    )


def _answer(term: Term, clause: Clause, other: Clause) -> list[Term]:
    """The term with the rest of its name: "Redux Toolkit slices", "PostgreSQL 16"."""
    phrase = [t for t in clause.terms if t.phrase == term.phrase and t.key not in other.keys]
    return [t for t in phrase if not t.token.members("scopes") and (t == term or t.side > 0 or t.token.quantity)]


def _is_language(term: Term) -> bool:
    return any(sense.job == "language" for sense in term.token.senses)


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
    stated = all(_takes_one(clause, term) for clause, term in ((a, x), (b, y)))
    return alike and stated


def _has_subject(*clauses: Clause) -> bool:
    """False for a fragment such as "Should be named X", whose subject is somewhere else."""
    return all(clause.terms[0].side < 0 or not clause.has("copula") for clause in clauses)


def _takes_one(clause: Clause, answer: Term) -> bool:
    """A module may handle many queues, but a queue is handled by one module."""
    if clause.verb:
        return clause.verb.has("sole") and (clause.passive or bool(answer.preposition))
    return clause.has("copula")


def _owner(clause: Clause) -> list[Term]:
    word = next((term for term in clause.terms if term.token.has("owning")), None)
    if not word or clause.has("addition", "conjunction"):
        return []
    if word.token.text in ("owns", "own", "maintains", "maintain", "responsible"):
        return [term for term in clause.terms if term.side < 0]
    if word.side > 0:  # "X is the owner of Y"
        return [term for term in clause.terms if term.side < 0]
    if word.side < 0:
        return [term for term in clause.terms if term.side > 0]
    return [term for term in clause.terms if term.side > 0 and term.preposition in ("by", "to")]


def _manner(term: Term, clause: Clause, other: Clause) -> list[Term]:
    """What only spells out an adverb: the "on merge" of "automatically on merge"."""
    following = clause.terms[clause.terms.index(term) + 1 :] if term.token.text.endswith("ly") else ()
    return [
        t
        for t in following
        if t.preposition in ("", "by", "on") and not (t.key in other.keys or t.conditional or t.token.members("scopes"))
    ]


def _is_said_of_subject(term: Term, clause: Clause) -> bool:
    """True of "buckets are public", false of "public buckets"."""
    word = term.token.text
    if term.conditional:
        return False
    if word.endswith(("ly", "ing")) or word in ("before", "after"):
        return term.side >= 0
    chosen = not term.preposition and bool(clause.verb and (clause.verb.key in ("us", "keep")))
    return term.side == 0 or (
        term.side > 0 and term.preposition != "for" and (chosen or not _neighbour(term, clause, 1))
    )


def _words(terms: Sequence[Term]) -> str:
    return " ".join(term.token.text for term in terms)
