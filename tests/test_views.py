"""Views are bounded, complete, derived, and safe to edit by hand."""

import random
import re
import shutil

import pytest
from markdown_it import MarkdownIt

from zeref import Claim
from zeref.model.budgets import tokens
from zeref.views.render.lines import claim_line

THIRTY = "Logs are kept for 30 days"


@pytest.mark.parametrize("topics", [1, 700])
def test_every_claim_is_reachable_from_the_index_within_the_budgets(project, topics):
    rows = [{"text": f"Module m{n} " + "drains a queue " * (n % 9), "topic": f"area {n % topics}"} for n in range(1400)]
    ids = {result.id for result in project.memory.remember_many(row | {"kind": "risk"} for row in rows)}
    assert tokens(project.page("hot.md")) <= 1000 and "more claims" in project.page("hot.md")
    assert tokens(project.page("index.md")) <= 1500

    pages, seen, waiting = project.views(), set(), ["index.md#topics"]
    while waiting:
        seen.add(link := waiting.pop())
        path, anchor = link.split("#")
        parts = pages[path].decode().split("\n## ")[1:]
        (section,) = [part for part in parts if part.split("\n")[0].lower().replace(" ", "-") == anchor]
        assert tokens(section) <= 1500
        ids -= set(re.findall("`([0-9a-f]{12})`", section))
        waiting += set(re.findall(r"`(\S+\.md#\S+)`", section)) - seen
    assert not ids
    assert all(tokens(project.memory.read(link)) <= 1500 for link in [*sorted(seen)[:5], "risks", "area 0"])


def test_a_write_changes_few_files_and_lines(project):
    project.memory.remember_many({"text": f"Risk r{n} is open", "kind": "risk", "topic": "big"} for n in range(300))
    for topic in ("big", "big", "new"):
        project.commit()
        project.store(f"Something about {project.git('rev-parse', '--short', 'HEAD')}", kind="risk", topic=topic)
        project.git("add", "-A")
        changes = [line.split() for line in project.git("diff", "--cached", "--numstat").splitlines()]
        assert len(changes) <= 6 and sum(int(added) + int(removed) for added, removed, _ in changes) < 60


def test_the_state_and_the_views_come_back_byte_for_byte(project):
    first = project.store(THIRTY, topic="日本語")
    project.memory.remember("Logs are kept for 90 days")
    project.memory.pin(first)
    project.memory.retract(project.store("Who owns billing?", kind="question"))
    claims, views = project.memory.list(), project.views()
    shutil.rmtree(project.folder / "state")
    for name in views:
        (project.folder / name).unlink()
    assert project.memory.list() == claims and project.views() == views


def test_a_pinned_claim_stays_in_hot_however_old(memory):
    old = memory.remember("An old note", kind="note").id
    memory.remember_many({"text": f"Is q{n} answered?", "kind": "question"} for n in range(200))
    memory.pin(old)
    assert old in memory.read()
    memory.pin(old, pinned=False)
    assert old not in memory.read()


def test_any_text_renders_as_one_list_item_of_text():
    chance, parser = random.Random(1), MarkdownIt().enable("strikethrough")
    for _ in range(3000):
        text, why = ("".join(chance.choices("ab1 `*_[]()<>!#&;\\-~\n\x1b:/", k=chance.randint(1, 30))) for _ in "tw")
        blocks = parser.parse(claim_line(Claim(id="0" * 12, kind="note", text=text.strip() or "a", why=why)))
        assert len(blocks) == 7 and {token.type for token in blocks[3].children} <= {"text", "code_inline"}, (text, why)


def test_names_stay_as_they_were_typed():
    text = r'Keep _cache.py, *.pyi and rows["a"] apart by \n for ~5 s, in `Vec<u8>` and `__init__.py`'
    assert text in claim_line(Claim(id="0" * 12, kind="note", text=text))


def test_facts_take_the_room_that_is_left_in_hot(memory):
    fact = memory.remember("Tests run with tox", kind="fact", grade="inferred").id
    assert fact in memory.read()
    memory.remember_many({"text": f"Is q{n} answered?", "kind": "question"} for n in range(200))
    assert fact not in memory.read()


