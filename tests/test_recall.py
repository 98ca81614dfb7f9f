"""What recall finds, in what order, and what it says about the match."""

import random
import shutil

import pytest

from zeref import Memory
from zeref.model.budgets import tokens
from zeref.model.errors import InputError
from zeref.recall.period import named_period
from zeref.store import search_index as index

CLAIMS = {
    "ticket": "PAY-358 tracks the double charge",
    "retry": "Don't retry a declined card",
    "config": "Limits are read from deploy/config.yaml",
    "vector": "Prefer std::vector in the C++ client",
    "not": "The word NOT is reserved in filters",
    "camel": "retryCount starts at zero",
    "snake": "max_batch_size is a power of two",
    "route": "Clients call /v1/embed",
    "han": "订单数据保存在主库",
    "kana": "キャッシュは毎晩消去する",
    "hangul": "주문은 데이터베이스에 저장한다",
    "cyrillic": "Заказы хранятся в основной базе",
    "accent": "The caf\u00e9 menu is static",
    "typo": "Prometheus scrapes each exporter",
    "stem": "Invoices were written by the billing worker",
    "job": "Orders are in PostgreSQL",
    "kindred": "Telemetry is forbidden",
    "initials": "Our RBP is weekly",
    "spelling": "Vapor readings are digitized",
}


def notes(memory, *texts, **fields):
    return [result.id for result in memory.remember_many({"text": text, "kind": "note"} | fields for text in texts)]


def found(memory, query="", **options):
    return [item.id for item in memory.recall(query, **options).items]


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    memory = Memory.init(tmp_path_factory.mktemp("varied"))
    return memory, dict(zip(CLAIMS, notes(memory, *CLAIMS.values()), strict=True))


@pytest.mark.parametrize(
    ("query", "name"),
    [
        *[("PAY-358", "ticket"), ("don’t retry", "retry"), ("config.yaml", "config"), ("std::vector", "vector")],
        *[("C++", "vector"), ("NOT", "not"), ("retry_count", "camel"), ("retry count", "camel")],
        *[("retrycount", "camel"), ("maxBatchSize", "snake"), ("/v1/embed", "route"), ("订单", "han"), ("库", "han")],
        *[("キャッシュ", "kana"), ("ｷｬｯｼｭ", "kana"), ("주문", "hangul"), ("ЗАКАЗЫ", "cyrillic")],
        *[("cafe\u0301", "accent"), ("cafe", "accent"), ("promethues", "typo"), ("exportter", "typo")],
        *[("who writes an invoice?", "stem"), ("which database?", "job"), ("what is banned?", "kindred")],
        *[("rolling backup plan", "initials"), ("digitisation", "spelling"), ("vapour", "spelling")],
    ],
)
def test_any_spelling_finds_the_claim_first(varied, query, name):
    memory, ids = varied
    assert found(memory, query)[0] == ids[name]


def test_no_query_is_taken_for_syntax(varied):
    chance = random.Random(1)
    parts = [*"\"'*^:()%_\\#=@+.-?\0\ud83d\u0301ß½注", " ", " AND ", "NEAR(", "31 February 2026", "0000-99", "9999 may"]
    queries = ["".join(chance.choices(parts, k=chance.randint(1, 6))) for _ in range(300)]
    packs = varied[0].recall_many({"query": query, "topic": chance.choice([None, query])} for query in queries)
    assert all(pack.markdown.startswith("Coverage: ") for pack in packs)


def test_a_very_long_query_is_known_by_its_telling_words(varied):
    memory, ids = varied
    assert (
        found(memory, " ".join(f"filler{'x' * (n % 40)}" for n in range(100)) + " Prometheus " * 2000)[0] == ids["typo"]
    )


@pytest.mark.parametrize(
    ("query", "coverage"),
    [("add a mutex around token refresh", "direct"), ("token lifetime", "partial"), ("make the footer blue", "none")],
)
def test_coverage_says_how_much_one_claim_holds(memory, query, coverage):
    memory.remember("A mutex around token refresh deadlocks on re-auth", kind="lesson")
    assert memory.recall(query).coverage == coverage
    assert bool(found(memory, query, minimum_coverage="direct")) == (coverage == "direct")


def test_words_spread_over_several_claims_are_not_direct(memory):
    notes(memory, "Staging has two nodes", "The VPC range is private")
    assert memory.recall("staging VPC").coverage == "partial"


