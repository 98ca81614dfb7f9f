"""Conversations written as each harness writes them."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME")
OUTPUT = "We decided that the toolword must never be used, because it is output."
REASONING = "We decided that the thoughtword must never be used, because it is reasoning."
INJECTED = "We decided that the injectedword must never be used, because a harness said so."


def timed(turns, day):
    """The time, whether the person speaks, and the text. The person begins, and the two sides alternate."""
    start = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=day)
    return [((start + timedelta(minutes=n)).isoformat(), n % 2 == 0, text) for n, text in enumerate(turns)]


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def claude(home, root, turns, edited=None, day=0, session=None):
    session = session or f"00000000-0000-4000-8000-{day:012}"
    records = [{"type": "queue-operation", "sessionId": session}]

    def add(at, role, content, **more):
        message = {"role": role, "content": content}
        records.append({"type": role, "message": message, "timestamp": at, "cwd": str(root), "sessionId": session})
        records[-1] |= more

    for at, by_person, text in timed(turns, day):
        if by_person:
            add(at, "user", INJECTED, isMeta=True)
            add(at, "user", INJECTED, isSidechain=True)
            add(at, "user", f"<system-reminder>\n{INJECTED}\n</system-reminder>\n{text}")
            records.append({"type": "attachment", "timestamp": at, "attachment": {"content": [INJECTED]}})
            continue
        add(at, "assistant", [{"type": "thinking", "thinking": REASONING}])
        if edited:
            add(at, "assistant", [{"type": "tool_use", "name": "Edit", "input": {"file_path": str(root / edited)}}])
            add(at, "user", [{"type": "tool_result", "content": OUTPUT}])
        add(at, "assistant", [{"type": "text", "text": text}])
    return write_lines(home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(root)) / f"{session}.jsonl", records)


def codex(home, root, turns, edited):
    items = []
    for at, by_person, text in timed(turns, 0):
        if by_person:
            added = [f"# AGENTS.md instructions for {root}\n\n{INJECTED}", f"<environment_context>\n{INJECTED}"]
            items += [(at, {"type": "message", "role": "developer", "content": [{"text": INJECTED}]})]
            items += [(at, {"type": "message", "role": "user", "content": [{"text": part} for part in added]})]
        else:
            patch = f"*** Begin Patch\n*** Update File: {edited}\n@@\n+one\n*** End Patch"
            items += [(at, {"type": "reasoning", "summary": [{"text": REASONING}]})]
            items += [(at, {"type": "custom_tool_call", "name": "apply_patch", "input": patch})]
            items += [(at, {"type": "custom_tool_call_output", "output": OUTPUT})]
        items += [(at, {"type": "message", "role": "user" if by_person else "assistant", "content": [{"text": text}]})]
    header = {"timestamp": items[0][0], "type": "session_meta", "payload": {"id": "c0de", "cwd": str(root)}}
    records = [{"timestamp": at, "type": "response_item", "payload": payload} for at, payload in items]
    return write_lines(home / f".codex/sessions/2026/03/01/rollout-{root.name}.jsonl", [header, *records])


def gemini(home, root, turns, edited):
    records = [{"sessionId": "9e31", "projectHash": "0" * 64, "kind": "main"}]
    for n, (at, by_person, text) in enumerate(timed(turns, 0)):
        message = {"id": str(n), "timestamp": at, "type": "user" if by_person else "gemini"}
        if by_person:
            records.append(
                message | {"content": [{"text": f"<hook_context>{INJECTED}</hook_context>"}, {"text": text}]}
            )
        else:
            call = {"name": "replace", "args": {"file_path": str(root / edited)}, "result": OUTPUT}
            records.append(message | {"content": "", "thoughts": [{"description": REASONING}]})
            records.append(message | {"content": text, "toolCalls": [call]})
            records.append(message | {"id": f"r{n}", "type": "user", "content": [{"functionResponse": OUTPUT}]})
        records.append({"$set": {"lastUpdated": at}})
    path = write_lines(home / ".gemini/tmp" / root.name / "chats/session-1.jsonl", records)
    (path.parent.parent / ".project_root").write_text(str(root), encoding="utf-8")
    return path


def copilot(home, root, turns, edited):
    events = [("2026-03-01T00:00:00Z", "session.start", {"sessionId": "c091", "context": {"cwd": str(root)}})]
    for at, by_person, text in timed(turns, 0):
        if by_person:
            events.append((at, "user.message", {"content": text, "transformedContent": f"{INJECTED} {text}"}))
            events.append((at, "system.message", {"content": INJECTED}))
        else:
            calls = [{"name": "edit", "arguments": {"path": str(root / edited)}}]
            events.append(
                (at, "assistant.message", {"content": text, "reasoningText": REASONING, "toolRequests": calls})
            )
            events.append((at, "tool.execution_complete", {"result": {"content": OUTPUT}}))
    records = [{"type": kind, "data": data, "timestamp": at} for at, kind, data in events]
    return write_lines(home / ".copilot/session-state" / root.name / "events.jsonl", records)


def opencode(home, root, turns, edited):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("""PRAGMA journal_mode = WAL;
            CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, time_updated);
            CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data);
            CREATE TABLE IF NOT EXISTS part (id INTEGER PRIMARY KEY, message_id, data);""")
        db.execute("INSERT INTO session VALUES (?, NULL, ?, 1)", [root.name, str(root)])
        for at, by_person, text in timed(turns, 0):
            role, moment = "user" if by_person else "assistant", datetime.fromisoformat(at).timestamp() * 1000
            row = [root.name + at, root.name, moment, moment, json.dumps({"role": role})]
            db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
            call = {"type": "tool", "tool": "edit", "state": {"input": {"filePath": edited}, "output": OUTPUT}}
            injected = {"type": "text", "text": INJECTED, "synthetic": True}
            parts = [injected] if by_person else [{"type": "reasoning", "text": REASONING}, call]
            for part in [*parts, {"type": "text", "text": text}]:
                db.execute("INSERT INTO part VALUES (NULL, ?, ?)", [row[0], json.dumps(part)])
    return path


def specstory(home, root, turns, edited):
    parts = ["<!-- Generated by SpecStory -->", "<!-- Claude Code Session 5bec (2026-03-01_00-00-00Z) -->"]
    for _, by_person, text in timed(turns, 0):
        if not by_person:
            parts += ["_**Agent (a-model) (sidechain)**_", INJECTED]
            parts += ["_**Agent (a-model)**_", f"<think><details>{REASONING}</details></think>"]
            parts += ["_**Agent (a-model)**_", f"Tool use: **Edit** `./{edited}`", "Result:", OUTPUT]
        parts += ["_**User**_" if by_person else "_**Agent (a-model)**_", text, "---"]
    path = root / ".specstory/history/2026-03-01-chat.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(parts), encoding="utf-8")
    return path


WRITERS = {
    "Claude Code": claude,
    "Codex": codex,
    "Gemini CLI": gemini,
    "Copilot CLI": copilot,
    "OpenCode": opencode,
    "SpecStory": specstory,
}
