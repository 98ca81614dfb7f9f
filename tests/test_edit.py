"""`edit`, `compare --same`, and commands that take several ids."""

import json

import pytest
from support import fake_token

from zeref import InputError, PersonRequiredError, RefusedError

KEBAB, REWORDED = "File names are kebab-case", "File names use kebab-case"
DASHES = "Name each module with dashes between its words"


def test_an_agent_may_move_a_claim_and_change_its_reason_and_the_id_stays(project):
    claim = project.store(KEBAB, why="habit", topic="style")

    project.memory.edit(claim, topic="naming", why="macOS ignores case")

    shown = project.memory.show(claim)
    assert (shown.topic, shown.why) == ("naming", "macOS ignores case")
    assert KEBAB in project.page("views/naming.md") and "views/style.md" not in project.views()
    assert project.memory.edit(claim, why="").claim.why is None
    assert project.memory.edit(claim, topic="naming").outcome == "duplicate"
    project.run("check")


@pytest.mark.parametrize("change", [{"text": REWORDED}, {"kind": "note"}, {"applies_to": ["src/**"]}])
def test_restating_a_binding_claim_needs_a_person_and_keeps_the_history(project, change):
    old = project.store(KEBAB, why="habit", topic="naming", evidence="README.md", privacy="public")
    project.memory.pin(old)
    with pytest.raises(PersonRequiredError):
        project.memory.edit(old, **change)

    new = project.memory.edit(old, by="Tester", **change).claim

    assert new.to_json().items() >= change.items() and project.memory.list() == [new]
    assert (new.why, new.topic, new.grade, new.privacy, new.pinned) == ("habit", "naming", "verified", "public", True)
    assert project.memory.show(old).superseded_by == new.id and not project.memory.conflicts()
    assert project.json("show", new.id)["history"][0]["text"] == KEBAB


def test_a_rule_follows_its_claim_through_a_rewording_and_a_merge(project):
    claim = project.store("Generated files are never edited", applies_to=["build/**"])
    project.run("enforce", claim, "--read-only", "--by", "The lead")
    rule = project.memory.show(claim).rule
    for change in ({"kind": "note"}, {"applies_to": []}):
        with pytest.raises(RefusedError, match="has a rule"):
            project.memory.edit(claim, by="Tester", **change)

    reworded = project.memory.edit(claim, text="Nobody edits generated files", by="Tester").claim
    kept = project.memory.merge(
        project.store("The build owns its output", applies_to=["build/**"]), reworded.id, by="Tester"
    )

    assert reworded.rule == kept.rule == rule and rule.approved_by == "The lead"


def test_an_agent_may_reword_a_note(project):
    note = project.store("The bulid is slow", kind="note")
    assert project.json("edit", note, "--text", "The build is slow")["text"] == "The build is slow"


def test_an_edit_passes_the_guards(project):
    claim = project.store(KEBAB)
    for change in ({"text": f"The token is {fake_token()}"}, {"why": fake_token()}, {"kind": "fact"}):
        assert project.memory.edit(claim, by="Tester", **change).outcome == "refused"
    for change in ({}, {"text": " "}, {"privacy": "public"}, {"kind": "rumour"}):
        with pytest.raises(InputError):
            project.memory.edit(claim, by="Tester", **change)
    assert project.texts() == [KEBAB] and len(project.history()) == 1


@pytest.mark.parametrize(("keep", "count"), [("incoming", 1), ("stored", 2)])
def test_new_words_that_contradict_another_claim_are_halted(project, keep, count):
    project.store("Orders are stored in PostgreSQL")
    claim = project.store("Sessions are stored in MySQL")

    conflict = project.memory.edit(claim, text="Orders are stored in MySQL", by="Tester").conflict

    assert project.memory.show(claim).status == "current"
    project.memory.resolve(conflict.id, keep, by="Tester")
    assert len(project.texts()) == count and not project.memory.conflicts()


def test_a_rewording_does_not_raise_a_pair_that_was_ruled_on(project):
    project.store("Orders are stored in PostgreSQL")
    both = project.memory.remember("Orders are stored in MySQL")
    project.memory.resolve(both.conflict.id, "both", by="Tester")
    assert project.memory.edit(both.id, text="The orders are stored in MySQL", by="Tester").outcome == "stored"


def test_what_cites_a_claim_goes_stale_only_if_its_meaning_changes(project):
    limit = project.store("Logs are kept for 30 days")
    project.store("The disk has room", kind="note", evidence=f"claim:{limit}")
    project.memory.edit(limit, text="The logs are kept for 30 days", by="Tester")
    assert project.texts(stale=True) == []
    project.memory.edit(limit, text="The logs are kept for 90 days", by="Tester")  # The first id still leads to it.
    assert project.texts(stale=True) == ["The disk has room"]


