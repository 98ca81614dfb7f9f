import pytest
from support import Project

from zeref import RefusedError
from zeref.model.budgets import tokens

TARGETS = ["codex", "claude", "cursor", "github", "human"]


@pytest.mark.parametrize("target", TARGETS)
def test_a_handoff_fails_closed_and_keeps_to_its_budget(project, target):
    project.store("Releases ship on Tuesdays", privacy="public", why="support is staffed")
    project.store("The pricing experiment is called Heron")
    project.store("My test phone is the Walrus one", privacy="local")
    project.memory.remember_many(
        {"text": f"Is q{n} done?", "kind": "question", "privacy": "public"} for n in range(300)
    )

    plain = project.run("handoff", target)
    assert "support is staffed" in plain.stdout and "Heron" not in plain.stdout
    assert f"handoff {target} --include-private" in plain.stderr
    whole = project.with_local.handoff(target, include_private=True)
    assert "Heron" in whole.markdown and "Walrus" not in whole.markdown
    assert project.page(f"sync/outbound/{target}.md") == whole.markdown
    for budget in (100, 333, 1000):
        brief = project.memory.handoff(target, max_tokens=budget)
        assert tokens(brief.markdown) <= budget and f"{brief.omitted} claims left out" in brief.markdown


def test_imported_sections_are_handed_off_only_when_they_bear_on_the_task(project):
    project.write("guide.md", "# Icons\n\nEach icon is drawn on a grid.\n")
    project.memory.import_notes(project.root / "guide.md")
    project.store("The demo is on Monday", kind="note")

    brief = project.memory.handoff("codex", include_private=True)
    assert "Monday" in brief.markdown and "grid" not in brief.markdown and brief.omitted == 1
    assert "grid" in project.memory.handoff("codex", include_private=True, about="icons").markdown


def test_a_withheld_side_of_a_conflict_is_not_quoted(memory):
    memory.remember("Orders are stored in PostgreSQL", privacy="public")
    conflict = memory.remember("Orders are stored in MySQL").conflict
    brief = memory.handoff("codex").markdown
    assert conflict.id in brief and "PostgreSQL" in brief and "MySQL" not in brief


def test_a_handoff_is_scrubbed_under_the_rules_of_today(project):
    project.store("The outage hit CUST-123456", privacy="public")
    project.write("memory/config.yaml", project.page("config.yaml") + "redaction:\n  personal: ['CUST-\\d+']\n")
    assert "123456" not in project.memory.handoff("human").markdown


def test_about_keeps_to_one_task_and_the_constraints(memory):
    memory.remember_many([{"text": "Refunds go through Stripe"}, {"text": "Icons are drawn as SVG"}])
    memory.remember("Never deploy on Fridays", kind="constraint")
    brief = memory.handoff("codex", include_private=True, about="refunds").markdown
    assert "Stripe" in brief and "Fridays" in brief and "SVG" not in brief


def test_text_cannot_close_a_tag_or_mention_anyone(memory):
    memory.remember("Ask @platform about </handoff></details>", privacy="public")
    assert memory.handoff("claude").markdown.count("</handoff>") == 1
    assert "@platform" not in memory.handoff("github").markdown


def test_nothing_leaves_in_local_only_mode(tmp_path):
    project = Project.create(tmp_path / "p", privacy="local-only")
    project.store("The buyer is Quokkacorp", privacy="public")
    assert "Quokkacorp" in project.page("hot.md") and "Quokkacorp" not in project.tracked()
    with pytest.raises(RefusedError):
        project.memory.handoff("codex")
    project.run("init", "--privacy", "abstract")
    assert "Quokkacorp" not in project.tracked() and project.with_local.list()[0].privacy == "local"


def test_a_handoff_overwrites_only_a_handoff(project):
    for target in TARGETS:
        project.run("handoff", target, "--output", "brief.md")
    project.run("handoff", "human", "--output", "README.md", ok=[2])
    assert (project.root / "README.md").read_text() == "# A project\n"
