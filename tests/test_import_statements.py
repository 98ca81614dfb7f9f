"""How instruction files are cut into statements. Nothing here touches a memory."""

from pathlib import PurePosixPath

import pytest

from zeref.importer import readers
from zeref.importer.readers.items import Unfit, says
from zeref.importer.readers.scopes import Layout


def read(text, name="CLAUDE.md", files=()):
    return readers.read(PurePosixPath(name), text, Layout(files))


def said(text, **options):
    return [(item.proposal.text, item.proposal.context, item.lines) for item in read(text, **options)]


def test_nested_bullets_rows_and_commands_are_statements_with_their_own_lines():
    text = (
        "## Build\n\n- **Backend**\n  - Runs on Deno\n\n| Package | Use |\n|---|---|\n| zod | validation |\n\n"
        "```bash\n# Check everything\nmake check\n```\n"
    )

    assert said(text) == [
        ("Runs on Deno", "Build > Backend", (4, 4)),
        ("zod | validation", "Build > Package | Use", (8, 8)),
        ("make check", "Build > Check everything", (11, 12)),
    ]


@pytest.mark.parametrize(
    "junk",
    [
        "This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository.",
        "## Table of Contents\n\n1. [Style](#style)\n2. [Tests](#tests)",
        "<claude-mem-context>\n# Recent activity\n- Read a file\n</claude-mem-context>",
        "<rules>\n\n</rules>",
        "<!--\n" + "- The mainframe job runs before lunch\n" * 200 + "-->",
        "- ~~Orders are stored in MySQL~~",
        "- ~~Orders are stored in MySQL~~ (removed)",
        "## ~~Legacy~~\n\n- Orders are stored in MySQL",
        "@docs/style.md",
        "Applies to all Go files in the project.",
        "![Build](https://example.com/badge.svg)",
    ],
)
def test_what_says_nothing_is_no_claim(junk):
    assert [item.proposal.text for item in read(f"{junk}\n\n## Git\n\n- Keep commits small\n")] == [
        "Keep commits small"
    ]
    with pytest.raises(Unfit):
        read(junk)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Never edit a merged migration", "constraint"),
        ("Run `make check` before a commit", "constraint"),
        ("When a test fails, read its log first", "constraint"),
        ("Assess its impact on the plugins", "constraint"),
        ("`src/state.ts` — the shape of the stored state", "fact"),
        ("Go modules live in `pkg/`", "fact"),
        ("The backend is a Hono server", "fact"),
        ("Test files use Vitest", "fact"),
        ("**Framework**: React", "fact"),
        ("Import the logger as `log`", "constraint"),
        ("Pass options via the constructor", "constraint"),
        ("Distinguish empty input from missing input", "constraint"),
        ("A new endpoint? Start with its schema", "constraint"),
        ("Changes to the public API need a changelog entry", "constraint"),
        ("Tabs instead of spaces", "constraint"),
        ("Caches can be stale, so don't trust them", "constraint"),
        ("The formatter runs on commit. No need to run it yourself.", "fact"),
        ("Examples don't need a changelog entry", "fact"),
        ("Child views do not receive key events", "fact"),
        ("The plugin does NOT open connections", "fact"),
        ("The script sets `CI=1` to avoid watch mode", "fact"),
        ("The queue uses file locks instead of a server", "fact"),
        ("Support for Windows", "fact"),
        ("Run tests: `pnpm test`", "fact"),
        ("Run before each commit: `pnpm test`", "constraint"),
        ("Wrap errors with context: `errors.Wrap(err)`", "constraint"),
        ("Build scripts in `scripts/`", "fact"),
    ],
)
def test_a_description_is_no_constraint(line, kind):
    assert [item.proposal.kind for item in read(f"# Repository Guidelines\n\n## Notes\n\n- {line}\n")] == [kind]


@pytest.mark.parametrize(
    ("heading", "line", "kind"),
    [
        ("Conventions", "Kebab-case file names", "constraint"),
        ("Conventions", "See `CONTRIBUTING.md` for more", "fact"),
        ("Conventions", "Config in `.prettierrc`", "fact"),
        ("Writing code", "Doc comments for public functions", "constraint"),
        ("Anti-pattern catalogue\n\n### God objects", "One struct that owns every subsystem", "constraint"),
        ("What should not go here", "Finished designs", "constraint"),
    ],
)
def test_a_heading_makes_rules_of_its_items_but_not_of_its_pointers(heading, line, kind):
    assert [item.proposal.kind for item in read(f"## {heading}\n\n- {line}\n")] == [kind]


