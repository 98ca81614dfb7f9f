"""Copilot CLI: lines of `type`, `data` and `timestamp`."""

from zeref.model.claims import Json
from zeref.past.transcripts.records import Conversation

_BOOKKEEPING = ("abort", "assistant.", "hook.", "permission.", "session.", "skill.", "subagent.", "system.", "tool.")


def take(conversation: Conversation, record: Json) -> bool:
    at, data = record["timestamp"], record["data"]
    if record["type"] == "session.start":
        conversation.session = str(data["sessionId"])
        conversation.folder = str(data["context"]["cwd"])
    elif record["type"] not in ("user.message", "assistant.message"):
        return bool(record["type"].startswith(_BOOKKEEPING))
    elif not (data.get("parentToolCallId") or record.get("agentId") or data.get("source", "user") != "user"):
        # `content` is what was typed. `transformedContent` has what the harness and its hooks added.
        conversation.add_words(at, data["content"], by_person=record["type"] == "user.message")
        for request in data.get("toolRequests", ()):
            conversation.add_call(at, request["name"], request["arguments"])
    return True
