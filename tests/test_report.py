import html
import json
import re

import pytest
from browsers import ChromiumTab, chromium, firefox

from zeref import InputError

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- {{ 7 * 7 }}"


@pytest.fixture
def filled(project):
    project.write("limits.toml", "retries = 3\n")
    project.commit()
    project.store("Retries are capped at 3", kind="constraint", evidence="limits.toml:1")
    project.store(f"Pages may hold {MARKUP}", why=MARKUP, topic=MARKUP, evidence="limits.toml:1")
    project.store("Orders are stored in PostgreSQL")
    project.store("The door code is on the wiki", kind="note", privacy="local")
    project.conflict = project.memory.remember("Orders are stored in MySQL").conflict
    replacing = project.memory.remember("Café menus print nightly", supersedes=project.store("Menus are typed by hand"))
    project.memory.resolve(replacing.conflict.id, "incoming", by="Tester")
    project.write("limits.toml", "retries = 5 # <b>\n")
    return project


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, tmp_path):
    if request.param == "chromium":
        yield ChromiumTab(request.getfixturevalue("browser").new_page())
    else:
        with firefox(tmp_path) as opened:
            yield opened


def test_the_report_is_untracked_and_has_no_local_claim(filled):
    page = filled.with_local.report().path

    assert page == filled.folder / "sync/outbound/report.html" and filled.git("check-ignore", str(page))
    text = page.read_text(encoding="utf-8")
    assert "door code" not in text and "never local ones" in text and "<img" not in text
    assert f"zeref resolve {filled.conflict.id} --keep incoming" in text


def test_a_page_that_zeref_did_not_make_is_not_overwritten(project):
    project.write("index.html", "<!doctype html><p>Mine")
    for _ in range(2):
        project.run("report", "--output", "memory.html")

    with pytest.raises(InputError, match="did not make it"):
        project.memory.report(project.root / "index.html")


def test_it_works_by_keyboard_on_a_phone_and_asks_for_nothing(filled, browser):
    page, heard, address = (
        browser.new_page(viewport={"width": 360, "height": 700}),
        [],
        filled.memory.report().path.as_uri(),
    )
    page.on("request", lambda request: heard.append(request.url))
    page.on("pageerror", heard.append)
    page.goto(address)

    assert page.locator("#claims > ol > li", has_text=MARKUP).count() == 1 and page.title() != "run"
    assert page.locator("#stale .removed").first.inner_text() == "- retries = 3"
    assert page.locator("#stale .added").first.inner_text() == "+ retries = 5 # <b>"
    assert page.locator("#picture path.changed").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="Café menus").first.press("Enter")
    page.locator("#claims h2", has_text="Claim ").wait_for()
    assert page.locator("#claims .text").all_inner_texts() == ["Café menus print nightly"]
    page.keyboard.press("/")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("orders mysql")
    assert page.locator("#count").inner_text() == "1 claim"
    assert page.locator("article:visible").count() == 1
    page.get_by_role("button", name="Clear").press("Enter")
    page.select_option("#status", "stale")
    assert page.locator("#claims > ol > li").count() == 2
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert {one.partition("#")[0] for one in heard} == {address}


def test_ten_thousand_claims_are_searched_and_drawn_a_page_at_a_time(filled, browser):
    path = filled.memory.report().path
    text = path.read_text(encoding="utf-8")
    data = re.search(r'id="data">(.*?)</script>', text)[1]
    rows = [json.loads(data)[0] | {"id": f"{n:012}", "text": f"Service s{n}x has a queue"} for n in range(10_000)]
    path.write_text(text.replace(data, json.dumps(rows)), encoding="utf-8")
    page = browser.new_page()

    page.goto(path.as_uri())
    page.locator("#claims .more").click()
    assert page.locator("#claims > ol > li").count() == 100
    page.fill("#search", "s9999x")

    assert page.locator("#claims > ol > li").count() == 1


def test_a_conflict_offers_only_rulings_that_work_and_marks_an_ended_side(filled):
    filled.memory.retract(filled.conflict.stored[0].id, by="Tester")
    text = filled.memory.report().path.read_text(encoding="utf-8")
    card = re.search(r'(?s)<article class="card conflict".*?</article>', text)[0]
    assert re.findall(r"<code>[^<]*--keep (\w+)", card) == ["incoming", "neither"] and ">retracted<" in card


def test_the_commands_on_a_stale_card_work(filled):
    filled.write("gone.txt", "port = 80\n")
    fact = filled.store("The server listens on port 80", kind="fact", evidence="gone.txt:1")
    (filled.root / "gone.txt").unlink()
    retries = filled.memory.recall("retries capped").items[0].id
    text = html.unescape(filled.memory.report().path.read_text(encoding="utf-8"))

    offered = re.findall(rf"<code>zeref (\w+ (?:{fact}|{retries})[^<]*)", text)

    assert sorted(offered) == sorted(
        [
            f"confirm {fact} --evidence PATH",
            f"retract {fact}",
            f"confirm {retries}",
            f'edit {retries} --confirm --text ""',
            f"retract {retries}",
        ]
    )
    assert not filled.json("edit", retries, "--confirm", "--text", "Retries are capped at 5", "--by", "Tester")["stale"]


