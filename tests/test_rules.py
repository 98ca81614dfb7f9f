"""Setting rules, and the hook that holds calls to them."""

import json
import random
import re

import pytest
from support import fake_token

from zeref import InputError, PersonRequiredError, RefusedError
from zeref.harness.connect import catalog
from zeref.harness.hooks.hook import Hook
from zeref.history import files as history
from zeref.memory.enforcing import Enforcing
from zeref.model.claims import Claim
from zeref.model.rules import Rule, options_of
from zeref.project.locate import Place
from zeref.project.options import Options
from zeref.rules import patterns
from zeref.rules.suggestions import suggested_rule

SPAWN = "Start programs with spawn, never with a shell string"
NO_SHELL = Rule(forbid=(r"os\.system\(",))
OLD = "os.system(old)\nready = True\nos.popen(name)\n"


def enforcing(project):
    return Enforcing(Options(Place(project.folder)))


def hook(project, tool, arguments, event="PreToolUse", harness="claude", session="one"):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(project.root), "tool_name": tool}
    place = Place(project.folder.resolve())
    return Hook(place, catalog.load(harness, place), payload | {"tool_input": arguments}).reply()


def shell(project, command):
    return hook(project, "Bash", {"command": command})


def edit(project, old, new, name="src/run.py", **options):
    return hook(project, "Edit", {"file_path": name, "old_string": old, "new_string": new}, **options)


def is_denied(reply):
    return '"deny"' in reply


@pytest.fixture
def claim(project):
    project.write("src/run.py", OLD)
    project.write("tools/run.py", OLD)
    return project.store(SPAWN, kind="constraint", why="quoting broke on Windows", applies_to="src/**")


@pytest.fixture
def active(project, claim):
    enforcing(project).enforce(claim, NO_SHELL, by="Tester")
    return claim


def test_setting_a_rule_shows_what_it_matches_today(project, claim):
    done = project.run("enforce", claim, "--forbid", r"os\.system\(")
    assert "1 line today" in done.stdout and "src/run.py:1: os.system(old)" in done.stdout
    assert "proposed" in done.stderr and "tools/" not in done.stdout
    assert project.json("enforce")["rules"][0]["matches"] == 1


def test_only_a_person_activates_changes_or_lifts_a_rule(project, claim):
    rules = enforcing(project)
    assert not rules.enforce(claim, NO_SHELL).rule.active
    assert rules.enforce(claim, None, by="Tester").rule.approved_by == "Tester"
    assert rules.enforce(claim, NO_SHELL).rule.active
    with pytest.raises(PersonRequiredError):
        rules.enforce(claim, Rule(forbid=("nothing",)))
    with pytest.raises(PersonRequiredError):
        rules.lift(claim, by=None)
    assert rules.lift(claim, by="Tester").rule is None


@pytest.mark.parametrize("words", ["--by me", "--off --by=me", "--forbid x --by me"])
def test_the_hook_turns_back_an_agent_that_rules(project, active, words):
    assert is_denied(shell(project, f"zeref enforce {active} {words}"))
    assert not is_denied(shell(project, f"zeref enforce {active} --forbid 'os.system(x)'"))


def test_a_proposal_from_another_branch_leaves_an_active_rule_alone(project, claim):
    project.commit()
    other = project.clone("other")
    enforcing(project).enforce(claim, NO_SHELL, by="Tester")
    for pattern in ("first", "second"):
        enforcing(other).enforce(claim, Rule(forbid=(pattern,)))
    project.pull(other)
    assert project.memory.show(claim).rule.forbid == NO_SHELL.forbid


@pytest.mark.parametrize(
    "rule",
    [
        Rule(forbid=("(",)),
        Rule(forbid=("x*",)),
        Rule(forbid=("(a|aa)+$",)),
        Rule(forbid=("((a{999}){999}){999}",)),
        Rule(forbid_command=("a" * 600,)),
        Rule(forbid=("x",), within=("docs/**",)),
    ],
)
def test_a_rule_that_cannot_work_is_refused(project, claim, rule):
    with pytest.raises(InputError):
        enforcing(project).enforce(claim, rule, by="Tester")


