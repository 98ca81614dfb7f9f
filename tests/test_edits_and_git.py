"""Hand edits that meet git: nothing that a person wrote vanishes, and nothing that git restores is taken for new."""

import re

import pytest

THIRTY, NINETY, BUYER = "Logs are kept for 30 days", "Logs are kept for 90 days", "The buyer is Quokkacorp"


def kept(project):
    return "".join(path.read_text(encoding="utf-8") for path in project.folder.glob("sync/inbound/*"))


@pytest.mark.parametrize("end", ["purge", "retract"])
def test_a_rebase_does_not_revive_a_line_that_was_committed_before_it_was_taken_in(project, end):
    other = project.clone("other")
    project.write("memory/DECISIONS.md", f"{project.page('DECISIONS.md')}\n- {BUYER}\n")
    project.commit()
    (claim,) = project.memory.list()
    project.commit()
    getattr(project.memory, end)(claim.id, by="Tester")
    other.store(THIRTY)
    project.pull(other, "--rebase")
    assert project.texts() == [THIRTY] and bool(kept(project)) == (end == "retract")


def test_a_line_that_two_clones_took_in_is_one_claim(project):
    project.write("memory/DECISIONS.md", f"{project.page('DECISIONS.md')}\n- {BUYER}\n")
    project.commit()
    other = project.clone("other")
    assert other.texts() == [BUYER]
    project.memory.purge(project.memory.list()[0].id, by="Tester")
    project.pull(other)
    assert project.texts() == [] and "Quokkacorp" not in project.on_disk()


def test_a_rebase_does_not_apply_an_old_tick_over_a_teammates_ruling(project):
    project.store(THIRTY)
    conflict = project.memory.remember(NINETY).conflict.id
    project.commit()
    other = project.clone("other")
    project.tick("incoming")
    project.commit()
    project.memory.sync()
    other.memory.resolve(conflict, "stored", by="Tester")
    project.pull(other, "--rebase")
    assert [one.id for one in project.memory.conflicts()] == [conflict] and "[x]" not in project.page("CONFLICTS.md")


@pytest.mark.parametrize(
    ("typed", "text", "context"),
    [("Avoid: Mutable state", "Mutable state", "Style > Avoid"), ("Prefer local state", "Prefer local state", None)],
)
def test_an_edited_line_keeps_its_scope_and_its_ban(project, typed, text, context):
    project.store("Global state", context="Style > Avoid", applies_to=["src/**"], topic="style")
    project.write("memory/views/style.md", project.page("views/style.md").replace("Avoid: Global state", typed))

    project.memory.sync()

    (edited,) = project.memory.list(status="pending")
    assert (edited.text, edited.context, edited.applies_to) == (text, context, ("src/**",))


@pytest.mark.parametrize("box", ["[x]", "[X ]", "[ ✓]"])
def test_a_committed_tick_is_its_committers(project, monkeypatch, box):
    project.store(THIRTY)
    project.memory.remember(NINETY)
    project.write(
        "memory/CONFLICTS.md", project.page("CONFLICTS.md").replace("[ ] keep incoming", f"{box} keep incoming")
    )
    project.commit()
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Reader")
    assert project.clone("other").json("log")[0]["by"] == "Tester"


def test_opposite_rulings_on_a_claim_that_both_clones_halted_meet_as_one_conflict(project):
    project.store(THIRTY)
    project.commit()
    other = project.clone("other")
    for clone, keep in ((project, "stored"), (other, "incoming")):
        clone.memory.resolve(clone.memory.remember(NINETY).conflict.id, keep, by="Tester")
    project.pull(other)
    assert len(project.memory.conflicts()) == 1 and project.texts() == [THIRTY]


def test_a_line_from_a_history_that_is_not_here_is_debris(project):
    project.store(THIRTY, why="cost")
    before = project.history()
    project.memory.remember(THIRTY, why="legal said so")
    (project.history() - before).pop().unlink()
    assert project.memory.sync() == [] and project.memory.list()[0].why == "cost"


