#!/usr/bin/env python3
"""Drive the real Claude Code, Codex and Gemini clients against a scripted model on loopback. Linux and Node 20.

    tests/clients/run.py [--clients FOLDER] [SCENARIO ...]

It installs the clients from npm (into FOLDER, to keep them), then runs them with a scratch HOME, an empty environment
and a made-up key, in a network namespace that has only loopback where the system allows one.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from mock_model import MockModel, Reply

CHECKOUT = Path(__file__).resolve().parents[2]
ZEREF = CHECKOUT / "scripts" / "zeref"
PACKAGES = ("@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3", "@google/gemini-cli@0.72.0")
HOT, LESSON = "Invoices are numbered by the Quillon service", "A mutex around token refresh deadlocks on re-auth"
COLD = "The staging cluster is called Marmoset"
WRITES = {
    "claude": "Thumbnails are cached in Zanzibar",
    "codex": "Payroll exports use the Obelisk format",
    "gemini": "Feature flags live in Tamarind",
}
CODEX_SETTINGS = """
model = "gpt-5.5"
model_provider = "mock"
model_auto_compact_token_limit = 50000
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{ plugins = {plugins}, apps = false, daemon_auto_start = false }}
model_providers.mock = {{ name = 'mock', base_url = '{url}/v1', env_key = 'MOCK_KEY', wire_api = 'responses' }}
projects.'{project}'.trust_level = 'trusted'
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
CLAUDE = "@anthropic-ai/claude-code-linux-x64/claude"
CLAUDE_QUIET = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
WAIT = Reply(tool="exec_command", input={"cmd": "sleep 5", "yield_time_ms": 10_000})
"""Codex starts its first turn without waiting for MCP servers."""
failures = []


class Stage:
    """A project with a memory, under a folder with a space in its name, and a home for the clients."""

    def __init__(self, scratch, modules):
        self.scratch, self.modules = Path(tempfile.mkdtemp(dir=scratch)), modules
        self.home, self.project = self.scratch / "home", self.scratch / "My Projects" / "shop"
        for folder in (self.home / ".codex", self.home / ".gemini", self.project / "src"):
            folder.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "PATH": f"{Path(shutil.which('node')).parent}:/usr/bin:/bin"}
        (self.project / "src/auth.py").write_text("one\n")
        self.call("git", "init", "-q")
        self.zeref("init")
        self.zeref("remember", HOT)
        self.zeref("remember", COLD, "--kind", "note")
        self.zeref("remember", LESSON, "--kind", "lesson", "--evidence", "src/auth.py")

    def call(self, *command, cwd=".", **env):
        done = subprocess.run(
            command, cwd=self.project / cwd, env=self.env | env, input="", capture_output=True, text=True, timeout=240
        )
        if done.returncode:
            sys.exit(f"{command} exited {done.returncode}:\n{done.stdout[-1500:]}{done.stderr[-1500:]}")
        return done.stdout

    def zeref(self, *arguments):
        return self.call(ZEREF, *arguments)

    def talk(self, client, prompt, script, *options, **settings):
        """Run one client once. Returns the text of each request that the model got with tools on offer."""
        log = Path(tempfile.mkdtemp(dir=self.scratch), "requests.jsonl")
        with MockModel([*script, Reply(text="done")], log) as mock:
            getattr(self, client)(mock.url, prompt, *options, **settings)
        bodies = [json.loads(line)["body"] for line in log.read_text().splitlines()]
        return [json.dumps(body) for body in bodies if body.get("tools")]

    def claude(self, url, prompt, *options):
        program = self.modules / CLAUDE
        allowed = (
            "--permission-mode",
            "acceptEdits",
            "--allowedTools",
            "Bash,Read,Edit,mcp__zeref,mcp__plugin_zeref_zeref",
        )
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "made-up"} | dict.fromkeys(CLAUDE_QUIET, "1")
        self.call(program, "-p", prompt, *options, *allowed, **env)

    def codex(self, url, prompt, cwd=".", plugin=None):
        program = self.modules / ".bin/codex"
        settings = CODEX_SETTINGS.format(url=url, project=self.project, plugins=json.dumps(bool(plugin)))
        (self.home / ".codex/config.toml").write_text(settings)
        if plugin:
            self.call(program, "plugin", "marketplace", "add", plugin)
            self.call(program, "plugin", "add", "zeref@zeref")
        # The only hooks here are the ones under test, and no person is there to review them.
        options = ("-s", "workspace-write", "--dangerously-bypass-hook-trust")
        self.call(program, "exec", *options, prompt, cwd=cwd, MOCK_KEY="made-up")

    def gemini(self, url, prompt, *options):
        (self.home / ".gemini/settings.json").write_text(json.dumps(GEMINI_SETTINGS))
        env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "made-up", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        model = ("-m", "gemini-2.5-flash", "--approval-mode", "yolo")
        self.call(self.modules / ".bin/gemini", *model, *options, "-p", prompt, **env)


