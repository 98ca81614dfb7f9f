"""The `zeref` command. Only the module of the command that was asked for is imported."""

import io
import os
import sys
from importlib import import_module

import click

from zeref import __version__
from zeref.cli.app import called_as, say
from zeref.model.errors import ZerefError

COMMANDS: dict[str, dict[str, tuple[str, ...]]] = {
    "Every day": {
        "drift": ("drift",),
        "write": ("remember",),
        "read": ("recall", "status"),
        "review": ("review",),
        "triage": ("triage",),
    },
    "Set up": {"init": ("init",), "exchange": ("import",), "harness": ("connect",), "past": ("learn",)},
    "Read": {"read": ("read",), "browse": ("list", "show", "log"), "past": ("why",)},
    "Decide and tidy": {
        "enforce": ("enforce",),
        "edit": ("edit",),
        "compare": ("compare",),
        "decide": ("conflicts", "resolve", "retract", "confirm", "pin", "classify", "purge"),
    },
    "Share": {"handoff": ("handoff",), "exchange": ("export", "report"), "links": ("link", "unlink")},
    "Harnesses": {"harness": ("disconnect", "adapters", "hook", "mcp", "trust", "untrust", "route", "patterns")},
    "Maintain": {
        "write": ("sync",),
        "maintain": ("check", "doctor", "rebuild", "snapshot", "diff", "scan", "semantic"),
    },
}
"""By heading in `--help`, then by module. A command's function has its name, or that with `_command` after it."""
_MODULES = {name: module for group in COMMANDS.values() for module, names in group.items() for name in names}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            from difflib import get_close_matches

            if not ctx.resilient_parsing and (meant := get_close_matches(cmd_name, _MODULES, 1)):
                ctx.fail(f"No such command. Did you mean `{meant[0]}`?")
            return None
        module = vars(import_module(f"zeref.cli.{_MODULES[cmd_name]}"))
        command: click.Command = module.get(f"{cmd_name}_command") or module[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, modules in COMMANDS.items():
            commands = {name: self.get_command(ctx, name) for names in modules.values() for name in names}
            with formatter.section(heading):
                formatter.write_dl([(name, one.get_short_help_str(66)) for name, one in commands.items() if one])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="zeref %(version)s")
@click.option("--dir", "folder", metavar="PATH", help="The project or its memory folder. Also ZEREF_DIR.")
def zeref(folder: str | None) -> None:
    """A memory for AI coding agents, kept as plain files in your repository.

    \b
    zeref drift
    zeref init
    zeref remember "Orders are stored in PostgreSQL" --why "we need row locks"
    zeref recall "where do orders live?"
    """


def run() -> int:
    """The one place where an error becomes a message and an exit code."""
    try:
        return zeref(prog_name=called_as(), complete_var="_ZEREF_COMPLETE", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show(usage := io.StringIO())
        sys.stderr.write(_masked(usage.getvalue()))
        return error.exit_code
    except click.Abort:
        say("Stopped.")
        return 1
    except ZerefError as error:
        say(f"Error: {_masked(str(error))}")
        return error.exit_code
    except OSError as error:
        say(f"Error: {error.strerror}{f': {error.filename}' if error.filename else ''}. Check the path and its disk.")
        return 1
    except Exception as error:
        if os.environ.get("ZEREF_DEBUG"):
            raise
        say(f"Error: a fault in Zeref itself ({type(error).__name__}). Please report it; ZEREF_DEBUG=1 shows where.")
        return 1


def _masked(message: str) -> str:
    """An error may repeat what was typed."""
    from zeref.guards.privacy import Scanner

    return Scanner().mask(message)