def test_a_changed_line_is_a_proposal_that_a_person_rules_on(project):
    stored = project.store(THIRTY, why="audits")
    project.edit("DECISIONS.md", "30 days", "45 days")
    (conflict,) = project.memory.conflicts()
    assert conflict.stored[0].id == stored
    assert (conflict.incoming.text.rstrip("."), conflict.incoming.why) == ("Logs are kept for 45 days", "audits")
    assert THIRTY in project.page("DECISIONS.md")


def test_changing_one_word_changes_nothing_else(project):
    project.write("a.py", "CAP = 3\n")
    text = "Old pages end in &lt;br&gt; Why: nobody knows"
    project.store(text, kind="note", evidence="a.py:1")
    project.write("a.py", "import os\nCAP = 3\n")
    project.edit("views/general.md", "Old", "Some")
    (claim,) = project.memory.list()
    assert (claim.text, claim.why, claim.evidence[0].ref) == (text.replace("Old", "Some"), None, "a.py:2")


def test_a_changed_owner_and_a_nested_remark_are_kept_and_not_guessed_at(project):
    project.store("Who owns billing?", kind="question", owner="finance")
    project.edit("hot.md", "owner finance", "owner sales")
    project.write("memory/hot.md", project.page("hot.md") + "  - except for refunds\n")
    assert project.texts() == ["Who owns billing?"]
    assert all(words in project.page("sync/inbound/hot.refused.md") for words in ("owner sales", "refunds"))


def test_a_line_takes_its_kind_and_topic_from_where_it_was_written(project):
    project.store(THIRTY, topic="logs")
    project.write("memory/RISKS.md", project.page("RISKS.md") + "- The *one* disk\n  may fill\n")
    project.write("memory/views/logs.md", project.page("views/logs.md") + "\nAlerts go to the pager\n")
    found = {claim.text: claim for claim in project.memory.list()}
    assert found["The *one* disk may fill"].kind == "risk" and found["Alerts go to the pager"].topic == "logs"


def test_what_is_no_claim_is_kept_and_a_deleted_line_comes_back(project):
    claim = project.store(THIRTY)
    project.write("memory/hot.md", project.page("hot.md") + "\n```\nmake deploy\n```\n")
    project.write("memory/DECISIONS.md", re.sub(f".*{claim}.*\n", "", project.page("DECISIONS.md")))
    assert project.texts() == [THIRTY] and claim in project.page("DECISIONS.md")
    assert "make deploy" in project.page("sync/inbound/hot.refused.md")
    assert any("zeref retract" in notice for notice in project.notices)


def test_old_views_with_conflict_markers_are_healed_and_revive_nothing(project):
    claim = project.store("Use `a_b` *here*, (not <there>)", why="it is [old]", evidence="README.md")
    project.memory.remember("Quite the opposite", contradicts=claim)
    old = project.views()
    project.memory.resolve(project.memory.conflicts()[0].id, "neither", by="Tester")
    healthy = project.views()
    for name, page in old.items():
        project.write(f"memory/{name}", b"<<<<<<< HEAD\n" + page + b"=======\n" + healthy[name] + b">>>>>>> idea\n")
    assert project.texts() == [] and project.views() == healthy
    assert not list(project.folder.glob("sync/inbound/*"))


def test_a_file_of_ones_own_among_the_views_is_left_alone(project):
    project.write("memory/views/mine.md", "# Mine\n\n- A thought\n")
    assert project.memory.sync() == [] and "A thought" in project.page("views/mine.md")


def test_a_large_budget_lets_hot_memory_hold_more_than_a_thousand_claims(project):
    project.memory.remember_many({"text": f"Keep m{n} apart", "kind": "lesson"} for n in range(1100))
    project.write("memory/config.yaml", "format: 1\nbudgets: {hot: 60000, section: 60000}\n")
    assert project.memory.read().count("\n- `") == 1100
