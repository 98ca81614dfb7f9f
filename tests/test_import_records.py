from pathlib import PurePosixPath

import pytest

from zeref.importer import readers
from zeref.importer.readers.items import Unfit

BODY = "\n## Context\n\nWe need row locks.\n\n## Decision\n\nOrders are stored in PostgreSQL.\n"
STYLES = {
    "section": "# 4. Order storage\n\nDate: {date}\n\n## Status\n\n{status}\n" + BODY,
    "underlined": "4: Order storage\n===\n\nDate: {date}\n\nStatus\n------\n\n✅ **{status}**\n" + BODY,
    "bullets": "# Order storage\n\n- Status: {status}\n- Date: {date}\n" + BODY,
    "bold labels": "# ADR-004: Order storage\n\n**Status:** {status}  \n**Date**: {date}\n" + BODY,
    "one line": "# ADR 4 — Order storage\n\n> **Status:** {status} · **Date:** {date}\n" + BODY,
    "in a heading": "# Order storage\n\n## Status: {status}\n\n## Date\n\n{date}\n" + BODY,
    "bold heading": "# Order storage\n\nDate: {date}\n\n**Status**\n\n{status}\n" + BODY,
    "table": "# Order storage\n\n| Key | Value |\n|---|---|\n| Date | {date} |\n| **Status** | {status} |\n" + BODY,
    "wide table": "# Order storage\n\n| Status | Date | Author |\n|---|---|---|\n| {status} | {date} | ops |\n" + BODY,
    "front matter": "---\ntitle: Order storage\nStatus: {status}\ndate: {date}\n---\n" + BODY,
    "status last": "# Order storage\n\nDate: {date}\n" + BODY + "\n## Status\n\n{status}\n",
    "no headings": "Title: Order storage\n\nStatus: {status}\n\nDate: {date}\n\nContext: We need row locks.\n\n"
    "Decision: Orders are stored in PostgreSQL.\n",
    "badge": "# Order storage\n\n![](https://img.shields.io/badge/status-{status}-red)\n\nDate: {date}\n" + BODY,
    "dashes": "# Order storage\n\nStatus - {status}\n\nDate - {date}\n" + BODY,
    "one paragraph": "# ADR004: Order storage\n\n**Status:** {status}\n**Date:** {date}\n"
    "**Context:** We need row locks.\n**Decision:** Orders are stored in PostgreSQL.\n",
    "reason below": "# Order storage\n\nStatus: {status}\nDate: {date}\n\n## Decision\n\n"
    "Orders are stored in PostgreSQL.\n\n**Rationale**: We need row locks.\n",
    "commas": "# Order storage\n\nDate: {date}, Status: {status}\n" + BODY,
    "definitions": "4. Order storage\n===\n\nStatus\n: {status}\n\nDate\n: {date}\n" + BODY,
    "html": "<h1>Order storage</h1>\n\n<b>Status:</b> {status}<br>\n<b>Date:</b> {date}\n" + BODY,
    "fenced": "# Order storage\n\n```\nStatus: {status}\nDate: {date}\n```\n" + BODY,
    "nested": "---\nadr:\n  status: {status}\n  date: {date}\n---\n# Order storage\n" + BODY,
    "toml": '+++\ntitle = "Order storage"\nstatus = "{status}"\ndate = {date}\n+++\n' + BODY,
    "choices": "# Order storage\n\nDate: {date}\n\n## Status\n\nDraft | **{status}** | Rejected | Done\n" + BODY,
    "upper case": "# Order storage\n\nDATE: {date}\n\n## STATUS\n\n{status}\n"
    + BODY.replace("Decision", "2. DECISION:"),
}


def read(text, name="docs/adr/0004-order-storage.md"):
    return readers.read(PurePosixPath(name), text)


def standing(item):
    return "ended" if item.ended else item.proposal.kind


def record(title, decision, status="Accepted"):
    return f"# {title}\n\nDate: 2025-03-02\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_same_decision(style):
    (item,) = read(STYLES[style].format(status="Accepted", date="2025-03-02"))

    assert item.proposal.text == "Order storage. Orders are stored in PostgreSQL."
    assert (item.proposal.why, item.proposal.at) == ("We need row locks.", "2025-03-02T00:00:00Z")
    for status, expected in {"ACCEPTED": "decision", "Proposed": "question", "deprecated": "ended"}.items():
        assert standing(read(STYLES[style].format(status=status, date="2025-03-02"))[0]) == expected


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("Accepted\n\nSuperseded by [7. Other](0007-other.md)", "ended"),
        ("Superceded by ADR-7", "ended"),
        ("Accepted (2024-01-02), superseded by ADR-7", "ended"),
        ("~~Accepted~~ Rejected", "ended"),
        ("Not accepted", "ended"),
        ("Accepted\n\n> **Note**: This ADR has been superseded by a later one.", "ended"),
        ("- [ ] Proposed\n- [ ] Accepted\n- [x] Rejected", "ended"),
        ("Proposed → Accepted", "decision"),
        ("2024-01-02 Proposed\n\n2024-02-03 Accepted", "decision"),
        ("Accepted, pending implementation", "decision"),
        ("Accepted (supersedes [ADR 2](0002-rejected-idea.md))", "decision"),
        ("Accepted\n\nPartially superseded by ADR-7", "decision"),
        ("Accepted. Rejected options are listed below.", "decision"),
        ("Accepted\n\nSuperseded by: none", "decision"),
        ("Accepted\n\nSuperseded by\n[7. Other](0007-other.md)", "ended"),
        ("Accepted, superseded by ADR-7, reinstated by ADR-8", "decision"),
        ("Accepted\n\nWhen a second team joins, this ADR is superseded.", "decision"),
        ("Substituída por ADR-7", "ended"),
        ("提议", "question"),
        ("Not yet accepted", "question"),
        ("Draft :construction:", "question"),
        ("Proposed, and will be accepted after the trial", "question"),
    ],
)
def test_a_status_is_read_as_a_person_would(status, expected):
    assert standing(read(STYLES["section"].format(status=status, date="2025-03-02"))[0]) == expected


