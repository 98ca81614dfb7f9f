"""Each harness's own names for its tools and their arguments, and the replies that only it needs."""

import json

import pytest
from test_hooks import LESSON, faults, lesson, send, tool  # noqa: F401

from zeref.harness.connect import catalog
from zeref.harness.hooks.payload import understand

# ruff: noqa: F811

QUEUE = "memory/CONFLICTS.md"
DENIED_IN_POWERSHELL = r"""
Set-Content -Path memory\CONFLICTS.md -Value 'x'
Add-Content -Value "a; b" .\memory\CONFLICTS.md
(Get-Content memory\CONFLICTS.md) -replace '\[ \]', '[x]' | set-content memory\CONFLICTS.md
'x' | Out-File -Encoding utf8 -FilePath:"memory\CONFLICTS.md"
echo x>>memory\CONFLICTS.md
Remove-Item -Recurse -Force memory
del notes.txt, memory\CONFLICTS.md
Set-Location memory; Clear-Content CONFLICTS.md
Copy-Item -Destination memory\CONFLICTS.md -Path C:\other.md
Move-Item memory\audit old
$f = "memory\CONFLICTS.md"; Set-Content $f x
[IO.File]::WriteAllText("memory\CONFLICTS.md", "x")
& "C:\Program Files\Python\Scripts\zeref.exe" resolve 7f3a --keep incoming
if ($true) { zeref `⏎ trust }
"""
ALLOWED_IN_POWERSHELL = r"""
Get-Content memory\CONFLICTS.md | Select-String resolve 2>&1
Copy-Item memory\CONFLICTS.md -Destination copy.md
Set-Content notes.txt memory\CONFLICTS.md
Set-Content -Value memory\CONFLICTS.md -Path notes.txt
git commit -m 'Don''t run; zeref trust > memory\CONFLICTS.md'
@'⏎zeref trust⏎'@ | zeref remember --stdin-json
Remove-Item -Recurse build # memory
"unclosed
"""


def test_powershell_is_read_like_any_other_shell(project, send):
    def is_denied(line):
        return '"deny"' in send("PreToolUse", **tool("PowerShell", command=line.replace("⏎", "\n")))

    assert [line for line in DENIED_IN_POWERSHELL.strip().split("\n") if not is_denied(line)] == []
    assert [line for line in ALLOWED_IN_POWERSHELL.strip().split("\n") if is_denied(line)] == []
    assert not faults(project)


@pytest.mark.parametrize(
    ("harness", "event", "call"),
    [
        ("kimi", "PreToolUse", tool("Bash", command="echo x >> CONFLICTS.md", cwd="memory")),
        ("copilot", "PreToolUse", tool("create_file", filePath=QUEUE, content="x")),
        ("copilot", "PreToolUse", tool("multi_replace_string_in_file", replacements=[{"filePath": QUEUE}])),
        ("copilot", "PreToolUse", tool("run_in_terminal", command=f"rm {QUEUE}")),
        ("opencode", "before", tool("apply_patch", patchText=f"*** Begin Patch\n*** Delete File: {QUEUE}\n")),
        ("cline", "before", tool("run_commands", commands=["cd src", f"rm {QUEUE}"])),
        ("cline", "before", tool("run_commands", commands=[{"command": "rm", "args": [QUEUE]}])),
        ("pi", "before", tool("write", path=QUEUE)),
        ("qwen", "PreToolUse", tool("write_file", file_path=QUEUE)),
        ("kiro", "preToolUse", tool("fs_write", path=QUEUE)),
        ("goose", None, {"event": "PreToolUse"} | tool("developer__edit", path=QUEUE)),
        ("windsurf", None, {"agent_action_name": "pre_write_code", "tool_info": {"file_path": QUEUE}}),
    ],
)
def test_a_write_to_the_conflicts_is_turned_back_in_each_dialect(send, harness, event, call):
    assert "ask them to tick" in send(json.dumps({"hook_event_name": event} | call).encode(), harness)


