"""What a harness sent to a hook, in one shape. A field that is missing or of the wrong type counts as empty."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from zeref.model.claims import Json


_SPELLINGS = {
    "file_path": ("path", "notebook_path", "absolute_path", "target_file", "filePath"),
    "old_string": ("oldString", "old_str", "oldStr", "oldText", "old_text", "before"),
    "new_string": ("newString", "new_str", "newStr", "newText", "new_text", "after", "new_source"),
    "content": ("file_text", "contents", "text", "code"),
    "replace_all": ("replaceAll", "allow_multiple"),
    "edits": ("replacements",),
    "patch": ("patchText", "input"),
    "command": ("cmd", "command_line"),
    "cwd": ("workdir", "dir_path", "directory", "working_directory"),
}
"""Claude Code's name for each argument of a tool, and the names that other harnesses give it."""
_USUAL_NAMES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
_PATCHED = r"(?m)^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): *|(?:\+\+\+ b|--- a)/)([^\t\r\n]+)"


class Event(SimpleNamespace):
    name: str
    """The harness's own word for it."""
    moment: str | None
    session: str
    agent: str
    """A subagent, which has a context of its own."""
    transcript: str
    cwd: str
    source: str
    prompt: str
    """Without the output of earlier hooks, which Gemini puts in front of it."""
    role: str | None
    """What the tool does: `shell`, `read` or `edit`."""
    arguments: Json
    """The tool's input, under the names in `_SPELLINGS`. Each item of `edits` is renamed too."""
    command: str
    """In POSIX syntax, whichever shell runs it."""
    paths: list[str]
    error: str | None
    """What a failed tool said."""
    repeated: bool
    """The harness is going on because of an earlier stop hook."""
    interrupted: bool
    """The turn ended because the user cancelled it, or on an error."""


def working_folder(payload: Json) -> str:
    roots = [*_items(payload, "workspace_roots"), *_items(payload, "workspacePaths")]
    folders = (payload.get("cwd"), payload.get("working_dir"), *roots)
    return next((folder for folder in folders if isinstance(folder, str) and os.path.isdir(folder)), os.getcwd())


def event_name(payload: Json, hooks: Json) -> str:
    name = _text(payload, "hook_event_name", "hookEventName", "agent_action_name", "event")
    return str(hooks.get("aliases", {}).get(name, name))


def understand(payload: Json, hooks: Json) -> Event:
    name = event_name(payload, hooks)
    moment = hooks.get("events", {}).get(name)
    # Windsurf names no tool: it has an event for each kind.
    role = hooks.get("tools", {}).get(_text(payload, "tool_name", "toolName") or name)
    arguments, cwd = _arguments(payload, role), working_folder(payload)
    is_shell = role in ("shell", "powershell", "system-shell")
    return Event(
        name=name,
        moment=moment,
        session=_text(
            payload, "conversation_id", "conversationId", "session_id", "sessionId", "trajectory_id", "transcript_path"
        ),
        agent=_text(payload, "agent_id"),
        transcript=_text(payload, "transcript_path"),
        cwd=cwd,
        source=_text(payload, "source"),
        prompt=_text(payload, "prompt").rpartition("</hook_context>")[2] or _text(payload.get("extra"), "user_message"),
        role="shell" if is_shell else role,
        arguments=arguments,
        command=_command(arguments, role) if is_shell else "",
        paths=[] if is_shell else [os.path.join(cwd, path) for path in _paths(arguments)],
        error=_error(payload, hooks, moment),
        repeated=any(payload.get(key) for key in ("stop_hook_active", "stopHookActive", "loop_count")),
        interrupted=_text(payload, "status") in ("aborted", "error"),
    )


def patched(patch: str) -> list[str]:
    """The files that a patch names, in Codex's format or git's."""
    return [name.strip() for name in re.findall(_PATCHED, patch)] if "\n" in patch else []


def _arguments(payload: Json, role: str | None) -> Json:
    given = next((payload[key] for key in ("tool_input", "toolInput", "tool_info") if key in payload), None)
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    arguments = _renamed({"command": given} if isinstance(given, str) else given)
    if "edits" in arguments:
        arguments["edits"] = [_renamed(edit) for edit in _items(arguments, "edits")]
    if role == "edit" and patched(_text(arguments, "command")):
        arguments["patch"] = arguments["command"]
    return arguments


def _renamed(given: Any) -> Json:
    if not isinstance(given, dict):
        return {}
    return {_USUAL_NAMES[key]: value for key, value in given.items() if key in _USUAL_NAMES} | given


def _paths(arguments: Json) -> list[str]:
    """One call may name several files: in a list of files or of edits, or in a patch."""
    entries = [arguments, *_items(arguments, "edits"), *_items(arguments, "files"), *_items(arguments, "paths")]
    entries = [{"file_path": entry} if isinstance(entry, str) else _renamed(entry) for entry in entries]
    paths = [*(_text(entry, "file_path") for entry in entries), *patched(_text(arguments, "patch"))]
    return [path for path in dict.fromkeys(paths) if path]


def _command(arguments: Json, role: str | None) -> str:
    """Cline sends several command lines at once, each of which starts in the working folder."""
    if lines := _items(arguments, "commands"):
        calls = [{"command": line} if isinstance(line, str) else _renamed(line) for line in lines]
        return "\n".join(f"(\n{_command_line(call, role)}\n)" for call in calls)
    return _command_line(arguments, role)


def _command_line(arguments: Json, role: str | None) -> str:
    if words := _items(arguments, "command"):
        command = _joined(words)
    else:
        command = _text(arguments, "command")
        if role == "powershell" or (role == "system-shell" and os.name == "nt"):
            from zeref.harness.hooks.powershell import as_posix

            command = as_posix(command)
        if words := _items(arguments, "args"):
            command += " " + _joined(words)
    folder = _text(arguments, "cwd")
    return f"cd {_joined([folder])}\n{command}" if folder else command


def _joined(words: list[Any]) -> str:
    import shlex

    return shlex.join(map(str, words))


def _error(payload: Json, hooks: Json, moment: str | None) -> str | None:
    """Some harnesses have no event for a failure, and say it only in the text of the result."""
    response = payload.get("tool_response", payload.get("tool_result"))
    extra = payload.get("extra")  # Hermes keeps the outcome there.
    if message := _text(extra, "error_message"):
        return message
    result = _text(response, "llmContent", "text_result_for_llm") or _text(payload, "tool_response")
    result = result or _text(extra, "result")
    says_failure = "failure" in hooks and hooks["failure"] in result
    says_success = "success" in hooks and hooks["success"] in result
    if moment == "failed" or (says_failure and not says_success):
        return _text(payload, "error", "error_message") or _text(response, "returnDisplay") or result
    return None


def _items(source: Json, key: str) -> list[Any]:
    value = source.get(key)
    return value if isinstance(value, list) else []


def _text(source: Any, *keys: str) -> str:
    """The first of some fields that holds text, or a list of parts that do."""
    for value in map(source.get, keys) if isinstance(source, dict) else ():
        if isinstance(value, list):
            value = " ".join(part if isinstance(part, str) else _text(part, "text") for part in value)
        if value and isinstance(value, str):
            return value.replace("\0", " ").encode(errors="replace").decode()
    return ""
