"""Passages in hooks, in suggestions and through MCP."""

import pytest
from past_support import ABOUT_CAP, ABOUT_MUTEX, CAPPED, MUTEX, make

from zeref.harness.hooks.context import MAX_CHARACTERS

AMENDED = (
    "An amendment to what we settled on token refresh: the single-flight promise is not shared between tabs.",
    "Then a web lock can guard the refresh across tabs.",
    "Yes, we must use a web lock from now on.",
)


@pytest.fixture
def past(project, tmp_path, monkeypatch):
    return make(project, tmp_path, monkeypatch)


def test_a_prompt_gets_its_passage_once_with_its_date_and_as_history(past):
    past.talk()
    past.commit(CAPPED)
    past.learn()
    told = past.prompt(ABOUT_MUTEX)
    assert all(part in told for part in (MUTEX[2], "2026-03-01", "history, not a rule")) and "seven" not in told
    assert past.prompt(ABOUT_MUTEX) == past.open("src/auth.py") == ""
    assert past.prompt(ABOUT_MUTEX, session="another") == told


@pytest.mark.parametrize(
    "prompt", ["continue", "Fix the failing test and commit", "Rename the token in the lexer", "?"]
)
def test_a_prompt_about_something_else_gets_nothing(past, prompt):
    past.talk()
    past.commit(CAPPED)
    past.learn()
    assert past.prompt(prompt) == ""


def test_a_link_to_the_same_site_does_not_make_a_prompt_about_a_passage(past):
    link = "https://forge.example.com/acme-corp/billing-service/merge_requests/discussion"
    past.commit(f"{CAPPED}\n\nIt was measured in {link}/49 last week.")
    past.learn()
    assert past.prompt(f"Does {link}/68 fix this?") == ""


def test_a_session_is_not_told_its_own_words(past):
    past.talk(session="mine")
    past.learn()
    assert past.prompt(ABOUT_MUTEX, session="mine") == ""


def test_a_file_with_a_short_past_gets_it_and_one_with_a_long_past_only_what_the_task_is_near(past):
    capped = past.commit(CAPPED)
    past.learn()
    assert capped in past.open("src/retry.py") and past.open("README.md") == ""

    for colour in ("red", "green", "blue", "grey"):
        past.commit(f"Paint it {colour}\n\nThe lamp must be {colour}, because the old one was deliberately dim.")
    assert past.open("src/retry.py", session="idle") == ""
    vague = "Support hears of an account that the limiter locks; invoices, exports, mailers and dashboards stall"
    assert past.prompt(vague, session="busy") == ""
    assert capped in past.open("src/retry.py", session="busy")


def test_a_file_gets_the_conversation_that_names_its_function(past):
    past.project.write("src/session.py", "def refresh_token():\n    pass\n")
    past.talk([*MUTEX[:3], "Settled: refresh_token uses a single-flight promise."], edited=None)
    past.learn()
    assert MUTEX[2] in past.open("src/session.py")


def test_the_turns_that_decide_are_kept_rather_than_the_first_that_match(past):
    padding = " ".join(f"Let me look at browser tab number {n} and how its token refresh races." for n in range(50))
    past.talk([MUTEX[0], padding, "Any luck?", f"{padding} {MUTEX[1]}", *MUTEX[2:]], edited=None)
    past.learn()
    told = past.prompt(ABOUT_MUTEX)
    assert MUTEX[2] in told and MUTEX[3] in told and "number 3 " not in told and len(told) < MAX_CHARACTERS / 4


def test_a_later_conversation_that_amends_an_earlier_one_leads(past):
    past.talk()
    past.talk(AMENDED, edited=None, day=30)
    past.learn()
    for shown in (past.prompt(ABOUT_MUTEX), past.why("src/auth.py")):
        order = [shown.index(part) for part in ("2026-03-31", "later", "web lock", "2026-03-01", "earlier", "mutex")]
        assert order == sorted(order)
    assert [found.passage.at[:10] for found in past.learning.suggest(5)] == ["2026-03-31"]


def test_amending_a_commit_amends_no_decision(past):
    past.talk()
    pushed = "Amending the commit on token refresh between browser tabs needs a forced push."
    past.talk(["Push the token refresh. We must never push to main.", pushed], edited=None, day=30)
    past.learn()
    told = past.prompt(ABOUT_MUTEX)
    assert MUTEX[2] in told and "later" not in told


def test_a_claim_that_cites_a_source_is_given_instead_and_neither_once_it_has_ended(past):
    capped = past.commit(CAPPED)
    past.learn()
    claim = past.project.store("Never go past 7", evidence=[capped[:14]])
    assert claim in (told := past.prompt(ABOUT_CAP)) and "eighth" not in told
    assert claim in past.why("src/retry.py") and past.cited("src/retry.py") == []

    past.project.memory.retract(claim, by="Tester")
    assert past.prompt(ABOUT_CAP, session="another") == "" and "Nothing explains" in past.why("src/retry.py")
    assert past.learning.suggest(5) == []


def test_a_local_claim_that_cites_a_source_stays_hidden(past):
    capped = past.commit(CAPPED)
    past.learn()
    past.project.store("Never go past 7", evidence=[capped], privacy="local")
    assert past.prompt(ABOUT_CAP) == ""


def test_hooks_keep_the_index_current_once_learn_has_run(past):
    past.trust()
    past.learn()
    capped = past.commit(CAPPED)
    assert capped in past.prompt(ABOUT_CAP)
    past.talk()
    past.hook("SessionStart", source="startup")
    assert MUTEX[2] in past.prompt(ABOUT_MUTEX)


def test_suggestions_come_most_valuable_first_each_once_and_store_nothing(past):
    past.talk()
    past.talk(["Can you run the tests?", "They pass.", "Thanks, commit and push it for now please."], day=1)
    capped = past.commit(CAPPED)
    (first,), (second,), rest = (past.learning.suggest(1) for _ in range(3))
    assert (first.passage.kind, second.passage.citation, rest) == ("dead end", capped, [])
    assert past.project.memory.list() == []


def test_a_repeated_message_is_suggested_once(past):
    past.commit(CAPPED)
    past.commit(CAPPED)
    assert [len(past.learning.suggest(5)) for _ in range(2)] == [1, 0]


def test_a_plain_account_of_a_change_is_not_suggested(past):
    past.commit("Fix the import\n\nThe file had the wrong path, and was passing one argument instead of two.")
    past.commit("Address the review\n\n- Rename a flag to avoid a clash\n- Log errors instead of dropping them")
    assert past.learn().passages["commits"] == 2 and past.learning.suggest(5) == []


def test_no_passage_reaches_a_tracked_file_a_handoff_or_an_export(past):
    past.talk()
    past.project.store("Refreshing is done once at a time", evidence=[past.learning.suggest(1)[0].passage.ref])
    memory = past.project.memory
    memory.handoff("codex", include_private=True)
    memory.export("jsonl", include_private=True)
    memory.report()
    outbound = "".join(path.read_text("utf-8") for path in past.place.outbound.rglob("*.*"))
    assert "once at a time" in outbound and "deadlock" not in outbound + past.project.tracked()
