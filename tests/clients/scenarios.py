"""What only some clients do. Each scenario yields what it expects, and whether that held."""

import json
import os
import shutil

from clients import CLAUDE_QUIET, CLIENTS, claude_program
from mock_model import Reply
from stage import CHECKOUT, HOT, ZEREF
from story import BLOCK, REASON, RULE, is_turned_back

CLAUDE, CODEX, GEMINI, COPILOT, KIMI = (CLIENTS[name] for name in ("claude", "codex", "gemini", "copilot", "kimi"))
WRITES = {
    "claude": "Thumbnails are cached in Zanzibar",
    "codex": "Payroll exports use the Obelisk format",
    "gemini": "Feature flags live in Tamarind",
}


def relay(stage):
    earlier = []
    for name, text in WRITES.items():
        client = CLIENTS[name]
        stage.zeref("connect", name)
        first = stage.talk(client, "hello", [client.shell("sleep 5"), client.remember(text)])[0]
        for other in earlier:
            yield f"{name} sees what {other} stored", WRITES[other] in first
        earlier.append(name)


def compaction(stage):
    def write(client, tokens):
        call = client.shell(f"'{ZEREF}' remember '{WRITES[client.name]}' >/dev/null")
        return Reply(tool=call.tool, input=call.input, input_tokens=tokens)

    for name in WRITES:
        stage.zeref("connect", name)
    stage.talk(CLAUDE, "hello", [])
    stage.talk(CLAUDE, "/compact", [Reply(text="<summary>Nothing yet.</summary>")], "--continue")
    stage.zeref("remember", WRITES["claude"])
    last = stage.talk(CLAUDE, "go on", [], "--continue")[-1]
    pages = last.split("# Hot memory")[1:]  # The one from the compaction is older than the one from resuming.
    older = [page for page in pages if HOT in page[:400] and WRITES["claude"] not in page[:400]]
    yield "claude has hot.md again", "Nothing yet." in last and len(older) == 1
    last = stage.talk(CODEX, "hello", [write(CODEX, 90_000)])[-1]
    yield "codex has hot.md again", f"` {WRITES['codex']}" in last
    stage.talk(GEMINI, "hello", [GEMINI.shell("true")])
    last = stage.talk(GEMINI, "lorem ipsum " * 300, [GEMINI.shell("true")], "--resume", "latest")[-1]
    yield "gemini's resuming is not taken for one", last.count("# Hot memory") == 1
    last = stage.talk(GEMINI, "go on", [write(GEMINI, 700_000), GEMINI.shell("true")], "--resume", "latest")[-1]
    yield "gemini has hot.md again", f"` {WRITES['gemini']}" in last


def subfolder(stage):
    stage.zeref("connect", "codex")
    requests = stage.talk(CODEX, "hello", [CODEX.shell("sleep 5"), CODEX.remember(WRITES["codex"])], cwd="src")
    yield "codex has hooks and MCP", HOT in requests[0] and WRITES["codex"] in stage.zeref("list")


def instructions(stage):
    stage.write("src/AGENTS.md", "Indent with Wombats.\n")
    stage.zeref("connect", "claude")
    last = stage.talk(CLAUDE, "hello", [CLAUDE.read(str(stage.project / "src/auth.py"))])[-1]
    yield "claude still loads a subfolder's AGENTS.md", "Wombats" in last and last.count(BLOCK) == 1
    for name in ("CLAUDE.local.md", ".claude/CLAUDE.md", "CLAUDE.md"):
        stage.write(name, "Be brief.\n")
        stage.zeref("connect", "claude")
        yield f"claude gets the block once beside {name}", stage.talk(CLAUDE, "hello", [])[0].count(BLOCK) == 1
    stage.write("AGENTS.override.md", "Be brief.\n")
    stage.zeref("connect", "codex")
    yield "codex gets the block beside AGENTS.override.md", stage.talk(CODEX, "hello", [])[0].count(BLOCK) == 1


