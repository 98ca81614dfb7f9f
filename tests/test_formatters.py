"""A formatter changes no claim and is not undone, and the smallest change by a person is an edit.

The replacements here are what markdownlint --fix, prettier and mdformat do to these lines.
"""

import re
import textwrap

import pytest

CRON = "The job runs at */5 * * * * on the host"
CLAIMS = [CRON, "See https://example.com/a_b for more", r"Keep *.pyi in C:\dir as Vec<u8>", "Use rows(x)[0] and `y `"]
CLAIMS += ["Use snake_case and _private names"]


def like_markdownlint(page):
    page = page.replace("and _private", "and_private")
    page = re.sub(r"https://[\w./]+", r"<\g<0>>", page)
    return page.replace("*/5 * * * * on", "*/5* ** *on").replace("(x)[0]", "[x](0)").replace("`y `", "`y`")


def like_mdformat(page):
    return page.replace(" *.", r" \*.").replace("\\d", "\\\\d").replace("&lt;", "\\<").replace(r" \* ", " * ")


def wrapped(page):
    lines = page.split("\n")
    return "\n".join(
        textwrap.fill(
            line, 45, subsequent_indent="  " * line.startswith("- "), break_long_words=False, break_on_hyphens=False
        )
        for line in lines
    )


def numbered(page):
    return re.sub(r"(?m)^- (?=`)", "1. ", page)


def reformat(project, formatter):
    for name, page in project.views().items():
        project.write(f"memory/{name}", formatter(page.decode()))


@pytest.fixture
def filled(project):
    project.memory.remember_many({"text": text, "kind": "risk"} for text in CLAIMS)
    stored = project.store("Docs are at https://example.com/docs")
    project.memory.remember("They are on paper", contradicts=stored)
    return project


@pytest.mark.parametrize("formatter", [like_markdownlint, like_mdformat, wrapped, numbered])
def test_a_formatted_page_changes_no_claim_passes_check_and_is_left_alone(filled, formatter):
    history, before = filled.history(), filled.views()
    reformat(filled, formatter)
    formatted = filled.views()
    assert formatted != before
    filled.run("check")
    assert filled.memory.sync() == [] and filled.history() == history and filled.views() == formatted


def test_a_line_that_markdownlint_garbled_before_it_was_escaped_is_healed(filled):
    healthy = filled.page("RISKS.md")
    reformat(filled, lambda page: like_markdownlint(page.replace("\\*", "*").replace("\\[", "[").replace("\\_", "_")))
    assert filled.memory.sync() == [] and filled.page("RISKS.md") == healthy


def test_a_formatted_line_of_a_claim_that_has_ended_is_debris(filled):
    old = like_markdownlint(filled.page("RISKS.md"))
    for claim in filled.memory.list(kind="risk"):
        filled.memory.retract(claim.id)
    filled.write("memory/RISKS.md", old)
    assert filled.memory.sync() == [] and filled.texts(kind="risk") == []


def test_an_edit_on_a_formatted_page_takes_in_none_of_the_formatting(filled):
    reformat(filled, like_markdownlint)
    filled.edit("RISKS.md", "for more", "for less")
    assert filled.texts(kind="risk") == sorted(text.replace("more", "less") for text in CLAIMS)


@pytest.mark.parametrize("page", ["RISKS.md", "hot.md", "views/ops.md"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/ tmp", "/tmp"),
        ("rm -rf", "rm - rf"),
        ("d+", r"\d+"),
        ("a.b", r"a\.b"),
        ("$HOME", r"\$HOME"),
        ("`x*`", r"`x\*`"),
        ("* .log", "*.log"),
    ],
)
def test_a_space_or_a_backslash_is_an_edit(project, page, old, new):
    text = "Run rm -rf / tmp and * .log in $HOME if d+ or a.b or `x*` match"
    project.store(text, kind="risk", topic="ops")
    project.edit(page, old, new)
    assert project.texts() == [text.replace(old, new)]


def test_blank_lines_and_wrapping_in_the_block_of_agents_md_are_left_alone(project):
    agents = project.root / "AGENTS.md"
    formatted = agents.read_text().replace("begin -->\n", "begin -->\n\n").replace("first; if", "first;\nif")
    agents.write_text(formatted)
    assert "AGENTS.md" not in project.run("doctor", ok=[0, 1]).stdout
    project.run("init")
    assert agents.read_text() == formatted
