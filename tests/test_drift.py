"""`zeref drift` on documents, in repositories that have no memory."""

# ruff: noqa: E501

import json
from contextlib import closing

import pytest
from support import Project, fake_token

from zeref.evidence.drift import fix, manifests, sources
from zeref.evidence.drift.objects import Objects
from zeref.evidence.drift.scan import scan
from zeref.evidence.drift.trees import WorkingTree


def package(**fields):
    return json.dumps(fields)


@pytest.fixture
def repository(tmp_path):
    made = Project(tmp_path / "my project")
    made.root.mkdir()
    made.git("init", "-q", "-b", "main")
    return made


def change(repository, files, commit=True):
    for name, content in files.items():
        if content is None:
            (repository.root / name).unlink()
        else:
            repository.write(name, content)
    return repository.commit() if commit else None


def findings(repository):
    with closing(Objects(repository.root)) as objects:
        tree = WorkingTree(repository.root, objects)
        return scan(sources.instruction_files(tree), tree).findings


def told(repository):
    return [str(finding.loss) for finding in findings(repository)]


BEFORE = {
    "package.json": package(
        scripts={"lint": "node lint.js", "test": "vitest", "e2e": "playwright test"},
        dependencies={"react": "^18.2.0", "next": "15.1.0", "zod": "^3.22.0", "open": "1"},
        devDependencies={"@biomejs/biome": "2.0.0", "moment": "2", "lodash": "4"},
        engines={"node": ">=20"},
    ),
    "package-lock.json": "{}",
    ".nvmrc": "20\n",
    "Makefile": "release:\n\t./release\n\nbuild: deps\n\tcc main.c\n",
    "justfile": "fmt path='.':\n    fmt {{path}}\n",
    "pyproject.toml": '[project]\ndependencies = ["httpx>=0.27"]\n[dependency-groups]\ndev = ["pyright"]\n'
    "[tool.ruff]\nline-length = 88\n",
    "compose.yaml": "services:\n  db:\n    image: postgres:15-alpine\n",
    "docs/setup.md": "How to set the project up.\n",
    "migrations/001.sql": "select 1;\n",
    "src/utils.ts": "export const leftovers = 1\n",
    "src/pool.ts": "export function openPool() {}\nexport function closePool() {}\nexport class JobQueue {}\n",
    "src/server.ts": 'app.get("/api/orders/:id", show)\napp.get("/api/health", ok)\n'
    'const url = process.env.DATABASE_URL\nconst MAX_RETRIES = 3\ncli.option("--dry-run")\n',
}
AFTER = {
    "package.json": package(
        scripts={"check": "node lint.js", "test": "vitest"},
        dependencies={"react": "^19.0.0", "zod": "^3.24.0"},
        engines={"node": ">=20"},
    ),
    "package-lock.json": None,
    "pnpm-lock.yaml": "next: 15\n",
    ".nvmrc": "22\n",
    "Makefile": "build: deps\n\tcc main.c\n",
    "justfile": "lint:\n    lint\n",
    "pyproject.toml": '[project]\ndependencies = ["httpx>=0.28"]\n[tool.ruff]\nline-length = 120\n',
    "compose.yaml": "services:\n  db:\n    image: postgres:16-alpine\n",
    "docs/setup.md": None,
    "docs/install.md": "How to set the project up.\n",
    "migrations/001.sql": None,
    "src/utils.ts": None,
    "src/pool.ts": "export function connect() {}\nexport function closePool() {}\n// JobQueue was here.\n",
    "src/pool.test.ts": 'describe("JobQueue", () => {})\n',
    "src/server.ts": 'app.get("/api/health", ok)\nconst url = process.env.DB_URL\nconst MAX_RETRIES = 5\n',
    "CHANGELOG.md": "Removed openPool, JobQueue and DATABASE_URL.\n",
}
FALSE = {
    "Read [the guide](docs/setup.md#top) first.": "docs/setup.md is gone; it is now docs/install.md",
    "Never edit docs/setup.md by hand.": "docs/setup.md is gone; it is now docs/install.md",
    "Schemas are in `migrations/*.sql`.": "migrations/*.sql matches no file now",
    "Check with `pnpm lint`.": "the script `lint` is gone from package.json; it is now check",
    "Before a release, run make release.": "the target `release` is gone from Makefile",
    "Format with `just fmt`.": "the task `fmt` is gone from justfile",
    "Install with `npm ci`.": "the package manager is pnpm (pnpm-lock.yaml), not npm",
    "The UI is on React 18.": "package.json has React ^19.0.0, not 18",
    "We run Node 20.": ".nvmrc has Node 22, not 20",
    "Orders are in PostgreSQL 15.": "compose.yaml has PostgreSQL 16-alpine, not 15",
    "Pages are served by Next.js.": "Next.js is gone from package.json",
    "Biome formats the code.": "Biome is gone from package.json",
    "Check types: `uv run pyright`.": "pyright is gone from pyproject.toml",
    "Connections come from `openPool()`.": "`openPool`, which was in src/pool.ts, is gone; it is now connect",
    "Work goes through the JobQueue.": "`JobQueue`, which was in src/pool.ts, is gone",
    "Set DATABASE_URL first.": "`DATABASE_URL`, which was in src/server.ts, is gone; it is now DB_URL",
    "Try it with `--dry-run`.": "`--dry-run`, which was in src/server.ts, is gone",
    "`GET /api/orders/:id` gives one order.": "`/api/orders/:id`, which was in src/server.ts, is gone",
    "`MAX_RETRIES` is 3.": "src/server.ts has MAX_RETRIES 5, not 3",
    "The line length is 88.": "pyproject.toml has line length 120, not 88",
}
TRUE = [
    "Tests run with `pnpm test`, and `make build` builds.",
    "Call `closePool` at exit, and poll `/api/health`.",
    "Schemas use Zod 3, and requests use httpx.",
    "It needs Node 20+.",
    "Any React 18+ will do.",
    "Never add a `utils.ts`.",
    "Use date-fns instead of moment.",
    "Do not use lodash.",
    "`openPool` is deprecated.",
    "A new page goes in a file such as `src/pages/example.tsx`.",
    "Open the next file, and make sure that it builds.",
    "Install the tool with `npm install -g thing`.",
    "<!-- `openPool` -->",
]


