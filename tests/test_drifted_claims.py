"""A claim goes stale when something that it names is gone, on every clone and whichever release stored it."""

import json
import os
import subprocess
import sys
import time

import pytest
from support import CHECKOUT
from test_drift import AFTER, BEFORE, FALSE, TRUE, change

from zeref.evidence.drift import naming
from zeref.evidence.staleness import Staleness
from zeref.project.locate import Place
from zeref.write import names

GUIDE = {"docs/setup.md": "How to set the project up.\n"}
MOVED = {"docs/setup.md": None, "docs/install.md": "How to set the project up.\n"}


def reasons(project):
    return {claim.text: claim.stale_reasons[0] for claim in project.memory.list(stale=True)}


def store_as_notes(project, texts):
    results = project.memory.remember_many([{"text": text, "kind": "note"} for text in texts])
    assert {result.outcome for result in results} == {"stored"}


def test_each_kind_of_name_makes_a_claim_stale_on_every_clone(project):
    change(project, BEFORE)
    store_as_notes(project, [*FALSE, *TRUE[:-1]])
    assert not reasons(project)
    change(project, AFTER)

    assert reasons(project) == reasons(project) == reasons(project.clone("other")) == FALSE
    assert project.memory.status()["drifted"] == len(FALSE)


def test_claims_stored_without_names_get_those_of_their_commit(project, monkeypatch):
    change(project, BEFORE)
    monkeypatch.setattr(names, "of_new_claim", lambda *arguments: None)
    store_as_notes(project, [*FALSE, *TRUE[:-1], "Read docs/later.md"])
    project.commit()
    change(project, {"docs/later.md": "Later\n"})
    change(project, AFTER | {"docs/later.md": None})
    assert not any('"names"' in path.read_text() for path in project.history())
    other = project.clone("other")

    assert reasons(other) == FALSE
    assert not other.git("status", "--porcelain")


def test_every_read_says_what_went_and_puts_it_before_changed_evidence(project):
    change(project, GUIDE | {"limits.ini": "retries = 3\n"})
    cited = project.store("Retries are capped", evidence=["limits.ini"])
    named = project.store("Read docs/setup.md first", topic="guides")
    project.commit()
    commit = change(project, MOVED | {"limits.ini": "retries = 5\n"})
    memory, said = project.memory, "STALE: docs/setup.md is gone; it is now docs/install.md"

    assert [claim.id for claim in memory.list(stale=True)] == [named, cited]
    assert said in memory.read() and "STALE: its evidence changed" in memory.read()
    assert said in memory.read("guides") and said in memory.recall("setup").markdown
    assert said in memory.handoff("human", include_private=True).markdown
    assert commit[:8] in project.run("show", named).stdout
    (found,) = project.json("drift", ok=[1])
    assert (found["claim"], found["suggestion"]) == (named, "docs/install.md")
    assert named in (project.root / found["file"]).read_text().split("\n")[found["line"] - 1]
    assert "STALE" not in project.tracked()


def test_reasons_never_take_a_section_past_its_budget(project):
    change(project, GUIDE)
    project.memory.remember_many(
        [{"text": f"Step {n} is in docs/setup.md", "kind": "note", "topic": "steps"} for n in range(120)]
    )
    change(project, MOVED)

    page = project.memory.read("steps")

    assert len(page.encode()) <= 4 * 1500
    assert page.count("STALE") == page.count("Step ") > page.count("docs/install.md") > 0
    assert project.memory.status()["stale"] == 120


def test_a_claim_holds_again_when_the_thing_comes_back_or_someone_confirms_it(project):
    change(project, {"a.py": "def load_rows(): ...\ndef save_rows(): ...\n"})
    claim = project.store("Use `load_rows` and `save_rows`")
    change(project, {"a.py": "def save_rows(): ...\n"})
    time.sleep(0.03)  # Only then is the answer cached.
    assert reasons(project)
    project.write("b.py", "def load_rows(): ...\n")
    assert not reasons(project)

    change(project, {"b.py": None})
    assert not project.memory.confirm(claim).stale
    change(project, {"a.py": "\n"})
    assert list(reasons(project).values()) == ["`save_rows`, which was in a.py, is gone"]


