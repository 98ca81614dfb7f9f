"""Rules that tell whether two claims clash or say the same.

A verdict halts or drops a write, so the rules stay silent when in doubt and leave the pair to the writer's comparison.
They read English; text in other languages is only checked for being the same but for case and spacing.
"""

from functools import lru_cache
from typing import Literal, NamedTuple

from zeref.text.lexicon import Lexicon, words

_COMMONPLACE = frozenset(
    {"the", "a", "an", "is", "are", "be", "and", "of", "to", "in", "on", "for", "with", "by", "we"}
)
_LEAST_OVERLAP = 0.15


class Verdict(NamedTuple):
    relation: Literal["conflict", "duplicate"]
    reason: str


def judge(stored: str, incoming: str, lexicon: Lexicon) -> Verdict | None:
    """The relation is the same either way round, except that only the incoming claim can report a move."""
    first, second = _beginnings(stored), _beginnings(incoming)
    if len(first & second) < _LEAST_OVERLAP * min(len(first), len(second)):
        return None  # Most pairs end here, so most writes never pay for the imports below.
    from zeref.guards.contradiction import clauses, duplicates, rules

    if duplicates.say_the_same(stored, incoming, lexicon):
        return Verdict("duplicate", "The stored claim says the same.")
    reason = rules.clash(clauses.parse(stored, lexicon), clauses.parse(incoming, lexicon))
    return Verdict("conflict", reason) if reason else None


@lru_cache(maxsize=4096)
def _beginnings(text: str) -> frozenset[str]:
    """The first letters of each word: a cheap stand-in for its stem. Numbers are what may differ."""
    return frozenset(word[:3] for word in words(text.lower()) if word not in _COMMONPLACE and not word.isdigit())
