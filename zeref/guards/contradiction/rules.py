"""The ways in which two clauses can clash. Each rule returns one sentence that says how, or None."""

from collections.abc import Callable, Iterator, Sequence

from zeref.guards.contradiction.clauses import Clause, Term
from zeref.guards.contradiction.quantities import Quantity
from zeref.guards.contradiction.subjects import (
    extras,
    modifies,
    narrows,
    reversed_roles,
    same_subject,
    shared,
    swapped,
    weighty,
)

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
        if _relative(x, a) != _relative(y, b):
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
        if not _same_job(x, y):
            topic = weighty([term for term in a.terms if term.key in common and term.side != 0])
            enough = bool(topic) and (len(common) >= 2 or bool(a.verb and b.verb))
            clash = enough and _one_place(a, x, b, y) and same_subject(a, b, aside, slack=1)
        elif x.side < 0 and y.side < 0 and not (_does_a_job(a) and _does_a_job(b)):
            clash = False
        else:
            bare = len(a.terms) + len(b.terms) <= 4 and not _is_language(x)  # "We use Go" leaves room for Python.
            clash = (bool(common) or bare) and same_subject(a, b, aside)
        if clash:
            return f"Same subject, different choice: {x.token.text} and {y.token.text}."
    return None


def different_owner(a: Clause, b: Clause) -> str | None:
    first, second = _owner(a), _owner(b)
    names = [{term.key for term in owner if not term.token.has("team")} for owner in (first, second)]
    if a.negated or b.negated or not all(names) or names[0] <= names[1] or names[1] <= names[0]:
        return None
    owned = [
        {
            t.key
            for t in weighty(c.terms)
            if t not in o and t.side != 0 and t.preposition != "from" and not t.token.has("owning")
        }
        for c, o in ((a, first), (b, second))
    ]
    if not owned[0] or owned[0] != owned[1] or swapped(a, b, [*first, *second]):
        return None
    return f"Same subject, different owner: {_words(first)} and {_words(second)}."


