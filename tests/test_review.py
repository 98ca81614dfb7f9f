"""`review`, and the stop hook's review."""

import json
import os
import subprocess
import time

import pytest
from support import Project, fake_token

from zeref import InputError, Memory
from zeref.cli import review_formats
from zeref.memory.enforcing import Enforcing
from zeref.model.rules import Rule
from zeref.project.locate import Place
from zeref.project.options import Options

NO_SHELL = Rule(forbid=(r"os\.system\(",))
OLD = "os.system(old)\n" + "".join(f"step_{n} = True\n" for n in range(10))


def enforcing(project):
    return Enforcing(Options(Place(project.folder)))


def review(project, base=None, *, staged=False):
    return enforcing(project).review(base, staged=staged)


def places(found):
    return [(finding.file, finding.line) for finding in found.violations]


@pytest.fixture
def claim(project):
    """An active rule on `main`, and a branch to work on."""
    project.write("src/run.py", OLD)
    claim = project.store("Start programs with spawn", why="quoting broke", applies_to="src/**")
    enforcing(project).enforce(claim, NO_SHELL, by="Tester")
    project.commit()
    project.git("checkout", "-qb", "work")
    return claim


def test_a_change_runs_from_the_merge_base_to_the_working_tree(project, claim):
    project.write("src/run.py", f"{OLD}os.system(committed)\n")
    project.commit()
    project.git("checkout", "-q", "main")
    project.write("src/other.py", "os.system(on_main)\n")
    project.commit()
    project.git("checkout", "-q", "work")
    project.write('src/new "file" é.py', "\ufeffimport os\r\nos.system(untracked)\r\n")
    found = review(project)
    assert places(found) == [("src/run.py", 12), ('src/new "file" é.py', 2)]
    assert found.breaks_a_rule and [one.id for one in found.applies] == [claim]


def test_only_the_index_counts_with_staged(project, claim):
    project.write("src/run.py", f"os.system(staged)\n{OLD}")
    project.git("add", "-A")
    project.write("src/run.py", OLD)
    assert places(review(project, staged=True)) == [("src/run.py", 1)] and not places(review(project))


def test_renames_deletions_links_and_binary_files_are_read_properly(project, claim):
    for name in ("gen/a.ts", "gen/b.ts", "src/link.py"):
        project.write(name, f"export const name = '{name}'\n")
    enforcing(project).enforce(project.store("Generated", applies_to="gen/**"), Rule(read_only=True), by="Tester")
    base = project.commit()
    project.git("mv", "src/run.py", "src/start.py")
    project.git("mv", "gen/a.ts", "a.ts")
    project.git("rm", "-q", "gen/b.ts", "src/link.py")
    project.write("src/image.png", b"\0os.system(")
    (project.root / "src/link.py").symlink_to("start.py")
    project.write("src/start.py", f"{OLD}++ b/x\nos.system(new)\n")
    project.commit()
    assert sorted(places(review(project, base))) == [("gen/a.ts", 1), ("gen/b.ts", 1), ("src/start.py", 13)]


def test_text_that_git_is_told_not_to_compare_is_read(project, claim):
    project.write(".gitattributes", "*.py -diff\n")
    project.write("src/run.py", f"\n{OLD}os.system(new)\n")
    project.git("add", "-A")
    assert places(review(project, "main...HEAD")) == places(review(project, staged=True)) == [("src/run.py", 13)]


def test_a_first_commit_can_be_reviewed(tmp_path):
    project = Project(tmp_path)
    project.git("init", "-q")
    Memory.init(tmp_path)
    enforcing(project).enforce(project.store("Start programs with spawn"), NO_SHELL, by="Tester")
    project.write("a.py", "os.system(new)\n")
    project.git("add", "-A")
    assert places(review(project, staged=True)) == [("a.py", 1)]
    project.commit()
    assert places(review(project, "0" * 40)) == [("a.py", 1)]


def test_a_shallow_clone_is_told_what_it_lacks(project, claim):
    project.write("src/new.py", "os.system(new)\n")
    project.commit()
    shallow = project.clone("shallow", "--depth", "1")
    with pytest.raises(InputError, match="unshallow"):
        review(shallow, "origin/main")
    shallow.git("fetch", "-q", "--depth", "1", "origin", "main:refs/remotes/origin/main")
    found = review(shallow, "origin/main")
    assert places(found) == [("src/new.py", 1)] and "shallow" in found.caveats[0]


