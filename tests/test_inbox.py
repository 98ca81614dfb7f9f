"""The inbox takes whole files only, loses nothing, and never shares what was meant to stay local."""

import pytest
from support import fake_token

from zeref.sync import inbox, inbox_notes

SECRET = "The Koala plan is secret\n"


def drop(project, name, content):
    project.write(f"memory/sync/inbound/{name}", content)
    return project.folder / "sync/inbound" / name


@pytest.mark.parametrize("route", ["inbox", "import"])
@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("---\nprivacy: local\n", "two lines of ---"),
        ("privacy: local\n---\n", "two lines of ---"),
        ("--\nkind: note\nPrivacy: Local\n--\n", "two lines of ---"),
        ("# Plan\n\n---\nprivacy: 'local'  # mine\n---\n", "two lines of ---"),
        ('+++\nprivacy = "local"\n+++\n', "two lines of ---"),
        ("---\nprivacy:local\n---\n", "key: value"),
        ("---\nmeta:\n  privacy: local\n---\n", "two lines of ---"),
        ("---\nkind: note\nprivcy: local\n---\n", "misspelt"),
        ("---\nprivate: local\n---\n", "misspelt"),
        ("---\nprivacy: locl\n---\n", "misspelt"),
        ("---\nprivacy: local-only\n---\n", "misspelt"),
    ],
)
def test_a_file_that_tried_to_be_local_is_refused_with_the_cause(project, route, header, cause):
    if route == "inbox":
        drop(project, "a.md", header + SECRET)
        said = str(project.memory.sync())
        assert SECRET in project.page("sync/inbound/a.refused.md")
    else:
        project.write("../a.md", header + SECRET)
        said = str(project.memory.import_notes(project.root.parent / "a.md"))
    assert cause in said and "Koala" not in project.tracked()


def test_a_sound_header_and_words_about_privacy_are_taken(project):
    drop(project, "a.md", f"---\nPrivacy: Local\n---\n{SECRET}")
    drop(project, "b.md", "Privacy: local processing is preferred\n")
    drop(project, "c.md", "---\nkind: note\n---\nWrite this:\n\n```yaml\nprivacy: local\n```\n")
    assert len(project.with_local.list()) == 3 and "Koala" not in project.tracked()


def test_a_header_that_is_never_closed_does_not_become_a_claim(project):
    drop(project, "a.md", "---\nkind: lesson\nTabs broke the build\n")
    assert project.texts() == [] and "never closed" in project.page("sync/inbound/a.refused.md")


def test_a_file_is_left_until_its_writer_has_closed_it(project):
    with drop(project, "a.md", "").open("w", buffering=1) as file:
        file.write("Deploys are allowed on Fridays\n")
        assert project.texts() == [] and "still writing" in project.notices[-1]
        file.write("only for hotfixes\n")
    assert project.texts() == ["Deploys are allowed on Fridays\nonly for hotfixes"]


def test_a_file_that_grows_while_it_is_taken_in_is_not_removed(project, monkeypatch):
    path, offer = drop(project, "a.md", "- Logs go to Loki\n"), inbox.offer

    def append_then_offer(*arguments):
        monkeypatch.setattr(inbox, "offer", offer)
        path.write_text(path.read_text() + "- Prices are in cents\n")
        return offer(*arguments)

    monkeypatch.setattr(inbox, "offer", append_then_offer)
    project.memory.sync()
    assert project.texts() == ["Logs go to Loki", "Prices are in cents"] and not path.exists()


def test_each_bullet_is_a_claim_with_the_files_header(project):
    bullets = f"* The disk may fill\n  by March\n*\xa0The queue may stall\n  - at night\n* It uses {fake_token()}\n"
    drop(project, "a.md", f"---\nkind: risk\n---\n# Storage\n\n{bullets}")
    found = {(claim.kind, claim.context, claim.text) for claim in project.memory.list()}
    texts = ("The disk may fill\nby March", "The queue may stall\n- at night")
    assert found == {("risk", "Storage", text) for text in texts}
    kept = project.page("sync/inbound/a.refused.md")
    assert kept.startswith("---\nkind: risk\n---\n# Storage\n\n* It uses {redacted}") and "disk" not in kept


@pytest.mark.parametrize("text", ["Never commit:\n- dumps\n- logs", "1. Tag the release\n2. Push the tag"])
def test_a_list_that_is_one_statement_stays_one_claim(project, text):
    drop(project, "a.md", text)
    assert project.texts() == [text]


def test_too_many_bullets_are_sent_to_import(project):
    drop(project, "a.md", "- Entry\n" * (inbox_notes.MAX_BULLETS + 1))
    assert project.texts() == [] and "zeref import" in project.page("sync/inbound/a.refused.md")


def test_files_in_subfolders_are_taken_and_hidden_folders_are_not(project):
    drop(project, "codex/today/a.md", "Logs go to Loki\n")
    drop(project, "codex/b.md", "---\nkind: rumour\n---\nPrices are in cents\n")
    drop(project, ".trash/c.md", "Orders are in MySQL\n")
    assert project.texts() == ["Logs go to Loki"] and project.memory.status()["inbox_refused"] == 1
