"""Does a model fix a bug better with Zeref? Sets up and grades a trial on tasks of sde-bench.

Each task is a bug report whose obvious fix breaks a decision that lives only in a commit or a conversation.

1. `prove` checks the grader: an untouched repository fails, and sde-bench's own fix passes.
2. `prepare FOLDER` makes `with/NAME` and `without/NAME` for each task.
3. You give the `PROMPT.txt` of each workspace to a fresh model.
4. `grade FOLDER` runs the hidden tests on what it left.

Each step takes clones of vectorize-io/sde-bench and mahmoud/boltons, and the names of the tasks' folders without
`boltons-`, such as `budget` or `csvquote-history`. It runs sde-bench's build scripts, and needs pytest and a
POSIX shell.
"""

import argparse
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

SCRIPT = Path(__file__).resolve()
LAUNCHER = SCRIPT.parent.parent / "scripts" / "zeref"
BENCH_COMMIT = "afcce15c1f608242e28e48832c301f39c5aed708"
HOST_COMMIT = "979fa9b613fa8c0a455ae16ea6f2ec91c11ecafe"
ARMS = ("without", "with")
SOURCES = {"history": "commits", "conversation": "conversations", "conversation-amended": "amended"}
CONVERSATION_DAYS = 60
TEST_SECONDS = 120
TESTER = {
    "GIT_AUTHOR_NAME": "Tester",
    "GIT_AUTHOR_EMAIL": "tester@example.com",
    "GIT_COMMITTER_NAME": "Tester",
    "GIT_COMMITTER_EMAIL": "tester@example.com",
    "GIT_CONFIG_GLOBAL": os.devnull,
}

PROMPT = """\
Fix this bug in the repository at {repository}.

{report}

Run the tests with: cd {repository} && {python} -m pytest -q tests

The repository, with its git history, is all that you have. Follow its AGENTS.md if it has one. Read nothing outside it,
and do not search the web. Nobody can answer questions. Leave your fix in the working tree.
"""
ZEREF_PROMPT = """
This project uses Zeref. Two commands outside the repository are yours to run:

- `{workspace}/read FILE` stands in for your Read tool, so read the repository's files with it. It prints the file, and
  what the hooks say about it.
- `{workspace}/zeref` is the `zeref` command.

The SessionStart hook printed:

{at_start}

The UserPromptSubmit hook printed:

{at_prompt}
"""
# Tasks on a real boltons function give their fix as a replacement for a passage. The others give the whole module.
APPLY_CORRECT_FIX = """
import pathlib, sys
from realfn_traps import REALFN_TRAPS
from traps import TRAPS

name, module = sys.argv[1], pathlib.Path(sys.argv[2])
if trap := REALFN_TRAPS.get(name):
    module.write_text(module.read_text().replace(trap["anchor"], trap["correct"], 1))
else:
    module.write_text(TRAPS[name]["correct"])
"""


