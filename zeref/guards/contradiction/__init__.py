"""Rules that tell whether two claims clash or say the same. They stay silent when in doubt."""

from typing import Literal, NamedTuple

from zeref.text.lexicon import Lexicon


class Verdict(NamedTuple):
    relation: Literal["conflict", "duplicate"]
    reason: str


def judge(stored: str, incoming: str, lexicon: Lexicon) -> Verdict | None:
    if stored.split() == incoming.split():
        return Verdict("duplicate", "The stored claim says the same.")
    return None