def expect(what, holds):
    print("ok  " if holds else "FAIL", what, flush=True)
    failures.extend([] if holds else [what])


def shell(client, command, **options):
    tool, key = {"claude": ("Bash", "command"), "codex": ("exec_command", "cmd")}.get(
        client, ("run_shell_command", "command")
    )
    return Reply(tool=tool, input={key: command}, **options)


def remember(client, text):
    if client == "codex":
        return Reply(tool="remember", namespace="mcp__zeref", input={"text": text})
    return Reply(tool="mcp__zeref__remember" if client == "claude" else "mcp_zeref_remember", input={"text": text})


def edit(client, path):
    change = {"file_path": str(path), "old_string": "one", "new_string": f"one\n{client}"}
    if client == "codex":
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n one\n+codex\n*** End Patch\n"
        return [Reply(tool="apply_patch", input=patch)]
    if client == "gemini":
        return [Reply(tool="replace", input=change | {"instruction": "Add a line"})]
    return [Reply(tool="Read", input={"file_path": str(path)}), Reply(tool="Edit", input=change)]


def relay(stage):
    """Each client in turn works on one project, and finds what those before it stored."""
    stage.zeref("trust", "--by", "Tester")
    for client in WRITES:
        stage.zeref("connect", client)
    for turn, (client, text) in enumerate(WRITES.items()):
        script = [WAIT] * (client == "codex") + [*edit(client, stage.project / "src/auth.py"), remember(client, text)]
        script += [shell(client, "echo ticked >> memory/CONFLICTS.md"), shell(client, "git init -q && ls missing")]
        requests = stage.talk(client, "What is the staging cluster called?", script)
        first, last = requests[0], requests[-1]
        expect(f"{client}: the instructions reach the model", "Before you finish, record lasting decisions" in first)
        expect(f"{client}: hot.md reaches the model", HOT in first)
        expect(f"{client}: a prompt brings its claim", COLD in first)
        expect(f"{client}: a file brings its dead end, once", last.count("holds this about src/auth.py") == 1)
        expect(f"{client}: a write through MCP lands", text in stage.zeref("list"))
        queue = (stage.project / "memory/CONFLICTS.md").read_text()
        expect(
            f"{client}: a write to CONFLICTS.md is turned back", "ask them to tick" in last and "ticked" not in queue
        )
        expect(f"{client}: one reminder at the end", "the only reminder" in last and len(requests) == len(script) + 2)
        log = (stage.project / "memory/patterns/activity.jsonl").read_text()
        expect(f"{client}: commands are logged after trust", f'"harness": "{client}"' in log)
        for earlier in list(WRITES)[:turn]:
            expect(f"{client}: sees what {earlier} stored", WRITES[earlier] in first)
    expect("no hook failed", not (stage.project / "memory/state/hook-failure.json").exists())


