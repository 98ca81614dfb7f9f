"""What people write in the views: a tick is a ruling, a line is a proposal, and nothing vanishes."""

from collections.abc import Mapping
from typing import NamedTuple

from zeref.evidence.staleness import Staleness
from zeref.model import bans
from zeref.model.claims import LIVE, Json
from zeref.model.errors import RefusedError
from zeref.model.events import Purged
from zeref.model.ids import derived
from zeref.model.requests import Proposal
from zeref.model.results import WriteResult
from zeref.project import git
from zeref.store.pending import Task
from zeref.store.store import Store
from zeref.sync.inbox import Inbox, Writing, offer
from zeref.text.encoding import decode
from zeref.views.parse import Edit, page_text, read_marks
from zeref.views.render import conflicts
from zeref.views.render.conflicts import Ballot
from zeref.write.recording import Origin
from zeref.write.writer import Writer

MAX_PAGE_BYTES = 4_000_000
MAX_EDITS = 200
_NEITHER = (
    "It is not a new claim, a new text or reason for a current one, or a ruling. See `zeref --help` for the rest."
)


class _Outcome(NamedTuple):
    path: str
    text: str
    """What to keep in the inbox if it was not taken."""
    result: WriteResult


class HandEdits:
    def __init__(self, store: Store, staleness: Staleness, inbox: Inbox) -> None:
        self._store = store
        self._state = store.shared
        self._staleness = staleness
        self._inbox = inbox
        self._folder = inbox.place.folder
        self._notify = inbox.notify
        self._outcomes: list[_Outcome] = []
        self._undecided: dict[str, Ballot] = {}

    def take(self, pages: Mapping[str, bytes], writing: Writing) -> dict[str, Ballot]:
        """One write for all the pages. Returns the ballots that decided nothing."""
        with writing() as writer:
            for path, data in pages.items():
                self._take_page(writer, path, page_text(data))
        for path, text, result in self._outcomes:
            if result.claim:
                self._inbox.report(path, result)
            else:
                self._inbox.keep(path, text, result)
        return self._undecided

    def _take_page(self, writer: Writer, path: str, text: str) -> None:
        marks = read_marks(path, text[:MAX_PAGE_BYTES], self._state)
        if len(text) > MAX_PAGE_BYTES or len(marks.edits) > MAX_EDITS:
            refusal = _refusal("That is a document, not an edit. Use `zeref import`.")
            self._outcomes.append(_Outcome(path, text, refusal))
            return
        for edit in marks.edits:
            if result := self._offer(writer, path, edit):
                self._outcomes.append(_Outcome(path, _as_note(edit), result))
        for conflict_id, ballot in marks.ballots.items():
            conflict = self._state.conflict_row(conflict_id)
            if not (conflict and conflict.open):
                marked = " ".join([*(f"keep {keep}" for keep in sorted(ballot.keeps)), ballot.reason])
                marks.other.append(f"Conflict {conflict_id} is not open. Marked on it: {marked}")
            elif not self._rule(writer, conflict_id, ballot):
                self._undecided[conflict_id] = ballot._replace(reason=self._inbox.scanner.mask(ballot.reason))
        if marks.other:
            self._outcomes.append(_Outcome(path, "\n\n".join(marks.other), _refusal(_NEITHER)))

    def _rule(self, writer: Writer, conflict_id: str, ballot: Ballot) -> bool:
        ticks = len(ballot.keeps)
        if ticks > 1:
            self._notify(f"Conflict {conflict_id} has {ticks} ticks in {conflicts.PATH}. Leave one, and save.")
        if ticks != 1:
            return False
        (keep,) = ballot.keeps
        try:
            writer.resolve(
                conflict_id, keep, self._committer_of_tick() or writer.author or conflicts.PATH, ballot.reason
            )
        except RefusedError as error:
            self._notify(f"The tick on conflict {conflict_id} was not applied: {error}")
            return False
        self._notify(f"Ruled on conflict {conflict_id}, as ticked: keep {keep}.")
        return True

    def _committer_of_tick(self) -> str:
        """A tick that has been committed is its committer's, whoever runs the next command."""
        if git.run(self._folder, "status", "--porcelain", "--", conflicts.PATH) != b"":
            return ""
        ticked_box = r"\[ *[^] ][^]]*\][ *_]*[Kk]eep"
        name = git.run(self._folder, "log", "-1", "--format=%an", f"-G{ticked_box}", "--", conflicts.PATH)
        return (name or b"").decode(errors="replace").strip()

    def _offer(self, writer: Writer, path: str, edit: Edit) -> WriteResult | None:
        """A line has no seal until it is taken in. If it was committed before that, git can bring it back."""
        changed_ids = [edit.changes.id] if edit.changes else []
        typed = derived(f"{edit.text}\n{edit.why}", *changed_ids)
        taken_before = self._state.events.holding_digest(typed)
        if any(isinstance(event, Purged) for event in taken_before):
            self._notify(f"Dropped a line of {path} that was purged before. `zeref remember` would store it anew.")
            return None
        copies = self._state.same_wording(Proposal(edit.text, edit.kind))
        has_ended = bool(copies) and not edit.changes and all(claim.status not in LIVE for claim in copies)
        is_committed = bool(taken_before or has_ended) and self._is_committed(path, edit)
        if has_ended and (is_committed or self._store.pending.has(Task.SWEEP_VIEWS)):
            return _refusal("This claim has ended, and git may have brought its line back.")
        if is_committed:
            self._notify(f"Dropped a line of {path} that was taken in before, and that git had brought back.")
            return None
        return offer(writer, self._fields(edit), Origin(typed=typed))

    def _is_committed(self, path: str, edit: Edit) -> bool:
        page = decode(git.run(self._folder, "show", f"HEAD:./{path}") or b"") or ""
        committed = read_marks(path, page[:MAX_PAGE_BYTES], self._state).edits
        return any((one.text, one.why) == (edit.text, edit.why) for one in committed)

    def _fields(self, edit: Edit) -> Json:
        fields: Json = {"text": edit.text, "why": edit.why, "kind": edit.kind, "topic": edit.topic}
        old = edit.changes
        if old is None:
            return fields | {"grade": "inferred" if edit.kind == "fact" else None}
        fields |= {name: getattr(old, name) for name in ("owner", "severity", "expires", "privacy")}
        fields["applies_to"] = list(old.applies_to)
        ban = bans.lead(old.text, old.context)
        if edit.text == old.text or edit.text.startswith(ban):  # Deleting "Avoid: " takes the line out of its context.
            fields |= {"text": edit.text.removeprefix(ban), "context": old.context}
        fields["evidence"] = [item.ref for item in self._staleness.check(old).evidence]
        fields["grade"] = "inferred" if old.grade == "inferred" else None
        only_adds_a_reason = edit.text == old.text and not old.why and old.binding
        fields["supersedes"] = None if only_adds_a_reason else old.id
        return fields


def _as_note(edit: Edit) -> str:
    return f"---\nkind: {edit.kind}\n---\n{edit.text}" + (f" Why: {edit.why}" if edit.why else "")


def _refusal(reason: str) -> WriteResult:
    return WriteResult(outcome="refused", reason=reason)
