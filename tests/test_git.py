"""Real git: no conflict under memory/, no claim lost, and the next command has caught up."""

import shutil

import pytest
from support import Project, fake_token

from zeref.history import files as history

BASE, THIRTY, NINETY = "Releases ship on Tuesdays", "Logs are kept for 30 days", "Logs are kept for 90 days"
INVOICES, SEARCH = "Invoices are numbered per year", "Search runs on Meilisearch"


@pytest.fixture
def clones(project):
    project.store(BASE)
    project.commit()
    return project, project.clone("other")


def exchange(a, b):
    """Each merges the other's work on its own, and must arrive at the same files."""
    a.commit()
    before = a.clone(f"before-{len(list(a.root.parent.iterdir()))}")
    a.pull(b)
    b.pull(before)
    assert a.memory.list() == b.memory.list() and a.views() == b.views()
    assert {path.name for path in a.history()} == {path.name for path in b.history()}
    assert not list(a.folder.glob("sync/inbound/*"))


def branch(project, name, *texts):
    project.git("switch", "-qc", name, "main")
    commits = [(project.store(text, topic="general"), project.commit())[1] for text in texts]
    project.git("switch", "-q", "main")
    return commits


def is_sound(project):
    return project.json("check")["ok"]


@pytest.mark.parametrize("how", [["merge", "--no-edit"], ["rebase"], ["merge", "--squash"], ["cherry-pick"]])
def test_work_from_two_branches_comes_together(project, how):
    branch(project, "idea", SEARCH)
    project.store(INVOICES, topic="general")
    project.commit()
    project.git(*how, "idea")
    assert project.texts() == [INVOICES, SEARCH] and is_sound(project)


def test_a_cherry_pick_leaves_a_gap_that_is_reported_and_no_error(project):
    _, second = branch(project, "idea", INVOICES, SEARCH)
    project.git("cherry-pick", second)
    assert project.texts() == [SEARCH] and INVOICES not in project.page("DECISIONS.md")
    assert [finding["kind"] for finding in project.json("check")["findings"]] == ["gaps"]
    project.run("check", "--fail-on", "gaps", ok=[1])


def test_a_revert_takes_its_claim_away_and_no_view_brings_it_back(project):
    first, _ = branch(project, "idea", INVOICES, SEARCH)
    project.git("merge", "-q", "idea")
    project.git("revert", "--no-edit", first)
    assert project.texts() == [SEARCH] and is_sound(project)


def test_a_reverted_retraction_meets_the_claims_written_since(project):
    old = project.store(THIRTY)
    project.commit()
    before = project.history()
    project.memory.retract(old, by="Tester")
    (retraction,) = project.history() - before
    project.store(NINETY)
    retraction.unlink()
    assert len(project.memory.conflicts()) == 1


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
@pytest.mark.parametrize("then", ["--abort", "--continue"])
def test_a_read_does_not_get_in_the_way_of_a_stopped_merge(project, operation, then):
    for branch, text in (("side", "Builds run nightly"), ("other", "Logs go to stdout")):
        project.git("checkout", "-q", "-b", branch, "main")
        project.store(text, topic="general")
        project.write("code.txt", branch)
        project.commit()
    with pytest.raises(AssertionError, match="CONFLICT"):
        project.git(operation, "side")

    assert project.texts() == ["Builds run nightly", "Logs go to stdout"]
    project.write("code.txt", "both")
    project.git("add", "code.txt")
    project.git("-c", "core.editor=true", operation, then)
    assert f"{len(project.texts())} current claim" in project.page("index.md")


def test_a_plain_stash_can_be_popped_after_a_read(project):
    project.store("Builds run nightly")
    views = project.views()
    project.git("stash")
    assert project.texts() == ["Builds run nightly"] and not project.notices
    project.git("stash", "pop")
    assert project.texts() == ["Builds run nightly"] and project.views() == views


def test_a_branch_from_before_the_memory_commits_none_of_its_state(project):
    project.git("checkout", "-q", "-b", "before")
    project.git("rm", "-q", "-r", "memory")
    project.git("commit", "-q", "-m", "No memory")
    project.git("checkout", "-q", "main")
    project.store("The plan is called Walrus", privacy="local")
    project.run("status")
    project.memory.handoff("human")
    project.git("checkout", "-q", "before")

    assert project.git("status", "--porcelain") == ""
    project.run("init")
    assert not (project.root / ".memory").exists()


def test_the_history_is_tracked_in_a_project_that_ignores_jsonl(project):
    project.write(".gitignore", "*.jsonl\n")
    project.store("Builds run nightly")
    project.commit()
    assert project.clone("fresh").texts() == ["Builds run nightly"]