def test_a_purge_takes_the_earlier_versions_and_leaves_the_later(project):
    first = project.store("Walrus hosts the site")
    second = project.memory.edit(first, text="The Walrus team hosts the site", by="Tester").id
    project.memory.edit(second, text="A vendor hosts the site", by="Tester")

    project.memory.purge(second, by="Tester")

    assert project.texts() == ["A vendor hosts the site"] and "Walrus" not in project.tracked()


def test_two_branches_that_reword_one_claim_differently_meet_in_a_conflict(project):
    claim = project.store(KEBAB)
    project.commit()
    other = project.clone("other")
    project.memory.edit(claim, text=REWORDED, by="Tester")
    other.memory.edit(claim, text=DASHES, by="Tester")
    project.pull(other)
    assert len(project.memory.conflicts()) == 1


def test_a_retraction_on_one_branch_reaches_a_rewording_on_another(project):
    claim = project.store(KEBAB)
    project.commit()
    other = project.clone("other")
    project.memory.edit(claim, text=REWORDED, by="Tester")
    other.memory.retract(claim, by="Tester")
    project.pull(other)
    assert project.texts() == []


def test_importing_again_undoes_neither_an_edit_nor_a_merge(project):
    project.write("CLAUDE.md", f"# Rules\n\n- Never deploy on Fridays\n- {DASHES}\n")
    project.memory.import_notes(project.root / "CLAUDE.md")
    fridays, dashes = (project.memory.recall(word).items[0].id for word in ("Fridays", "dashes"))
    project.memory.edit(fridays, text="No deploy goes out on a Friday", by="Tester")
    project.memory.merge(project.store(KEBAB), dashes, by="Tester")

    project.memory.import_notes(project.root / "CLAUDE.md")

    assert project.texts() == [KEBAB, "No deploy goes out on a Friday"]


def test_a_local_claim_is_edited_without_being_shown_or_shared(project):
    claim = project.store("The Marmoset key is under the mat", privacy="local")
    assert project.memory.edit(claim, kind="note", by="Tester").claim.text == "(local)"
    assert project.with_local.list()[0].kind == "note" and not project.history()


def test_the_first_of_two_that_say_the_same_gains_the_reason_and_evidence_of_the_second(project):
    first, second = project.store(KEBAB, why="habit"), project.store(DASHES, why="URLs", evidence="README.md")
    project.run("compare", first, second, "--same", ok=[3])

    kept = project.json("compare", first, second, "--same", "--by", "Tester")["claim"]

    assert (kept["id"], kept["why"], kept["grade"]) == (first, "habit; URLs", "verified")
    assert project.texts() == [KEBAB] and project.memory.show(second).superseded_by == first


@pytest.mark.parametrize("narrowing", [{"privacy": "public"}, {"privacy": "local"}, {"applies_to": ["src/**"]}])
def test_a_merge_that_would_leak_or_lose_something_is_refused(project, narrowing):
    first, second = project.store(KEBAB, **narrowing), project.store(DASHES, why="URLs")
    with pytest.raises(RefusedError):
        project.memory.merge(first, second, by="Tester")
    assert len(project.with_local.list()) == 2


def test_a_duplicate_under_another_topic_says_how_to_move_it(project):
    claim = project.store(KEBAB, topic="style")
    assert f"zeref edit {claim} --topic" in project.memory.remember(KEBAB, topic="naming").reason


def test_several_ids_are_one_write_that_is_whole_or_absent(project):
    stored = [project.store("Orders are stored in PostgreSQL"), project.store("Logs are kept for 30 days")]
    texts = ("Orders are stored in MySQL", "Logs are kept for 90 days")
    conflicts = [project.memory.remember(text).conflict.id for text in texts]

    project.run("resolve", *conflicts, "--keep", "stored", "--by", "Tester")
    project.run("retract", *stored, "ffffffffffff", "--by", "Tester", ok=[2])
    assert len(project.texts()) == 2 and not project.memory.conflicts()
    lines = project.run("retract", *stored, "--by", "Tester", "--json").stdout.splitlines()

    assert [json.loads(line)["status"] for line in lines] == ["retracted"] * 2 and len(project.history()) == 6


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("zeref edit a41c --text 'New words' --by Me", True),
        ("zeref edit a41c --why -h --by=Me", True),
        ("zeref compare a41c 9b77 --same --by Me", True),
        ("zeref triage", True),
        ("python -c \"import zeref; zeref.Memory.open().merge('a', 'b', by='Me')\"", True),
        ("zeref edit a41c --topic naming", False),
        ("zeref compare a41c 9b77 --same", False),
        ("zeref triage --json", False),
    ],
)
def test_the_hook_turns_back_an_agent_that_poses_as_a_person(project, command, is_denied):
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    reply = project.run("hook", "claude", stdin=json.dumps(payload | {"cwd": str(project.root)})).stdout
    assert ('"deny"' in reply) == is_denied
