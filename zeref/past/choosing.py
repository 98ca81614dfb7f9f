"""Which passages a hook gives unasked. It says nothing unless the task is plainly about one."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from zeref.past import search, symbols
from zeref.past.index import Index
from zeref.past.passages import Passage
from zeref.past.search import Match


class _Bar(NamedTuple):
    """The least that a match must reach."""

    score: float
    share: float
    weight: float

    def is_met(self, match: Match) -> bool:
        return match.score >= self.score and match.share >= self.share and match.passage.weight >= self.weight


_PLAIN = (_Bar(score=6, share=0.4, weight=0), _Bar(score=5, share=0.28, weight=3.5), _Bar(score=3, share=0.7, weight=3))
"""The more a passage decides, the less of the prompt it has to hold. The last bar is for a short prompt."""
_NEAR = _Bar(score=3, share=0.17, weight=2.5)
_NEAR_PASSAGES = 3
_RIVAL = 0.85
"""A match with this share of the best score is as good as the best."""
_FEW_FILES, _FEW_PASSAGES, _LOOKED_AT = 3, 3, 40
_LEAST_WEIGHT, _LEAST_PROMISE = 3, 3


def for_prompt(matches: Sequence[Match]) -> list[Passage]:
    rivals = [match for match in matches[:2] if match.score >= _RIVAL * matches[0].score]
    return [match.passage for match in rivals if any(bar.is_met(match) for bar in _PLAIN)]


def near(matches: Sequence[Match]) -> list[str]:
    """The citations of the passages that may be about the task, best first. A file that it opens can confirm one."""
    return [match.passage.citation for match in matches[:_NEAR_PASSAGES] if _NEAR.is_met(match)]


def for_file(index: Index, root: Path, name: str, near_task: Sequence[str]) -> list[Passage]:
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
