"""Retrieval recall of Zeref and of plain BM25 on a public suite, in percent. It is not the accuracy of any answer.

    python -m benchmarks.external.run locomo locomo10.json --cases 3:5 [--semantic]

recall@k is the share of a question's evidence among the first k results. session@5 is the share of its evidence's
sessions among the first five sessions in 50 results. option@10 is described in UNSUPPORTED.md.
"""

import argparse
import re
import sqlite3
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import fmean

from benchmarks.external.cases import Case, Question, SuiteError
from benchmarks.external.loaders import LOADERS
from benchmarks.retrieval import scratch_memory
from zeref import ZerefError
from zeref.guards.fact import MAX_TEXT

RESULTS = 50


def measure(cases: Iterable[Case], semantic: bool = False) -> dict[str, float]:
    scores = defaultdict(list)
    counts = dict.fromkeys(("questions", "notes refused"), 0)
    for case in (case for case in cases if case.questions):
        found, refused = by_zeref(case, semantic)
        counts["questions"] += len(case.questions)
        counts["notes refused"] += refused
        for system, rankings in (("zeref", found), ("bm25", by_bm25(case))):
            for question, ranked in zip(case.questions, rankings, strict=True):
                for name, value in _scores(case, question, ranked):
                    scores[f"{system} {name}"].append(value)
    return {name: 100 * fmean(values) for name, values in scores.items()} | counts


def by_zeref(case: Case, semantic: bool) -> tuple[list[list[str]], int]:
    """Each question's notes in order, and how many notes a guard refused. Those count as misses."""
    pieces = [(key, note | {"text": text}) for key, note in case.notes.items() for text in _pieces(note["text"])]
    with scratch_memory(semantic) as memory:
        results = memory.remember_many(note | {"kind": "note"} for _, note in pieces)
        packs = memory.recall_many({"query": q.text, "limit": RESULTS, "max_tokens": 10**6} for q in case.questions)
    keys = defaultdict(list)
    for (key, _), result in zip(pieces, results, strict=True):
        keys[result.id].append(key)
    rankings = [list(dict.fromkeys(key for item in pack.items for key in keys[item.id])) for pack in packs]
    return rankings, len(set(keys[None]))


def by_bm25(case: Case) -> list[list[str]]:
    """SQLite's FTS5 as it comes, over each note's author and text."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE notes USING fts5(key UNINDEXED, text)")
        rows = [(key, f"{note.get('by', '')} {note['text']}") for key, note in case.notes.items()]
        db.executemany("INSERT INTO notes VALUES (?, ?)", rows)
        matches = (" OR ".join(f'"{word}"' for word in _words(question.text)) for question in case.questions)
        sql = f"SELECT key FROM notes(?) ORDER BY rank LIMIT {RESULTS}"
        return [[key for (key,) in db.execute(sql, [match or '""'])] for match in matches]


def _scores(case: Case, question: Question, ranked: list[str]) -> Iterator[tuple[str, float]]:
    if question.options:
        seen = {word for key in ranked[:10] for word in _words(case.notes[key]["text"])}
        right, *wrong = (fmean(word in seen for word in _words(option) or [""]) for option in question.options)
        yield "option@10", (right >= max(wrong)) / (1 + wrong.count(right))
        return
    for k in (5, 10):
        yield f"recall@{k}", fmean(not need.isdisjoint(ranked[:k]) for need in question.needs)
    if wanted := {case.notes[key].get("session") for need in question.needs for key in need} - {None}:
        first = list(dict.fromkeys(case.notes[key]["session"] for key in ranked))[:5]
        yield "session@5", len(wanted.intersection(first)) / len(wanted)


def _pieces(text: str) -> list[str]:
    """A text too long for one claim is stored as several."""
    if len(text.encode()) <= MAX_TEXT:
        return [text] if text.strip() else []
    return textwrap.wrap(text, MAX_TEXT if text.isascii() else MAX_TEXT // 4)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _span(text: str) -> tuple[int, int | None]:
    start, stop = text.split(":")
    return int(start or 0), int(stop) if stop else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=LOADERS)
    parser.add_argument("file", type=Path)
    parser.add_argument("--cases", type=_span, default=":", metavar="START:STOP", help="which to run, counted from 0")
    parser.add_argument("--semantic", action="store_true", help="switch the semantic extra on")
    given = parser.parse_args()
    try:
        figures = measure(islice(LOADERS[given.suite](given.file), *given.cases), given.semantic)
    except ZerefError as error:
        sys.exit(str(error))
    except (SuiteError, OSError, ValueError, TypeError, AttributeError, SyntaxError, EOFError) as error:
        sys.exit(f"Cannot read {given.file} as {given.suite}. {error}")
    for name, value in figures.items():
        print(f"{name}: {round(value, 1)}")


if __name__ == "__main__":
    main()
