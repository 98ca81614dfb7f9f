"""OpenCode: one SQLite database for all projects, with tables of sessions, messages and their parts."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from zeref.model.claims import Json
from zeref.past.transcripts.records import Conversation

_BOOKKEEPING = ("agent", "compaction", "file", "patch", "reasoning", "retry", "snapshot", "step-", "subtask")
_SESSIONS = """
    SELECT id, directory, time_updated || ' ' || (
        SELECT count(*) || ' ' || ifnull(max(time_updated), 0) FROM message WHERE session_id = session.id)
    FROM session WHERE parent_id IS NULL"""
_PARTS = """
    SELECT message.time_created, message.data, part.data FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id"""


def sessions(path: str) -> list[tuple[str, str, str]]:
    """The id, the folder and a stamp of each conversation. Those of subagents are left out."""
    with closing(_connect(path)) as db:
        return db.execute(_SESSIONS).fetchall()


def read(path: str, session: str) -> Conversation:
    with closing(_connect(path)) as db:
        (folder,) = db.execute("SELECT directory FROM session WHERE id = ?", [session]).fetchone() or ("",)
        conversation = Conversation("OpenCode", session, folder)
        for at, message, part in db.execute(_PARTS, [session]):
            conversation.take({"at": at, "message": message, "part": part}, _take)
    return conversation


def _connect(path: str) -> sqlite3.Connection:
    """A plain read-only connection would make or change the files of the write-ahead log."""
    mode = "mode=ro&readonly_shm=1" if Path(f"{path}-wal").exists() else "immutable=1"
    return sqlite3.connect(f"{Path(path).absolute().as_uri()}?{mode}", uri=True, timeout=1)


def _take(conversation: Conversation, row: Json) -> bool:
    message, part = json.loads(row["message"]), json.loads(row["part"])
    if part["type"] == "tool":
        conversation.add_call(row["at"], part["tool"], part["state"].get("input", {}))
    elif part["type"] != "text":
        return bool(part["type"].startswith(_BOOKKEEPING))
    elif not (part.get("synthetic") or part.get("ignored") or message.get("summary") is True):
        text = part["text"]
        is_quoted = text.startswith('"') and text.endswith('"')  # `opencode run` quotes a prompt that has spaces.
        conversation.add_words(row["at"], text[1:-1] if is_quoted else text, by_person=message["role"] == "user")
    return True