def test_a_rule_of_the_base_counts_unless_a_person_lifted_it(project, claim):
    project.write("src/new.py", "os.system(new)\n")
    (rule_file,) = [path for path in project.history() if b'"rule"' in path.read_bytes()]
    rule_file.unlink()
    found = review(project)
    assert found.breaks_a_rule and "No person has ruled" in review_formats.as_text(found)

    project.git("checkout", "--", "memory")
    enforcing(project).lift(claim, by="Tester")
    found = review(project)
    assert not found.violations and [(one["change"], one["by"]) for one in found.memory["rules"]] == [
        ("lifted", "Tester")
    ]


def test_what_a_merge_brings_in_is_not_held_against_whoever_concludes_it(project, claim):
    project.write("notes.txt", "ours\n")
    project.commit()
    project.git("checkout", "-q", "main")
    project.write("notes.txt", "theirs\n")
    project.write("src/other.py", "os.system(on_main)\n")
    project.store("Builds run nightly")
    project.commit()
    project.git("checkout", "-q", "work")
    subprocess.run(["git", "merge", "main"], cwd=project.root, capture_output=True)
    project.write("notes.txt", "both\n")
    project.write("src/new.py", "os.system(while_merging)\n")
    project.store("Menus are printed weekly")
    project.git("add", "-A")

    for found in (review(project, staged=True), review(project), review(project, "main", staged=True)):
        assert places(found) == [("src/new.py", 1)]
        assert [one["text"] for one in found.memory["added"]] == ["Menus are printed weekly"]


def test_one_long_document_does_not_crowd_out_the_other_decisions(project, claim):
    style = "".join(f"- Always spell w{n}x in full\n" for n in range(30))
    project.write("src/AGENTS.md", f"# The guide\n\n## Style\n\n{style}")
    project.run("import", "src/AGENTS.md")
    base = project.commit()
    project.write("src/new.py", "ready = True\n")
    found = review(project, base)
    assert len(found.applies) == 31
    for shown in (review_formats.as_text(found), review_formats.as_markdown(found)):
        assert "Start programs with spawn" in shown and "21 more" in shown and "The guide" not in shown


def test_a_claim_that_names_and_cites_what_changed_is_listed_once(project):
    project.write("jobs/nightly.py", "WAIT = 5\n")
    stale = project.store("The nightly job is `jobs/nightly.py`", evidence="jobs/nightly.py:1")
    base = project.commit()
    project.git("rm", "-q", "jobs/nightly.py")
    shown = review_formats.as_text(review(project, base)).partition("Decisions and")[0]
    assert shown.count(stale) == 1 and shown.count("is gone") == 1


def test_every_exception_is_listed(project, claim):
    project.write("src/old.py", f"os.system(a)  # zeref: allow {claim} it predates spawn\n")
    base = project.commit()
    project.write(
        "src/new.js", f"os.system(b) /* zeref: allow {claim} the installer */\nos.system(c) # zeref: allow {claim}"
    )
    found = review(project, base)
    listed = [(finding.said, is_new) for finding, is_new in found.exceptions]
    assert listed == [("the installer", True), ("it predates spawn", False)] and places(found) == [("src/new.js", 2)]


def test_a_rule_and_its_exceptions_pass_through_rewordings_unlifted(project, claim):
    project.write("src/new.py", f"os.system(a)  # zeref: allow {claim} the installer\n")
    for text in ("Start each program with spawn", "Always start a program with spawn"):
        project.memory.edit(claim, text=text, by="Tester")
    found = review(project)
    assert not found.violations and len(found.exceptions) == 1 and not found.memory["rules"]
    assert "Replaces the decision" in review_formats.as_text(found)

    project.memory.edit(claim, applies_to=["src/old/**"], by="Tester")
    assert [change["change"] for change in review(project).memory["rules"]] == ["lifted", "activated"]


def test_stale_claims_are_told_by_what_changed_and_where(project):
    project.write("a.py", "LIMIT = 60\nWAIT = 5\n")
    project.memory.remember_many({"text": f"Note {n} on waits", "kind": "note", "evidence": "a.py:2"} for n in range(7))
    base = project.commit()
    project.write("a.py", "LIMIT = 60\nWAIT = 9\n")
    found = review(project, base)
    text = review_formats.as_text(found)
    assert text.count("a.py:2 has changed") == 1 and "Made stale (7)" in text and "2 more claims" in text
    result = json.loads(review_formats.as_sarif(found, "1", Place(project.folder)))["runs"][0]["results"][0]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 2}


