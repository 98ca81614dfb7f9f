"""Rules that tell whether two claims clash or say the same.

A verdict halts or drops a write, so the rules stay silent when in doubt and leave the pair to the writer's comparison.
They read English; text in other languages is only checked for being the same but for case and spacing.

A claim becomes `tokens`, `sentences` and then `clauses`. `differences` finds where two clauses disagree, `subjects`
looks for signs that they speak of one thing, and `rules` adds the signs up.
"""

from functools import lru_cache
from typing import Literal, NamedTuple

from zeref.model.ids import literals
from zeref.text import analysis
from zeref.text.lexicon import Lexicon

_LEAST_OVERLAP = 0.2
_LONG = 12


class Judgement(NamedTuple):
    relation: Literal["conflict", "duplicate"]
    reason: str


def judge(stored: str, incoming: str, lexicon: Lexicon) -> Judgement | None:
    """The relation is the same either way round, except that only the incoming claim can report a move."""
    first, second = _beginnings(stored), _beginnings(incoming)
    little = len(first & second) < _LEAST_OVERLAP * min(len(first), len(second))
    if little and _products(stored, lexicon).isdisjoint(_products(incoming, lexicon)):
        return None  # Most pairs end here, so most writes never pay for the imports below.
    is_english = _may_be_english(stored) and _may_be_english(incoming)
    if first != second and not is_english:
        return None
    from zeref.guards.contradiction import duplicates, rules
    from zeref.guards.contradiction.parse import clauses

    if 2 * len(first & second) >= min(len(first), len(second)) and duplicates.say_the_same(stored, incoming, lexicon):
        if _respells_a_literal(stored, incoming) or _respells_a_literal(incoming, stored):
            return None
        return Judgement("duplicate", "The stored claim says the same.")
    if not is_english:
        return None
    reason = rules.clash(clauses.parse(stored, lexicon), clauses.parse(incoming, lexicon))
    return Judgement("conflict", reason) if reason else None


def _respells_a_literal(text: str, other: str) -> bool:
    """Whether the other text has an identifier or a flag of this one only in another letter case."""
    bare = (literal.strip("`") for literal in literals(text))
    return any(literal not in other and literal.casefold() in other.casefold() for literal in bare)


@lru_cache(maxsize=4096)
def _beginnings(text: str) -> frozenset[str]:
    """The first letters of each telling word. Numbers are what may differ."""
    return frozenset(term[:3] for term in analysis.terms(text) if not term[0].isdigit())


@lru_cache(maxsize=4096)
def _may_be_english(text: str) -> bool:
    """English seldom runs for long without a word such as "the" or "is"."""
    from zeref.text.languages import is_english

    if not is_english(text):
        return False
    found = analysis.tokens(text)
    return len(found) < _LONG or any(token[0] == analysis.MINOR or token[0].isdigit() for token in found)


@lru_cache(maxsize=4096)
def _products(text: str, lexicon: Lexicon) -> frozenset[str]:
    """The families of the products that it names."""
    return frozenset(s.group for s in lexicon.senses_in(text) if s.kind == "alternatives" and s.member)
