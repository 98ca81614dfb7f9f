"""`init` in other people's projects, and the marked block that it leaves in their files."""

import random
import subprocess

import pytest

from zeref.model.budgets import tokens
from zeref.model.errors import ZerefError
from zeref.project import block, config, extras, setup
from zeref.project.locate import locate


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True).stdout


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "state" not in path.parts}


@pytest.fixture
def host(tmp_path):
    root = tmp_path / "my project"
    (root / ".zeref/scripts").mkdir(parents=True)
    (root / ".zeref/scripts/zeref-validate.py").touch()
    git(root, "init", "-q")
    git(root / ".zeref", "init", "-q")
    return root


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_block_comes_and_goes_without_touching_a_byte(tmp_path, encoding):
    chance, path = random.Random(3), tmp_path / "AGENTS.md"
    pieces = ["# Règles", "Use tabs.", "\n", "\r\n", "\r", "\n\n", " ", "---\nname: a\n---\n", "long " * 4000]
    for _ in range(100):
        original = "".join(chance.choices(pieces, k=chance.randint(1, 5))).encode(encoding)
        path.write_bytes(original)

        assert block.put(path, "first") and block.put(path, "second") and not block.put(path, "second")
        text = path.read_bytes().decode(encoding)
        assert text.count("zeref:begin") == 1 and "first" not in text and text.index("second") < 16_100
        assert block.remove(path) and not block.remove(path)
        assert path.read_bytes() == original


def test_a_file_that_held_only_the_block_is_removed_with_it(tmp_path):
    block.put(tmp_path / "new.md", "body")

    assert block.remove(tmp_path / "new.md") and not list(tmp_path.iterdir())


def test_text_written_after_the_block_keeps_its_own_line(tmp_path):
    path = tmp_path / ".gitignore"
    path.write_text("dist")
    block.put(path, "/.zeref/", block.HASH)
    path.write_text(path.read_text() + "\nbuild\n")

    block.remove(path, block.HASH)

    assert path.read_text() == "dist\nbuild\n"


def test_a_memory_that_cannot_be_read_does_not_pass_for_none(project):
    settings = project.folder / "config.yaml"
    settings.unlink()
    settings.symlink_to(settings)  # Unlike permissions, a loop of links also stops the superuser.

    told = project.run("status", ok=[1]).stderr

    assert "config.yaml" in told and "No memory found" not in told and "Traceback" not in told


def test_init_inside_the_clone_sets_up_the_host_and_is_safe_to_repeat(host, monkeypatch):
    monkeypatch.chdir(host / ".zeref/scripts")

    place = setup.initialize(None, "exact", None).place
    before = contents(host)

    assert place == locate() and place.folder == host / "memory"
    assert setup.initialize(None, None, None).changes == [] and contents(host) == before
    assert config.load(place.folder).privacy == "exact"
    assert ".zeref" not in git(host, "status", "--porcelain")


