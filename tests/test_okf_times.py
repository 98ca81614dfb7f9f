"""In the Open Knowledge Format, every time is an instant with an offset."""

from zeref.text.yaml import parse_mapping


def test_an_expiry_is_exported_as_an_instant(project, tmp_path):
    claim = project.store("The disk may fill", kind="risk", expires="2031-01-01T12:30:00+02:00", privacy="public")
    project.run("export", "okf", "--output", str(tmp_path / "bundle"))
    header = (tmp_path / "bundle" / "claims" / f"{claim}.md").read_text().split("---\n")[1]
    assert parse_mapping(header)["stale_after"] == "2031-01-01T10:30:00Z"


def test_another_tools_stale_after_keeps_its_offset(project):
    project.write("bundle/disk.md", "---\ntype: Risk\nstale_after: 2031-01-01T12:30:00+02:00\n---\nThe disk may fill\n")
    project.memory.import_notes(project.root / "bundle")
    assert [claim.expires for claim in project.memory.list()] == ["2031-01-01T10:30:00Z"]
