"""What someone new must know everywhere: the project-wide claims of a kind, best first, and each as one line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from zeref.model.claims import ZEREF, Claim
from zeref.store.queries import State
from zeref.views.render.lines import claim_line

_FIRST_BATCH = 16
_DECISION_BYTES = 200


def project_wide(state: State, kind: str, privacies: Sequence[str], limit: int) -> Iterator[Claim]:
    """The newest that were remembered, and the first that were written in a file, in turn. About `limit` of each."""
    remembered = _in_batches(state, kind, privacies, limit, from_files=False)
    written = _in_batches(state, kind, privacies, limit, from_files=True)
    for pair in zip_longest(remembered, written):
        yield from filter(None, pair)


def line(claim: Claim) -> str:
    """A decision record is known by its title and its first words. `zeref show` has the rest, and its reason."""
    if claim.kind == "decision" and claim.by == ZEREF and not claim.pinned:
        claim = replace(claim, text=_first_sentences(claim.text), why=None)
    return claim_line(claim, brief=True)


def _in_batches(state: State, kind: str, privacies: Sequence[str], limit: int, *, from_files: bool) -> Iterator[Claim]:
    """A briefing usually needs only a few, so the first batch is small, and each next one is twice as large."""
    start, count = 0, _FIRST_BATCH
    while start < limit:
        claims = state.briefing.claims(kind, privacies, start, count, from_files=from_files)
        yield from claims
        if len(claims) < count:
            return
        start, count = start + count, 2 * count


def _first_sentences(text: str) -> str:
    kept, *others = re.split(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?]) (?=[A-Z`])", text)
    for sentence in others:
        if len(f"{kept} {sentence}".encode()) > _DECISION_BYTES:
            return f"{kept} …"
        kept += f" {sentence}"
    return kept