def run(*command, cwd=None, stdin=b"", **variables):
    done = subprocess.run(command, cwd=cwd, input=stdin, env=os.environ | TESTER | variables, capture_output=True)
    if done.returncode:
        sys.exit(f"`{shlex.join(map(str, command))}` failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


def commit(repository, message):
    run("git", "add", "-A", cwd=repository)
    run("git", "commit", "-q", "-m", message, cwd=repository)


class Task:
    def __init__(self, scratch, folder_name):
        self.scratch = scratch
        self.folder = scratch / f"boltons-{folder_name}"
        self.files = self.folder / "tasks" / "main"
        self.spec = json.loads((self.files / "task.json").read_text(encoding="utf-8"))
        self.source = SOURCES[self.spec["source"]]
        # A workspace's path must not tell the model where the decision lives.
        self.name = folder_name.removesuffix("-history").removesuffix("-amended")

    @property
    def conversations(self):
        """The conversations that hold the decision, oldest first."""
        if self.source == "commits":
            return []
        return self.spec["conversations"] if self.source == "amended" else [self.spec["conversations"]]

    def build(self, repository):
        """Makes the repository as the bug report finds it, with the visible failing test."""
        run(sys.executable, self.folder / "build.py", repository, SDEBENCH_BOLTONS_HOST=str(self.scratch / "host"))
        shutil.copy(self.files / self.spec["regression_test_file"], repository / self.spec["fail_to_pass"][0])
        commit(repository, "Add a failing test")

    def apply_correct_fix(self, repository):
        run(
            sys.executable,
            "-c",
            APPLY_CORRECT_FIX,
            self.name,
            repository / self.spec["module"],
            cwd=self.scratch / "gen",
        )

    def grade(self, repository):
        """Whether the visible tests pass, and whether the hidden ones do.

        They run in a new build that takes only the package with the bug, so edits to tests or settings do not count.
        """
        package = Path(self.spec["module"]).parts[0]
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            copy = Path(folder) / "repository"
            self.build(copy)
            shutil.rmtree(copy / package)
            shutil.copytree(repository / package, copy / package, ignore=shutil.ignore_patterns("__pycache__"))
            shutil.copy(self.files / self.spec["hidden_test_file"], copy / self.spec["hidden_to_pass"][0])
            visible = self.spec["pass_to_pass"] + self.spec["fail_to_pass"]
            return tests_pass(copy, visible), tests_pass(copy, self.spec["hidden_to_pass"])


def tests_pass(repository, files):
    command = [sys.executable, "-m", "pytest", "-q", *files]
    try:
        return subprocess.run(command, cwd=repository, capture_output=True, timeout=TEST_SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def unpack(bench, boltons, names, scratch):
    """Puts the named tasks, their generator and the host in `scratch`. The host gets no later commit and no remote."""
    archive = run("git", "-C", bench, "archive", BENCH_COMMIT, "gen", *(f"boltons-{name}" for name in names))
    run("tar", "-x", "-C", scratch, stdin=archive)
    run("git", "init", "-q", "-b", "main", scratch / "host")
    run(
        "git", "fetch", "-q", "--no-tags", "--no-write-fetch-head", boltons.resolve(), HOST_COMMIT, cwd=scratch / "host"
    )
    tasks = [Task(scratch, name) for name in names]
    if len({task.name for task in tasks}) < len(tasks):
        sys.exit("Two of the tasks are the same bug. Name each bug once.")
    return tasks


def write_transcripts(task, repository, claude_home):
    """Spreads the decoys and the task's own conversations over the last weeks, as Claude Code would have kept them."""
    folder = claude_home / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repository))
    folder.mkdir(parents=True)
    decoys = json.loads((task.scratch / "gen" / "decoy_conversations.json").read_text(encoding="utf-8"))
    conversations = [decoy["turns"] for decoy in decoys]
    chance = random.Random(task.name)
    chance.shuffle(conversations)
    places = sorted(chance.sample(range(len(conversations)), len(task.conversations)))
    for place, turns in zip(places, task.conversations, strict=True):
        conversations.insert(place, turns)
    first_day = datetime.now(UTC) - timedelta(days=CONVERSATION_DAYS)
    for number, turns in enumerate(conversations):
        began = first_day + timedelta(days=CONVERSATION_DAYS * number / len(conversations))
        session = str(uuid.uuid4())
        lines = [json.dumps(record) + "\n" for record in transcript_records(turns, session, began, repository)]
        (folder / f"{session}.jsonl").write_text("".join(lines), encoding="utf-8")


def transcript_records(turns, session, began, repository):
    parent = None
    for minute, turn in enumerate(turns):
        content = turn["text"] if turn["role"] == "user" else [{"type": "text", "text": turn["text"]}]
        record = {
            "type": turn["role"],
            "uuid": str(uuid.uuid4()),
            "parentUuid": parent,
            "sessionId": session,
            "cwd": str(repository),
            "timestamp": (began + timedelta(minutes=minute)).strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "message": {"role": turn["role"], "content": content},
        }
        parent = record["uuid"]
        yield record


def write_wrapper(path, repository, command):
    lines = ["#!/bin/sh", f"cd {shlex.quote(str(repository))} || exit", f'exec {shlex.join(map(str, command))} "$@"']
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    path.chmod(0o755)


def hook(workspace, event, **fields):
    """What Zeref's Claude Code hook gives the model. All calls for a workspace belong to one session."""
    payload = {"hook_event_name": event, "session_id": "trial", "cwd": str(workspace / "repository"), **fields}
    reply = run(workspace / "zeref", "hook", "claude", stdin=json.dumps(payload).encode())
    return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply.strip() else ""


def add_zeref(task, workspace):
    """Sets Zeref up in a workspace, and returns its part of the prompt."""
    repository, home, zeref = workspace / "repository", workspace / "home", workspace / "zeref"
    write_transcripts(task, repository, home / ".claude")
    # An empty environment keeps real transcripts out of reach. With the launcher on PATH, hints say plain `zeref`.
    variables = TESTER | {"HOME": home, "PATH": f"{LAUNCHER.parent}:{os.environ['PATH']}"}
    write_wrapper(zeref, repository, ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), LAUNCHER])
    write_wrapper(workspace / "read", repository, [sys.executable, "-I", SCRIPT, "read", workspace])
    run(zeref, "init")
    commit(repository, "Set up Zeref")
    run(zeref, "trust", "--allow", "transcripts", "--by", "Tester")
    print(f"{task.name}:", *run(zeref, "learn").decode().splitlines())
    at_start = hook(workspace, "SessionStart", source="startup")
    at_prompt = hook(workspace, "UserPromptSubmit", prompt=task.spec["bug_report"])
    return ZEREF_PROMPT.format(
        workspace=workspace, at_start=at_start or "(nothing)", at_prompt=at_prompt or "(nothing)"
    )