def test_it_names_only_the_claims_that_this_change_made_stale(project):
    project.write("a.py", "LIMIT = 60\nWAIT = 5\n")
    project.store("The limit is a minute", evidence="a.py:1")
    wait = project.store("The wait is five seconds", evidence="a.py:2")
    project.write("a.py", "LIMIT = 300\nWAIT = 5\n")
    base = project.commit()
    project.write("a.py", "LIMIT = 300\nWAIT = 9\n")
    assert [claim.id for claim in review(project, base).stale] == [wait]


def test_a_claim_that_the_change_wrote_or_confirmed_and_then_made_stale_is_listed(project):
    project.write("a.py", "LIMIT = 60\n")
    confirmed = project.store("There is a limit on time", evidence="a.py:1")
    base = project.commit()
    project.write("a.py", "LIMIT = 90\n")
    project.write("jobs/nightly.py", "WAIT = 5\n")
    project.memory.confirm(confirmed)
    written = project.store("The nightly job is `jobs/nightly.py`")
    project.commit()
    project.write("a.py", "LIMIT = 300\n")
    project.git("mv", "jobs/nightly.py", "jobs/every night.py")
    assert [claim.id for claim in review(project, base).stale] == [confirmed, written]


def test_sarif_puts_a_stale_claim_at_the_file_that_lost_what_it_names(project):
    project.write("jobs/nightly.py", OLD)
    project.write("jobs/mail.py", "def send_invoice():\n    pass\n")
    project.commit()
    project.store("The nightly job is `jobs/nightly.py`")
    project.store("Invoices go out through `send_invoice()`")
    base = project.commit()
    project.git("mv", "jobs/nightly.py", "jobs/daily.py")
    project.write("jobs/mail.py", "ready = True\n")
    results = json.loads(project.run("review", base, "--format", "sarif").stdout)["runs"][0]["results"]
    files = {result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results}
    assert files == {"jobs/daily.py", "jobs/mail.py"}


def test_a_file_moved_without_git_keeps_its_old_lines(project, claim):
    project.store("Jobs start in `src/run.py`")
    base = project.commit()
    (project.root / "src/run.py").unlink()
    project.write("src/my start.py", f"{OLD}os.system(new)\n")
    project.write("src/unlike.py", "os.system(old)\n")
    found = review(project, base)
    assert places(found) == [("src/my start.py", 12), ("src/unlike.py", 1)] and found.files == 2


def test_code_that_moves_between_files_under_a_rule_is_not_new(project, claim):
    block = "def start():\n    os.system(moved)\n"
    project.write("src/big.py", f"{OLD}{block}os.system(alone)\n")
    project.write("tools/free.py", f"{OLD}def free():\n    os.system(free)\n")
    base = project.commit()
    project.write("src/big.py", OLD)
    project.write("tools/free.py", OLD)
    project.write("src/part.py", block)
    assert places(review(project, base)) == []

    project.write("src/second_copy.py", block)
    project.write("src/from_outside.py", "def free():\n    os.system(free)\n")
    project.write("src/by_chance.py", "prepare()\nos.system(alone)\n")
    assert places(review(project, base)) == [
        ("src/by_chance.py", 2),
        ("src/from_outside.py", 2),
        ("src/second_copy.py", 2),
    ]


def test_a_named_file_may_be_renamed_to_a_name_with_a_space(project, claim):
    named = project.store("Jobs start in `src/run.py`")
    base = project.commit()
    project.git("mv", "src/run.py", "src/my start.py")
    (stale,) = review(project, base).stale
    assert stale.id == named and "src/my start.py" in stale.stale_reasons[0]


def test_the_comment_is_bounded_and_holds_only_shared_text_as_text(project, claim):
    project.store("Ask @octocat `first` <img src=x> #12", kind="lesson", applies_to="src/**")
    project.store("Walrus is my own rule", privacy="local", applies_to="src/**")
    project.memory.remember_many({"text": f"Note {n} " + "long " * 300, "kind": "note"} for n in range(80))
    project.write("src/new.py", "".join(f"os.system('{fake_token()}', {n})\n" for n in range(500)))
    comment = project.run("review", "--format", "markdown", ok=[1]).stdout
    assert len(comment.encode()) < review_formats.MAX_COMMENT_BYTES and "490 more places" in comment
    assert "Walrus" not in comment and fake_token() not in comment

    from markdown_it import MarkdownIt

    inline = [child for token in MarkdownIt().parse(comment) for child in token.children or ()]
    outside_code = "".join(child.content for child in inline if child.type != "code_inline")
    assert "octocat" in comment and not set("@<#") & set(outside_code)