def test_each_kind_of_name_is_noticed_and_true_lines_are_left_alone(repository):
    change(repository, BEFORE | {"AGENTS.md": "\n\n".join([*FALSE, *TRUE])})
    assert not findings(repository)
    commit = change(repository, AFTER)

    found = findings(repository)

    assert [(finding.text, str(finding.loss)) for finding in found] == list(FALSE.items())
    assert {finding.loss.commit for finding in found} == {commit}


def test_a_change_that_is_not_committed_yet_is_noticed(repository):
    change(repository, BEFORE | {"AGENTS.md": "\n\n".join(FALSE)})
    change(repository, AFTER, commit=False)
    repository.git("add", "-A")

    assert told(repository) == list(FALSE.values())
    assert {finding.loss.commit for finding in findings(repository)} == {None}


def test_a_line_is_held_against_the_commit_that_last_wrote_it(repository):
    change(repository, {"old.py": "a = 1\n", "AGENTS.md": "See old.py.\n"})
    went = change(repository, {"old.py": None})
    change(repository, {"AGENTS.md": "Start a file like old.py for each job.\n\n  See   old.py.\r\n"})

    assert [(finding.line, finding.loss.commit) for finding in findings(repository)] == [(3, went)]


def test_blocks_of_shell_diagrams_and_examples_are_read(repository):
    document = [
        "```sh", "cd web", "npm run dev  # starts it", "```",
        "```", "shop/", "├── web/", "│   └── main.ts  # entry", "└── api/", "    └── main.ts", "```",
        "```ts", "const myThing = new OldClient()", "```",
        "Avoid:", "```ts", "new OldClient()", "```",
    ]  # fmt: skip
    files = {
        "package.json": package(scripts={"dev": "a"}),
        "web/package.json": package(scripts={"dev": "b"}),
        "web/main.ts": "export class OldClient {}\nconst myThing = 1\n",
        "api/main.ts": "serve()\n",
    }
    change(repository, files | {"CLAUDE.md": "\n".join(document)})
    change(repository, {"web/package.json": "{}", "web/main.ts": None})

    assert [finding.line for finding in findings(repository)] == [3, 8, 13]


def test_a_name_is_looked_for_in_the_documents_own_folder_first(repository):
    code = "def load_rows():\n    pass\n"
    line = "Use `load_rows`, see `db.py`.\n"
    change(repository, {"api/db.py": code, "jobs/db.py": code, "api/AGENTS.md": line, "AGENTS.md": line})
    change(repository, {"api/db.py": None})

    assert [finding.file for finding in findings(repository)] == ["api/AGENTS.md"] * 2


