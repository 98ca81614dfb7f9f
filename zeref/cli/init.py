"""The command that makes a memory."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zeref.cli.app import App, called_as, command, hint, one_of
from zeref.model.errors import InputError
from zeref.project.config import MODES, VIEW_MODES
from zeref.project.locate import Place
from zeref.views.render.lines import counted, plain

if TYPE_CHECKING:
    from zeref.project.setup import Setup

_OFFERED = 8


@command
@click.option("--privacy", type=one_of(*MODES), help="What happens to personal data. Default: abstract.")
@click.option("--views", type=one_of(*VIEW_MODES), help="Whether the Markdown views are in git. Default: committed.")
def init(app: App, privacy: str | None, views: str | None) -> None:
    """Create the memory, and its block in AGENTS.md.

    Safe to repeat. For example: zeref init --views default-branch
    """
    from zeref.project.branches import has_remote
    from zeref.project.locate import is_memory
    from zeref.project.setup import initialize

    start = Path(named) if (named := app.folder or os.environ.get("ZEREF_DIR")) else None
    setup = initialize(start.parent if start and is_memory(start) else start, privacy, views)
    app.folder = str(setup.place.folder)
    lines = setup.changes or [f"{setup.place.folder.name}/ is already set up."]
    if setup.is_new and not views and privacy != "local-only" and has_remote(setup.place.root):
        lines = [*lines, _offer_default_branch_views(app, setup.place)]
    app.memory.sync()
    app.show({"memory": app.folder, "changes": setup.changes}, map(hint, [*lines, *_found(app, setup), *_next_steps()]))


def _offer_default_branch_views(app: App, place: Place) -> str:
    from zeref.project.setup import initialize

    question = "Pull requests can conflict in the Markdown views. Change the views only on the default branch?"
    if app.as_json or not app.consent(question):
        return "So that pull requests do not conflict in the views, run: zeref init --views default-branch"
    initialize(place.root, views="default-branch")
    return "Set views to default-branch."


def _found(app: App, setup: "Setup") -> Iterator[str]:
    from zeref.memory.maintenance import notes_to_import

    place = setup.place
    found = notes_to_import(place)
    if not setup.is_new:
        found = [(path, count, what) for path, count, what in found if _is_left_to_import(app, place.root / path)]
    for path, count, what in found[:_OFFERED]:
        typed = plain(os.path.relpath(place.root / path) if not os.path.isabs(path) else path)
        them = "it" if count == 1 else "them"
        yield f"Found {counted(count, what)} in {typed}. Bring {them} in with: zeref import {shlex.quote(typed)}"
    if found[_OFFERED:]:
        yield f"Found notes in {counted(len(found) - _OFFERED, 'more place')}. See all with: zeref import . --dry-run"


def _is_left_to_import(app: App, path: Path) -> bool:
    try:
        trial = app.memory.import_notes(path, dry_run=True)
    except InputError:  # Such as a folder that git tracks, but that has been deleted.
        return False
    return bool(trial.stored) or not trial.duplicate


def _next_steps() -> Iterator[str]:
    yield "Recommended, to find related claims by meaning too: zeref semantic on"
    if (launcher := Path(called_as().strip('"'))).name == "zeref" and launcher.parent.name:
        yield f'To call it as zeref, put it on PATH: export PATH="{launcher.absolute().parent}:$PATH"'