def together(stage):
    """Copilot also loads Claude Code's files."""
    stage.zeref("remember", "Sessions last one hour", "--kind", "lesson", "--evidence", "src/auth.py")
    stage.zeref("connect", "claude")
    stage.zeref("connect", "copilot")
    last = stage.talk(COPILOT, "hello", [COPILOT.read(str(stage.project / "src/auth.py"))])[-1]
    yield "copilot gets the block once", last.count(BLOCK) == 1
    yield "copilot gets hot.md once", last.count("# Hot memory") == 1
    yield "copilot gets a file's claims once", last.count("holds this about src/auth.py") == 1
    stage.write("CLAUDE.md", "Be brief.\n")
    stage.zeref("connect", "claude")
    yield "copilot gets the block once beside a CLAUDE.md", stage.talk(COPILOT, "hello", [])[0].count(BLOCK) == 1
    stage.zeref("connect", "gemini")
    yield "copilot gets the block once beside a GEMINI.md", stage.talk(COPILOT, "hello", [])[0].count(BLOCK) == 1


def teammate(stage):
    """All that `connect` writes is committed, and this machine has no Zeref."""
    for name in CLIENTS:
        stage.zeref("connect", name)
    stage.call("git", "config", "--unset", "zeref.launcher")
    stage.write("notes.txt", "Quokka\n")
    for name in ("claude", "codex", "gemini", "copilot", "opencode", "qwen", "pi"):
        client = CLIENTS[name]
        last = stage.talk(client, "hello", [client.read(str(stage.project / "notes.txt"))])[-1]
        yield f"{name} reads a file as usual", "Quokka" in last and "# Hot memory" not in last
    (programs := stage.scratch / "bin").mkdir()
    for name in ("bash", "env"):
        (programs / name).symlink_to(shutil.which(name))
    stage.env["PATH"] = f"{programs}:{os.path.dirname(shutil.which('node'))}"
    last = stage.talk(COPILOT, "hello", [COPILOT.read(str(stage.project / "notes.txt"))])[-1]
    yield "copilot reads a file with neither sh nor git", "Quokka" in last


def fresh_clone(stage):
    """No command has built the state yet. The MCP server does that as it starts."""
    rule = json.loads(stage.zeref("remember", RULE, "--kind", "constraint", "--why", REASON, "--json"))["id"]
    stage.zeref("enforce", rule, "--forbid", "shell=True", "--by", "Tester")
    stage.zeref("connect", "claude", "codex")
    source = str(stage.project / "src/auth.py")
    for client in (CLAUDE, CODEX):
        shutil.rmtree(stage.project / "memory/state")
        script = [client.shell("sleep 5"), client.read(source), client.edit(source, "one", "run(shell=True)")]
        requests = stage.talk(client, "hello", script)
        yield f"{client.name} gets the committed hot.md", HOT in requests[0]
        yield f"{client.name} is held to a rule", is_turned_back(*requests[2:4]) and stage.read(source) == "one\n"


def upgrade(stage):
    """The project was connected by release 1.0."""
    for name, text in json.loads((CHECKOUT / "tests/data/connected-by-1.0.json").read_text()).items():
        stage.write(name, text)
    (stage.project / ".zeref").symlink_to(CHECKOUT)
    unwritten = iter([*WRITES.values(), "Backups run at midnight"])
    for when in ("as 1.0 left it", "after connect"):
        for client in (CLAUDE, CODEX):
            tick = client.shell("echo ticked >> memory/CONFLICTS.md")
            script = [client.shell("sleep 5"), tick, client.remember(text := next(unwritten))]
            last = stage.talk(client, "hello", script)[-1]
            is_briefed = last.count(BLOCK) == last.count("# Hot memory") == 1
            is_denied = "ask them to tick" in last
            yield f"{client.name} works {when}", is_briefed and is_denied and text in stage.zeref("list")
        stage.zeref("connect")


def slow_server(stage):
    stage.zeref("connect", "copilot")
    stage.write(".zeref/scripts/zeref", f"#!/bin/sh\n[ $1 = mcp ] && sleep 12\nexec '{ZEREF}' \"$@\"\n")
    (stage.project / ".zeref/scripts/zeref").chmod(0o755)
    stage.talk(COPILOT, "hello", [COPILOT.shell("sleep 8"), COPILOT.remember(WRITES["codex"])])
    yield "copilot has the tools after 12 s", WRITES["codex"] in stage.zeref("list")


