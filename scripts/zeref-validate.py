#!/usr/bin/env python3
"""Verify the installation (Python, SQLite, the libraries), then the memory, with `zeref check`."""

import os
import subprocess
import sys

CLONE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
MODULES = ("click", "frontmatter", "jinja2", "markdown_it", "regex", "ruamel.yaml", "snowballstemmer")


def installation_faults() -> "list[str]":
    """What is wrong with the interpreter that runs this, which is the one that runs Zeref."""
    try:
        import sqlite3
    except ImportError:
        return ["This Python has no sqlite3 module. Install one that was built with SQLite."]
    faults = []
    if sqlite3.sqlite_version_info < (3, 40):
        faults.append(f"SQLite is {sqlite3.sqlite_version}. Install a Python with SQLite 3.40 or newer.")
    try:
        sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
    except sqlite3.Error:
        faults.append("SQLite has no FTS5. Install a Python whose SQLite was built with it.")
    for module in MODULES:
        try:
            __import__(module)
        except ImportError as error:
            faults.append(f"Cannot import {module} ({error}). Delete {CLONE}/.venv, then run this again.")
    if not faults:
        python = sys.version.split()[0]
        print(f"Installation: Python {python}, SQLite {sqlite3.sqlite_version} with FTS5, libraries.", file=sys.stderr)
    return faults


def main() -> int:
    sys.path.insert(0, CLONE)
    from zeref import bootstrap

    # Start again in the clone's own environment, unless there is none and this Python will do.
    wanted = os.path.exists(bootstrap.PYTHON) or not bootstrap.has_libraries()
    if wanted and os.name == "posix" and not sys.flags.isolated:
        made = subprocess.run(["sh", f"{CLONE}/scripts/zeref", "--version"], stdout=subprocess.DEVNULL)
        return made.returncode or subprocess.call([bootstrap.PYTHON, "-I", __file__, *sys.argv[1:]])
    if faults := installation_faults():
        print(*faults, sep="\n", file=sys.stderr)
        return 1
    sys.argv[1:1] = ["check"]
    from zeref.cli import main as zeref

    zeref()
    return 0


if __name__ == "__main__":
    sys.exit(main())
