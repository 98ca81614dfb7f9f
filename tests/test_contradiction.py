import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

from benchmarks import guards
from zeref.guards.contradiction import judge
from zeref.guards.contradiction.parse import english
from zeref.text.lexicon import data_lines, load


def pairs(name):
    lines = (Path(__file__).parent / "data" / f"{name}_pairs.txt").read_text(encoding="utf-8").splitlines()
    return [tuple(line.split(" | ")) for line in lines if not line.startswith("#")]


def relation(stored, incoming, lexicon=None):
    verdict = judge(stored, incoming, lexicon or load())
    return verdict and verdict.relation


def test_claims_that_cannot_both_hold_clash():
    assert [pair for pair in pairs("clashing") if relation(*pair) != "conflict"] == []


def test_a_clash_is_found_whichever_claim_came_first_unless_one_reports_a_move():
    for stored, incoming in pairs("clashing"):
        if "gives up" not in judge(stored, incoming, load()).reason:
            assert relation(incoming, stored) == "conflict", (incoming, stored)


def test_another_subject_scope_or_attribute_is_neither_a_clash_nor_a_duplicate():
    assert [(a, b) for a, b in pairs("unclashing") if relation(a, b) or relation(b, a)] == []


@pytest.mark.parametrize(
    ("stored", "incoming", "reason"),
    [
        ("Use PostgreSQL 16", "Use MySQL", "Same subject, different choice: PostgreSQL and MySQL."),
        ("The timeout is 30 s", "The timeout is 500 ms", "Same subject, different value: 30 s and 500 ms."),
        ("Ops owns billing", "Billing is owned by Finance", "Same subject, different owner: Ops and Finance."),
        ("The bucket is private", "The bucket is public", "Same subject, opposite words: private and public."),
        (
            "Cargo.lock is committed",
            "Never commit Cargo.lock",
            'One affirms what the other denies: "commit Cargo.lock".',
        ),
        ("Lint runs before tests", "Tests run before lint", "Same two things, in the opposite order."),
        ("Receipts go via Postmark", "Never use Postmark", "One rules out Postmark, and the other relies on it."),
        (
            "CI runs on Jenkins",
            "We moved CI from Jenkins to Buildkite",
            "The incoming claim gives up Jenkins, which the stored one relies on.",
        ),
    ],
)
def test_a_halt_says_what_clashes(stored, incoming, reason):
    assert judge(stored, incoming, load()).reason == reason


@pytest.mark.parametrize(
    ("stored", "incoming"),
    [
        ("Orders are stored in PostgreSQL", "orders  are stored in postgresql."),
        ("Orders are stored in PostgreSQL", "Store orders in Postgres"),
        ("The timeout is 30 s", "The timeout is 30000 ms"),
        ("Never deploy on Fridays", "Don’t deploy on Fridays"),
        ("The default class is gp3", "gp3 is our default class"),
        ("Access tokens expire after 30 minutes", "The access token lifetime is 30 minutes"),
        ("Logs are kept for 30 days", "Logs are deleted after 30 days"),
        ("The sync runs every 30 minutes", "The sync interval is 30 minutes"),
        ("Orders are stored in PostgreSQL", "We keep orders in Postgres"),
        ("The term starts on 2026-09-07", "The term begins on Sept 7th, 2026"),
        ("Secrets must never be committed", "Don't commit secrets"),
        ("In CI, warnings are errors", "Warnings are errors in CI"),
        ("Uploads are limited to 10 MB", "Uploads are capped at 10 MB"),
        ("PDFs are generated with WeasyPrint", "We use WeasyPrint to generate PDFs"),
        ("Platform is responsible for the gateway", "The gateway is owned by Platform"),
        ("Логи хранятся 30 дней", "логи хранятся 30 дней."),
        ("Le caf\u00e9 est gratuit", "Le cafe\u0301 est gratuit"),
    ],
)
def test_a_rewording_is_a_duplicate(stored, incoming):
    assert relation(stored, incoming) == relation(incoming, stored) == "duplicate"