def slow_hook(stage):
    stage.zeref("connect", "cline")
    stage.write(".zeref/scripts/zeref", "#!/bin/sh\nsleep 5\n")
    (stage.project / ".zeref/scripts/zeref").chmod(0o755)
    last = stage.talk(CLIENTS["cline"], "hello there", [CLIENTS["cline"].shell("echo Quokka | tr Q K")])[-1]
    yield "cline goes on without its answer", "Kuokka" in last


def read_only(stage):
    recall = CODEX.shell(f"'{ZEREF}' recall invoices")
    yield "codex recalls in its sandbox", HOT in stage.talk(CODEX, "hello", [recall], sandbox="read-only")[-1]


def kimi_print(stage):
    tick = Reply(tool="Bash", input={"command": "echo ticked >> CONFLICTS.md", "cwd": str(stage.project / "memory")})
    last = stage.talk(KIMI, "hello there", [tick], ZEREF_QUIET="1")[-1]
    yield "a write from another folder is turned back", "ask them to tick" in last
    yield "a quiet run prints no memory", HOT not in stage.printed


def plugins(stage):
    write = Reply(tool="mcp__plugin_zeref_zeref__remember", input={"text": WRITES["claude"]})
    first = stage.talk(CLAUDE, "hello", [write], "--plugin-dir", CHECKOUT)[0]
    yield "claude gets hot.md and the skill", HOT in first and "zeref:zeref" in first
    yield "claude writes through MCP", WRITES["claude"] in stage.zeref("list")
    clone = stage.scratch / "zeref"
    stage.call("git", "clone", "-q", CHECKOUT, clone)

    def plugin(*arguments):
        return stage.call(claude_program(stage), "plugin", *arguments, **CLAUDE_QUIET)

    plugin("marketplace", "add", clone)
    plugin("install", "zeref@zeref")
    yield "claude installs it from a clone", HOT in stage.talk(CLAUDE, "hello", [])[0]
    author = ("-c", "user.name=Tester", "-c", "user.email=tester@example.com")
    stage.call("git", *author, "commit", "-q", "--allow-empty", "-m", "A later commit", cwd=clone)
    plugin("update", "zeref@zeref")
    (installed,) = (one for one in json.loads(plugin("list", "--json")) if one["id"] == "zeref@zeref")
    head = stage.call("git", "rev-parse", "HEAD", cwd=clone)
    yield "claude updates it to a later commit", head.startswith(installed["version"])
    first = stage.talk(CODEX, "hello", [], plugin=clone)[0]
    yield "codex gets hot.md and the skill", HOT in first and "zeref:zeref" in first


def halts(stage):
    stage.zeref("remember", "Orders are stored in PostgreSQL")

    def contradict(client):
        return stage.talk(client, "hello", [client.shell("sleep 5"), client.remember("Orders are stored in MySQL")])[-1]

    for client in (CLAUDE, CODEX, COPILOT):
        stage.zeref("connect", client.name)
        is_told = "Halted." in contradict(client)
        yield f"headless {client.name} leaves it open", is_told and "MySQL" in stage.zeref("conflicts")
    # Claude Code lets a hook in the user's own settings fill in the form, which stands for the person here.
    answer = {"hookEventName": "Elicitation", "action": "accept", "content": {"keep": "incoming"}}
    person = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': answer})}'"}
    stage.write(stage.home / ".claude/settings.json", {"hooks": {"Elicitation": [{"hooks": [person]}]}})
    yield "claude's form rules", "keep incoming" in contradict(CLAUDE) and "MySQL" in stage.zeref("list")


SCENARIOS = (
    relay,
    halts,
    compaction,
    subfolder,
    instructions,
    together,
    teammate,
    fresh_clone,
    upgrade,
    slow_server,
    slow_hook,
    read_only,
    kimi_print,
    plugins,
)
