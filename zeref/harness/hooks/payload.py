"""What a harness sent to a hook, in one shape. A field that is missing or of the wrong type counts as empty."""

import json
import os
import re
import shlex
from contextlib import suppress
from typing import Any, NamedTuple

from zeref.model.claims import Json

_PATH_KEYS = ("file_path", "path", "notebook_path", "absolute_path", "target_file", "filePath")
_PATCH_KEYS = ("command", "patch", "input")
_PATCHED = r"(?m)^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): *|(?:\+\+\+ b|--- a)/)([^\t\r\n]+)"


class Event(NamedTuple):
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
    command: str
    paths: list[str]
    error: str | None
    """What a failed tool said."""
    repeated: bool
    """The harness is going on because of an earlier stop hook."""


def working_folder(payload: Json) -> str:
    roots = payload.get("workspace_roots")
    folders = (payload.get("cwd"), *(roots if isinstance(roots, list) else ()))
    return next((folder for folder in folders if isinstance(folder, str) and os.path.isdir(folder)), os.getcwd())


def understand(payload: Json, hooks: Json) -> Event:
    name = _text(payload, "hook_event_name", "hookEventName")
    name = hooks.get("aliases", {}).get(name, name)
    moment = hooks.get("events", {}).get(name)
    role = hooks.get("tools", {}).get(_text(payload, "tool_name", "toolName"))
    given, cwd, extra = _arguments(payload), working_folder(payload), payload.get("extra")
    paths = [_text(given, *_PATH_KEYS), *(patched(_text(given, *_PATCH_KEYS)) if role == "edit" else ())]
    result = _text(payload.get("tool_response"), "llmContent") or _text(payload, "tool_response")
    shown = _text(payload, "error", "error_message") or _text(payload.get("tool_response"), "returnDisplay") or result
    return Event(
        name=name,
        moment=moment,
        session=_text(payload, "conversation_id", "session_id", "sessionId", "transcript_path"),
        agent=_text(payload, "agent_id"),
        transcript=_text(payload, "transcript_path"),
        cwd=cwd,
        source=_text(payload, "source"),
        prompt=_text(payload, "prompt").rpartition("</hook_context>")[2] or _text(extra, "user_message"),
        role=role,
        command=_command(given) if role == "shell" else "",
        paths=[os.path.join(cwd, path) for path in paths if path],
        error=shown if moment == "failed" or ("failure" in hooks and hooks["failure"] in result) else None,
        repeated=any(payload.get(key) for key in ("stop_hook_active", "stopHookActive", "loop_count")),
    )


def patched(patch: str) -> list[str]:
    """The files that a patch names, in Codex's format or git's."""
    return [name.strip() for name in re.findall(_PATCHED, patch)] if "\n" in patch else []


def _arguments(payload: Json) -> Any:
    given = payload.get("tool_input", payload.get("toolInput"))
    if isinstance(given, str):
        with suppress(ValueError):
            return json.loads(given)
        return {"command": given}
    return given


def _command(given: Any) -> str:
    words = given.get("command") if isinstance(given, dict) else None
    command = shlex.join(map(str, words)) if isinstance(words, list) else _text(given, "command", "cmd")
    folder = _text(given, "workdir", "dir_path", "directory")
    return f"cd {shlex.quote(folder)}\n{command}" if folder else command


def _text(source: Any, *keys: str) -> str:
    """The first of some fields that holds text, or a list of parts that do."""
    for value in map(source.get, keys) if isinstance(source, dict) else ():
        if isinstance(value, list):
            value = " ".join(part if isinstance(part, str) else _text(part, "text") for part in value)
        if value and isinstance(value, str):
            return value.replace("\0", " ").encode(errors="replace").decode()
    return ""
