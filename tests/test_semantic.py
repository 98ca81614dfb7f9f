"""The semantic extra, with a tiny real ONNX model in which listed words share a direction."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from zeref.model.errors import InputError
from zeref.project.locate import Place
from zeref.recall.semantic import switch as semantic

np = pytest.importorskip("numpy")
pytest.importorskip("onnxruntime")
pytest.importorskip("tokenizers")

MEANINGS = [("otter", "beaver"), ("violin", "fiddle"), ("comet", "meteor")]
WIDTH = 16


def message(*fields):
    """Protocol-buffer fields, each a number and an integer, a string or bytes."""

    def varint(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)

    def encoded(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        data = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(data)) + data

    return b"".join(encoded(*field) for field in fields)


def write_model(folder, meanings):
    """One Gather node, which looks each word up in a table."""
    vocabulary = {word: number for number, word in enumerate(["[UNK]", *(w for group in meanings for w in group)])}
    table = np.zeros((len(vocabulary), WIDTH), "<f4")
    for number, group in enumerate(meanings):
        table[[vocabulary[word] for word in group]] = [(-1) ** (part >> number & 1) for part in range(WIDTH)]
    graph = message(
        (1, message((1, "table"), (1, "input_ids"), (2, "pieces"), (4, "Gather"))),
        (2, "tiny"),
        (5, message((1, len(table)), (1, WIDTH), (2, 1), (8, "table"), (9, table.tobytes()))),
        (11, message((1, "input_ids"), (2, message((1, message((1, 7))))))),
        (12, message((1, "pieces"), (2, message((1, message((1, 1))))))),
    )
    folder.mkdir(exist_ok=True)
    (folder / "model.onnx").write_bytes(message((1, 8), (7, graph), (8, message((2, 13)))))
    tokenizer = {"version": "1.0", "added_tokens": [], "normalizer": {"type": "Lowercase"}}
    tokenizer["pre_tokenizer"] = {"type": "Whitespace"}
    tokenizer["model"] = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model", MEANINGS)


@pytest.fixture
def switched_on(project, model):
    semantic.switch_on(Place(project.folder), model)
    return project


def found(memory, query, **options):
    return [item.id for item in memory.recall(query, **options).items]


def saved(project):
    with closing(sqlite3.connect(project.folder / "state" / "vectors.db")) as db:
        return {claim for (claim,) in db.execute("SELECT claim FROM vectors")}


def test_meaning_finds_a_claim_only_while_the_extra_is_on(project, model):
    claim = project.store("The otter stays outside")
    project.store("The violin stays inside")
    project.commit()
    assert found(project.memory, "beaver") == []
    semantic.switch_on(Place(project.folder), model)
    assert found(project.memory, "beaver") == [claim]
    assert found(project.memory, "beaver", kind="risk") == []
    assert not project.git("status", "--porcelain")
    semantic.switch_off(Place(project.folder))
    assert found(project.memory, "beaver") == []


def test_a_claim_earlier_in_the_batch_is_related_and_nothing_is_halted(switched_on):
    first, second = switched_on.memory.remember_many([{"text": "Our otter swims"}, {"text": "No beaver here"}])
    assert second.outcome == "stored" and [claim.id for claim in second.related] == [first.id]


def test_a_local_claim_is_not_found_by_its_meaning(switched_on):
    claim = switched_on.store("The otter stays outside", privacy="local")
    assert found(switched_on.with_local, "beaver") == [claim]
    assert found(switched_on.memory, "beaver") == []
    assert not switched_on.memory.remember("A beaver visits", dry_run=True).related


def test_vectors_are_made_a_part_at_a_time_and_kept(switched_on, monkeypatch):
    monkeypatch.setattr("zeref.recall.semantic.vectors.MOST_AT_ONCE", 100)
    results = switched_on.memory.remember_many({"text": f"Comet number {n}", "kind": "note"} for n in range(150))
    switched_on.memory.recall("meteor")
    assert saved(switched_on) == {result.id for result in results[50:]}
    switched_on.memory.recall("meteor")
    assert len(saved(switched_on)) == 150


def test_a_damaged_vector_file_is_made_again(switched_on):
    claim = switched_on.store("The otter stays outside")
    (switched_on.folder / "state" / "vectors.db").write_bytes(b"not a database" * 100)
    assert found(switched_on.memory, "beaver") == [claim]
    assert saved(switched_on) == {claim}


def test_another_model_does_not_use_the_old_vectors(switched_on, tmp_path):
    claim = switched_on.store("The otter stays outside")
    assert found(switched_on.memory, "beaver") == [claim]
    semantic.switch_on(Place(switched_on.folder), write_model(tmp_path / "other", [("beaver",), ("otter", "comet")]))
    assert (found(switched_on.memory, "beaver"), found(switched_on.memory, "comet")) == ([], [claim])


def test_processes_can_fill_the_vectors_at_once(switched_on):
    claim = switched_on.store("The otter stays outside", kind="note")
    with ThreadPoolExecutor(3) as pool:
        packs = list(pool.map(lambda _: switched_on.json("recall", "beaver"), range(3)))
    assert [pack["items"][0]["id"] for pack in packs] == [claim] * 3


def test_a_missing_model_is_reported_once_and_words_still_work(switched_on, model):
    claim = switched_on.store("The otter stays outside")
    shutil.rmtree(model)
    packs = switched_on.memory.recall_many([{"query": "otter"}] * 2)
    assert [pack.items[0].id for pack in packs] == [claim, claim]
    assert len(switched_on.notices) == 1 and "semantic on" in switched_on.notices[0]


@pytest.mark.parametrize("damaged", ["model.onnx", "tokenizer.json"])
def test_a_model_that_does_not_run_is_not_switched_on(project, model, tmp_path, damaged):
    (tmp_path / "model" / damaged).write_text("damaged")
    with pytest.raises(InputError, match="does not run"):
        semantic.switch_on(Place(project.folder), model)
    assert semantic.load(Place(project.folder)) is None