def test_a_name_is_looked_for_in_the_claims_scope_first(project):
    change(project, {"api/db.py": "def load_rows(): ...\n", "jobs/db.py": "def load_rows(): ...\n"})
    project.store("Handlers call `load_rows`", applies_to=["api/**"])
    project.store("Workers begin with `load_rows`", applies_to=["jobs/**"])
    change(project, {"api/db.py": "\n"})

    assert list(reasons(project)) == ["Handlers call `load_rows`"]


def test_an_imported_line_is_as_old_as_its_commit(project):
    change(project, GUIDE | {"a.py": "\n", "CLAUDE.md": "- Read docs/setup.md first.\n- Start the server from a.py.\n"})
    change(project, MOVED)

    project.run("import", "CLAUDE.md")

    assert list(reasons(project)) == ["Read docs/setup.md first."]
    assert [(one["file"], one["claim"]) for one in project.json("drift", ok=[1])] == [("CLAUDE.md", None)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("We run Node 20", ".nvmrc has Node 22, not 20"),
        ("Install with `npm ci`", "the package manager is pnpm (pnpm-lock.yaml), not npm"),
        ("`MAX_RETRIES` is 3", "src/server.ts has MAX_RETRIES 5, not 3"),
        ("Lint with `pnpm run lint`", "no package.json has a script `lint`"),
        ("We run Node 22", None),
        ("We moved from Node 20 to Node 22", None),
        ("Never use npm", None),
    ],
)
def test_the_reply_says_when_the_repository_disagrees(project, text, said):
    change(project, {name: content for name, content in AFTER.items() if content}, commit=False)

    result = project.memory.remember(text)

    assert (result.outcome, result.reason) == ("stored", said and f"The repository says otherwise: {said}.")


def test_recall_lists_first_the_side_whose_evidence_holds(project):
    change(project, {"db.ini": "engine = postgres\n"})
    stored = project.store("Orders are stored in PostgreSQL", evidence=["db.ini"])
    change(project, {"db.ini": "engine = mysql\n"})
    incoming = project.memory.remember("Orders are stored in MySQL", evidence=["db.ini"]).id

    assert [claim.id for claim in project.memory.recall("orders PostgreSQL").items] == [incoming, stored]


def test_a_change_is_charged_only_with_what_it_made_stale(project):
    def made_stale(**how):
        staleness = Staleness(Place(project.folder), lambda prefix, local: None)
        return [claim.id for claim in staleness.made_stale(claims, base, **how)]

    change(project, GUIDE | {"old.py": "\n", "a.py": "WAIT = 60\n", "b.py": "def load_rows(): ...\n"})
    project.store("Begin at old.py")
    named = project.store("Read docs/setup.md first")
    cited = project.store("The pause is a minute", evidence=["a.py:1"])
    unstaged = project.store("Call `load_rows` for data")
    claims = project.memory.list()
    base = change(project, {"old.py": None})
    change(project, MOVED | {"a.py": "WAIT = 5\n"}, commit=False)
    project.git("add", "-A")
    project.write("b.py", "\n")

    assert made_stale(staged=True) == [named, cited]
    assert made_stale() == [named, cited, unstaged]


def test_a_second_read_parses_and_searches_nothing(project):
    change(project, BEFORE | {"a.py": "WAIT = 60\n"})
    project.store("We use React 18 and `closePool`, as docs/setup.md and src/ show", evidence=["a.py:1"])
    change(project, MOVED | {"a.py": "WAIT = 60  # Seconds.\n"})
    time.sleep(0.03)
    assert "STALE" in project.memory.read()

    script = "import sys, zeref; print(zeref.Memory.open(sys.argv[1]).read(), *sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, project.root], cwd=CHECKOUT, capture_output=True, text=True)

    assert "docs/install.md" in done.stdout
    assert "ast_grep_py" not in done.stdout and "zeref.evidence.drift" not in done.stdout