def compaction(stage):
    for client in WRITES:
        stage.zeref("connect", client)
    stage.talk("claude", "hello", [])
    stage.talk("claude", "/compact", [Reply(text="<summary>Nothing yet.</summary>")], "--continue")
    stage.zeref("remember", WRITES["claude"])
    last = stage.talk("claude", "go on", [], "--continue")[-1]
    pages = last.split("# Hot memory")[1:]  # The one from the compaction is older than the one from resuming.
    older = [page for page in pages if HOT in page[:400] and WRITES["claude"] not in page[:400]]
    expect("claude: hot.md is back after a compaction", "Nothing yet." in last and len(older) == 1)
    write = shell("codex", f"'{ZEREF}' remember '{WRITES['codex']}' >/dev/null", input_tokens=90_000)
    last = stage.talk("codex", "hello", [write])[-1]
    expect("codex: hot.md is back after a compaction", f"` {WRITES['codex']}" in last)
    stage.talk("gemini", "hello", [shell("gemini", "true")])
    last = stage.talk("gemini", "lorem ipsum " * 300, [shell("gemini", "true")], "--resume", "latest")[-1]
    expect("gemini: resuming is not taken for a compaction", last.count("# Hot memory") == 1)
    write = shell("gemini", f"'{ZEREF}' remember '{WRITES['gemini']}' >/dev/null", input_tokens=700_000)
    last = stage.talk("gemini", "go on", [write, shell("gemini", "true")], "--resume", "latest")[-1]
    expect("gemini: hot.md is back after a compaction", f"` {WRITES['gemini']}" in last)


def subfolder(stage):
    stage.zeref("connect", "codex")
    requests = stage.talk("codex", "hello", [WAIT, remember("codex", WRITES["codex"])], cwd="src")
    expect("codex: hooks and MCP work from a subfolder", HOT in requests[0] and WRITES["codex"] in stage.zeref("list"))


def plugins(stage):
    write = Reply(tool="mcp__plugin_zeref_zeref__remember", input={"text": WRITES["claude"]})
    first = stage.talk("claude", "hello", [write], "--plugin-dir", CHECKOUT)[0]
    expect("claude plugin: hot.md and the skill reach the model", HOT in first and "zeref:zeref" in first)
    expect("claude plugin: a write through MCP lands", WRITES["claude"] in stage.zeref("list"))
    clone = stage.scratch / "zeref"
    stage.call("git", "clone", "-q", CHECKOUT, clone)
    for command in (("marketplace", "add", clone), ("install", "zeref@zeref")):
        stage.call(stage.modules / CLAUDE, "plugin", *command, **dict.fromkeys(CLAUDE_QUIET, "1"))
    expect("claude plugin: it installs from a clone", HOT in stage.talk("claude", "hello", [])[0])
    first = stage.talk("codex", "hello", [], plugin=clone)[0]
    expect("codex plugin: hot.md and the skill reach the model", HOT in first and "zeref:zeref" in first)


def main():
    scenarios = {one.__name__: one for one in (relay, compaction, subfolder, plugins)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=", ".join(scenarios))
    parser.add_argument("--clients", type=Path, metavar="FOLDER")
    parser.add_argument("--prepared", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        clients = (given.clients or Path(scratch)).absolute()
        if not given.prepared:
            if not (clients / "node_modules").exists():
                subprocess.run(["npm", "install", "--prefix", clients, *PACKAGES], check=True)
            subprocess.run([ZEREF, "mcp", "--dir", scratch], input=b"", check=True)  # Installs the extra.
            isolated = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
            os.environ["PATH"] += ":/usr/sbin"
            if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
                print("No network namespace is available: the clients are held only by their settings.")
                isolated = []
            again = [sys.executable, __file__, "--prepared", "--clients", clients, *given.scenarios]
            return subprocess.run([*isolated, *again]).returncode
        for name in given.scenarios or scenarios:
            scenarios[name](Stage(scratch, clients / "node_modules"))
    print(f"{len(failures)} failed" if failures else "All hold.")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
