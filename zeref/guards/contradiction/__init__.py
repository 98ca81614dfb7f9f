"""Rules that tell whether two claims clash or say the same.

A verdict halts or drops a write, so the rules stay silent when in doubt and leave the pair to the writer's comparison.
They read English; text in other languages is only checked for being the same but for case and spacing.
"""

from collections.abc import Iterator, Sequence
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
    for a in first:
        for b in second:
            if a.has("hedge", "past") or b.has("hedge", "past"):
                continue
            if any(c.keys == b.keys and c.negated == b.negated and c is not a for c in first):
                continue
            if any(c.keys == a.keys and c.negated == a.negated and c is not b for c in second):
                continue
            if a is first[0] and b is second[0]:
                yield a, b
            elif a is first[0] or b is second[0]:
                if len(a.keys & (b.keys | {token.key for token in b.former})) >= 2 and _scopes(first[0]) <= _scopes(
                    b
                ) | _scopes(a) >= _scopes(second[0]):
                    yield a, b
            elif first[0].keys == second[0].keys:
                yield a, b


def _scopes(clause: Clause) -> set[str]:
    return {term.key for term in clause.terms if term.token.members("scopes") and term.preposition != "to"}