def test_what_has_only_moved_or_is_now_generated_still_holds(repository):
    document = "`parseOrder` is in `orders.ts`, and the client is `gen/api.ts`.\n"
    change(repository, {"orders.ts": "function parseOrder() {}\n", "gen/api.ts": "api\n", "AGENTS.md": document})
    moved = {"orders.ts": None, "lib/orders.ts": "function parseOrder() {}\n", "gen/api.ts": None}
    change(repository, moved | {".gitignore": "gen/\n"})

    assert not findings(repository)


def test_a_manifest_in_the_middle_of_a_merge_makes_nothing_false(repository):
    change(repository, BEFORE | {"AGENTS.md": "Run `npm run lint`. We use React 18 and Biome.\n"})
    repository.write("package.json", "<<<<<<< HEAD\n")

    assert not findings(repository)


def test_a_folder_is_followed_through_several_moves(repository):
    change(repository, {"a/one.py": "one\n", "a/two.py": "two\n", "AGENTS.md": "Code is in `./a/`.\n"})
    for old, new in (("a", "b"), ("b", "c")):
        repository.git("mv", old, new)
        repository.commit()

    assert [edit.after for edit in fix.plan(findings(repository))] == ["Code is in `./c/`."]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_fix_changes_the_sure_names_and_no_other_byte(repository, encoding, end):
    lines = [
        "See [docs/setup.md](docs/setup.md), café.",
        "Run `pnpm run lint` to lint.",
        "`openPool` feeds the `JobQueue`.",
        "React 18",
    ]
    change(repository, BEFORE | {"AGENTS.md": end.join(lines).encode(encoding)})
    change(repository, AFTER)

    fix.apply(repository.root, fix.plan(findings(repository)))

    lines[:2] = ["See [docs/install.md](docs/install.md), café.", "Run `pnpm run check` to lint."]
    assert (repository.root / "AGENTS.md").read_bytes() == end.join(lines).encode(encoding)


def test_the_command_needs_no_memory_and_writes_only_with_fix(repository):
    change(repository, {"docs/setup.md": "Steps\n", "AGENTS.md": f"Read docs/setup.md <b>now</b> {fake_token()}\n"})
    (repository.root / "CLAUDE.md").symlink_to("AGENTS.md")
    commit = change(repository, {"docs/setup.md": None, "docs/install.md": "Steps\n"})

    (found,) = repository.json("drift", ok=[1])
    (run,) = json.loads(repository.run("drift", "--format", "sarif", ok=[1]).stdout)["runs"]
    markdown = repository.run("drift", "CLAUDE.md", "--format", "markdown", ok=[1]).stdout

    assert (found["file"], found["line"], found["commit"]) == ("AGENTS.md", 1, commit)
    assert (found["reason"], found["suggestion"]) == ("docs/setup.md is gone", "docs/install.md")
    assert run["results"][0]["locations"][0]["physicalLocation"]["region"] == {"startLine": 1}
    assert "docs/install.md" in markdown and "`Read docs/setup.md <b>now</b> " in markdown
    assert fake_token() not in markdown + found["text"]
    assert not repository.git("status", "--porcelain")
    assert "+Read docs/install.md" in repository.run("drift", "--fix", ok=[1]).stdout
    assert "No drift" in repository.run("drift").stderr


def test_a_shallow_clone_gets_what_can_be_told_and_hears_what_cannot(repository):
    change(repository, BEFORE | {"AGENTS.md": "\n\n".join([*FALSE, *TRUE])})
    change(repository, AFTER)

    done = repository.clone("shallow", "--depth", "1").run("drift", "--json", ok=[1])

    texts = [finding["text"] for finding in json.loads(done.stdout)]
    assert {"Read [the guide](docs/setup.md#top) first.", "Check with `pnpm lint`.", "The UI is on React 18."} <= set(
        texts
    )
    assert set(texts) <= FALSE.keys()
    assert "shallow clone" in done.stderr and "git fetch --unshallow" in done.stderr


def test_bad_input_gets_its_cause(repository, tmp_path):
    repository.write("AGENTS.md", "Nothing is committed yet: see `src/a.py`.\n")
    repository.write("logo.png", b"\x89PNG\0\0\1\2")

    assert not findings(repository)
    assert "There is no file" in repository.run("drift", "missing.md", ok=[2]).stderr
    assert "not text" in repository.run("drift", "logo.png", ok=[2]).stderr
    repository.write("CLAUDE.md", b"Rules\0\1\2")
    assert "CLAUDE.md is not text" in repository.run("drift", ok=[2]).stderr
    assert "not a git repository" in Project(tmp_path).run("drift", ok=[2]).stderr


