#!/usr/bin/env python3
"""A scripted stand-in model for the clients in clients.py.

Listens on 127.0.0.1 only, needs only the standard library, accepts any API key
and never records headers. The request path picks the wire format:

    /v1/messages                           Anthropic Messages (Claude Code and most others)
    /v1/responses                          OpenAI Responses   (Codex CLI)
    /v1/chat/completions                   OpenAI Chat        (Cline)
    /v1beta/models/M:streamGenerateContent Gemini             (Gemini CLI)

From a shell (the first line printed is the base URL; stop it by process id):

    python mock_model.py --script script.json --log requests.jsonl [--port N]

From a test:

    with MockModel([Reply(text="done")], Path("requests.jsonl")) as mock:
        run_client(base_url=mock.url)  # Codex wants mock.url + "/v1"

A script is a JSON list whose objects have the fields of `Reply`:

    [{"tool": "Bash", "input": {"command": "echo hi"}}, {"text": "done"}]

Each model request that offers tools takes the next reply. Requests with no tools
(titles, routing, some summaries) and those after the end of the script get the
text "ok". Each POST adds one line to the log:
{"path": ..., "step": index of the reply used or null, "body": ...}.

The mock does not validate histories: a request it accepts may still be refused by
a real API. The clients' settings are in clients.py, beside this file.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import threading
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """One model turn: a call to `tool` when that is set, otherwise `text`."""

    text: str = "ok"
    tool: str | None = None
    input: Json | str = field(default_factory=dict)  # a string: Codex free-form tools only
    namespace: str | None = None  # Codex MCP tools only, e.g. "mcp__zeref"
    input_tokens: int = 10  # reported usage; raise it to provoke auto-compaction


def _new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:16]}"


def anthropic_message(reply: Reply, model: str) -> Json:
    """Build a whole Messages API response."""
    block: Json = {"type": "text", "text": reply.text}
    if reply.tool:
        block = {"type": "tool_use", "id": _new_id("toolu"), "name": reply.tool}
        block["input"] = reply.input
    return {
        "id": _new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [block],
        "stop_reason": "tool_use" if reply.tool else "end_turn",
        "usage": {"input_tokens": reply.input_tokens, "output_tokens": 1},
    }


def anthropic_events(reply: Reply, model: str) -> list[Json]:
    """Build the same response as a stream of events."""
    message = anthropic_message(reply, model)
    if reply.tool:
        empty = {**message["content"][0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.input)}
    else:
        empty = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply.text}
    ending = {"stop_reason": message["stop_reason"]}
    return [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]


def openai_events(reply: Reply) -> list[Json]:
    """Build a Responses API stream."""
    item: Json
    if reply.tool:
        item = {"call_id": _new_id("call"), "name": reply.tool}
        if isinstance(reply.input, str):
            item |= {"type": "custom_tool_call", "input": reply.input}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(reply.input)}
        if reply.namespace:
            item["namespace"] = reply.namespace
    else:
        item = {"type": "message", "id": _new_id("msg"), "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": reply.text}]
    used = reply.input_tokens
    usage = {"input_tokens": used, "output_tokens": 1, "total_tokens": used + 1}
    response = {"id": _new_id("resp")}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def chat_events(reply: Reply) -> list[Json]:
    """Build a Chat Completions stream."""
    delta: Json = {"role": "assistant", "content": reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": json.dumps(reply.input)}
        call = {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if reply.tool else "stop"}
    usage = {"prompt_tokens": reply.input_tokens, "completion_tokens": 1, "total_tokens": reply.input_tokens + 1}
    return [{"id": _new_id("chat"), "object": "chat.completion.chunk", "choices": [choice], "usage": usage}]


def gemini_response(reply: Reply) -> Json:
    """Build a Gemini response, which also serves as a one-chunk stream."""
    part: Json = {"text": reply.text}
    if reply.tool:
        part = {"functionCall": {"name": reply.tool, "args": reply.input}}
    used = reply.input_tokens
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": used, "totalTokenCount": used + 1},
    }


def offers_tools(body: Json) -> bool:
    """Say whether a request offers tools. Codex lists them in `input` for newer models."""
    items = body.get("input")
    holders = [body, *items] if isinstance(items, list) else [body]
    return any(isinstance(holder, dict) and holder.get("tools") for holder in holders)


class MockModel(ThreadingHTTPServer):
    """The server. As a context manager it serves from a background thread."""

    def __init__(self, script: Sequence[Reply], log: Path, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._steps = iter(enumerate(script))
        self._log = log
        self._lock = threading.Lock()

    def __enter__(self) -> MockModel:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc: object) -> None:
        self.shutdown()
        self.server_close()

    def take(self, path: str, body: Json) -> Reply:
        """Record one request and choose the reply to it."""
        scripted = path.endswith(("/messages", "/responses", "/completions", "Content")) and offers_tools(body)
        fallback = (None, Reply())
        with self._lock, self._log.open("a", encoding="utf-8") as log:
            step, reply = next(self._steps, fallback) if scripted else fallback
            log.write(json.dumps({"path": path, "step": step, "body": body}) + "\n")
        return reply


class _Handler(BaseHTTPRequestHandler):
    server: MockModel

    def log_message(self, format: str, *args: Any) -> None:
        """Keep stderr quiet; the JSONL file is the record."""

    def do_GET(self) -> None:
        self._error(404, "the mock answers POST only")

    def do_POST(self) -> None:
        path = self.path.partition("?")[0]
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", "0"))))
        except ValueError:
            body = None
        if not isinstance(body, dict):
            self._error(400, "the body must be an uncompressed JSON object")
            return
        reply = self.server.take(path, body)
        model = str(body.get("model", "mock"))
        if path.endswith("/messages") and body.get("stream"):
            self._stream(anthropic_events(reply, model))
        elif path.endswith("/messages"):
            self._json(anthropic_message(reply, model))
        elif path.endswith("/responses"):
            self._stream(openai_events(reply))
        elif path.endswith("/completions"):
            self._stream(chat_events(reply))
        elif path.endswith(":streamGenerateContent"):
            self._stream([gemini_response(reply)])
        elif path.endswith(":generateContent"):
            self._json(gemini_response(reply))
        elif path.endswith("/count_tokens"):
            self._json({"input_tokens": reply.input_tokens})
        elif path.endswith(":countTokens"):
            self._json({"totalTokens": reply.input_tokens})
        else:
            self._error(404, f"no such route: {path}")

    def _stream(self, events: list[Json]) -> None:
        frames = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
        self._send(200, "text/event-stream", "".join(frames))

    def _json(self, value: Json) -> None:
        self._send(200, "application/json", json.dumps(value))

    def _error(self, status: int, message: str) -> None:
        self._send(status, "application/json", json.dumps({"error": {"message": message}}))

    def _send(self, status: int, content_type: str, text: str) -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def main() -> None:
    """Serve until interrupted."""
    parser = argparse.ArgumentParser(description="Scripted loopback model server.")
    parser.add_argument("--script", type=Path, help="JSON list of replies")
    parser.add_argument("--log", type=Path, required=True, help="JSONL file to append to")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    args = parser.parse_args()
    try:
        steps = json.loads(args.script.read_text(encoding="utf-8")) if args.script else []
        script = [Reply(**step) for step in steps]
    except (OSError, TypeError, ValueError) as error:
        parser.error(f"cannot use the script: {error}")
    with MockModel(script, args.log, args.port) as mock, contextlib.suppress(KeyboardInterrupt):
        print(mock.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
