"""Claims that never met, such as those of two merged branches, meet here.

What is found is written as an event whose bytes follow from the state of the pair, so every clone writes the same file.
"""

from collections.abc import Iterator

from zeref.guards import evidence as evidence_guard
from zeref.guards.contradiction import judge
from zeref.history.files import Header, dump
from zeref.model.claims import BINDING, LIVE, PRIVACIES, Claim, Json
from zeref.model.events import event, named_claims
from zeref.model.fold import Entry, compared_with, endings, fold_conflict, standing_rulings
from zeref.model.ids import derived
from zeref.store.database import transaction
from zeref.store.transaction import drafting
from zeref.sync.session import Session
from zeref.views.render.lines import counted
from zeref.write.proposals import JUDGED, QUEUED, recorded, same_wording


def review(session: Session) -> None:
    waiting = "SELECT count(*) FROM pairs WHERE NOT recorded"
    pairs_before = session.shared.value(waiting)
    for local in (False, True):
        reviewer = _Reviewer(session, local=local)
        owed = "id IN (SELECT claim FROM unreviewed WHERE local = ?) ORDER BY position"
        claims = reviewer.state.where(owed, local)
        if local and len(claims) > session.everything.count(BINDING, privacies=["local"]):
            claims = session.everything.newest(BINDING, len(claims), ["local"])  # The same pairs, from the short side.
        for step in (reviewer.merge_twins, reviewer.find_conflicts):
            for done, claim in enumerate(claims, 1):
                if (fresh := reviewer.state.get(claim.id)) and fresh.status in LIVE:
                    step(fresh)
                session.options.progress("Comparing merged claims", done, len(claims))
        with transaction(session.db):
            session.db.execute("DELETE FROM unreviewed WHERE local = ?", [local])
    if (found := session.shared.value(waiting) - pairs_before) > 0:
        session.notify(f"{counted(found, 'close pair')} came together that nobody has compared. See `zeref compare`.")


