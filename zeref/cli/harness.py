"""Commands for harnesses: connecting them, serving them, and what they may do."""

import sys
from collections.abc import Iterator

import click

from zeref.cli.app import App, by_option, command, hint, one_of, say
from zeref.model.claims import Json
from zeref.model.errors import InputError, PersonRequiredError, ZerefError
from zeref.project.locate import locate
from zeref.project.trust import load_settings, save_settings
from zeref.views.render.lines import counted, plain

PERMISSIONS = {
    "metadata": "hooks log which programs ran, and whether they failed",
    "content": "hooks also log command lines and the start of each error, scrubbed",
    "execute": "the raw tools run programs: under bubblewrap where it works, and otherwise with all your rights",
    "fetch": "the raw tools fetch public URLs",
    "private-network": "fetch may also reach private addresses",
    "local": "reads, hooks and MCP show local claims, which then reach the model's provider",
    "transcripts": "`learn` reads this project's conversations, and hooks and `why` quote them to the model",
}
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
harnesses_argument = click.argument("harnesses", nargs=-1, metavar="[HARNESS]...")


@command
@harnesses_argument
@dry_run_option
def connect(app: App, harnesses: tuple[str, ...], dry_run: bool) -> None:
    """Give a harness its instructions, hooks, MCP server and skill.

    With no name it takes each one that is found here or connected already. Safe to repeat. `adapters` lists the names.
    For example: zeref connect claude --dry-run
    """
    from zeref.harness.connect import health

    names = list(harnesses) or health.present(locate(app.folder))
    if not names:
        raise InputError("Found no harness on this machine.", "Name one. `zeref adapters` lists them.")
    if not harnesses:
        say(f"Harnesses: {plain(', '.join(names))}.")
    _rewire(app, names, connect=True, dry_run=dry_run)


@command
@harnesses_argument
@click.option("--all", "every", is_flag=True, help="Each harness that is connected.")
@dry_run_option
def disconnect(app: App, harnesses: tuple[str, ...], every: bool, dry_run: bool) -> None:
    """Take out what `connect` added.

    For example: zeref disconnect claude
    """
    from zeref.harness.connect import connection

    if not (harnesses or every):
        raise InputError("No harness was named.", "Name one, or add --all. `zeref adapters` lists them.")
    connected = connection.record(locate(app.folder))[0] if every else []
    _rewire(app, [*harnesses, *connected], connect=False, dry_run=dry_run)


def _rewire(app: App, names: list[str], *, connect: bool, dry_run: bool) -> None:
    from zeref.harness.connect import catalog, connection, health

    place = locate(app.folder)
    names = list(dict.fromkeys(name.lower() for name in names))
    try:
        plan = connection.plan(place, *names, connect=connect)
    except ZerefError as error:
        for note in getattr(error, "__notes__", ()):  # Lines to paste, which a message would run together.
            print(note, file=sys.stderr)
        raise
    changes = connection.changes(place, plan)
    if not dry_run:
        connection.apply(place, plan)
    if connect and not dry_run:
        plan.notes.extend(connection.ignored(place, changes))
        plan.notes.extend(f"{fault} {fix}" for fault, fix in health.unreachable(place))
        if any("mcp" in catalog.load(name, place) for name in names):
            plan.notes.extend(_install_server())
    result = {"harness": names[0] if names else None, "harnesses": names, "changes": changes, "notes": plan.notes}
    app.show(result, _told(changes, plan.notes, dry_run=dry_run))


def _install_server() -> list[str]:
    """A harness does not wait while the server installs its libraries. Returns what is left for the user to do."""
    from zeref.project import extras

    try:
        extras.require("mcp")
    except ZerefError as error:
        return [f"The MCP server cannot start yet. {error.message} {error.hint}"]
    return []


def _told(changes: list[Json], notes: list[str], *, dry_run: bool) -> Iterator[str]:
    for change in changes:
        verb = f"Would {change['action']}" if dry_run else f"{change['action'].capitalize()}d"
        yield f"{verb} {plain(change['path'])}."
        yield from (f"  {line}" for line in change["diff"] if dry_run)
    yield from [] if changes else ["Nothing to change."]
    yield from notes


