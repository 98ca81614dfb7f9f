"""The points on which two clauses differ. Whether they differ about one subject is weighed afterwards."""

from collections.abc import Callable, Iterator, Sequence

from zeref.guards.contradiction import answers
from zeref.guards.contradiction.parse.clauses import Clause, Term
from zeref.guards.contradiction.subjects import is_related, is_shared, role

_LONGEST_NAME = 3


class Difference:
    def __init__(self, reason: str, terms: Sequence[Term], **signs: float) -> None:
        self.reason, self.signs = reason, signs
        self.terms = terms  # What it accounts for. The other terms make up the subject.


def between(a: Clause, b: Clause) -> Iterator[Difference]:
    """`a` is from the stored claim, and `b` from the incoming one."""
    if b.former and not (a.former or a.negated):
        yield from _move(a, b)
    if a.negated != b.negated:
        for kind in (_denial, _ban):
            yield from kind(*((b, a) if a.negated else (a, b)))
    elif not a.negated:
        for rivalry in (_owners, _amounts, _choices, _opposites, _reversal):
            yield from rivalry(a, b)
        for yes, no in ((a, b), (b, a)):  # "Skips the check" denies "needs a check" and "is checked".
            demanded = yes.has("need") or not yes.verb or yes.verb.key in no.keys
            if demanded and no.verb_has("skipping") and not yes.has("skipping"):
                yield from _denial(yes, no)


def _amounts(a: Clause, b: Clause) -> Iterator[Difference]:
    for x, y in _rivals(a, b, lambda term, _: term.has("quantity")):
        mine, theirs = x.token.quantity, y.token.quantity
        if not (mine and theirs and mine.excludes(theirs) and (answers.is_amount(x, a) or answers.is_amount(y, b))):
            continue
        counted = [t for t in (a.beside(x, 1), b.beside(y, 1)) if t and mine.dimension == "count"]
        unmatched = [term for term in counted if term.key not in a.keys & b.keys]
        if sum(term.weighty for term in unmatched) == 2 or answers.relative(x, a) != answers.relative(y, b):
            continue
        if all(t and answers.is_named(t) and t.key not in a.keys & b.keys for t in (a.beside(x, -1), b.beside(y, -1))):
            continue  # Node 20 and React 18
        if (a.open_ended or b.open_ended) and mine.dimension == "count" and not (x.bound or y.bound or counted):
            continue  # "Supports Python 3.12" is one of several, but "allows 5 streams" sets a limit.
        reason = f"Same subject, different value: {x.token.text} and {y.token.text}."
        limit, far = bool(x.bound) + bool(y.bound), mine.is_far_from(theirs) and len(a.keys ^ b.keys) > 2
        yield Difference(reason, (x, y), amount=True, limit=limit, far_apart=far, other_unit=bool(unmatched))


def _choices(a: Clause, b: Clause) -> Iterator[Difference]:
    if a.open_ended or b.open_ended:
        return
    for x, y in _rivals(a, b, lambda term, clause: answers.is_named(term) or answers.is_choice(term, clause)):
        single = answers.has_one_holder(x, y) and _unconfined(a, b) and _unconfined(b, a)
        if answers.is_choice(x, a) + answers.is_choice(y, b) + single < 2:
            continue
        if x.side < 0 and y.side < 0 and answers.does_a_job(a) + answers.does_a_job(b) + single < 2:
            continue
        terms = answers.whole_name(x, a, b) + answers.whole_name(y, b, a)
        reason = f"Same subject, different choice: {x.token.text} and {y.token.text}."
        if x.token.differs(y.token, "alternatives"):
            # "We use MySQL" needs no subject, but "We use Go" leaves room for Python.
            if not (answers.is_language(x) and all(term in terms or term.has("use") for term in a.terms + b.terms)):
                yield Difference(reason, terms, products=True, one_holder=single)
        elif answers.may_be_rivals(a, x, b, y):
            paths, place = x.has("path") and y.has("path"), answers.one_place(a, x, b, y)
            yield Difference(reason, terms, paths=paths, names=not paths, one_place=place)


def _unconfined(clause: Clause, other: Clause) -> bool:
    """Whether no word of its own confines the clause to some part of the project."""
    own = [term for term in clause.terms if term.key not in other.keys]
    return all(role(term, clause, other) not in ("kind", "scope", "condition") for term in own)


def _owners(a: Clause, b: Clause) -> Iterator[Difference]:
    first, second = answers.owner(a), answers.owner(b)
    mine, theirs = ({term.key for term in owner if not term.has("team")} for owner in (first, second))
    if not (mine <= theirs or theirs <= mine) and max(len(mine), len(theirs)) <= _LONGEST_NAME:
        terms = [*first, *second, *(term for term in a.terms + b.terms if term.has("owning"))]
        yield Difference(f"Same subject, different owner: {_words(first)} and {_words(second)}.", terms, owner=True)


def _opposites(a: Clause, b: Clause) -> Iterator[Difference]:
    if a.has("may") and b.has("may"):
        return
    for x, y in _rivals(a, b, answers.is_said_of_subject):
        shorter, longer = sorted((x.key, y.key), key=len)
        prefixed = len(shorter) > 3 and longer.removesuffix(shorter) in ("un", "non", "dis", "im", "ir", "il")
        event = [{t.key for t in c.terms[c.terms.index(term) :]} for c, term in ((a, x), (b, y))]
        if x.has("sequence") and event[0].isdisjoint(event[1]):
            continue  # Before one thing, and after another.
        if prefixed or x.token.differs(y.token, "opposites"):
            terms = [x, y, *(t for t in answers.manner(x, a) + answers.manner(y, b) if t.key not in a.keys & b.keys)]
            yield Difference(f"Same subject, opposite words: {x.token.text} and {y.token.text}.", terms, opposite=True)


