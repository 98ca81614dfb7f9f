"""Everyday inputs that have broken other memory tools. Hooks, MCP and `connect` have tests of their own."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
from support import Project

from zeref import InputError

routes = pytest.mark.parametrize("route", ["import", "inbox"])


def take(project, route, files):
    """Bring files in, and return whatever was said about them."""
    folder = "notes" if route == "import" else "memory/sync/inbound"
    for name, content in files.items():
        project.write(f"{folder}/{name}", content)
    return str(project.memory.import_notes(project.root / folder) if route == "import" else project.memory.sync())


def test_search_syntax_is_plain_words(project):
    texts = {
        "PAY-358": "Refunds wait for PAY-358",
        "don't retry": "Clients don't retry a declined card",
        "config.yaml": "Budgets are set in config.yaml",
        "std::vector": "Samples are held in a std::vector",
        "NOT": "The query uses NOT EXISTS",
        "订单": "订单数据保存在主库",
        "キャッシュ": "キャッシュは毎晩消去する",
        "cafe\u0301": "The café opens at nine",
        "cafe": "The café opens at nine",
    }
    project.memory.remember_many({"text": text} for text in texts.values())

    for query, text in texts.items():
        assert project.memory.recall(query).items[0].text == text
    for query in ('"', "NOT", "a* OR (", "NEAR(a b)", "text:"):
        assert project.json("recall", query)["query"] == query


@routes
def test_an_unquoted_colon_in_a_header_spoils_nothing(project, route):
    files = {"a.md": "---\ntitle: Storage: phase two\nkind: note\n---\nDisks are mirrored.\n", "b.md": "Logs rotate.\n"}

    said = take(project, route, files | {"c.md": "---\nkind: note\ntags: [a\n  b: {\n---\nQueues drain.\n"})

    assert project.texts() == ["Disks are mirrored.", "Logs rotate."]
    assert "c.md" in said and "YAML" in said


@routes
def test_header_values_stay_as_they_were_typed(project, route):
    header = "title: 2025-10-24\nkind: question\ntopic: 1.10\nowner: no\ntags:\nwhy:"

    take(project, route, {"a.md": f"---\n{header}\n---\nWho rotates keys?\n", "b.md": "---\ntitle: 2025-10-24\n---\n"})

    question, titled = project.memory.list()
    assert (question.topic, question.owner, question.why) == ("1.10", "no", None)
    assert titled.text == "2025-10-24"


@routes
def test_only_the_opening_block_is_a_header(project, route):
    take(project, route, {"a.md": "---\ntopic: ops\n---\nFirst.\n\n---\n\nowner: second\n\n---\n\nThird.\n"})

    (claim,) = project.memory.list()
    assert all(part in claim.text for part in ("First.", "owner: second", "Third.")) and "topic" not in claim.text


@routes
@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_a_note_reads_the_same_however_it_was_saved(project, route, encoding, end):
    note = "---\nkind: lesson\ntopic: Café\n---\nA mutex here\ndeadlocks – twice.\n"

    take(project, route, {"a.md": note.replace("\n", end).encode(encoding)})

    (claim,) = project.memory.list()
    assert (claim.kind, claim.topic, claim.text) == ("lesson", "Café", "A mutex here\ndeadlocks – twice.")


def test_a_narrow_console_encoding_loses_nothing(project):
    text, narrow = "Drafts → 日本語 reviewers", {"PYTHONIOENCODING": "cp1252"}
    project.store(text)

    for arguments in (["--help"], ["list"], ["recall", "drafts"]):
        assert project.run(*arguments, env=narrow).stdout
    assert project.json("list", env=narrow)[0]["text"] == text
    assert text in project.page("hot.md")


def test_half_an_emoji_leaves_the_history_readable(project):
    line = '{"text": "Half \\ud83d of it", "kind": "note"}'
    project.write("half.jsonl", line.replace("of it", "again"))

    project.run("remember", "--stdin-json", stdin=line)
    project.run("import", "half.jsonl")

    shutil.rmtree(project.folder / "state")
    assert project.texts() == ["Half \ufffd again", "Half \ufffd of it"]


def test_every_topic_has_a_page_that_any_disk_can_hold(project):
    topics = ["Q3 Report", "q3-report", "🚀", "🎯", "数据库", "缓存", "Enable/Disable", "what: why?", "aux"]
    ids = [project.store(f"Entry {number}", kind="note", topic=topic) for number, topic in enumerate(topics)]

    named = [part for part in project.page("index.md").split("`") if part.startswith("views/")]
    read = "".join(map(project.memory.read, named))
    assert all(claim_id in read for claim_id in ids)
    pages = list((project.folder / "views").iterdir())
    assert len({page.name.lower() for page in pages}) == len(pages)
    assert all(page.is_file() and page.stem != "aux" and not set(page.name) & set('<>:"\\|?*') for page in pages)


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize(("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_linked_instruction_files_stay_linked_and_are_read_once(tmp_path, link, target):
    project = Project(tmp_path / "My Projects" / "shop")
    project.write(target, "- Never push on a Friday\n")
    (project.root / link).symlink_to(target)

    project.run("init")
    result = project.json("import", link, target)

    assert os.readlink(project.root / link) == target
    assert (project.root / target).read_text(encoding="utf-8").count("zeref:begin") == 1
    assert (result["stored"], result["duplicate"]) == (1, 0)


def test_a_new_worktree_has_its_own_state_and_writes(project, tmp_path):
    project.store("Prices are in cents")
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    tree = Project(tmp_path / "tree")

    tree.run("remember", "Logs rotate daily")

    assert tree.texts() == ["Logs rotate daily", "Prices are in cents"]
    assert project.texts() == ["Prices are in cents"]


def test_twenty_writers_at_once_all_land(project):
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda number: project.run("remember", f"Entry {number}", "--kind", "note"), range(20)))

    assert len(project.texts()) == 20
    project.run("check")


def test_no_route_stores_a_blank_claim(project):
    wrong = json.dumps({"content": "Prices are in cents"})

    assert '"text"' in project.run("remember", "   ", ok=[2]).stderr
    assert '"text"' in project.run("remember", "--stdin-json", stdin=wrong, ok=[2]).stderr
    with pytest.raises(InputError):
        project.memory.remember("\u200b\n")
    assert '"text"' in take(project, "import", {"a.jsonl": wrong})
    for route in ("import", "inbox"):
        take(project, route, {"a.md": "---\nkind: fact\n---\n \n", "b.md": "\u200b\n", "CLAUDE.md": "\u200b\u200b"})
    assert project.texts() == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Кэш очищается каждую ночь", "cp1251"),
        ("キャッシュは毎晩消去します", "cp932"),
        ("注文は毎晩保存する", "cp932"),
        ("缓存每天晚上都会被清除", "gbk"),
        ("캐시는 매일 밤 지워집니다", "cp949"),
        ("Größe, déjà créé — “ja”…", "cp1252"),
        ("Always allow the letters äöüß and åÅÄÖ in the “CAFÉ” menu", "cp1252"),
        ("A ————— rule, and ñ", "cp1252"),
    ],
)
def test_a_note_in_a_countrys_code_page_reads_like_a_clean_one(project, text, encoding):
    project.write("memory/sync/inbound/a.md", f"---\ntype: Risk\n---\n{text}\n".encode(encoding))
    assert project.texts(kind="risk") == [text]


def test_a_line_in_another_encoding_garbles_no_other(project):
    project.store("Кэш очищается каждую ночь", kind="note")
    project.write("memory/MEMORY.md", project.page("MEMORY.md").encode() + "- The café closes\n".encode("cp1252"))
    assert project.texts() == ["The café closes", "Кэш очищается каждую ночь"]


def test_the_rest_of_a_sentence_under_a_claim_is_kept_and_is_no_claim(project):
    project.store("Orders are stored in PostgreSQL")
    line = next(line for line in project.page("DECISIONS.md").splitlines() if "Orders" in line)
    project.edit("DECISIONS.md", line, f"{line}\n  except archived ones")
    assert project.texts() == ["Orders are stored in PostgreSQL"]
    assert "except archived ones" in next(project.folder.glob("sync/inbound/*")).read_text()


def test_evidence_may_be_named_from_a_subfolder(project):
    for name in ("config.py", "limits.py", "api/config.py", "api/only.py"):
        project.write(name, f"NAME = {name!r}\n")
    refs = [word for ref in ("./config.py:1", "../limits.py", "only.py", "config.py") for word in ("--evidence", ref)]
    Project(project.root / "api").run("remember", "The API has settings", *refs)
    assert [item.ref for item in project.memory.list()[0].evidence] == [
        "api/config.py:1",
        "limits.py",
        "api/only.py",
        "config.py",
    ]


def test_letter_case_tells_flags_and_code_apart(project):
    for text in ("Run git branch -d when merged", "Run git branch -D when merged", "Send `userId`", "Send `userID`"):
        assert project.memory.remember(text).outcome != "duplicate"
    assert project.memory.remember("run Git branch -d when merged").outcome == "duplicate"


def test_compatible_takes_several_ids(project):
    ids = [project.store(text) for text in ("Orders are cached for reads", "Orders are archived yearly")]
    project.run("remember", "Orders are cached and archived by a worker", "--compare", "--compatible", *ids)
    assert "quotes" in project.run("remember", "two", "words", ok=[2]).stderr


def test_python_callers_may_give_dates_and_paths(project):
    project.write("a.py", "x = 1\n")
    claim = project.memory.remember("Frozen", expires=date(2090, 1, 1), evidence=[Path("a.py")]).claim
    assert claim.expires.startswith("2090-01-01") and project.memory.recall(file=Path("a.py")).items
    for many in (project.memory.recall_many, project.memory.remember_many):
        with pytest.raises(InputError, match="mapping"):
            many(["text alone"])
