"""The write path, through every way in."""

import json

import pytest
from support import fake_token

from zeref import InputError, Memory, PersonRequiredError, RefusedError
from zeref.model.claims import KINDS

POSTGRES, MYSQL = "Orders are stored in PostgreSQL 16", "Orders are stored in MySQL"


@pytest.fixture(params=["python", "arguments", "stdin", "inbox", "hand edit"])
def send(request, project):
    def by(text):
        match request.param:
            case "python":
                return project.memory.remember(text).outcome
            case "arguments":
                return project.json("remember", text, ok=[0, 3, 4])["outcome"]
            case "stdin":
                return project.json("remember", "--stdin-json", stdin=json.dumps({"text": text}), ok=[0, 3, 4])[
                    "outcome"
                ]
            case "inbox":
                project.write("memory/sync/inbound/note.md", text)
            case _:
                project.write("memory/DECISIONS.md", f"{project.page('DECISIONS.md')}\n- {text}\n")
        return project.memory.sync()[0]["outcome"]

    return by


def test_every_way_in_meets_the_same_guards(project, send):
    assert send(POSTGRES) == "stored"
    assert send(POSTGRES.upper()) == "duplicate"
    assert send(MYSQL) == "conflict"
    assert send(f"CI pushes with {fake_token()}") == "refused"
    assert project.texts() == [POSTGRES]
    assert fake_token()[4:] not in project.on_disk()


def test_every_kind_is_stored_and_reaches_a_view(project):
    for kind in KINDS:
        project.store(f"Something of kind{kind}", kind=kind, evidence="README.md")
    pages = "".join(map(project.page, ["DECISIONS.md", "RISKS.md", "OPEN_QUESTIONS.md", "MEMORY.md"]))
    assert all(f"kind{kind}" in pages for kind in KINDS)


@pytest.mark.parametrize("field", ["why", "topic", "owner", "by", "session", "branch", "evidence"])
def test_a_credential_is_refused_in_any_field_and_never_repeated(project, field):
    result = project.memory.remember("CI pushes with a token", **{field: fake_token()})
    assert result.outcome == "refused"
    assert fake_token()[4:] not in json.dumps(result.to_json()) + project.on_disk()


def test_personal_data_is_replaced_unless_the_mode_is_exact(tmp_path):
    text = "Invoices go to " + "@".join(["j.doe", "gmail.com"])
    abstract = Memory.init(tmp_path / "a").remember(text)
    assert abstract.redactions and "gmail" not in abstract.claim.text
    assert Memory.init(tmp_path / "b", privacy="exact").remember(text).claim.text == text


def test_an_author_is_never_an_email_address(tmp_path):
    memory = Memory.init(tmp_path, privacy="exact")
    assert memory.remember(POSTGRES, by="Tester <tester@example.com>").claim.by == "Tester"


@pytest.mark.parametrize(
    ("fields", "grade"),
    [
        ({}, "claimed"),
        ({"evidence": "README.md"}, "verified"),
        ({"evidence": "https://example.com/a"}, "cited"),
        ({"evidence": "missing.py"}, "cited"),
        ({"kind": "fact", "grade": "inferred"}, "inferred"),
        ({"kind": "fact"}, None),
        ({"grade": "verified"}, None),
        ({"evidence": "../outside.txt"}, None),
    ],
)
def test_a_grade_is_earned(project, fields, grade):
    result = project.memory.remember(POSTGRES, **fields)
    assert (result.claim.grade == grade) if grade else (result.guard == "evidence")


def test_a_duplicate_brings_its_reason_and_evidence_to_the_stored_claim(project):
    stored = project.store(POSTGRES)
    again = project.memory.remember(POSTGRES, why="row locks", evidence="README.md")
    assert (again.id, again.claim.why, again.claim.grade) == (stored, "row locks", "verified")
    history = project.history()
    project.memory.remember(POSTGRES, why="Row locks.", evidence="README.md")
    assert project.history() == history


def test_a_private_duplicate_adds_nothing_to_a_public_claim(memory):
    memory.remember(POSTGRES, privacy="public")
    assert memory.remember(POSTGRES, why="the Heron deal").claim.why is None


def test_notes_are_duplicates_only_from_one_author_and_session(memory):
    notes = [{"text": "Done", "kind": "note", "by": by, "session": session} for by, session in ["a1", "a1", "a2", "b1"]]
    assert [result.outcome for result in memory.remember_many(notes)] == ["stored", "duplicate", "stored", "stored"]


