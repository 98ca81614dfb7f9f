"""Each command's time over the import floor, its growth from 1,000 claims, and its peak memory.

Usage: speed.py [claims, default 100000] [--one-topic] [--records FOLDER]

The project has code, scoped claims, claims that cite and name that code, rules, and a learned past.

The floor is `python -c "import click, sqlite3, json"` on the same Python. All runs are interleaved,
and the median of each counts. Needs a POSIX system.

Then come the hooks that have nothing to say, over `python -I -S -c pass`. Last comes a batch of 2,000 claims that all
contradict each other, over a batch of 200. With --records, it times only the import of that folder's decision
records, over a process that parses them with markdown-it-py. store.py times a rebuild.
"""

if not __package__:
    import as_script  # noqa: F401

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict

from benchmarks.workload import ZEREF, Scribe, Workload, new_project, scratch

BASE = 1000
ROUNDS = 15
LIMITS = {  # Times the floor, times its own time at 1,000 claims, and megabytes.
    "hook": (1.5, 1.3, 40),
    "read": (1.5, 1.3, 40),
    "recall": (2, 1.3, 80),
    "recall, common words": (2, 1.3, 80),
    "recall, typos": (2, 1.3, 80),
    "recall, 2,000 words": (2, 1.3, 80),
    "status": (2, 1.3, 80),
    "remember": (3, 1.3, 80),
    "handoff": (4, 1.5, 80),
}
IDLE_ROUNDS, IDLE_LIMIT = 31, 3
IMPORT_LIMIT = 6
_PARSE = """
import pathlib, markdown_it
for file in pathlib.Path("records").rglob("*.md"):
    markdown_it.MarkdownIt().parse(file.read_text())
"""
FEW_CLASHES, MANY_CLASHES, CLASH_LIMIT = 200, 2000, 15
# A child's peak memory starts from its parent's, so a small process in between does the measuring.
_TIMER = """
import os, sys, time
began = time.perf_counter()
silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silent)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 1024))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def timed(command, folder, stdin=""):
    """Seconds and peak megabytes of one process."""
    timer = [sys.executable, "-S", "-c", _TIMER, *map(str, command)]
    done = subprocess.run(timer, cwd=folder, input=stdin, capture_output=True, text=True)
    if done.returncode not in (0, 3, 4):
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return tuple(map(float, done.stdout.split()))


def jobs(work, root):
    def zeref(*arguments, stdin=""):
        return timed([*ZEREF, *arguments], root, stdin)

    def hook():
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(root)}
        return zeref("hook", "claude", stdin=json.dumps(payload | {"prompt": work.sentence(10)}))

    return {
        "hook": hook,
        "read": lambda: zeref("read"),
        "recall": lambda: zeref("recall", work.sentence(5)),
        "recall, common words": lambda: zeref("recall", " ".join(work.words[:5])),
        "recall, typos": lambda: zeref("recall", " ".join(word[:3] + word[4:] for word in work.sentence(5).split())),
        "recall, 2,000 words": lambda: zeref("recall", work.sentence(2000)),
        "status": lambda: zeref("status"),
        "remember": lambda: zeref("remember", work.sentence(14), "--topic", work.words[0]),
        "handoff": lambda: zeref("handoff", "codex", "--include-private"),
    }


def measure(claims=100_000, topics=200, rounds=ROUNDS):
    """By command: times the floor, growth and megabytes. Under `floor`, its milliseconds."""
    with scratch() as folder:
        work, every = Workload(topics), {}
        for size in {BASE, claims}:
            memory = work.fill(Scribe(new_project(root := folder / str(size))), size).memory
            work.add_code(memory)
            every |= {(name, size): job for name, job in jobs(work, root).items()}
        every["floor", 0] = lambda: timed([sys.executable, "-c", "import click, sqlite3, json"], folder)
        os.sync()
        time.sleep(0.1)
        runs = defaultdict(list)
        for _ in range(rounds):
            for key, job in every.items():
                runs[key].append(job())
    seconds = {key: statistics.median(taken for taken, _ in results) for key, results in runs.items()}
    return {"floor": seconds["floor", 0] * 1000} | {
        name: (
            seconds[name, claims] / seconds["floor", 0],
            seconds[name, claims] / seconds[name, BASE],
            max(megabytes for _, megabytes in runs[name, claims]),
        )
        for name in LIMITS
    }


def idle_hooks(*, with_code):
    """Times an interpreter that does nothing, for each kind of call. Each is timed before and after the tool."""
    with scratch() as folder:
        work = Workload()
        memory = work.fill(Scribe(new_project(root := folder / "project")), BASE).memory
        memory.status()
        if with_code:
            work.add_code(memory)
        known = str(root / "src/package0/module0.py")
        calls = {
            "a shell command": lambda: ("Bash", {"command": "git status --short | head"}),
            "reading a file again": lambda: ("Read", {"file_path": known}),
            "editing it": lambda: ("Edit", {"file_path": known, "old_string": "return", "new_string": work.sentence()}),
            "reading a new file": lambda: ("Read", {"file_path": str(root / f"{work.sentence(3)}.py")}),
        }
        ratios = defaultdict(list)
        for _ in range(IDLE_ROUNDS):
            for name, call in calls.items():
                tool, arguments = call()
                payload = {"session_id": "s", "cwd": str(root), "tool_name": tool, "tool_input": arguments}
                for event in ("PreToolUse", "PostToolUse"):
                    hook, _ = timed([*ZEREF, "hook", "claude"], root, json.dumps(payload | {"hook_event_name": event}))
                    floor, _ = timed([sys.executable, "-I", "-S", "-c", "pass"], root)
                    ratios[name, event].append(hook / floor)
    return {key: statistics.median(values) for key, values in ratios.items()}


def importing(records, *options, rounds=5):
    """Times a process that only parses the records."""
    ratios = []
    for _ in range(rounds):
        with scratch() as folder:
            new_project(root := folder / "project")
            shutil.copytree(records, root / "records")
            parsing, _ = timed([sys.executable, "-c", _PARSE], root)
            ratios.append(timed([*ZEREF, "import", *options, "records"], root)[0] / parsing)
    return statistics.median(ratios)


def clashing(root, count):
    """Seconds to remember so many values for one setting in one batch. All but the first must be halted."""
    memory = new_project(root)
    lines = (json.dumps({"text": f"The upload timeout is {value} seconds"}) for value in range(1, count + 1))
    seconds, _ = timed([*ZEREF, "remember", "--stdin-json"], root, "\n".join(lines))
    if (stored := len(memory.list())) != 1:
        raise RuntimeError(f"{stored} of {count} claims that contradict each other were stored")
    return seconds


def clash_growth(rounds=3):
    """How many times as long the many take as the few."""
    with scratch() as folder:
        return statistics.median(
            clashing(folder / f"many{turn}", MANY_CLASHES) / clashing(folder / f"few{turn}", FEW_CLASHES)
            for turn in range(rounds)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("claims", nargs="?", type=int, default=100_000)
    parser.add_argument("--one-topic", action="store_true")
    parser.add_argument("--records", metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.records:
        for name, options in (("a dry run", ["--dry-run"]), ("an import", [])):
            ratio = importing(arguments.records, *options)
            print(f"{name} takes {ratio:.1f}{'!' if ratio > IMPORT_LIMIT else ''} times as long as parsing")
        return
    claims = arguments.claims
    found = measure(claims, 1 if arguments.one_topic else 200)
    print(f"{claims:,} claims; the floor is {found['floor']:.0f} ms\n{'':22}x floor  growth      MB")
    for name, limits in LIMITS.items():
        cells = (
            f"{value:7.2f}{'!' if value > limit else ' '}" for value, limit in zip(found[name], limits, strict=True)
        )
        print(f"{name:22}{''.join(cells)}")
    plain, busy = idle_hooks(with_code=False), idle_hooks(with_code=True)
    print(f"{'A hook with nothing to say':36}  plain  with rules and a past")
    for key in plain:
        cells = (f"{ratios[key]:7.2f}{'!' if ratios[key] > IDLE_LIMIT else ' '}" for ratios in (plain, busy))
        print(f"{', '.join(key):36}{''.join(cells)}")
    growth = clash_growth()
    mark = "!" if growth > CLASH_LIMIT else ""
    print(f"{MANY_CLASHES:,} claims that contradict each other take {growth:.1f}{mark} times as long as {FEW_CLASHES}")


if __name__ == "__main__":
    main()
