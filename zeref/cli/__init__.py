"""The command line: thin commands over the facade."""

import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace", newline="\n")
    from zeref.cli.root import run

    run()
