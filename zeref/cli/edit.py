"""The command that changes what a stored claim says, or where it stands."""

from typing import Any

import click

from zeref.cli.app import App, by_option, command, hint, include_local, one_of, personal_option
from zeref.cli.write import EXIT_CODES, conflicts_page, told
from zeref.model.claims import KINDS
from zeref.model.errors import InputError
from zeref.views.render.lines import plain, terminal_line


@command
@click.argument("claim_id", metavar="ID")
@click.option("--text", help="Its new words.")
@click.option("--why", help='Its new reason, in place of the old. "" takes it away.')
@click.option("--topic", help="The page to move it to.")
@click.option("--kind", type=one_of(*KINDS), help="Its new kind.")
@click.option("--applies-to", multiple=True, metavar="GLOB", help='Its new scope; "" is everywhere. May be repeated.')
@click.option("--confirm", is_flag=True, help="For a stale claim: also pin its evidence as it is now.")
@by_option
@include_local
@personal_option
def edit(app: App, claim_id: str, by: str | None, confirm: bool, **options: Any) -> int:
    """Reword a claim, or change its reason, topic, kind or scope.

    New words, a new kind or a new scope give it a new id and, for a binding claim, need a person.

    \b
    zeref edit a41c --text "File names use kebab-case"
    zeref edit a41c --topic naming
    """
    fields = {name: value for name, value in options.items() if value not in (None, ())}
    if not fields:
        raise InputError("Nothing to change was given.", "Add --text, --why, --topic, --kind or --applies-to.")
    question = f"Change {plain(claim_id)}?"
    result = app.as_person(by, question, lambda name: app.memory.edit(claim_id, by=name, confirm=confirm, **fields))
    claim = result.claim
    if claim is None or result.conflict:
        app.show(result, told(result, conflicts_page(app), dry_run=False))
        return EXIT_CODES[result.outcome]
    if result.outcome == "duplicate":
        lines = [f"{claim.id} says so already."]
    else:
        lines = [f"Edited. It is now, under the topic {plain(claim.topic)}:", terminal_line(claim)]
        lines += [hint(plain(result.reason))] if result.reason else []
        lines += [f"Replaced by placeholders: {', '.join(result.redactions)}."] if result.redactions else []
    app.show(result.to_json() | claim.to_json(), lines)
    return 0