def test_the_words_of_a_replaced_claim_lead_to_the_last_replacement(memory):
    (old,) = notes(memory, "Tickets are tracked in Heron", at="2026-01-01")
    (middle,) = notes(memory, "We moved to Kestrel", supersedes=old)
    (new,) = notes(memory, "Osprey took over", supersedes=middle)
    assert found(memory, "Heron") == [new]
    assert memory.recall("Heron").coverage == "partial"
    assert found(memory, "Heron", as_of="2026-01-02") == [old]
    assert found(memory, "Heron", as_of="2025-12-31") == []


def test_a_retracted_claim_is_not_recalled(memory):
    (claim,) = notes(memory, "Tickets are tracked in Heron")
    memory.retract(claim)
    pack = memory.recall("Heron")
    assert (pack.items, pack.coverage, pack.omitted) == ((), "none", 0)


def test_a_disputed_claim_comes_with_its_other_side(memory):
    stored = memory.remember("Invoices are rendered by the worker").id
    incoming = memory.remember("The browser draws each bill", contradicts=stored).id
    assert found(memory, "worker", limit=1) == found(memory, "browser draws") == [stored, incoming]
    assert memory.recall("worker").markdown.count("DISPUTED") == 2


def test_a_claim_brings_what_it_rests_on_and_what_rests_on_it(memory):
    (base,) = notes(memory, "The vendor throttles at noon")
    (built,) = notes(memory, "Exports run after dusk", evidence=[f"claim:{base}"])
    assert found(memory, "dusk") == [built, base]
    assert found(memory, "vendor throttles") == [base, built]


def test_an_answer_is_found_by_the_question_before_it(memory):
    notes(memory, "Lunch is late", session="other", by="Bo")
    asked = notes(memory, "Which printer jammed?", session="chat", by="Al")
    answer = notes(memory, "The one upstairs", session="chat", by="Bo")
    assert found(memory, "Which printer did Bo say jammed?")[:2] == answer + asked


def test_an_author_and_a_date_choose_between_equal_claims(memory):
    (march,) = notes(memory, "Rotated the signing key", by="Noor", at="2026-03-02", session="a")
    (june,) = notes(memory, "Rotated the signing key", by="Ivo", at="2026-06-09", session="b")
    for query in (
        "Noor signing key",
        "signing key in March",
        "signing key 2026-03-02",
        "what happened on 2 March 2026",
    ):
        assert found(memory, query)[0] == march
    assert found(memory, "signing key")[0] == found(memory, "Ivo")[0] == june


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on March 2nd, 2024", ("2024-03-02", "2024-03-02")),
        ("in Feb 2024", ("2024-02-01", "2024-02-29")),
        ("during december", ("2025-12-01", "2025-12-31")),
        ("in 2023", ("2023-01-01", "2023-12-31")),
        ("port 2023", None),
        ("we may march on", None),
        ("31 February 2026", None),
    ],
)
def test_a_date_is_read_as_people_write_it(text, days):
    period = named_period(text, lambda: "2026-06-01T00:00:00Z")
    assert (period and tuple(map(str, period[:2]))) == days


@pytest.mark.parametrize("joint", ["\n", ": "])
def test_a_section_is_found_by_its_heading_before_those_that_mention_it(memory, joint):
    (section,) = notes(memory, f"Handbook > Releases > Rollback steps{joint}Redeploy the previous tag and tell support")
    notes(memory, f"Handbook > Incidents{joint}See the rollback steps. The rollback steps come first")
    assert found(memory, "rollback steps")[0] == found(memory, "rollbakc steps")[0] == section


def test_a_word_that_only_resembles_an_author_does_not_cover_a_query(memory):
    notes(memory, "The exporter is slow", by="The maintainers")
    assert memory.recall("Who maintains the exporter?").coverage == "partial"


def test_near_copies_do_not_crowd_a_pack(memory):
    line = "The nightly export job failed again with the usual disk error on the shared build runner, attempt"
    (other,) = notes(memory, "Someone should find out why an export of this size takes every byte of the small volume")
    notes(memory, *(f"{line} {number}" for number in range(8)))
    assert other in found(memory, "nightly export", limit=2)


def test_claims_that_match_one_part_of_a_query_make_room_for_those_that_match_another(memory):
    notes(memory, *(f"Amber a{n}" for n in range(110)), *(f"Basalt b{n}" for n in range(130)))

    def first_words(query):
        return [item.text.split()[0] for item in memory.recall(query).items]

    assert first_words("amber basalt")[0] == "Amber" and "Basalt" in first_words("amber basalt")
    assert first_words("amber") == ["Amber"] * 10


