"""The review that the stop hook gives an agent of its own change."""

from datetime import datetime
from pathlib import Path

from zeref.harness.hooks.enforcement import stated
from zeref.project import git
from zeref.reports import review
from zeref.rules import git_changes
from zeref.rules.checks import check_of
from zeref.rules.judge import Judge, what_breaks_it
from zeref.sync.session import Session
from zeref.views.render.lines import claim_line, counted, plain

_LISTED = 8
_MEND = "Mend this before you finish, or tell the user why you cannot. This is the only review."


def told(session: Session, began: str) -> str:
    """Its own change is what differs in the files that were written since `began`. Nothing, if that is clean."""
    root, state = session.place.root, session.state
    if git.repository(root) is None:
        return ""
    base = git_changes.last_commit_before(root, began)
    every_change = git_changes.changes_since(root, base, staged=False)
    since = datetime.fromisoformat(began).timestamp()
    outside = review.outside_the_memory(every_change, session.place.folder.name)
    changes = [change for change in outside if _last_touched(root / change.path) >= since]
    if not changes:
        return ""
    active = [check_of(claim) for claim in state.with_rules() if claim.rule and claim.rule.active]
    broken = [
        f"- {plain(session.scanner.mask(f'{one.file}:{one.line} {what_breaks_it(one)}'))}\n  Rule {stated(one.check)}"
        for one in Judge(active).files(changes)
    ]
    stale = [claim_line(claim) for claim in review.made_stale(state, session.staleness, base)]
    ask = "If one still holds, run `zeref confirm ID`. If not, remember what is true now, with supersedes."
    parts = [
        *_listed("Your change breaks the project's rules:", broken),
        *_listed(f"Your change made these claims stale. {ask}", stale),
    ]
    return "\n".join([*parts, _MEND]) if parts else ""


def _listed(heading: str, entries: list[str]) -> list[str]:
    more = [f"{counted(len(entries) - _LISTED, 'more')}: see `zeref review`."] if entries[_LISTED:] else []
    return [heading, *entries[:_LISTED], *more] if entries else []


def _last_touched(path: Path) -> float:
    """For a file that is gone, that is when its folder last changed."""
    return next(one for one in (path, *path.parents) if one.exists()).stat().st_mtime
