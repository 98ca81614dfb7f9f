"""Following a conversation that its caller keeps: logging what is new in it, and sending the window in its place."""

import json
import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from zeref.context.engine import transcript
from zeref.context.engine.log import Event, Log, to_json
from zeref.context.engine.transcript import Turn, attached_to, media_of, output_of
from zeref.context.engine.window import ATTACHMENT, Window
from zeref.model.budgets import tokens
from zeref.model.claims import Json
from zeref.model.errors import InputError

Client = TypeVar("Client")
_ENDPOINTS = {"/v1/messages": "anthropic", "/chat/completions": "openai", "/responses": "responses"}


def new_steps(log: Log, window: Window, turns: list[Turn], sent: str | None) -> Iterator[list[Event]]:
    """The steps that the log lacks. `sent` is the stamp of the last window sent; None if no thinking will go back."""
    if [turn.digest for turn in turns[: len(window.turns)]] != window.turns:
        yield [Event("trim" if _is_trimmed(log, window, turns) else "rewind")]
    signed = sent is not None and any(turn.thinks for turn in turns)
    for turn in turns[len(window.turns) :]:
        if turn.role == "user":
            has_goal = window.turns or any(entry.event.kind == "goal" for entry in window.entries)
            attachments = _attachments(turn.messages[0])
            yield [log.text("user" if has_goal else "goal", turn.text, turn=turn.digest, attachments=attachments)]
            continue
        native = tokens(to_json(turn.messages)) if sent is not None else 0
        events = [log.text("assistant", turn.text, turn=turn.digest, native=native, after=sent if signed else None)]
        for result in turn.results:
            said, attachments = output_of(result), len(media_of(result))
            events.append(log.tool(*turn.call(result), said, turn=turn.digest, attachments=attachments))
        yield events


def _is_trimmed(log: Log, window: Window, turns: list[Turn]) -> bool:
    """Whether a history has lost its start: it opens with neither the goal nor something that the user newly says."""
    if not turns or any(entry.event.kind == "goal" and entry.event.turn == turns[0].digest for entry in window.entries):
        return False
    return turns[0].role != "user" or turns[0].orphaned or log.ref_of(turns[0].text) in window.said


def _attachments(message: Json) -> int:
    """Blocks that are not media count as so many images as their JSON would pay for."""
    media = media_of(message)
    rest = "".join(to_json(block) for block in attached_to(message) if block not in media)
    return len(media) + math.ceil(tokens(rest) / ATTACHMENT)


def wrapped(client: Client, exchange: Callable[[list[Turn], str], list[Json]]) -> Client:
    """A copy of an SDK's client. Every way to ask for a reply, sync, async or streamed, ends in its `post`."""
    base: Any = type(client)
    if not (hasattr(base, "post") and hasattr(base, "with_options")):
        raise InputError("Only a client of the Anthropic or OpenAI SDK can be wrapped.", "Use `messages` with others.")

    def post(self: object, path: str, *, body: Any = None, **options: Any) -> Any:
        if (fmt := _ENDPOINTS.get(path.partition("?")[0])) and isinstance(body, dict):
            body = _rewritten(body, fmt, exchange)
        return base.post(self, path, body=body, **options)

    copy = base.with_options(client)
    copy.__class__ = type(base.__name__, (base,), {"post": post})
    return copy  # type: ignore[no-any-return]


def _rewritten(body: Json, fmt: str, exchange: Callable[[list[Turn], str], list[Json]]) -> Json:
    key = "input" if fmt == "responses" else "messages"
    if not body.get(key) or isinstance(body[key], str) or body.get("previous_response_id") or body.get("conversation"):
        return body  # There is no history, or the provider keeps it.
    given = json.loads(to_json(body[key]))
    marks = [block["cache_control"] for one in given for block in transcript.blocks(one) if "cache_control" in block]
    system, turns = transcript.read(given)
    unfinished = turns.pop().messages if turns and turns[-1].role == "assistant" and not turns[-1].results else []
    messages = exchange(turns, fmt)
    if marks and fmt == "anthropic":
        messages[-1]["content"][-1]["cache_control"] = marks[-1]
    return body | {key: [*system, *messages, *unfinished]}