def test_a_query_may_name_the_folder_that_a_claim_applies_to(memory):
    billing, _ = (
        memory.remember(f"Tests run with {tool}", applies_to=[f"services/{name}/**"]).id
        for name, tool in (("billing", "pytest"), ("portal", "vitest"))
    )
    assert found(memory, "how do billing tests run?")[0] == billing
    assert found(memory, "billing") == [billing]


def test_a_query_may_name_a_topic(memory):
    (filed,) = notes(memory, "Halves go to the even side", topic="Zorblat")
    assert found(memory, "zorblat") == [filed]


def test_kind_and_topic_narrow_a_query(memory):
    (risk,) = notes(memory, "The queue may fill", kind="risk", topic="Q3 Report")
    notes(memory, "The queue is new", topic="🚀")
    assert found(memory, "queue", kind="risk") == found(memory, "queue", topic="q3-report") == [risk]
    assert found(memory, "queue", topic="🎯") == []


def test_a_file_brings_the_claims_that_cite_it_or_name_it(project):
    project.write("src/auth.py", "def refresh():\n    ...\n")
    project.write("src/other.py", "pass\n")
    memory = project.memory
    (cites,) = notes(memory, "Refreshing needs no lock", evidence=["src/auth.py:1-2"])
    (names,) = notes(memory, "Nobody understands src/auth.py")
    (other,) = notes(memory, "Auth is checked in Python", evidence=["src/other.py"])
    assert found(memory, file="src/auth.py") == [cites, names]
    assert found(memory, "who understands it", file="src/auth.py") == [names, cites]
    assert set(found(memory, file="src")) == {cites, other}


def test_a_pack_keeps_its_budget_and_counts_what_it_left_out(memory):
    notes(memory, *(f"Queue q{n} holds {'é' * (n * 7 % 60)} orders" for n in range(30)))
    for pack, room in zip(
        memory.recall_many({"query": "queue", "max_tokens": size, "reserve_tokens": 10} for size in range(20, 400, 7)),
        range(10, 390, 7),
        strict=True,
    ):
        assert tokens(pack.markdown) == pack.tokens <= room
        assert len(pack.items) + pack.omitted == 30
        assert all(item.text.strip().split()[1] in pack.markdown for item in pack.items)
        assert tokens("".join(line for line in pack.markdown.splitlines() if not line.startswith("- "))) <= 40


def test_a_budget_too_small_says_what_it_would_take(memory):
    notes(memory, "The queue " + "is long and " * 30, "A queue")
    advice = memory.recall("long queue", max_tokens=40, reserve_tokens=5)
    needed = int(advice.markdown.split()[-1].rstrip("."))
    assert not advice.items and not found(memory, "long queue", max_tokens=needed - 1, reserve_tokens=5)
    assert len(found(memory, "long queue", max_tokens=needed, reserve_tokens=5)) == 1
    with pytest.raises(InputError, match="it takes --max-tokens"):
        memory.recall("long queue", max_tokens=2)


def test_local_claims_change_nothing_for_other_readers(project):
    memory = project.memory
    notes(memory, "The walnut queue is slow", "Alpha is slow", "Beta is a queue", session="s")
    queries = [{"query": query} for query in ("slow queue", "wallnut", "walruses", "Alpha", "Quinn")]
    before = memory.recall_many(queries)
    secrets = notes(
        memory, "Walrus wallnut", *(f"queue {n}" for n in range(150)), privacy="local", session="s", by="Quinn"
    )
    assert memory.recall_many(queries) == before
    assert found(project.with_local, "walruses")[0] == secrets[0]
    memory.classify("private", secrets[0], by="Tester")
    assert found(memory, "walruses")[0] == secrets[0]


def test_clones_and_rebuilds_break_ties_alike(project):
    other = project.clone("other")
    notes(project.memory, *(f"Module a{n} drains the queue" for n in range(80)), at="2026-01-02")
    notes(other.memory, *(f"Module b{n} drains the queue" for n in range(80)), at="2026-01-01")
    project.pull(other)
    other.pull(project)
    pack = project.memory.recall("module queue")
    assert len(pack.items) == 10 and other.memory.recall("module queue") == pack
    shutil.rmtree(other.folder / "state")
    assert other.memory.recall("module queue") == pack


def test_an_old_claim_is_found_by_words_too_common_to_read_in_full(memory, monkeypatch):
    monkeypatch.setattr(index, "POSTINGS", 50)
    (both,) = notes(memory, "Amber meets basalt")
    notes(memory, *(f"{word} sample {n}" for word in ("Amber", "Basalt") for n in range(150)))
    pack = memory.recall("amber basalt")
    assert pack.items[0].id == both and "About" in pack.markdown


