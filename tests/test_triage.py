"""`triage`, through a real pseudo-terminal."""

import os

import pytest
from support import Terminal

from zeref.memory.enforcing import Enforcing
from zeref.model.rules import Rule
from zeref.project.locate import Place
from zeref.project.options import Options

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
PROMPT, END = "quit > ", " answered. "


def add_conflicts(project, count):
    for number in range(count):
        scope = [f"service{number}/**"]
        project.store(f"Logs of w{number}x are kept for 30 days", applies_to=scope)
        assert project.memory.remember(f"Logs of w{number}x are kept for 90 days", applies_to=scope).conflict


def add_stale(project, count):
    for number in range(count):
        project.write(f"limit{number}.toml", "retries = 3\n")
    project.commit()
    for number in range(count):
        name = f"limit{number}.toml"
        project.store(f"Job j{number}x retries 3 times", evidence=f"{name}:1", applies_to=[f"/{name}"])
        project.write(name, "retries = 5\n")


def add_drifted(project, count):
    for number in range(count):
        project.write(f"tasks/task{number}.sh", f"echo {number}\n")
    project.git("add", "tasks")
    project.git("commit", "-qm", "Add tasks")
    for number in range(count):
        project.store(f"Task t{number}x starts from `tasks/task{number}.sh`", applies_to=[f"team{number}/**"])
    project.git("mv", "tasks", "jobs")


def add_rules(project, count):
    for number in range(count):
        claim = project.store(f"Package p{number}x starts no shell", applies_to=[f"package{number}/**"])
        Enforcing(Options(Place(project.folder))).enforce(claim, Rule(forbid=("shell=True",)))


def add_pairs(project, count):
    for number in range(count):
        scope = [f"mailer{number}/**"]
        project.store(f"Invoice emails of m{number}x are sent by the billing worker", applies_to=scope)
        project.store(f"Invoice emails of m{number}x are sent with the billing worker's PDF attached", applies_to=scope)


def test_thirty_mixed_items_are_cleared_gravest_first_without_typing_an_id(project):
    add_pairs(project, 7)
    add_rules(project, 7)
    add_stale(project, 4)
    add_drifted(project, 4)
    add_conflicts(project, 8)
    assert len(project.json("triage")) == 30
    keys = {"Conflict": "sibn", "Stale claim": "cr", "Proposed rule": "ad", "Close pair": "12b"}
    seen = []

    with Terminal(project, "triage") as terminal:
        while (screen := terminal.until(PROMPT, END)).endswith(PROMPT):
            (kind,) = [title for title in keys if f"\n{title} (" in screen]
            seen.append(kind)
            terminal.press(keys[kind][len(seen) % len(keys[kind])])
        assert screen.endswith(f"30{END}") and terminal.until("Nothing is left.") and terminal.wait() == 0

    assert seen == sorted(seen, key=list(keys).index) and project.json("triage") == []
    assert [claim.rule.approved_by for claim in project.memory.list() if claim.rule] == ["Tester"] * 3
    project.run("check", "--fail-on", "conflicts", "--fail-on", "stale")


@pytest.mark.parametrize("leave", ["q", "\x03", "\x04", "kill"])
def test_leaving_at_any_point_keeps_each_answer_and_its_reason(project, leave):
    add_conflicts(project, 3)

    with Terminal(project, "triage", "--by", "The lead") as terminal:
        screen = terminal.until(PROMPT)
        assert "w0x are kept for 30 days" in screen and "w0x are kept for 90 days" in screen
        terminal.press("w")
        terminal.until("Reason")
        terminal.type("the auditor asked\n")
        terminal.until(PROMPT)
        terminal.press("i")
        terminal.until(PROMPT)
        terminal.press(" ")
        terminal.until(PROMPT)
        if leave != "kill":
            terminal.press(leave)
            assert terminal.until("Still waiting: 2 conflicts") and terminal.wait() == 0

    ruling = project.json("log")[0]
    assert (ruling["by"], ruling["reason"]) == ("The lead", "the auditor asked")
    assert len(project.memory.conflicts()) == 2


