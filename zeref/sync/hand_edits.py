"""What people write in the views: a tick is a ruling, a line is a proposal, and nothing vanishes."""

from collections.abc import Mapping

from zeref.model.claims import LIVE, Json
from zeref.model.errors import RefusedError
from zeref.model.ids import derived
from zeref.model.results import WriteResult
from zeref.project import git
from zeref.store import database
from zeref.sync import inbox
from zeref.sync.session import Session
from zeref.text.encoding import decode
from zeref.views.parse import Edit, read_marks
from zeref.views.render import conflicts
from zeref.views.render.conflicts import Ballot
from zeref.write import claims as rulings
from zeref.write.proposals import same_wording
from zeref.write.writer import Writer, writing

MAX_PAGE_BYTES = 4_000_000
MAX_EDITS = 200
_NEITHER = (
    "It is not a new claim, a new text or reason for a current one, or a ruling. See `zeref --help` for the rest."
)


def take(session: Session, pages: Mapping[str, bytes]) -> dict[str, Ballot]:
    """Returns the ballots that decided nothing, which stay on the page."""
    undecided: dict[str, Ballot] = {}
    outcomes: list[tuple[str, str, WriteResult]] = []
    with writing(session) as writer:
        for path, data in pages.items():
            text = decode(data) or data.decode(errors="replace")
            marks = read_marks(path, text[:MAX_PAGE_BYTES], session.shared)
            if len(text) > MAX_PAGE_BYTES or len(marks.edits) > MAX_EDITS:
                outcomes.append((path, text, _refusal("That is a document, not an edit. Use `zeref import`.")))
                continue
            for edit in marks.edits:
                if result := _offer(writer, path, edit):
                    outcomes.append((path, _as_note(edit), result))
            for conflict_id, ballot in marks.ballots.items():
                if not session.shared.value("SELECT open FROM conflicts WHERE id = ? AND NOT local", conflict_id):
                    marked = " ".join([*(f"keep {keep}" for keep in sorted(ballot.keeps)), ballot.reason])
                    marks.other.append(f"Conflict {conflict_id} is not open. Marked on it: {marked}")
                elif not _rule(writer, conflict_id, ballot):
                    undecided[conflict_id] = ballot._replace(reason=session.scanner.mask(ballot.reason))
            if marks.other:
                outcomes.append((path, "\n\n".join(marks.other), _refusal(_NEITHER)))
    for path, text, result in outcomes:
        if result.claim:
            inbox.report(session, path, result)
        else:
            inbox.keep(session, path, text, result)
    return undecided


def _rule(writer: Writer, conflict_id: str, ballot: Ballot) -> bool:
    notify = writer.session.notify
    if len(ballot.keeps) != 1:
        if ballot.keeps:
            notify(f"Conflict {conflict_id} has {len(ballot.keeps)} ticks in {conflicts.PATH}. Leave one, and save.")
        return False
    (keep,) = ballot.keeps
    try:
        rulings.resolve(writer, conflict_id, keep, _ticked_by(writer), ballot.reason)
    except RefusedError as error:
        notify(f"The tick on conflict {conflict_id} was not applied: {error}")
        return False
    notify(f"Ruled on conflict {conflict_id}, as ticked: keep {keep}.")
    return True


def _ticked_by(writer: Writer) -> str:
    """A tick that has been committed is its committer's, whoever runs the next command."""
    folder, committer = writer.session.place.folder, None
    if git.run(folder, "status", "--porcelain", "--", conflicts.PATH) == b"":
        committer = git.run(folder, "log", "-1", "--format=%an", r"-G\[[^ ]\] keep", "--", conflicts.PATH)
    return (committer or b"").decode(errors="replace").strip() or writer.author or conflicts.PATH


def _offer(writer: Writer, path: str, edit: Edit) -> WriteResult | None:
    """A line has no seal until it is taken in. If it was committed before that, a merge or a rebase can restore it."""
    session, typed = writer.session, derived(f"{edit.text}\n{edit.why}", *([edit.changes.id] if edit.changes else []))
    known = session.shared.column("SELECT type FROM events WHERE NOT local AND instr(body, ?)", typed)
    if "purge" in known:
        session.notify(f"Dropped a line of {path} that was purged before. `zeref remember` would store it anew.")
        return None
    same = same_wording(session.shared, {"kind": edit.kind, "text": edit.text})
    has_ended = bool(same) and not edit.changes and all(claim.status not in LIVE for claim in same)
    committed = (known or has_ended) and _is_committed(session, path, edit)
    if has_ended and (committed or database.get(session.db, "sweep")):
        return _refusal("This claim has ended, and git may have brought its line back.")
    if committed:
        session.notify(f"Dropped a line of {path} that was taken in before, and that git had brought back.")
        return None
    return inbox.offer(writer, _fields(session, edit), typed=typed)


def _is_committed(session: Session, path: str, edit: Edit) -> bool:
    page = decode(git.run(session.place.folder, "show", f"HEAD:./{path}") or b"") or ""
    return any(one[:2] == edit[:2] for one in read_marks(path, page[:MAX_PAGE_BYTES], session.shared).edits)


def _fields(session: Session, edit: Edit) -> Json:
    fields: Json = {"text": edit.text, "why": edit.why, "kind": edit.kind, "topic": edit.topic}
    if (old := edit.changes) is None:
        return fields | {"grade": "inferred" if edit.kind == "fact" else None}
    fields |= {name: getattr(old, name) for name in ("owner", "severity", "expires", "privacy")}
    fields |= {
        "evidence": [item.ref for item in session.check(old).evidence],
        "grade": "inferred" if old.grade == "inferred" else None,
    }
    only_adds_a_reason = edit.text == old.text and not old.why and old.binding
    return fields | {"supersedes": None if only_adds_a_reason else old.id}


def _as_note(edit: Edit) -> str:
    return f"---\nkind: {edit.kind}\n---\n{edit.text}" + (f" Why: {edit.why}" if edit.why else "")


def _refusal(reason: str) -> WriteResult:
    return WriteResult(outcome="refused", reason=reason)