def _reversal(a: Clause, b: Clause) -> Iterator[Difference]:
    if any(a.has(kind) and b.has(kind) for kind in ("outranking", "sequence")):
        first = answers.order(a)
        if all(first) and first[0] != first[1] and first == answers.order(b)[::-1]:
            yield Difference("Same two things, in the opposite order.", a.terms + b.terms, reversal=True)


def _denial(yes: Clause, no: Clause) -> Iterator[Difference]:
    """The claim must say all that is denied, and may say more."""
    bounds = [{term.bound for term in clause.terms if term.bound} for clause in (yes, no)]
    if not (yes.predicated and no.predicated) or bounds[0] != bounds[1]:
        return
    if no.has("need", "waiver") and (yes.has("may", "permit") or (not yes.verb and yes.has("quantity"))):
        return  # What need not be done may still be done.
    if no.opening == "not" and no.has("universal") and not yes.has("universal", "must"):
        return  # "Not all" leaves some.
    denied = [term for term in no.terms if is_shared(term, no, yes)]
    beyond = [term for term in no.terms if term not in denied]
    reworded = [term for term in beyond if not _adds_nothing(term, no, yes)]
    loose = all(is_related(term, no, yes) and not term.token.members("opposites") for term in reworded)
    if loose and len(denied) > len(reworded):
        terms = [term for term in yes.terms if term.key not in no.keys and _is_instance(term, yes, no)]
        terms += [term for term in beyond if term not in reworded]
        reason = f'One affirms what the other denies: "{_words(denied)}".'
        yield Difference(reason, terms, denial=True, always=yes.has("universal", "must"))


def _adds_nothing(term: Term, denial: Clause, claim: Clause) -> bool:
    """Whether a word that only the denial has still leaves it denying the claim."""
    another = term.listed and denial.has("addition") and any(t.listed and t.key in claim.keys for t in denial.terms)
    if another or term.has("empty", "need", "permit", "addition", "occasion", "bland", "skipping"):
        return True
    if term.side == 0:
        vague = claim.verb_has("empty", "storing") or (claim.passive and not term.has("storing"))
        return term.has("light") and (not claim.verb or vague)
    if term.key.startswith(("un", "non")) or any(term.token.differs(t.token, "opposites") for t in claim.terms):
        return False
    return claim.has("universal") and role(term, denial, claim) in ("scope", "kind", "modifier")


def _is_instance(term: Term, claim: Clause, denial: Clause) -> bool:
    """What is never done is not done on some occasion either, nor to some of them, nor for one item of a list."""
    part = role(term, claim, denial)
    if part == "condition" or "only" in claim.keys or (part == "scope" and not claim.has("universal")):
        return False
    if part in ("kind", "modifier", "head"):
        return part == "modifier" and sum(t.key in denial.keys and not t.has("empty") for t in claim.terms) >= 3
    last = not any(t.preposition == "of" for t in claim.terms[claim.terms.index(term) :])
    return (term.listed and term.side < 0) or (term.side > 0 and bool(term.preposition or part == "number") and last)


def _ban(yes: Clause, no: Clause) -> Iterator[Difference]:
    """One claim says not to use a product at all, and the other relies on it."""
    if no.verb_has("use") and len(no.terms) == 2 and not no.has("need", "may") and yes.verb_has("sole", "empty"):
        used = yes.terms[-1]
        if used.key == no.terms[1].key and answers.is_choice(used, yes) and not yes.open_ended:
            reason = f"One rules out {used.token.text}, and the other relies on it."
            yield Difference(reason, yes.terms + no.terms, ban=True)


def _move(a: Clause, b: Clause) -> Iterator[Difference]:
    """The incoming claim reports a move away from what the stored one names."""
    former = {token.key for token in b.former}
    old = [term for term in a.terms if term.key in former and (answers.is_named(term) or term.token.quantity)]
    new = [term for term in b.terms if term.side > 0 and (not term.preposition or answers.is_named(term))]
    if old and b.former[0].key in a.keys and not any(term.key in a.keys for term in new if answers.is_named(term)):
        subject = [term for term in b.terms if term not in new and term.weighty]
        if 2 * sum(term.key in a.keys or is_related(term, b, a) for term in subject) >= len(subject):
            reason = f"The incoming claim gives up {_words(old)}, which the stored one relies on."
            yield Difference(reason, [*new, *(term for term in a.terms if term.key not in b.keys)], move=True)


def _rivals(a: Clause, b: Clause, fits: Callable[[Term, Clause], bool]) -> Iterator[tuple[Term, Term]]:
    """Pairs of terms, one from each clause, that the other clause lacks."""
    first, second = (
        [term for term in clause.terms if term.key not in other.keys and fits(term, clause)]
        for clause, other in ((a, b), (b, a))
    )
    return ((x, y) for x in first[:4] for y in second[:4])


def _words(terms: Sequence[Term]) -> str:
    return " ".join(term.token.text for term in terms)
