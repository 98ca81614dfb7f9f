"""A new claim meets the stored ones: is it a duplicate, a contradiction, close to some, or simply new?"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from zeref.guards import evidence as evidence_guard
from zeref.guards.fact import MAX_REFS, MAX_WHY
from zeref.guards.gate import Admitted
from zeref.model.claims import BINDING, LIVE, PRIVACIES, Claim, Evidence, Json, pin_of
from zeref.model.errors import InputError
from zeref.model.events import event
from zeref.model.ids import derived, slug, wording, wording_key
from zeref.model.results import WriteResult
from zeref.model.times import now
from zeref.recall.search import Related
from zeref.store.queries import State
from zeref.store.transaction import Draft
from zeref.sync.session import Session
from zeref.views.render.topics import page_for_next

JUDGED = 12
"""How many of the closest claims the rules compare a new one with."""
SHOWN = 5
QUEUED = 3
"""How many close pairs one claim may add to those that wait for `compare`."""
_COMPARED = "The writer compared them, and found that both cannot hold."


class Meeting:
    """One admitted claim before the stored ones. A shared claim never meets a local one here: the review does that."""

    def __init__(self, session: Session, draft: Draft, admitted: Admitted, origin: Json) -> None:
        self.session, self.draft, self.origin = session, draft, origin
        self.proposal, self.evidence, self.warning = admitted.proposal, admitted.evidence, admitted.warning
        self.local = self.proposal.privacy == "local"
        self.state = self.session.everything if self.local else self.session.shared
        self.superseded = self._named(self.proposal.supersedes)
        self.contradicted = self._named(self.proposal.contradicts)
        self.compatible = {self.state.find(prefix).id for prefix in self.proposal.compatible}
        self.set_aside = {claim.id for claim in (self.superseded, self.contradicted) if claim}

    def settle(self) -> WriteResult:
        same = same_wording(self.state, self.proposal._asdict())
        if twin := next((claim for claim in same if claim.status in LIVE and claim.id not in self.set_aside), None):
            return self._halted(twin) if self._disputes(twin) else self._duplicate(twin)
        clashes: dict[str, str] = {}
        for claim, relation, reason in self._verdicts():
            if relation == "duplicate" and not (self.superseded or self.contradicted):
                return self._duplicate(claim)
            if relation == "conflict":
                clashes[claim.id] = reason
        clashes = self._declared() | clashes
        if winner := next((claim.superseded_by for claim in same if self._lost_to(claim, clashes)), None):
            reason = (
                f"A person has already ruled against this, for {winner}. To reopen that, add --supersedes {winner}."
            )
            return self._result("refused", guard="contradiction", reason=reason)
        if clashes:
            return self._halt(clashes)
        close = [one.claim for one in self.related if one.close and self._visible(one.claim)]
        if self.proposal.compare and self._owes_a_verdict(close):
            return WriteResult(outcome="compare", reason=_ask(close), related=tuple(close))
        claim = self.store()
        self._link(claim)
        return self._result("stored", claim=claim, reason=self.warning)

    def replaced(self, result: WriteResult) -> list[Claim]:
        """What a stored claim ends without a person: a record that it supersedes, and its branch's last progress."""
        if result.outcome != "stored" or not (claim := result.claim):
            return []
        ended = [self.superseded] if self.superseded else []
        if claim.kind == "progress":
            earlier = "status = 'current' AND kind = 'progress' AND branch IS ? AND (privacy = 'local') = ? AND id != ?"
            ended += [one for one in self.state.where(earlier, claim.branch, self.local, claim.id) if not one.disputed]
        return list({one.id: one for one in ended}.values())

    def store(self, halted_by: Sequence[str] = ()) -> Claim:
        proposal, claim_id, topic = self.proposal, self._new_id(halted_by), self._topic()
        copied = ("kind", "text", "why", "owner", "severity", "expires", "grade", "privacy", "by", "session", "branch")
        record = event(
            "claim",
            claim=claim_id,
            **{name: getattr(proposal, name) for name in copied},
            topic=topic,
            page=page_for_next(self.session.shared, slug(topic)),
            evidence=recorded(self.evidence) or None,
            at=proposal.at or now(),
            **self.origin,
            pending=True if halted_by else None,
        )
        self.draft.add(record, local=self.local)
        return self.state.where("id = ?", claim_id)[0]

    @cached_property
    def related(self) -> list[Related]:
        return (
            (self._closest(semantic=True) if self.session.embedder else self._by_words)[:SHOWN] if self._binding else []
        )

    @cached_property
    def _by_words(self) -> list[Related]:
        """Embeddings never halt anything, so the rules get the same candidates with and without them."""
        return self._closest(semantic=False) if self._binding else []

    @property
    def _binding(self) -> bool:
        return self.proposal.kind in BINDING

    def _closest(self, *, semantic: bool) -> list[Related]:
        searcher = self.session.searcher(self.state, semantic=semantic)
        new, refs = self.proposal, [item.ref for item in self.evidence]
        found = searcher.related(new.text, new.kind, new.topic, refs, JUDGED)
        return [one for one in found if not (self.superseded and one.claim.id == self.superseded.id)]

    def _verdicts(self) -> Iterator[tuple[Claim, str, str]]:
        for one in self._by_words:
            from zeref.guards.contradiction import judge

            if verdict := judge(one.claim.text, self.proposal.text, self.session.lexicon):
                yield one.claim, verdict.relation, verdict.reason

    def _owes_a_verdict(self, close: Sequence[Claim]) -> bool:
        """A writer who has compared is asked again only about a near claim, and not one of its own batch."""
        if not self.compatible:
            return bool(close)
        near = {one.claim.id for one in self.related if one.near}
        return any(claim.hash and claim.id in near - self.compatible for claim in close)

    def _declared(self) -> dict[str, str]:
        """What the writer says of it. Only a person ends a binding claim, and no local claim ends a shared one."""
        declared = {}
        if self.contradicted:
            declared[self.contradicted.id] = _COMPARED
        if (old := self.superseded) and (old.binding or old.disputed or self.local != (old.privacy == "local")):
            change = "replace the stored claim"
            if old.text == self.proposal.text and self.proposal.why and old.why != self.proposal.why:
                change = f'change its reason to "{self.proposal.why}"'
            declared[old.id] = f"The writer asks to {change}, which only a person may do."
        return declared

    def _disputes(self, twin: Claim) -> bool:
        """A writer may see a clash only once its claim is stored. Sending it again then opens the conflict."""
        if not (other := self.contradicted) or twin.status != "current":
            return False
        if not self.state.conflicts_between(other.id, twin.id):
            self.draft.add(declared_conflict(other.id, twin.id), local="local" in (other.privacy, twin.privacy))
        return bool(self.state.conflicts_of(twin.id))

    def _lost_to(self, claim: Claim, clashes: dict[str, str]) -> bool:
        ruled = claim.superseded_by in clashes and self.state.value("SELECT 1 FROM sides WHERE claim = ?", claim.id)
        return bool(ruled and not self.superseded)

    def _halt(self, clashes: dict[str, str]) -> WriteResult:
        claim = self.store(halted_by=list(clashes))
        fields = {"conflict": derived(*clashes, claim.id), "stored": list(clashes), "incoming": claim.id}
        self.draft.add(event("conflict", **fields, reason=next(iter(clashes.values())), at=now()), local=self.local)
        return self._halted(claim)

    def _halted(self, claim: Claim) -> WriteResult:
        conflict = self.state.conflicts_of(claim.id)[0]
        if not all(map(self._visible, conflict.stored)):
            reason = "It clashes with a local claim, which `zeref conflicts --include-local` shows."
            conflict = replace(conflict, stored=tuple(filter(self._visible, conflict.stored)), reason=reason)
        fields = {"guard": "contradiction", "reason": conflict.reason}
        return self._result("conflict", conflict.incoming, conflict=conflict, **fields)

    def _duplicate(self, twin: Claim) -> WriteResult:
        """New evidence and a new reason go to the stored claim, unless that would make them more public."""
        if twin.status == "pending" and self.state.conflicts_of(twin.id):
            return self._halted(twin)
        known, why = {item.ref for item in self.session.check(twin).evidence}, self.proposal.why
        evidence = [item for item in self.evidence if item.ref not in known][: max(0, MAX_REFS - len(known))]
        why = why if why and why.casefold().rstrip(".") not in (twin.why or "").casefold() else None
        given = {name: getattr(self.proposal, name) for name in ("owner", "severity", "expires")}
        details = {name: value for name, value in given.items() if value and value != getattr(twin, name)}
        news = {"the reason": why, "the evidence": evidence} | {f'"{name}"': True for name in details}
        added = " and ".join(name for name, value in news.items() if value)
        reason = None
        if added and PRIVACIES.index(twin.privacy) < PRIVACIES.index(self.proposal.privacy):
            reason = f"The stored claim is {twin.privacy}: send --privacy {twin.privacy} to add {added} to it."
        elif why and len(f"{twin.why}{why}".encode()) > MAX_WHY:
            reason = "Its reason is at the size limit, so nothing was added. To rewrite it, use --supersedes."
        elif added:
            guess = twin.grade == "inferred" and self.proposal.grade != "verified"
            grade = evidence_guard.grade([*twin.evidence, *evidence], "inferred" if guess else None)
            fields = {"why": why, "evidence": recorded(evidence) or None, "grade": grade, "by": self.proposal.by}
            fields |= details | {"privacy": twin.privacy}
            self.draft.add(event("amend", claim=twin.id, **fields, at=now()), local=twin.privacy == "local")
            reason = f"Added {added} to it."
        return WriteResult(outcome="duplicate", claim=self.session.veiled(self.state.find(twin.id)), reason=reason)

    def _link(self, claim: Claim) -> None:
        unasked = [one for one in self.related if one.near and one.claim.id not in self.compatible][:QUEUED]
        self.draft.add(
            *(event("compatible", claims=[other, claim.id], at=now()) for other in sorted(self.compatible)),
            *(event("close", claims=[one.claim.id, claim.id], score=round(one.score, 3), at=now()) for one in unasked),
            local=self.local,
        )

    def _new_id(self, halted_by: Sequence[str]) -> str:
        """Two clones that halt one claim, or take in one line, give it one id: what either does with it then counts."""
        if not (halted_by or self.origin["typed"]):
            return os.urandom(6).hex()
        words = self.origin["typed"] or wording(self.proposal._asdict())
        claim_id = derived(*halted_by, self.proposal.privacy, words)
        while self.session.everything.events_of(claim_id):
            claim_id = derived(claim_id)
        return claim_id

    def _topic(self) -> str:
        if self.proposal.topic or self.proposal.kind == "progress":
            return " ".join((self.proposal.topic or "progress").split())
        kin = [*filter(None, [self.superseded, self.contradicted]), *(one.claim for one in self._by_words if one.near)]
        rank = PRIVACIES.index(self.proposal.privacy)  # A topic's name is as private as its claim.
        topics = [claim.topic for claim in kin if PRIVACIES.index(claim.privacy) <= rank and claim.topic != "general"]
        return next(iter(topics), None) or self.session.lexicon.topic(self.proposal.text) or "general"

    def _named(self, prefix: str | None) -> Claim | None:
        claim = self.state.find(prefix) if prefix else None
        if claim and claim.status != "current":
            hint = f"Name {claim.superseded_by}, which replaced it." if claim.superseded_by else "Name a current claim."
            raise InputError(f"{claim.id} is {claim.status}.", hint)
        return claim

    def _visible(self, claim: Claim) -> bool:
        return claim.privacy != "local" or self.session.options.include_local

    def _result(self, outcome: str, claim: Claim | None = None, **fields: object) -> WriteResult:
        others = (one.claim for one in self.related if not (claim and one.claim.id == claim.id))
        related = tuple(filter(self._visible, others))
        return WriteResult(outcome=outcome, claim=claim, related=related, **fields)  # type: ignore[arg-type]


def same_wording(state: State, claim: Json) -> list[Claim]:
    """The claims, of any status, that are this very one: current ones first, then by age."""
    found = state.where("wording = ? ORDER BY status != 'current', position", wording_key(claim))
    return [other for other in found if wording(vars(other)) == wording(claim)]


def declared_conflict(stored: str, incoming: str, by: str | None = None) -> Json:
    """The event for a writer's verdict that two stored claims clash."""
    sides = {"conflict": derived(stored, incoming), "stored": [stored], "incoming": incoming}
    return event("conflict", **sides, by=by, reason=_COMPARED, at=now())


def recorded(evidence: Sequence[Evidence]) -> list[Json]:
    """Evidence as the history holds it."""
    return [{"ref": item.ref} | ({"pin": dict(pin)} if (pin := pin_of(item)) else {}) for item in evidence]


def _ask(close: Sequence[Claim]) -> str:
    ids = ", ".join(f'"{claim.id}"' for claim in close)
    return (
        'Not written yet. If a related claim and this cannot both be true, resend with "contradicts": "ID". '
        f'If one already says it, drop it. Otherwise resend with "compatible": [{ids}].'
    )
