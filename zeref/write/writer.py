"""The one write path: a proposal passes the gate, meets the stored claims, and becomes events."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from zeref.guards import gate
from zeref.model.claims import Claim
from zeref.model.events import event
from zeref.model.requests import Proposal
from zeref.model.results import Refusal, WriteResult
from zeref.model.times import now
from zeref.project import git
from zeref.store import database
from zeref.store.transaction import Draft, drafting
from zeref.sync.session import Session
from zeref.write.proposals import Meeting


@contextmanager
def writing(session: Session) -> Iterator["Writer"]:
    """One write: everything that the writer is given lands in one history file, or none of it does."""
    with drafting(session.ledger, on_disk=session.on_disk) as draft:
        yield Writer(session, draft)
        if draft.has_events(local=False):  # Close pairs that a merge brought travel with the next write.
            found = session.db.execute("SELECT a, b, score FROM pairs WHERE NOT recorded ORDER BY a, b").fetchall()
            draft.add(*(event("close", claims=[a, b], score=score, at=now()) for a, b, score in found))


class Writer:
    def __init__(self, session: Session, draft: Draft) -> None:
        self.session = session
        self.draft = draft

    def propose(
        self, proposal: Proposal, *, source: str | None = None, typed: str | None = None, ended: bool = False
    ) -> WriteResult:
        """Guard a claim, and store it if it passes.

        `source` is the key of an imported claim, and `typed` the digest of a line written on a page. A claim that its
        source says has `ended` meets no stored claim, and is stored as retracted.
        """
        local = proposal.privacy == "local"
        proposal = proposal._replace(by=proposal.by or self.author, branch=proposal.branch or self.branch)
        admitted = gate.admit(proposal, self.session.inspector(local=local).resolve, self.session.scanner)
        if isinstance(admitted, Refusal):
            return WriteResult(outcome="refused", guard=admitted.guard, reason=admitted.reason)
        meeting = Meeting(self.session, self.draft, admitted, {"source": source, "typed": typed})
        if ended:
            self.end(claim := meeting.store(), admitted.proposal.at)
            result = WriteResult(outcome="stored", claim=meeting.state.get(claim.id))
        else:
            result = meeting.settle()
            for old in meeting.replaced(result):
                self.end(old, admitted.proposal.at, successor=result.claim)
        return replace(result, redactions=admitted.redactions) if admitted.redactions else result

    def again(self, proposal: Proposal, result: WriteResult) -> WriteResult:
        """Once a batch is in, a claim that waits is shown its later lines too, or it would be sent back twice."""
        later = self.rehearse(proposal) if result.outcome == "compare" else result
        return later if later.outcome == "compare" else result

    def rehearse(self, proposal: Proposal) -> WriteResult:
        """What `propose` would say, with nothing written."""
        with self.draft.tentatively():
            result = self.propose(proposal)
        if result.outcome not in ("stored", "conflict") or self.session.everything.get(result.id or ""):
            return result
        return replace(result, claim=None, conflict=result.conflict and replace(result.conflict, id=""))

    def end(self, claim: Claim, at: str | None = None, *, successor: Claim | None = None, **remark: str | None) -> None:
        """Retract a claim, or supersede it. Whether a person is needed is the caller's to judge."""
        local = claim.privacy == "local"
        named = successor.id if successor and (local or successor.privacy != "local") else None
        ending = event("supersede" if named else "retract", claim=claim.id, successor=named, at=at or now(), **remark)
        self.draft.add(ending, local=local)

    @cached_property
    def author(self) -> str | None:
        """Asking git costs a process, so its answer is kept until its settings change."""
        root, db = self.session.place.root, self.session.db
        if database.get(db, "author's settings") != (settings := git.settings_stamp(root)):
            database.put(db, "author", self.session.scanner.mask(git.user_name(root) or ""))
            database.put(db, "author's settings", settings)
        return str(database.get(db, "author")) or None

    @cached_property
    def branch(self) -> str | None:
        name = git.branch(self.session.place.root)
        return name and self.session.scanner.scrub(name[:60])
