"""Which lines of instruction files are flagged as no longer true?

`drift` labels the lines of a file as they stand months after it was written. `findings` labels what `zeref drift`
prints at the pinned commit, with the real history.
"""

import json
import subprocess
import sys

from benchmarks.real.clones import citing
from benchmarks.real.observations import Observation
from benchmarks.workload import ZEREF


def measure(checkout, labels):
    if "drift" in labels:
        yield from _months_later(checkout, **labels["drift"])
    if "findings" in labels:
        yield from _findings(checkout, labels["commit"], **labels["findings"])


def _months_later(checkout, file, written, later, false, true):
    """The code moves on, and the file stays as it was written."""
    memory = checkout.new_memory(written)
    memory.import_notes(checkout.root / file)
    claims = memory.list()
    checkout.move_to(later)
    checkout.restore(file, written)
    stale = {claim.id for claim in memory.list(stale=True)}

    # All the work in between becomes one commit that does not touch the file, so `git blame` still gives its lines.
    checkout.git("add", "-f", file)
    checkout.git("clean", "-qfdx")
    tree = checkout.git("write-tree", "--missing-ok")
    checkout.git("reset", "-q", "--soft", checkout.git("commit-tree", tree, "-p", written, "-m", "Later work"))
    printed = _flagged(checkout, file)

    for label, lines in (("false", false), ("true", true)):
        for line in lines:
            place = f"{file}:{line}"
            ways = {"by `drift`": place in printed, "as stale claims": bool(stale & citing(claims, file, line))}
            for way, flagged in ways.items():
                is_right = flagged == (label == "false")
                yield Observation(f"{label} statements flagged {way}", flagged, fault="" if is_right else place)


def _findings(checkout, commit, right, wrong):
    checkout.move_to(commit)
    checkout.git("clean", "-qfdx")
    printed = _flagged(checkout)
    yield Observation("repositories with a real finding", not printed.isdisjoint(right))
    for place in sorted(printed):
        yield Observation("findings that are real", place in right, fault=place if place in wrong else "")
        is_new = place not in right + wrong
        yield Observation("findings that have no label", is_new, fault=place if is_new else "")


def _flagged(checkout, *files):
    done = subprocess.run([*ZEREF, "drift", "--json", *files], cwd=checkout.root, capture_output=True)
    if not done.stdout:
        sys.exit(done.stderr.decode())
    return {f"{finding['file']}:{finding['line']}" for finding in json.loads(done.stdout)}
