"""LongMemEval: a `longmemeval_*.json` file. One case for each question, since each has its own history.

As in the suite's own retrieval scoring, only the user's turns are stored, and questions that are unanswerable or
have no evidence in a user's turn are left out.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from benchmarks.external.cases import Case, Question, field, records


def load(path: Path) -> Iterator[Case]:
    for record in records(path):
        notes, needs = {}, []
        chats = zip(field(record, "haystack_dates"), field(record, "haystack_sessions"), strict=True)
        for number, (date, chat) in enumerate(chats):  # The suite's own ids give the answer away.
            at = datetime.strptime(re.sub(r"\(\w+\) ", "", date), "%Y/%m/%d %H:%M").isoformat()
            for place, turn in enumerate(chat):
                if field(turn, "role") == "user":
                    key = f"{number}:{place}"
                    notes[key] = {"text": field(turn, "content"), "at": at, "session": f"chat {number}"}
                    needs += [frozenset([key])] if turn.get("has_answer") else []
        if needs and not str(field(record, "question_id")).endswith("_abs"):
            yield Case(notes, [Question(field(record, "question"), needs)])
