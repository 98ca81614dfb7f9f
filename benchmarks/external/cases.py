"""The one shape that every suite is read into, and what the loaders share."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from zeref.text.encoding import decode

Json = dict[str, Any]


class SuiteError(Exception):
    """A file is not in the layout of its suite."""


class Question(NamedTuple):
    text: str
    needs: Sequence[frozenset[str]] = ()
    """What must be retrieved. Each need is met by any one of its notes."""
    options: Sequence[str] = ()
    """For a suite with no evidence labels: the choices, the right one first."""


class Case(NamedTuple):
    """One memory, and what it is asked."""

    notes: dict[str, Json]
    """`text`, and perhaps `by`, `at` and `session`. The keys are never shown to a retriever."""
    questions: list[Question]


def field(record: object, *names: str) -> Any:
    """The first of some fields that a record has."""
    for name in names:
        if isinstance(record, Mapping) and record.get(name) is not None:
            return record[name]
    raise SuiteError(f"A record has no {' or '.join(map(repr, names))}.")


def read_text(path: Path) -> str:
    data = path.read_bytes()
    text = decode(gzip.decompress(data) if path.suffix == ".gz" else data)
    if text is None:
        raise SuiteError("It is not text.")
    return text


def records(path: Path) -> Iterator[Json]:
    """The records of a JSON list, or of a file with one on each line."""
    text = read_text(path).strip()
    yield from json.loads(text) if text.startswith("[") else map(json.loads, filter(str.strip, text.split("\n")))


def sentences(text: str) -> dict[str, Json]:
    """Running text as one note for each line or sentence, with repeats dropped."""
    pieces = dict.fromkeys(piece.strip() for piece in re.split(r"\n|(?<=[.!?])\s", text))
    return {str(number): {"text": piece} for number, piece in enumerate(filter(None, pieces))}


def holding(notes: Mapping[str, Json], answers: Iterable[object]) -> frozenset[str]:
    """The notes that have one of some answers in them, in any letter case."""
    wanted = [str(answer).lower() for answer in answers]
    return frozenset(key for key, note in notes.items() if any(one in note["text"].lower() for one in wanted))
