"""What a sentence does, judged from its wording: it corrects, decides, gives up on something, or gives a reason."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain, pairwise
from pathlib import Path

Roles = defaultdict[str, float]
CORRECTION, DEAD_END, DECISION, REASON = "correction", "dead end", "decision", "reason"
SUMMING_UP, FINDING, DOUBT, CHATTER, CHANGE = "summing up", "finding", "doubt", "chatter", "change"

Cue = tuple[str, ...]
_PAUSES = (",", ":", ";", " - ", " -- ", "\u2014", "\u2013")
_ONLY_LETTERS = bytes(byte if chr(byte) in "abcdefghijklmnopqrstuvwxyz'," else ord(" ") for byte in range(256))


@lru_cache(maxsize=4096)
def cues_in(sentence: str) -> set[Cue]:
    """Every sentence of a long history passes through here, so it uses no pattern."""
    text = sentence.lower().replace("’", "'")
    for pause in _PAUSES:
        text = text.replace(pause, " , ")
    words = ["^", *text.encode().translate(_ONLY_LETTERS).decode().split(), "^"]
    return _table().keys() & chain(zip(words), pairwise(words), zip(words, words[1:], words[2:], strict=False))


def roles(cues: Iterable[Cue]) -> Roles:
    """The weight of some cues in each role. A cue that is repeated counts once."""
    weights: Roles = defaultdict(float)
    for cue in set(cues):
        for role, weight in _table()[cue]:
            weights[role] += weight
    return weights


def is_question(sentence: str) -> bool:
    return sentence.rstrip("*_)\"' ").endswith("?")


def stated(sentences: Iterable[str]) -> Roles:
    """The roles of the sentences that state something. A question decides nothing."""
    return roles(cue for sentence in sentences if not is_question(sentence) for cue in cues_in(sentence))


@cache
def _table() -> dict[Cue, list[tuple[str, float]]]:
    table: dict[Cue, list[tuple[str, float]]] = {}
    for line in Path(__file__).with_name("cues.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            label, _, phrases = line.partition(": ")
            role, weight = label.split()
            for phrase in phrases.split("|"):
                table.setdefault(tuple(phrase.split()), []).append((role.replace("-", " "), float(weight)))
    return table