@pytest.mark.parametrize("date", ["2025/3/14", "14.03.2025", "March 14th, 2025", "14 Mar 2025", "3/14/2025 (revised)"])
def test_a_date_may_be_spelled_in_any_clear_way(date):
    assert read(STYLES["section"].format(status="Accepted", date=date))[0].proposal.at == "2025-03-14T00:00:00Z"


def test_an_ambiguous_date_is_reported_and_not_guessed():
    (item,) = read(STYLES["section"].format(status="Accepted", date="03/02/2025"))

    assert item.proposal.at is None
    assert "day first or month first" in item.warning


def test_madr_gives_the_chosen_option_and_its_reason():
    text = (
        "# Queue\n\n## Context and Problem Statement\n\nWhich queue?\n\n## Decision Drivers\n\n* Cost\n\n"
        '## Decision Outcome\n\nChosen option: "NATS", because it is one binary.\n\n### Consequences\n\n* Bad: new\n\n'
        "## More Information\n\n```yaml\nstatus: rejected\n```\n"
    )
    decision, rest = read(text)

    assert (decision.proposal.text, decision.proposal.why) == ('Queue. Chosen option: "NATS".', "it is one binary.")
    assert standing(decision) == "decision"
    assert "Which queue?" in rest.proposal.text and "Bad: new" in rest.proposal.text


@pytest.mark.parametrize(
    "opening",
    [
        "# Storage\n\n:::note\n\nThis ADR has been superseded by [ADR007](./0007-b.md).\n\n:::\n",
        "# Storage\n\n> **Superseded 2026-10-26 by ADR-7.** We moved on.\n",
        "# Storage\n\n- Status: superseded by 0007 (2026-10-01)\n",
        "---\nstatus: accepted\nsuperseded_by: 7\n---\n# Storage\n",
    ],
)
def test_a_successor_may_be_named_in_a_banner_or_by_its_number(opening):
    (item,) = read(opening + BODY)

    assert item.ended and "successor" in [link.relation for link in item.links]


@pytest.mark.parametrize("headings", [("Problem", "Resolution"), ("Background", "Decisions")])
def test_a_page_with_like_headings_is_no_record(headings):
    text = "# Guide\n\n## {}\n\nThe disk fills.\n\n## {}\n\nDelete old logs.\n".format(*headings)

    assert {item.proposal.kind for item in read(text, "docs/guide.md")} == {"note"}


def test_a_log_holds_several_records():
    parts = [("1: Queue", "Use NATS.", "Deprecated"), ("2: Cache", "Use Redis.", "Accepted"), ("3: [Title]", "x", "?")]
    text = "".join(
        f"## ADR-{title}\n\n**Status**: {status}\n\n### Decision\n\n{said}\n\n" for title, said, status in parts
    )

    found = [(item.proposal.text, standing(item), item.lines) for item in read(text, "DECISIONS.md")]

    assert found == [("Queue. Use NATS.", "ended", (1, 7)), ("Cache. Use Redis.", "decision", (9, 15))]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("adr-template.md", record("Short name", "What we do.")),
        ("0000-template.md", record("Short name", "What we do.")),
        ("new.md", record("Short name", "What we do.", "Proposed | Accepted | Rejected")),
        ("README.md", "# Decisions\n\n| ADR | Status | Date |\n|---|---|---|\n| 1 | Accepted | 2025-01-01 |\n"),
    ],
)
def test_templates_and_indexes_are_skipped(name, text):
    with pytest.raises(Unfit):
        read(text, f"docs/adr/{name}")


@pytest.mark.parametrize("name", ["0007-email-template.md", "0007-template-engine.md", "0007-index.md", "0007-log.md"])
def test_a_record_about_templates_or_indexes_is_a_record(name):
    assert standing(read(record("Email", "Use Jinja."), f"docs/adr/{name}")[0]) == "decision"