@command
def adapters(app: App) -> None:
    """List the harnesses: which are here, connected and healthy.

    For example: zeref adapters --json
    """
    from zeref.harness.connect import catalog, health

    rows, lines = health.report(catalog.place_if_any(app.folder)), []
    for row in rows:
        state = "connected" if row["connected"] else "not connected"
        lines.append(
            plain(row["name"]).ljust(13) + f"{row['enforcement']:<14}{state:<15}{plain(row['reason'] or 'Found.')}"
        )
        lines += [f"  {hint(plain(problem))}" for problem in row["problems"]]
    app.show(rows, lines)


@command
@click.argument("harness")
def hook(app: App, harness: str) -> None:
    """Answer one event from a harness, given as JSON on stdin.

    A harness calls this; `connect` tells it how. It always exits 0. For example: zeref hook claude < event.json
    """
    from zeref.harness.hooks.run import run

    run(harness, app.folder)


@command
@click.option("--tools", type=one_of("memory", "raw"), default="memory", show_default=True, help="Which set to serve.")
def mcp(app: App, tools: str) -> None:
    """Serve MCP on stdin and stdout.

    A harness starts this; `connect` tells it how. For example: zeref mcp --tools raw
    """
    from zeref.project import extras

    extras.require("mcp")
    from zeref.harness.mcp.server import serve
    from zeref.harness.mcp.tools import INSTRUCTIONS, memory_tools, served_place

    if tools == "raw":
        from zeref.context.tools import raw

        serve("zeref-raw", raw.INSTRUCTIONS, raw.raw_tools(served_place(app.folder)))
    else:
        serve("zeref", INSTRUCTIONS, memory_tools(app.folder, say))


@command
@click.option("--allow", multiple=True, type=one_of(*PERMISSIONS), help="Added to what is allowed. Default: metadata.")
@click.argument("more", nargs=-1, type=one_of(*PERMISSIONS), metavar="")
@by_option
def trust(app: App, allow: tuple[str, ...], more: tuple[str, ...], by: str | None) -> None:
    """Let hooks capture, or raw tools run, here. Needs a person.

    It holds for you alone, and is kept outside the repository. For example: zeref trust --allow execute fetch
    """
    place, wanted = locate(app.folder), (*allow, *more) or ("metadata",)
    if not (by and by.strip()) and not app.consent(f"Allow that {'; '.join(map(PERMISSIONS.__getitem__, wanted))}?"):
        raise PersonRequiredError("Only a person can give trust.", "Run it at a terminal, or add --by NAME.")
    allowed = [name for name in PERMISSIONS if name in (*wanted, *load_settings(place).get("allow", ()))]
    save_settings(place, allow=allowed)
    app.show({"allow": allowed}, (f"Allowed {name}: {PERMISSIONS[name]}." for name in allowed))


@command
def untrust(app: App) -> None:
    """Take back all that `trust` allowed.

    All that `learn` took from conversations is erased. What hooks captured stays in patterns/ until you delete it.
    For example: zeref untrust
    """
    from zeref.memory.past import erase_conversations

    place = locate(app.folder)
    save_settings(place, allow=None)
    erase_conversations(place)
    app.show({"allow": []}, "Nothing is allowed now.")


@command
@click.argument("criticality")
@click.option("--class", "wanted", metavar="NAME", help="fast, balanced, deep or frontier; or local or private.")
@click.option("--provider", metavar="NAME", help="Name its model too: anthropic, openai, or one of the project's.")
def route(app: App, criticality: str, wanted: str | None, provider: str | None) -> None:
    """Say which model LOW, MEDIUM, HIGH or CRITICAL work gets.

    A cheaper class is granted, and a dearer one exits 3. For example: zeref route high --provider anthropic
    """
    from zeref import routing

    found = routing.route(criticality, wanted, provider=provider, memory=app.folder)
    app.show(found, f"{found.reasoning_class}: {found.model}" if found.model else found.reasoning_class)


@command
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="How many drafts at most.")
def patterns(app: App, limit: int) -> None:
    """Draft skills and lessons from what recurs across sessions.

    It reads what hooks have logged since `trust`, and installs nothing. For example: zeref patterns --limit 3
    """
    from zeref.harness.activity.patterns import find, write_draft

    place = locate(app.folder)
    found = find(place)
    rows = [write_draft(place, pattern) for pattern in found[:limit]]
    lines = [
        plain(f"{', '.join(row['steps'])} ({counted(row['sessions'], 'session')}): {row['draft']}") for row in rows
    ]
    app.show(rows, lines or hint("Nothing recurs yet. Hooks log commands only after: zeref trust"))
    if found[limit:]:
        say(f"{counted(len(found) - limit, 'more pattern')} left out.")
