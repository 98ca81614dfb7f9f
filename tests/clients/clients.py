"""Each client that can be installed: its package, how it is started against the scripted model, and its tools."""

import json
from collections.abc import Callable
from typing import NamedTuple

from mock_model import Reply

KEY = "made-up"
CLAUDE_MODEL = "claude-sonnet-4-5"
CLAUDE_QUIET = dict.fromkeys(
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"), "1"
)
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
KIMI_SETTINGS = """
default_model = "mock"
telemetry = false
providers.mock = {{ type = "anthropic", base_url = "{url}", api_key = "{key}" }}
models.mock = {{ provider = "mock", model = "{model}", max_context_size = 200000 }}
"""
HERMES_SETTINGS = """
model: {{provider: anthropic, default: {model}, base_url: "{url}/anthropic", context_length: 200000}}
agent: {{verify_on_stop: false}}
skills: {{creation_nudge_interval: 0}}
"""
"""Without Hermes's own reminders, which would add turns to the one that Zeref asks for."""
QUIET_SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
"""For Gemini CLI, and for Qwen Code, which descends from it."""


class Client(NamedTuple):
    name: str
    package: str
    """For npm, or with `==` for pip."""
    start: Callable[..., str]
    shell: Callable[[str], Reply]
    read: Callable[[str], Reply]
    edit: Callable[[str, str, str], Reply]
    remember: Callable[[str], Reply]
    lacks: tuple[str, ...] = ()
    """The steps of the story that Zeref does not do in this client."""


def tool(name, *keys, **fixed):
    """A function that makes a call to one tool from the values of `keys`."""
    return lambda *values: Reply(tool=name, input=dict(zip(keys, values, strict=True)) | fixed)


def per_user_settings(stage, name):
    """What `connect` prints for the user to paste: all that follows its first empty line."""
    notes = json.loads(stage.zeref("connect", name, "--json"))["notes"]
    return "\n".join(notes[notes.index("") :]) + "\n"


def claude_program(stage):
    """Called directly, because npm may skip the script that links it."""
    return next(stage.installed.glob("node_modules/@anthropic-ai/claude-code-linux-*/claude"))


def start_claude(stage, url, prompt, *options):
    allowed = (
        "--permission-mode",
        "acceptEdits",
        "--allowedTools",
        "Bash,Read,Edit,mcp__zeref,mcp__plugin_zeref_zeref",
    )
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY} | CLAUDE_QUIET
    return stage.call(claude_program(stage), "-p", prompt, *options, *allowed, **env)


def start_codex(stage, url, prompt, cwd=".", plugin=None, sandbox="workspace-write"):
    program = stage.program("codex")
    settings = CODEX_SETTINGS.format(url=url, project=stage.project, plugins=json.dumps(bool(plugin)))
    stage.write(stage.home / ".codex/config.toml", settings)
    if plugin:
        stage.call(program, "plugin", "marketplace", "add", plugin)
        stage.call(program, "plugin", "add", "zeref@zeref")
    # The only hooks here are the ones under test, and no person is there to review them.
    return stage.call(program, "exec", "-s", sandbox, "--dangerously-bypass-hook-trust", prompt, cwd=cwd, MOCK_KEY=KEY)


def start_gemini(stage, url, prompt, *options):
    auth = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    stage.write(stage.home / ".gemini/settings.json", QUIET_SETTINGS | auth)
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    model = ("-m", "gemini-2.5-flash", "--approval-mode", "yolo")
    return stage.call(stage.program("gemini"), *model, *options, "-p", prompt, **env)


def start_copilot(stage, url, prompt):
    stage.write(stage.home / ".copilot/config.json", {"trustedFolders": [str(stage.project)]})
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": CLAUDE_MODEL,
    }
    return stage.call(stage.program("copilot"), "--allow-all-tools", "--no-auto-update", "-p", prompt, **env)


def start_kimi(stage, url, prompt, **env):
    settings = KIMI_SETTINGS.format(url=url, key=KEY, model=CLAUDE_MODEL) + per_user_settings(stage, "kimi")
    stage.write(stage.home / ".kimi-code/config.toml", settings)
    # A project's server needs trust, which only a person at its terminal can give. The same entry serves per user.
    stage.write(stage.home / ".kimi-code/mcp.json", stage.read(".kimi-code/mcp.json"))
    return stage.call(stage.program("kimi"), "-p", prompt, **env)


def start_opencode(stage, url, prompt):
    provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": KEY}}}
    settings = {"provider": provider, "model": f"anthropic/{CLAUDE_MODEL}", "autoupdate": False, "share": "disabled"}
    stage.write(stage.home / ".config/opencode/opencode.json", settings)
    env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    return stage.call(stage.program("opencode"), "run", prompt, **env)


def start_qwen(stage, url, prompt):
    auth = {"security": {"auth": {"selectedType": "anthropic"}}}
    stage.write(stage.home / ".qwen/settings.json", QUIET_SETTINGS | auth)
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY, "ANTHROPIC_MODEL": CLAUDE_MODEL}
    return stage.call(stage.program("qwen"), "--approval-mode", "yolo", "-p", prompt, **env)