def test_pending_claims_do_not_hide_the_one_that_they_contradict(memory):
    memory.remember_many({"text": f"Queue q{n} holds 7 jobs"} for n in range(20))
    values = [*range(100, 200), 7]
    first, *later = memory.remember_many({"text": f"The upload timeout is {n} seconds"} for n in values)
    assert [result.outcome for result in later] == ["conflict"] * 100
    assert found(memory, "upload timeout")[0] == first.id


def test_ended_claims_do_not_hide_a_current_one(project):
    memory = project.memory
    standing = memory.remember("The upload timeout is 30 seconds", kind="constraint").id
    for number in range(1, 61):
        adr = (
            f"# Upload timeout {number}\n\n## Status\n\nRejected\n\n## Decision\n\nThe upload timeout is 45 seconds.\n"
        )
        project.write(f"docs/adr/{number:04}-timeout.md", adr)
    project.run("import", "docs/adr")
    assert len(memory.list(status="retracted")) >= 60
    assert standing in found(memory, "upload timeout of 45 seconds")
    assert memory.remember("The upload timeout is 45 seconds").outcome == "conflict"


def test_a_claim_that_wins_a_ruling_is_met_by_later_writes(memory):
    memory.remember("The upload timeout is 30 seconds")
    winner = memory.remember("The upload timeout is 45 seconds").id
    memory.resolve(memory.conflicts()[0].id, "incoming", by="Ada")
    assert [claim.id for claim in memory.remember("The upload timeout is 60 seconds").related] == [winner]


def test_related_claims_are_found_by_words_products_and_evidence(project):
    project.write("src/pay.py", "pass\n")
    memory = project.memory
    worded = project.store("Invoice PDFs are rendered by the billing worker")
    rival = project.store("We run on PostgreSQL")
    cited = project.store("Halves go to the even side", evidence=["src/pay.py"])
    notes(memory, "Invoice PDFs were archived")
    for fields, expected in [
        ({"text": "Invoice PDFs are archived weekly"}, worded),
        ({"text": "MariaDB holds the ledger"}, rival),
        ({"text": "Truncate fractions", "evidence": ["src/pay.py:1"]}, cited),
    ]:
        assert memory.remember_many([fields], dry_run=True)[0].related[0].id == expected
    assert memory.remember("The footer is blue", compare=True).outcome == "stored"


def test_a_later_note_that_restates_an_earlier_one_comes_first(memory):
    (old,) = notes(memory, "The weekly deploy runs from main on Tuesday", session="a")
    (new,) = notes(memory, "The weekly deploy runs from main on Thursday", session="b")
    assert found(memory, "weekly deploy") == [new, old]


def test_a_question_prefers_the_form_of_answer_that_it_asks_for(memory):
    number, name, time, plain = notes(
        memory, *(f"The crew met {end}" for end in ("with 12 guests", "in Lisbon", "early last week", "gladly"))
    )
    firsts = [found(memory, f"{asks} the crew meet?")[0] for asks in ("How many did", "Where did", "When did", "Did")]
    assert firsts == [number, name, time, plain]


def test_a_class_finds_its_members_but_they_do_not_find_each_other(memory):
    (yen,) = notes(memory, "Refunds are made in yen")
    assert (found(memory, "currency"), found(memory, "rupee")) == ([yen], [])


def test_a_section_does_not_crowd_out_the_decision_drawn_from_it(memory):
    decision = memory.remember("Artefacts are kept in the bucket until every release that uses them has ended").id
    notes(memory, "Records > Context\nArtefacts were kept on a disk")
    assert found(memory, "artefacts kept")[0] == decision


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        ("what failed?", "lesson"),
        ("Which dead ends did we hit with caching?", "lesson"),
        ("open questions", "question"),
        ("What’s next?", "progress"),
        ("where did we leave off", "progress"),
        ("any risks?", "risk"),
    ],
)
def test_a_query_that_names_a_kind_finds_claims_of_that_kind(memory, query, kind):
    memory.remember("Caching parsed pages made them go out of date", kind="lesson")
    memory.remember("Should exports be compressed?", kind="question")
    memory.remember("The parser is done, and the printer is half written", kind="progress")
    memory.remember("One person knows the signing process", kind="risk")
    notes(memory, "Guide > Prompts\nOpen the file and ask the next questions. If that failed, leave. It risks little.")
    assert memory.recall(query).items[0].kind == kind


def test_a_cited_path_can_be_copied_from_a_pack(memory, tmp_path):
    (tmp_path / "__init__.py").write_text("WIN = False\n")
    memory.remember("Shims live in one module", evidence=["__init__.py:1"])
    assert "`__init__.py:1`" in memory.recall("shims").markdown
