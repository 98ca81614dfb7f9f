"""The regular expressions of rules: telling whether one is safe, and finding its matches within a time limit."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

MAX_LENGTH = 500
MAX_REPEATS = 10_000
"""The most that counted repeats, as in `(a{100}){100}`, may multiply to. Compiling writes each one out."""
SECONDS = 0.1
"""For one pattern on one line."""
LONGEST_LINE = 10_000
"""The rest of a longer line is not read."""
_TOKEN = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\d*,?\d*\}|."
_UNUSUAL = r"\\[xuUNpPgL0-9]|\(\?[a-zA-Z]*[x#]|\[\[|\{(?!\d*,?\d*\})"
_PROBE_LENGTH = 300


class UnusableError(Exception):
    """The message completes a sentence about the pattern."""


def search(pattern: str, line: str) -> bool:
    """Raises UnusableError for a pattern that is broken or slow."""
    try:
        return _compiled(pattern).search(line[:LONGEST_LINE], timeout=SECONDS) is not None
    except (TimeoutError, MemoryError):
        raise UnusableError("takes too long to match") from None


def fault_in(pattern: str) -> str | None:
    """Why a pattern cannot be used. It is tried on runs of its own characters, on which a slow pattern is slowest."""
    runs = [*dict.fromkeys(f"a0 {pattern}"), *cues(pattern)]
    try:
        for run in runs:
            search(pattern, f"{''.join(cues(pattern))}{run * _PROBE_LENGTH}\0")
    except UnusableError as error:
        return str(error)
    return None


def cues(pattern: str) -> list[str]:
    """Texts of which every match holds one, in any letter case. Looking for them spares compiling most patterns."""
    if re.search(_UNUSUAL, pattern):
        return [""]
    branches: list[list[str]] = [[]]
    depth = 0
    for token in re.findall(_TOKEN, pattern):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token == "|":
            branches.append([])
        elif depth == 0:
            branches[-1].append(token)
    return [_longest_literal(branch).casefold() for branch in branches]


def holds_a_cue(folded_text: str, some_cues: Sequence[str]) -> bool:
    return any(map(folded_text.__contains__, some_cues))


def _longest_literal(tokens: Sequence[str]) -> str:
    """Of a branch in which each group has become a lone `)`."""
    runs = [""]
    for token in tokens:
        if token in ("?", "*") or token.startswith("{"):  # The character before it may be absent.
            runs[-1] = runs[-1][:-1]
            runs.append("")
        elif len(token) == 1 and token not in ".^$+)":
            runs[-1] += token
        elif token.startswith("\\") and not token[1].isalnum():
            runs[-1] += token[1]
        else:
            runs.append("")
    return max(runs, key=len)


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    if len(pattern) > MAX_LENGTH:
        raise UnusableError(f"is over {MAX_LENGTH} characters long")
    if _repeats(pattern) > MAX_REPEATS:
        raise UnusableError("repeats too many times")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise UnusableError(f"is no regular expression ({error})") from None


def _repeats(pattern: str) -> int:
    """At least the product of the counts that stand inside each other."""
    counts = re.findall(r"(\)?)\s*\{\s*(\d+)", pattern)
    product = max((int(count) for after_group, count in counts if not after_group), default=1) or 1
    for after_group, count in counts:
        if after_group:
            product *= max(int(count), 1)
    return product
