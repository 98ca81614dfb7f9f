"""Reading a caller's conversation, in the shape of any provider, as turns."""

import json
from dataclasses import dataclass, field
from typing import Any

from zeref.context.engine.log import digest, to_json
from zeref.model.claims import Json
from zeref.model.errors import InputError

TEXTS = ("text", "input_text", "output_text")
_MEDIA = ("image", "document", "image_url", "file", "input_image", "input_file", "input_audio")
_SCREENSHOT = "computer_screenshot"
_THINKING = ("thinking", "redacted_thinking", "reasoning")


@dataclass
class Turn:
    """A user's message, or a reply together with the results of its calls. Both stay as the provider wrote them."""

    role: str
    messages: list[Json]
    results: list[Json] = field(default_factory=list)
    digest: str = ""
    orphaned: bool = False
    """Whether it stands for results whose calls are gone, which no provider takes."""

    @property
    def parts(self) -> list[Json]:
        return [part for one in self.messages for part in (one, *blocks(one), *(one.get("tool_calls") or ()))]

    @property
    def thinks(self) -> bool:
        return any(part.get("type") in _THINKING for part in self.parts)

    @property
    def text(self) -> str:
        return "\n".join(filter(None, map(text_of, self.messages)))

    def call(self, result: Json) -> tuple[str, Any]:
        """The name and arguments of the call that a result answers."""
        wanted = result.get("tool_use_id") or result.get("tool_call_id") or result.get("call_id")
        part = next((part for part in self.parts if wanted in (part.get("id"), part.get("call_id"))), {})
        call = part.get("function") or part.get("custom") or part
        return str(call.get("name") or call.get("type") or "tool"), call.get("arguments", call.get("input"))


def read(messages: object) -> tuple[list[Json], list[Turn]]:
    """The leading system messages, and the turns. Cache marks are left out: callers move them on every request."""
    plain = json.loads(to_json(messages))
    if not isinstance(plain, list) or not all(isinstance(message, dict) for message in plain):
        raise InputError("The messages must be a list of objects.", "Pass what you would send to the provider.")
    system: list[Json] = []
    turns: list[Turn] = []
    for message in plain:
        role, last = message.get("role"), turns[-1] if turns and turns[-1].role == "assistant" else None
        if role in ("system", "developer") and not turns:
            system.append(message)
            continue
        for block in blocks(message):
            block.pop("cache_control", None)
        results = [block for block in blocks(message) if block.get("type") == "tool_result"]
        if role in ("tool", "function") or (not role and str(message.get("type")).endswith(("_output", "_response"))):
            results, message = [message], {}
        elif results:
            rest = [block for block in blocks(message) if block.get("type") != "tool_result"]
            message = message | {"content": rest} if rest else {}
        if results and last:
            last.results += results
        elif results:
            turns.append(Turn("user", [{"role": "user", "content": "\n".join(map(output_of, results))}], orphaned=True))
        if message and role not in (None, "assistant"):
            turns.append(Turn("user", [message]))
        elif message and last and not last.results:
            last.messages.append(message)
        elif message:
            turns.append(Turn("assistant", [message]))
    for before, turn in zip([Turn("", []), *turns], turns, strict=False):
        turn.digest = digest([before.digest, [one | {"content": blocks(one)} for one in turn.messages], turn.results])
    return system, turns


def body_key(message: Json) -> str:
    return "output" if "output" in message else "content"


def blocks(message: Json) -> list[Json]:
    body = message.get(body_key(message))
    if isinstance(body, str):
        return [{"type": "text", "text": body}]
    return [block for block in body if isinstance(block, dict)] if isinstance(body, list) else []


def text_of(message: Json) -> str:
    return "\n".join(str(block.get("text", "")) for block in blocks(message) if block.get("type") in TEXTS)


def output_of(result: Json) -> str:
    """All of a tool's result but its media. A block of another kind, such as a search result, is written as JSON."""
    if isinstance(result.get("content"), dict):
        return to_json(result["content"])
    parts = [text_of(result)]
    for block in blocks(result):
        if "stdout" in block:
            parts += [str(block["stdout"]), str(block.get("stderr", "")), to_json(block.get("outcome"))]
        elif block.get("type") not in (*TEXTS, *_MEDIA):
            parts.append(to_json(block))
    return "\n".join(filter(None, parts))


def media_of(message: Json) -> list[Json]:
    if isinstance(shot := message.get("output"), dict) and shot.get("type") == _SCREENSHOT:
        return [shot | {"type": "input_image"}]
    return [block for block in blocks(message) if block.get("type") in _MEDIA]


def attached_to(message: Json) -> list[Json]:
    """All of a user's message but its text."""
    return [block for block in blocks(message) if block.get("type") not in TEXTS]
