"""Claude Code: one JSON record a line, of which `user` and `assistant` hold the conversation."""

import re

from zeref.model.claims import Json
from zeref.past.transcripts.records import Conversation

_BOOKKEEPING = (
    *("agent-name", "ai-title", "api-request", "atis-latch", "call-started", "cost-state", "custom-title"),
    *("file-history", "last-prompt", "mode", "permission-mode", "pr-link", "progress", "queue-operation", "summary"),
    *("system", "tools-used"),
)
_NOT_THE_CONVERSATION = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_REFUSAL, _REFUSAL_WORDS = "The user doesn't want to proceed with this tool use.", "the user said:\n"
_ANSWERS = "User has answered your questions: "


def take(conversation: Conversation, record: Json) -> bool:
    if record["type"] not in ("user", "assistant", "attachment"):
        return bool(record["type"].startswith(_BOOKKEEPING))
    conversation.session = conversation.session or str(record.get("sessionId", ""))
    conversation.folder = conversation.folder or str(record.get("cwd", ""))
    if any(map(record.get, _NOT_THE_CONVERSATION)):
        return True
    at, by_person = record["timestamp"], record["type"] != "assistant"
    content = _typed_meanwhile(record["attachment"]) if record["type"] == "attachment" else record["message"]["content"]
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "text":
            conversation.add_words(at, block["text"], by_person=by_person)
        elif block["type"] == "tool_use":
            conversation.add_call(at, block["name"], block["input"])
        elif block["type"] == "tool_result" and isinstance(block.get("content"), str):
            _take_reply(conversation, record, block)
    return True


def _typed_meanwhile(attachment: Json) -> str | list[Json]:
    """What a person types while the agent works arrives as an attachment. Every other attachment is injected."""
    is_typed = attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
    return attachment["prompt"] if is_typed else ""


def _take_reply(conversation: Conversation, record: Json, block: Json) -> None:
    """Two results are a person's words: why they refused a call, and their answers to the agent's questions."""
    at, result = record["timestamp"], block["content"]
    if block.get("is_error") and result.startswith(_REFUSAL):
        conversation.add_words(at, result.partition(_REFUSAL_WORDS)[2], by_person=True)
    elif result.startswith(_ANSWERS) and "answers" in record.get("toolUseResult", ()):
        for question, answer in record["toolUseResult"]["answers"].items():
            conversation.add_words(at, question, by_person=False)
            conversation.add_words(at, re.sub(r" \(Recommended\)$", "", answer), by_person=True)
