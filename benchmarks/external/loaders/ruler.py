"""RULER: a generated `TASK/validation.jsonl`. One case for each sample, one note for each sentence."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.external.cases import Case, Question, SuiteError, field, holding, records, sentences

COUNTING = ("cwe", "fwe")


def load(path: Path) -> Iterator[Case]:
    task = path.resolve().parent.name
    if task in COUNTING:
        raise SuiteError(f"The task {task} counts words across the whole text, which retrieval cannot do.")
    for record in records(path):
        # No field holds the question alone: it is the last line, before any start of an answer.
        prompt = re.sub(r"\s*Answer:[^\n]*$", "", field(record, "input").rstrip())
        haystack, _, last = prompt.rpartition("\n")
        question = last.removeprefix("Question:").strip()
        yield needles(haystack, question, field(record, "outputs"), any_one=task.startswith("qa"))


def needles(haystack: str, question: str, outputs: Sequence[object], *, any_one: bool) -> Case:
    """A question whose answers are strings to be found. One that the text does not hold cannot be retrieved."""
    notes = sentences(haystack)
    needs = [holding(notes, outputs)] if any_one else [holding(notes, [output]) for output in outputs]
    return Case(notes, [Question(question, needs)] if needs and all(needs) else [])
