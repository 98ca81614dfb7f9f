"""The commands that `connect` commits, run as written: by `sh`, and by PowerShell with no `sh` on PATH."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
from support import COMMAND
from test_connect import change, settings

from zeref.harness.connect.commands import GIT_KEY, Commands

pytestmark = pytest.mark.skipif(os.name != "posix", reason="The stand-in for Zeref is a shell script.")
POWERSHELL = shutil.which("pwsh")
RULING = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "zeref trust"}}
FIELDS = {
    "claude": (".claude/settings.json", "PreToolUse", "command", "command"),
    "codex": (".codex/hooks.json", "PreToolUse", "command", "commandWindows"),
    "copilot": (".github/hooks/zeref.json", "PreToolUse", "bash", "powershell"),
    "cursor": (".cursor/hooks.json", "preToolUse", "command", "command"),
    "windsurf": (".windsurf/hooks.json", "pre_run_command", "command", "powershell"),
}
"""The file, an event, and the keys of its command for `sh` and for PowerShell."""


@pytest.fixture(params=["sh", "PowerShell"])
def shell(request):
    if request.param == "PowerShell" and not POWERSHELL:
        pytest.skip("PowerShell is not installed.")
    return request.param


@pytest.fixture
def hook(project, shell, tmp_path):
    """Connect a harness, and run its hook on a machine whose PATH holds only some programs."""
    usual = ["git", "cat", "printenv"] if shell == "PowerShell" else ["git", "cat", "printenv", "sh"]

    def run(harness, payload, launcher=None, programs=usual, cwd=".", **env):
        change(project, harness)
        project.git("config", *([GIT_KEY, str(launcher)] if launcher else ["--unset", GIT_KEY]))
        name, event, *keys = FIELDS[harness]
        (entry,) = settings(project, name)["hooks"][event]
        command = entry.get("hooks", [entry])[0][keys[shell == "PowerShell"]]
        shutil.rmtree(folder := tmp_path / "bin", ignore_errors=True)
        folder.mkdir()
        for program in programs:
            (folder / program).symlink_to(shutil.which(program))
        if shell == "PowerShell":
            start = [POWERSHELL, "-NoProfile", "-Command", f"$env:PATH = '{folder}'; {command}"]
        else:
            start = ["sh", "-c", f"PATH='{folder}'; {command}"]
        env = os.environ | {"HOME": str(tmp_path), "POWERSHELL_TELEMETRY_OPTOUT": "1"} | env
        options = {"cwd": project.root / cwd, "env": env, "capture_output": True, "text": True}
        return subprocess.run(start, input=json.dumps(payload), **options)

    return run


@pytest.fixture
def launcher(tmp_path):
    (path := tmp_path / "the user's [own] zeref").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("harness", ["claude", "codex", "copilot"])
def test_a_hook_answers_with_zeref_and_does_no_harm_without_it(project, hook, launcher, harness):
    project.write("src/a.py", "")
    assert '"deny"' in hook(harness, RULING, launcher, cwd="src").stdout
    without_zeref = hook(harness, RULING | {"padding": "x" * 200_000})
    assert (without_zeref.returncode, without_zeref.stdout, without_zeref.stderr) == (0, "", "")
    without_anything = hook(harness, RULING, programs=[])
    assert (without_anything.returncode, without_anything.stdout) == (0, "")


def test_cursor_gets_a_valid_reply_even_without_zeref(hook):
    assert json.loads(hook("cursor", {"hook_event_name": "preToolUse"}).stdout) == {"permission": "allow"}


def test_windsurf_is_denied_by_exit_code_2_and_only_by_zeref(hook, launcher):
    def call(command):
        return {"agent_action_name": "pre_run_command", "tool_info": {"command_line": command}}

    denied = hook("windsurf", call("zeref trust"), launcher)
    assert denied.returncode == 2 and "needs a person" in denied.stderr
    assert hook("windsurf", call("ls"), launcher).returncode == hook("windsurf", call("zeref trust")).returncode == 0


def test_claudes_hook_is_silent_in_a_copilot_that_has_its_own(project, hook, launcher):
    assert "deny" in hook("claude", RULING, launcher, COPILOT_PROJECT_DIR="here").stdout
    change(project, "copilot")
    assert hook("claude", RULING, launcher, COPILOT_PROJECT_DIR="here").stdout == ""


def test_the_server_is_started_in_its_project_however_that_is_named_and_nested(project, tmp_path):
    odd = 'it\'s "$(odd)" é’%s*'
    project.write(f"shop/{odd}/zeref", '#!/bin/sh\necho "$1 $(pwd -P) $GIT_DIR$GIT_CONFIG_PARAMETERS"\n')
    (project.root / "shop" / odd / "zeref").chmod(0o755)
    project.write(f"shop/{odd}.json", "{}")
    project.commit()
    project.git("worktree", "add", "-q", "--detach", str(tree := tmp_path / "tree"))

    words = Commands(f"{odd}.json", f"{odd}/zeref").server()

    assert not set("'\"’") & set("".join(words))
    assert subprocess.check_output(words, cwd=tree / "shop" / odd, text=True) == f"mcp {(tree / 'shop').resolve()} \n"
