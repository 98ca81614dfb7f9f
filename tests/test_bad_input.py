"""Bad input gets one message with the cause and the remedy, and changes nothing."""

import errno
import os

import pytest
from support import Project

from zeref import InputError, Memory, ZerefError
from zeref.model.times import instant


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["remember", "  "], "", "text"),
        (["remember", "caf\udce9"], "", "UTF-8"),
        (["read", "caf\udce9"], "", "read index"),
        (["remember", "--stdin-json"], '{"text": "Fine"}\n{"text": ', "Line 2"),
        (["remember", "--stdin-json"], b'{"text": "caf\xe9"}', "UTF-8"),
        (["remember", "--stdin-json"], '{"text": "x", "privcy": "local"}', "privcy"),
        (["remember", "--stdin-json"], "[" * 100_000, "JSON"),
        (["remember", "Soon", "--expires", "03/02/2026"], "", "day first"),
        (["recall", "x", "--limit", "0"], "", "limit"),
        (["show", "no-such-id"], "", "zeref list"),
        (["read", "nowhere"], "", "read index"),
        (["read", "../README.md"], "", "read index"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_malformed_input_exits_2(project, arguments, stdin, cause):
    done = project.run(*arguments, stdin=stdin, ok=[2])
    assert cause in done.stderr and done.stderr.count("\n") == 1 and not done.stdout
    assert not project.git("status", "--porcelain")


def test_without_a_memory_the_remedy_names_the_command_as_it_was_called(tmp_path):
    done = Project(tmp_path).run("status", ok=[1], env={"ZEREF_COMMAND": ".zeref/scripts/zeref"})
    assert "`.zeref/scripts/zeref init`" in done.stderr


def test_an_ambiguous_id_lists_its_matches(memory):
    ids = [result.id for result in memory.remember_many({"text": f"n{n}", "kind": "note"} for n in range(17))]
    first, second = next((a, b) for a in ids for b in ids if a != b and a[0] == b[0])
    with pytest.raises(InputError, match="Give more of the id"):
        memory.show(first[0])
    assert memory.show(second.upper()).id == second


@pytest.mark.parametrize(
    "content",
    ["privacy: [unclosed", "privcy: local-only", "privacy: open", "format: 2", "budgets: {hot: many}", "- a list"],
)
def test_a_broken_config_is_named(project, content):
    project.write("memory/config.yaml", content)
    with pytest.raises(ZerefError, match=r"config\.yaml"):
        project.memory.remember("Anything at all")
    assert not project.history()


def test_a_config_saved_on_windows_reads_the_same_and_keeps_its_comments(project):
    project.write("memory/config.yaml", "# Ours\r\nFormat: 1\r\nPrivacy: Exact\r\n".encode("utf-16"))
    assert project.memory.status()["privacy"] == "exact"
    assert Memory.init(project.root, privacy="abstract").status()["privacy"] == "abstract"
    assert "# Ours" in project.page("config.yaml")


def test_a_read_only_folder_can_be_read_and_says_why_it_cannot_be_written(project, monkeypatch):
    project.store("Releases ship on Tuesdays")

    def refuse(*arguments, **options):  # Permissions do not bind root, so the file system's answer is injected.
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr("pathlib.Path.mkdir", refuse)
    assert project.texts() == ["Releases ship on Tuesdays"]
    with pytest.raises(ZerefError, match="read-only"):
        project.memory.remember("Anything at all")


@pytest.mark.parametrize(
    "spelling", ["2026-03-14", "14 March 2026", "Mar 14th, 2026", "14.03.2026", "3/14/26", "2026/3/14"]
)
def test_a_date_reads_the_same_however_it_is_spelt(spelling):
    assert instant(spelling) == "2026-03-14T00:00:00Z"
    assert instant(f"{spelling} 2:30 pm +01:00") == "2026-03-14T13:30:00Z"
