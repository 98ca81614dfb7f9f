"""Codex: lines of `timestamp`, `type` and `payload`. Its `event_msg` records repeat the `response_item` ones."""

from zeref.model.claims import Json
from zeref.past.transcripts.records import Conversation

_BOOKKEEPING = ("event_msg", "turn_context", "world_state", "token_usage_record", "compacted")


def take(conversation: Conversation, record: Json) -> bool:
    at, payload = record["timestamp"], record["payload"]
    if record["type"] == "session_meta":
        is_subagent = isinstance(payload.get("source"), dict) and "subagent" in payload["source"]
        conversation.session = conversation.session or str(payload.get("id") or payload["session_id"])
        # A subagent's prompts are another agent's words. It is given a folder that belongs to no project.
        conversation.folder = conversation.folder or ("-" if is_subagent else str(payload["cwd"]))
    elif record["type"] != "response_item":
        return record["type"] in _BOOKKEEPING
    elif payload["type"] == "message" and payload["role"] in ("user", "assistant"):
        for part in payload["content"]:
            # An editor's extension puts the open files before the request.
            text = part.get("text", "").rpartition("## My request for Codex:")[2]
            conversation.add_words(at, text, by_person=payload["role"] == "user")
    elif payload["type"] in ("custom_tool_call", "function_call"):
        conversation.add_call(at, payload["name"], payload.get("input", ""))
    return True
