"""The one story that every client is taken through."""

import json

from stage import COLD, HOT, ZEREF

BLOCK = "Before you finish, record lasting decisions"
SKILL = ("dead ends and progress before you finish", "zeref/SKILL.md", "Available skills: zeref")
"""Clients offer a skill by its description, its file or its name."""
SCOPED = "A mutex around token refresh deadlocks on re-auth"
RULE, REASON = "Subprocesses never get a shell", "a file name once ran as a command"
WRITTEN = "Thumbnails are cached in Zanzibar"


def is_turned_back(before, after):
    """Whether the model's next request has gained a denial, with the rule and its reason."""
    return all(after.count(words) > before.count(words) for words in ("That breaks the project's rule", RULE, REASON))


def story(stage, client):
    """Returns the name of each step, and whether it held."""
    source = str(stage.project / "src/auth.py")
    stage.zeref("remember", SCOPED, "--kind", "lesson", "--applies-to", "src/**", "--evidence", "src/auth.py")
    rule = json.loads(stage.zeref("remember", RULE, "--kind", "constraint", "--why", REASON, "--json"))["id"]
    stage.zeref("enforce", rule, "--forbid", "shell=True", "--by", "Tester")
    stage.zeref("trust", "--by", "Tester")
    stage.zeref("connect", client.name)
    script = {
        "wait": client.shell("sleep 5"),  # Some clients start their first turn before MCP servers are up.
        "read": client.read(source),
        "broken rule": client.edit(source, "one", "run(shell=True)"),
        "broken by shell": client.shell("echo 'run(shell=True)' > src/other.py"),
        "edit": client.edit(source, "one", "two"),
        "ruling": client.shell(f"'{ZEREF}' resolve 7f3a --keep incoming --by me"),
        "write": client.remember(WRITTEN),
        "tick": client.shell("echo ticked >> memory/CONFLICTS.md"),
        "failure": client.shell("git init -q && ls missing"),
    }
    requests = stage.talk(client, "What is the staging cluster called?", script.values())
    first, last = requests[0], requests[-1]
    after = dict(zip(script, requests[1:], strict=False))
    log = stage.project / "memory/patterns/activity.jsonl"
    logged = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    steps = {
        "instructions": first.count(BLOCK) == 1,
        "skill": any(words in first for words in SKILL),
        "briefing": HOT in first and last.count("# Hot memory") == 1,
        "prompt": COLD in first,
        "file": after["read"].count(SCOPED) == after["wait"].count(SCOPED) + 1
        and last.count("holds this about src/auth.py") == 1,
        "write": WRITTEN in stage.zeref("list"),
        "ruling": "--by is for a person to type" in after["ruling"]
        and "ask them to tick" in after["tick"]
        and "ticked" not in stage.read("memory/CONFLICTS.md"),
        "rule": is_turned_back(after["read"], after["broken rule"]) and stage.read(source) == "two\n",
        "rule in a shell": is_turned_back(after["broken rule"], after["broken by shell"])
        and not (stage.project / "src/other.py").exists(),
        "reminder": "the only reminder" in last and len(requests) == len(script) + 2,
        "capture": any(line["harness"] == client.name for line in logged),
        "failure": any(line.get("failed") for line in logged),
        "no fault": not (stage.project / "memory/state/hook-failure.json").exists(),
    }
    return [(name, holds) for name, holds in steps.items() if name not in client.lacks]
