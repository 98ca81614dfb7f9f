"""HELMET: one JSONL file of its RAG, re-ranking, `json_kv` or needle tasks, told apart by their fields."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.external.cases import Case, Json, Question, field, records
from benchmarks.external.loaders.ruler import needles


def load(path: Path) -> Iterator[Case]:
    seen = set()
    for record in records(path):
        question = field(record, "question", "query")
        question = " ".join(question) if isinstance(question, list) else question
        if "ctxs" not in record:
            yield _needles(record, question)
        elif question not in seen:  # A question recurs with its evidence at other depths.
            seen.add(question)
            yield _passages(record["ctxs"], question)


def _passages(passages: list[Json], question: str) -> Case:
    notes = {
        str(number): {"text": "\n".join(filter(None, [passage.get("title"), field(passage, "text")]))}
        for number, passage in enumerate(passages)
    }
    good = [key for key, passage in zip(notes, passages, strict=True) if int(field(passage, "has_answer", "label")) > 0]
    if not good:
        return Case(notes, [])
    # Any one passage answers a RAG question; in re-ranking, each relevant one counts.
    needs = [frozenset(good)] if "has_answer" in passages[0] else [frozenset([key]) for key in good]
    return Case(notes, [Question(question, needs)])


def _needles(record: Json, question: str) -> Case:
    context, answer = field(record, "context"), field(record, "answer", "outputs")
    text = context if isinstance(context, str) else json.dumps(context)
    haystack = text.replace('", "', '"\n"') if "num_kvs" in record else text
    return needles(haystack, question, answer if isinstance(answer, list) else [answer], any_one=False)