@pytest.mark.parametrize(
    "lead_in",
    [
        "When you write a component, follow this pattern",
        "When you add a handler, check three things",
        "Check these whenever you add a method to an interface or define a new type",
    ],
)
def test_a_lead_in_that_only_points_ahead_is_context_and_no_claim(lead_in):
    assert said(f"{lead_in}:\n\n- Keep it small\n") == [("Keep it small", lead_in, (3, 3))]


def test_a_topic_is_the_authors_heading_or_folder():
    text = "# Guide\n\n## 🧪 Model Training\n\n- Keep seeds fixed\n"

    assert read(text)[0].proposal.topic == "model training"
    assert read(text, "packages/cli/AGENTS.md")[0].proposal.topic == "cli"


@pytest.mark.parametrize(
    ("name", "header", "globs"),
    [
        (".claude/rules/a.md", 'paths:\n  - "src/pay/**"', ("src/pay/**",)),
        (".cursor/rules/a.mdc", "globs: *.ts, *.{tsx,jsx}\nalwaysApply: false", ("*.ts", "*.{tsx,jsx}")),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", ()),
        ("web/.cursor/rules/a.mdc", "globs: *.ts", ("web/**/*.ts",)),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.py,docs/**"', ("**/*.py", "docs/**")),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: '*.py'", ("*.py",)),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: *.go", ("*.go",)),
        (".rulesync/rules/a.md", 'globs: ["**/*"]', ()),
        ("app/[slug]/AGENTS.md", "title: Slugs", ("app/[[]slug]/**",)),
        ("docs/adr/0001-a.md", 'status: accepted\nfiles: ["src/**"]', ("src/**",)),
    ],
)
def test_a_scope_comes_from_the_folder_and_from_any_front_matter(name, header, globs):
    text = f"<!-- generated -->\n---\n{header}\n---\n# Style\n\n## Decision\n\nIndent with tabs\n"

    assert {item.proposal.applies_to for item in read(text, name)} == {globs}


def test_a_heading_that_names_a_package_is_a_scope():
    text = "## Shop (`apps/shop`)\n\n- Use React\n\n## `@acme/api`\n\n- Use Hono\n\n## Testing\n\n- Use Vitest\n"
    files = ["apps/shop/package.json", "packages/api/package.json", "packages/testing/package.json"]

    assert [item.proposal.applies_to for item in read(text, files=files)] == [
        ("apps/shop/**",),
        ("packages/api/**",),
        (),
    ]


def test_a_page_of_the_docs_about_agents_is_no_instruction_file():
    pages = ["docs/agent.md", "docs/models/gemini.md", "skills/x/references/agents.md"]
    instructions = ["claude.md", "docs/AGENTS.md", "web/agents.md", "AGENT.md"]

    assert [name for name in pages + instructions if says("rules file", name)] == instructions


def test_each_rule_of_a_decision_is_a_claim_and_no_table_is_dropped():
    table = "| Package | Use |\n|---|---|\n| zod | checks |"
    decision = f"We keep few dependencies.\n\nThe list is:\n\n{table}\n\n- No \\* imports"
    text = f"# 1. Dependencies\n\n## Status\n\nAccepted\n\n## Decision\n\n{decision}\n"

    main, *rules = said(text, name="adr/0001-dependencies.md")

    assert main[:2] == ("Dependencies. We keep few dependencies.", None)
    assert [(text, lines) for text, _, lines in rules] == [("zod | checks", (15, 15)), ("No * imports", (17, 17))]


def test_each_entry_in_a_diagram_of_folders_is_a_statement():
    diagram = [
        "api/  # The server", "├── db/", "│   ├── *.sql", "│   └── ...", "│",
        "└── main.ts  # Starts it,", "             # and stops it",
    ]  # fmt: skip

    assert said("\n".join(["## Layout", "```", *diagram, "```"])) == [
        ("api/ # The server", "Layout", (3, 3)),
        ("api/db/*.sql", "Layout", (5, 5)),
        ("api/main.ts # Starts it, and stops it", "Layout", (8, 9)),
    ]


def test_any_other_diagram_is_kept_whole():
    block = "```\nApp\n├── Header\n└── Footer\n```"

    assert [item.proposal.text for item in read(block)] == [block]


def test_a_lead_in_that_names_a_path_is_a_statement():
    text = "**Services** (`src/service/`):\n- Parsing is lazy\n"

    assert [item.proposal.text for item in read(text)] == ["Services (`src/service/`):", "Parsing is lazy"]
