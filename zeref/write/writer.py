"""The one writer. Every event is appended here, whichever way a change arrives.

Each method finds its claims, asks for a person where one is needed, puts new words through the gate, and appends
what another module of this package has planned.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby

from zeref.guards import gate
from zeref.history.files import Header
from zeref.history.records import dump, to_record
from zeref.model.claims import LIVE, ZEREF, Claim, Evidence, is_more_public, veiled
from zeref.model.conflicts import Conflict
from zeref.model.errors import InputError, PersonRequiredError
from zeref.model.events import Amended, Event, FoundClose
from zeref.model.ids import derived
from zeref.model.requests import Proposal, each_line
from zeref.model.results import Refusal, WriteResult
from zeref.model.rules import Rule
from zeref.model.times import now
from zeref.project import git
from zeref.project.options import Options
from zeref.store.queries import State
from zeref.store.store import Store
from zeref.store.transaction import Transaction, transaction
from zeref.write import claims, conflicts, edits, purge, replies, rules
from zeref.write.changes import Change, Guards, change_to, ending, may_name
from zeref.write.proposals import Planner
from zeref.write.recording import Origin

_WHOLE_ID = 12
_SENT_DIRECTLY = Origin()


@contextmanager
def writing(store: Store, guards: Guards, options: Options) -> Iterator["Writer"]:
    """One write: everything that the writer is given lands in one history file, or none of it does."""
    with transaction(store) as started:
        writer = Writer(store, started, guards, options)
        yield writer
        if started.has_events(local=False):  # Close pairs that a merge brought travel with the next write.
            pairs = store.shared.pairs.unrecorded()
            events = [FoundClose(claims=[pair.first, pair.second], score=pair.score, at=now()) for pair in pairs]
            started.append(events, local=False)
    if writer.decided:
        from zeref.write import sources

        state = store.state(include_local=options.include_local)
        for notice in sources.left_behind(state, guards.staleness, writer.decided):
            options.notify(notice)


def record_finding(store: Store, about: Sequence[Claim], events: Sequence[Event], *, local: bool, held: bool) -> None:
    """Write what follows from claims that have met in a merge. It holds no new words, and needs no person.

    A shared finding's bytes follow from the claims that it is `about`, so every clone writes the same file.
    """
    header = None
    if not local:
        parents = [store.files.recording(claim.id) for claim in about]
        nonce = derived(*(claim.id for claim in about), dump([to_record(event) for event in events]))
        clock = max(parent.clock for parent in parents) + 1
        header = Header(clock, nonce, sorted({parent.identity for parent in parents}))
    with transaction(store, header, held=held) as started:
        started.append(events, local=local)


class Writer:
    """An id may be any unique prefix. Where a method needs a person, `by` names one."""

    def __init__(self, store: Store, started: Transaction, guards: Guards, options: Options) -> None:
        self._store = store
        self._transaction = started
        self._guards = guards
        self._options = options
        self.decided: list[str] = []
        """The ids of the claims that have been ruled on, retracted or restated."""

    # New claims.

    def propose(self, proposal: Proposal, origin: Origin = _SENT_DIRECTLY, *, ended: bool = False) -> WriteResult:
        """Guard a claim, and store it if it passes. One that its source says has `ended` is stored as retracted."""
        local, sees_local = proposal.privacy == "local", self._options.include_local
        proposal = proposal._replace(by=proposal.by or self.author, branch=proposal.branch or self.branch)
        admitted = gate.admit(proposal, partial(self._guards.staleness.resolve, local=local), self._guards.scanner)
        if isinstance(admitted, Refusal):
            return WriteResult(outcome="refused", guard=admitted.guard, reason=admitted.reason)
        planner = Planner(self._store, self._guards, admitted, origin, sees_local=sees_local)
        plan = planner.plan_as_ended() if ended else planner.plan()
        self._append(plan.changes)
        state = self._store.state(include_local=local)
        return replies.to_proposal(state, plan, admitted.redactions, sees_local=sees_local)

    def propose_all(self, proposals: Sequence[Proposal], *, dry_run: bool) -> list[WriteResult]:
        """Each is judged against those before it; in a dry run, against the store alone."""
        results = each_line(self.rehearse if dry_run else self.propose, proposals)
        if dry_run or len(results) == 1:
            return results
        # A claim that is sent back is shown the later lines of its batch too, or it would be sent back twice.
        for index, proposal in enumerate(proposals):
            if results[index].outcome == "compare" and (later := self.rehearse(proposal)).outcome == "compare":
                results[index] = later
        return results

    def rehearse(self, proposal: Proposal) -> WriteResult:
        """What `propose` would say, with nothing written."""
        with self.tentatively():
            result = self.propose(proposal)
        if result.id is None or self._store.everything.get(result.id):
            return result
        return replace(result, claim=None, conflict=result.conflict and replace(result.conflict, id=""))

    def tentatively(self) -> AbstractContextManager[None]:
        """Forget, afterwards, whatever is written meanwhile."""
        return self._transaction.tentatively()

    # Conflicts.

    def resolve(self, prefix: str, keep: str, by: str | None, reason: str | None) -> Conflict:
        conflict = self._state_for(prefix).find_conflict(prefix)
        person, reason = self._person(by, "Ruling on a conflict"), self._admitted_reason(reason)
        self._append(conflicts.ruling(self._store, conflict, keep, person, reason))
        self.decided += [side.id for side in conflict.sides]
        return replies.conflict_now(self._store.everything, conflict, sees_local=self._options.include_local)

    def compare(self, first: str, second: str, *, contradicts: bool) -> Conflict | None:
        """Record a verdict on two stored claims. Returns the conflict between them, if one is open."""
        one, other = self.current(first), self.current(second)
        self._append(conflicts.verdict(self._store, one, other, self._name(None), contradicts=contradicts))
        if conflict := conflicts.open_between(self._store, one, other):
            return replies.conflict_now(self._store.everything, conflict, sees_local=self._options.include_local)
        return None

    # Stored claims. Each method returns the id of the claim that it has changed.

    def retract(self, prefix: str, by: str | None, reason: str | None) -> str:
        claim = self._store.everything.survivor(self.find(prefix))
        if claim.status in LIVE:
            needs_a_person = claim.binding or claim.disputed
            name = self._person(by, f"Retracting a {claim.kind}") if needs_a_person else self._name(by)
            self._append([ending(claim, by=name, reason=self._admitted_reason(reason))])
            self.decided.append(claim.id)
        return claim.id

    def confirm(self, prefix: str, refs: Sequence[str]) -> str:
        """Say that a claim still holds: pin its evidence as it is now, or else `refs`, and lift a past expiry."""
        claim = self.current(prefix)
        found = claims.evidence_now(self._guards, claim, refs)
        self._append(claims.confirming(self._guards, claim, found, self._name(None)))
        if gone := [item.ref for item in found if item.state == "missing"]:
            is_visible = veiled(claim, include_local=self._options.include_local) is claim
            named = ", ".join(gone) if is_visible else "evidence"
            self._options.notify(f"Dropped {named} from {claim.id}, since it is gone. --evidence cites other lines.")
        return claim.id

    def edit(
        self,
        prefix: str,
        fields: Mapping[str, object],
        by: str | None,
        *,
        confirms: bool = False,
        refs: Sequence[str] = (),
    ) -> WriteResult:
        """With `confirms`, its evidence or else `refs` is also pinned as it is now, unless the edit is refused."""
        claim = self.current(self._store.everything.survivor(self.find(prefix)).id)
        proposal, sees_local = edits.wanted(claim, fields), self._options.include_local
        is_restated = edits.is_restated(claim, proposal)
        name = self._person(by, f"Restating a {claim.kind}") if is_restated and claim.binding else self._name(by)
        admitted = edits.admitted(self._guards, claim, proposal)
        if isinstance(admitted, Refusal):
            return WriteResult(outcome="refused", guard=admitted.guard, reason=admitted.reason)
        if is_restated:
            plan = edits.restating(self._store, self._guards, claim, admitted, name, sees_local=sees_local)
            self.decided.append(claim.id)
        else:
            plan = edits.amending(self._store, claim, admitted.proposal, name)
        self._append(plan.changes)
        if confirms and plan.claim_id:
            edited = self.find(plan.claim_id)
            found = claims.evidence_now(self._guards, edited, refs)
            self._append(claims.confirming(self._guards, edited, found, name))
        state = self._store.state(include_local=claim.privacy == "local")
        result = replies.to_proposal(state, plan, admitted.redactions, sees_local=sees_local)
        return replace(result, claim=result.claim and veiled(result.claim, include_local=sees_local))

    def merge(self, kept_prefix: str, twin_prefix: str, by: str | None) -> str:
        kept, twin = self.current(kept_prefix), self.current(twin_prefix)
        name = self._person(by, "Merging a binding claim") if kept.binding or twin.binding else self._name(by)
        self._append(edits.merging(kept, twin, name))
        return kept.id

    def pin(self, prefix: str, *, pinned: bool) -> str:
        claim = self.current(prefix)
        self._append(claims.pinning(claim, self._name(None), pinned=pinned))
        return claim.id

    def enforce(self, prefix: str, rule: Rule | None, by: str | None) -> str:
        """Without a person, a rule is only proposed. With no `rule`, the claim keeps its checks."""
        claim = self.current(prefix)
        checks = rules.admitted(claim, rule or claim.rule or Rule(), self._guards.scanner)
        if claim.rule and claim.rule.active:
            if replace(claim.rule, approved_by=None) == checks:
                return claim.id
            self._person(by, "Changing an active rule")
        person = gate.admit_remark(by, None, self._guards.scanner)[0]
        self._append(rules.setting(claim, replace(checks, approved_by=person), self._name(by)))
        return claim.id

    def lift_rule(self, prefix: str, by: str | None) -> str:
        claim = self.current(prefix)
        if claim.rule:
            person = self._person(by, "Lifting a rule")
            self._append(rules.setting(claim, Rule(approved_by=person), person))
        return claim.id

    def classify(self, privacy: str, prefix: str, by: str | None) -> str:
        """A claim that moves between the two histories gets a new id where a purge of the old one could reach it."""
        claim = self._store.everything.survivor(self.find(prefix))
        if claim.privacy == privacy:
            return claim.id
        if is_more_public(privacy, claim.privacy):
            name: str | None = self._person(by, "Making a claim more public")
        elif privacy == "local" and claim.binding:
            name = self._person(by, f"Making a shared {claim.kind} local ends it for the team, and so")
        else:
            name = self._name(by)
        if "local" in (privacy, claim.privacy):
            return self._move(claim, privacy, name)
        self._append(claims.classifying(self._store, claim, privacy, name))
        return claim.id

    def purge(self, prefix: str, by: str | None) -> list[str]:
        """Returns the ids of the claim and of the copies that went with it."""
        claim = self.find(prefix)
        purged = self._purge(claim, purge.BOTH, self._person(by, "Purging a claim"))
        for copy in self._store.state(include_local=self._options.include_local).same_wording(claim):
            self._options.notify(f"{copy.id} has the same text, and is still {copy.status}. `zeref purge` it too.")
        return purged

    # What a person has decided elsewhere, and Zeref carries out.

    def purge_twins_of_purged(self) -> None:
        """Another branch may have merged a copy into a claim that a person has purged here."""
        for claim_id in self._store.shared.events.merged_into_purged():
            if twin := self._store.shared.get(claim_id):
                self._purge(twin, purge.SHARED, by=None)

    def carry_out_of_local_only(self, claim: Claim, by: str | None, *, ended: bool) -> None:
        """Say in the tracked history that a claim was ended, or else made private, in `local-only` mode."""
        name = self._name(by)
        self._append([ending(claim, by=name)] if ended else claims.classifying(self._store, claim, "private", name))

    def end_as_source_says(self, claim: Claim, *, successor: Claim | None = None, at: str | None = None) -> None:
        """An imported claim follows its source, which people edit. Any other claim is out of an import's reach."""
        latest = self._store.everything.find(claim.id)
        if latest.status in LIVE and not self._store.everything.source_of(claim.id):
            raise PersonRequiredError(f"No import recorded {claim.id}, so ending it needs a person.")
        named = successor.id if successor and may_name(claim, successor.privacy) else None
        self._append([ending(claim, successor=named, at=at, by=ZEREF)])

    def cite_as_source_says(self, claim: Claim, evidence: Sequence[Evidence]) -> None:
        """Replace a claim's evidence. A reference that the privacy guard would change is left out."""
        known = {item.ref for item in claim.evidence}
        safe = [item for item in evidence if item.ref in known or self._guards.scanner.scrub(item.ref) == item.ref]
        self._append(claims.citing(claim, safe, ZEREF))

    def pin_as_source_says(self, claim: Claim) -> None:
        self._append(claims.pinning(claim, ZEREF, pinned=True))

    def carry_rule_as_source_says(self, old: Claim, new: Claim) -> None:
        """A line that is only reworded keeps its rule."""
        self._append([change_to(new, Amended(claim=new.id, rule=old.rule, privacy=new.privacy, at=now()))])

    def make_private_as_source_says(self, claim: Claim) -> None:
        self._append(claims.classifying(self._store, claim, "private", ZEREF))

    # Finding claims, and naming who writes.

    def find(self, prefix: str) -> Claim:
        return self._state_for(prefix).find(prefix)

    def current(self, prefix: str) -> Claim:
        claim = self.find(prefix)
        if claim.status != "current":
            raise InputError(f"{claim.id} is {claim.status}.", "Name a current claim: `zeref list` shows them.")
        return claim

    @cached_property
    def author(self) -> str | None:
        """Git's user name. Asking git costs a process, so its answer is kept until its settings change."""
        root = self._options.place.root
        settings = git.settings_stamp(root)
        name = self._store.cached_author(settings)
        if name is None:
            name = self._guards.scanner.mask(git.user_name(root) or "")
            self._store.cache_author(settings, name)
        return name or None

    @cached_property
    def branch(self) -> str | None:
        name = git.branch(self._options.place.root)
        return name and self._guards.scanner.scrub(name[:60])

    def _state_for(self, prefix: str) -> State:
        """Whoever has a local claim's whole id may act on it. A prefix cannot be used to discover one."""
        return self._store.state(include_local=self._options.include_local or len(prefix.strip()) == _WHOLE_ID)

    def _person(self, by: str | None, action: str) -> str:
        name = gate.admit_remark(by, None, self._guards.scanner)[0]
        if not name:
            hint = "If you are one, add --by NAME. If not, stop and ask."
            raise PersonRequiredError(f"{action} needs a person.", hint)
        return name

    def _name(self, by: str | None) -> str | None:
        return gate.admit_remark(by or self.author, None, self._guards.scanner)[0]

    def _admitted_reason(self, reason: str | None) -> str | None:
        return gate.admit_remark(None, reason, self._guards.scanner)[1]

    # Appending.

    def _move(self, claim: Claim, privacy: str, by: str | None) -> str:
        """Record a claim in the other history, and purge it from this one."""
        copy, changes = claims.copying(self._store, self._guards, claim, privacy)
        self._append(changes)
        if privacy != "local" and claim.status == "current":  # It has not met the shared claims as one of them.
            self._store.pending.add_uncompared([copy.id], local=False)
        self._purge(claim, purge.SHARED if privacy == "local" else purge.LOCAL, by, topic_is_secret=True)
        return copy.id

    def _purge(
        self, claim: Claim, histories: Collection[bool], by: str | None, *, topic_is_secret: bool = False
    ) -> list[str]:
        doomed = purge.with_copies(self._store, claim, histories)
        changes = []
        for one in doomed:
            topic = purge.harmless_topic(one, self._guards.searcher.lexicon, topic_is_secret=topic_is_secret)
            changes += purge.purging(self._store, one, histories, by, topic)
        self._append(changes)
        return [one.id for one in doomed]

    def _append(self, changes: Sequence[Change]) -> None:
        for local, run in groupby(changes, key=lambda change: change.local):
            self._transaction.append([change.event for change in run], local=local)