def test_a_batch_is_one_file_and_each_line_meets_those_before_it(project):
    lines = "\n".join(json.dumps({"text": text}) for text in [POSTGRES, MYSQL, "Logs are kept for 30 days"])
    replies = project.run("remember", "--stdin-json", stdin=lines, ok=[4]).stdout.splitlines()
    assert [json.loads(reply)["outcome"] for reply in replies] == ["stored", "conflict", "stored"]
    assert len(project.history()) == 1


def test_a_dry_run_judges_each_line_against_the_store_alone_and_writes_nothing(project):
    stored = project.store("Logs are kept for 30 days")
    project.commit()
    texts = [POSTGRES, MYSQL, "Logs are kept for 90 days"]
    results = project.memory.remember_many([{"text": text} for text in texts], dry_run=True)
    assert [(result.outcome, result.id) for result in results] == [
        ("stored", None),
        ("stored", None),
        ("conflict", None),
    ]
    assert results[2].to_json()["conflict"] == {"id": None, "with": [stored]}
    assert not project.git("status", "--porcelain") and len(project.texts()) == 1


def test_an_unknown_id_in_a_batch_stops_all_of_it(memory):
    with pytest.raises(InputError, match="Line 2"):
        memory.remember_many([{"text": POSTGRES}, {"text": "Another", "contradicts": "ffff"}])
    assert memory.list() == []


def test_the_writer_compares_first_and_is_asked_once(memory):
    stored = memory.remember("Invoice PDFs are rendered by the billing worker").id
    close = "Invoice PDFs are archived once the billing worker has rendered them"
    asked = memory.remember(close, compare=True)
    assert (asked.outcome, asked.id, asked.related[0].id) == ("compare", None, stored)
    assert stored not in asked.reason  # A ready-made list would be pasted back unread.
    assert memory.remember(close, compare=True, compatible=[stored]).outcome == "stored"
    assert memory.close_pairs() == []


def test_a_writer_who_has_compared_is_not_asked_again_about_its_own_batch(memory):
    stored = memory.remember("Invoice PDFs are rendered by the billing worker").id
    texts = ["The billing worker archives invoice PDFs", "The billing worker emails invoice PDFs to customers"]
    results = memory.remember_many({"text": text, "compare": True, "compatible": [stored]} for text in texts)
    assert [result.outcome for result in results] == ["stored", "stored"]
    assert (
        memory.remember("The billing worker signs invoice PDFs", compare=True, compatible=stored).outcome == "compare"
    )


def test_a_plain_write_leaves_its_close_pair_waiting_on_every_clone(project):
    first = project.store("Invoice PDFs are rendered by the billing worker")
    second = project.store("Invoice PDFs are archived once the billing worker has rendered them")
    project.commit()
    other = project.clone("other")
    assert other.memory.status()["close_pairs"] == 1
    assert other.memory.compare(first, second, contradicts=False) is None
    project.pull(other)
    assert project.memory.close_pairs() == []


def test_a_verdict_opens_a_conflict_and_never_closes_one(memory):
    first, second = memory.remember("The server draws each bill").id, memory.remember("Browsers render invoices").id
    conflict = memory.compare(second, first, contradicts=True)
    assert [side.id for side in conflict.sides] == [first, second]
    assert memory.compare(first, second, contradicts=False) == conflict
    memory.resolve(conflict.id, "both", by="Tester")
    with pytest.raises(RefusedError):
        memory.compare(first, second, contradicts=True)


def test_only_a_person_replaces_a_binding_claim(memory):
    decision, question = memory.remember(POSTGRES).id, memory.remember("Who owns billing?", kind="question").id
    assert memory.remember("Something else entirely", supersedes=decision).outcome == "conflict"
    answer = memory.remember("The payments team owns billing", supersedes=question)
    assert memory.show(decision).status == "current"
    assert memory.show(question).superseded_by == answer.id


def test_progress_replaces_only_its_own_branch(project):
    project.store("Started", kind="progress")
    project.git("switch", "-qc", "idea")
    project.store("Trying an idea", kind="progress")
    project.store("The idea works", kind="progress")
    assert project.texts() == ["Started", "The idea works"]
    assert "Started" in project.page("hot.md") and "Started" not in project.memory.read()


def test_what_needs_a_person(memory):
    decision, note = memory.remember(POSTGRES).id, memory.remember("A note", kind="note").id
    conflict = memory.remember(MYSQL).conflict.id
    for act in (
        lambda: memory.retract(decision),
        lambda: memory.purge(note),
        lambda: memory.classify("public", note),
        lambda: memory.resolve(conflict, "incoming", by=" "),
    ):
        with pytest.raises(PersonRequiredError):
            act()
    assert memory.retract(note).status == "retracted"