@pytest.mark.parametrize("ref", ["a.py", "a.py:1-2", "a.py#wait"])
def test_an_untouched_file_is_not_read_again_and_an_edit_that_keeps_its_timestamp_is_seen(project, ref):
    change(project, {"a.py": "def wait():\n    return 60\n"})
    project.store("Callers give up after a minute", evidence=[ref])
    time.sleep(0.03)
    assert "STALE" not in project.memory.read()

    script = "import sys, zeref; print(zeref.Memory.open(sys.argv[1]).read(), *sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, project.root], cwd=CHECKOUT, capture_output=True, text=True)
    assert "Callers give up" in done.stdout and "zeref.evidence.pins" not in done.stdout

    before = (project.root / "a.py").stat()
    project.write("a.py", "def wait():\n    return 90\n")
    os.utime(project.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "STALE" in project.memory.read()


def test_a_cited_link_that_leads_elsewhere_is_read_again(project, tmp_path):
    change(project, {"blue/app.yaml": "replicas: 3\n", "green/app.yaml": "replicas: 9\n"})
    link = project.root / "current"
    link.symlink_to("blue")
    project.store("The service runs three replicas", evidence=["current/app.yaml"])
    time.sleep(0.03)
    assert "STALE" not in project.memory.read()

    link.unlink()
    link.symlink_to((project.root / "blue").rename(tmp_path / "outside"))
    assert "STALE" in project.memory.read()

    link.unlink()
    link.symlink_to("green")
    assert "STALE" in project.memory.read()


@pytest.mark.parametrize("damage", ["", "[1]", '{"a": 1'])
def test_a_damaged_cache_changes_no_answer_and_a_purge_leaves_no_name(project, damage):
    change(project, {"a.py": "def load_quokkas(): ...\n"})
    claim = project.store("Call `load_quokkas` for data")
    change(project, {"a.py": "\n"})
    project.write("memory/state/staleness.json", damage)
    time.sleep(0.03)
    assert reasons(project) and json.loads(project.page("state/staleness.json"))

    project.memory.purge(claim, by="Tester")

    assert not any(b"quokkas" in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())


def test_an_edit_that_cannot_change_an_answer_starts_no_search(project, monkeypatch):
    change(project, GUIDE | {"a.py": "def load_rows(): ...\ndef save_rows(): ...\n"})
    store_as_notes(project, ["Call `load_rows` first", "End with `save_rows`", "Read docs/setup.md"])
    change(project, MOVED | {"a.py": "\n", "b.py": "def save_rows(): ...\n"})
    time.sleep(0.03)
    before = reasons(project)
    project.write("c.py", "print(1)\n")
    time.sleep(0.03)
    monkeypatch.delattr(naming, "losses")

    assert set(before) == {"Call `load_rows` first", "Read docs/setup.md"}
    assert reasons(project) == before


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        ("Call `load_rows` first", {"c.py": "from lib import load_rows\n"}),
        ("Try it with `--dry-run`", {"c.py": "options.dryRun\n"}),
        ("Read setup.md", {"manual/setup.md": "Steps\n"}),
        ("Read docs/setup.md", {".gitignore": "docs/setup.md\n"}),
        ("Check with `make lint`", {"more.mk": "lint:\n\tx\n"}),
    ],
)
def test_an_edit_that_brings_a_thing_back_is_noticed_after_others_that_did_not(project, text, edit):
    code = 'def load_rows(): ...\ncli.option("--dry-run")\n'
    change(project, GUIDE | {"a.py": code, "Makefile": "lint:\n\tx\n"})
    store_as_notes(project, [text])
    change(project, {"docs/setup.md": None, "a.py": "\n", "Makefile": "\n"})

    for files, stale in (({}, [text]), ({"c.py": "print(1)\n"}, [text]), (edit, [])):
        change(project, files, commit=False)
        time.sleep(0.03)
        assert list(reasons(project)) == stale
