#!/usr/bin/env python3
"""Drive the real clients against a scripted model on loopback. Needs Linux and Node 22 or newer.

    tests/clients/run.py [--clients FOLDER] [NAME ...]

A NAME is a client, which is taken through the story, or a scenario. With none, all run.

It installs the clients (into FOLDER, to keep them), then runs them with a scratch HOME, an empty environment and a
made-up key, in a network namespace that has only loopback where the system allows one.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from clients import CLIENTS
from scenarios import SCENARIOS
from stage import ZEREF, CommandError, Stage
from story import story

RUNS = {name: partial(story, client=client) for name, client in CLIENTS.items()}
RUNS |= {scenario.__name__: scenario for scenario in SCENARIOS}


def install(folder):
    from_pip = {client.name: client.package for client in CLIENTS.values() if "==" in client.package}
    from_npm = [client.package for client in CLIENTS.values() if client.name not in from_pip]
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--prefix", folder, *from_npm], check=True)
    for name, package in from_pip.items():
        if not (folder / name).exists():
            subprocess.run([sys.executable, "-m", "venv", folder / name], check=True)
            subprocess.run([folder / name / "bin/pip", "install", "--quiet", package], check=True)
    subprocess.run([ZEREF, "mcp"], input=b"", check=True)  # Installs Zeref's own libraries while there is a network.


def isolation():
    """The words that start a command with no network but loopback."""
    words = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    os.environ["PATH"] += ":/usr/sbin"
    if shutil.which("unshare") and subprocess.run([*words, "true"]).returncode == 0:
        return words
    print("No network namespace is available: the clients are held only by their settings.")
    return []


def outcomes(name, stage):
    """One client that cannot start does not stop the others."""
    try:
        yield from RUNS[name](stage)
    except (CommandError, subprocess.TimeoutExpired, LookupError) as error:
        yield f"runs to its end ({error!r})", False


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(RUNS))
    parser.add_argument("--clients", type=Path, metavar="FOLDER")
    parser.add_argument("--prepared", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := set(given.names) - set(RUNS):
        parser.error(f"unknown: {', '.join(sorted(unknown))}. Use one of: {', '.join(RUNS)}")
    held = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        installed = (given.clients or Path(scratch)).absolute()
        if not given.prepared:
            install(installed)
            again = [sys.executable, __file__, "--prepared", "--clients", installed, *given.names]
            return subprocess.run([*isolation(), *again]).returncode
        for name in given.names or RUNS:
            for what, holds in outcomes(name, Stage(scratch, installed)):
                print("ok  " if holds else "FAIL", f"{name}: {what}", flush=True)
                held.append(holds)
    print(f"{sum(held)} of {len(held)} hold.")
    return not all(held)


if __name__ == "__main__":
    sys.exit(main())
