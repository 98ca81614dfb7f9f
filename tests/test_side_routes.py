"""Changes that do not come through `remember` pass the same guards, and lose and leak nothing."""

import json
import subprocess

import pytest

from zeref import PersonRequiredError
from zeref.context import ContextEngine

POSTGRES = "Orders are stored in PostgreSQL"
SECRET = "Customer Zebrafish leaves for Zürich in *March*"


def enter_local_only(project):
    project.git("rm", "-q", "--cached", "memory/*.md")
    project.run("init", "--privacy", "local-only")


def test_making_a_shared_decision_local_needs_a_person(project):
    decision, note = project.store(POSTGRES), project.store("Met on Monday", kind="note")
    with pytest.raises(PersonRequiredError):
        project.memory.classify("local", decision)
    project.memory.classify("local", note)
    assert project.texts() == [POSTGRES]


def test_what_becomes_shared_is_redacted_and_names_no_local_claim(project):
    project.run("init", "--privacy", "exact")
    first = project.store("The sandbox is shared", privacy="local")
    second = project.with_local.remember("Alerts go to ada@walrus-mail.org", privacy="local", evidence=f"claim:{first}")
    project.run("init", "--privacy", "abstract")
    project.memory.classify("private", second.id, by="Tester")
    assert "Alerts go to" in project.tracked()
    assert "walrus-mail" not in project.tracked() and first not in project.tracked()


def test_a_purge_committed_with_dash_a_takes_no_other_claim_along(project):
    first, _ = project.memory.remember_many([{"text": SECRET}, {"text": POSTGRES}])
    project.commit()
    project.memory.purge(first.id, by="Tester")
    project.git("commit", "-qam", "Purge")
    assert project.clone("other").texts() == [POSTGRES]


def test_a_purge_reaches_all_that_zeref_wrote(project):
    claim = project.store(SECRET)
    project.write("memory/sync/inbound/a.refused.md", SECRET.replace(" leaves ", "\nleaves ").replace("*", "\\*"))
    project.write("memory/patterns/activity.jsonl", json.dumps({"command": f'zeref remember "{SECRET}"'}) + "\n")
    with ContextEngine(project.memory, session="one") as engine:
        engine.tool("read", {"path": "notes.txt"}, f"Walrus ships today.\n{SECRET}\n")

    project.memory.purge(claim, by="Tester")

    assert "zebrafish" not in project.on_disk().lower()
    assert json.loads(project.page("patterns/activity.jsonl"))["command"].startswith('zeref remember "***')
    with ContextEngine(project.memory, session="one") as engine:
        assert engine.search_log("Walrus") and not engine.search_log("Zebrafish")


def test_a_page_made_in_local_only_mode_is_never_staged_on_another_branch(project):
    project.git("checkout", "-qb", "private-work")
    enter_local_only(project)
    project.store("Walrus is the new supplier", topic="walrus")
    project.commit()
    project.git("checkout", "-q", "main")
    project.git("add", "-A")
    assert "walrus" not in (project.git("ls-files") + project.tracked()).lower()


def test_a_retraction_in_local_only_mode_outlasts_it(project):
    claim = project.store(POSTGRES)
    enter_local_only(project)
    project.memory.retract(claim, by="Tester")
    project.run("init", "--privacy", "abstract")
    project.commit()
    assert project.texts() == project.clone("other").texts() == []


def test_doctor_names_the_local_claims_of_a_project_that_has_moved(project):
    (project.root / "one").mkdir()
    project.run("init", "--dir", "one")
    project.run("remember", "My editor is modal", "--privacy", "local", "--dir", "one")
    project.commit()
    subprocess.run(["git", "mv", "one", "two"], cwd=project.root, check=True)
    assert "local" in project.run("doctor", "--dir", "two", ok=[1]).stdout


def test_an_opposite_reason_is_kept(project):
    claim = project.store(POSTGRES, why="not required by law")
    project.memory.remember(POSTGRES, why="required by law")
    assert project.memory.show(claim).why == "not required by law; required by law"


def test_a_retraction_reaches_the_twin_that_its_branch_had_not_seen(project):
    other = project.clone("other")
    other.store(POSTGRES)
    project.memory.retract(project.store(POSTGRES), by="Tester")
    project.pull(other)
    assert project.texts() == []
    project.store(POSTGRES)
    assert project.texts() == [POSTGRES]