def test_several_copies_of_a_claim_settle_as_they_would_on_a_fresh_clone(project):
    others = [project.clone(name) for name in "ab"]
    project.store("Orders are stored in MySQL")
    project.memory.remember("Orders are stored in PostgreSQL")
    project.commit()
    for other in others:
        other.store("Orders are stored in PostgreSQL")
        project.pull(other)
    project.memory.sync()
    project.commit()

    fresh = project.clone("fresh")
    assert len(project.memory.conflicts()) == len(fresh.memory.conflicts()) == 1
    assert fresh.git("status", "--porcelain") == ""


def test_a_stash_and_a_branch_switch_are_noticed(project):
    branch(project, "idea", SEARCH)
    project.store(INVOICES)
    project.git("stash", "-u")
    assert project.texts() == [] and not project.git("status", "--porcelain")
    project.git("switch", "-q", "idea")
    assert project.texts() == [SEARCH] and not project.git("status", "--porcelain")
    project.git("stash", "pop")
    assert project.texts() == [INVOICES, SEARCH] and is_sound(project)


def test_worktrees_have_their_own_history_and_share_local_claims(project):
    project.store("My disk is called Walrus", privacy="local")
    project.git("worktree", "add", "-q", "../tree")
    tree = Project(project.root.parent / "tree")
    tree.store(SEARCH)
    assert project.texts() == [] and len(tree.with_local.list()) == 2


@pytest.mark.parametrize("options", [[], ["--depth", "1"], ["-c", "core.autocrlf=true"]])
def test_a_read_leaves_a_fresh_clone_clean(clones, options):
    fresh = clones[0].clone("fresh", *options)
    assert fresh.texts() == [BASE] and not fresh.git("status", "--porcelain") and is_sound(fresh)
    fresh.store(SEARCH)
    clones[0].pull(fresh)
    assert clones[0].texts() == [BASE, SEARCH]


def test_a_project_that_is_a_submodule_has_its_own_memory(clones):
    inner, outer = clones
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "part")
    part = Project(outer.root / "part")
    part.run("remember", SEARCH)
    part.run("remember", "My disk is called Walrus", "--privacy", "local")
    assert part.texts() == [BASE, SEARCH] and outer.texts() == [BASE] and "Walrus" not in part.tracked()


def test_ignored_views_follow_a_branch_switch(tmp_path):
    project = Project.create(tmp_path / "p", views="ignored")
    project.git("switch", "-qc", "idea")
    project.store(SEARCH, topic="search")
    project.commit()
    assert "hot.md" not in project.git("ls-files")
    project.git("switch", "-q", "main")
    assert project.texts() == [] and not (project.folder / "views/search.md").exists()


def test_opposites_from_two_branches_become_one_conflict_that_ci_can_see(clones):
    a, b = clones
    a.store(THIRTY)
    b.store(NINETY)
    ci = b.commit() and b.clone("ci")
    ci.pull(a)
    assert "conflicts" in {finding["kind"] for finding in ci.json("check", ok=[0, 1])["findings"]}
    assert not ci.git("status", "--porcelain")
    exchange(a, b)
    (conflict,) = a.memory.conflicts()
    assert all(side.status == "current" and side.disputed for side in conflict.sides)


def test_the_same_claim_on_both_sides_becomes_one_with_both_reasons(clones):
    a, b = clones
    a.store(THIRTY, why="audits")
    b.store(THIRTY.lower(), why="disk space", evidence="README.md")
    exchange(a, b)
    (claim,) = [claim for claim in a.memory.list() if claim.text != BASE]
    assert sorted(claim.why.split("; ")) == ["audits", "disk space"] and claim.grade == "verified"


def test_two_replacements_of_one_claim_become_a_conflict(clones):
    a, b = clones
    old = a.memory.list()[0].id
    for clone, text in ((a, "We release whenever main is green"), (b, "A train leaves monthly")):
        clone.memory.resolve(clone.memory.remember(text, supersedes=old).conflict.id, "incoming", by="Tester")
    exchange(a, b)
    (conflict,) = a.memory.conflicts()
    assert old in conflict.reason and a.memory.show(old).status == "superseded"


@pytest.mark.parametrize(("other", "reopened"), [("incoming", True), ("stored", False)])
def test_different_rulings_reopen_the_conflict_until_someone_rules_again(clones, other, reopened):
    a, b = clones
    a.store(THIRTY)
    conflict = a.memory.remember(NINETY).conflict.id
    b.pull(a)
    a.memory.resolve(conflict, "stored", by="Tester")
    b.memory.resolve(conflict, other, by="Tester")
    exchange(a, b)
    assert [one.id for one in a.memory.conflicts()] == [conflict] * reopened and THIRTY in a.texts()
    if reopened:
        a.tick("incoming")
        assert a.texts() == [NINETY, BASE]


