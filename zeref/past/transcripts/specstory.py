"""SpecStory: Markdown in the project's `.specstory/history/`, with a line such as `_**User**_` before each message."""

import re

from zeref.model.claims import Json
from zeref.past.transcripts.records import Conversation

_SPEAKER = re.compile(r"(?m)^_\*\*(User|Agent|Assistant)\b(.*)\*\*_[ \t]*$")
_SESSION = re.compile(r"<!-- .{0,40}Session (\S+)")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ _T](\d\d)[:-](\d\d)(?:[:-](\d\d))?([+-]\d{4})?")
_FOLDED = re.compile(r"(?s)<(think|tool-use|details)\b.*?(?:</\1>|\Z)")
# Older releases mark no end of a tool's output, so it runs to the end of the message.
_UNFOLDED_TOOL = re.compile(r"(?ms)^(?:Tool use: |Read file: |\*\*Agent task list:).*")
_TOOL = re.compile(r"Tool use: \*\*(\w+)\*\*(?:.{0,200}?(?:`([^`\n]+)`|The file (\S+) has been))?", re.DOTALL)


def read(text: str, written_at: float) -> Conversation:
    """A message with no time of its own has that of the one before it, or else that of the file."""
    header, *pieces = _SPEAKER.split(text)
    session = _SESSION.search(header)
    conversation = Conversation("SpecStory", session[1] if session else "")
    at = _time(header) or written_at * 1000
    for speaker, details, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        at = _time(details) or at
        if "sidechain" not in details:
            conversation.take({"at": at, "speaker": speaker, "body": body}, _take)
    return conversation


def _take(conversation: Conversation, message: Json) -> bool:
    words = _UNFOLDED_TOOL.sub("", _FOLDED.sub("", message["body"]))
    conversation.add_words(message["at"], words, by_person=message["speaker"] == "User")
    for tool, named, changed in _TOOL.findall(message["body"]):
        conversation.add_call(message["at"], tool, {"path": named or changed or None})
    return True


def _time(text: str) -> str | None:
    found = _TIME.search(text)
    return f"{found[1]}T{found[2]}:{found[3]}:{found[4] or '00'}{found[5] or 'Z'}" if found else None
