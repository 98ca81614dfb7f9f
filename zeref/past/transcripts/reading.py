"""Reading one transcript, whose format is told from its content."""

import json
import os
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import IO, Any

from zeref.model.claims import Json
from zeref.past.transcripts import claude, codex, copilot, gemini, opencode, specstory
from zeref.past.transcripts.finding import Transcript
from zeref.past.transcripts.records import MAX_RECORD_BYTES, Conversation, json_lines
from zeref.text.encoding import decode

MAX_DOCUMENT_BYTES = 2 * MAX_RECORD_BYTES
"""For the formats that are read whole: Markdown, and Gemini's older JSON."""
_TELLING_RECORDS = 50
_READERS = {"Claude Code": claude.take, "Codex": codex.take, "Copilot CLI": copilot.take}


def read(transcript: Transcript, is_wanted: Callable[[str], bool]) -> Conversation | None:
    """None for a file in no known format. A conversation in a folder that is not wanted is given without turns."""
    if transcript.session:
        return opencode.read(transcript.path, transcript.session)
    with open(transcript.path, "rb") as file:
        if not file.peek(1):
            return Conversation("")  # Its harness has yet to write to it.
        if transcript.path.lower().endswith(".md"):
            conversation = specstory.read(_document(file), os.path.getmtime(transcript.path))
            return conversation if conversation.turns else None
        is_document = file.readline(100).removeprefix(b"\xef\xbb\xbf").strip() == b"{"
        file.seek(0)
        return _from_records(_whole(file) if is_document else json_lines(file), is_wanted)


def _from_records(records: Iterator[Any], is_wanted: Callable[[str], bool]) -> Conversation | None:
    first, harness = [], None
    for record in islice(records, _TELLING_RECORDS):
        first.append(record)
        if isinstance(record, dict) and (harness := _harness(record)):
            break
    if not harness:
        return None
    if harness not in _READERS:
        return gemini.read(chain(first, records))
    conversation = Conversation(harness)
    for record in chain(first, records):
        folder = conversation.folder
        conversation.take(record, _READERS[harness])
        if conversation.folder != folder and not is_wanted(conversation.folder):
            return Conversation(harness)
    return conversation if is_wanted(conversation.folder) else Conversation(harness)


def _harness(record: Json) -> str | None:
    if "projectHash" in record:
        return "Gemini CLI"
    if "payload" in record:
        return "Codex"
    if record.get("type") == "session.start":
        return "Copilot CLI"
    return "Claude Code" if {"sessionId", "leafUuid", "snapshot", "message"} & record.keys() else None


def _document(file: IO[bytes]) -> str:
    data = file.read(MAX_DOCUMENT_BYTES + 1)
    return (decode(data) or "") if len(data) <= MAX_DOCUMENT_BYTES else ""


def _whole(file: IO[bytes]) -> Iterator[Any]:
    try:
        yield json.loads(_document(file))
    except (ValueError, RecursionError):
        return