def test_a_rule_needs_a_binding_claim_files_to_freeze_and_no_secret(project, claim):
    with pytest.raises(InputError, match="note"):
        enforcing(project).enforce(project.store("Met on Monday", kind="note"), NO_SHELL)
    with pytest.raises(InputError, match="every edit"):
        enforcing(project).enforce(project.store("The client is generated"), Rule(read_only=True))
    with pytest.raises(RefusedError):
        enforcing(project).enforce(claim, Rule(forbid=(fake_token(),)))


def test_the_denial_quotes_the_claim_and_says_to_ask(project, active):
    reply = edit(project, "ready = True", "os.system(new)")
    assert is_denied(reply) and all(words in reply for words in (active, SPAWN, "quoting broke", "ask a person"))


PATCH = "*** Begin Patch\n*** Update File: src/run.py\n@@\n ready = True\n+os.system(new)\n*** End Patch\n"
GIT_PATCH = "--- a/src/run.py\n+++ b/src/run.py\n@@ -2 +2,2 @@\n ready = True\n+os.system(new)\n"
NEW_FILE = "*** Begin Patch\n*** Add File: src/new.py\n+os.system(new)\n*** End Patch\n"


@pytest.mark.parametrize(
    ("harness", "tool", "arguments"),
    [
        ("claude", "Edit", {"file_path": "src/run.py", "old_string": "popen", "new_string": "system"}),
        ("claude", "Edit", {"file_path": "src/run.py", "old_string": "ready  =  True", "new_string": "os.system(a)"}),
        ("claude", "Write", {"file_path": "src/run.py", "content": f"{OLD}os.system(old)\n"}),
        ("claude", "Write", {"file_path": "src/deep/new.py", "content": "os.system(new)\r\n"}),
        (
            "claude",
            "MultiEdit",
            {"file_path": "src/run.py", "edits": [{"old_string": "popen", "new_string": "system"}]},
        ),
        ("claude", "NotebookEdit", {"notebook_path": "src/a.ipynb", "new_source": "os.system(new)"}),
        ("codex", "apply_patch", {"command": PATCH}),
        ("codex", "apply_patch", {"command": NEW_FILE}),
        ("codex", "apply_patch", {"command": PATCH.replace("src/run.py", "tools/run.py\n*** Move to: src/new.py")}),
        ("copilot", "create", {"path": "src/new.py", "file_text": "os.system(new)"}),
        ("copilot", "edit", {"path": "src/run.py", "old_str": "popen", "new_str": "system"}),
    ],
)
def test_every_form_of_edit_is_judged(project, active, harness, tool, arguments):
    assert is_denied(hook(project, tool, arguments, harness=harness))


@pytest.mark.parametrize(
    "command",
    [
        "echo 'os.system(new)' >> src/run.py",
        "cd src && printf '%s\\n' 'import os' 'os.system(new)' > new.py",
        "cat > src/new.py <<'EOF'\nimport os\nos.system(new)\nEOF",
        "cat <<EOF | sudo tee -a src/run.py\nos.system(new)\nEOF",
        "sed -i 's/ready = True/os.system(new)/' src/run.py",
        f"apply_patch <<'EOF'\n{PATCH}EOF",
        f"git apply <<'EOF'\n{GIT_PATCH}EOF",
        "bash -c \"echo 'os.system(new)' > src/new.py\"",
    ],
)
def test_text_that_a_shell_line_writes_is_judged(project, active, command):
    assert is_denied(shell(project, command))


@pytest.mark.parametrize(
    "command",
    [
        r"Set-Content -Path src\new.py -Value 'TEXT'",
        r'Add-Content src\run.py "TEXT" -Encoding utf8',
        "@'\nimport os\nTEXT\n'@ | Out-File -Append src/run.py",
        "Write-Output 'TEXT' |\n  Set-Content src/new.py",
        r"'TEXT' >> src\run.py",
        r"[IO.File]::WriteAllText('src\new.py', 'TEXT')",
    ],
)
def test_text_that_a_powershell_line_writes_is_judged(project, active, command):
    assert is_denied(hook(project, "PowerShell", {"command": command.replace("TEXT", "os.system(new)")}))
    assert not is_denied(hook(project, "PowerShell", {"command": command.replace("TEXT", "spawn(new)")}))


