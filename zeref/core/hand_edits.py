"""What people write in the views: a tick is a ruling, a line is a proposal, and nothing vanishes."""

from collections.abc import Mapping

from zeref.core import inbox, rulings
from zeref.core.session import Session
from zeref.core.writing import Writer, writing
from zeref.model.claims import Json
from zeref.model.errors import RefusedError
from zeref.model.results import WriteResult
from zeref.text.encoding import decode
from zeref.views import conflicts, debris
from zeref.views.conflicts import Ballot
from zeref.views.edits import Edit, read_marks

MAX_PAGE_BYTES = 4_000_000
MAX_EDITS = 200


def take(session: Session, pages: Mapping[str, bytes]) -> dict[str, Ballot]:
    """Returns the ballots that decided nothing, which stay on the page."""
    undecided: dict[str, Ballot] = {}
    outcomes: list[tuple[str, str, WriteResult]] = []
    with writing(session) as writer:
        for path, data in pages.items():
            text = decode(data) or data.decode(errors="replace")
            marks = read_marks(path, debris.MERGE_MARKER.sub("", text[:MAX_PAGE_BYTES]), session.shared)
            if len(text) > MAX_PAGE_BYTES or len(marks.edits) > MAX_EDITS:
                outcomes.append((path, text, _refusal("That is a document, not an edit. Use `zeref import`.")))
                continue
            outcomes += [(path, _as_note(edit), inbox.offer(writer, _fields(edit))) for edit in marks.edits]
            for conflict_id, ballot in marks.ballots.items():
                if not session.shared.value("SELECT open FROM conflicts WHERE id = ? AND NOT local", conflict_id):
                    marks.other += _too_late(session, conflict_id, ballot)
                elif not _rule(writer, conflict_id, ballot):
                    undecided[conflict_id] = ballot._replace(reason=session.scanner.mask(ballot.reason))
            if marks.other:
                outcomes.append((path, "\n\n".join(marks.other), _refusal("It is neither a claim nor a ruling.")))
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
        rulings.resolve(writer, conflict_id, keep, writer.author or conflicts.PATH, ballot.reason)
    except RefusedError as error:
        notify(f"The tick on conflict {conflict_id} was not applied: {error}")
        return False
    notify(f"Ruled on conflict {conflict_id}, as ticked: keep {keep}.")
    return True


def _too_late(session: Session, conflict_id: str, ballot: Ballot) -> list[str]:
    """A ballot on a closed conflict is worth keeping unless it is the very ruling that closed it."""
    incoming = session.shared.value("SELECT incoming FROM conflicts WHERE id = ?", conflict_id)
    ruled = {item["keep"] for item in session.shared.events_of(incoming) if item["type"] == "ruling"}
    if ballot.keeps and ballot.keeps <= ruled:
        return []
    return [
        f"Conflict {conflict_id} is not open. Marked on it: keep {', '.join(sorted(ballot.keeps))}. {ballot.reason}"
    ]


def _fields(edit: Edit) -> Json:
    fields: Json = {"text": edit.text, "why": edit.why, "kind": edit.kind, "topic": edit.topic}
    if (old := edit.changes) is None:
        return fields | {"grade": "inferred" if edit.kind == "fact" else None}
    fields |= {name: getattr(old, name) for name in ("owner", "severity", "expires", "privacy")}
    fields |= {
        "evidence": [item.ref for item in old.evidence],
        "grade": "inferred" if old.grade == "inferred" else None,
    }
    only_adds_a_reason = edit.text == old.text and not old.why and old.binding
    return fields | {"supersedes": old.id if old.status == "current" and not only_adds_a_reason else None}


def _as_note(edit: Edit) -> str:
    return f"---\nkind: {edit.kind}\n---\n{edit.text}" + (f" Why: {edit.why}" if edit.why else "")


def _refusal(reason: str) -> WriteResult:
    return WriteResult(outcome="refused", reason=reason)
