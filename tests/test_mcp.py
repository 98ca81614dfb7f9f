"""The MCP server as a process, and its tools."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import past_support
import pytest
from support import COMMAND

from zeref import ZerefError, bootstrap
from zeref.harness.mcp.tools import memory_tools, served_place


@contextmanager
def server(project, cwd):
    """Yields a function that asks one thing. Every line on stdout must be a protocol message."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, "mcp"], cwd=project.root / cwd, **pipes) as process:

        def ask(method, **params):
            notice = method.startswith("notifications/")
            message = {"jsonrpc": "2.0", "method": method, "params": params} | ({} if notice else {"id": 1})
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()
            return None if notice else json.loads(process.stdout.readline())

        try:
            client = {"name": "test", "version": "1"}
            opening = ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            assert "recall" in opening["result"]["instructions"]
            ask("notifications/initialized")
            yield ask
            process.stdin.close()
            assert process.stdout.read() == b"" and process.wait(30) == 0
        finally:
            process.kill()


@pytest.fixture
def call(project):
    tools = {tool.name: tool for tool in memory_tools(str(project.root), project.notices.append)}
    return lambda name, **given: tools[name].call(given)


def test_the_server_speaks_only_protocol_and_survives_bad_calls(project):
    pytest.importorskip("mcp_types")
    project.store("Orders are stored in PostgreSQL")
    project.store("The spare key is under the Marmoset mat", privacy="local")
    project.write("memory/audit/00/" + "0" * 64 + ".jsonl", "damaged, so there is a warning to give\n")
    project.write("src/a.py", "")
    shutil.rmtree(project.folder / "state")

    with server(project, "src") as ask:

        def text(name, *, fails=False, **arguments):
            result = ask("tools/call", name=name, arguments=arguments)["result"]
            assert result["isError"] == fails
            return result["content"][0]["text"]

        listing = ask("tools/list")["result"]
        assert len(json.dumps(listing, separators=(",", ":")).encode()) <= 4096
        hints = {tool["name"]: tool["annotations"] for tool in listing["tools"]}
        assert [name for name, hint in hints.items() if hint.get("readOnlyHint")] == [
            "read",
            "recall",
            "why",
            "conflicts",
            "status",
        ]
        assert hints["remember"] == hints["compare"] == {"destructiveHint": False, "openWorldHint": False}
        assert "PostgreSQL" in text("read")
        project.store("Logs are kept for 30 days")
        assert "30 days" in text("recall", query="logs", topic=None)

        assert ask("no/such")["error"]["code"] == -32601
        assert "error" in ask("tools/call", name="remember", arguments={"text": "half \ud83d"})
        assert '"text"' in text("remember", content="x", fails=True) and '"text"' in text(
            "remember", text=" ", fails=True
        )
        text("resolve", fails=True)
        text("recall", query="spare key", include_local=True, fails=True)
        text("read", page=7, fails=True)
        assert "Marmoset" not in text("recall", query="spare key") + text("read")
        assert json.loads(text("status"))["claims"] == 2


def test_remember_compares_first_and_says_what_to_send_next(project, call):
    stored = project.store("Invoice emails are sent by the billing worker")
    text = "Invoice emails are sent with the billing worker's PDF attached"

    first = json.loads(call("remember", text=text))
    assert first["outcome"] == "compare" and first["related"][0]["id"] == stored and "compatible" in first["reason"]
    assert json.loads(call("remember", text=text, compatible=[stored])).keys() == {"outcome", "id"}


def test_tools_take_the_keys_of_their_commands(project, call):
    stored = project.store("Invoice emails are sent by the billing worker")
    text = "Invoice emails are sent with the billing worker's PDF attached"

    assert json.loads(call("remember", text=text, compare=False, dry_run=True))["outcome"] == "stored"
    assert len(project.texts()) == 1
    assert project.memory.show(json.loads(call("remember", text=text, compare=False, by="Codex"))["id"]).by == "Codex"
    assert "No claims are shown" in call("recall", query="invoice tax rounding rules", minimum_coverage="direct")
    replaced = call("remember", text="Invoices are posted on paper", supersedes=stored, by="A Person")
    assert json.loads(replaced)["outcome"] == "conflict"


def test_an_agent_can_open_a_conflict_and_never_close_one(project, call):
    ids = [project.store("Invoice emails are sent by the billing worker"), project.store("Builds run nightly")]
    assert "ask a person" in call("compare", ids=ids, contradicts=True)
    call("compare", ids=ids, compatible=True)
    assert "Builds run nightly" in call("conflicts")
    replaced = json.loads(call("remember", text="Builds run on every push", supersedes=ids[1]))
    assert replaced["outcome"] == "conflict" and "ask a person" in replaced["next"]
    with pytest.raises(ZerefError, match="two ids"):
        call("compare", ids=ids[:1], contradicts=True)


def test_why_gives_the_commit_that_explains_a_file_and_no_local_claim(project, call, tmp_path, monkeypatch):
    past = past_support.make(project, tmp_path, monkeypatch)
    citation = past.commit(past_support.CAPPED)
    project.store("The retrier uses the Marmoset account", privacy="local", evidence=["src/retry.py"])
    assert "zeref learn" in call("why", subject="src/retry.py")

    past.learn()
    answer = call("why", subject="src/retry.py")
    assert citation in answer and "Marmoset" not in answer
    assert citation not in call("why", subject="src/retry.py", max_tokens=40)


def test_a_server_started_anywhere_serves_the_project_that_holds_its_clone(project, tmp_path, monkeypatch):
    project.write(".zeref/scripts/zeref-validate.py", "")
    monkeypatch.setattr(bootstrap, "CLONE", str(project.root / ".zeref"))
    monkeypatch.chdir(tmp_path)
    assert served_place(None).folder == project.folder
    subprocess.run(["git", "init", "-q", "another"], check=True)
    monkeypatch.chdir("another")
    with pytest.raises(ZerefError, match="No memory"):
        served_place(None)
