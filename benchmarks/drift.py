"""What noticing drift costs. Usage: drift.py [REPOSITORY...]

`zeref drift` is timed against one `git grep` of the tree plus the `git blame` of each instruction file, in the given
repositories or in a generated one of 5,000 files. There, commands on claims that name things are also timed against the
import floor of speed.py.
"""

if not __package__:
    import as_script  # noqa: F401

import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing
from itertools import count
from pathlib import Path

from benchmarks.workload import ZEREF, Workload, commit, git, new_project, scratch
from zeref.evidence.drift import sources
from zeref.evidence.drift.objects import Objects
from zeref.evidence.drift.trees import WorkingTree

FILES, PACKAGES, FUNCTIONS, COMMITS, LINES_A_COMMIT, ROUNDS = 5000, 50, 40, 30, 8, 9
LIMITS = {"drift": 5, "prompt hook": 1.5, "read": 1.5, "remember": 3}


def seconds(command, root, stdin=""):
    began = time.perf_counter()
    subprocess.run(command, cwd=root, input=stdin.encode(), capture_output=True)
    return time.perf_counter() - began


def medians(jobs):
    runs = defaultdict(list)
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            runs[name].append(job())
    return {name: statistics.median(taken) for name, taken in runs.items()}


def drift_ratio(root):
    with closing(Objects(root)) as objects:
        documents = list(sources.instruction_files(WorkingTree(root, objects)))
    taken = medians(
        {
            "drift": lambda: seconds([*ZEREF, "drift", *documents], root),
            "grep": lambda: seconds(["git", "grep", "-w", "AWordThatNoFileHas"], root),
            "blame": lambda: sum(seconds(["git", "blame", "--", document], root) for document in documents),
        }
    )
    return taken["drift"] / (taken["grep"] + taken["blame"]), taken["drift"]


def path_of(number):
    return f"src/package{number % PACKAGES}/file{number}.py"


def statement(work, number):
    return f"{work.sentence(5)} `load_{number}_0` in {path_of(number)}, then `npm run task{number % 20}`."


def fill(root, work):
    """Each commit adds lines to CLAUDE.md, edits some files, and deletes one that an earlier line names."""
    bodies = [f"    return '{work.sentence(12)}'\n\n\n" for _ in range(500)]
    for number in range(FILES):
        path = root / path_of(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"def load_{number}_{n}():\n{bodies[(number + n) % 500]}" for n in range(FUNCTIONS)))
    (root / "package.json").write_text(json.dumps({"scripts": {f"task{n}": f"run {n}" for n in range(20)}}))
    for step in range(COMMITS):
        first = step * LINES_A_COMMIT
        with (root / "CLAUDE.md").open("a") as document:
            document.writelines(f"- {statement(work, first + n)}\n" for n in range(LINES_A_COMMIT))
        for number in range(1000 + 20 * step, 1020 + 20 * step):
            with (root / path_of(number)).open("a") as file:
                file.write("# Edited.\n")
        if step % 3 == 2:
            (root / path_of(first - 1)).unlink()
        commit(root)


def on_claims(root, memory, work):
    """One claim in ten names a file that is then deleted."""
    texts = [statement(work, number) for number in range(2000, 2200)]
    memory.remember_many({"text": text} for text in texts)
    for number in range(2009, 2200, 10):
        (root / path_of(number)).unlink()
    commit(root)
    time.sleep(1.1)  # Git reads a file again for as long as its time is that of the index.
    git(root, "update-index", "--really-refresh")
    numbers = count(3000)

    def hook(prompt):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": str(next(numbers)), "cwd": str(root)}
        return seconds([*ZEREF, "hook", "claude"], root, json.dumps(event | {"prompt": prompt}))

    def hook_after_an_edit(prompt):
        with (root / path_of(4000)).open("a") as file:
            file.write("# Edited.\n")
        time.sleep(0.05)
        return hook(prompt)

    taken = medians(
        {
            "floor": lambda: seconds([sys.executable, "-c", "import click, sqlite3, json"], root),
            "prompt hook": lambda: hook(texts[0]),
            "prompt hook, stale, after an edit": lambda: hook_after_an_edit(texts[9]),
            "read": lambda: seconds([*ZEREF, "read"], root),
        }
    )
    taken |= medians(
        {
            "remember": lambda: seconds([*ZEREF, "remember", work.sentence()], root),
            "remember, naming a symbol": lambda: seconds([*ZEREF, "remember", statement(work, next(numbers))], root),
        }
    )
    return {name: (taken[name] / taken["floor"], taken[name]) for name in taken if name != "floor"}


def measure():
    with scratch() as folder:
        root, work = folder / "project", Workload()
        memory = new_project(root)
        fill(root, work)
        time.sleep(1.1)
        git(root, "update-index", "--really-refresh")
        return {"drift": drift_ratio(root)} | on_claims(root, memory, work)


if __name__ == "__main__":
    figures = {Path(given).name: drift_ratio(Path(given).resolve()) for given in sys.argv[1:]} or measure()
    for name, (ratio, taken) in figures.items():
        limit = f" (limit {LIMITS[name]})" if name in LIMITS else ""
        print(f"{name:34}{ratio:6.2f}{taken:7.2f} s{limit}")
