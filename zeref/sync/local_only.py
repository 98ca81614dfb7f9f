"""Entering and leaving `local-only` mode, in which the views show claims that must not reach git.

The memory's own `.gitignore` is tracked, so a checkout of another branch takes it away while the pages stay. They are
therefore also hidden by files that no checkout touches, until a command outside the mode has rendered them again.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from zeref.model.claims import LIVE
from zeref.model.errors import ZerefError
from zeref.project import git
from zeref.project.config import Config
from zeref.project.files import write_atomic
from zeref.project.locate import Place
from zeref.store.store import Store

if TYPE_CHECKING:
    from pathlib import Path

    from zeref.write.writer import Writer

_FOLDERS = ("archive", "views")
_NOTE = "# Zeref wrote this in local-only mode, and deletes it afterwards."


def must_hide_views(place: Place, config: Config) -> bool:
    return config.privacy == "local-only" and _marker(place) != _ignore_all(place)


def was_left(place: Place, config: Config) -> bool:
    return config.privacy != "local-only" and _marker(place).startswith(_NOTE)


def was_left_on_this_branch(place: Place, config: Config) -> bool:
    """What was decided on another branch stays there, as it would in any mode."""
    return was_left(place, config) and _marker(place) == _ignore_all(place)


def hide_views(place: Place) -> None:
    from zeref.project import block
    from zeref.project.setup import PAGES

    if excluded := _exclusion(place):
        path, markers, folder = excluded
        with suppress(OSError):  # A sandbox may forbid writing in git's directory.
            block.put(path, "\n".join(f"/{folder}/{page}" for page in PAGES), markers)
    for name in _FOLDERS:
        write_atomic(place.folder / name / ".gitignore", _ignore_all(place).encode())


def unhide_views(place: Place) -> None:
    from zeref.project import block

    if excluded := _exclusion(place):
        path, markers, _ = excluded
        with suppress(OSError):
            block.remove(path, markers)
    for name in _FOLDERS:
        (place.folder / name / ".gitignore").unlink(missing_ok=True)


def refuse_tracked_views(place: Place) -> None:
    from zeref.project.setup import VIEWS

    tracked = git.run(place.folder, "ls-files", "--", *VIEWS) or b""
    if names := sorted({line.partition("/")[0] for line in tracked.decode(errors="replace").splitlines()}):
        paths = " ".join(f"{place.folder.name}/{name}" for name in names)
        raise ZerefError("The mode is local-only, but git tracks the views.", f"Run: git rm -r --cached {paths}")


def carry_out(store: Store, writer: "Writer") -> None:
    """Keep ended, or private, the tracked claims that were made so in the mode. No reason or successor is shared."""
    from zeref.model.fold import fold_claim

    unshared = sorted(store.everything.events.unshared(), key=lambda placed: placed.position)
    positions = {placed.position for placed in unshared}
    last_author: dict[str, str | None] = {}
    for placed in unshared:
        last_author |= dict.fromkeys(placed.event.named_claims(), getattr(placed.event, "by", None))
    for claim in store.shared.in_order(last_author):
        history = store.everything.events.history(claim.id)
        in_the_mode = [one._replace(local=False) if one.position in positions else one for one in history]
        folded = fold_claim(claim.id, in_the_mode)
        if folded is None:
            continue
        if claim.privacy == "public" and folded.fields.privacy == "private":
            writer.carry_out_of_local_only(claim, last_author[claim.id], ended=False)
        if claim.status in LIVE and folded.status not in LIVE:
            writer.carry_out_of_local_only(claim, last_author[claim.id], ended=True)


def _marker(place: Place) -> str:
    """The last file that `hide_views` writes, or nothing."""
    try:
        with open(f"{place.folder_text}/{_FOLDERS[-1]}/.gitignore", encoding="utf-8", errors="replace") as file:
            return file.read(1000)
    except OSError:
        return ""


def _ignore_all(place: Place) -> str:
    return f"{_NOTE}\n# The branch was: {git.branch(place.root)}\n*\n"


def _exclusion(place: Place) -> tuple["Path", tuple[str, str], str] | None:
    """Git's own untracked list of ignored files, the markers of this memory's block in it, and the memory's path."""
    repository = git.repository(place.root)
    if not repository:
        return None
    folder = place.folder.relative_to(repository.top).as_posix()
    return repository.common / "info" / "exclude", (f"# zeref:begin {folder}/", f"# zeref:end {folder}/"), folder