class _Reviewer:
    """With `local`, only pairs that have a local claim are looked at, and only local history is written."""

    def __init__(self, session: Session, *, local: bool) -> None:
        self.session, self.local = session, local
        self.state = session.everything if local else session.shared

    def merge_twins(self, claim: Claim) -> None:
        twins = [one for one in same_wording(self.state, vars(claim)) if one.status in LIVE]
        for twin in twins:
            if self._is_new_pair(twin, claim) and self._merge(*self._in_order(twin, claim)) == claim.id:
                return self.merge_twins(self.state.find(twin.id))
        return None

    def find_conflicts(self, claim: Claim) -> None:
        if claim.status != "current" or claim.kind == "progress":
            return
        self._inherit_conflicts(claim)
        searcher = self.session.searcher(self.state, semantic=False)
        refs = [item.ref for item in claim.evidence]
        related = searcher.related(claim.text, claim.kind, claim.topic, refs, JUDGED + 1) if claim.binding else []
        rivals, queued = dict(self._rivals(claim)), 0
        scores = {one.claim.id: one.score for one in related if one.near}
        for other in {one.id: one for one in (*rivals, *(one.claim for one in related))}.values():
            if not self._is_new_pair(other, claim):
                continue
            first, second = self._in_order(other, claim)
            verdict = judge(first.text, second.text, self.session.lexicon)
            if verdict and verdict.relation == "duplicate":
                if self._merge(first, second) == claim.id:
                    return
            elif reason := (verdict and verdict.reason) or rivals.get(other):
                self._raise(derived(first.id, second.id), [first.id], first, second, reason)
            elif other.id in scores and not self.local and (queued := queued + 1) <= QUEUED:
                self._queue(first, second, scores[other.id])

    def _rivals(self, claim: Claim) -> Iterator[tuple[Claim, str]]:
        """The other replacements of whatever this claim has replaced."""
        own = [entry.event for entry in self._entries(claim.id) if entry.event["type"] in ("supersede", "ruling")]
        for old in sorted({other for item in own for other in named_claims(item)}):
            successors = {successor for _, successor in endings(old, self._entries(old)) if successor}
            for rival in map(self.state.get, sorted(successors)) if claim.id in successors else ():
                if rival and rival.status == "current":
                    yield rival, f"Two branches each replaced {old} in their own way."

    def _inherit_conflicts(self, claim: Claim) -> None:
        """Whatever stood against a claim that has been replaced now stands against the replacement."""
        for old in self.state.where("superseded_by = ? ORDER BY position", claim.id):
            for conflict in self.state.conflicts_of(old.id):
                if self._is_new_pair(claim, conflict.incoming) and conflict.incoming.status == "pending":
                    stored = [claim.id if side.id == old.id else side.id for side in conflict.stored]
                    reason = f"It was halted by {old.id}, which the stored claim has since replaced."
                    self._raise(conflict.id, list(dict.fromkeys(stored)), claim, conflict.incoming, reason)
            for other in self._left_unruled(old, claim):
                first, second = self._in_order(other, claim)
                reason = f"{other.id} was in conflict with {old.id}, which {claim.id} has since replaced."
                self._raise(derived(first.id, second.id), [first.id], first, second, reason)

    def _left_unruled(self, old: Claim, heir: Claim) -> Iterator[Claim]:
        """The current claims whose conflict with `old` closed only because it lost another, or was merged."""
        own = self._entries(old.id)
        if any(entry.event["type"] == "supersede" for entry in own):
            return  # A person corrected its source, and the import put the new words through the guards.
        for item in (entry.event for entry in own if entry.event["type"] == "conflict"):
            conflict = fold_conflict(item["conflict"], self._entries(item["incoming"]))
            sides = item["stored"] if item["incoming"] == old.id else [item["incoming"]]
            for other in filter(None, map(self.state.get, sides)) if conflict and not conflict["ruled"] else ():
                met = other.id in compared_with(heir.id, self._entries(heir.id))
                if other.status == "current" and not met and self._is_in_scope(heir, other):
                    verdict = judge(other.text, heir.text, self.session.lexicon)
                    yield from () if verdict and verdict.relation == "duplicate" else [other]

    def _is_in_scope(self, one: Claim, other: Claim) -> bool:
        return one.id != other.id and self.local == ("local" in (one.privacy, other.privacy))

    def _is_new_pair(self, one: Claim, other: Claim) -> bool:
        if not self._is_in_scope(one, other):
            return False
        return other.id not in self._opponents(one) and one.id not in self._opponents(other)

    def _opponents(self, claim: Claim) -> set[str]:
        """Those that it, or a twin merged into it, has met in a conflict. A `compatible` verdict lifts no halt."""
        own = self._entries(claim.id)
        twins = {entry.event["claim"] for entry in own if entry.event["type"] == "merge"} - {claim.id}
        selves, met = {claim.id, *twins}, set[str]()
        for item in (entry.event for entries in (own, *map(self._entries, twins)) for entry in entries):
            if item["type"] == "conflict":  # One branch may have ruled on it before another gave it a new side.
                rulings = standing_rulings(item["conflict"], self._entries(item["incoming"]))
                sides = {side for one in [entry.event for entry in rulings] or [item] for side in named_claims(one)}
                met |= sides if sides & selves else set()
        return met - {claim.id}

    def _merge(self, first: Claim, second: Claim) -> str:
        """The later claim gives way, with its reason and evidence. Returns its id."""
        kept, twin = sorted((first, second), key=lambda claim: claim.status != "current")
        if self.local and kept.privacy != twin.privacy:
            return ""  # Local history serves every branch, and the shared twin may be on only one.
        at = max(first.at, second.at)
        events = [event("merge", claim=twin.id, successor=kept.id, at=at)]
        evidence = [item for item in twin.evidence if item.ref not in {known.ref for known in kept.evidence}]
        why = twin.why if twin.why != kept.why else None
        if (why or evidence) and PRIVACIES.index(twin.privacy) <= PRIVACIES.index(kept.privacy):
            grade = evidence_guard.grade([*kept.evidence, *evidence], kept.grade)
            events.append(
                event(
                    "amend",
                    claim=kept.id,
                    why=why,
                    evidence=recorded(evidence) or None,
                    grade=grade,
                    privacy=kept.privacy,
                    at=at,
                )
            )
        if twin.pinned and not self.local:
            events.append(event("pin", claim=kept.id, pinned=True, at=at))
        self._write(first, second, events)
        if kept.status == "current":
            self._inherit_conflicts(kept)
        return twin.id

    def _raise(self, conflict_id: str, stored: list[str], first: Claim, second: Claim, reason: str) -> None:
        fields = {"conflict": conflict_id, "stored": stored, "incoming": second.id, "reason": reason}
        self._write(first, second, [event("conflict", **fields, at=max(first.at, second.at))])
        if self.local:
            self.session.notify("A conflict involves a local claim. See `zeref conflicts --include-local`.")
        else:
            self.session.notify(f"Conflict {conflict_id} needs a person: {first.id} against {second.id}. {reason}")

    def _queue(self, first: Claim, second: Claim, score: float) -> None:
        if second.id not in compared_with(first.id, self._entries(first.id)):
            row = [*sorted((first.id, second.id)), round(score, 3)]
            self.session.db.execute("INSERT OR IGNORE INTO pairs VALUES (?, ?, ?, 0, 0)", row)

    def _write(self, first: Claim, second: Claim, events: list[Json]) -> None:
        sql = "SELECT clock, identity FROM claims JOIN files ON files.n = file WHERE id IN (?, ?)"
        clocks, parents = zip(*self.session.db.execute(sql, [first.id, second.id]), strict=True)
        header = Header(max(clocks) + 1, derived(first.id, second.id, dump(events)), sorted(set(parents)))
        with drafting(self.session.ledger, None if self.local else header, on_disk=self.session.on_disk) as draft:
            draft.add(*events, local=self.local)

    def _in_order(self, one: Claim, other: Claim) -> tuple[Claim, Claim]:
        first = self.state.value("SELECT id FROM claims WHERE id IN (?, ?) ORDER BY position", one.id, other.id)
        return (one, other) if first == one.id else (other, one)

    def _entries(self, claim_id: str) -> list[Entry]:
        entries = self.session.ledger.projection.entries([claim_id])[claim_id]
        return [entry for entry in entries if self.local or not entry.local]
