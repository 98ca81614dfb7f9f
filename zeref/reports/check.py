"""`check`: the faults of a memory, found in a state that was built from its files alone."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from zeref.evidence.staleness import Staleness
from zeref.guards.privacy import Scanner
from zeref.model.claims import KINDS, Json
from zeref.project import git
from zeref.project.config import Config
from zeref.project.locate import Place
from zeref.project.setup import UNTRACKED
from zeref.reports import listings
from zeref.store.queries import State
from zeref.store.store import Store
from zeref.sync import loading, untracked
from zeref.text.encoding import decode
from zeref.views import debris, formatting
from zeref.views.files import Publisher
from zeref.views.parse import read_marks
from zeref.views.render import catalog, conflicts
from zeref.views.render.conflicts import Ballot
from zeref.views.render.lines import unspaced

ALWAYS_FATAL = ("history", "credentials", "views")


class Fault(NamedTuple):
    kind: str
    message: str


def report(store: Store, faults: Iterable[Fault], fail_on: Collection[str]) -> Json:
    findings = [fault._asdict() | {"fatal": fault.kind in (*ALWAYS_FATAL, *fail_on)} for fault in faults]
    return {
        "ok": not any(finding["fatal"] for finding in findings),
        "files": store.files.count(),
        "claims": store.shared.count(KINDS),
        "findings": findings,
    }


def in_history(store: Store, folder: Path) -> Iterator[Fault]:
    for fault in loading.faults(store):
        yield Fault("history", fault)
    for parent in store.files.missing_parents():
        yield Fault(
            "gaps", f"A write follows {parent}, which is not here. A cherry-pick or a revert leaves such a gap."
        )
    if _has_views_without_history(folder):
        yield Fault("gaps", f"Git has the views, but not all of their history. Run: git add {folder.name}")


def credentials(store: Store, folder: Path, scanner: Scanner, publisher: Publisher) -> Iterator[Fault]:
    """In the history they were found as it was read. Every other file that git would take is searched here.

    A view escapes a claim's text and joins its lines, which can make a placeholder look like a value. So a line that
    the history renders is not judged a second time.
    """
    for claim_id in store.pending.exposed():
        remedy = f"Revoke it, then run `zeref purge {claim_id}`."
        yield Fault("credentials", f"The history of {claim_id} holds a credential. {remedy}")
    already_read = {f"{name}.jsonl" for name in store.files.sound_hashes()}
    views = set(catalog.every_path(store.shared))
    for path in _shared_files(folder):
        if path.name in already_read or path.is_symlink():
            continue
        text, name = decode(path.read_bytes()) or "", path.relative_to(folder).as_posix()
        for found in scanner.credentials(text):
            line = text.count("\n", 0, found.start) + 1
            rendered = publisher.render(name, {}) if name in views else None
            if unspaced(text.split("\n")[line - 1]) not in unspaced(decode(rendered or b"") or ""):
                yield Fault("credentials", f"{path}:{line} holds a credential ({found.kind}). Revoke and remove it.")


def in_views(state: State, publisher: Publisher, config: Config) -> Iterator[Fault]:
    if config.views == "ignored" or config.privacy == "local-only":
        return
    for path in sorted({*catalog.every_path(state), *publisher.present()}):
        data = publisher.on_disk(path)
        ballots = _undecided(state, data) if path == conflicts.PATH and data else {}
        if formatting.is_same_page(data, publisher.render(path, ballots)):
            continue
        only_lags = config.views == "default-branch" and _has_no_edits(data)
        if publisher.is_ours(path, data) and not only_lags:
            yield Fault("views", f"{path} is out of date, or has edits. Run `zeref sync`, and commit the result.")


def in_claims(state: State, staleness: Staleness) -> Iterator[Fault]:
    for conflict in state.conflicts():
        yield Fault("conflicts", f"Conflict {conflict.id} is open: {conflict.reason}")
    for claim in listings.claims(state, staleness, listings.Filter(stale=True)).claims:
        yield Fault("stale", f"{claim.id} is stale. `zeref show {claim.id}` says why.")


def _has_no_edits(page: bytes | None) -> bool:
    return all(map(debris.is_generated, (decode(page or b"") or "").split("\n")))


def _has_views_without_history(folder: Path) -> bool:
    """`git commit -a` takes the changed views, and not the new history files that they come from."""
    if not untracked.history_files(Place(folder)):
        return False
    tracks_views = bool(git.run(folder, "ls-files", "--", "index.md"))
    return tracks_views and git.run(folder, "diff", "--quiet", "--", ".") == b""


def _shared_files(memory_folder: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(memory_folder):
        if Path(folder) == memory_folder:
            subfolders[:] = [name for name in subfolders if f"{name}/" not in UNTRACKED]
        yield from (Path(folder, name) for name in sorted(names))


def _undecided(state: State, page: bytes) -> dict[str, Ballot]:
    """Marks that stay on the page, such as a reason with no tick yet."""
    ballots = read_marks(conflicts.PATH, decode(page) or "", state).ballots
    return {conflict_id: ballot for conflict_id, ballot in ballots.items() if len(ballot.keeps) != 1}