@pytest.mark.parametrize(("link", "target"), [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")])
def test_a_link_stays_a_link(host, link, target):
    (host / target).write_text("# House rules\n")
    (host / link).symlink_to(target)

    setup.initialize(host, None, None)

    assert (host / link).is_symlink() and (host / link).read_text().startswith("# House rules\n")
    assert (host / target).read_text().count("zeref:begin") == 1


def test_a_file_outside_the_project_is_left_alone(host):
    (host.parent / "shared.md").write_text("Mine\n")
    (host / "AGENTS.md").symlink_to("../shared.md")

    assert "outside the project" in " ".join(setup.initialize(host, None, None).changes)
    assert (host.parent / "shared.md").read_text() == "Mine\n"


def test_names_that_are_taken_are_respected_in_any_letter_case(host):
    (host / "Memory").mkdir()
    (host / "Memory/config.yaml").write_text("size: 4\n")
    (host / "agents.md").write_text("Ours\n")

    assert setup.initialize(host, None, None).place.folder == host / ".memory"
    assert "`.memory/hot.md`" in (host / "agents.md").read_text()
    assert "AGENTS.md" not in [path.name for path in host.iterdir()]


@pytest.mark.parametrize("fault", ["marker", "disk"])
def test_an_init_that_fails_leaves_nothing_half_done(host, fault, monkeypatch):
    def fill_up(path, data, rewrite=setup.rewrite):
        if path.name == "config.yaml":
            raise OSError(28, "No space left on device")
        rewrite(path, data)

    (host / "AGENTS.md").write_text("Ours\n" + (block.MARKDOWN[0] if fault == "marker" else ""))
    monkeypatch.setattr(setup, "rewrite", fill_up)
    before = contents(host)

    with pytest.raises(ZerefError, match=r"lost a marker|No space"):
        setup.initialize(host, None, None)
    assert contents(host) == before


@pytest.mark.parametrize(
    ("origin", "shown"),
    [
        ("https://someone:" + "pass" + "word@example.com/team/zeref.git?x=1", "https://example.com/team/zeref.git"),
        ("git@example.com:team/zeref.git", "ssh://git@example.com/team/zeref.git"),
        ("ssh://someone@example.com:2222/zeref", "ssh://example.com:2222/zeref"),
        ("/home/someone/zeref", None),
        ("file:///home/someone/zeref", None),
    ],
    ids=range(5),
)
def test_the_block_says_how_to_get_zeref_and_nothing_about_this_machine(host, origin, shown):
    git(host / ".zeref", "remote", "add", "origin", origin)

    setup.initialize(host, None, None)

    text = (host / "AGENTS.md").read_text()
    assert (f"`git clone {shown} .zeref`" if shown else "clone Zeref into `.zeref`") in text
    assert "someone" not in text and str(host.parent) not in text and tokens(text) <= 250


def test_a_submodule_is_not_ignored(host):
    git(host, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},.zeref")

    setup.initialize(host, None, None)

    assert not (host / ".gitignore").exists() and "git submodule update" in (host / "AGENTS.md").read_text()


def test_git_follows_the_settings_and_the_users_own_rules_stay(host):
    def ignored():
        names = ["config.yaml", "hot.md", "views/a.md", "snapshots/a", "state/a", "sync/inbound/a.md", "mine"]
        return git(host / "memory", "check-ignore", *names).split()

    setup.initialize(host, None, None)
    with (host / "memory/.gitignore").open("a") as file:
        file.write("mine\n")
    always = ["state/a", "sync/inbound/a.md", "mine"]

    assert ignored() == always
    setup.initialize(host, None, "ignored")
    assert ignored() == ["hot.md", "views/a.md", *always]
    setup.initialize(host, "local-only", "committed")
    assert ignored() == ["hot.md", "views/a.md", "snapshots/a", *always]
    assert "merge: unset" in git(host / "memory", "check-attr", "-a", "audit/ab/c.jsonl")
    assert "merge: union" in git(host / "memory", "check-attr", "-a", "views/a.md")


def test_init_says_when_git_would_swallow_the_history_or_still_tracks_the_views(host):
    (host / ".gitignore").write_text("*.jsonl\naudit/\n")
    assert "`audit/` (.gitignore:2)" in setup.initialize(host, None, None).changes[-1]

    (host / "memory/hot.md").touch()
    git(host, "add", "memory/hot.md")
    assert setup.initialize(host, None, "ignored").changes[-1].endswith("git rm -r --cached memory/hot.md")


def test_a_member_without_the_clone_leaves_the_teams_block_alone(project):
    (project.root / ".zeref").mkdir()
    project.run("init")
    (project.root / ".zeref").rmdir()
    project.commit()
    project.run("doctor")
    project.run("init")
    assert ".zeref/scripts/zeref" in (project.root / "AGENTS.md").read_text()


def test_problems_are_named_without_being_mended(host):
    place = setup.initialize(host, None, None).place
    assert not list(setup.problems(place, config.Config()))
    for name in ("AGENTS.md", ".gitignore", "memory/.gitattributes"):
        (host / name).unlink()
    before = contents(host)

    faults = [fault for fault, _ in setup.problems(place, config.Config())]

    assert [fault.split()[3] for fault in faults] == ["AGENTS.md", ".gitignore", "memory/.gitattributes"]
    assert contents(host) == before


def test_an_environment_of_the_users_is_told_the_command_and_not_changed(monkeypatch):
    monkeypatch.setitem(extras.MODULES, "mcp", ("a_module_that_nobody_has",))
    monkeypatch.setattr(extras.bootstrap, "is_inside", lambda: False)

    with pytest.raises(ZerefError, match=r"pip install .*mcp"):
        extras.require("mcp")
