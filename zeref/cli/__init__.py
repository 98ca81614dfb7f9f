"""The command line: thin commands over the facade."""

import atexit
import gc
import os
import sys


def main() -> None:
    gc.set_threshold(1_000_000)  # A command is over before it has made much garbage.
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace", newline="\n")
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"}.intersection(arguments):
        _hook(arguments[1:])
        return
    from zeref.cli.root import run

    code = run()
    _exit_quickly_with(code)
    sys.exit(code)


def _hook(arguments: list[str]) -> None:
    """Past click, which is slow to import, and whose exit code for wrong usage would block the harness."""
    from zeref.harness.hooks.run import run

    _exit_quickly_with(0)
    words = [word for argument in arguments for word in argument.split("=", argument.startswith("--"))]
    folder = words.pop(words.index("--dir") + 1) if "--dir" in words[:-1] else None
    run(next((word for word in words if not word.startswith("-")), ""), folder)


def _exit_quickly_with(code: int) -> None:
    """Nobody need wait for Python to take its modules apart. All output must be flushed as it is written."""
    atexit.register(os._exit, code)