def test_a_superseded_record_leads_to_its_successor(project):
    project.write("adr/0001-a.md", record("1. Use MySQL", "Orders are stored in MySQL.", "Superseded by ADR-0002"))
    project.write("adr/0002-b.md", record("2. Use PostgreSQL", "Orders are stored in PostgreSQL."))

    assert project.json("import", "adr")["conflict"] == 0

    (old,), (new,) = project.memory.list(status="superseded"), project.memory.list()
    assert old.superseded_by == new.id
    assert [claim.id for claim in project.memory.recall("MySQL").items] == [new.id]
    assert (new.grade, new.evidence[0].ref) == ("verified", "adr/0002-b.md:1-11")


def test_a_record_is_superseded_even_if_only_its_successor_says_so(project):
    project.write("adr/0001-a.md", record("1. Use MySQL", "Orders are stored in MySQL."))
    project.run("import", "adr")
    status = "Accepted\n\nSupersedes [1. Use MySQL](0001-a.md)"
    project.write("adr/0002-b.md", record("2. Use PostgreSQL", "Orders are stored in PostgreSQL.", status))

    project.run("import", "adr/0002-b.md")

    assert project.texts() == ["Use PostgreSQL. Orders are stored in PostgreSQL."]
    history = project.history()
    for path in ("adr", "adr/0001-a.md", "adr/0002-b.md"):
        project.run("import", path)
    assert project.history() == history


def test_a_link_between_records_follows_an_edit(project):
    project.write("adr/0001-a.md", record("Help", "Help text lives in comments."))
    project.write("adr/0002-b.md", record("Scripts", "Scripts print examples.", "Accepted\n\nAmends [1](0001-a.md)"))
    for text in ("Help text lives in comments.", "Help text lives in manual pages."):
        project.write("adr/0001-a.md", record("Help", text))
        project.memory.import_notes(project.root / "adr")

        helping, scripts = sorted(project.memory.list(), key=lambda claim: claim.text)
        assert [item.ref for item in scripts.evidence[1:]] == [f"claim:{helping.id}"]
        assert not scripts.stale


def test_two_records_with_the_same_text_are_each_found_by_their_evidence(project):
    for name in ("0001-a", "0002-b"):
        project.write(f"adr/{name}.md", record("Cache", "Sessions live in Redis."))
    project.memory.import_notes(project.root / "adr")

    for name in ("0001-a", "0002-b"):
        assert project.memory.recall(file=f"adr/{name}.md").items[0].text == "Cache. Sessions live in Redis."


def test_the_rest_of_a_long_record_can_be_recalled(project):
    filler = "".join(f"Step {number} is routine and takes a few minutes.\n\n" for number in range(200))
    project.write("adr/0001-a.md", record("Cache", f"Sessions live in Redis.\n\n{filler}Failover is by Sentinel."))
    project.memory.import_notes(project.root / "adr")

    assert project.texts(kind="decision")[0] == "Cache. Sessions live in Redis."
    assert "Failover is by Sentinel." in project.memory.recall("sentinel failover").items[0].text


def test_a_change_of_status_ends_a_decision_and_can_bring_it_back(project):
    for status, standing_texts in [("Rejected", 0), ("Accepted", 1), ("Deprecated", 0), ("Accepted", 1)]:
        project.write("adr/0001-a.md", record("Cache", "Sessions live in Redis.", status))

        project.memory.import_notes(project.root / "adr")

        assert len(project.texts()) == standing_texts
    assert len(project.texts(status="retracted")) == 2


def test_a_title_may_begin_like_the_name_of_a_section():
    (item,) = read(STYLES["bullets"].replace("Order storage", "Why one store").format(status="Rejected", date=""))

    assert (item.ended, item.proposal.text) == (True, "Why one store. Orders are stored in PostgreSQL.")


def test_a_record_in_restructured_text_is_read_without_its_comments():
    text = "Orders\n######\n\nStatus\n******\n\nDraft\n\n.. Statuses\n   Accepted\n\nDecision\n********\n\nOne store.\n"

    assert [item.proposal.text for item in read(text, "docs/decisions/0001-a.rst")] == ["Proposed: Orders. One store."]


def test_a_dated_log_is_a_decision_for_each_entry_but_the_parts_of_one_record_share_its_status():
    entries = "## 2025-03-02 - Queue\n**Decision:** Use Kafka.\n\n## 2025-03-04 - Cache\n**Decision:** Use Redis.\n"

    logged = [(item.proposal.text, item.proposal.at[:10]) for item in read(entries, "memory-bank/decisionLog.md")]
    assert logged == [("Queue. Use Kafka.", "2025-03-02"), ("Cache. Use Redis.", "2025-03-04")]
    assert [standing(item) for item in read(f"# Stack\n\nStatus: Rejected\n\n{entries}")] == ["ended"]


def test_a_title_that_speaks_of_something_deprecated_stands():
    assert standing(read(record("Remove v1 (deprecated since 2019)", "It goes."))[0]) == "decision"


def test_an_option_that_is_chosen_by_number_is_named():
    options = "## Considered Options\n\n* Option 1: Redis\n* Option 2: Memcached\n"
    outcome = '## Decision Outcome\n\nChosen option: "Option 1", because it persists.\n'
    assert '"Option 1: Redis"' in read(f"# Cache\n\n{options}\n{outcome}")[0].proposal.text