def test_a_reason_added_in_private_is_not_published_by_a_merge(project):
    claim = project.store(THIRTY)
    project.commit()
    other = project.clone("other")
    project.memory.classify("public", claim, by="Tester")
    other.memory.remember(THIRTY, why="Quokkacorp asked")
    project.pull(other)
    assert "Quokkacorp" not in project.memory.handoff("github").markdown
    project.memory.classify("public", claim, by="Tester")
    assert "Quokkacorp" in project.memory.handoff("github").markdown


def test_a_purge_reaches_a_copy_that_another_clone_merged_into_the_claim(project):
    other = project.clone("other")
    claims = [clone.store(BUYER) for clone in (project, other)]
    third = project.commit() and project.clone("third")
    third.pull(other)
    (survivor,) = third.memory.list()
    first = (project, other)[claims.index(survivor.id)]
    first.memory.purge(survivor.id, by="Tester")
    first.pull(third)
    assert first.texts() == [] and "Quokkacorp" not in first.on_disk()


@pytest.mark.parametrize(("old", "new"), [(", low)", ", critical)"), ("(risk,", "(constraint,"), ("- `", "- ~~`")])
def test_a_change_that_is_not_to_the_words_is_kept(project, old, new):
    project.store("The disk may fill", kind="risk", severity="low")
    project.edit("RISKS.md", old, new)
    assert project.texts() == ["The disk may fill"] and new.strip("- ") in kept(project)


def test_a_changed_line_keeps_its_own_brackets_and_loses_its_provenance(project):
    project.write("app/(auth)/page.tsx", "x\n")
    text = "Alerts on user_id page the team (on weekdays only) after 5 minutes"
    project.store(text, kind="risk", evidence="app/(auth)/page.tsx")
    project.edit("RISKS.md", "user_id", "userid")
    assert project.texts() == [text.replace("user_id", "userid")]


def test_an_editor_that_drops_comments_changes_nothing(project):
    project.store(THIRTY, why="cost", evidence="README.md")
    project.write("memory/DECISIONS.md", re.sub(" <!--.*-->", "", project.page("DECISIONS.md")))
    assert project.memory.sync() == []


def test_check_passes_a_reason_that_has_no_tick_yet_and_notices_history_left_behind(project):
    project.store(THIRTY, topic="general")
    conflict = project.memory.remember(NINETY).conflict.id
    project.edit("CONFLICTS.md", f"Reason for {conflict}:", f"Reason for {conflict}: ask legal")
    project.git("commit", "-qam", "Only what was tracked")
    assert "git add memory" in project.run("check").stdout


def test_acting_on_a_local_claim_by_its_id_does_not_show_it(project):
    claim = project.store(BUYER, topic="Project Heron")
    for command in (["classify", "--by", "Tester", "local"], ["pin"], ["confirm"], ["retract", "--by", "Tester"]):
        assert "Quokkacorp" not in project.run(*command, claim, "--json").stdout
    assert "heron" not in (project.tracked() + str(project.views())).lower()


@pytest.mark.parametrize("end", ["purge", "retract"])
def test_a_merge_of_a_page_alone_does_not_revive_a_line(project, end):
    project.commit()
    project.git("switch", "-qc", "other")
    project.write("memory/DECISIONS.md", project.page("DECISIONS.md") + "- Acme gets a rebate\n")
    line = project.commit()
    project.git("switch", "-q", "main")
    project.git("cherry-pick", "-x", line)
    getattr(project.memory, end)(project.memory.list()[0].id, by="A")
    project.commit()
    project.git("merge", "--no-edit", "other")
    assert project.texts() == [] and bool(kept(project)) == (end == "retract")


def test_a_line_may_be_changed_back_right_after_a_pull(project):
    project.store("We ship in March", kind="risk")
    for old, new in (("March", "April"), ("April", "May")):
        project.edit("RISKS.md", old, new)
        project.memory.sync()
    project.commit()
    other = project.clone("other")
    other.store("Something else", kind="note")
    project.pull(other)
    project.edit("RISKS.md", "May", "April")
    assert project.texts(kind="risk") == ["We ship in April"]