def test_what_adds_no_forbidden_line_goes_through(project, active):
    replies = [
        edit(project, "os.system(old)\nready = True", "if ready:\n    os.system(old)"),
        edit(project, "ready = True", "os.system(new)", "tools/run.py"),
        hook(project, "Write", {"file_path": "src/run.py", "content": f"import os\n{OLD}"}),
        shell(project, f"cat > src/run.py <<'EOF'\n{OLD}done = 1\nEOF"),
        shell(project, "grep -n 'os.system(' src/run.py > src/found.txt"),
        shell(project, "sed -i 's/os.system(/spawn(/' src/run.py"),
    ]
    assert not any(map(is_denied, replies))


def test_an_agent_cannot_add_an_exception_but_may_edit_an_excepted_line(project, active):
    excepted = f"os.system(new)  # zeref: allow {active[:6]} the installer needs a shell"
    assert "exception" in edit(project, "ready = True", excepted)
    project.write("src/run.py", f"{excepted}\n")
    assert not is_denied(edit(project, "(new)", "(newer)"))
    assert is_denied(edit(project, excepted, f"{excepted}\n{excepted}"))


def test_a_proposed_rule_warns_once(project, claim):
    enforcing(project).enforce(claim, NO_SHELL)
    first, second = (edit(project, "ready = True", "os.system(new)") for _ in range(2))
    assert "only proposed" in first and not is_denied(first) and "only proposed" not in second


def test_a_harness_that_hears_nothing_before_a_call_is_warned_after_it(project, claim):
    enforcing(project).enforce(claim, NO_SHELL)
    arguments = {"file_path": "src/new.py", "content": "os.system(new)"}
    assert not hook(project, "write_file", arguments, "BeforeTool", "gemini")
    assert "only proposed" in hook(project, "write_file", arguments, "AfterTool", "gemini")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd web && npm install", True),
        ("FOO=1 sudo /usr/bin/npm i", True),
        ("bash -lc 'npm install'", True),
        ("git commit -m 'npm install is banned'", False),
        ("pnpm install", False),
        ("pnpm add -D chalk@5", True),
        ("uv add 'Chalk>=2'", True),
        ("python -m pip install chalk", True),
        ("pnpm add chalk-template", False),
        ("pnpm remove chalk", False),
        ("rm -rf gen", True),
        ("echo x > gen/api.ts", True),
        ("cat gen/api.ts > copy.ts", False),
        ("cd api && pytest", True),
        ("pytest api/tests", True),
        ("cd web && pytest", False),
    ],
)
def test_commands_dependencies_and_generated_files(project, command, expected):
    project.write("gen/api.ts", "export {}\n")
    for text, applies_to, rule in [
        ("Install with pnpm", [], Rule(forbid_command=(r"^npm (i|install)\b",))),
        ("Colours come from the runtime", [], Rule(forbid_dependency=("chalk",))),
        ("The client is generated", [], Rule(read_only=True, within=("gen/**",))),
        ("The service is tested through tox", ["api/**"], Rule(forbid_command=("^pytest",))),
    ]:
        enforcing(project).enforce(project.store(text, applies_to=applies_to), rule, by="Tester")
    assert is_denied(shell(project, command)) is expected


def test_a_dependency_counts_where_a_manifest_declares_it(project):
    project.write("package.json", '{"name": "app",\n"dependencies": {\n"zod": "4"\n}}\n')
    enforcing(project).enforce(project.store("No colours"), Rule(forbid_dependency=("chalk",)), by="Tester")
    assert is_denied(edit(project, '"zod": "4"', '"zod": "4", "chalk": "5"', "package.json"))
    assert not is_denied(edit(project, '"app",', '"app", "description": "no chalk",', "package.json"))


def test_a_rule_ends_with_its_claim_and_follows_the_branch(project, active):
    project.commit()
    project.git("checkout", "-qb", "work")
    project.memory.retract(active, by="Tester")
    assert not is_denied(edit(project, "popen", "system"))
    project.commit()
    project.git("checkout", "-q", "main")
    assert is_denied(edit(project, "popen", "system"))


def test_a_fresh_clone_lets_the_call_through_until_its_state_is_built(project, active):
    project.commit()
    fresh = project.clone("fresh")
    assert not is_denied(edit(fresh, "popen", "system"))
    fresh.memory.status()
    assert is_denied(edit(fresh, "popen", "system"))


