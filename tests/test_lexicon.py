import re

import pytest

from zeref import Memory
from zeref.past.search import _is_general
from zeref.recall.expansion import _kindred
from zeref.text.analysis import MINOR, stem, terms
from zeref.text.lexicon import KINDS, LONGEST_PHRASE, data_lines, load


def share_a_concept(first, second, lexicon=None):
    lexicon = lexicon or load()
    return bool(set(lexicon.concepts(first)) & set(lexicon.concepts(second)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("PostgreSQL", "mysql"),
        ("which database?", "Postgres"),
        ("GitHub Actions", "Jenkins"),
        ("Node.js", "Deno"),
        ("C++", "Rust"),
        ("repos", "repository"),
        ("enabled", "disabling"),
        ("retries", "backoff"),
    ],
)
def test_words_of_one_group_share_a_concept(first, second):
    assert share_a_concept(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [("PostgreSQL", "Jenkins"), ("staging", "production"), ("let it go", "Python"), ("the rest", "GraphQL")],
)
def test_unrelated_words_and_everyday_uses_of_names_share_none(first, second):
    assert not share_a_concept(first, second)


def test_concepts_are_plain_tags_and_appear_once():
    tags = load().concepts('Redis, redis and "Memcached" OR NEAR(x)')

    assert len(tags) == len(set(tags)) > 0
    assert all(tag.isascii() and tag.isalnum() for tag in tags)


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Orders are stored in PostgreSQL", "database"),
        ("Never deploy on Fridays", "deployment"),
        ("Flaky tests are quarantined", "testing"),
        ("Логи хранятся месяц", None),
        ("", None),
    ],
)
def test_a_topic_is_inferred_only_from_known_words(text, topic):
    assert load().topic(text) == topic


def test_a_project_extends_the_lexicon_without_changing_the_built_in_one():
    own = load({"alternatives": [["Heron", "Grey Kestrel"]], "synonyms": [["заказ", "order"]]})

    assert share_a_concept("heron", "the Grey Kestrel", own)
    assert share_a_concept("Заказ", "orders", own)
    assert not share_a_concept("heron", "the Grey Kestrel")
    assert own.concepts("PostgreSQL") == load().concepts("PostgreSQL")


def test_odd_groups_in_the_configuration_do_no_harm():
    own = load({"synonyms": [[], [""], ["[a]", "b: c|d"], ["!!!"]], "opposites": [["armed"]]})

    assert share_a_concept("a", "b c d", own)


@pytest.mark.parametrize("kind", KINDS)
def test_every_listed_name_can_be_matched(kind):
    lines = [line for line in data_lines(kind) if not line.startswith("[")]
    for name in re.split(r"[\s|:]+", " ".join(lines)):
        assert name.count("-") < LONGEST_PHRASE
        assert load().match(name.split("-"), 0)[1], name


def test_every_word_of_the_thesaurus_finds_its_group():
    for line in data_lines("thesaurus"):
        group = set(map(stem, line.replace(":", "").split()))
        assert len(group) > 1, line
        for term in map(stem, line.partition(":")[0].split()):
            assert term[0] == MINOR or group - {term} <= _kindred(term), (term, line)


def test_a_class_finds_its_members_and_not_the_other_way_round():
    assert "yen" in _kindred(stem("currency"))
    assert not _kindred("yen")


@pytest.mark.parametrize("text", ["Rubbish goes in one heap", "Previews get turned off", "Previews were thrown away"])
def test_a_claim_in_other_words_is_related(tmp_path, text):
    memory = Memory.init(tmp_path)
    stored = memory.remember("Waste reports are disabled, and then discarded", kind="decision")

    assert [claim.id for claim in memory.remember(text, kind="decision").related] == [stored.id]


def test_every_general_word_is_found_by_its_stem():
    assert all(map(_is_general, terms(" ".join(data_lines("general")))))
    assert not _is_general(stem("invoice"))
