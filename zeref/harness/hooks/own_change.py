"""The review that the stop hook gives an agent of its own change."""

from datetime import UTC, datetime
from pathlib import Path

from zeref.evidence.withdrawn import lines_of_source
from zeref.harness.hooks.enforcement import stated
from zeref.harness.hooks.turn import Turn
from zeref.model.claims import KINDS
from zeref.model.times import stamp
from zeref.project import git
from zeref.reports import review
from zeref.rules import git_changes
from zeref.rules.changes import FileChange
from zeref.rules.checks import checks_in
from zeref.rules.judge import Judge, what_breaks_it
from zeref.sync.session import Session
from zeref.views.render.lines import claim_line, counted, plain

_LISTED = 8
_MOST_WRITTEN = 200
_STALE = (
    "Your change made these claims stale. If one still holds, run `zeref confirm ID`. "
    "If not, remember what is true now, with supersedes."
)
_STALE_IN_A_FILE = (
    "Your change made these imported claims stale. See that the line which each cites says what is true now, "
    "then run `zeref import`."
)
_MEND = "Mend this before you finish, or tell the user why you cannot. This is the only review."


def told(session: Session, turn: Turn) -> str:
    """Its own change is what differs in the files that were written during its turn. Nothing, if that is clean."""
    root, state = session.place.root, session.state
    if git.repository(root) is None:
        return ""
    base = git_changes.base_of_work_since(root, turn.began)
    every_change = git_changes.changes_since(root, base, staged=False)
    outside = review.outside_the_memory(every_change, session.place.folder.name)
    own = {change.path: change for change in outside if _is_own(root, change, turn)}
    if not own:
        return ""
    found = {path: blob for path in own if (blob := turn.as_found(path))}
    changes = own | {path: git_changes.since_version(root, path, blob) for path, blob in found.items()}
    active = [check for check in checks_in(state) if check.active]
    broken = [
        f"- {plain(session.scanner.mask(f'{one.file}:{one.line} {what_breaks_it(one)}'))}\n  Rule {stated(one.check)}"
        for one in Judge(active).files(changes.values())
    ]
    earlier = [change.old_path or change.path for change in outside if change.path not in own]
    at_the_start = git_changes.tree_with(root, base, earlier, found)
    began = stamp(datetime.fromtimestamp(turn.began, UTC))
    written = [claim.id for claim in state.newest(KINDS, _MOST_WRITTEN) if claim.at > began]
    made_stale = review.made_stale(state, session.staleness, at_the_start, written)
    stale = [claim for claim in made_stale if not claim.disputed]  # A disputed one waits for a person already.
    imported = [claim for claim in stale if lines_of_source(claim, state.source_of(claim.id))]
    remembered = [claim for claim in stale if claim not in imported]
    parts = [
        *_listed("Your change breaks the project's rules:", broken),
        *_listed(_STALE, list(map(claim_line, remembered))),
        *_listed(_STALE_IN_A_FILE, list(map(claim_line, imported))),
    ]
    return "\n".join([*parts, _MEND]) if parts else ""


def _listed(heading: str, entries: list[str]) -> list[str]:
    more = [f"{counted(len(entries) - _LISTED, 'more')}: see `zeref review`."] if entries[_LISTED:] else []
    return [heading, *entries[:_LISTED], *more] if entries else []


def _is_own(root: Path, change: FileChange, turn: Turn) -> bool:
    path = root / change.path
    if not path.exists():
        return turn.may_have_deleted and _may_have_gone(path, turn)
    if path.stat().st_mtime >= turn.began:
        return True
    return bool(change.old_path and _was_moved(root / change.old_path, path, turn))


def _was_moved(old: Path, new: Path, turn: Turn) -> bool:
    """A rename changes the status time of the file or folder that moved. So does a new file in that folder."""
    may_have_moved = {new, *new.parents} - set(old.parents)
    return _may_have_gone(old, turn) and any(one.stat().st_ctime >= turn.began for one in may_have_moved)


def _may_have_gone(path: Path, turn: Turn) -> bool:
    """Whether the nearest folder that is left above a path has gained or lost an entry during the turn."""
    folder = next(parent for parent in path.parents if parent.exists())
    return folder.stat().st_mtime >= turn.began
