"""Which passages a hook gives unasked. It says nothing unless the task is plainly about one."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from zeref.past import search, symbols
from zeref.past.index import Index
from zeref.past.passages import Passage
from zeref.past.search import Match

if TYPE_CHECKING:
    from pathlib import Path


class _Bar(NamedTuple):
    """The least that a match must reach."""

    score: float
    share: float
    weight: float = 0
    lead: float = 0
    """Its score over that of the best match that is not its rival."""

    def is_met(self, match: Match, lead: float = math.inf) -> bool:
        is_close = match.score >= self.score and match.share >= self.share
        return is_close and match.passage.weight >= self.weight and lead >= self.lead


_PLAIN = (
    _Bar(score=6, share=0.4),
    _Bar(score=5.5, share=0.22, weight=3.5, lead=1.5),  # One that decides much, and stands out, may hold less.
    _Bar(score=3, share=0.7, weight=3, lead=1.4),  # A short prompt cannot score more.
)
_NEAR_COMMIT = _Bar(score=3, share=0.22, weight=2.5)
_NEAR_LEADER = _Bar(score=3.5, share=0.19, weight=2.5, lead=1.35)
"""A conversation wanders, and so shares some words with most prompts. It is near only if it stands out."""
_NEAR_COMMITS = 3
_RIVAL = 0.85
"""A match with this share of the best score is as good as the best."""
_FEW_FILES, _FEW_PASSAGES, _LOOKED_AT = 3, 3, 40
_LEAST_WEIGHT, _LEAST_PROMISE = 3, 3


def for_prompt(matches: Sequence[Match]) -> list[Passage]:
    return [match.passage for match, lead in _leaders(matches) if any(bar.is_met(match, lead) for bar in _PLAIN)]


def near(matches: Sequence[Match]) -> list[str]:
    """The citations of the passages that may be about the task, best first. A file that it opens can confirm one."""
    leading = [match for match, lead in _leaders(matches) if _NEAR_LEADER.is_met(match, lead)]
    commits = [match for match in matches if match.passage.is_commit and _NEAR_COMMIT.is_met(match)]
    return [match.passage.citation for match in matches if match in leading or match in commits[:_NEAR_COMMITS]]


def for_file(index: Index, root: "Path", name: str, near_task: Sequence[str]) -> list[Passage]:
    """A passage about the file that is also near the task. Failing that, the best of the few that a file has.

    A file with a long past is not plainly about any one part of it. `why` gives all of that when it is asked.
    """
    found = search.by_file(index, name, symbols.defined_in_file(root / name), _LOOKED_AT)
    if confirmed := [passage for passage in found if passage.citation in near_task]:
        return [min(confirmed, key=lambda passage: near_task.index(passage.citation))]
    if len(found) > _FEW_PASSAGES:
        return []
    telling = [passage for passage in found if passage.breadth <= _FEW_FILES and _stands_alone(passage)]
    return sorted(telling, key=lambda passage: (passage.weight, passage.at))[-1:]


def _stands_alone(passage: Passage) -> bool:
    """A commit is written to be read later. A conversation is not, so a person must have decided something in it."""
    return passage.weight >= _LEAST_WEIGHT if passage.is_commit else passage.promise >= _LEAST_PROMISE


def _leaders(matches: Sequence[Match]) -> list[tuple[Match, float]]:
    """The best match and perhaps its rival, each with its lead."""
    leaders = [match for match in matches[:2] if match.score >= _RIVAL * matches[0].score]
    rest = matches[len(leaders) :]
    return [(match, match.score / rest[0].score if rest else math.inf) for match in leaders]