def test_close_claims_from_two_branches_wait_for_compare_on_every_clone(clones):
    a, b = clones
    a.store("Invoice PDFs are rendered by the billing worker")
    b.store("Invoice PDFs are archived once the billing worker has rendered them")
    a.pull(b)
    assert a.memory.status()["close_pairs"] == 1 and any("zeref compare" in notice for notice in a.notices)
    a.store(SEARCH)
    a.commit()
    assert a.clone("later").memory.status()["close_pairs"] == 1


def test_emptying_a_page_does_not_conflict_with_adding_to_it(clones):
    a, b = clones
    first = a.store(THIRTY, topic="ops")
    b.pull(a)
    a.memory.purge(first, by="Tester")
    b.store(SEARCH, topic="ops")
    exchange(a, b)
    assert a.texts() == [BASE, SEARCH]


def test_purges_of_one_batch_on_two_branches_both_hold(clones):
    a, b = clones
    texts = ["The buyer is Quokkacorp", "The seller is Numbatcorp", *(f"Note {n} stays" for n in range(20))]
    first, second, *_ = a.memory.remember_many({"text": text, "kind": "note"} for text in texts)
    a.memory.handoff("codex", include_private=True)
    b.pull(a)
    a.memory.purge(first.id, by="Tester")
    b.memory.purge(second.id, by="Tester")
    exchange(a, b)
    assert len(a.texts()) == 21 and is_sound(a) and not a.json("check")["findings"]
    for clone in clones:
        assert "quokka" not in clone.on_disk().lower() and "numbat" not in clone.on_disk().lower()
    assert [entry["type"] for entry in a.json("log") if entry["by"]].count("purge") == 2


def test_a_purged_file_that_comes_back_is_deleted_again(project, tmp_path):
    project.store("Orders are stored in PostgreSQL")
    halted = project.memory.remember("Orders are stored in CockroachDB", why="Quokkacorp wants it")
    shutil.copytree(project.folder / "audit", tmp_path / "old")
    project.memory.purge(halted.id, by="Tester")
    purged = project.history()
    shutil.copytree(tmp_path / "old", project.folder / "audit", dirs_exist_ok=True)
    assert project.memory.conflicts() == [] and project.history() == purged
    assert "cockroach" not in project.on_disk().lower() and "quokka" not in project.on_disk().lower()


def test_a_claim_made_local_leaves_tracked_files_and_can_come_back(project):
    claim = project.store("The buyer is Quokkacorp", topic="Quokkacorp")
    project.memory.classify("local", claim, by="Tester")
    assert "quokka" not in project.tracked().lower() + str(project.views())
    assert project.with_local.show(claim).privacy == "local" and project.texts() == []
    (back,) = project.memory.classify("private", claim, by="Tester")
    assert project.with_local.list() == [back] and "Quokkacorp" in project.tracked()


@pytest.mark.parametrize("local_first", [True, False])
def test_nothing_tracked_depends_on_a_local_claim_even_in_a_conflict(project, local_first):
    writes = [{"text": NINETY, "privacy": "local"}, {"text": THIRTY}]
    for fields in writes if local_first else reversed(writes):
        project.memory.remember_many([fields])
    (conflict,) = project.with_local.conflicts()
    local = next(side.id for side in conflict.sides if side.privacy == "local")
    assert project.memory.conflicts() == [] and project.memory.status()["hidden_conflicts"] == 1
    project.commit()
    other = project.clone("other")
    assert other.texts() == [THIRTY] and not other.git("status", "--porcelain")
    keep = "incoming" if conflict.incoming.id == local else "stored"
    project.with_local.resolve(conflict.id, keep, by="Tester", reason="90 it is")
    assert [claim.id for claim in project.with_local.list()] == [local]
    assert not any(word in project.tracked() for word in ("90 days", "90 it is", local, conflict.id))


def test_a_credential_that_arrives_by_git_is_masked_and_fails_the_check(project):
    fields = {"kind": "note", "topic": "ci", "grade": "claimed", "privacy": "public", "at": "2026-01-01T00:00:00Z"}
    claim = {"type": "claim", "claim": "a" * 12, "text": f"CI pushes with {fake_token()}", **fields}
    history.save(project.folder / "audit", history.encode(history.Header(1, "b" * 12, []), [claim]))
    done = project.run("list")
    assert "purge" in done.stderr and fake_token() not in done.stdout + str(project.views())
    assert project.json("check", ok=[1])["findings"][0]["kind"] == "credentials"
    project.memory.purge("a", by="Tester")
    assert is_sound(project) and fake_token() not in project.on_disk()