def start_pi(stage, url, prompt):
    provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": KEY, "models": [{"id": "mock"}]}
    stage.write(stage.home / ".pi/agent/models.json", {"providers": {"mock": provider}})
    return stage.call(stage.program("pi"), "--approve", "--model", "mock/mock", "-p", prompt, PI_OFFLINE="1")


def start_cline(stage, url, prompt):
    program = stage.program("cline")
    stage.write(stage.home / ".cline/data/settings/cline_mcp_settings.json", per_user_settings(stage, "cline"))
    stage.call(program, "auth", "-p", "openai-compatible", "-k", KEY, "-m", "mock", "-b", f"{url}/v1")
    return stage.call(program, "--act", "--auto-approve", "true", prompt, CLINE_SESSION_BACKEND_MODE="local")


def start_hermes(stage, url, prompt):
    settings = HERMES_SETTINGS.format(url=url, model=CLAUDE_MODEL) + per_user_settings(stage, "hermes")
    stage.write(stage.home / ".hermes/config.yaml", settings)
    program = stage.installed / "hermes/bin/hermes"
    return stage.call(program, "chat", "--accept-hooks", "--yolo", "-Q", "-q", prompt, ANTHROPIC_API_KEY=KEY)


def codex_patch(path, old, new):
    return Reply(
        tool="apply_patch", input=f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
    )


TABLE = (
    Client(
        "claude",
        "@anthropic-ai/claude-code@2.1.358",
        start_claude,
        shell=tool("Bash", "command"),
        read=tool("Read", "file_path"),
        edit=tool("Edit", "file_path", "old_string", "new_string"),
        remember=tool("mcp__zeref__remember", "text"),
    ),
    Client(
        "codex",
        "@openai/codex@0.177.3",
        start_codex,
        shell=tool("exec_command", "cmd", yield_time_ms=20_000),
        read=lambda path: Reply(tool="exec_command", input={"cmd": f"cat '{path}'"}),
        edit=codex_patch,
        remember=lambda text: Reply(tool="remember", namespace="mcp__zeref", input={"text": text}),
        lacks=("failure",),
    ),
    Client(
        "gemini",
        "@google/gemini-cli@0.72.0",
        start_gemini,
        shell=tool("run_shell_command", "command"),
        read=tool("read_file", "file_path"),
        edit=tool("replace", "file_path", "old_string", "new_string", instruction="Change a line"),
        remember=tool("mcp_zeref_remember", "text"),
    ),
    Client(
        "copilot",
        "@github/copilot@1.0.102",
        start_copilot,
        shell=tool("bash", "command", description="Run it"),
        read=tool("view", "path"),
        edit=tool("edit", "path", "old_str", "new_str"),
        remember=tool("zeref-remember", "text"),
    ),
    Client(
        "kimi",
        "@moonshot-ai/kimi-code@2.1.0",
        start_kimi,
        shell=tool("Bash", "command"),
        read=tool("Read", "path"),
        edit=tool("Edit", "path", "old_string", "new_string"),
        remember=tool("mcp__zeref__remember", "text"),
        lacks=("file",),
    ),
    Client(
        "opencode",
        "opencode-ai@1.19.5",
        start_opencode,
        shell=tool("bash", "command", description="Run it"),
        read=tool("read", "filePath"),
        edit=tool("edit", "filePath", "oldString", "newString"),
        remember=tool("zeref_remember", "text"),
        lacks=("reminder",),
    ),
    Client(
        "qwen",
        "@qwen-code/qwen-code@0.24.4",
        start_qwen,
        shell=tool("run_shell_command", "command", is_background=False),
        read=tool("read_file", "file_path"),
        edit=tool("edit", "file_path", "old_string", "new_string"),
        remember=tool("mcp__zeref__remember", "text"),
    ),
    Client(
        "pi",
        "@earendil-works/pi-coding-agent@1.10.0",
        start_pi,
        shell=tool("bash", "command"),
        read=tool("read", "path"),
        edit=lambda path, old, new: tool("edit", "path", "edits")(path, [{"oldText": old, "newText": new}]),
        remember=tool("mcp__zeref__remember", "text"),
        lacks=("reminder",),
    ),
    Client(
        "cline",
        "cline@3.0.76",
        start_cline,
        shell=lambda command: tool("run_commands", "commands")([command]),
        read=lambda path: tool("read_files", "files")([{"path": path}]),
        edit=tool("editor", "path", "old_text", "new_text"),
        remember=tool("zeref__remember", "text"),
        lacks=("reminder", "failure"),
    ),
    Client(
        "hermes",
        "hermes-agent[anthropic,mcp]==0.19.0",
        start_hermes,
        shell=tool("terminal", "command"),
        read=tool("read_file", "path"),
        edit=tool("patch", "path", "old_string", "new_string", mode="replace"),
        remember=tool("mcp__zeref__remember", "text"),
        lacks=("skill", "file"),
    ),
)
CLIENTS = {client.name: client for client in TABLE}