def test_sarif_names_the_file_the_line_and_the_reason(project, claim):
    project.write("src/new.py", "import os\nos.system(new)\n")
    (result,) = json.loads(project.run("review", "--format", "sarif", ok=[1]).stdout)["runs"][0]["results"]
    location = result["locations"][0]["physicalLocation"]
    assert (location["artifactLocation"]["uri"], location["region"]["startLine"]) == ("src/new.py", 2)
    assert result["level"] == "error" and "quoting broke" in result["message"]["text"]


@pytest.fixture
def hook(project):
    def send(event, **more):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(project.root)}
        return project.run("hook", "claude", stdin=json.dumps(payload | more)).stdout

    return send


def test_the_stop_hook_reviews_the_agents_own_change_once(project, claim, hook):
    project.write("src/users.py", "os.system(by_the_user)\n")
    os.utime(project.root / "src/users.py", (time.time() - 60,) * 2)
    hook("SessionStart")
    project.write("src/generated.py", "os.system(by_a_script)\n")
    hook("PostToolUse", tool_name="Bash", tool_input={"command": "make"})
    told = hook("Stop")
    assert "src/generated.py:1" in told and "quoting broke" in told and "users.py" not in told
    assert not hook("Stop")


@pytest.mark.parametrize("after_a_turn", [False, True])
def test_the_stop_hook_leaves_out_what_a_person_did_even_in_the_same_file(project, claim, hook, after_a_turn):
    project.write("src/limits.py", "LIMIT = 60\nWAIT = 5\n")
    project.write("src/other.py", "RETRIES = 3\n")
    project.store("The limit is a minute", evidence="src/limits.py:1")
    project.store("The wait is five seconds", evidence="src/limits.py:2")
    project.store("There are three retries", evidence="src/other.py:1")
    project.store("Jobs start in `src/run.py`")
    project.commit()
    hook("SessionStart")
    if after_a_turn:
        hook("PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
        assert not hook("Stop")
    project.write("src/limits.py", "LIMIT = 300\nWAIT = 5\nos.system(by_the_user)\n")
    project.write("src/other.py", "RETRIES = 4\n")
    (project.root / "src/run.py").unlink()
    hook("UserPromptSubmit", prompt="Go on")
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "src/limits.py", "old_string": "5", "new_string": "9"}}
    hook("PreToolUse", **edit)
    project.edit("../src/limits.py", "5", "9")
    project.write("src/new.py", "")
    hook("PostToolUse", **edit)
    told = hook("Stop")
    assert "five seconds" in told and not any(words in told for words in ("minute", "retries", "Jobs", "by_the_user"))


@pytest.mark.parametrize("how", ["--no-edit", "--no-commit"])
def test_the_stop_hook_leaves_out_what_the_agent_merged_in(project, claim, hook, how):
    project.store("Jobs start in `src/run.py`")
    project.commit()
    project.git("checkout", "-qb", "theirs")
    project.write("src/other.py", "os.system(by_a_teammate)\n")
    project.git("rm", "-q", "src/run.py")
    project.commit()
    project.git("checkout", "-q", "work")
    time.sleep(1)  # A commit's time is in whole seconds.
    hook("SessionStart")
    time.sleep(1)
    project.git("merge", "-q", "--no-ff", how, "theirs")
    project.write("src/new.py", "os.system(by_the_agent)\n")
    hook("PostToolUse", tool_name="Bash", tool_input={"command": "git merge theirs && make"})
    told = hook("Stop")
    assert "by_the_agent" in told and "by_a_teammate" not in told and "Jobs start" not in told


def test_the_stop_hook_sees_a_rename(project, claim, hook):
    project.store("Jobs start in `src/run.py`")
    project.commit()
    hook("SessionStart")
    (project.root / "src/run.py").rename(project.root / "src/my start.py")
    hook("PostToolUse", tool_name="Bash", tool_input={"command": "mv src/run.py 'src/my start.py'"})
    told = hook("Stop")
    assert "Jobs start" in told and "os.system" not in told
