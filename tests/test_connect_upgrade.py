"""What release 1.0 wrote when all nine of its harnesses were connected."""

import json
import os
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
from support import COMMAND, Project
from test_connect import change, files, settings

from zeref.harness.connect import health
from zeref.project.locate import Place

RELEASED = json.loads((Path(__file__).parent / "data" / "connected-by-1.0.json").read_text())
NAMES = json.loads(RELEASED["memory/connected.json"])["harnesses"]


@pytest.fixture
def released(project):
    for name, text in RELEASED.items():
        project.write(name, text)
    return project


@pytest.mark.skipif(os.name != "posix", reason="It needs sh.")
def test_its_hooks_keep_working(released):
    released.write(".zeref/scripts/zeref", f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (released.root / ".zeref/scripts/zeref").chmod(0o755)
    command = settings(released, ".claude/settings.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "zeref trust"}}
    reply = subprocess.check_output(command, shell=True, input=json.dumps(call), cwd=released.root, text=True)
    assert json.loads(reply)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_connect_makes_of_it_what_a_first_connect_would(released, tmp_path):
    assert "Run: zeref connect claude" in [fix for _, fix in health.problems(Place(released.folder))]
    fresh = Project.create(tmp_path / "fresh")
    change(fresh, *NAMES)

    released.run("connect", env={"HOME": str(tmp_path), "PATH": os.defpath})

    assert not (released.root / "CLAUDE.md").exists()
    for name in RELEASED.keys() - {"CLAUDE.md", "memory/connected.json"}:
        read = json.loads if name.endswith(".json") else str
        assert read(files(released)[name]) == read(files(fresh)[name]), name


def test_disconnect_removes_all_of_it(released):
    change(released, *NAMES, connect=False)
    assert not released.git("status", "--porcelain")


def test_an_upgrade_keeps_what_the_user_has_added(released):
    tuned = RELEASED[".codex/config.toml"].replace("= 120", '= 300\nenv = { A = "1" }')
    released.write(".codex/config.toml", tuned)
    released.write("CLAUDE.md", RELEASED["CLAUDE.md"] + "\nBe brief.\n")

    change(released, "codex", "claude")

    server = tomllib.loads((released.root / ".codex/config.toml").read_text())["mcp_servers"]["zeref"]
    assert (server["command"], server["startup_timeout_sec"], server["env"]) == ("git", 300, {"A": "1"})
    instructions = (released.root / "CLAUDE.md").read_text()
    assert "Be brief." in instructions and instructions.count("@AGENTS.md") == 1
