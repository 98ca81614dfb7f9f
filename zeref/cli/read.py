"""Commands that read."""

import os
from collections.abc import Iterator
from typing import Any

import click

from zeref.cli.app import App, command, given, hint, include_local, json_lines, one_of
from zeref.model.budgets import tokens
from zeref.model.claims import KINDS, Json
from zeref.model.errors import InputError
from zeref.model.requests import COVERAGES, parse_query
from zeref.views.render.lines import counted, plain

NOT_COVERED = 5


@command
@click.argument("words", nargs=-1, metavar="QUERY")
@click.option("--limit", type=int, help="How many claims at most. Default: 10.")
@click.option("--max-tokens", type=int, help="The budget for the whole output. Default: 1500.")
@click.option("--reserve-tokens", type=int, help="Tokens to leave unspent.")
@click.option("--minimum-coverage", type=one_of(*COVERAGES), help="Below this, print no claims and exit 5.")
@click.option("--as-of", metavar="DATE", help="Answer as the memory stood then.")
@click.option("--kind", type=one_of(*KINDS), help="Only this kind.")
@click.option("--topic", help="Only this topic.")
@click.option("--file", metavar="PATH", help="What is known about this path.")
@click.option("--stdin-json", is_flag=True, help="Read one JSON object, or one per line, and answer in JSON.")
@include_local
def recall(app: App, words: tuple[str, ...], stdin_json: bool, **options: Any) -> int:
    """Find the claims that answer a question, within a budget.

    \b
    zeref recall "how many retries?" --max-tokens 500
    zeref recall --file src/auth.py
    """
    if stdin_json and words:
        raise InputError("Both QUERY and --stdin-json were given.", "Use one of them.")
    if options["file"] and os.path.exists(options["file"]):
        options["file"] = os.path.abspath(options["file"])
    app.as_json |= stdin_json
    typed = given(options) | ({"query": " ".join(words)} if words else {})
    queries = json_lines(parse_query, typed) if stdin_json else [typed]
    short = False
    for query, pack in zip(queries, app.memory.recall_many(queries), strict=True):
        app.show(pack, pack.markdown)
        short |= COVERAGES.index(pack.coverage) < COVERAGES.index(parse_query(query).minimum_coverage)
    return NOT_COVERED if short else 0


@command
@click.argument("page", default="hot", metavar="[PAGE[#SECTION]]")
@include_local
def read(app: App, page: str) -> None:
    """Print hot.md, the index, or one section, with staleness added.

    \b
    zeref read
    zeref read index
    zeref read views/database.md#claims
    zeref read contract
    """
    if page.lower() == "contract":
        from zeref.project.setup import contract

        text = contract()
    else:
        text = app.memory.read(page)
    app.show({"page": plain(page), "markdown": text, "tokens": tokens(text)}, text)


@command
@include_local
def status(app: App) -> None:
    """Show the memory at a glance, and what waits for someone.

    For example: zeref status --json
    """
    found = app.memory.status()
    app.show(found, map(hint, _glance(found)))


def _glance(found: Json) -> Iterator[str]:
    kinds = ", ".join(counted(count, kind) for kind, count in found["kinds"].items() if count)
    yield f"{plain(found['memory'])} (privacy: {found['privacy']})"
    yield f"{counted(found['claims'], 'current claim')}{f': {kinds}' if kinds else ''}."
    drifted = f", {found['drifted']:,} naming something that has gone" if found["drifted"] else ""
    waiting = {
        "conflicts": ("open conflict", ", for a person: zeref conflicts"),
        "hidden_conflicts": ("conflict", " with a local claim: zeref conflicts --include-local"),
        "close_pairs": ("close pair", " not yet compared: zeref compare"),
        "stale": ("stale claim", f"{drifted}: zeref list --stale"),
        "inbox_refused": ("note", " in sync/inbound/ could not be taken. Each says why."),
        "damaged": ("history file", " set aside: zeref check"),
    }
    lines = [counted(found[key], noun) + rest for key, (noun, rest) in waiting.items() if found[key]]
    if found["conflicts"] or found["close_pairs"] or found["stale"]:
        lines.append("A person can go through them, one key each: zeref triage")
    yield from lines or ["No open conflicts, and nothing stale."]
    if found["import_due"]:
        yield f"The memory is behind {plain(', '.join(found['import_due']))}: zeref import"
    if found["untracked"]:
        files, folder = counted(found["untracked"], "untracked history file"), os.path.basename(found["memory"])
        yield f"{files}, which `git commit -a` would leave behind: git add {folder}"
