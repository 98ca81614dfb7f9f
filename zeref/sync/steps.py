"""What happens under the lock before and after any work: catch up, purge, review, take in, and render."""

from functools import partial

from zeref.history.changes import Survey, survey
from zeref.model.claims import Json
from zeref.model.errors import ZerefError
from zeref.model.events import FREE_TEXT
from zeref.project import git
from zeref.project.files import untracked_folder
from zeref.store import database
from zeref.sync import freshness
from zeref.sync.session import Session
from zeref.views.render import catalog
from zeref.views.render.conflicts import Ballot

_REBUILD_CACHE_KIB = 64_000


def load(session: Session) -> bool:
    """Make the state that of the history. True if it had to be built from nothing."""
    if not freshness.is_built(session):
        build(session)
        return True
    if (found := survey(session.db, session.roots)).stamps or found.arrived:
        catch_up(session, found)
    return False


def build(session: Session) -> None:
    from zeref.store import search_index as index

    _refuse_tracked_views(session)
    for folder in (session.place.state, session.place.inbound.parent) if session.on_disk else ():
        untracked_folder(folder)
    database.reset(session.db, index.SCHEMA)
    session.db.execute(f"PRAGMA cache_size = -{_REBUILD_CACHE_KIB}")
    catch_up(session, survey(session.db, session.roots))
    with database.transaction(session.db):
        for key, value in (("sweep", True), ("new settings", True), ("fingerprint", freshness.fingerprint(session))):
            database.put(session.db, key, value)


def catch_up(session: Session, found: Survey) -> None:
    with database.transaction(session.db):
        progress = partial(session.options.progress, "Reading the history")
        session.ledger.catch_up(found, partial(_masked, session), progress)


def settle(session: Session, *, fresh: bool = False, sweep: bool = False) -> None:
    """Do all that is owed. Each step notes in the state that it is done, so a crash only postpones the rest."""
    if database.get(session.db, "purged"):
        from zeref.write import purge as purging

        if purging.erase(session) or not fresh:
            build(session)  # The search index and free pages keep words that have been deleted.
        database.put(session.db, "purged", False)
    if database.get(session.db, "new settings"):
        from zeref.project.setup import keep_ignores

        keep_ignores(session.place, session.config)
        session.place.inbound.mkdir(parents=True, exist_ok=True)
        database.put(session.db, "new settings", False)
    if exposed := database.get(session.db, "exposed"):
        if ids := [claim_id for claim_id in dict.fromkeys(exposed.split()) if session.everything.get(claim_id)]:
            remedy = "Revoke it, then run `zeref purge ID`."
            session.notify(f"The history of {', '.join(ids[:5])} holds a credential, masked in every read. {remedy}")
        database.put(session.db, "exposed", "")
    review(session)
    if paths := freshness.inbox_files(session):
        from zeref.sync import inbox

        inbox.take_files(session, paths)
    _refresh_views(session, asked=sweep)


def review(session: Session) -> None:
    if session.shared.value("SELECT 1 FROM unreviewed"):
        from zeref.sync import merges as reviewing

        reviewing.review(session)


def _refresh_views(session: Session, *, asked: bool) -> None:
    """No page is overwritten before what a person wrote on it is taken in, which may itself change other pages."""
    publisher, read = session.publisher, dict[str, bytes]()
    sweep = asked or publisher.must_sweep()
    ballots: dict[str, Ballot] = {}
    while True:
        review(session)
        due = publisher.due(sweep=sweep)
        foreign = {path: data for path in sorted(due) if (data := publisher.foreign(path)) and read.get(path) != data}
        read |= foreign
        stashed = {path for path, data in read.items() if not asked and _is_stashed(session, path, data)}
        edited = {
            path: data
            for path, data in foreign.items()
            if path not in stashed and not _only_debris(session, path, data)
        }
        if not edited:
            break
        from zeref.sync import hand_edits

        ballots = hand_edits.take(session, edited) or ballots
    if due or sweep:
        publisher.publish(due - stashed, ballots)


def _is_stashed(session: Session, path: str, data: bytes) -> bool:
    """A plain stash takes a page and leaves its history. Writing the page again would make `stash pop` fail."""
    show = partial(git.run, session.place.folder, "show")
    if not git.has_stash(session.place.root) or show(f"stash^:./{path}") != data:
        return False
    return show(f"stash:./{path}") == session.publisher.render(path)


def _only_debris(session: Session, path: str, data: bytes) -> bool:
    """After a pull this is the usual case, and it needs no Markdown parser."""
    from zeref.views import debris

    current = set((session.publisher.render(path) or b"").split(b"\n"))
    lines = [line.decode(errors="replace") for line in data.split(b"\n") if line not in current]
    if not lines and not session.publisher.is_owed(path) and (gone := debris.claims_missing(current, data)):
        session.notify(f"Put {gone[0]} back in {path}: deleting a line ends no claim. Use `zeref retract {gone[0]}`.")
    return all(map(debris.is_generated, lines))


def _masked(session: Session, item: Json) -> Json:
    """Events that arrive by git have passed no guard on this clone."""
    texts = {name: item[name] for name in FREE_TEXT if name in item}
    evidence = item.get("evidence", ())
    if not session.scanner.credentials("\n".join([*texts.values(), *(one["ref"] for one in evidence)])):
        return item
    masked = item | {name: session.scanner.mask(text) for name, text in texts.items()}
    if evidence:
        masked["evidence"] = [one | {"ref": session.scanner.mask(one["ref"])} for one in evidence]
    return item if masked == item else masked


def _refuse_tracked_views(session: Session) -> None:
    """In `local-only` mode the views show claims that must not reach git."""
    if session.on_disk and session.config.privacy == "local-only":
        tracked = git.run(session.place.folder, "ls-files", "--", *catalog.TOP, "views", "archive") or b""
        if names := sorted({line.partition("/")[0] for line in tracked.decode(errors="replace").splitlines()}):
            paths = " ".join(f"{session.place.folder.name}/{name}" for name in names)
            raise ZerefError("The mode is local-only, but git tracks the views.", f"Run: git rm -r --cached {paths}")
