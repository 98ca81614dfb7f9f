"""LoCoMo: `data/locomo10.json` in snap-research/LoCoMo. One case for each conversation, one note for each turn."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from benchmarks.external.cases import Case, Json, Question, field, records

ADVERSARIAL = 5


def load(path: Path) -> Iterator[Case]:
    for sample in records(path):
        notes = dict(_turns(field(sample, "conversation")))
        questions = []
        for qa in field(sample, "qa"):
            # Some evidence strings hold several ids, or pad a number with zeros.
            named = re.findall(r"D:?0*(\d+):0*(\d+)", " ".join(field(qa, "evidence")))
            evidence = sorted({f"D{session}:{turn}" for session, turn in named} & notes.keys())
            if evidence and field(qa, "category") != ADVERSARIAL:
                questions.append(Question(field(qa, "question"), [frozenset([turn]) for turn in evidence]))
        yield Case(notes, questions)


def _turns(conversation: Json) -> Iterator[tuple[str, Json]]:
    sessions = [name for name in conversation if re.fullmatch(r"session_\d+", name)]
    for session in sorted(sessions, key=lambda name: int(name.removeprefix("session_"))):
        at = datetime.strptime(field(conversation, f"{session}_date_time"), "%I:%M %p on %d %B, %Y").isoformat()
        for turn in conversation[session]:
            text = " ".join(filter(None, [field(turn, "text").strip(), turn.get("blip_caption")]))
            yield field(turn, "dia_id"), {"text": text, "by": field(turn, "speaker"), "at": at, "session": session}
