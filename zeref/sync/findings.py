"""What Zeref records when claims meet for the first time after they were stored, as in a merge."""

from collections.abc import Sequence

from zeref.guards import evidence as evidence_guard
from zeref.guards.fragments import is_said_twice
from zeref.model.claims import ZEREF, Claim, is_more_public
from zeref.model.conflicts import Conflict
from zeref.model.events import Amended, ConflictOpened, Event, Merged, Pinned, Retracted, Ruled
from zeref.model.fold import compared_with, merged_from, standing_rulings
from zeref.model.ids import derived
from zeref.project.options import Notify
from zeref.store.pair_queries import Pair
from zeref.store.store import Store
from zeref.write.writer import record_finding


class Findings:
    """With `local`, only pairs that have a local claim are looked at, and only local history is written."""

    def __init__(self, store: Store, notify: Notify, *, local: bool, holds_twins: bool = False) -> None:
        self._holds_twins = holds_twins and not local
        self._store = store
        self._notify = notify
        self.local = local
        self.state = store.state(include_local=local)

    def is_in_scope(self, one: Claim, other: Claim) -> bool:
        return one.id != other.id and self.local == ("local" in (one.privacy, other.privacy))

    def is_new_pair(self, one: Claim, other: Claim) -> bool:
        """Whether two claims have never met in a conflict. A `compatible` verdict lifts no halt, and does not count."""
        if not self.is_in_scope(one, other):
            return False
        return other.id not in self._opponents(one) and one.id not in self._opponents(other)

    def were_kept_together(self, one: Claim, other: Claim) -> bool:
        """Whether a person said "keep both" of one of them while the other was in the memory already."""
        histories = {claim.id: self.state.events.history(claim.id) for claim in (one, other)}
        recorded = max(history[0].position for history in histories.values())
        return any(
            isinstance(event, Ruled) and event.keep == "both" and event.incoming == claim_id and position > recorded
            for claim_id, history in histories.items()
            for position, _, _, event in history
        )

    def in_order(self, one: Claim, other: Claim) -> tuple[Claim, Claim]:
        first, second = self.state.in_order([one.id, other.id])
        return first, second

    def merge(self, first: Claim, second: Claim) -> Claim | None:
        """The later of two twins gives way, with its reason and evidence. Returns the one that is kept."""
        kept, twin = sorted((first, second), key=lambda claim: claim.status != "current")
        if self.local and kept.privacy != twin.privacy:
            return None  # Local history serves every branch, and the shared twin may be on only one.
        if set(kept.applies_to) != set(twin.applies_to) or (kept.rule and twin.rule and kept.rule != twin.rule):
            return None  # A merge would lose one of the two scopes or rules.
        if is_said_twice(kept, twin):
            return None
        at = max(first.at, second.at)
        events: list[Event] = [Merged(claim=twin.id, successor=kept.id, at=at)]
        known_refs = {item.ref for item in kept.evidence}
        evidence = tuple(item for item in twin.evidence if item.ref not in known_refs)
        why = twin.why if twin.why != kept.why else None
        if (why or evidence) and not is_more_public(kept.privacy, twin.privacy):
            grade = evidence_guard.grade([*kept.evidence, *evidence], kept.grade)
            events.append(
                Amended(claim=kept.id, why=why, evidence=evidence or None, grade=grade, privacy=kept.privacy, at=at)
            )
        if twin.rule and not kept.rule:
            events.append(Amended(claim=kept.id, rule=twin.rule, privacy=twin.privacy, at=at))
        if twin.pinned and not self.local:
            events.append(Pinned(claim=kept.id, pinned=True, at=at))
        self._record([first, second], events, held=self._holds_twins)
        return kept

    def open_conflict(self, first: Claim, second: Claim, reason: str) -> None:
        self._open(derived(first.id, second.id), [first.id], first, second, reason)

    def restate_conflict(self, conflict: Conflict, old: Claim, heir: Claim) -> None:
        """Put the claim that has replaced a stored side in its place."""
        stored = dict.fromkeys(heir.id if side.id == old.id else side.id for side in conflict.stored)
        reason = f"It was halted by {old.id}, which the stored claim has since replaced."
        self._open(conflict.id, list(stored), heir, conflict.incoming, reason)

    def let_in(self, conflict: Conflict, at: str) -> None:
        """Close a conflict whose stored sides have all ended."""
        incoming, reason = conflict.incoming, "What it contradicted has ended."
        ruled = Ruled(
            conflict=conflict.id, stored=[], incoming=incoming.id, keep="incoming", by=ZEREF, reason=reason, at=at
        )
        self._record([incoming], [ruled])
        if not self.local:
            self._notify(f"Conflict {conflict.id} is closed, and {incoming.id} is current. {reason}")

    def retract_twin(self, twin: Claim, retracted: Claim, retraction: Retracted) -> None:
        reason = f"It says the same as {retracted.id}, which was retracted on another branch."
        ended = Retracted(claim=twin.id, at=retraction.at, by=retraction.by, reason=reason)
        self._record([twin, retracted], [ended], held=self._holds_twins)
        self._notify(f"Retracted {twin.id}. {reason}")

    def queue_pair(self, first: Claim, second: Claim, score: float) -> None:
        if second.id not in compared_with(first.id, self.state.events.history(first.id)):
            self.state.pairs.add_unrecorded(Pair(first.id, second.id, round(score, 3)))

    def _open(self, conflict_id: str, stored: Sequence[str], first: Claim, second: Claim, reason: str) -> None:
        at = max(first.at, second.at)
        opened = ConflictOpened(conflict=conflict_id, stored=stored, incoming=second.id, reason=reason, at=at)
        self._record([first, second], [opened])
        if self.local:
            self._notify("A conflict involves a local claim. See `zeref conflicts --include-local`.")
        else:
            self._notify(f"Conflict {conflict_id} needs a person: {first.id} against {second.id}. {reason}")

    def _record(self, about: Sequence[Claim], events: Sequence[Event], *, held: bool = False) -> None:
        record_finding(self._store, about, events, local=self.local, held=held)

    def _opponents(self, claim: Claim) -> set[str]:
        """The claims that this one, or a twin merged into it, has met in a conflict."""
        events = self.state.events.of(claim.id)
        twins = merged_from(claim.id, events)
        for twin in twins:
            events += self.state.events.of(twin)
        opponents: set[str] = set()
        for opened in (event for event in events if isinstance(event, ConflictOpened)):
            sides = self._sides_that_met(opened)
            if not sides.isdisjoint([claim.id, *twins]):
                opponents |= sides
        return opponents - {claim.id}

    def _sides_that_met(self, opened: ConflictOpened) -> set[str]:
        """One branch may have ruled on a conflict before another gave it a new side."""
        rulings = standing_rulings(opened.conflict, self.state.events.history(opened.incoming))
        if not rulings:
            return set(opened.named_claims())
        return {side for ruling in rulings.values() for side in ruling.named_claims()}
