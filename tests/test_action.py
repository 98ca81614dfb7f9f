"""The script of the GitHub Action, with a stand-in for `gh`, and the hooks that pre-commit is offered."""

import os
import shlex
import subprocess

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML
from support import CHECKOUT, COMMAND

GH = """
case "$*" in
    "api user "*) [ -n "${LOGIN-}" ] && echo "$LOGIN" ;;
    *--jq*"${LOGIN-Bot}"*) grep -qs POST "$CALLS" && echo 77 ;;
    *--jq*) ;;
    *) echo "$*" >> "$CALLS" ;;
esac
"""
"""It finds an earlier comment only when asked for those of the token's owner. A bot's token has no login."""


class Action:
    def __init__(self, project, folder):
        self._project, self._calls, self._summary = project, folder / "calls", folder / "summary"
        tools = folder / "bin"
        tools.mkdir()
        for name, script in {"zeref": f'exec {shlex.join(COMMAND)} "$@"', "gh": GH}.items():
            (tools / name).write_text(f"#!/bin/sh\n{script}\n")
            (tools / name).chmod(0o755)
        self._variables = {
            "PATH": f"{tools}:{os.environ['PATH']}",
            "CALLS": str(self._calls),
            "BASE": project.git("rev-parse", "main").strip(),
            "DEFAULT_BRANCH": "main",
            "PULL_REQUEST": "5",
            "COMMENT": "true",
            "FAIL_ON_DRIFT": "false",
            "REFRESH_VIEWS": "false",
            "GITHUB_REF_NAME": "work",
            "GITHUB_REPOSITORY": "owner/name",
            "GITHUB_STEP_SUMMARY": str(self._summary),
        }

    def run(self, **variables):
        self._summary.write_text("")
        command, env = ["bash", CHECKOUT / "scripts/github-action"], os.environ | self._variables | variables
        return subprocess.run(command, cwd=self._project.root, env=env, capture_output=True).returncode

    def comment(self):
        return self._summary.read_text(encoding="utf-8")

    def calls(self):
        return self._calls.read_text().splitlines()


@pytest.fixture
def action(project, tmp_path):
    """An active rule on `main`, with an old line that matches it, and a branch to work on."""
    project.write("src/run.py", "os.system(old)\n")
    claim = project.store("Start programs with spawn", why="quoting broke", applies_to="src/**")
    project.run("enforce", claim, "--forbid", r"os\.system\(", "--by", "Tester")
    project.commit()
    project.git("checkout", "-qb", "work")
    return Action(project, tmp_path)


@pytest.mark.parametrize("token", [{}, {"LOGIN": "a-person"}])
def test_it_fails_on_a_broken_rule_and_keeps_one_comment(project, action, token):
    project.write("src/new.py", "os.system(new)\n")
    assert action.run(**token) == 1 and "quoting broke" in action.comment()
    project.write("src/new.py", "spawn(new)\n")
    assert action.run(**token) == 0
    first, second = action.calls()
    assert "POST repos/owner/name/issues/5/comments" in first and "PATCH repos/owner/name/issues/comments/77" in second


def test_what_the_target_has_gained_since_is_not_held_against_a_pull_request(project, action):
    project.write("src/new.py", "spawn(new)\n")
    project.commit()
    project.git("checkout", "-q", "main")
    project.write("src/other.py", "os.system(on_main)\n")
    project.commit()
    project.git("merge", "-q", "--no-edit", "work")
    assert action.run(GITHUB_REF="refs/pull/5/merge", GITHUB_SHA=project.git("rev-parse", "HEAD").strip()) == 0


def test_the_first_push_of_a_branch_is_held_against_the_default_branch(project, action):
    project.git("update-ref", "refs/remotes/origin/main", "main")
    project.write("src/new.py", "spawn(new)\n")
    project.commit()
    assert action.run(BASE="0" * 40, PULL_REQUEST="") == 0
    assert action.run(BASE="0" * 40, PULL_REQUEST="", GITHUB_REF_NAME="main") == 1


def test_a_line_that_has_drifted_mentions_nobody(project, action):
    project.write("AGENTS.md", "Ask @octocat before you change `src/run.py` (see #12).\n")
    project.commit()
    project.git("mv", "src/run.py", "src/start.py")
    project.git("commit", "-qm", "Rename it for @hubot (#13)")
    assert action.run() == 0 and action.run(FAIL_ON_DRIFT="true") == 1

    inline = [child for token in MarkdownIt().parse(action.comment()) for child in token.children or ()]
    outside_code = "".join(child.content for child in inline if child.type != "code_inline")
    assert "@octocat" in action.comment() and not set("@#") & set(outside_code)


def test_a_comment_that_is_too_long_is_cut_between_lines_and_says_so(project, action):
    project.write("AGENTS.md", "".join(f"- Step {n} is in `src/run.py` {'é ' * 60}\n" for n in range(100)))
    project.commit()
    project.git("rm", "-q", "src/run.py")
    action.run()
    assert action.comment().endswith("`\n\n… The rest is left out.\n")


def test_a_review_that_cannot_run_says_so_in_the_comment(project, action):
    project.write("memory/config.yaml", "{[")
    assert action.run() == 1 and "The review could not run" in action.comment()
    assert "Drift could not be checked" in action.comment()


def test_each_hook_for_pre_commit_runs_once_in_a_commit():
    """A hook that names no stage runs in every stage that is installed, such as that of the commit's message."""
    for hook in YAML(typ="safe").load(CHECKOUT / ".pre-commit-hooks.yaml"):
        assert set(hook["stages"]) - {"pre-push", "manual"} == {"pre-commit"}
