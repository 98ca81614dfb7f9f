"""`diff`: what changed between two points in the history. A claim that has been purged since is never quoted."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from zeref.model.claims import LIVE, Json
from zeref.model.events import OfConflict, Placed, Ruled
from zeref.model.fold import FoldedClaim, fold_claim, fold_conflict, is_open, standing_rulings
from zeref.reports.points import Point, histories
from zeref.store.queries import State

CHANGES = ("added", "replaced", "retracted", "ruled", "opened", "removed")


def diff(state: State, mask: Callable[[str], str], old: Point, new: Point) -> dict[str, list[Json]]:
    differing = [old.get(position) or new[position] for position in old.keys() ^ new.keys()]
    ids = {claim_id for placed in differing for claim_id in placed.event.named_claims()}
    comparison = _Comparison(state, mask, old, new)
    found: dict[str, list[Json]] = {change: [] for change in CHANGES}
    for claim_id in sorted(ids, key=comparison.first_position):
        if not state.is_purged(claim_id):
            for change, entry in (*comparison.of_claim(claim_id), *comparison.of_conflicts(claim_id)):
                found[change].append(entry)
    return found


class _Comparison:
    def __init__(self, state: State, mask: Callable[[str], str], old: Point, new: Point) -> None:
        self._state = state
        self._mask = mask
        self._before: dict[str, list[Placed]] = defaultdict(list, histories(old))
        self._after: dict[str, list[Placed]] = defaultdict(list, histories(new))

    def first_position(self, claim_id: str) -> str:
        return (self._after[claim_id] or self._before[claim_id])[0].position

    def of_claim(self, claim_id: str) -> Iterator[tuple[str, Json]]:
        was, is_now = fold_claim(claim_id, self._before[claim_id]), self._now(claim_id)
        was_status = was.status if was else None
        if is_now and is_now.status == "current":
            if was_status != "current":
                yield "added", self._quoted(claim_id)
        elif was_status not in LIVE:
            return
        elif is_now is None:
            yield "removed", self._quoted(claim_id)
        elif is_now.superseded_by:
            yield "replaced", self._quoted(claim_id) | {"with": self._quoted(is_now.superseded_by)}
        elif is_now.status == "retracted":
            yield "retracted", self._quoted(claim_id)

    def of_conflicts(self, incoming: str) -> Iterator[tuple[str, Json]]:
        """The conflicts that were ruled or opened, of those in which this is the incoming claim."""
        history = self._after[incoming]
        events = [placed.event for placed in history if isinstance(placed.event, OfConflict)]
        for conflict_id in dict.fromkeys(event.conflict for event in events if event.incoming == incoming):
            was, is_now = fold_conflict(conflict_id, self._before[incoming]), fold_conflict(conflict_id, history)
            if not is_now or (was and was.ruled == is_now.ruled):
                continue
            if is_now.ruled:
                *_, ruling = standing_rulings(conflict_id, history).values()
                yield "ruled", self._conflict(conflict_id, list(ruling.stored), incoming, ruling)
            elif is_open(is_now, self._status_now):
                yield "opened", self._conflict(conflict_id, list(is_now.stored), incoming, None)

    def _conflict(self, conflict_id: str, stored: list[str], incoming: str, ruling: Ruled | None) -> Json:
        return {
            "id": conflict_id,
            "stored": [self._quoted(side) for side in stored],
            "incoming": self._quoted(incoming),
            "keep": ruling.keep if ruling else None,
            "by": self._mask(ruling.by) if ruling else None,
        }

    def _now(self, claim_id: str) -> FoldedClaim | None:
        return fold_claim(claim_id, self._after[claim_id])

    def _status_now(self, claim_id: str) -> str | None:
        folded = self._now(claim_id)
        return folded.status if folded else None

    def _quoted(self, claim_id: str) -> Json:
        folded = self._now(claim_id) or fold_claim(claim_id, self._before[claim_id])
        if not folded or self._state.is_purged(claim_id):
            return {"id": claim_id, "kind": None, "text": "(purged)"}
        return {"id": claim_id, "kind": folded.fields.kind, "text": self._mask(folded.fields.text)}
