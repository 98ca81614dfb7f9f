import re

import frontmatter
import pytest
from support import Project

from zeref import InputError, RefusedError

AWKWARD = 'Half: "a"\n---\n# [link](x) </script> 日本語 \u2028 end'
KEPT = (
    "kind",
    "text",
    "why",
    "topic",
    "owner",
    "severity",
    "expires",
    "grade",
    "privacy",
    "by",
    "at",
    "status",
    "pinned",
)


@pytest.fixture
def filled(project):
    memory = project.memory
    old = project.store("Orders are stored in MySQL", at="2025-01-02")
    replacing = memory.remember(
        "Orders are stored in PostgreSQL", privacy="public", why="row locks", evidence="README.md:1"
    )
    memory.resolve(replacing.conflict.id, "incoming", by="Tester")
    memory.pin(replacing.id)
    memory.remember("We keep one ledger per region", contradicts=replacing.id)
    memory.retract(project.store("Who owns tax?", kind="question", owner="finance"))
    project.store(
        AWKWARD, kind="risk", severity="high", expires="2031-01-01", evidence=f"claim:{replacing.id}", topic="1.10"
    )
    project.store("The door code is on the wiki", kind="note", privacy="local")
    project.old = old
    return project


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in folder.rglob("*.md")}


def described(memory):
    claims = [
        claim for status in ("current", "pending", "superseded", "retracted") for claim in memory.list(status=status)
    ]
    texts = {claim.id: claim.text for claim in claims}
    return {
        claim.text: (
            [getattr(claim, name) for name in KEPT],
            texts.get(claim.superseded_by),
            [texts.get(item.ref.removeprefix("claim:"), item.ref) for item in claim.evidence],
        )
        for claim in claims
    }


@pytest.mark.parametrize(("form", "name"), [("jsonl", "out.jsonl"), ("okf", "out")])
def test_an_export_comes_back_whole(filled, tmp_path, form, name):
    filled.run("export", form, "--output", str(tmp_path / name), "--include-private")
    other = Project.create(tmp_path / "other")

    assert other.json("import", str(tmp_path / name), ok=[4])["stored"] == 4

    assert described(other.memory) == described(filled.memory)
    for project in (filled, other):
        history = project.history()
        assert project.memory.import_notes(tmp_path / name).stored == 0
        assert project.history() == history


@pytest.mark.parametrize("form", ["jsonl", "okf"])
def test_private_claims_leave_only_on_request_and_local_ones_never(filled, form):
    def exported(**options):
        result = filled.with_local.export(form, **options)
        return result, "".join(contents(result.path).values()) if form == "okf" else result.path.read_text()

    assert "door code" not in exported(include_private=True)[1]
    result, text = exported()

    assert (result.claims, result.withheld) == (1, 4)
    assert "PostgreSQL" in text and "MySQL" not in text and filled.old not in text
    assert filled.git("check-ignore", str(result.path))


def test_nothing_leaves_in_local_only_mode(tmp_path):
    with pytest.raises(RefusedError):
        Project.create(tmp_path / "closed", privacy="local-only").memory.export("okf", include_private=True)


def test_a_bundle_follows_the_specification_and_is_the_same_on_every_clone(filled):
    filled.commit()
    files, again = (
        contents(one.memory.export("okf", include_private=True).path) for one in (filled, filled.clone("b"))
    )

    assert files == again
    for text in files.values():
        assert set(re.findall(r"\]\(/([^)]+)\)", text)) <= files.keys()
    assert frontmatter.loads(files.pop("index.md")).metadata == {"okf_version": "0.2"}
    days = re.findall(r"(?m)^## (.*)", files.pop("log.md"))
    assert days == sorted(days, reverse=True) and days[-1] == "2025-01-02"
    for header in (frontmatter.loads(text).metadata for text in files.values()):
        assert header["type"] and header["generated"]["by"].startswith("zeref/")
        assert header["status"] in ("draft", "stable", "deprecated") and header["zeref"]["hash"]
        assert all(source["resource"] for source in header.get("sources", []))
    assert "* Superseded by [Orders are stored in PostgreSQL]" in files[f"claims/{filled.old}.md"]


def test_another_tools_bundle_comes_in_as_notes(project):
    project.write("kb/index.md", '---\nokf_version: "0.2"\n---\n# Tables\n\n* [Orders](orders.md) - orders\n')
    project.write("kb/log.md", "# Log\n\n## 2025-05-22\n* **Creation**: orders\n")
    header = "type: Table\ntitle: Orders\ngenerated: {by: 'process:x', at: 2025-05-22T10:00:00Z}"
    project.write("kb/orders.md", f"---\n{header}\n---\n# Schema\n\nOne row for each order.\n")
    project.write("kb/old.md", "---\ntype: Table\nstatus: deprecated\n---\nOne row for each cart.\n")

    project.run("import", "kb")

    (claim,) = project.memory.list()
    assert (claim.text, claim.context, claim.at[:10]) == ("One row for each order.", "Orders > Schema", "2025-05-22")


def test_a_fact_whose_evidence_stayed_behind_arrives_as_inferred(project, tmp_path):
    project.write("limits.toml", "retries = 3\n")
    project.store("Retries are capped at 3", kind="fact", evidence="limits.toml")
    other = Project.create(tmp_path / "other")

    result = other.memory.import_notes(project.memory.export("jsonl", include_private=True).path)

    assert other.memory.list()[0].grade == "inferred" and "inferred" in result.details[0]["reason"]


@pytest.mark.parametrize(("form", "name"), [("okf", "docs"), ("okf", "docs/index.md"), ("jsonl", "docs/index.md")])
def test_what_zeref_did_not_make_is_not_overwritten(project, form, name):
    project.write("docs/index.md", "Mine")

    with pytest.raises(InputError, match="did not make it"):
        project.memory.export(form, project.root / name)

    assert contents(project.root / "docs") == {"index.md": "Mine"}


def test_exporting_again_drops_old_claims_and_spares_other_files(filled):
    folder = filled.memory.export("okf", filled.root / "kb", include_private=True).path
    filled.write("kb/claims/notes.md", "Mine")

    filled.memory.export("okf", folder)

    assert len(contents(folder)) == 4 and contents(folder)["claims/notes.md"] == "Mine"


def test_a_purge_clears_the_default_exports_and_outlasts_an_import(filled, tmp_path):
    kept = filled.memory.export("jsonl", tmp_path / "kept.jsonl", include_private=True).path
    for form in ("okf", "jsonl"):
        filled.memory.export(form, include_private=True)
    filled.memory.report()

    filled.memory.purge(filled.old, by="Tester")
    filled.memory.import_notes(kept)

    assert "stored in MySQL" not in filled.on_disk()
    assert filled.memory.export("okf").claims == 1


@pytest.mark.parametrize("form", ["okf", "jsonl"])
def test_an_output_that_cannot_be_written_is_named_and_the_memory_is_not_blamed(memory, tmp_path, form):
    (tmp_path / "file").write_text("mine")

    with pytest.raises(InputError, match="cannot be written"):
        memory.export(form, tmp_path / "file" / "below")
