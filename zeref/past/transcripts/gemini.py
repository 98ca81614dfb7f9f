"""Gemini CLI: a header, messages and patches, one a line. Older releases wrote one JSON document."""

from collections.abc import Iterable
from typing import Any

from zeref.model.claims import Json
from zeref.past.transcripts.records import Conversation

_NOTICES = ("info", "warning", "error")


def read(records: Iterable[Any]) -> Conversation:
    """A message is written again, under the same id, each time that it changes."""
    conversation = Conversation("Gemini CLI")
    messages: dict[str, Json] = {}

    def collect(conversation: Conversation, record: Json) -> bool:
        if "$rewindTo" in record:
            ids = list(messages)
            for undone in ids[ids.index(record["$rewindTo"]) :]:
                del messages[undone]
        elif "id" in record:
            messages[record["id"]] = _without_results(record)
        else:
            header = record.get("$set", record)
            conversation.session = conversation.session or str(header.get("sessionId", ""))
            for message in header.get("messages", ()):
                messages.setdefault(message["id"], _without_results(message))
            return any(key in record for key in ("$set", "$patch", "sessionId"))
        return True

    for record in records:
        if isinstance(record, dict) and record.get("kind") == "subagent":
            return conversation
        conversation.take(record, collect)
    for message in messages.values():
        conversation.take(message, _take_message)
    return conversation


def _without_results(message: Json) -> Json:
    """Messages are held until the file ends, and tools' results are most of their size."""
    content = message.get("displayContent") or message["content"]
    parts = [{"text": content}] if isinstance(content, str) else content
    texts = [part["text"] for part in parts if "text" in part and not part.get("thought")]
    # The files that a prompt names with `@` are added after it.
    text = "\n".join(texts).partition("--- Content from referenced files ---")[0]
    calls = [(call["name"], {"file_path": call["args"].get("file_path")}) for call in message.get("toolCalls", ())]
    return {"type": message["type"], "timestamp": message["timestamp"], "text": text, "calls": calls}


def _take_message(conversation: Conversation, message: Json) -> bool:
    if message["type"] not in ("user", "gemini"):
        return message["type"] in _NOTICES
    conversation.add_words(message["timestamp"], message["text"], by_person=message["type"] == "user")
    for name, arguments in message["calls"]:
        conversation.add_call(message["timestamp"], name, arguments)
    return True
