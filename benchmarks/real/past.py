"""Does an agent hear of a decision that lives only in a commit or a conversation?

Each task of sde-bench is built by that repository's own script, with its 140 other conversations. After `learn`, the
hooks get the bug report and a read of the file. They also get another task's report, which should bring nothing.
"""

import json
import os
import re
import shutil
import subprocess

from benchmarks import past_trial
from benchmarks.real.observations import Observation
from benchmarks.workload import ZEREF

LEAST_SHARE = 0.75
"""A decision is told if the hooks give this share of its telling words."""
_STEM_LETTERS = 5


def measure(bench, host, names, scratch):
    for name, other_name in zip(names, _with_another_bug(names), strict=True):
        folder = scratch / name
        folder.mkdir()
        task, other = past_trial.unpack(bench, host, [name, other_name], folder)
        yield from _task(task, other.spec["bug_report"], folder / "repository", folder / "home")
        shutil.rmtree(folder)


def _with_another_bug(names):
    """For each task, the next one that is not the same bug with its decision in another place."""
    for at, name in enumerate(names):
        yield next(other for other in names[at:] + names if other.split("-")[0] != name.split("-")[0])


def _task(task, other_report, root, home):
    def zeref(*arguments, stdin=""):
        variables = os.environ | {"HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / ".claude")}
        return subprocess.check_output([*ZEREF, *arguments], cwd=root, env=variables, input=stdin, encoding="utf-8")

    def hook(session, event, **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(root), **fields}
        reply = zeref("hook", "claude", stdin=json.dumps(payload))
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply.strip() else ""

    task.build(root)
    past_trial.write_transcripts(task, root, home / ".claude")
    zeref("init")
    zeref("trust", "--allow", "transcripts", "--by", "Tester")
    zeref("learn")

    read = {"tool_name": "Read", "tool_input": {"file_path": str(root / task.spec["module"])}}
    replies = [
        hook("own", "UserPromptSubmit", prompt=task.spec["bug_report"]),
        hook("own", "PreToolUse", **read),
        hook("own", "PostToolUse", **read),
    ]
    telling = _telling_words(task, root)
    told = bool(telling) and len(telling & _stems(" ".join(replies))) >= LEAST_SHARE * len(telling)
    source = "commits" if task.source == "commits" else "conversations"
    yield Observation(f"decisions told from {source}", told, fault="" if told else task.folder.name)
    answered = bool(hook("other", "UserPromptSubmit", prompt=other_report))
    yield Observation("unrelated reports answered", answered, fault=task.folder.name if answered else "")


def _telling_words(task, root):
    """The words of the task's policy that its source has too, and that the bug report does not give away."""
    if task.conversations:
        source = " ".join(turn["text"] for turns in task.conversations for turn in turns)
    else:
        source = past_trial.run("git", "log", "--format=%B", "--", task.spec["module"], cwd=root).decode()
    return (_stems(task.spec["policy"]) & _stems(source)) - _stems(task.spec["bug_report"])


def _stems(text):
    return {word[:_STEM_LETTERS] for word in re.findall(r"[a-z]{4,}|\d+", text.lower())}
