"""Planning what becomes of a claim that has passed the gate: it is a duplicate, halted, sent back or stored."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from zeref.guards.compare import JUDGED, QUEUED, SHOWN, Clash, Close, Duplicate, compare, stands_for
from zeref.guards.gate import Admitted
from zeref.model.claims import BINDING, LIVE, Claim
from zeref.model.errors import InputError
from zeref.model.events import ConflictOpened, FoundClose, FoundCompatible, Recorded, Retracted
from zeref.model.ids import derived, slug
from zeref.model.results import Candidate
from zeref.model.times import now
from zeref.store.store import Store
from zeref.write import conflicts, duplicates, names, recording
from zeref.write.changes import Change, Guards, ending, may_name
from zeref.write.recording import Origin

_ASK = (
    "Not written yet. Take each related claim in turn, and decide whether it and yours can both be true. "
    'Resend with the ids of those that cannot in "contradicts", even if yours is the newer, '
    'and the ids of those that can in "compatible". If one already says it, drop yours.'
)


class Plan(NamedTuple):
    outcome: str
    claim_id: str | None = None
    """The claim that is stored or halted, or of which this one is a duplicate."""
    changes: Sequence[Change] = ()
    reason: str | None = None
    related: Sequence[Claim] = ()


class Planner:
    """Plans for one claim. A shared claim never meets a local one here: `sync/merges.py` compares those afterwards."""

    def __init__(
        self,
        store: Store,
        guards: Guards,
        admitted: Admitted,
        origin: Origin,
        *,
        sees_local: bool,
        left_out: Collection[str] = (),
    ) -> None:
        """It is not compared with the claims that are `left_out`."""
        self._left_out = left_out
        self._store = store
        self._guards = guards
        self._admitted = admitted
        self._origin = origin
        self._sees_local = sees_local
        self._proposal = proposal = admitted.proposal
        self._local = proposal.privacy == "local"
        self._state = store.state(include_local=self._local)
        self._superseded = self._current(proposal.supersedes)
        self._contradicted = list(filter(None, map(self._current, proposal.contradicts)))
        self._compatible = {self._state.find(prefix).id for prefix in proposal.compatible}

    def plan(self) -> Plan:
        opposed = {claim.id for claim in (self._superseded, *self._contradicted) if claim}
        copies = [one for one in self._state.likely_copies(self._proposal) if stands_for(one, self._proposal)]
        copies = [one for one in copies if one.id not in self._left_out]
        if twin := next((claim for claim in copies if claim.status in LIVE and claim.id not in opposed), None):
            return self._dispute(twin) or self._duplicate(twin)
        lexicon = self._guards.searcher.lexicon
        verdict = compare(self._proposal, self._candidates, lexicon, shown=self._shown, may_be_duplicate=not opposed)
        if isinstance(verdict, Duplicate):
            return self._duplicate(verdict.of)
        clashes = self._declared_clashes()
        if isinstance(verdict, Clash):
            clashes.update(verdict.reasons)
        if clashes:
            return self._refuse_if_ruled_out(copies, clashes) or self._halt(clashes)
        if isinstance(verdict, Close) and self._proposal.compare and self._owes_a_verdict(verdict.claims):
            return Plan("compare", reason=_ASK, related=verdict.claims)
        return self._store_it()

    def plan_as_ended(self) -> Plan:
        """For an imported claim that its source says has ended. It meets no stored claim."""
        recorded = self._recorded()
        retracted = Retracted(claim=recorded.claim, at=recorded.at)
        return Plan("stored", recorded.claim, [Change(recorded, self._local), Change(retracted, self._local)])

    # The stored claims that it is compared with.

    @cached_property
    def _candidates(self) -> list[Candidate]:
        """Embeddings never halt anything, so the rules get the same candidates with and without them."""
        return self._closest(semantic=False)

    @cached_property
    def _closest_few(self) -> list[Candidate]:
        if self._proposal.kind in BINDING and self._guards.searcher.embedder:
            return self._closest(semantic=True)[:SHOWN]
        return self._candidates[:SHOWN]

    @cached_property
    def _shown(self) -> list[Candidate]:
        """Those of the closest few that the writer may see."""
        return [one for one in self._closest_few if self._sees_local or one.claim.privacy != "local"]

    def _closest(self, *, semantic: bool) -> list[Candidate]:
        if self._proposal.kind not in BINDING or self._origin.has_been_compared:
            return []
        from zeref.recall.related import subject_of

        subject = subject_of(self._proposal, self._admitted.evidence, self._origin.source)
        found = self._guards.searcher.related(self._state, subject, JUDGED, semantic=semantic)
        found = [one for one in found if one.claim.id not in self._left_out]
        return [one for one in found if not (self._superseded and one.claim.id == self._superseded.id)]

    def _related(self) -> list[Claim]:
        return [one.claim for one in self._shown]

    # What the writer has said about them.

    def _current(self, prefix: str | None) -> Claim | None:
        claim = self._state.find(prefix) if prefix else None
        if claim and claim.status != "current":
            hint = f"Name {claim.superseded_by}, which replaced it." if claim.superseded_by else "Name a current claim."
            raise InputError(f"{claim.id} is {claim.status}.", hint)
        return claim

    def _declared_clashes(self) -> dict[str, str]:
        """The reason for each, by the id of the stored claim."""
        clashes = {claim.id: conflicts.DECLARED for claim in self._contradicted}
        if (old := self._superseded) and self._only_a_person_replaces(old):
            change = "replace the stored claim"
            if old.text == self._proposal.text and self._proposal.why and old.why != self._proposal.why:
                change = f'change its reason to "{self._proposal.why}"'
            clashes[old.id] = f"The writer asks to {change}, which only a person may do."
        return clashes

    def _only_a_person_replaces(self, old: Claim) -> bool:
        is_in_the_other_history = self._local != (old.privacy == "local")
        return old.binding or old.disputed or is_in_the_other_history

    def _owes_a_verdict(self, close: Sequence[Claim]) -> bool:
        """A writer who has compared is asked again only about a near claim, and not about one of its own batch."""
        if not self._compatible:
            return True
        unjudged = {one.claim.id for one in self._shown if one.near} - self._compatible
        return any(claim.id in unjudged and claim.hash for claim in close)

    # The outcomes.

    def _dispute(self, twin: Claim) -> Plan | None:
        """A writer may see a clash only once its claim is stored. Sending it again then opens the conflict."""
        if not self._contradicted or twin.status != "current":
            return None
        unmet = {
            other.id: other for other in self._contradicted if not self._state.conflicts_between(other.id, twin.id)
        }
        if unmet:
            changes = [conflicts.declaring(other, twin) for other in unmet.values()]
            return Plan("conflict", twin.id, changes, related=self._related())
        return Plan("conflict", twin.id, related=self._related()) if twin.disputed else None

    def _duplicate(self, twin: Claim) -> Plan:
        if twin.status == "pending" and twin.disputed:
            return Plan("conflict", twin.id, related=self._related())
        changes, reason = duplicates.adding_to(twin, self._admitted, self._guards.staleness)
        topic = self._proposal.topic
        if topic and slug(topic) != slug(twin.topic) and not self._origin.source:
            reason = (
                f"{reason or ''} It stays under its own topic. To move it: zeref edit {twin.id} --topic NAME".strip()
            )
        return Plan("duplicate", twin.id, changes, reason)

    def _refuse_if_ruled_out(self, copies: Sequence[Claim], clashes: Mapping[str, str]) -> Plan | None:
        """A pair that a person has ruled on is not raised again."""
        if self._superseded:
            return None
        for copy in copies:
            winner = copy.superseded_by
            if winner in clashes and self._state.was_in_a_conflict(copy.id):
                reason = f"A person has already ruled against this, for {winner}."
                remedy = f"To reopen that, add --supersedes {winner}."
                return Plan("refused", reason=f"{reason} {remedy}", related=self._related())
        return None

    def _halt(self, clashes: Mapping[str, str]) -> Plan:
        recorded = self._recorded(halted_by=list(clashes))
        opened = ConflictOpened(
            conflict=derived(*clashes, recorded.claim),
            stored=list(clashes),
            incoming=recorded.claim,
            reason=next(iter(clashes.values())),
            at=now(),
        )
        changes = [Change(recorded, self._local), Change(opened, self._local)]
        return Plan("conflict", recorded.claim, changes, related=self._related())

    def _store_it(self) -> Plan:
        recorded = self._recorded()
        changes = [Change(recorded, self._local), *self._pairings(recorded.claim)]
        for old in self._replaced():
            successor = recorded.claim if may_name(old, recorded.privacy) else None
            changes.append(ending(old, successor=successor, at=self._proposal.at))
        return Plan("stored", recorded.claim, changes, self._warning(), self._related())

    def _warning(self) -> str | None:
        """An import has no reply for each claim, so it does not look for disagreements. `drift` tells those."""
        disagreement = None if self._origin.source else names.disagreement(self._guards, self._admitted)
        return " ".join(filter(None, [self._admitted.warning, disagreement])) or None

    def _pairings(self, claim_id: str) -> list[Change]:
        """The writer's verdicts, and the near claims that nobody has compared it with."""
        changes = []
        for other in sorted(self._compatible):
            changes.append(Change(FoundCompatible(claims=[other, claim_id], at=now()), self._local))
        unjudged = [one for one in self._closest_few if one.near and one.claim.id not in self._compatible]
        for one in unjudged[:QUEUED]:
            close = FoundClose(claims=[one.claim.id, claim_id], score=round(one.score, 3), at=now())
            changes.append(Change(close, self._local))
        return changes

    def _replaced(self) -> list[Claim]:
        """What it ends without a person: a claim that does not bind, and its branch's last progress."""
        ended = {self._superseded.id: self._superseded} if self._superseded else {}
        if self._proposal.kind == "progress":
            same_history = ["local"] if self._local else ["public", "private"]
            for earlier in self._state.progress_on(self._proposal.branch, same_history):
                if not earlier.disputed:
                    ended[earlier.id] = earlier
        return list(ended.values())

    def _recorded(self, halted_by: Sequence[str] = ()) -> Recorded:
        claim_id = recording.new_id(self._store, self._proposal, self._origin, halted_by)
        named = names.of_new_claim(self._guards, self._admitted, self._origin)
        return recording.recorded(
            self._store, claim_id, self._admitted, self._topic(), self._origin, named, halted=bool(halted_by)
        )

    def _topic(self) -> str:
        if self._proposal.topic:
            return " ".join(self._proposal.topic.split())
        if self._proposal.kind == "progress":
            return "progress"
        kin = [claim for claim in (self._superseded, *self._contradicted) if claim]
        kin += [one.claim for one in self._candidates if one.near]
        return recording.inferred_topic(self._proposal, kin, self._guards.searcher.lexicon)
