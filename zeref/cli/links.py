"""Commands for the other memories that are read beside a project's own."""

from pathlib import Path

import click

from zeref.cli.app import App, command, hint
from zeref.memory.linking import Linking
from zeref.model.claims import Json
from zeref.model.errors import InputError
from zeref.views.render.lines import counted, plain


@command
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--name", help="What its claims show as their origin. Default: its folder's name.")
def link(app: App, path: Path | None, name: str | None) -> None:
    """Read another project's memory beside this one, or list the links.

    It holds for you alone, and is kept outside the repository. For example: zeref link ../handbook --name handbook
    """
    if path:
        made = Linking(app.options).link(path, name)
        claims = counted(made["claims"], "current claim")
        app.show(
            made, f"Linked {made['name']}, with {claims}. Reads, recall and hooks here now show them, to you alone."
        )
    elif name:
        raise InputError("--name needs a PATH.", "Use: zeref link PATH --name NAME")
    else:
        found = Linking(app.options).links()
        app.show(found, map(_line, found) if found else hint("Nothing is linked. To link a project: zeref link PATH"))


def _line(entry: Json) -> str:
    state = entry["fault"] or counted(entry["claims"], "current claim")
    return f"{plain(entry['name']):<12}  {plain(entry['path'])}: {hint(plain(state))}"


@command
@click.argument("name")
def unlink(app: App, name: str) -> None:
    """Stop reading a linked memory.

    For example: zeref unlink handbook
    """
    Linking(app.options).unlink(name)
    app.show({"unlinked": name}, f"Unlinked {plain(name)}.")
