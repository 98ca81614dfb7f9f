"""Commands for harnesses: connecting them, serving them, and what they may do."""

from importlib import import_module

import click

from zeref.cli.app import App, by_option, command, one_of, say
from zeref.model.errors import PersonRequiredError
from zeref.project.user import load_settings, save_settings

PERMISSIONS = {
    "metadata": "hooks log which programs ran, and whether they failed",
    "content": "hooks also log command lines and the start of each error, scrubbed",
    "execute": "the raw tools run programs as you, with no sandbox",
    "fetch": "the raw tools fetch public URLs",
    "private-network": "fetch may also reach private addresses",
    "local": "reads, hooks and MCP show local claims, which then reach the model's provider",
}


@command
@click.option("--tools", type=one_of("memory", "raw"), default="memory", show_default=True, help="Which set to serve.")
def mcp(app: App, tools: str) -> None:
    """Serve MCP on stdin and stdout.

    A harness starts this; `connect` tells it how. For example: zeref mcp --tools raw
    """
    from zeref.project import extras

    extras.require("mcp")
    from zeref.adapters.mcp import serve

    if tools == "raw":
        raw = import_module("zeref.context.tools")
        serve("zeref-raw", raw.INSTRUCTIONS, raw.raw_tools(app.options.place))
    else:
        from zeref.adapters.tools import INSTRUCTIONS, memory_tools
        from zeref.memory import Memory

        serve("zeref", INSTRUCTIONS, memory_tools(lambda: Memory.open(app.folder, notify=say)))


@command
@click.option("--allow", multiple=True, type=one_of(*PERMISSIONS), help="Added to what is allowed. Default: metadata.")
@click.argument("more", nargs=-1, type=one_of(*PERMISSIONS), metavar="")
@by_option
def trust(app: App, allow: tuple[str, ...], more: tuple[str, ...], by: str | None) -> None:
    """Let hooks capture, or raw tools run, here. Needs a person.

    It holds for you alone, and is kept outside the repository. For example: zeref trust --allow execute fetch
    """
    place, wanted = app.options.place, (*allow, *more) or ("metadata",)
    if not (by and by.strip()) and not app.consent(f"Allow that {'; '.join(map(PERMISSIONS.__getitem__, wanted))}?"):
        raise PersonRequiredError("Only a person can give trust.", "Run it at a terminal, or add --by NAME.")
    allowed = [name for name in PERMISSIONS if name in (*wanted, *load_settings(place).get("allow", ()))]
    save_settings(place, allow=allowed)
    app.show({"allow": allowed}, (f"Allowed {name}: {PERMISSIONS[name]}." for name in allowed))


@command
def untrust(app: App) -> None:
    """Take back all that `trust` allowed.

    What was captured stays in patterns/ until you delete it. For example: zeref untrust
    """
    save_settings(app.options.place, allow=None)
    app.show({"allow": []}, "Nothing is allowed now.")
