import json
import re
import shutil

import pytest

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
    api = pytest.importorskip("playwright.sync_api")
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("needs Chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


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

    assert page.locator("#claims li", has_text=MARKUP).count() == 1 and page.title() != "run"
    assert page.locator("#stale .removed").first.inner_text() == "- retries = 3"
    assert page.locator("#stale .added").first.inner_text() == "+ retries = 5 # <b>"
    assert page.locator("#picture path.changed").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("button", name="Replaced by: Café menus").first.press("Enter")
    assert page.locator("#claims .text").all_inner_texts() == ["Café menus print nightly"]
    page.keyboard.press("/")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("orders mysql")
    assert page.locator("#count").inner_text() == "1 claim"
    assert page.locator("article:visible").count() == 1
    page.get_by_role("button", name="Clear").press("Enter")
    page.select_option("#status", "stale")
    assert page.locator("#claims li").count() == 2
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert heard == [address]


def test_ten_thousand_claims_are_searched_and_drawn_a_page_at_a_time(filled, browser):
    path = filled.memory.report().path
    text = path.read_text(encoding="utf-8")
    data = re.search(r'id="data">(.*?)</script>', text)[1]
    rows = [json.loads(data)[0] | {"id": f"{n:012}", "text": f"Service s{n}x has a queue"} for n in range(10_000)]
    path.write_text(text.replace(data, json.dumps(rows)), encoding="utf-8")
    page = browser.new_page()

    page.goto(path.as_uri())
    page.locator("#claims .more").click()
    assert page.locator("#claims li").count() == 100
    page.fill("#search", "s9999x")

    assert page.locator("#claims li").count() == 1