@pytest.mark.parametrize(
    ("path", "text", "tasks", "versions"),
    [
        ("deno.jsonc", '{// c\n"tasks": {"dev": "x"}, "imports": {"h": "npm:hono@4.1",}}', ["dev"], {"hono": "4.1"}),
        ("pnpm-workspace.yaml", "packages: [a]\ncatalog:\n  # c\n  vite: ^7.1\n", [], {"vite": "^7.1"}),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.12"\n[tool.poe.tasks]\nt = "x"', ["t"], {"python": "^3.12"}),
        ("requirements/dev.txt", "-r base.txt\nDjango[bcrypt]==5.1 ; os_name\n# c\n", [], {"Django": "==5.1"}),
        ("Pipfile", '[packages]\nflask = "==3.0"', [], {"flask": "==3.0"}),
        ("setup.cfg", "[options]\ninstall_requires =\n  attrs>=23\n", [], {"attrs": ">=23"}),
        ("tox.ini", "[tox]\nenvlist = py{311,312}  # both\n[testenv:docs]\n", ["py311", "py312", "docs"], {}),
        ("go.mod", "go 1.24\nrequire (\n a.io/b v1.2.0\n a.io/c v1.0.0 // indirect\n)", [], {"go": "1.24", "a.io/b": "v1.2.0"}),
        ("Cargo.toml", '[package]\nrust-version = "1.80"\n[dependencies]\ntokio = {version = "1"}', [], {"rust": ">=1.80", "tokio": "1"}),
        (".cargo/config.toml", '[alias]\nxtask = "run -p xtask --"', ["xtask"], {}),
        ("rust-toolchain.toml", '[toolchain]\nchannel = "1.85.0"', [], {"rust": "1.85.0"}),
        ("Gemfile", "ruby '3.3.0'\ngem 'rails', '~> 7.1'\n# gem 'old'", [], {"ruby": "3.3.0", "rails": "~> 7.1"}),
        ("build.gradle.kts", 'implementation("a:b:2.0")\njvmToolchain(21)', [], {"a:b": "2.0", "java": "21"}),
        ("gradle/libs.versions.toml", '[versions]\nv = "2"\n[libraries]\nb = {module = "a:b", version.ref = "v"}', [], {"v": "2", "a:b": "2"}),
        ("composer.json", '{"require": {"php": "^8.3"}, "scripts": {"t": "x"}}', ["t"], {"php": "^8.3"}),
        ("Makefile", "A := b:c\n.PHONY: x\nx y: z\n\techo a: b\n", ["x", "y"], {}),
        ("Justfile", "a := 'b'\nalias t := test\n@test *args:\n    run\n", ["test", "t"], {}),
        ("Taskfile.yml", "tasks:\n  lint:\n    aliases: [l]\n", ["lint", "l"], {}),
        ("mise.toml", '[tools]\n"npm:prettier" = "3"\n[tasks.ci]\nrun = "x"', ["ci"], {"prettier": "3"}),
        (".tool-versions", "nodejs 22.1.0 # c\n", [], {"nodejs": "22.1.0"}),
        ("Dockerfile", "ARG V=3.13\nFROM --platform=x docker.io/python:${V}-slim AS a\n", [], {"python": "3.13-slim"}),
        (
            "pom.xml",
            '<project xmlns="m"><properties><java.version>17</java.version><v>3.4</v></properties>'
            "<parent><groupId>a</groupId><artifactId>b</artifactId><version>${v}</version></parent></project>",
            [],
            {"java": "17", "a:b": "3.4"},
        ),
    ],
)  # fmt: skip
def test_each_manifest_is_read_and_a_damaged_one_raises_nothing(path, text, tasks, versions):
    manifest = manifests.read(path, text)

    assert list(manifest.tasks) == tasks
    assert {**manifest.dependencies, **manifest.versions} == versions
    for damaged in (text[: len(text) // 2], text[1:], "[]", "", "[" * 5000):
        manifests.read(path, damaged)


def test_a_diagram_of_the_documents_own_folder_holds_when_the_folder_moves(repository):
    diagram = "```\ndata/\n├── kept.json\n└── dropped.json\n```\n"
    old = {"server/data/CLAUDE.md": diagram, "server/data/kept.json": "[1]", "server/data/dropped.json": "[2]"}
    change(repository, old)
    change(repository, dict.fromkeys(old) | {"core/data/CLAUDE.md": diagram, "core/data/kept.json": "[1]"})

    assert [finding.line for finding in findings(repository)] == [4]


def test_a_line_that_moves_to_another_file_keeps_its_age(repository):
    line = "Before you change the schema, read the steps that are written down in docs/setup.md.\n"
    change(repository, {"docs/setup.md": "Steps\n", "CLAUDE.md": line})
    change(repository, {"docs/setup.md": None})
    change(repository, {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": line})

    assert told(repository) == ["docs/setup.md is gone"]


def test_an_edit_does_not_hide_a_link_to_a_file_that_went_before_it(repository):
    change(repository, {"app/old.rb": "old\n"})
    change(repository, {"app/old.rb": None, "app/new.rb": "old\n"})
    change(repository, {".cursor/rules/design.mdc": "See [it](mdc:app/old.rb) and [a sample](app/never.rb).\n"})

    assert told(repository) == ["app/old.rb is gone; it is now app/new.rb"]


@pytest.mark.parametrize("document", [".github/copilot-instructions.md", ".junie/guidelines.md"])
def test_a_link_out_of_a_harnesss_folder_is_followed_and_fixed(repository, document):
    change(repository, {"docs/setup.md": "Steps\n", document: "Read [the guide](../docs/setup.md).\n"})
    change(repository, {"docs/setup.md": None, "docs/install.md": "Steps\n"})

    assert [edit.after for edit in fix.plan(findings(repository))] == ["Read [the guide](../docs/install.md)."]


def test_a_symbol_is_followed_to_the_commit_in_which_it_went(repository):
    change(
        repository, {"a.py": "def load_rows(path): ...\nA = 1\n", "b.py": "B = 1\n", "AGENTS.md": "Call `load_rows`."}
    )
    change(repository, {"a.py": "A = 1\n", "b.py": "B = 1\ndef load_rows(path): ...\n"})
    went = change(repository, {"b.py": "B = 1\ndef read_rows(path): ...\n"})

    assert [(one.loss.commit, one.loss.suggestion) for one in findings(repository)] == [(went, "read_rows")]


@pytest.mark.parametrize(
    ("line", "path", "before", "after", "reasons"),
    [
        ("Run `uv run reindex`.", "pyproject.toml", '[project.scripts]\nreindex = "a:b"', '[project.scripts]\nindex = "a:b"', ["the script `reindex` is gone from pyproject.toml; it is now index"]),
        ("**Test timeouts**: default 3s", "pyproject.toml", "[tool.pytest]\ntimeout = 3\n", "[tool.pytest]\ntimeout = 5\n", ["pyproject.toml has timeout 5, not 3"]),
        ("The upload timeout is 3.", "pyproject.toml", "[tool.pytest]\ntimeout = 3\n", "[tool.pytest]\ntimeout = 5\n", []),
        ("Pull `ghcr.io/old/shop:latest`.", "ci.yml", "IMAGE: ghcr.io/old/shop\n", "IMAGE: ghcr.io/new/shop\n", ["`ghcr.io/old/shop`, which was in ci.yml, is gone"]),
        ("Buttons are in `@shop/ui`.", "ui/package.json", package(name="@shop/ui"), package(name="@shop/kit"), ["`@shop/ui`, which was in ui/package.json, is gone; it is now @shop/kit"]),
        ("We run Node\xa020.", ".nvmrc", "20\n", "22\n", [".nvmrc has Node 22, not 20"]),
        ("Types are PascalCase, e.g. `UsageData`.", "a.ts", "type UsageData = 1\n", "\n", []),
    ],
)  # fmt: skip
def test_names_that_are_spelled_in_less_usual_ways(repository, line, path, before, after, reasons):
    change(repository, {"AGENTS.md": line, path: before})
    change(repository, {path: after})

    assert told(repository) == reasons


def test_a_line_that_was_committed_ahead_of_its_code_is_checked_too(repository, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    change(repository, {"AGENTS.md": "Set MAIL_URL first.\n"})
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    change(repository, {"mail.py": "url = env['MAIL_URL']\n", "AGENTS.md": "Set MAIL_URL first.\n\nSee mail.py.\n"})
    change(repository, {"mail.py": "\n"})

    assert told(repository) == ["`MAIL_URL`, which was in mail.py, is gone"]


def test_a_shallow_clone_leaves_alone_what_may_be_true(repository):
    files = {
        "AGENTS.md": "Write for Python 3.12 and Java 8.\n\nExample: [schema](prisma/schema.prisma)\n",
        ".python-version": "3.14\n",
        "pyproject.toml": '[project]\nrequires-python = ">=3.12"\n',
        ".java-version": "21\n",
        "gradle/java.gradle": "sourceCompatibility = JavaVersion.VERSION_1_8\n",
    }
    change(repository, files)
    change(repository, {"other.txt": "\n"})

    assert not findings(repository.clone("shallow", "--depth", "1"))