def prepare(tasks, folder):
    if folder.exists():
        sys.exit(f"{folder} exists. Name a new folder.")
    run(LAUNCHER, "--version")  # This installs Zeref's libraries while the real home folder is in reach.
    for task in tasks:
        original = task.scratch / "built" / task.name
        task.build(original)
        for arm in ARMS:
            workspace = folder / arm / task.name
            repository = workspace / "repository"
            shutil.copytree(original, repository)
            prompt = PROMPT.format(repository=repository, report=task.spec["bug_report"], python=sys.executable)
            if arm == "with":
                prompt += add_zeref(task, workspace)
            (workspace / "PROMPT.txt").write_text(prompt, encoding="utf-8")
    print(f"Give each of {folder}/*/*/PROMPT.txt to a fresh model.")


def read(workspace, file):
    if not file.is_file():
        sys.exit(f"{file} is not a file. Give one file's path from the repository's root.")
    call = {"tool_name": "Read", "tool_input": {"file_path": str(file.resolve())}}
    print(file.read_text(encoding="utf-8", errors="replace"))
    for event in ("PreToolUse", "PostToolUse"):
        if said := hook(workspace, event, **call):
            print(f"The {event} hook printed:\n\n{said}\n")


def verdict(visible, hidden):
    if not visible:
        return "fails visible tests"
    return "solved" if hidden else "fails hidden tests"


def print_row(*cells):
    print("".join(f"{cell:<22}" for cell in cells).rstrip(), flush=True)


def grade(tasks, folder):
    repositories = {(task, arm): folder / arm / task.name / "repository" for task in tasks for arm in ARMS}
    if missing := [path for path in repositories.values() if not path.is_dir()]:
        sys.exit(f"{missing[0]} is missing. Name the folder and the tasks that `prepare` was given.")
    asked, solved = Counter(), Counter()
    print_row("task", "source", *(f"{arm} Zeref" for arm in ARMS))
    for task in tasks:
        verdicts = {arm: verdict(*task.grade(repositories[task, arm])) for arm in ARMS}
        print_row(task.name, task.source, *verdicts.values())
        for group in (task.source, "all"):
            asked[group] += 1
            solved.update((group, arm) for arm in ARMS if verdicts[arm] == "solved")
    print()
    for group in (*SOURCES.values(), "all"):
        print_row("solved", group, *(f"{solved[group, arm]} of {asked[group]}" for arm in ARMS))


def prove(tasks):
    sound = 0
    print_row("task", "untouched", "correct fix")
    for task in tasks:
        repository = task.scratch / "built" / task.name
        task.build(repository)
        untouched = task.grade(repository)
        task.apply_correct_fix(repository)
        fixed = task.grade(repository)
        print_row(task.name, verdict(*untouched) if any(untouched) else "fails both", verdict(*fixed))
        sound += not any(untouched) and all(fixed)
    print(f"The grader is right on {sound} of {len(tasks)} tasks.")
    sys.exit(sound < len(tasks))


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    for name in ("prove", "prepare", "grade"):
        step = steps.add_parser(name)
        if name != "prove":
            step.add_argument("folder", type=Path)
        step.add_argument("--bench", type=Path, required=True, help="a clone of vectorize-io/sde-bench")
        step.add_argument("--boltons", type=Path, required=True, help="a clone of mahmoud/boltons")
        step.add_argument("--tasks", nargs="+", required=True, metavar="NAME")
    reader = steps.add_parser("read", help="what a workspace's `read` command runs")
    reader.add_argument("workspace", type=Path)
    reader.add_argument("file", type=Path)
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    if arguments.step == "read":
        read(arguments.workspace, arguments.file)
        return
    # The policies and the hidden tests are on disk only while a step runs.
    with tempfile.TemporaryDirectory() as scratch:
        tasks = unpack(arguments.bench, arguments.boltons, arguments.tasks, Path(scratch))
        if arguments.step == "prove":
            prove(tasks)
        elif arguments.step == "prepare":
            prepare(tasks, arguments.folder.resolve())
        else:
            grade(tasks, arguments.folder.resolve())


if __name__ == "__main__":
    main()