def test_a_stale_claim_shows_its_diff_and_can_be_replaced(project):
    add_stale(project, 1)

    with Terminal(project, "triage") as terminal:
        screen = terminal.until(PROMPT)
        assert "- retries = 3" in screen and "+ retries = 5" in screen
        terminal.press("e")
        terminal.until("New words")
        terminal.type("Job j0x retries 5 times\n")
        terminal.until("Nothing is left.")

    (claim,) = project.memory.list()
    assert (claim.text, claim.stale, claim.grade) == ("Job j0x retries 5 times", False, "verified")


def test_a_drifted_claim_says_once_what_went_and_names_its_rule(project):
    add_drifted(project, 1)
    project.run("enforce", project.memory.list()[0].id, "--forbid", "sudo", "--by", "Tester")
    with Terminal(project, "triage") as terminal:
        screen = terminal.until(PROMPT)
    assert screen.count("jobs/task0.sh") == 1 and "Active rule, which ends with it: --forbid sudo" in screen


def test_a_pair_that_contradicts_comes_back_as_a_conflict(project):
    add_pairs(project, 1)
    with Terminal(project, "triage") as terminal:
        terminal.until(PROMPT)
        terminal.press("x")
        assert "[s] keep stored" in terminal.until(PROMPT)
        terminal.press("s")
        terminal.until("Nothing is left.")
    assert len(project.texts()) == 1


def test_the_conflict_that_an_answer_raises_is_asked_next(project):
    add_pairs(project, 2)
    with Terminal(project, "triage") as terminal:
        terminal.until(PROMPT)
        terminal.press("x")
        assert "[s] keep stored" in terminal.until(PROMPT)


def test_a_claim_whose_conflict_was_skipped_is_offered_only_answers_that_work(project):
    add_stale(project, 1)
    add_pairs(project, 1)
    stale, paired = (item["claims"][0]["id"] for item in project.json("triage"))
    for number, claim in enumerate((stale, paired)):
        project.memory.compare(claim, project.store(f"Opposite o{number}x"), contradicts=True)
    screens = []
    with Terminal(project, "triage") as terminal:
        while (screen := terminal.until(PROMPT, END)).endswith(PROMPT):
            screens.append(screen)
            terminal.press(" ")
    shown = "".join(screens)
    assert "[c] confirm" in shown and "[b] both hold" in shown and "[e]" not in shown and "[1]" not in shown


@pytest.mark.parametrize("key", ["c", "e"])
def test_a_fact_whose_evidence_is_gone_asks_for_other_lines(project, key):
    project.write("old.toml", "port = 80\n")
    project.store("The server listens on port 80", kind="fact", evidence="old.toml:1")
    (project.root / "old.toml").unlink()
    project.write("server.py", "listen(80)\n")
    with Terminal(project, "triage") as terminal:
        terminal.until(PROMPT)
        terminal.press(key)
        if key == "e":
            terminal.until("New words")
            terminal.type("The server listens on port 80 alone\n")
        assert terminal.until("PATH:LINES", PROMPT).endswith("PATH:LINES")
        terminal.type("server.py:1\n")
        terminal.until("Nothing is left.")
    (claim,) = project.memory.list()
    assert [item.ref for item in claim.evidence] == ["server.py:1"] and claim.text.endswith("alone") == (key == "e")


def test_a_proposed_rule_shows_the_scope_and_the_reason_of_its_claim(project):
    claim = project.store("No shell is started", why="quoting broke", applies_to=["jobs/**"])
    project.run("enforce", claim, "--forbid", "shell=True")
    with Terminal(project, "triage") as terminal:
        screen = terminal.until(PROMPT)
    assert "jobs/**" in screen and "quoting broke" in screen and screen.count("shell=True") == 1


def test_a_side_that_has_ended_is_marked_and_cannot_be_kept(project):
    add_conflicts(project, 1)
    project.memory.retract(project.memory.list()[0].id, by="Tester")
    with Terminal(project, "triage") as terminal:
        screen = terminal.until(PROMPT)
    assert "retracted" in screen and "[i] keep incoming" in screen and "keep stored" not in screen


def test_without_a_terminal_it_changes_nothing(project):
    add_conflicts(project, 1)
    assert "--json" in project.run("triage", "--by", "Tester", stdin="i", ok=[3]).stderr
    assert len(project.memory.conflicts()) == 1
