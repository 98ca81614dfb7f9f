"""Keeping what `purge` erased out of the passages, without keeping its words.

A purge carries a fingerprint of each sentence that it erased: how many terms it had, and a 32-bit sum of their hashes.
Many sentences share a sum, so the words cannot be read from it, but a passage can be searched for them.
"""

import re
import zlib
from collections.abc import Iterable
from itertools import accumulate

from zeref.model.claims import Claim
from zeref.model.events import Purged
from zeref.past.passages import COMMIT, CONVERSATION, Passage
from zeref.text.analysis import terms

_MASK = 0xFFFFFFFF
_LEAST_TERMS = 3
"""A part of a claim that has fewer terms is a common phrase. The whole text always counts."""


def traces(claim: Claim) -> list[str]:
    """The sources that a claim cites, and the fingerprints of its words."""
    parts = [terms(part) for part in re.split(r"[.!?;:,]\s|\n", f"{claim.text}\n{claim.why or ''}")]
    runs = [terms(claim.text), *(part for part in parts if len(part) >= _LEAST_TERMS)]
    prints = {f"{len(run)}:{sum(_hashes(run)) & _MASK:08x}" for run in runs if run}
    return sorted(prints | {item.ref for item in claim.evidence if item.ref.startswith((COMMIT, CONVERSATION))})


class Erased:
    """All that has been purged from a memory."""

    def __init__(self, purges: Iterable[Purged]) -> None:
        self._traces = {trace for purge in purges for trace in purge.traces or ()}
        self._sums: dict[int, set[int]] = {}
        for trace in self._traces:
            if fingerprint := re.fullmatch(r"([1-9]\d{0,3}):([0-9a-f]{8})", trace):
                self._sums.setdefault(int(fingerprint[1]), set()).add(int(fingerprint[2], 16))

    def covers(self, passage: Passage) -> bool:
        if not self._traces:
            return False
        if not self._traces.isdisjoint(passage.spellings()):
            return True
        totals = [0, *accumulate(_hashes(passage.terms.split()))]
        return any(
            not sums.isdisjoint([(end - start) & _MASK for start, end in zip(totals, totals[length:], strict=False)])
            for length, sums in self._sums.items()
        )


def _hashes(words: Iterable[str]) -> Iterable[int]:
    return map(zlib.crc32, map(str.encode, words))
