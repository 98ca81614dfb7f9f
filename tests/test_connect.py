"""Connecting harnesses, in files that belong to the user."""

import json
import os
import random
import shlex
import shutil
import subprocess
import tomllib

import pytest
from support import CHECKOUT, COMMAND

from zeref import __version__
from zeref.harness.connect import catalog, commands, connection, health, wiring
from zeref.project.locate import Place
from zeref.text import jsonc

NAMES = list(catalog.sources(None))
SIDECARS = ["antigravity", "hermes", "kimi", "odysseus", "zed"]
SETTINGS = [
    "",
    "\n",
    "{}",
    "{\n}\n",
    "// only a comment\n",
    '\ufeff{\r\n\t"model": "opus"\r\n}\r\n',
    '{"hooks":{},"mcpServers":{ }}',
    '{"version": 1}',
    '{\n  // mine\n  "url": "http://a//b", /* } */\n  "hooks": {"Stop": [],},\n}\n',
    '{\n  "a": "é" // why\n}',
    "{ // nothing yet\n}",
    '{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "mine"}]}]}, "mcpServers": {"x": {}}}\n',
    '{\n  "hooks": {"PreToolUse": [{"command": "mine"}], "Stop": [], "SessionStart": [ ]},\n}\n',
]
JSON_FILES = [".claude/settings.json", ".mcp.json", ".gemini/settings.json", ".cursor/hooks.json"]
posix = pytest.mark.skipif(os.name != "posix", reason="It needs links and sh.")


def change(project, *names, connect=True):
    place = Place(project.folder)
    for name in names:
        connection.apply(place, connection.plan(place, name, connect=connect))


def files(project):
    paths = (path for path in project.root.rglob("*") if not {".git", "state", "sync"} & set(path.parts))
    return {str(path.relative_to(project.root)): path.read_bytes() for path in paths if path.is_file()}


def settings(project, name):
    return jsonc.parse((project.root / name).read_text("utf-8")).value


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_disconnecting_on_another_clone_gives_back_every_byte(project, seed):
    chance = random.Random(seed)
    for name in JSON_FILES:
        project.write(name, SETTINGS[seed])
    for name in ("CLAUDE.md", "GEMINI.md", ".agents/skills/zeref/SKILL.md"):
        project.write(name, chance.choice(["", "# Mine", "Mine\r\n", "@AGENTS.md\n", "Mine\n".encode("utf-16")]))
    project.write(".codex/config.toml", chance.choice(["", '# mine\nmodel = "x"', "[mcp_servers.x]\r\n"]))
    project.commit()
    original = files(project)

    change(project, *chance.sample(NAMES, len(NAMES)))
    connected = files(project)
    assert "zeref" in settings(project, ".mcp.json")["mcpServers"]
    assert commands.MARK in str(settings(project, ".claude/settings.json")["hooks"]["PreToolUse"][-1])
    assert str(project.root) not in project.tracked() and str(CHECKOUT) not in project.tracked()
    change(project, *NAMES)
    assert files(project) == connected
    project.commit()
    clone = project.clone("clone")
    change(clone, *chance.sample(NAMES, len(NAMES)), connect=False)
    assert files(clone) == original


def test_a_shared_file_stays_while_any_harness_needs_it(project):
    change(project, "claude", "copilot", "codex")
    change(project, "claude", "codex", connect=False)
    assert "zeref" in settings(project, ".mcp.json")["mcpServers"]
    assert (project.root / ".agents/skills/zeref/SKILL.md").read_text().startswith("---\nname: zeref\n")
    change(project, "copilot", connect=False)
    assert {path.name for path in project.root.iterdir()} == {".git", "AGENTS.md", "README.md", "memory"}
    assert not project.git("status", "--porcelain") and "zeref" not in (project.root / ".git/config").read_text()


def test_what_the_user_adds_later_survives(project):
    change(project, "claude")
    mine = settings(project, ".claude/settings.json") | {"model": "opus"}
    mine["hooks"]["PreToolUse"][0]["hooks"].append({"command": "mine"})
    project.write(".claude/settings.json", json.dumps(mine, sort_keys=True))

    assert project.json("connect", "claude")["changes"] == []
    change(project, "claude", connect=False)
    left = settings(project, ".claude/settings.json")
    assert left["model"] == "opus" and [group["hooks"] for group in left["hooks"]["PreToolUse"]] == [
        [{"command": "mine"}]
    ]


def test_what_the_user_adds_to_zerefs_server_survives(project):
    change(project, "claude", "codex")
    mine = settings(project, ".mcp.json")
    mine["mcpServers"]["zeref"]["env"] = {"A": "1"}
    project.write(".mcp.json", json.dumps(mine))
    toml = (project.root / ".codex/config.toml").read_text().replace(
        "= 120", "= 300"
    ) + '[mcp_servers.zeref.env]\nA = "1"\n'
    project.write(".codex/config.toml", toml)

    change(project, "claude", "codex", "copilot")
    assert settings(project, ".mcp.json") == mine and (project.root / ".codex/config.toml").read_text() == toml


