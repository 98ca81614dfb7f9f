"""The ways in which two clauses can clash. Each rule returns one sentence that says how, or None."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from zeref.guards.contradiction import answers
from zeref.guards.contradiction.clauses import Clause, Term
from zeref.guards.contradiction.subjects import (
    extras,
    modifies,
    narrows,
    reversed_roles,
    same_subject,
    shared,
    slight,
    swapped,
    weighty,
)

_VAGUE_MEASURES = ("time", "period", "clock", "date", "day", "count", "share", "size")
_TIMINGS = frozenset({"for", "within", "from", "at", "after", "before", "by"})


def clash(stored: Sequence[Clause], incoming: Sequence[Clause]) -> str | None:
    rules = (given_up, different_owner, different_amount, different_choice, opposite_words, denial, ruled_out)
    return next((reason for a, b in _comparable(stored, incoming) for rule in rules if (reason := rule(a, b))), None)


def different_amount(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated:
        return None
    for x, y in _rivals(a, b, answers.is_amount):
        if not (x.token.quantity and y.token.quantity and x.token.quantity.excludes(y.token.quantity)):
            continue
        if (answers.open_ended(a) or answers.open_ended(b)) and not (x.bound or y.bound or answers.counts(x, a)):
            continue
        if _same_measure(a, x, b, y) or answers.describes(x, a, b) or answers.describes(y, b, a):
            return f"Same subject, different value: {x.token.text} and {y.token.text}."
    return None


def different_choice(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated or answers.open_ended(a) or answers.open_ended(b):
        return None
    for x, y in _rivals(a, b, answers.is_choice):
        aside = answers.whole_name(x, a, b) + answers.whole_name(y, b, a)
        aside += slight(a, b) if x.token.has("path") and y.token.has("path") else []
        common = shared(a, b, aside)
        if not answers.same_job(x, y):
            topic = weighty([term for term in a.terms if term.key in common and term.side != 0])
            enough = bool(topic) and (len(common) >= 2 or bool(a.verb and b.verb))
            rivals = enough and answers.one_place(a, x, b, y) and same_subject(a, b, aside, slack=1)
        elif x.side < 0 and y.side < 0 and not (answers.does_a_job(a) and answers.does_a_job(b)):
            rivals = False
        else:
            # "We use MySQL" needs no subject, but "We use Go" leaves room for Python.
            bare = all(term in aside or term.token.has("use") for term in a.terms + b.terms)
            rivals = (bool(common) or (bare and not answers.is_language(x))) and same_subject(a, b, aside)
        if rivals:
            return f"Same subject, different choice: {x.token.text} and {y.token.text}."
    return None


def different_owner(a: Clause, b: Clause) -> str | None:
    first, second = answers.owner(a), answers.owner(b)
    names = [{term.key for term in owner if not term.token.has("team")} for owner in (first, second)]
    if a.negated or b.negated or not all(names) or names[0] <= names[1] or names[1] <= names[0]:
        return None
    owned = _owned(a, first)
    if not owned or owned != _owned(b, second) or swapped(a, b, [*first, *second]):
        return None
    return f"Same subject, different owner: {_words(first)} and {_words(second)}."


def opposite_words(a: Clause, b: Clause) -> str | None:
    if a.negated or b.negated or (a.has("may") and b.has("may")):
        return None
    for x, y in _rivals(a, b, answers.is_said_of_subject):
        mine, theirs = x.token.members("opposites"), y.token.members("opposites")
        opposed = any(theirs.get(group, member) != member for group, member in mine.items())
        shorter, longer = sorted((x.key, y.key), key=len)
        prefixed = len(shorter) > 3 and longer.removesuffix(shorter) in ("un", "non", "dis", "im", "ir", "il")
        aside = [x, y, *answers.manner(x, a, b), *answers.manner(y, b, a)]
        if (opposed or prefixed) and shared(a, b, aside) and same_subject(a, b, aside):
            return f"Same subject, opposite words: {x.token.text} and {y.token.text}."
    return None


def denial(a: Clause, b: Clause) -> str | None:
    yes, no = (b, a) if a.negated else (a, b)
    if a.negated == b.negated or not (yes.predicated and no.predicated) or _bounds(yes) != _bounds(no):
        return None
    if no.has("need", "waiver") and yes.has("may", "permit"):
        return None  # What need not be done may still be done.
    if no.opening == "not" and no.has("universal") and not yes.has("universal", "must"):
        return None  # "Not all" leaves some.
    common, added = shared(yes, no), weighty(extras(yes, no, ()))
    verb = no.verb or yes.verb
    same_verb = not verb or verb.key in common or no.verb_has("need", "permit", "ban", "use")
    allowed = 3 if len(common) > 1 and same_verb and not yes.has("addition") else 0
    if not common or len(added) > allowed or reversed_roles(a, b):
        return None
    if not all(_adds_nothing(term, no, yes) for term in extras(no, yes, ())):
        return None
    if any(narrows(term, yes, no) and not _is_instance(term, yes, no) for term in added):
        return None
    return f'One affirms what the other denies: "{_words([term for term in no.terms if term.key in common])}".'


def given_up(a: Clause, b: Clause) -> str | None:
    """The incoming claim reports a move away from what the stored one names."""
    former = {token.key for token in b.former}
    old = [term for term in a.terms if term.key in former]
    if a.negated or a.former or not any(answers.is_named(term) or term.token.quantity for term in old):
        return None
    new = [term for term in b.terms if term.side > 0 and not term.preposition]
    if any(term.key in a.keys for term in new if answers.is_named(term)) or not former <= a.keys:
        return None
    subject = weighty([term for term in b.terms if term not in new])
    missing = [term for term in subject if term.key not in a.keys]
    if len(missing) * 2 > len(subject) or any(narrows(term, b, a) for term in missing):
        return None
    return f"The incoming claim gives up {_words(old)}, which the stored one relies on."


def ruled_out(a: Clause, b: Clause) -> str | None:
    """One claim says not to use a product at all, and the other relies on it."""
    yes, no = (b, a) if a.negated else (a, b)
    if a.negated == b.negated or not no.verb_has("use") or no.has("need", "may") or len(no.terms) != 2:
        return None
    if not yes.verb_has("sole", "empty") or answers.open_ended(yes):
        return None
    used = yes.terms[-1]
    if used.key == no.terms[1].key and used.token.has("name") and answers.is_choice(used, yes):
        return f"One rules out {used.token.text}, and the other relies on it."
    return None


def _comparable(first: Sequence[Clause], second: Sequence[Clause]) -> Iterator[tuple[Clause, Clause]]:
    """Pairs of firm statements. A later clause leans on the opening one, so it needs more in common to count."""
    for a, b in product(_disputable(first, second), _disputable(second, first)):
        opening = (a is first[0]) + (b is second[0])
        common = a.keys & (b.keys | {token.key for token in b.former})
        if opening == 2 or (len(common) >= 2 and (opening or first[0].keys == second[0].keys)):
            yield a, b


def _disputable(clauses: Sequence[Clause], others: Sequence[Clause]) -> list[Clause]:
    """Leave out what is hedged or past, what the other claim says too, and what may lean on a scope named earlier."""
    agreed = {(clause.keys, clause.negated) for clause in others if not clause.former}
    scopes = {t.key for clause in clauses[:1] for t in clause.terms if t.token.members("scopes")}
    foreign = scopes.difference(*(clause.keys for clause in others))
    return [
        clause
        for clause in clauses
        if not clause.has("hedge")
        and (clause.has("change") or not clause.has("past"))
        and (clause.former or (clause.keys, clause.negated) not in agreed)
        and (not foreign or clause is clauses[0] or len(clause.keys & clauses[0].keys) >= 2)
    ]


def _same_measure(a: Clause, x: Term, b: Clause, y: Term) -> bool:
    timings = {x.preposition, y.preposition}
    alike = len(timings) == 1 or timings == {"for", "at"} or a.keys & b.keys & {"retention", "lifetime"}
    if timings <= _TIMINGS and not alike:
        return False  # "After an hour" and "for an hour" answer different questions.
    if answers.relative(x, a) != answers.relative(y, b):
        return False
    versions = answers.is_version(x, a, b) and answers.is_version(y, b, a)
    aside = [x, y, *(slight(a, b) if versions else ())]
    # A verb may be all that says what is measured, unless the unit or a counted noun does.
    unmatched_verb = any(term.side == 0 for term in weighty(extras(a, b, aside) + extras(b, a, aside)))
    counted = (after := a.beside(x, 1)) is not None and after.key in b.keys and not after.token.has("light")
    needed = 1
    if unmatched_verb and x.key.startswith(_VAGUE_MEASURES):
        needed = 2 if counted and (x.bound or y.bound) else 3
    return len(shared(a, b, aside)) >= needed and same_subject(a, b, aside)


def _owned(clause: Clause, owner: Sequence[Term]) -> set[str]:
    rest = [term for term in weighty(clause.terms) if term not in owner and not term.token.has("owning")]
    return {term.key for term in rest if term.side and term.preposition != "from"}


def _bounds(clause: Clause) -> set[str]:
    return {term.bound for term in clause.terms} - {""}


def _adds_nothing(term: Term, denial: Clause, claim: Clause) -> bool:
    """Whether a word that only the denial has still leaves it denying the claim."""
    if term.token.has("empty", "need", "permit", "addition", "occasion") or (term.listed and denial.has("addition")):
        return True
    if term.side == 0:
        return term.token.has("light") and claim.verb_has("light", "empty")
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


def _words(terms: Sequence[Term]) -> str:
    return " ".join(term.token.text for term in terms)