def test_diff_says_what_changed_between_snapshots_and_git_refs(project):
    kept, secret = project.store(BASE), project.store("The buyer is Quokkacorp")
    project.store(THIRTY)
    project.run("snapshot", "v1 / draft")
    project.run("snapshot", "v1 / draft", ok=[2])
    before = project.commit()
    project.memory.resolve(project.memory.remember(NINETY).conflict.id, "incoming", by="Tester")
    project.memory.retract(kept, by="Tester")
    project.memory.purge(secret, by="Tester")
    project.store("My disk is called Walrus", privacy="local")
    project.commit()

    changes = project.json("diff", "v1 / draft")
    assert changes == project.json("diff", before, "HEAD")
    assert [change["text"] for name in ("added", "replaced", "retracted") for change in changes[name]] == [
        NINETY,
        THIRTY,
        BASE,
    ]
    text = project.run("diff", f"{before}..").stdout
    assert "keep incoming, by Tester" in text and "Quokka" not in text and "Walrus" not in text
    project.run("diff", "nothing-like-it", ok=[2])


POSTGRES, MYSQL, MONGO = (f"Orders are stored in {name}" for name in ("PostgreSQL", "MySQL", "MongoDB"))


def test_either_id_of_a_claim_that_two_branches_recorded_names_it(clones):
    for text, change in ((INVOICES, ["retract", "--by", "A"]), (SEARCH, ["classify", "--by", "A", "local"])):
        ids = {one.store(text) for one in clones}
        exchange(*clones)
        (merged,) = ids - {claim.id for claim in clones[0].memory.list()}
        clones[0].run(*change, merged)
    assert [claim.text for claim in clones[0].with_local.list()] == [BASE, SEARCH] and clones[0].texts() == [BASE]


def test_a_claim_made_local_in_local_only_mode_outlasts_the_mode(project):
    claim = project.store(INVOICES)
    project.git("rm", "-rq", "--cached", "memory/*.md")
    project.run("init", "--privacy", "local-only")
    project.run("classify", "local", claim, "--by", "A")
    project.run("init", "--privacy", "abstract")
    assert [(one.text, one.privacy) for one in project.with_local.list()] == [(INVOICES, "local")]


@pytest.mark.parametrize("ticked", [False, True])
def test_a_ruling_settles_only_the_claims_that_its_author_saw(project, ticked):
    old = project.store(POSTGRES)
    conflict = project.memory.remember(MYSQL).conflict
    project.commit()
    other = project.clone("other")
    other.tick("incoming") if ticked else other.memory.resolve(conflict.id, "incoming", by="B")
    replacement = project.memory.remember(MONGO, supersedes=old).conflict
    project.memory.resolve(replacement.id, "incoming", by="A")
    project.pull(other)

    assert [{side.text for side in one.sides} for one in project.memory.conflicts()] == [{MYSQL, MONGO}]


def test_a_local_claim_does_not_depend_on_a_branch_that_says_the_same(project):
    project.commit()
    project.store(POSTGRES, privacy="local")
    branch(project, "other", POSTGRES)
    assert [claim.text for claim in project.with_local.list()] == [POSTGRES]


def test_later_purges_of_one_batch_on_two_branches_do_not_conflict(project):
    ids = [one.id for one in project.memory.remember_many({"kind": "note", "text": f"Note {n}"} for n in range(9))]
    project.memory.purge(ids[0], by="A")
    project.commit()
    other = project.clone("other")
    project.memory.purge(ids[1], by="A")
    other.memory.purge(ids[2], by="B")
    exchange(project, other)
    assert len(project.texts()) == 6


def test_two_clones_that_merged_twins_at_different_times_agree(clones):
    a, b = clones
    a.store(POSTGRES)
    b.store(INVOICES)
    b.store(POSTGRES, why="row locks")
    a.commit()
    before = a.clone("before")
    a.pull(b)
    a.memory.sync()
    b.memory.remember(POSTGRES, why="the auditor asks")
    b.pull(before)
    b.memory.sync()
    exchange(a, b)
    assert [claim.why for claim in a.memory.list() if claim.why] == ["row locks; the auditor asks"]


def test_an_archive_page_stays_when_differing_rulings_empty_it(project):
    project.store(POSTGRES, topic="db")
    note, conflict = project.store("Vacuum nightly", kind="note", topic="db"), project.memory.remember(MYSQL).conflict
    project.commit()
    other = project.clone("other")
    other.memory.resolve(conflict.id, "stored", by="B")
    project.memory.resolve(conflict.id, "incoming", by="A")
    project.commit()
    third = project.clone("third")
    third.memory.retract(note)
    project.pull(other)
    project.memory.sync()
    project.pull(third)
    assert len(project.memory.conflicts()) == 1


def test_a_purge_names_a_live_copy_that_it_leaves(project):
    claim = project.store(INVOICES)
    copy = project.memory.remember(INVOICES, why="the law", supersedes=claim).id
    assert f"{copy} has the same text" in project.run("purge", claim, "--by", "A").stderr
