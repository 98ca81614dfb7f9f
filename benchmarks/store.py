"""What the store and the guards cost as the history grows, with one claim to a file.

Usage: store.py [claims, default 100000]
"""

if not __package__:
    import as_script  # noqa: F401

import json
import shutil
import statistics
import sys
import time

from benchmarks.speed import timed
from benchmarks.workload import ZEREF, Scribe, Workload, new_project, scratch
from zeref.guards.fact import MAX_TEXT, MAX_WHY
from zeref.project.locate import Place
from zeref.project.options import Options
from zeref.sync import access, steps

ROUNDS = 9
AWKWARD = ["a", "1 ", "1.", "not ", "key=", "%41", "QUJD", "a@", "/", "(", "日", "at most 5 s and "]


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def parse(memory):
    """Read and parse every history file: the least that any rebuild must do."""
    for path in memory.path.glob("audit/*/*.jsonl"):
        for line in path.read_bytes().splitlines():
            json.loads(line)


def rebuild(work, root, claims):
    scribe = work.fill(Scribe(memory := new_project(root)), claims)
    shutil.rmtree(memory.path / "state")
    parsing = statistics.median(seconds(lambda: parse(memory)) for _ in range(3))
    return scribe, parsing, *timed([*ZEREF, "rebuild"], root)


def pull(work, scribe, root):
    """Ten writes of a teammate's, made while this clone made one, as the next command finds them."""
    own, _ = timed([*ZEREF, "remember", work.sentence(), "--topic", work.words[0]], root)
    work.fill(scribe, 10)
    return timed([*ZEREF, "status"], root)[0] / own


def measure(claims=100_000):
    with scratch() as folder:
        work = Workload()
        _, _, tenth, _ = rebuild(work, folder / "tenth", claims // 10)
        scribe, parsing, whole, megabytes = rebuild(work, root := folder / "whole", claims)
        memory = scribe.memory

        def noticing(session):
            return statistics.median(seconds(lambda: steps.is_anything_due(session)) for _ in range(ROUNDS))

        def guarding(*rows):
            return seconds(lambda: memory.remember_many(rows, dry_run=True)) / len(rows)

        def filled(piece, size):
            return piece * (size // len(piece.encode()))

        awkward = [{"text": filled(piece, MAX_TEXT), "why": filled(piece, MAX_WHY)} for piece in AWKWARD]
        return {
            "noticing that nothing changed, ms": access.read(Options(Place(memory.path)), noticing) * 1000,
            "all four guards, ms a claim": guarding(*({"text": work.sentence()} for _ in range(200))) * 1000,
            "the slowest claim at the size limit, ms": max(map(guarding, awkward)) * 1000,
            "a pull of 10 writes, times a remember": statistics.median(pull(work, scribe, root) for _ in range(ROUNDS)),
            "rebuild, s": whole,
            "rebuild, times reading and parsing the files": whole / parsing,
            "rebuild, times that of a tenth as many": whole / tenth,
            "rebuild, MB": megabytes,
        }


if __name__ == "__main__":
    for name, figure in measure(*map(int, sys.argv[1:2])).items():
        print(f"{name:48}{figure:8.1f}")