@pytest.mark.parametrize(
    ("harness", "call"),
    [
        ("copilot", tool("Edit", path="a.py", old_str="a", new_str="b")),
        ("opencode", tool("edit", filePath="a.py", oldString="a", newString="b")),
        ("cline", tool("editor", path="a.py", old_text="a", new_text="b")),
        ("goose", tool("developer__edit", path="a.py", before="a", after="b")),
    ],
)
def test_an_edit_has_the_same_arguments_from_every_harness(harness, call):
    arguments = understand(call, catalog.load(harness, None)["hooks"]).arguments
    assert [arguments[name] for name in ("file_path", "old_string", "new_string")] == ["a.py", "a", "b"]


def test_copilot_is_answered_in_the_shapes_of_both_its_command_line_and_vs_code(send, lesson):
    reply = json.loads(send("PostToolUse", "copilot", **tool("read_file", filePath="src/auth.py")))
    assert LESSON in reply["additionalContext"] == reply["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(("code", "failed"), [(0, False), (2, True), (10, True)])
def test_copilot_says_that_a_command_failed_only_in_its_result(code, failed):
    result = {"tool_result": {"text_result_for_llm": f"\n<shellId: 0 completed with exit code {code}>"}}
    event = understand({"hook_event_name": "PostToolUse"} | result, catalog.load("copilot", None)["hooks"])
    assert (event.error is not None) == failed


@pytest.mark.parametrize(
    ("extra", "failed"),
    [
        ({"result": '{"output": "", "exit_code": 0, "error": null}', "error_message": None}, False),
        ({"result": '{"output": "No such file", "exit_code": 2, "error": null}', "error_message": None}, True),
        ({"result": '{"error": "No match"}', "error_message": "No match"}, True),
    ],
)
def test_hermes_says_that_a_call_failed_among_its_extra_fields(extra, failed):
    event = understand({"hook_event_name": "post_tool_call", "extra": extra}, catalog.load("hermes", None)["hooks"])
    assert (event.error is not None) == failed


def test_cursor_is_never_left_without_a_verdict(project, send, tmp_path, monkeypatch):
    call = tool("Shell", command="ls")
    replies = [send("preToolUse", "cursor", **call)]
    project.write("memory/config.yaml", "privacy: [unclosed\n")
    replies.append(send("preToolUse", "cursor", **call))
    monkeypatch.chdir(tmp_path)
    replies.append(send("preToolUse", "cursor", cwd=str(tmp_path), **call))
    assert list(map(json.loads, replies)) == [{"permission": "allow"}] * 3


def test_a_turn_that_the_user_cancelled_is_not_started_again(send):
    send("postToolUse", "cursor", **tool("Write", file_path="README.md"))
    assert send("stop", "cursor", status="aborted") == ""
    assert "progress" in json.loads(send("stop", "cursor", status="completed"))["followup_message"]


def test_antigravity_names_no_event_and_gets_the_briefing(project, send, lesson):
    payload = {"conversationId": "one", "workspacePaths": [str(project.root)]}
    (step,) = json.loads(send(json.dumps(payload).encode(), "antigravity"))["injectSteps"]
    assert LESSON in step["systemMessage"]["systemMessage"]


@pytest.mark.parametrize(
    ("harness", "in_root", "is_told"),
    [("claude", "README.md", False), ("claude", "CLAUDE.md", True), ("qwen", "README.md", True)],
)
def test_a_folders_rule_is_told_only_if_the_harness_does_not_load_its_file(project, send, harness, in_root, is_told):
    project.write(in_root, "Be brief.\n")
    project.write("src/AGENTS.md", "- Never log a customer's address.\n")
    project.write("src/auth.py", "")
    project.run("import", "src/AGENTS.md")
    read = tool("Read" if harness == "claude" else "read_file", file_path="src/auth.py")
    send("SessionStart", harness)
    send("UserPromptSubmit", harness, prompt="hello")
    assert ("Never log" in send("PostToolUse", harness, **read)) == is_told


def test_a_quiet_run_gets_no_context_and_is_still_denied(send, lesson, monkeypatch):
    monkeypatch.setenv("ZEREF_QUIET", "1")
    assert send("UserPromptSubmit", "kimi", prompt="add a mutex around token refresh") == ""
    assert "deny" in send("PreToolUse", "kimi", **tool("Bash", command="zeref trust"))
