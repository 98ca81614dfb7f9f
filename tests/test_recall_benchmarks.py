"""The benchmarks read each suite's layout, on small made-up files, and score what is really retrieved."""

import csv
import json
import shutil

import pytest

from benchmarks import retrieval
from benchmarks.external.cases import Case, Question, SuiteError
from benchmarks.external.loaders import LOADERS
from benchmarks.external.run import measure


def load(suite, path, *records):
    path.parent.mkdir(exist_ok=True)
    listed = json.dumps(records) if path.suffix == ".json" else "\r\n".join(map(json.dumps, records))
    path.write_text(listed, encoding="utf-8-sig")
    return list(LOADERS[suite](path))


def evidence(case):
    return [[sorted(case.notes[key]["text"] for key in need) for need in one.needs] for one in case.questions]


def test_locomo_keeps_answerable_questions_and_mends_their_evidence(tmp_path):
    conversation = {
        "session_10": [{"speaker": "B", "dia_id": "D10:1", "text": "Look", "blip_caption": "a kite"}],
        "session_10_date_time": "1:56 pm on 8 May, 2023",
        "session_2": [{"speaker": "A", "dia_id": "D2:1", "text": "I fly things"}],
        "session_2_date_time": "9:00 am on 1 May, 2023",
        "session_11_date_time": "9:00 am on 9 May, 2023",
    }
    qa = [
        {"question": "What flies?", "evidence": ["D2:01; D10:1", "D7:7"], "category": 1},
        {"question": "A trap", "evidence": ["D2:1"], "category": 5},
        {"question": "No evidence", "evidence": [], "category": 3},
    ]
    (case,) = load("locomo", tmp_path / "locomo.json", {"conversation": conversation, "qa": qa})
    assert [note["at"] for note in case.notes.values()] == ["2023-05-01T09:00:00", "2023-05-08T13:56:00"]
    assert evidence(case) == [[["Look a kite"], ["I fly things"]]]


def test_longmemeval_stores_user_turns_and_hides_its_ids(tmp_path):
    chat = [{"role": "user", "content": "My kite is red", "has_answer": True}, {"role": "assistant", "content": "Nice"}]
    record = {"question": "Kite colour?", "haystack_session_ids": ["answer_1"], "haystack_sessions": [chat]}
    record["haystack_dates"] = ["2023/05/20 (Sat) 02:21"]
    (case,) = load("longmemeval", tmp_path / "s.json", record | {"question_id": "a"}, record | {"question_id": "a_abs"})
    assert evidence(case) == [[["My kite is red"]]] and len(case.notes) == 1 and "answer" not in str(case.notes)


@pytest.mark.parametrize("spell", [json.dumps, repr, " ".join])
def test_personamem_cuts_the_context_and_scores_the_options(tmp_path, spell):
    said = [{"role": "user", "content": text} for text in ("My hobby is pottery", "My hobby is now chess")]
    (tmp_path / "shared_contexts_32k.jsonl").write_text(json.dumps({"c": said}))
    row = {"user_question_or_message": "Which hobby?", "all_options": spell(["(a) chess", "(b) pottery"])}
    row |= {"correct_answer": "(b)", "shared_context_id": "c", "end_index_in_shared_context": 1}
    with (tmp_path / "questions_32k.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    assert measure(LOADERS["personamem"](tmp_path / "questions_32k.csv"))["zeref option@10"] == 100


def test_ruler_parts_the_question_from_the_haystack(tmp_path):
    text = "Memorize this.\nGrass is green. The number for kite is: 42. Grass is green.\nWhat is the number for kite?"
    record = {"input": text, "outputs": ["42"]}
    (case,) = load("ruler", tmp_path / "niah_single_1" / "validation.jsonl", record)
    assert case.questions[0].text == "What is the number for kite?"
    assert evidence(case) == [[["The number for kite is: 42."]]]
    with pytest.raises(SuiteError, match="counts words"):
        load("ruler", tmp_path / "cwe" / "validation.jsonl", record)


def test_helmet_tells_its_tasks_apart(tmp_path):
    rag = {"question": "q", "ctxs": [{"title": "T", "text": text, "has_answer": text != "c"} for text in "abc"]}
    ranked = {"query": "r", "ctxs": [{"text": text, "label": label} for text, label in zip("abc", "210", strict=True)]}
    pairs = {"question": "k2", "answer": "v2", "context": '{"k1": "v1", "k2": "v2"}', "num_kvs": 2}
    cases = load("helmet", tmp_path / "tasks.jsonl", rag, rag, ranked, pairs)
    assert list(map(evidence, cases)) == [[[["T\na", "T\nb"]]], [[["a"], ["b"]]], [[['"k2": "v2"}']]]]


@pytest.mark.parametrize("suite", ["locomo", "longmemeval", "ruler", "helmet"])
def test_a_loader_names_the_field_that_it_misses(tmp_path, suite):
    with pytest.raises(SuiteError, match=r"has no '\w+'"):
        load(suite, tmp_path / "wrong.json", {"other": 1})


def test_the_runner_scores_both_retrievers_on_what_they_find():
    notes = {"a": {"text": "Padding. " * 3000 + "Kites flew", "session": "1"}, "b": {"text": "Sand", "session": "2"}}
    figures = measure([Case(notes, [Question("kite", [frozenset("a"), frozenset("b")])])])
    assert (figures["zeref recall@5"], figures["zeref session@5"], figures["bm25 recall@5"]) == (50, 50, 0)
    assert (figures["questions"], figures["notes refused"]) == (1, 0)


def test_most_answers_are_found_among_filler(tmp_path):
    shutil.copy(retrieval.DATA / "tuned-later" / "editor.json", tmp_path)
    figures = retrieval.measure_among(300, tmp_path)
    assert 70 <= figures["top 3"] <= figures["in a pack"] <= figures["in a pack of 20"]


def test_recall_answers_the_questions_it_was_tuned_on():
    figures = retrieval.measure(retrieval.DATA / "tuned")
    assert figures["top 3"] >= 90 and figures["direct and right"] >= 40 and figures["falsely direct"] <= 8