def test_a_drifted_claim_shows_what_went_with_its_scope_and_rule(project, tab):
    project.write("jobs/nightly.sh", "echo nightly\n")
    project.commit()
    claim = project.store("The nightly job is `jobs/nightly.sh`", applies_to=["jobs/**"])
    project.run("enforce", claim, "--forbid", "<sudo>", "--by", "The reviewer")
    project.git("mv", "jobs/nightly.sh", "jobs/daily.sh")
    reason = "jobs/nightly.sh is gone; it is now jobs/daily.sh"
    setting = ["Applies to jobs/**", "Rule, approved by The reviewer --forbid '<sudo>'"]

    tab.open(project.memory.report().path.as_uri())

    tab.expect("#stale .fact", setting)
    tab.expect("#claims .fact:not(.decided)", [f"Stale {reason}", *setting])
    assert reason in tab.texts("#stale .changes")[0]


def test_a_search_puts_what_stands_first_and_finds_who_decided(project, tab):
    stands = project.store("Orders are stored in PostgreSQL", owner="The operator")
    project.run("enforce", stands, "--forbid", "mysql", "--by", "Approver")
    project.memory.remember("Orders are stored in MySQL")
    project.memory.retract(project.store("Menus are typed by hand"), by="Retractor", reason="too slow")
    page = project.memory.report().path.as_uri()

    tab.open(f"{page}#q=orders")
    tab.expect("#claims .text", ["Orders are stored in PostgreSQL", "Orders are stored in MySQL"])
    assert "Owner The operator" in tab.texts(".conflict .fact")
    tab.open(f"{page}#q=approver")
    tab.expect("#claims .text", ["Orders are stored in PostgreSQL"])
    tab.open(f"{page}#q=retractor+slow")
    tab.expect("#claims .text", ["Menus are typed by hand"])


def test_a_lead_learns_who_decided_what_and_can_find_the_way_back(project, tab):
    old = project.store("Orders are stored in PostgreSQL", by="The architect", applies_to=["shop/**"])
    project.run("enforce", old, "--forbid", "<mysql>", "--by", "The reviewer")
    new = project.memory.remember("Orders are stored in MySQL", by="The newcomer")
    project.memory.resolve(new.conflict.id, "incoming", by="The lead", reason="the licence ran out")
    project.store("Which host runs it?", kind="question", owner="The operator", evidence=f"claim:{new.id}")
    files = [
        "src/db.py",
        "src/db.pyi",
        "services/billing/app/settings/config.py",
        "services/search/app/settings/config.py",
    ]
    for name in files:
        project.write(name, "value = 1\n")
        project.store(f"See {name}", kind="note", evidence=name)
    project.memory.remember_many({"text": f"Reorders of batch {n} are stored", "kind": "note"} for n in range(70))
    project.memory.remember("Orders are stored in SQLite")
    tab.open(project.memory.report().path.as_uri())
    entries = "#claims > ol > li"

    assert tab.texts(".files a") == [
        "…/search/app/settings/config.py",
        "…/billing/app/settings/config.py",
        *files[1::-1],
    ]
    tab.click(".files a:last-child")
    tab.expect("#claims .text", ["See src/db.py"])
    tab.back()
    tab.expect("#count", ["78 claims"])

    tab.type("#search", "orders stored")
    tab.expect("#count", ["73 claims"])
    assert tab.texts("#claims .text")[:3] == [
        f"Orders are stored in {name}" for name in ("MySQL", "SQLite", "PostgreSQL")
    ]
    tab.click(f'#claims .fact a[href="#claim={old}"]')
    tab.expect("#claims .text", ["Orders are stored in PostgreSQL"])
    (entry,) = tab.texts(entries)
    told = (
        "by The architect",
        "shop/**",
        "Rule, approved by The reviewer --forbid '<mysql>'",
        "Replaced by Orders are stored in MySQL",
        "by The lead on",
        "the licence ran out",
    )
    assert [words for words in told if words not in entry] == []

    tab.back()
    tab.expect("#count", ["73 claims"])
    tab.click("#claims .more")
    tab.click(f"{entries}:nth-child(60) .meta a")
    tab.expect("#count", ["1 claim"])
    for returning in (tab.back, tab.reload):
        returning()
        tab.expect("#count", ["73 claims"])
        assert tab.run("document.querySelector('#search').value") == "orders stored"
        top = tab.run(f"document.querySelector('{entries}:nth-child(60)').getBoundingClientRect().top / innerHeight")
        assert len(tab.texts(entries)) == 73 and -0.2 < top < 1

    tab.click("[type=reset]")
    tab.type("#search", "operator")
    tab.expect("#claims .fact", ["Owner The operator", "Evidence Orders are stored in MySQL"])
    tab.back()
    tab.expect("#count", ["78 claims"])
    tab.click(".side:last-child .command button")
    tab.expect(".side:last-child .command button", ["Copied"])
    tab.expect(".side:last-child .command button", ["Copy"])
