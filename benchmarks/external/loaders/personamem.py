"""PersonaMem: `questions_SIZE.csv`, with `shared_contexts_SIZE.jsonl` beside it. One case for each cut of a context."""

import csv
import io
import json
import re
from ast import literal_eval
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.external.cases import Case, Question, SuiteError, field, read_text, records


def load(path: Path) -> Iterator[Case]:
    beside = path.with_name(path.stem.replace("questions", "shared_contexts") + ".jsonl")
    contexts = {name: messages for record in records(beside) for name, messages in record.items()}
    asked = defaultdict(list)
    for row in csv.DictReader(io.StringIO(read_text(path))):
        options = _options(field(row, "all_options"), field(row, "correct_answer"))
        cut = field(row, "shared_context_id"), int(field(row, "end_index_in_shared_context"))
        asked[cut].append(Question(field(row, "user_question_or_message"), options=options))
    for (name, end), questions in asked.items():
        notes, chat = {}, 0
        for number, message in enumerate(field(contexts, name)[:end]):  # Later messages would leak the answer.
            chat += field(message, "role") == "system"
            notes[str(number)] = {"text": field(message, "content"), "session": f"chat {chat}"}
        yield Case(notes, questions)


def _options(written: str, correct: str) -> list[str]:
    """The choices without their letters, the right one first. They come as one string, in JSON or Python's spelling."""
    try:
        listed = json.loads(written)
    except ValueError:
        listed = literal_eval(written) if written.startswith("[") else re.split(r"(?=\([a-d]\))", written)
    options = {match[1]: match[2].strip() for one in listed if (match := re.match(r"(?s)\s*\(([a-d])\)(.*)", one))}
    letter = correct.strip("() ").lower()
    if letter not in options:
        raise SuiteError(f"'all_options' has no option {correct}.")
    return [options.pop(letter), *options.values()]