@pytest.mark.parametrize(
    "edited",
    [
        "# zeref:end\nenabled = false",
        '[mcp_servers.b]\ncommand = "b"\n# zeref:end',
        "# zeref:end\n[mcp_servers.zeref.env]\nA = 1",
    ],
)
def test_a_toml_block_is_not_taken_out_from_under_the_users_settings(project, edited):
    project.write(path := project.root / ".codex/config.toml", '[mcp_servers.a]\ncommand = "a"\n')
    change(project, "codex")
    path.write_text(path.read_text().replace("# zeref:end", edited))
    before = files(project)

    assert "Move or delete them" in project.run("disconnect", "codex", ok=[1]).stderr and files(project) == before


def test_the_users_own_zeref_server_is_left_alone(project):
    own = {".mcp.json": '{"mcpServers": {"zeref": {"command": "z"}}}', ".codex/config.toml": "[mcp_servers.zeref]\n"}
    for name, text in own.items():
        project.write(name, text)
    for connect in (True, False):
        change(project, "claude", "codex", connect=connect)
        assert {name: (project.root / name).read_text() for name in own} == own


@posix
@pytest.mark.parametrize(("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_a_link_between_instruction_files_stays_a_link(project, link, target):
    text = "# Mine\n\n" + (project.root / "AGENTS.md").read_text()
    (project.root / "AGENTS.md").unlink()
    project.write(target, text)
    (project.root / link).symlink_to(target)
    for connect in (True, False):
        change(project, "claude", connect=connect)
        assert os.readlink(project.root / link) == target and (project.root / target).read_text() == text


@posix
def test_nothing_outside_the_project_is_written(project, tmp_path):
    (outside := tmp_path / "dotfiles").mkdir()
    (project.root / ".claude").symlink_to(outside)
    project.write("memory/adapters/acme.json", '{"instructions": ".git/hooks/pre-commit", "skills": "../dotfiles"}')
    for name in ("claude", "acme"):
        assert "alone" in project.run("connect", name).stdout
    assert not list(outside.iterdir()) and not (project.root / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize(
    ("harness", "name", "text"),
    [
        *(("claude", ".claude/settings.json", text) for text in ('{"a": ', "[]", '{"hooks": []}', '{"a":' * 5000)),
        ("claude", ".mcp.json", "{}".encode("utf-16")),
        *(("codex", ".codex/config.toml", text) for text in ("model = ", "mcp_servers = {}")),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_parsed_stops_everything_and_says_what_to_add(project, harness, name, text):
    project.write(name, text)
    before = files(project)
    addition, _, error = project.run("connect", harness, ok=(1,)).stderr.partition("by hand:\n")[2].partition("Error: ")
    assert commands.MARK in str((tomllib if name.endswith(".toml") else json).loads(addition))
    assert name in error and files(project) == before


def test_an_import_that_is_only_quoted_does_not_count(project):
    project.write("CLAUDE.md", "```\n@AGENTS.md\n```\n")
    change(project, "claude")
    assert (project.root / "CLAUDE.md").read_text().count("@AGENTS.md") == 2


def test_a_dry_run_shows_the_lines_and_writes_nothing(project):
    before = project.on_disk()
    out = project.run("connect", "codex", "--dry-run").stdout
    assert "Would create .codex/hooks.json" in out and "+[mcp_servers.zeref]" in out and project.on_disk() == before


def test_what_is_taken_only_per_user_is_printed_ready_to_paste(project):
    notes = project.json("connect", "kimi")["notes"]
    hooks = tomllib.loads("\n".join(notes[1:]))["hooks"]
    assert {tuple(shlex.split(one["command"])) for one in hooks} == {
        (str(CHECKOUT / "scripts" / "zeref"), "hook", "kimi")
    }


def test_several_are_connected_at_once_and_all_are_disconnected_at_once(project):
    before = files(project)
    notes = project.json("connect", "cline", "Qwen", "qwen", "goose")["notes"]
    assert [paragraph.split()[0] for paragraph in "\n".join(notes).split("\n\n")] == [
        *("Start", "Cline", '{"mcpServers":'),
        *("Goose", "extensions:"),
    ]
    assert "--all" in project.run("disconnect", ok=[2]).stderr
    assert project.json("disconnect", "--all")["harnesses"] == ["cline", "goose", "qwen"]
    assert files(project) == before and "Nothing to change" in project.run("disconnect", "--all").stdout


@posix
def test_the_commands_run_as_written_from_a_subfolder_and_in_a_worktree(project, tmp_path):
    project.write(".zeref/scripts/zeref", f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (launcher := project.root / ".zeref/scripts/zeref").chmod(0o755)
    project.write(".gitignore", ".zeref/\n")
    project.write("src/a.py", "")
    project.store("Orders are stored in PostgreSQL")
    change(project, "codex")
    project.commit()
    command = settings(project, ".codex/hooks.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]

    def start(folder, padding=""):
        event = json.dumps({"hook_event_name": "SessionStart", "padding": padding})
        env = os.environ | {"PATH": os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath])}
        done = subprocess.run(command, shell=True, input=event, cwd=folder, env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert "PostgreSQL" in start(project.root / "src")
    project.git("config", commands.GIT_KEY, str(launcher))
    project.git("worktree", "add", "-q", "--detach", str(tmp_path / "other tree"))
    assert "PostgreSQL" in start(tmp_path / "other tree")
    assert start(project.clone("a teammate without Zeref").root, padding="x" * 200_000) == ""


def test_one_file_in_the_memory_adds_a_harness(project):
    adapter = {
        "instructions": "ACME.md",
        "mcp": {"file": ".acme.json"},
        "hooks": {"like": "claude", "file": ".acme.json"},
    }
    project.write("memory/adapters/acme.json", f"// Ours\r\n{json.dumps(adapter)}".encode("utf-8-sig"))
    project.store("Orders are stored in PostgreSQL")
    project.run("connect", "acme")

    assert "hook acme" in str(settings(project, ".acme.json")["hooks"]["Stop"])
    assert "PostgreSQL" in project.run("hook", "acme", stdin='{"hook_event_name": "SessionStart"}').stdout
    row = project.json("adapters")[0]
    assert (row["name"], row["enforcement"], row["connected"], row["problems"]) == ("acme", "embedded", True, [])


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"skill": "x"}', '{"hooks": {"file": "a"}}', '{"hooks": {"like": "acme"}}']
)
def test_a_broken_adapter_is_reported_and_stops_no_other(project, text):
    project.write("memory/adapters/acme.json", text)
    acme, *others = health.report(Place(project.folder))
    assert not acme["detected"] and "acme.json" in acme["reason"] and [row["name"] for row in others] == NAMES
    assert "acme.json" in health.problems(Place(project.folder))[0][0]


def test_enforcement_is_what_connect_can_achieve_and_detection_has_a_reason(tmp_path, monkeypatch):
    (tmp_path / ".codex").mkdir()
    for name in ("HOME", "USERPROFILE", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("GROK_HOME", "")
    rows = {row["name"]: row for row in health.report(None)}
    assert [name for name, row in rows.items() if row["enforcement"] == "sidecar"] == SIDECARS
    assert rows["codex"]["detected"] and not rows["claude"]["detected"] and "~/.claude" in rows["claude"]["reason"]
    assert not rows["grok"]["detected"]


def test_a_connection_that_has_broken_names_its_fix(project):
    change(project, "claude")
    assert health.problems(Place(project.folder)) == []
    (project.root / ".mcp.json").unlink()
    ((fault, fix),) = health.problems(Place(project.folder))
    assert ".mcp.json" in fault and fix == "Run: zeref connect claude"


@pytest.mark.parametrize(("name", "root"), [("claude", "CLAUDE_PLUGIN_ROOT"), ("codex", "PLUGIN_ROOT")])
def test_the_plugins_agree_with_the_adapters(name, root):
    manifest = json.loads((CHECKOUT / f".{name}-plugin" / "plugin.json").read_text())
    hooks, command = catalog.load(name, None)["hooks"], f'"${{{root}}}/scripts/zeref" hook {name}'
    forms = {"command": command} if name == "claude" else {"posix_command": command, "command": ""}
    entries = {event: [wiring.hook_entry(hooks, event, **forms)] for event in hooks["events"]}
    assert json.loads((CHECKOUT / manifest["hooks"]).read_text()) == {"hooks": entries}
    assert (CHECKOUT / manifest["skills"] / "zeref" / "SKILL.md").is_file()


def test_codexs_plugin_carries_the_packages_version():
    assert json.loads((CHECKOUT / ".codex-plugin" / "plugin.json").read_text())["version"] == __version__


def test_claudes_plugin_has_no_version_so_that_each_commit_is_an_update():
    assert "version" not in json.loads((CHECKOUT / ".claude-plugin" / "plugin.json").read_text())


def test_connect_says_which_of_its_files_git_ignores(project):
    assert "ignores" not in project.run("connect", "gemini").stdout
    project.write(".gitignore", ".claude/\n.mcp.json\n")
    project.write(".mcp.json", "{}\n")

    (note,) = [line for line in project.run("connect", "claude").stdout.splitlines() if "ignores" in line]

    assert ".mcp.json" not in note
    project.git(*note.rpartition(": git ")[2].split())
    assert ".claude/settings.json" in project.git("ls-files") and "SKILL.md" in project.git("ls-files")
