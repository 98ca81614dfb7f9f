"""Topic pages when git stops on one, and when their lines grow as they are read."""

import subprocess

import pytest

from zeref.model.budgets import tokens


@pytest.mark.parametrize("action", ["cherry-pick", "revert"])
def test_sync_resolves_a_page_that_one_side_lacks(project, action):
    start = project.commit()
    project.store("Logs go to Loki", topic="logs")
    first = project.commit()
    project.store("Traces are sampled", topic="logs")
    second = project.commit()
    if action == "cherry-pick":
        project.git("switch", "-qc", "release", start)
    command = ["git", action, "--no-edit", second if action == "cherry-pick" else first]
    assert "modify/delete" in subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout

    project.memory.sync()
    assert project.texts() == ["Traces are sampled"] and "views/logs.md" in project.notices[-1]

    project.git("-c", "core.editor=true", action, "--continue")
    assert project.git("status", "--porcelain") == ""
    assert "Traces" in project.page("views/logs.md") and "Loki" not in project.page("views/logs.md")


def test_a_conflict_in_the_users_own_files_is_left_to_them(project):
    project.git("switch", "-qc", "idea")
    for branch in ("idea", "main"):
        project.git("switch", "-q", branch)
        project.write("memory/views/mine.md", f"# On {branch}\n")
        project.write("README.md", f"# On {branch}\n")
        project.store(f"A note on {branch}", kind="note")
        project.commit()
    subprocess.run(["git", "merge", "idea"], cwd=project.root, capture_output=True)
    project.memory.sync()
    assert project.git("diff", "--name-only", "--diff-filter=U") == "README.md\n"


@pytest.mark.parametrize("name", ["views/ops.md#claims", "ops", "risks"])
def test_a_read_keeps_its_budget_after_evidence_has_moved_to_a_long_path(project, name):
    project.write("a.py", "LIMIT = 3\n")
    project.commit()
    rows = ({"text": f"Risk r{n}", "kind": "risk", "topic": "ops", "evidence": ["a.py"]} for n in range(90))
    project.memory.remember_many(rows)
    claims_before = project.memory.read(name).count("\n- ")
    folder = "/".join(["a-long-folder-name"] * 6)
    (project.root / folder).mkdir(parents=True)
    project.git("mv", "a.py", folder)
    project.commit()

    read = project.memory.read(name)
    assert tokens(read) <= 1500 and read.count("\n- ") == claims_before and "zeref show" in read
