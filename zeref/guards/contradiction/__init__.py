"""Rules that tell whether two claims clash or say the same.

A verdict halts or drops a write, so the rules stay silent when in doubt and leave the pair to the writer's comparison.
They read English; text in other languages is only checked for being the same but for case and spacing.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from zeref.guards.contradiction.clauses import Clause, parse
from zeref.guards.contradiction.duplicates import say_the_same
from zeref.guards.contradiction.rules import RULES
from zeref.text.lexicon import Lexicon


class Verdict(NamedTuple):
    relation: Literal["conflict", "duplicate"]
    reason: str


def judge(stored: str, incoming: str, lexicon: Lexicon) -> Verdict | None:
    """The relation is the same either way round, except that only the incoming claim can report a move."""
    if say_the_same(stored, incoming, lexicon):
        return Verdict("duplicate", "The stored claim says the same.")
    for a, b in _comparable(parse(stored, lexicon), parse(incoming, lexicon)):
        for rule in RULES:
            if reason := rule(a, b):
                return Verdict("conflict", reason)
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
        if not clause.has("hedge", "past")
        and (clause.former or (clause.keys, clause.negated) not in agreed)
        and (not foreign or clause is clauses[0] or len(clause.keys & clauses[0].keys) >= 2)
    ]