@pytest.mark.parametrize(
    ("stored", "incoming"),
    [
        ("Ids are int32", "Ids are int64"),
        ("The proxy speaks HTTP", "The proxy speaks HTTPS"),
        ("Jan owns the API", "Jane owns the API"),
        ("The plans are cached", "The planes are cached"),
        ("We use Python 3.1", "We use Python 3.10"),
        ("The offset is -5", "The offset is 5"),
        ("The link is 10 Mb", "The link is 10 MB"),
        ("The seed is 12345678901234567890", "The seed is 12345678901234567891"),
        ("The fee is 1.000 EUR", "The fee is 1 EUR"),
        ("The entry is src/App.ts", "The entry is src/app.ts"),
        ("Clients should retry the call", "Clients must retry the call"),
        ("No, deploy on the weekend", "No deploy on the weekend"),
        ("Not all of the tests are run", "The tests are not run"),
        ("The build is ✅", "The build is ❌"),
        ("The limit is at most 5", "The limit is at least 5"),
        ("The user is blocking", "The user is blocked"),
        ("Turn the cache on", "Turn the cache off"),
        ("Logs are kept after 30 days", "Logs are deleted after 30 days"),
        ("Payments are held for 2 days", "Payments are deleted after 2 days"),
        ("Never keep logs for 30 days", "Never delete logs after 30 days"),
        ("Backups are taken daily", "Backups are used daily"),
        ("Secrets must not be committed", "Commit secrets"),
        ("Commits do not have to be signed", "Do not sign commits"),
        ("You need not sign commits", "You must not sign commits"),
        ("Data is shared with Acme", "Acme shares data"),
        ("The freeze starts on 15 December", "The freeze starts on 15 December 2027"),
        ("The limit is a hundred and twenty", "The limit is a hundred and twenty-one"),
        ("The job stopped running", "The job is running"),
        ("Le cache est actif", "Les caches sont actifs"),
        ("Él va a casa", "Él va casa"),
        ("キャッシュを使う", "キャッシュを使わない"),
        ("कल काम", "काल कम"),
    ],
)
def test_a_different_number_name_or_negation_is_never_a_duplicate(stored, incoming):
    assert "duplicate" not in (relation(stored, incoming), relation(incoming, stored))


def test_a_project_teaches_the_rules_its_own_words():
    own = load({"alternatives": [["heron", "kestrel"]], "opposites": [["armed", "idle"]]})
    for pair in [("Billing runs on heron", "Billing runs on kestrel"), ("The alarm is armed", "The alarm is idle")]:
        assert (relation(*pair), relation(*pair, own)) == (None, "conflict")


def test_sentences_of_made_up_words_never_clash():
    chance = random.Random(7)
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    words = ["".join(chance.choices(syllables, k=3)) for _ in range(30)]
    sentences = [" ".join(chance.choices(words, k=14)).capitalize() for _ in range(40)]

    assert not any(relation(a, b) for a in sentences for b in sentences if a != b)


def test_a_long_text_that_is_not_english_never_loads_the_rules():
    first = "Die Bestellungen werden nach dreissig Tagen aus unserer zentralen Datenbank PostgreSQL dauerhaft entfernt"
    script = (
        "import sys; from zeref.guards.contradiction import judge; from zeref.text.lexicon import load;"
        "print(judge(*sys.argv[1:], load()), 'zeref.guards.contradiction.rules' in sys.modules)"
    )
    command = [sys.executable, "-c", script, first, first.replace("PostgreSQL", "MySQL")]
    root = Path(__file__).parent.parent

    assert subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout == "None False\n"


def test_every_job_that_the_grammar_calls_single_is_a_family_in_the_lexicon():
    jobs = {line.partition(":")[0].partition("|")[0] for line in data_lines("alternatives")}

    assert english.listed()["single"].keys() <= jobs


def test_any_jumble_of_known_words_gets_a_verdict_and_repeats_itself():
    chance = random.Random(3)
    grammar = [chance.choice(line.split()[1:]).replace("-", " ") for line in data_lines("grammar") * 2]
    odd = [
        *".,;:()?`'\"-$%",
        "5",
        "1.2",
        "3 s",
        "9e99",
        "٣",
        "²",
        "1 March",
        "Redis",
        "MySQL",
        "a/b",
        "n't",
        "'s",
        "``",
    ]
    for _ in range(1500):
        words = chance.choices(grammar, k=chance.randint(0, 5)) + chance.choices(odd, k=chance.randint(1, 3))
        chance.shuffle(words)
        text, changed = " ".join(words), " ".join([*words[1:], chance.choice(grammar + odd)])

        assert relation(text, text) == "duplicate"
        assert relation(text, changed) in (None, "conflict", "duplicate")


@pytest.mark.parametrize("piece", ["1 ", "9", "`", "(", "every ", "a-b-", "x is 1 s; ", "Use Redis, MySQL 1, not "])
def test_the_longest_text_is_judged_quickly_whatever_it_holds(piece):
    text = (piece * 2000)[:2000]
    start = time.process_time()
    relation(text, text.replace("1", "2") + " now")

    assert time.process_time() - start < 0.5


def test_the_error_rates_hold_on_the_projects_that_the_rules_were_tuned_on():
    figures = guards.measure(guards.DATA / "tuned")

    assert figures["caught"] >= 55
    assert figures["false halts"] <= 1
    assert figures["load halts"] == figures["conflicts dropped"] == 0
