"""`diff`: what changed between two points in the history. A claim that has been purged since is never quoted."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from zeref.model.claims import LIVE, ZEREF, Claim, Json
from zeref.model.events import Amended, Merged, OfConflict, Placed, Retracted, Ruled, Superseded
from zeref.model.fold import FoldedClaim, endings, fold_claim, fold_conflict, is_open, standing_rulings
from zeref.model.rules import Rule, rule_record
from zeref.reports.points import Point, histories
from zeref.store.queries import State

CHANGES = ("added", "replaced", "retracted", "ruled", "opened", "removed", "rules")


def diff(state: State, mask: Callable[[str], str], old: Point, new: Point) -> dict[str, list[Json]]:
    comparison = _Comparison(state, mask, old, new)
    found: dict[str, list[Json]] = {change: [] for change in CHANGES}
    for claim_id in comparison.changed_claims():
        for change, entry in (*comparison.of_claim(claim_id), *comparison.of_conflicts(claim_id)):
            found[change].append(entry)
        if entry_of_rule := comparison.of_rule(claim_id):
            found["rules"].append(entry_of_rule)
    return found


def rules_lost(state: State, mask: Callable[[str], str], old: Point, new: Point) -> list[Claim]:
    """The claims, as they were, whose active rule has since been ended or changed with no person's ruling."""
    comparison = _Comparison(state, mask, old, new)
    return list(filter(None, map(comparison.with_lost_rule, comparison.changed_claims())))


class _Comparison:
    def __init__(self, state: State, mask: Callable[[str], str], old: Point, new: Point) -> None:
        self._state = state
        self._mask = mask
        self._before: dict[str, list[Placed]] = defaultdict(list, histories(old))
        self._after: dict[str, list[Placed]] = defaultdict(list, histories(new))

        self._new = new.keys() - old.keys()
        self._differing = [old.get(position) or new[position] for position in old.keys() ^ new.keys()]

    def changed_claims(self) -> list[str]:
        ids = {claim_id for placed in self._differing for claim_id in placed.event.named_claims()}
        in_order = sorted(ids, key=lambda claim_id: (self._after[claim_id] or self._before[claim_id])[0].position)
        return [claim_id for claim_id in in_order if not self._state.is_purged(claim_id)]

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

    def of_rule(self, claim_id: str) -> Json | None:
        before = _rule_in_force(fold_claim(claim_id, self._before[claim_id]))
        after = _rule_in_force(self._now(claim_id))
        rule = after or before
        if rule is None or before == after or claim_id in self._carrying_a_rule:
            return None
        if after is None:
            change = "lifted"
        elif before and before.active:
            change = "changed"
        else:
            change = "activated" if after.active else "proposed"
        by = self._person_who_ruled(claim_id)
        shown = {name: _masked(value, self._mask) for name, value in rule_record(rule).items()}
        unruled = self.with_lost_rule(claim_id) is not None
        return self._quoted(claim_id) | {"change": change, "rule": shown, "by": by, "unruled": unruled}

    @cached_property
    def _carrying_a_rule(self) -> set[str]:
        """The old and the new claim of each rewording or merge through which a rule has passed unchanged."""
        found = set()
        for claim_id in self.changed_claims():
            was, heir_id = fold_claim(claim_id, self._before[claim_id]), self._last_successor(claim_id)
            heir, rule = self._now(heir_id), _rule_in_force(was)
            if not (was and heir and rule) or heir_id == claim_id or self.with_lost_rule(claim_id):
                continue
            if _rule_in_force(heir) == rule and heir.fields.applies_to == was.fields.applies_to:
                found |= {claim_id, heir_id}
        return found

    def _last_successor(self, claim_id: str) -> str:
        visited = set()
        while claim_id not in visited and (folded := self._now(claim_id)) and folded.superseded_by:
            visited.add(claim_id)
            claim_id = folded.superseded_by
        return claim_id

    def with_lost_rule(self, claim_id: str) -> Claim | None:
        was, is_now = fold_claim(claim_id, self._before[claim_id]), self._now(claim_id)
        rule = _rule_in_force(was)
        if not was or not rule or not rule.active or self._person_who_ruled(claim_id):
            return None
        if is_now and _rule_in_force(is_now) == rule and is_now.fields.applies_to == was.fields.applies_to:
            return None
        fields = was.fields
        return Claim(
            id=claim_id,
            kind=fields.kind,
            text=self._mask(fields.text),
            why=fields.why and self._mask(fields.why),
            applies_to=tuple(fields.applies_to or ()),
            rule=rule,
        )

    def _person_who_ruled(self, claim_id: str) -> str | None:
        """On the claim's rule or on its end, between the two points."""
        for placed in reversed(self._after[claim_id]):
            event, name = placed.event, None
            if isinstance(event, Amended) and event.rule:
                name = event.rule.approved_by
            elif isinstance(event, Ruled | Retracted | Superseded | Merged) and endings(claim_id, [placed]):
                name = event.by
            if placed.position in self._new and name not in (None, ZEREF):
                return self._mask(str(name))
        return None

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


def _rule_in_force(folded: FoldedClaim | None) -> Rule | None:
    return folded.rule if folded and folded.status == "current" else None


def _masked(value: object, mask: Callable[[str], str]) -> object:
    if isinstance(value, list):
        return [mask(item) for item in value]
    return mask(value) if isinstance(value, str) else value
