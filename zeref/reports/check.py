"""`check`: verify the memory from its files alone, trusting no cache and changing no tracked file."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zeref.history.locations import TRACKED
from zeref.model.claims import KINDS, Json
from zeref.model.errors import ZerefError
from zeref.project import git
from zeref.project.setup import UNTRACKED
from zeref.reports import status as reading
from zeref.store import database
from zeref.sync import access, freshness
from zeref.sync import steps as upkeep
from zeref.sync.session import Options, Session
from zeref.text.encoding import decode
from zeref.views.parse import read_marks
from zeref.views.render import catalog, conflicts
from zeref.views.render.conflicts import Ballot

ALWAYS_FATAL = ("history", "credentials", "views")


class Finding(NamedTuple):
    kind: str
    message: str


def check(options: Options, fail_on: Collection[str]) -> Json:
    def work(session: Session) -> Json:
        found = [
            *(Finding("history", fault) for fault in freshness.faults(session)),
            *_gaps(session),
            *_left_behind(session),
            *_credentials(session),
            *_views(session),
        ]
        upkeep.review(session)  # In memory, so that CI sees what a merge has brought before any command has run.
        for conflict in session.shared.conflicts():
            found.append(Finding("conflicts", f"Conflict {conflict.id} is open: {conflict.reason}"))
        for claim in reading.claims(session, "current", None, None, stale=True)[0]:
            found.append(Finding("stale", f"{claim.id} is stale. `zeref show {claim.id}` says why."))
        findings = [one._asdict() | {"fatal": one.kind in (*ALWAYS_FATAL, *fail_on)} for one in found]
        counts = {"files": session.shared.value("SELECT count(*) FROM files"), "claims": session.shared.count(KINDS)}
        damaged.update(session.shared.column("SELECT hash FROM files WHERE fault IS NOT NULL"))
        return {"ok": not any(finding["fatal"] for finding in findings), **counts, "findings": findings}

    damaged: set[str] = set()
    with access.holding_still(options):
        report = access.in_memory(options._replace(include_local=False, notify=lambda message: None), work)
    if damaged:
        with suppress(ZerefError):
            access.write(options, lambda session: _set_aside(session, damaged), "untouched")
    return report


def _set_aside(session: Session, damaged: Collection[str]) -> None:
    """Damage in place does not show in a folder's timestamp. With its stamp cleared, a file is read again."""
    with database.transaction(session.db):
        sql = "UPDATE files SET fault = 'is damaged', stamp = NULL WHERE hash = ?"
        session.db.executemany(sql, [(name,) for name in damaged])


def _gaps(session: Session) -> Iterator[Finding]:
    sql = f"""SELECT DISTINCT parent FROM parents JOIN files ON n = file
              WHERE folder LIKE '{TRACKED}/%' AND NOT EXISTS (SELECT 1 FROM files WHERE identity = parent)"""
    for parent in session.shared.column(sql):
        yield Finding(
            "gaps", f"A write follows {parent}, which is not here. A cherry-pick or a revert leaves such a gap."
        )


def _left_behind(session: Session) -> Iterator[Finding]:
    """`git commit -a` takes the changed views, and not the new history files that they come from."""
    folder = session.place.folder
    untracked = git.run(folder, "ls-files", "--others", "--exclude-standard", "--", TRACKED)
    if (
        untracked
        and git.run(folder, "ls-files", "--", "index.md")
        and git.run(folder, "diff", "--quiet", "--", ".") == b""
    ):
        yield Finding("gaps", f"Git has the views, but not all of their history. Run: git add {folder.name}")


def _credentials(session: Session) -> Iterator[Finding]:
    """In the history they were found as it was read. Every other file that git would take is searched here."""
    for claim_id in dict.fromkeys((database.get(session.db, "exposed") or "").split()):
        remedy = f"Revoke it, then run `zeref purge {claim_id}`."
        yield Finding("credentials", f"The history of {claim_id} holds a credential. {remedy}")
    read = set(session.shared.column("SELECT hash || '.jsonl' FROM files WHERE fault IS NULL"))
    for folder, subfolders, names in os.walk(session.place.folder):
        if Path(folder) == session.place.folder:
            subfolders[:] = [name for name in subfolders if f"{name}/" not in UNTRACKED]
        for path in (Path(folder, name) for name in sorted(names) if name not in read):
            text = "" if path.is_symlink() else decode(path.read_bytes()) or ""
            for found in session.scanner.credentials(text):
                line = text.count("\n", 0, found.start) + 1
                yield Finding("credentials", f"{path}:{line} holds a credential ({found.kind}). Revoke and remove it.")


def _views(session: Session) -> Iterator[Finding]:
    if session.config.views == "ignored" or session.config.privacy == "local-only":
        return
    publisher = session.publisher
    for path in sorted({*catalog.every_path(session.shared), *publisher.present()}):
        data = publisher.on_disk(path)
        ballots = _undecided(session, data) if path == conflicts.PATH and data else {}
        if (data and data.replace(b"\r\n", b"\n")) != publisher.render(path, ballots) and publisher.is_ours(path, data):
            yield Finding("views", f"{path} is out of date, or has edits. Run `zeref sync`, and commit the result.")


def _undecided(session: Session, page: bytes) -> dict[str, Ballot]:
    """Marks that stay on the page, such as a reason with no tick yet."""
    ballots = read_marks(conflicts.PATH, decode(page) or "", session.shared).ballots
    return {conflict_id: ballot for conflict_id, ballot in ballots.items() if len(ballot.keeps) != 1}
