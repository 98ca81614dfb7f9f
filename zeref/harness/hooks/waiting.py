"""What a hook cannot take in, since it runs no step. The agent is told once, so that it runs a command which does."""

import zlib

from zeref.harness.hooks.session_state import Marks
from zeref.project import git
from zeref.sync.session import Session

_PAGE_BYTES = 1_000_000
_LOOKED_AT = 200
_TICKED = "A box is ticked in CONFLICTS.md, but the ruling is not recorded yet. Run `zeref status`, which records it."
_MERGED = (
    "Claims have come together in a merge, and may contradict each other. Run `zeref status`, which compares them."
)


def notices(session: Session, seen: Marks) -> list[str]:
    """In the middle of a merge no read would take anything in, so nothing is said."""
    due = {mark: text for mark, text in [(_tick_mark(session), _TICKED), (_merge_mark(session), _MERGED)] if mark}
    if not due or git.is_midway(session.place.root):
        return []
    new = seen.claim(due)
    return [text for mark, text in due.items() if mark in new]


def _tick_mark(session: Session) -> str:
    if not session.store.shared.count_conflicts():
        return ""
    path = session.place.folder / "CONFLICTS.md"
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        page = file.read(_PAGE_BYTES)
    from zeref.views.parse import has_a_ruling

    return f"ticked:{zlib.crc32(page):08x}" if has_a_ruling(page, session.store.shared) else ""


def _merge_mark(session: Session) -> str:
    """Only binding claims can contradict each other."""
    ids = session.store.pending.uncompared(local=False)[:_LOOKED_AT]
    claims = session.store.shared.in_order(ids) if ids else []
    return next((f"merged:{claim.id}" for claim in claims if claim.binding and claim.status == "current"), "")
