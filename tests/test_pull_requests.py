"""With `--views default-branch` a branch adds only history files, so a host's merge button has nothing to merge."""

import os

import pytest
from support import Project, Terminal, fake_token

from zeref.memory.maintenance import Maintenance
from zeref.project.branches import default_name
from zeref.project.locate import Place
from zeref.project.options import Options


@pytest.fixture
def hosted(tmp_path):
    project = Project.create(tmp_path / "hosted", views="default-branch")
    project.store("Releases ship on Tuesdays")
    project.commit()
    return project


def changed(project):
    """What `git add -A` would commit, apart from new history files."""
    lines = project.git("status", "--porcelain", "-uall").splitlines()
    return [line[3:] for line in lines if not line.startswith("?? memory/audit/")]


def is_sound(project):
    return Maintenance(Options(Place(project.folder))).check()["ok"]


def test_two_branches_merge_without_a_driver_and_only_sync_refreshes_the_views(hosted):
    for branch, text in [("one", "Logs go to Loki"), ("two", "Images are lazy-loaded")]:
        hosted.git("checkout", "-qb", branch, "main")
        hosted.store(text)
        hosted.memory.sync()
        assert text in hosted.memory.read() and changed(hosted) == [] and is_sound(hosted)
        hosted.commit()
    hosted.clone("host", "--bare").git("merge-tree", "--write-tree", "one", "two")

    hosted.git("checkout", "-q", "main")
    hosted.git("merge", "-q", "--no-edit", "one", "two")
    for clone in (hosted, hosted.clone("fresh")):
        assert "Loki" in clone.memory.read() and not clone.git("status", "--porcelain") and is_sound(clone)
        assert clone.notices == []

    hosted.memory.sync()
    assert "Loki" in hosted.page("hot.md") and "lazy" in hosted.page("DECISIONS.md")


def test_a_write_on_the_default_branch_brings_every_page_up_to_date(hosted):
    hosted.git("checkout", "-qb", "work")
    hosted.store("Logs go to Loki", topic="logs")
    hosted.commit()
    hosted.git("checkout", "-q", "main")
    hosted.git("merge", "-q", "work")
    hosted.memory.status()

    hosted.store("Images are lazy-loaded")

    written = hosted.views()
    hosted.run("init", "--views", "committed")
    assert hosted.views() == written and b"Loki" in written["views/logs.md"]


def merge_two_branches(project, *texts):
    for number, own in enumerate(texts):
        project.git("checkout", "-qb", f"branch{number}", "main")
        project.memory.remember_many({"text": text, "why": f"reason {number}"} for text in own)
        project.commit()
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-edit", "branch0", "branch1")


def test_a_read_merges_twins_and_leaves_the_tree_clean_until_a_write(hosted):
    merge_two_branches(hosted, ["Logs go to Loki"], ["Logs go to Loki"])
    for branch in ("main", "branch0", "branch1", "main"):
        hosted.git("checkout", "-q", branch)
        assert hosted.texts() == ["Logs go to Loki", "Releases ship on Tuesdays"]
        assert not hosted.git("status", "--porcelain") and is_sound(hosted)
    assert sorted(hosted.memory.recall("Loki").items[0].why.split("; ")) == ["reason 0", "reason 1"]
    other = hosted.clone("other")

    for clone in (hosted, other):
        clone.memory.sync()

    assert len(hosted.history()) == 4 and {path.name for path in hosted.history()} == {
        path.name for path in other.history()
    }
    assert hosted.views() == other.views() and not (hosted.folder / "state/findings").exists()


def test_a_conflict_that_a_merge_brings_is_recorded_at_once_with_the_twins_beside_it(hosted):
    merge_two_branches(
        hosted, *(["Logs go to Loki", f"Orders are stored in {name}"] for name in ("MySQL", "PostgreSQL"))
    )
    assert len(hosted.memory.conflicts()) == 1 and changed(hosted) == ["memory/CONFLICTS.md"]
    hosted.commit()
    assert hosted.clone("other").texts().count("Logs go to Loki") == 1


def test_a_conflict_opens_and_is_ticked_on_a_branch(hosted):
    hosted.git("checkout", "-qb", "work")
    hosted.memory.remember("Releases ship on Fridays")
    assert changed(hosted) == ["memory/CONFLICTS.md"]

    hosted.tick("incoming")

    assert hosted.texts() == ["Releases ship on Fridays"] and changed(hosted) == []


