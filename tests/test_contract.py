"""What AGENTS.md, the host's block and the demo show is run here just as it is written."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from zeref.model.budgets import tokens
from zeref.project.setup import contract

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")

REPOSITORY = Path(__file__).parent.parent


@pytest.fixture
def shell(tmp_path):
    """Runs shell text in a host project, whose .zeref/scripts/zeref starts this checkout on this interpreter."""
    launcher = tmp_path / ".zeref/scripts/zeref"
    launcher.parent.mkdir(parents=True)
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m zeref "$@"\n')
    launcher.chmod(0o755)
    env = os.environ | {"PATH": f"{launcher.parent}:{os.environ['PATH']}", "PYTHONPATH": str(REPOSITORY)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(text):
        done = subprocess.run(["sh", "-ec", text], cwd=tmp_path, env=env, capture_output=True, text=True, input="")
        assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"
        return done.stdout

    return run


def examples(text):
    return [(token.info, token.content) for token in MarkdownIt().parse(text) if token.type == "fence"]


def test_the_contract_is_short():
    assert tokens(contract()) <= 800


def test_every_command_in_the_contract_and_the_block_works(shell, tmp_path):
    shell("git init -q; printf 'db:\\n  image: postgres\\n' >compose.yaml; zeref init")

    for language, example in examples(contract()) + examples((tmp_path / "AGENTS.md").read_text()):
        if language == "sh":
            shell(example)
        else:
            (tmp_path / "memory/sync/inbound/NAME.md").write_text(example)

    claims = json.loads(shell("zeref list --json"))
    assert sorted(claim["kind"] for claim in claims) == ["decision", "decision", "lesson", "progress"]
    assert "verified" in [claim["grade"] for claim in claims]
    for page in re.findall(r"`(memory/\w+\.md)`", contract()):
        assert (tmp_path / page).is_file()


def test_the_demo_runs_to_its_handoff(shell, tmp_path):
    (tmp_path / ".zeref/scripts/demo").write_bytes((REPOSITORY / "scripts/demo").read_bytes())

    before, handoff = shell("sh .zeref/scripts/demo").split("$ zeref handoff")

    assert "docs/setup.md is gone" in before.split("$ zeref init")[0] and "1 rule broken" in before

    assert "PostgreSQL 16" in handoff and "stale" in handoff.lower() and "refunds" in handoff


def test_validate_reports_the_installation_and_fails_on_a_damaged_history(shell, tmp_path):
    stay = [] if (REPOSITORY / ".venv").exists() else ["-I"]  # Isolated, it makes no environment of its own.
    validate = shlex.join([sys.executable, *stay, str(REPOSITORY / "scripts/zeref-validate.py")])
    shell("git init -q; zeref init; zeref remember 'Logs are kept for 30 days'")
    assert "FTS5" in shell(f"{validate} 2>&1")

    for path in tmp_path.glob("memory/audit/**/*.jsonl"):
        path.write_text("damaged")
    assert shell(f"{validate} >/dev/null || echo $?") == "1\n"


def test_the_example_git_hook_stops_a_broken_rule_and_damaged_history(shell, tmp_path):
    commit = "git add -A; git -c user.name=Tester -c user.email=tester@example.com commit -qm Work"
    shell(f"git init -q; mkdir -p .git/hooks; cp {shlex.quote(str(REPOSITORY))}/docs/examples/pre-commit .git/hooks/")
    claim = json.loads(shell("zeref init >&2; zeref remember 'Log with the logger' --json"))["id"]
    shell(f"zeref enforce {claim} --forbid 'print[(]' --by Tester; {commit}")

    assert shell(f"echo 'print(1)' >a.py; {commit} >&2 || rm a.py; git rev-list --count HEAD") == "1\n"
    for path in tmp_path.glob("memory/audit/**/*.jsonl"):
        path.write_text("damaged")

    assert shell(f"{commit} || true; git rev-list --count HEAD") == "1\n"
