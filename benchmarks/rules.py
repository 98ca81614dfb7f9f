"""What enforced rules cost: a hook on an edit under 200 active rules, and a review of 1,000 changed files.

The memory also has 300 claims that name or cite something in those files, and the change makes three of them stale.
The hook is timed against the import floor of speed.py, and the review against `git diff` plus that floor.
"""

if not __package__:
    import as_script  # noqa: F401

import json
import statistics
import sys
import time
from collections import defaultdict

from benchmarks.speed import timed
from benchmarks.workload import ZEREF, Workload, commit, git, new_project, scratch
from zeref.memory.enforcing import Enforcing
from zeref.model.rules import Rule
from zeref.project.locate import Place
from zeref.project.options import Options

RULES, FILES, PACKAGES, LINES, ROUNDS = 200, 1000, 20, 150, 11
NAMING, MADE_STALE = 300, 3
LIMITS = {"hook on an edit": 1.5, "hook that turns an edit back": 1.5, "review": 5}


def add_rules(memory, work):
    """Half hold everywhere, and half in one package. Four in five forbid a line."""
    enforcing = Enforcing(Options(Place(memory.path)))
    for number in range(RULES):
        scope = [f"src/package{number % PACKAGES}/**"] if number % 2 else []
        claim = memory.remember(work.sentence(), applies_to=scope)
        name = f"{work.words[-number - 1]}_{number}"
        others = [Rule(forbid_command=(f"^{name} ",)), Rule(forbid_dependency=(name,))]
        rule = others[number % 2] if number % 5 == 4 else Rule(forbid=(rf"\b{name}\s*\(",))
        enforcing.enforce(claim.id, rule, by="Tester")


def add_naming_claims(memory, root, paths):
    """A third each name a file, name a function, and cite a line."""
    requests = []
    for number, path in enumerate(paths[:NAMING]):
        name = path.relative_to(root).as_posix()
        forms = [
            {"text": f"Job {number} lives in `{name}`"},
            {"text": f"Job {number} starts with `start_job{number}()`"},
            {"text": f"Job {number} takes no argument", "evidence": f"{name}:1"},
        ]
        requests.append(forms[number % 3] | {"kind": "note"})
    memory.remember_many(requests)


def measure():
    with scratch() as folder:
        root, work = folder / "project", Workload()
        memory = new_project(root)
        add_rules(memory, work)
        paths = [root / f"src/package{number % PACKAGES}/file{number}.py" for number in range(FILES)]
        for number, path in enumerate(paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            body = "".join(f'    "{work.sentence(6)}"\n' for _ in range(LINES))
            path.write_text(f"def start_job{number}():\n{body}")
        commit(root)
        add_naming_claims(memory, root, paths)
        commit(root)
        git(root, "checkout", "-qb", "work")
        for path in paths:
            lines = path.read_text().splitlines()
            lines[40:45] = [f'    "{work.sentence(6)}"' for _ in range(20)]
            path.write_text("\n".join([*lines, ""]))
        for path in paths[3 : 3 + MADE_STALE]:
            path.unlink()
        commit(root)
        time.sleep(1.1)  # Git reads a file again for as long as its time is that of the index.
        git(root, "update-index", "--really-refresh")

        def hook(added):
            edit = {"file_path": str(paths[1]), "old_string": paths[1].read_text()[:30], "new_string": added}
            call = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(root), "tool_name": "Edit"}
            return timed([*ZEREF, "hook", "claude"], root, json.dumps(call | {"tool_input": edit}))

        jobs = {
            "floor": lambda: timed([sys.executable, "-c", "import click, sqlite3, json"], root),
            "git diff": lambda: timed(["git", "diff", "main"], root),
            "hook on an edit": lambda: hook(work.sentence(30)),
            "hook that turns an edit back": lambda: hook(f"{work.words[-1]}_0(1)\n"),
            "review": lambda: timed([*ZEREF, "review", "main"], root),
        }
        runs = defaultdict(list)
        for _ in range(ROUNDS):
            for name, job in jobs.items():
                runs[name].append(job()[0])
    seconds = {name: statistics.median(taken) for name, taken in runs.items()}
    floors = {name: seconds["floor"] + (seconds["git diff"] if name == "review" else 0) for name in LIMITS}
    return {name: seconds[name] / floors[name] for name in LIMITS}


if __name__ == "__main__":
    for name, ratio in measure().items():
        print(f"{name:30}{ratio:6.2f} (limit {LIMITS[name]})")
