"""What the end of one claim means for others: its twins, its replacements, and the claims that it had halted."""

from collections.abc import Iterator

from zeref.guards.compare import Duplicate, compare
from zeref.history import graph
from zeref.model.claims import LIVE, ZEREF, Claim
from zeref.model.conflicts import Conflict
from zeref.model.events import ConflictOpened, Purged, Retracted, Ruled, Superseded
from zeref.model.fold import compared_with, endings, fold_conflict, merged_into, standing_rulings
from zeref.model.results import Candidate
from zeref.store.file_queries import Files
from zeref.sync.findings import Findings
from zeref.text.lexicon import Lexicon


class Endings:
    def __init__(self, findings: Findings, files: Files, lexicon: Lexicon) -> None:
        self._findings = findings
        self._state = findings.state
        self._files = files
        self._lexicon = lexicon

    def retract_twins(self, claim: Claim) -> None:
        """A person who retracts a decision means the statement, also where another branch has recorded it."""
        if not claim.binding or self._findings.local:
            return
        worded_alike = (claim, *self._state.same_wording(claim))
        copies = {copy.id: copy for copy in worded_alike if set(copy.applies_to) == set(claim.applies_to)}
        for ended in (copy for copy in copies.values() if copy.status not in LIVE):
            history = self._state.events.history(ended.id)
            merged_twins = merged_into(ended.id, [placed.event for placed in history])
            for placed in history:
                if not isinstance(placed.event, Retracted) or placed.event.by in (None, ZEREF):
                    continue
                for twin in self._state.in_order([*copies, *merged_twins]):
                    if twin.status in LIVE and not self._may_have_seen(twin, placed.file):
                        self._findings.retract_twin(twin, ended, placed.event)

    def review_halt(self, claim: Claim) -> None:
        """Once all that halted a claim has ended, it faces whatever has replaced that, or else is let in.

        Retracting a claim by hand says nothing for the one that it halted, so that conflict still waits for a person.
        """
        if claim.status != "pending":
            return
        for conflict in self._state.conflicts_of(claim.id):
            ended_at = self._when_stored_sides_ended(conflict)
            if not ended_at:
                continue
            heirs = [(side, heir) for side in conflict.stored if (heir := self._opposing_heir(side, claim))]
            if heirs:
                self._findings.restate_conflict(conflict, *heirs[0])
            elif not any(map(self._was_retracted_by_hand, conflict.stored)):
                self._findings.let_in(conflict, ended_at)

    def inherit_conflicts(self, heir: Claim) -> None:
        """Whatever stood against a claim that has been replaced now stands against the replacement."""
        for old in self._state.replaced_by(heir.id):
            for conflict in self._state.conflicts_of(old.id):
                if conflict.incoming.status == "pending" and self._findings.is_new_pair(heir, conflict.incoming):
                    self._findings.restate_conflict(conflict, old, heir)
            for other in self._left_unruled(old, heir):
                reason = f"{other.id} was in conflict with {old.id}, which {heir.id} has since replaced."
                self._findings.open_conflict(*self._findings.in_order(other, heir), reason)

    def rivals(self, claim: Claim) -> Iterator[tuple[Claim, str]]:
        """The other replacements of whatever this claim has replaced, each with the reason why the two clash."""
        named = set()
        for event in self._state.events.of(claim.id):
            if isinstance(event, Superseded | Ruled):
                named.update(event.named_claims())
        for old in sorted(named):
            successors = {end.successor for end in endings(old, self._state.events.history(old)) if end.successor}
            if claim.id not in successors:
                continue
            for rival in map(self._state.get, sorted(successors)):
                if rival and rival.status == "current":
                    yield rival, f"Two branches each replaced {old} in their own way."

    def _may_have_seen(self, twin: Claim, retraction_file: int) -> bool:
        """A claim that was recorded again after the retraction is meant to stand."""
        retraction = self._files.node(retraction_file)
        return graph.may_have_seen(self._files.recording(twin.id), retraction, self._files.with_identity)

    def _when_stored_sides_ended(self, conflict: Conflict) -> str | None:
        """None while a side lives, or is only missing from this branch, or people have ruled and disagree."""
        history = self._state.events.history(conflict.incoming.id)
        folded = fold_conflict(conflict.id, history)
        if not folded or standing_rulings(conflict.id, history):
            return None
        times = [conflict.incoming.at]
        for side in folded.stored:
            own = self._state.events.history(side)
            ends = endings(side, own)
            if not ends and not any(isinstance(placed.event, Purged) for placed in own):
                return None
            times += [end.at for end in ends]
        return max(times)

    def _was_retracted_by_hand(self, claim: Claim) -> bool:
        return any(isinstance(event, Retracted) and event.by != ZEREF for event in self._state.events.of(claim.id))

    def _opposing_heir(self, old: Claim, halted: Claim) -> Claim | None:
        """The current claim that has taken an ended one's place, unless it says what the halted claim says."""
        heir: Claim | None = old
        visited = set()
        while heir and heir.superseded_by and heir.id not in visited:
            visited.add(heir.id)
            heir = self._state.get(heir.superseded_by)
        if not heir or heir.status != "current" or self._say_the_same(heir, halted):
            return None
        return heir

    def _left_unruled(self, old: Claim, heir: Claim) -> Iterator[Claim]:
        """The current claims whose conflict with `old` closed only because it lost another, or was merged."""
        events = self._state.events.of(old.id)
        if any(isinstance(event, Superseded) for event in events):
            return  # A person corrected its source, and the import put the new words through the guards.
        for opened in (event for event in events if isinstance(event, ConflictOpened)):
            conflict = fold_conflict(opened.conflict, self._state.events.history(opened.incoming))
            if not conflict or conflict.ruled:
                continue
            other_sides = opened.stored if opened.incoming == old.id else [opened.incoming]
            for other in filter(None, map(self._state.get, other_sides)):
                if self._has_yet_to_face(other, heir):
                    yield other

    def _has_yet_to_face(self, other: Claim, heir: Claim) -> bool:
        if other.status != "current" or not self._findings.is_in_scope(heir, other):
            return False
        has_met = other.id in compared_with(heir.id, self._state.events.history(heir.id))
        return not has_met and not self._say_the_same(other, heir)

    def _say_the_same(self, earlier: Claim, later: Claim) -> bool:
        return isinstance(compare(later, [Candidate(earlier)], self._lexicon), Duplicate)
