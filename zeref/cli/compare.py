"""The command that judges close pairs."""

import click

from zeref.cli.app import COUNT, App, by_option, command, hint, include_local, personal_option, say
from zeref.cli.write import EXIT_CODES, quoted
from zeref.memory.browsing import Browsing
from zeref.model.errors import InputError
from zeref.views.render.lines import counted, in_context, plain


@command
@click.argument("ids", nargs=-1, metavar="[ID ID]")
@click.option("--contradicts", is_flag=True, help="The two cannot both hold: open a conflict.")
@click.option("--compatible", is_flag=True, help="The two hold together: do not ask again.")
@click.option(
    "--same", is_flag=True, help="The two say the same: the first stays, with the reason and evidence of both."
)
@by_option
@click.option("--limit", type=COUNT, default=10, show_default=True, help="How many pairs to list.")
@include_local
@personal_option
def compare(
    app: App, ids: tuple[str, ...], contradicts: bool, compatible: bool, same: bool, by: str | None, limit: int
) -> int:
    """List close pairs that nobody has compared, or judge one.

    \b
    zeref compare
    zeref compare a41c 9b77 --contradicts
    zeref compare a41c 9b77 --same
    """
    if not (ids or contradicts or compatible or same):
        pairs, waiting = Browsing(app.options).close_pairs(limit)
        lines = [f"{a.id}  {plain(in_context(a))}\n{b.id}  {plain(in_context(b))}\n" for a, b in pairs]
        ask = hint(
            "Can both of a pair be true? Answer with: zeref compare ID ID --compatible (or --contradicts, or --same)"
        )
        app.show([{"claims": pair} for pair in pairs], [*lines, ask] if pairs else "No close pairs are waiting.")
        if waiting > len(pairs):
            say(f"{counted(waiting - len(pairs), 'more pair')} left out.")
        return 0
    if len(ids) != 2 or contradicts + compatible + same != 1:
        usage = "Use: zeref compare ID ID --contradicts|--compatible|--same"
        raise InputError("A verdict needs two ids and one flag.", usage)
    if same:
        first, second = ids
        question = f"Merge {plain(second)} into {plain(first)}?"
        kept = app.as_person(by, question, lambda name: app.memory.merge(first, second, by=name))
        app.show({"outcome": "same", "conflict": None, "claim": kept}, f"Merged into {quoted(kept)}.")
        return 0
    conflict = app.memory.compare(*ids, contradicts=contradicts)
    said = f"Conflict {conflict.id} is open, for a person to decide." if conflict else "Recorded as compatible."
    app.show({"outcome": "conflict" if conflict else "compatible", "conflict": conflict}, said)
    return EXIT_CODES["conflict"] if conflict else 0