@pytest.mark.parametrize("branch", ["main", "work"])
def test_a_hand_edit_is_taken_in_and_stays_on_the_page_only_on_the_default_branch(hosted, branch):
    hosted.git("checkout", "-qB", branch)
    hosted.write("memory/DECISIONS.md", hosted.page("DECISIONS.md") + "- Logs go to Loki\n")
    assert not is_sound(hosted)

    assert "Logs go to Loki" in hosted.texts() and is_sound(hosted)
    assert ("Loki" in hosted.page("DECISIONS.md")) == bool(changed(hosted)) == (branch == "main")


def test_a_purge_leaves_the_pages_on_any_branch(hosted):
    hosted.git("checkout", "-qb", "work")
    hosted.memory.purge(hosted.memory.list()[0].id, by="Tester")
    assert "Tuesdays" not in hosted.tracked()


def test_the_default_branch_is_the_remotes_or_has_a_usual_name_or_is_the_only_one(hosted):
    hosted.git("checkout", "-qb", "release/next")
    assert default_name(hosted.root) == "main"
    assert default_name(hosted.clone("other").root) == "release/next"
    hosted.git("branch", "-qD", "main")
    assert default_name(hosted.root) == "release/next"
    hosted.git("branch", "another")
    assert default_name(hosted.root) is None


def test_two_branches_that_import_the_same_documents_merge_with_nothing_to_commit(hosted):
    for number in range(12):
        rules = f"# Service {number}\n\n- Never restart worker w{number}x by hand\n- Always tag image i{number}x\n"
        hosted.write(f"rules/{number}/AGENTS.md", rules)
    hosted.commit()
    for branch in ("one", "two"):
        hosted.git("checkout", "-qb", branch, "main")
        assert hosted.memory.import_notes(hosted.root / "rules").stored >= 12
        imported = hosted.texts()
        hosted.commit()

    hosted.git("merge", "-q", "--no-edit", "one")

    assert hosted.texts() == imported and not hosted.git("status", "--porcelain")


def test_history_that_a_commit_left_behind_is_named_once(project):
    project.store("Logs go to Loki")
    assert "1 untracked history file" in project.run("status").stdout and project.notices == []
    project.git("commit", "-qam", "Work")

    project.memory.read()
    project.memory.read()

    assert len(project.notices) == 1 and "git add memory" in project.notices[0]
    project.commit()
    assert project.memory.status()["untracked"] == 0 and len(project.notices) == 1


@pytest.fixture
def with_a_remote(tmp_path):
    project = Project(tmp_path)
    project.git("init", "-q", "-b", "main")
    project.git("remote", "add", "origin", str(tmp_path / "elsewhere"))
    return project


def test_without_a_terminal_init_names_the_mode_and_keeps_the_default(with_a_remote):
    assert with_a_remote.run("init").stdout.count("--views default-branch") == 1
    assert "views: committed" in with_a_remote.page("config.yaml")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_at_a_terminal_init_offers_the_mode(with_a_remote):
    with Terminal(with_a_remote, "init") as terminal:
        terminal.until("[y/N]")
        terminal.type("y\n")
        assert terminal.wait() == 0
    assert "views: default-branch" in with_a_remote.page("config.yaml") and with_a_remote.page("hot.md")
    assert "Run `zeref read` first" in (with_a_remote.root / "AGENTS.md").read_text()


def test_check_takes_no_escaped_placeholder_in_a_view_for_a_credential(project):
    project.store('To sign, run:\nexport SIGNING_CERT_PASSWORD="<certificate-password>"', kind="note")
    project.run("check")

    project.edit("MEMORY.md", "# ", f"# {fake_token()} ")
    assert "holds a credential" in project.run("check", ok=[1]).stdout


@pytest.mark.parametrize("views", ["default-branch", "ignored"])
def test_the_block_leads_to_a_command_where_the_page_may_lag_or_be_missing(project, views):
    project.run("init", "--views", views)

    block = (project.root / "AGENTS.md").read_text()
    assert "Run `zeref read` first" in block and "Read `memory/hot.md` first" not in block
    assert ("The pages still read" in block) == (views == "default-branch")


def test_sync_says_which_pages_are_to_be_committed(hosted):
    merge_two_branches(hosted, ["Logs go to Loki"], ["Images are lazy-loaded"])

    assert "pages" in hosted.run("sync").stdout and changed(hosted)
    hosted.commit()
    assert hosted.run("sync").stdout == "Nothing was waiting.\n"


def test_a_read_that_adds_to_the_history_says_once_to_commit_before_pulling(hosted):
    merge_two_branches(hosted, ["Orders are stored in PostgreSQL"], ["Orders are stored in MySQL"])
    other = hosted.clone("other")

    for clone in (hosted, hosted, other):
        clone.memory.status()

    assert sum("before you pull" in notice for notice in hosted.notices) == 1
    hosted.pull(other)
    assert len(hosted.memory.conflicts()) == 1 and is_sound(hosted)