def test_stale_evidence_is_flagged_in_reads_but_not_in_views_until_confirmed(project):
    project.write("limits.py", "MAX_RETRIES = 3\n")
    claim = project.store("Retries are capped", kind="constraint", evidence="limits.py:1-1")
    project.commit()
    project.write("limits.py", "MAX_RETRIES = 5\n")
    memory = project.memory
    for text in (
        memory.read(),
        memory.recall("retries").markdown,
        memory.handoff("codex", include_private=True).markdown,
    ):
        assert "STALE" in text
    assert memory.status()["stale"] == 1 and "STALE" not in project.tracked()
    assert "MAX_RETRIES = 3" in project.run("show", claim).stdout
    assert not memory.confirm(claim).stale and memory.list(stale=True) == []


def test_a_fact_whose_evidence_is_gone_is_confirmed_with_other_evidence(project):
    project.write("limits.py", "MAX_RETRIES = 3\n")
    claim = project.store("Retries are capped", kind="fact", evidence="limits.py")
    (project.root / "limits.py").unlink()
    project.write("limits.toml", "retries = 3\n")

    assert "--evidence" in project.run("confirm", claim, ok=[3]).stderr
    for wrong in ("nowhere.py", "../outside", "https://example.com/limits", f"{fake_token()}.txt"):
        assert fake_token() not in project.run("confirm", claim, "--evidence", wrong, ok=[3]).stderr
    for wrong in ("", f"claim:{claim}"):
        project.run("confirm", claim, "--evidence", wrong, ok=[2])
    confirmed = project.json("confirm", claim, "--evidence", "limits.toml:1")
    assert confirmed["evidence"] == [{"ref": "limits.toml:1", "state": "fresh"}] and not confirmed["stale"]


def test_reads_follow_a_renamed_file_before_and_after_confirming(project):
    project.write("limits.py", "MAX_RETRIES = 3\nTIMEOUT = 30\n")
    claims = [
        project.store("Retries are capped", evidence="limits.py:1"),
        project.store("Slow calls end", evidence="limits.py:2"),
    ]
    project.commit()
    project.git("mv", "limits.py", "caps.py")

    assert "caps.py:2" in project.memory.recall("slow calls").markdown
    assert len(project.memory.recall(file="caps.py").items) == 2
    project.run("confirm", *claims)
    assert len(project.memory.recall(file="caps.py:1").items) == 2


def test_confirming_says_which_evidence_it_dropped(project):
    project.write("limits.py", "MAX_RETRIES = 3\n")
    claim = project.store("Retries are capped", evidence=["limits.py", "README.md"])
    (project.root / "limits.py").unlink()
    assert "Dropped limits.py" in project.run("confirm", claim).stderr


def test_a_number_sign_in_the_inbox_starts_no_comment_in_a_reason(project):
    project.write("memory/sync/inbound/a.md", "---\nkind: lesson # or so\nwhy: see PR #12 for it\n---\nTabs broke\n")
    assert [(claim.kind, claim.why) for claim in project.memory.list()] == [("lesson", "see PR #12 for it")]


def test_a_batch_that_was_compared_is_stored_when_it_is_sent_again(memory):
    memory.remember("Invoices are rendered as PDF by the worker")
    rows = [
        {"text": "Invoices are rendered with the customer's logo on top"},
        {"text": "The logo is on top", "compare": False},
    ]
    asked, _ = memory.remember_many({"compare": True} | row for row in rows)
    shown = [claim.id for claim in asked.related]
    assert len(shown) == 2 and memory.remember(rows[0]["text"], compare=True, compatible=shown).outcome == "stored"


def test_sending_an_expired_claim_again_renews_it(memory):
    memory.remember("Deploys are frozen", expires="2020-01-01")
    assert not memory.show(memory.remember("Deploys are frozen", expires="2999-01-01").id).stale


def test_a_usage_error_does_not_repeat_a_credential(project):
    assert fake_token() not in project.run("remember", "the", "token", fake_token(), ok=[2]).stderr


def test_expiry_only_makes_a_claim_stale(memory):
    claim = memory.remember("Deploys are frozen", expires="2 March 2020").id
    assert (memory.show(claim).status, memory.show(claim).stale) == ("current", True)
    assert memory.confirm(claim).expires is None


@pytest.mark.parametrize("header", ["privcy: local", "kind: rumour", "kind: [unclosed"])
def test_an_inbox_file_that_cannot_be_taken_is_kept_with_the_reason(project, header):
    project.write("memory/sync/inbound/note.md", f"---\n{header}\n---\nThe disk is called Walrus, {fake_token()}\n")
    assert project.texts() == [] and project.memory.status()["inbox_refused"] == 1
    kept = project.page("sync/inbound/note.refused.md")
    assert "Walrus" in kept and "Not taken" in kept and fake_token()[4:] not in project.on_disk()