def test_a_broken_or_slow_rule_from_git_is_reported_and_blocks_nothing(project, claim):
    rule = {"forbid": ["(", "(a|aa)+$", r"os\.system\("], "approved_by": "Someone"}
    header = {"format": 1, "clock": 99, "nonce": "a" * 12, "parents": []}
    event = {"type": "amend", "claim": claim, "rule": rule, "at": "2026-01-01T00:00:00Z"}
    history.save(project.folder / "audit", f"{json.dumps(header)}\n{json.dumps(event)}\n".encode())
    project.memory.sync()
    assert project.run("check").stdout.count("blocks nothing") == 2
    assert not is_denied(edit(project, "ready = True", "a" * 200 + "!"))
    assert is_denied(edit(project, "popen", "system"))


def test_a_purge_erases_the_rule_too(project, active):
    edit(project, "popen", "system")
    project.memory.purge(active, by="Tester")
    assert "system\\\\(" not in project.on_disk() and "quoting broke" not in project.on_disk()


def test_a_cue_is_in_every_match():
    chance = random.Random(5)
    parts = [*"abAB.|?*+^$", "(a|b)", "(?:ab)?", "[ab]", r"\.", r"\b", r"\w", "{0,1}", "{2}", "(?=a)", "(?!b)", "[|(]"]
    for _ in range(3000):
        pattern = chance.choice(["", "(?i)"]) + "".join(chance.choices(parts, k=chance.randint(1, 6)))
        line = "".join(chance.choices("abAB. ", k=chance.randint(0, 6)))
        try:
            matched = re.search(pattern, line)
        except re.error:
            continue
        assert not matched or patterns.holds_a_cue(line.casefold(), patterns.cues(pattern)), (pattern, line)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Use pnpm, not npm", r"--forbid-command ^npm(\s|$)"),
        ("Never edit `gen/` by hand", "--read-only --applies-to gen/"),
        ("Do not manually edit files in src/generated/.", "--read-only --applies-to src/generated/"),
        ("Use the logger instead of `print()`", r"--forbid \bprint\("),
        ("Never run `git push --force`", r"--forbid-command ^git push --force(\s|$)"),
        ("Do not add `lodash` as a dependency", "--forbid-dependency lodash"),
        ("Never use `any` unless a library forces it", None),
        ("No `console.*`: use the logger", r"--forbid \bconsole\."),
        ("Do not use `Test` prefixed classes", None),
        ("The entry point is `cli.ts`, not `index.ts`", None),
        ("Test files use `.test.ts`, not `.spec.ts`", None),
        ("Orders are stored in PostgreSQL", None),
    ],
)
def test_wording_suggests_a_rule(text, options):
    rule = suggested_rule(Claim(id="a" * 12, kind="constraint", text=text))
    assert (rule and " ".join(options_of(rule))) == options


@pytest.mark.parametrize(
    ("text", "breaking", "harmless"),
    [
        ("Never use `any`", "const rows: any[] = []", "// for any reason"),
        ("Never use bare `except`", "    except:", "    except OSError:"),
    ],
)
def test_a_suggested_ban_on_a_keyword_spares_its_other_uses(project, text, breaking, harmless):
    project.store(text)
    (suggested,) = enforcing(project).rules()[1]
    (pattern,) = suggested.claim.rule.forbid
    assert patterns.search(pattern, breaking) and not patterns.search(pattern, harmless)


def test_show_gives_a_claims_scope_and_rule(project):
    claim = project.store("Log with the logger", applies_to=["src/**", "lib/**"])
    project.run("enforce", claim, "--forbid", r"print\(", "--by", "Tester")

    shown = project.run("show", claim).stdout

    assert "src/**, lib/**" in shown and r"--forbid 'print\(' (active, by Tester)" in shown


def test_an_item_under_a_heading_that_bans_it_suggests_a_rule(project):
    project.write("CLAUDE.md", "# Style\n\n## Avoid\n\n- `console.log()` in library code\n- `eval()`\n")
    project.run("import", "CLAUDE.md")

    assert r"--forbid '\beval\('" in project.run("enforce").stdout
