"""Which passages a hook gives unasked. It says nothing unless the task is plainly about one."""

from collections.abc import Sequence
from pathlib import Path

from zeref.past import search, symbols
from zeref.past.index import Index
from zeref.past.passages import Passage
from zeref.past.search import Match

_PLAIN_SCORE, _PLAIN_SHARE = 4.0, 0.25
_SHORT_SCORE, _SHORT_SHARE = 2.5, 0.7
_NEAR_SCORE, _NEAR_PASSAGES = 1.5, 10
_RIVAL = 0.85
_LEAST_WEIGHT = 2.5
_FEW_FILES, _FEW_PASSAGES, _LOOKED_AT = 4, 4, 40


def for_prompt(matches: Sequence[Match]) -> list[Passage]:
    """The best match, and the next if it is nearly as good."""
    plain = [match for match in matches if _is_plain(match) and match.passage.weight >= _LEAST_WEIGHT]
    return [match.passage for match in plain[:2] if match.score >= _RIVAL * matches[0].score]


def near(matches: Sequence[Match]) -> list[str]:
    """The citations of the passages that may be about the task, best first. A file that it opens can confirm one."""
    return [match.passage.citation for match in matches[:_NEAR_PASSAGES] if match.score >= _NEAR_SCORE]


def for_file(index: Index, root: Path, name: str, near_task: Sequence[str]) -> list[Passage]:
    """A passage about the file that is also near the task. Failing that, the best of the few that a file has."""
    found = search.by_file(index, name, symbols.defined_in_file(root / name), _LOOKED_AT)
    weighty = [passage for passage in found if passage.weight >= _LEAST_WEIGHT]
    if confirmed := [passage for passage in weighty if passage.citation in near_task]:
        return [min(confirmed, key=lambda passage: near_task.index(passage.citation))]
    focused = [passage for passage in weighty if passage.breadth <= _FEW_FILES]
    if near_task and len(focused) > _FEW_PASSAGES:
        return []
    return sorted(focused, key=lambda passage: (passage.weight, passage.at))[-1:]


def _is_plain(match: Match) -> bool:
    if match.score >= _PLAIN_SCORE and match.share >= _PLAIN_SHARE:
        return True
    return match.score >= _SHORT_SCORE and match.share >= _SHORT_SHARE
