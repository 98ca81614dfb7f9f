"""Getting Zeref's block to a harness without hiding the project's other instructions from it."""

import os

import pytest
from test_connect import change, files

from zeref import ZerefError
from zeref.harness.connect import health
from zeref.project.locate import Place
from zeref.text.yaml import parse_mapping

CONTRACT = "Before you finish, record lasting decisions"


def test_no_claude_md_is_created_because_it_would_switch_off_every_agents_md(project):
    change(project, "claude")
    assert not list(project.root.rglob("CLAUDE*.md"))


@pytest.mark.parametrize(
    ("harness", "name", "gains"),
    [
        ("claude", "CLAUDE.md", "\n@AGENTS.md"),
        ("claude", ".claude/CLAUDE.md", "\n@../AGENTS.md"),
        ("codex", "AGENTS.override.md", CONTRACT),
        ("hermes", "HERMES.md", CONTRACT),
        ("zed", ".cursorrules", CONTRACT),
    ],
)
def test_doctor_names_a_file_that_hides_the_block_and_connect_mends_it(project, harness, name, gains):
    project.write(name, "Be brief.\n")
    before = files(project)
    change(project, harness)
    project.write(name, "Be brief.\n")
    ((fault, fix),) = health.problems(Place(project.folder))
    assert f"{name} hides AGENTS.md" in fault and fix == f"Run: zeref connect {harness}"

    change(project, harness)
    assert gains in (project.root / name).read_text() and health.problems(Place(project.folder)) == []
    change(project, harness, connect=False)
    assert files(project) == before


def test_only_the_file_that_the_harness_reads_gets_the_block(project):
    project.write(".clinerules/style.md", "Be brief.\n")
    project.write(".github/copilot-instructions.md", "Be brief.\n")
    change(project, "zed")
    project.write(".rules", "Be brief.\n")
    change(project, "zed")
    assert [name for name, data in sorted(files(project).items()) if CONTRACT.encode() in data] == [
        ".rules",
        "AGENTS.md",
    ]


def test_aider_is_given_the_pages_to_read_unless_the_user_has_a_list(project):
    path = project.root / ".aider.conf.yml"
    project.write(path, "model: mine")
    change(project, "aider")
    assert parse_mapping(path.read_text()) == {"model": "mine", "read": ["AGENTS.md", "memory/hot.md"]}
    project.write(path, "read: NOTES.md\n")
    change(project, "aider")
    assert path.read_text() == "read: NOTES.md\n"
    project.write(path, "{model: mine}\n")
    with pytest.raises(ZerefError, match="Cannot parse"):
        change(project, "aider")


def test_connect_with_no_name_takes_what_is_on_this_machine(project, tmp_path):
    machine = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path), "PATH": str(tmp_path), "APPDATA": str(tmp_path)}
    machine |= {name: "" for name in os.environ if name.endswith("_HOME") and not name.startswith("XDG")}
    assert "Found no harness" in project.run("connect", env=machine, ok=[2]).stderr
    for folder in (".qwen", ".config/opencode"):
        (tmp_path / folder).mkdir(parents=True)
    assert project.json("connect", env=machine)["harnesses"] == ["opencode", "qwen"]
    assert (project.root / ".opencode/plugins/zeref.js").exists() and (project.root / ".qwen/settings.json").exists()
