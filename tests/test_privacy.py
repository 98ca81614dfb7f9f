import base64
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from urllib.parse import quote

import pytest

from benchmarks import privacy_cases, privacy_further
from benchmarks.privacy import measure
from zeref.guards.fact import MAX_TEXT
from zeref.guards.privacy import MASK, TIMED_OUT, WITHHELD, Scanner, for_config
from zeref.project.config import Config

TOKEN = privacy_cases.fill(Random(1), "ghp_{b62:36}")
EMAIL = "marta.novak@" + "mailbox.org"
SCANNER = Scanner()


def test_the_published_error_rates_hold_on_another_seed():
    found = measure(range(7, 8))
    assert min(found["credentials caught"], found["disguised caught"]) >= 97
    assert found["caught with no family rule"] >= 85
    assert found["personal data replaced"] >= 95
    assert max(found["look-alikes touched"], found["project claims touched"]) <= 1
    assert max(found["project claims refused for wording"], found["wording: ordinary refused"]) <= 1
    assert min(found["wording: boasts refused"], found["wording: aimed at a model refused"]) >= 85


def test_a_finding_gives_the_kind_and_the_place_in_the_writers_own_text():
    text = f"ﬁ\u200b Ключ {TOKEN[:9]}\u200b{TOKEN[9:]} готов"
    found = SCANNER.screen(text).credential
    assert (found.kind, text[: found.start], text[found.end :]) == ("GitHub token", "ﬁ\u200b Ключ ", " готов")


def test_three_layers_of_encoding_are_seen_through():
    wrapped = base64.b64encode(quote(f"token: {TOKEN}").encode()).hex()
    assert SCANNER.mask(f"Use {wrapped} here") == f"Use {MASK} here"


@pytest.mark.parametrize("escape", ["&#{:d};", "&#x{:x};", "\\u{:04x}", "\\x{:02x}"])
def test_escapes_are_seen_through(escape):
    assert SCANNER.mask(f"Use {''.join(escape.format(ord(letter)) for letter in TOKEN)} here") == f"Use {MASK} here"


@pytest.mark.parametrize(
    "template",
    [
        "Access for the build: nfp_{b62:36}",
        "The key that Ops issued on Monday after the review is {hex:32}",
        "We pasted {uuid} into the dashboard as the secret",
        "The sync works with 1000.{hex:32}.{hex:32}",
        "Use sgp_{hex:16}_{hex:40} for now",
    ],
)
def test_a_token_of_an_unknown_family_is_told_by_its_sentence_or_its_form(template):
    assert SCANNER.screen(privacy_cases.fill(Random(2), template)).credential


@pytest.mark.parametrize(
    ("kind", "templates"),
    [
        ("national id", ["SSN:{digit:9}", "СНИЛС {digit:11}", "マイナンバーは{digit:12}です", "ABCPE{digit:4}F"]),
        ("phone number", ["手机号是138{digit:8}", "0049 30 {digit:7}", "Su móvil es 6{digit:2} {digit:3} {digit:3}"]),
        ("street address", ["At Via Verdi 27", "ул. Лесная, д. 5", "東京都渋谷区神南1-2-3", "Storgata 4", "PO Box 71"]),
    ],
)
def test_personal_data_is_known_in_other_countries_forms(kind, templates):
    assert {SCANNER.screen(privacy_cases.fill(Random(2), text)).redactions for text in templates} == {(kind,)}


@pytest.mark.parametrize("around", ["Пишите на {} завтра", "Γράψτε στο {} αύριο", "連絡先は{}です。１５分"])
def test_only_the_personal_data_changes(around):
    assert SCANNER.screen(around.format(EMAIL)) == (around.format("{email address}"), ("email address",), None)


