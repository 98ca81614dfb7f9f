"""The command that briefs another tool."""

import re
from pathlib import Path
from typing import Any

import click

from zeref.cli.app import COUNT, App, command, one_of, say
from zeref.model.errors import InputError
from zeref.views.render.lines import counted

_A_HANDOFF = rb"(?m)^(?:#+ Handoff|<handoff>)\r?$"


@command
@click.argument("target", type=one_of("codex", "claude", "cursor", "github", "human"))
@click.option("--include-private", is_flag=True, help="Also hand over private claims. Local ones never go.")
@click.option("--max-tokens", type=COUNT, help="The budget for the whole brief. Default: 2000.")
@click.option("--about", metavar="QUERY", help="Keep to one task, with the constraints and where the work stands.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Write it to this file instead.")
def handoff(app: App, target: str, output: Path | None, **options: Any) -> None:
    """Print a scrubbed brief for another tool or a person.

    For example: zeref handoff codex --include-private
    """
    if output and output.is_file() and (old := output.read_bytes()[:200]) and not re.search(_A_HANDOFF, old):
        raise InputError(f"{output} exists, and is no handoff.", "Name another file, or delete that one first.")
    brief = app.memory.handoff(target, **options)
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(brief.markdown.encode())
        say(f"Wrote {output}.")
    app.show(brief, "" if output else brief.markdown)
    if brief.withheld:
        withheld = counted(brief.withheld, "private claim")
        say(f"Withheld {withheld}. To include private claims: zeref handoff {target} --include-private")