def opposite_words(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated or (a.has("may") and b.has("may")):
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
    if added and no.verb and no.verb.key not in yes.keys and not no.verb.has("empty", "need", "permit"):
        return None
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


def ruled_out(a: Clause, b: Clause) -> str | None:
    """One claim leaves no room for a product ("never use X", "Y is our only CDN"), and the other relies on it."""
    for rule, claim in ((a, b), (b, a)):
        used = claim.terms[-1] if claim.terms else None
        if claim.negated or not used or not _is_named(used) or used.side < 1 or used.preposition == "for":
            continue
        if not claim.verb or _open_ended(claim) or used.conditional or rule.has("need", "may"):
            continue
        if rule.negated:
            excluded = [t.key for t in rule.terms] == ["us", used.key] and claim.verb.has("sole", "empty")
            excluded = excluded and used.token.has("name")
        else:
            rivals = [term for term in rule.terms if _same_job(term, used)]
            excluded = "only" in rule.keys and bool(rivals) and used.key not in rule.keys
            excluded = (
                excluded and all(t.key in ("only", "us") or t.token.senses for t in rule.terms) and len(rule.terms) <= 3
            )
        if excluded:
            return f"One rules out {used.token.text}, and the other relies on it."
    return None


RULES = (given_up, different_owner, different_amount, different_choice, opposite_words, denial, ruled_out)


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
    return claim.has("universal") and bool(term.token.members("scopes") or modifies(term, denial, claim))


def _is_instance(term: Term, claim: Clause, denial: Clause) -> bool:
    """What is never done is not done on some occasion either, nor to some of them, nor for one item of a list."""
    if term.conditional or "only" in claim.keys or (term.token.members("scopes") and not claim.has("universal")):
        return False
    if any(t.phrase == term.phrase and t.key in denial.keys for t in claim.terms):
        return term.side > 0 and modifies(term, claim, denial) and len(shared(claim, denial)) >= 3
    last = not any(t.preposition == "of" for t in claim.terms[claim.terms.index(term) :])
    return (term.listed and term.side < 0) or (term.side > 0 and bool(term.preposition) and last)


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


def _relative(term: Term, clause: Clause) -> bool:
    """True of the 30 days in "renewed 30 days before expiry"."""
    return any(t.token.text == "before" and t.phrase == term.phrase + 1 for t in clause.terms)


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
    if (
        term.token.quantity.dimension == "count"
        and clause.verb
        and not (before or after or term.preposition or term.bound)
    ):
        return term.side > 0 and clause.verb.has("setting", "empty", "need")  # "Returns 404", but not "claim 2".
    last = term == clause.terms[-1] and not term.token.quantity.spelling
    counted = term == clause.terms[0] and term.token.quantity.dimension == "count" and bool(after) and clause.predicated
    if before and before.token.members("alternatives") and _is_choice(before, clause):
        return True
    return term.side > 0 or clause.equation or last or bool(term.bound) or counted


def _is_named(term: Term) -> bool:
    return term.token.has("name", "code") or bool(term.token.members("alternatives"))


def _is_choice(term: Term, clause: Clause) -> bool:
    """Whether the term could be the clause's answer, rather than part of the question."""
    verb = clause.verb
    if term.token.members("scopes") or term.preposition == "for" or term.conditional:
        return False
    if term.side < 0:  # Only "X is the queue" and "X handles payments" put the answer first.
        subject = [t for t in clause.terms if t.side < 0 and not t.token.quantity]
        lone = subject == [term] and term.token.text.istitle() and not term.token.text.endswith("s")
        return (clause.equation or bool(verb and not clause.passive)) and (lone or all(map(_is_named, subject)))
    if (
        term.preposition in ("in", "on")
        and verb
        and (verb.key == "us" or verb.has("need") or verb.members("opposites"))
    ):
        return False  # "Use tabs in Go" names a place.
    labelled = "-" in term.token.text and bool(_neighbour(term, clause, -1) or (verb and verb.has("sole")))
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
    if x.token.has("path") != y.token.has("path") or (x.side < 0 and y.side < 0):
        return False
    if x.token.members("alternatives") and y.token.members("alternatives"):
        return all(c.verb and c.verb.has("storing") for c in (a, b)) and x.preposition == y.preposition
    roles = {_role(x, a), _role(y, b)}
    if all(clause.verb and clause.verb.key == "us" for clause in (a, b)) and min(len(a.terms), len(b.terms)) < 4:
        return False  # "The API uses Foo" leaves room for Bar.
    return None not in roles and (len(roles) == 1 or roles == {"place", "name"})


def _does_a_job(clause: Clause) -> bool:
    """True of "Redis is the cache" and "Redis holds sessions", false of "Redis runs in Docker"."""
    has_object = any(term.side > 0 and not term.preposition for term in clause.terms)
    return clause.equation or (has_object and bool(clause.verb and clause.verb.has("sole", "storing", "light")))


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
    if verb.key == "us" and not preposition:
        return "means" if any(term.preposition in ("to", "for") or term.side < 0 for term in clause.terms) else None
    if verb.has("sole") or (answer.token.has("path") and clause.terms[0].side < 0):
        return "place" if preposition else "name" if clause.passive else None
    return None


def _owner(clause: Clause) -> list[Term]:
    word = next((term for term in clause.terms if term.token.has("owning")), None)
    if not word or clause.has("addition", "conjunction"):
        return []
    if word.token.text in (
        "owns",
        "own",
        "maintains",
        "maintain",
        "responsible",
        "took over",
        "in charge",
        "looks after",
    ):
        return [term for term in clause.terms if term.side < 0]
    if word.token.text == "owner" and word.side > 0:
        return [term for term in clause.terms if term.side < 0]
    if word.side:  # "The owner of Y is X", "Y is X's responsibility"
        return [term for term in clause.terms if term.side > 0 and not term.token.has("owning")]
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
