"""Weighing the signs for and against each difference between two claims, by `zeref/text/data/weights.txt`."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from zeref.guards.contradiction import differences, subjects
from zeref.guards.contradiction.parse.clauses import Clause
from zeref.text.lexicon import data_lines


def clash(stored: Sequence[Clause], incoming: Sequence[Clause]) -> str | None:
    """One sentence on what clashes, if anything does."""
    for reason, signs in cases(stored, incoming):
        if sum(weights()[sign] * strength for sign, strength in signs.items()) > 0:
            return reason
    return None


def cases(stored: Sequence[Clause], incoming: Sequence[Clause]) -> Iterator[tuple[str, dict[str, float]]]:
    """Each way in which the claims might clash, with how strongly each sign shows."""
    long = max(len(stored), len(incoming)) > 2
    for a, b in product(_disputable(stored, incoming), _disputable(incoming, stored)):
        # A later clause leans on the opening one, so it needs more in common to count.
        later = (a is not stored[0]) + (b is not incoming[0])
        common = a.keys & (b.keys | {token.key for token in b.former})
        if later == 2 and stored[0].keys == incoming[0].keys:
            later = 1
        if len(common) < later**2:
            continue
        for difference in differences.between(a, b):
            if signs := subjects.signs(a, b, difference.terms):
                yield difference.reason, {**difference.signs, **signs, "later_clause": later**2, "long_claim": long}


def _disputable(clauses: Sequence[Clause], others: Sequence[Clause]) -> list[Clause]:
    """Leave out what is hedged or past, what the other claim says too, and what follows a scope that it lacks."""
    agreed = {clause.gist for clause in others if not clause.former}
    scopes = {term.key for clause in clauses[:1] for term in clause.terms if term.token.members("scopes")}
    if scopes.difference(*(clause.keys for clause in others)):
        clauses = [clause for clause in clauses if clause is clauses[0] or len(clause.keys & clauses[0].keys) > 1]
    firm = [c for c in clauses if not c.has("hedge") and (c.has("change") or not c.has("past"))]
    return [clause for clause in firm if clause.former or clause.gist not in agreed]


@cache
def weights() -> dict[str, float]:
    return {sign: float(weight) for sign, weight, *_ in map(str.split, data_lines("weights"))}