@pytest.mark.parametrize(
    "template",
    [
        "src/auth/token_store.py:10-20",
        "commit:{hex:40}",
        "claim:{hex:12}",
        "raw:{hex:64}",
        "https://github.com/acme/auth-token/blob/{hex:40}/src/keys.py#L10",
        "{uuid}",
        "session_01{b62:22}",
        "claude/fix-auth-01{b62:22}",
        "dependabot/npm_and_yarn/jsonwebtoken-9.0.2",
        "Zoë O'Brien",
        "Via Redis 7, step 2 Fast Lane is skipped",
        "The account SID is AC{hex:32}",
        "{digit:12}-{b36:32}.apps.googleusercontent.com",
        "UD{b32:54} signs in",
        "-----BEGIN CERTIFICATE-----\n{lines:4}\n-----END CERTIFICATE-----",
    ],
)
def test_references_ids_branches_and_names_pass(template):
    for seed in range(100):
        text = privacy_cases.fill(Random(seed), template)
        assert SCANNER.screen(text) == (text, (), None)


def test_what_was_screened_passes_a_second_screening():
    for case in privacy_cases.cases(3) + privacy_further.cases(3):
        once = SCANNER.scrub(case.text)
        assert SCANNER.screen(once) == (once, (), None)


def test_exact_mode_keeps_personal_data_and_no_mode_keeps_a_credential():
    text = f"{EMAIL} has {TOKEN}"
    assert for_config(Config(privacy="exact")).scrub(text) == SCANNER.mask(text) == f"{EMAIL} has {MASK}"
    for mode in ("abstract", "local-only"):
        assert for_config(Config(privacy=mode)).scrub(text) == f"{{email address}} has {MASK}"


def test_a_project_adds_its_own_patterns_and_allowances():
    scanner = Scanner({"door code": r"door-\d{4}"}, {"customer": r"клиент-\d+"}, [r"marta\.novak@\S+"])
    assert scanner.screen("It is ｄｏｏｒ-1234").credential.kind == "door code"
    assert scanner.scrub(f"клиент-77 wrote to {EMAIL}") == f"{{customer}} wrote to {EMAIL}"


def test_an_allowance_for_part_of_a_credential_does_not_let_it_through():
    assert Scanner(allow=["ghp_"]).mask(TOKEN) == MASK


@pytest.mark.parametrize("section", ["credentials", "personal"])
def test_a_pattern_that_runs_out_of_time_fails_closed(section):
    scanner, text = Scanner(**{section: {"slow": r"(a|aa)+\1$"}}), "a" * 80 + "!"
    assert scanner.screen(text).credential.kind == TIMED_OUT
    assert scanner.scrub(text) == WITHHELD


@pytest.mark.parametrize("unit", ["a", "password=", "password ", "1 ", "a.a@", "://a:", "eyJ", "%41", "ﷺ", "login a0/"])
def test_a_claim_at_the_size_limit_is_quick_whatever_it_holds(unit):
    began = time.process_time()
    credential = SCANNER.screen((unit * MAX_TEXT)[:MAX_TEXT]).credential
    assert time.process_time() - began < 1
    assert credential is None or credential.kind != TIMED_OUT


def test_a_large_output_loses_only_its_credentials():
    lines = "".join(f"line {number}: compiled without warnings\n" for number in range(15_000))
    assert SCANNER.mask(lines + TOKEN + "\n" + lines) == lines + MASK + "\n" + lines


def test_an_ordinary_sentence_loads_no_pattern_engine():
    code = "import sys, zeref.guards.privacy as p; p.Scanner().screen('Tokens last 30 days'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[1], text=True)
    assert "regex" not in loaded.split()


def test_findings_are_ordered_and_inside_the_text_whatever_it_holds():
    parts = [TOKEN, EMAIL, "password", "token", " is ", "://", "%41", "+1", "4111", "/home/", "\\n", "-----", "\ud83d"]
    parts += [*"=:@./ \n\"'İﷺ²٣\u200b\u0301"]
    chance = Random(5)
    for _ in range(3000):
        text = "".join(chance.choices(parts, k=chance.randint(1, 14)))
        edges = [edge for found in SCANNER.credentials(text) for edge in (found.start, found.end)]
        assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
        assert f" {TOKEN} " not in SCANNER.scrub(text)
