"""A window as the messages of one provider. They begin and end on the user's side, and every call has its result."""

import json
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from zeref.context.engine.transcript import Turn, attached_to, blocks, body_key, media_of, output_of
from zeref.context.engine.window import Entry, Window
from zeref.model.claims import Json

FORMATS = ("anthropic", "openai", "responses", "chat", "text")


def render(window: Window, fmt: str, turns: Mapping[str, Turn]) -> Any:
    """`turns` has what the log does not hold, such as images and thinking, in this same format."""
    messages: list[Json] = []
    noted = not window.left_out
    for _, group in groupby(window.entries, lambda entry: entry.step):
        entries = list(group)
        first, turn = entries[0], turns.get(entries[0].event.turn)
        if not noted and first.live:
            messages.append(_user(_left_out(window), fmt))
            noted = True
        if not first.live or first.event.kind not in ("assistant", "tool"):
            messages += [_user(entry.quoted(), fmt, _media(entry, turn)) | _name(entry, turn) for entry in entries]
        else:
            messages += _native(entries, turn, fmt) if turn and first.event.native else _reply(entries, fmt)
    if not noted:
        messages.append(_user(_left_out(window), fmt))
    if not messages or messages[0].get("role") != "user":
        messages.insert(0, _user("Begin.", fmt))
    if messages[-1].get("role") == "assistant":
        messages.append(_user("Continue.", fmt))
    if fmt == "text":
        return "\n\n".join(message["content"] for message in messages)
    return messages if fmt in ("openai", "responses") else _alternating(messages)


def _left_out(window: Window) -> str:
    return f"(Earlier events that are only in the log: {window.left_out:,}.)"


def _user(text: str, fmt: str, media: list[Json] | None = None) -> Json:
    block = {"type": "input_text" if fmt == "responses" else "text", "text": text}
    return {"role": "user", "content": [block, *(media or ())] if media or fmt == "anthropic" else text}


def _media(entry: Entry, turn: Turn | None) -> list[Json]:
    if not turn or not entry.event.attachments or entry.form != "whole":
        return []
    return media_of(turn.results[entry.index - 1]) if entry.index else attached_to(turn.messages[0])


def _name(entry: Entry, turn: Turn | None) -> Json:
    """Which of several users spoke."""
    said = turn.messages[0] if turn and turn.role == "user" and entry.form == "whole" else {}
    return {"name": said["name"]} if "name" in said else {}


def _reply(entries: list[Entry], fmt: str) -> list[Json]:
    said = "".join(entry.text for entry in entries if entry.event.kind == "assistant" and entry.event.size)
    calls = {f"call_{entry.step}_{entry.index}": entry for entry in entries if entry.event.kind == "tool"}
    functions = {
        key: {"name": entry.event.name, "arguments": json.dumps(entry.event.arguments, ensure_ascii=False)}
        for key, entry in calls.items()
    }
    spoken: list[Json] = [{"role": "assistant", "content": said}] if said else []
    if fmt == "anthropic":
        uses = [
            {"type": "tool_use", "id": k, "name": e.event.name, "input": e.event.arguments} for k, e in calls.items()
        ]
        results = [{"type": "tool_result", "tool_use_id": key, "content": entry.text} for key, entry in calls.items()]
        sides = {"assistant": [{"type": "text", "text": said}] * bool(said) + uses, "user": results}
        return [{"role": role, "content": content} for role, content in sides.items() if content]
    if fmt == "openai" and calls:
        uses = [{"id": key, "type": "function", "function": function} for key, function in functions.items()]
        results = [{"role": "tool", "tool_call_id": key, "content": entry.text} for key, entry in calls.items()]
        return [{"role": "assistant", "content": said or None, "tool_calls": uses}, *results]
    if fmt == "responses":
        uses = [{"type": "function_call", "call_id": key, **function} for key, function in functions.items()]
        results = [{"type": "function_call_output", "call_id": key, "output": one.text} for key, one in calls.items()]
        return [*spoken, *uses, *results]
    if fmt == "text":
        return [_user(entry.quoted(), fmt) for entry in entries if entry.event.size or entry.event.name]
    return spoken + [_user(entry.quoted(), fmt) for entry in calls.values()]


def _native(entries: list[Entry], turn: Turn, fmt: str) -> list[Json]:
    """The reply untouched, since its thinking is signed, and each result with the window's text for its own."""
    results = [_result(entry, result, fmt) for entry, result in zip(entries[1:], turn.results, strict=True)]
    return turn.messages + ([{"role": "user", "content": results}] if results and fmt == "anthropic" else results)


def _result(entry: Entry, result: Json, fmt: str) -> Json:
    if not blocks(result) or (entry.form == "whole" and entry.text == output_of(result)):
        return result
    if "stdout" in (last := blocks(result)[-1]):  # OpenAI's shell tool takes no other shape.
        return result | {body_key(result): [last | {"stdout": entry.text, "stderr": ""}]}
    media = media_of(result) if entry.form == "whole" else []
    return result | {body_key(result): _user(entry.text, fmt, media)["content"] if media else entry.text}


def _alternating(messages: list[Json]) -> list[Json]:
    merged: list[Json] = []
    for role, group in groupby(messages, lambda message: message["role"]):
        run = list(group)
        plain = all(isinstance(message["content"], str) for message in run)
        content = "\n\n".join(one["content"] for one in run) if plain else [b for one in run for b in blocks(one)]
        merged.append({"role": role, "content": content})
    return merged
