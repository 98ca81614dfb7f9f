"""What `learn` and the hooks cost on a long history, as ratios within one run.

Usage: past.py [commits, default 50000] [megabytes of transcripts, default 1000]

The first `learn` is held against `git log --name-only` plus parsing every line of the transcripts, in CPU time. The
rest is held against the import floor, `python -c "import click, sqlite3, json"`: those runs are interleaved, and the
median of each counts. As in real transcripts, about 1.5% of the bytes are what the person and the agent said. Needs a
POSIX system.
"""

if not __package__:
    import as_script  # noqa: F401

import json
import os
import re
import resource
import statistics
import subprocess
import sys
import uuid
from collections import defaultdict
from datetime import UTC, datetime
from unittest import mock

from benchmarks.speed import timed
from benchmarks.workload import ZEREF, Workload, commit, git, new_project, scratch

ROUNDS = 21
FILES = 2000
START = 1_600_000_000
LIMITS = {"learn, nothing new": 3, "hook, start": 1.5, "hook, prompt": 1.5, "hook, file": 1.5, "why": None}
FIRST_LIMIT, MEGABYTES_LIMIT = 5, 200
_PARSE = "import json, sys\nfor name in sys.argv[1:]:\n    for line in open(name, 'rb'): json.loads(line)"


def file_name(number):
    return f"src/part{number % 50}/module{number}.py"


def make_commits(root, work, count):
    """A third of the messages give a reason. Each commit changes from one to three files."""
    importer = subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE, text=True)
    for number in range(count):
        message = work.sentence(7)
        if number % 3 == 0:
            message += f"\n\n{work.sentence(14)}, because {work.sentence(12).lower()}. {work.sentence(16)}."
        lines = ["commit refs/heads/main", f"committer Tester <t@example.com> {START + number * 600} +0000"]
        lines += [f"data {len(message)}", message, *(["from refs/heads/main^0"] if number == 0 else [])]
        for file in work.chance.sample(range(FILES), work.chance.randint(1, 3)):
            source = "".join(f"def step_{file}_{n}():\n    return {number * (n == number % 8)}\n" for n in range(8))
            lines += [f"M 100644 inline {file_name(file)}", f"data {len(source)}", source]
        importer.stdin.write("\n".join(lines) + "\n")
    importer.communicate()
    git(root, "reset", "-q", "--hard")


def exchange(root, work, output):
    """One prompt, and the agent's work on it. A third of the prompts lay something down."""
    ruling = f"No, we never {work.sentence(9).lower()}. " if work.chance.random() < 1 / 3 else ""
    yield "user", f"{ruling}{work.sentence(18)}. {work.sentence(12)}."
    for step in range(12):
        path = str(root / file_name(work.chance.randrange(FILES)))
        if step % 3 == 0:
            yield "assistant", [{"type": "text", "text": f"Let me {work.sentence(14).lower()}."}]
        yield "assistant", [{"type": "tool_use", "name": "Read" if step % 6 else "Edit", "input": {"file_path": path}}]
        yield "user", [{"type": "tool_result", "content": output}]
    closing = f"The problem was {work.sentence(20).lower()}. {work.sentence(25)}, because {work.sentence(25).lower()}."
    yield "assistant", [{"type": "text", "text": closing}]


def make_transcripts(folder, root, work, megabytes):
    """As Claude Code keeps them, of about a megabyte each."""
    folder.mkdir(parents=True)
    output, second = "\n".join(f'{n}\t    value = "{work.sentence(8)}"' for n in range(75)), START
    for _ in range(megabytes):
        session = str(uuid.uuid4())
        with open(folder / f"{session}.jsonl", "w") as file:
            while file.tell() < 10**6:
                for role, content in exchange(root, work, output):
                    at = datetime.fromtimestamp(second := second + 20, UTC).isoformat()
                    record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": session, "cwd": str(root)}
                    print(json.dumps(record | {"timestamp": at, "message": {"content": content}}), file=file)
    return sorted(folder.iterdir())


def cpu_and_memory(command, root):
    """The CPU seconds of a process and of those that it starts, and its peak megabytes."""

    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    _, megabytes = timed(command, root)
    return spent() - before, megabytes


def jobs(root, work):
    def hook(event, **fields):
        payload = {"hook_event_name": event, "session_id": str(uuid.uuid4()), "cwd": str(root), **fields}
        return timed([*ZEREF, "hook", "claude"], root, json.dumps(payload))

    def some_file():
        return file_name(work.chance.randrange(FILES))

    return {
        "floor": lambda: timed([sys.executable, "-c", "import click, sqlite3, json"], root),
        "learn, nothing new": lambda: timed([*ZEREF, "learn"], root),
        "hook, start": lambda: hook("SessionStart", source="startup"),
        "hook, prompt": lambda: hook("UserPromptSubmit", prompt=work.sentence(30)),
        "hook, file": lambda: hook("PreToolUse", tool_name="Read", tool_input={"file_path": some_file()}),
        "why": lambda: timed([*ZEREF, "why", some_file()], root),
    }


def measure(commits=50_000, megabytes=1000, rounds=ROUNDS):
    with scratch() as folder:
        homes = dict.fromkeys(("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME"), str(folder / "home"))
        homes |= dict.fromkeys(("GEMINI_CLI_HOME", "XDG_DATA_HOME"), str(folder / "home"))
        with mock.patch.dict(os.environ, homes):
            root, work = (folder / "project").resolve(), Workload()
            new_project(root)
            commit(root)
            make_commits(root, work, commits)
            kept_in = folder / "home" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root))
            transcripts = make_transcripts(kept_in, root, work, megabytes)
            timed([*ZEREF, "trust", "--allow", "transcripts", "--by", "Tester"], root)
            log, _ = cpu_and_memory(["git", "log", "--name-only"], root)
            parsing, _ = cpu_and_memory([sys.executable, "-c", _PARSE, *transcripts], root)
            first, peak = cpu_and_memory([*ZEREF, "learn"], root)
            runs = defaultdict(list)
            for _ in range(rounds):
                for name, job in jobs(root, work).items():
                    runs[name].append(job()[0])
    floor = statistics.median(runs.pop("floor"))
    ratios = {name: statistics.median(seconds) / floor for name, seconds in runs.items()}
    return ratios | {"floor": floor, "log": log, "parsing": parsing, "first": first, "peak": peak}


def main():
    found = measure(*map(int, sys.argv[1:]))
    ratio = found["first"] / (found["log"] + found["parsing"])
    print(f"git log {found['log']:.1f} s, parsing {found['parsing']:.1f} s, first learn {found['first']:.1f} s")
    print(f"{'first learn':20}{ratio:6.2f} x both{'!' * (ratio > FIRST_LIMIT)}")
    print(f"{'its peak memory':20}{found['peak']:6.0f} MB{'!' * (found['peak'] > MEGABYTES_LIMIT)}")
    print(f"{'the floor':20}{found['floor'] * 1000:6.0f} ms")
    for name, limit in LIMITS.items():
        print(f"{name:20}{found[name]:6.2f} x floor{'!' * bool(limit and found[name] > limit)}")


if __name__ == "__main__":
    main()
