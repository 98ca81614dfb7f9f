"""Personal and linked memories are read beside a project's own, and never copied into it or changed from it."""

import json
import shutil

import pytest
from support import Project

from zeref import InputError, Memory, RefusedError
from zeref.harness.mcp.tools import memory_tools
from zeref.memory.linking import Linking
from zeref.model.budgets import tokens
from zeref.project.locate import Place
from zeref.project.options import Options

HERON = "Services log in the Heron format"


def linking(project):
    return Linking(Options(Place(project.folder), notify=project.notices.append))


@pytest.fixture
def handbook(project, tmp_path):
    book = Project.create(tmp_path / "team handbook")
    book.write("logging.md", "Heron\n")
    book.heron = book.store(HERON, kind="constraint", evidence="logging.md")
    book.store("Invoices are stored in PostgreSQL")
    book.commit()
    linking(project).link(book.root, "handbook")
    return book


def hook(project, **payload):
    return project.run("hook", "claude", stdin=json.dumps({"session_id": "one", "cwd": str(project.root)} | payload))


def test_reads_show_a_linked_claim_with_its_origin_after_the_projects_own(project, handbook):
    own = project.store("The log of the importer is rotated daily")

    items = project.memory.recall("log format").items

    assert [(claim.id, claim.origin) for claim in items] == [(own, None), (handbook.heron, "handbook")]
    hot = project.memory.read()
    assert hot.index("rotated") < hot.index(f"{HERON} (from handbook)")
    assert project.json("show", handbook.heron)["origin"] == "handbook"


def test_a_linked_answer_is_not_crowded_out_by_weak_matches(project, handbook):
    project.memory.remember_many(
        {"text": f"Job j{n}x writes a log" if n % 2 else f"Service s{n}x is slow", "kind": "note"} for n in range(20)
    )
    pack = project.memory.recall("services log", limit=3)
    assert [claim.origin for claim in pack.items] == [None, None, "handbook"] and pack.coverage == "direct"
    origins = [claim.origin for claim in project.memory.recall("services log", max_tokens=100).items]
    assert origins[0] is None and origins[-1] == "handbook"


def test_its_evidence_is_checked_in_its_own_project(project, handbook):
    assert not project.memory.recall("log format").items[0].stale
    assert not project.memory.recall(file="logging.md").items
    handbook.write("logging.md", "Egret\n")
    assert project.memory.recall("log format").items[0].stale and "STALE" in project.memory.read()


def test_nothing_of_it_reaches_tracked_files_or_leaves_the_project(project, handbook):
    handbook.store("The Marmoset key is under the mat", privacy="local")
    Memory.personal().remember("Address me as Captain Walrus", kind="constraint")
    project.store("Services log in the Egret format", kind="constraint", privacy="public")
    assert "Marmoset" not in project.with_local.read() + project.with_local.recall("Marmoset key").markdown

    outgoing = project.memory.handoff("codex", include_private=True, about="log format").markdown
    for result in (project.memory.export("jsonl", include_private=True), project.memory.report()):
        outgoing += result.path.read_text(encoding="utf-8")

    assert not [word for word in ("Heron", "Walrus", "handbook") if word in outgoing + project.tracked()]


def test_reading_changes_no_tracked_file_of_the_linked_project(project, handbook):
    handbook.write("memory/sync/inbound/note.md", "Builds run nightly\n")
    shutil.rmtree(handbook.folder / "state")
    assert HERON in project.memory.read() and not handbook.git("status", "--porcelain")


def test_it_cannot_be_changed_through_the_link(project, handbook):
    with pytest.raises(RefusedError, match="from `handbook`"):
        project.memory.retract(handbook.heron, by="Tester")
    assert HERON in handbook.texts()


def test_a_write_that_contradicts_it_is_stored_and_told_so(project, handbook):
    result = project.memory.remember("Invoices are stored in MySQL")
    assert result.outcome == "stored" and 'from handbook, "Invoices are stored in PostgreSQL"' in result.reason
    assert project.memory.remember("Builds run nightly").reason is None


def test_hot_memory_keeps_its_budget_and_counts_what_it_leaves_out(project, handbook):
    for one, name in ((project, "own"), (handbook, "book")):
        one.memory.remember_many({"text": f"Never restart {name}{n}x by hand", "kind": "lesson"} for n in range(150))
    hot = project.memory.read()
    shown = hot.count("(from handbook)")
    assert 900 < tokens(hot) <= 1000 and 3 < shown < hot.count("restart own")
    assert f"{152 - shown} more claims in other memories" in hot


@pytest.mark.parametrize(
    "spoil",
    [
        lambda book: shutil.rmtree(book.folder),
        lambda book: book.write("memory/config.yaml", "privacy: ["),
        lambda book: book.write("memory/config.yaml", "format: 1\nprivacy: local-only\n"),
    ],
)
def test_a_link_that_cannot_be_read_is_named_and_breaks_nothing(project, handbook, spoil):
    spoil(handbook)
    project.store("Logs are kept for 30 days")
    assert [claim.text for claim in project.memory.recall("logs").items] == ["Logs are kept for 30 days"]
    assert "30 days" in project.memory.read() and "`handbook` was left out" in project.notices[-1]
    assert "handbook" in linking(project).problems()[0][0]


def test_links_are_the_users_own_and_are_not_followed_further(project, handbook, tmp_path):
    assert "Heron" not in project.clone("teammate").memory.read()
    third = Project.create(tmp_path / "third")
    assert linking(third).link(project.folder, None)["name"] == "my-project"
    assert "Heron" not in third.memory.read()
    project.run("unlink", "handbook")
    assert "Heron" not in project.memory.read() and project.json("link") == []


def test_a_link_needs_another_memory_and_a_free_plain_name(project, handbook, tmp_path):
    third = Project.create(tmp_path / "third")
    wrong = [(tmp_path, None), (project.root, None), *((third.root, name) for name in ("handbook", "Personal", "a`b"))]
    for path, name in wrong:
        with pytest.raises(InputError):
            linking(project).link(path, name)
    assert [entry["name"] for entry in linking(project).links()] == ["handbook"]


def test_hooks_show_claims_of_other_memories(project, handbook):
    Memory.personal().remember("Address me as Captain Walrus", kind="constraint")
    assert f"{HERON} (" in hook(project, hook_event_name="UserPromptSubmit", prompt="services log format").stdout
    assert "Walrus (from personal)" in hook(project, hook_event_name="SessionStart", source="startup").stdout


def test_personal_claims_follow_the_person_and_are_changed_with_the_flag(project, tmp_path):
    claim = project.json("remember", "Address me as Captain Walrus", "--personal")["id"]
    tools = {tool.name: tool for tool in memory_tools(str(project.root), project.notices.append)}
    tools["remember"].call({"text": "Explanations come before code", "personal": True})
    elsewhere = Project.create(tmp_path / "elsewhere")
    assert elsewhere.memory.read().count("(from personal)") == 2 and project.texts() == []

    assert "--personal" in elsewhere.run("retract", claim, "--by", "Tester", ok=[3]).stderr
    elsewhere.run("retract", claim, "--by", "Tester", "--personal")

    assert "Walrus" not in project.memory.read()
