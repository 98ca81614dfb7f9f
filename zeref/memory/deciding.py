"""What only Zeref's own commands need in order to decide: what waits, and several changes in one write."""

from collections.abc import Sequence

from zeref.memory.base import Facade
from zeref.model.claims import Claim
from zeref.model.conflicts import Conflict
from zeref.model.results import WriteResult
from zeref.model.waiting import Waiting
from zeref.reports.waiting import Queue
from zeref.sync.session import Session


class Deciding(Facade):
    def confirm(self, claim_ids: Sequence[str], evidence: Sequence[str]) -> list[Claim]:
        """One write: if any of the claims cannot be confirmed, none is."""
        return self._change(lambda writer: [writer.confirm(claim_id, evidence) for claim_id in claim_ids])

    def reword(self, claim_id: str, text: str, why: str | None, evidence: Sequence[str], by: str) -> WriteResult:
        """One write: the claim gets new words, and its evidence, or else `evidence`, is pinned as it is now."""
        fields = {"text": text, "why": why}
        return self._guarded(lambda writer: writer.edit(claim_id, fields, by, confirms=True, refs=evidence))

    def resolve(self, conflict_ids: Sequence[str], keep: str, by: str | None, reason: str | None) -> list[Conflict]:
        """One write: if any of the conflicts cannot be ruled on, none is."""
        return self._write(
            lambda writer: [writer.resolve(one, keep, by, reason) for one in dict.fromkeys(conflict_ids)]
        )

    def retract(self, claim_ids: Sequence[str], by: str | None, reason: str | None) -> list[Claim]:
        """One write: if any of the claims cannot be retracted, none is."""
        return self._change(lambda writer: [writer.retract(claim_id, by, reason) for claim_id in claim_ids])

    def waiting(self) -> list[Waiting]:
        return self._read(lambda session: list(_queue(session).items()))

    def as_it_stands(self, item: Waiting) -> Waiting | None:
        return self._read(lambda session: _queue(session).as_it_stands(item))


def _queue(session: Session) -> Queue:
    return Queue(session.state, session.staleness, lambda text: session.scanner.scrub(text))
