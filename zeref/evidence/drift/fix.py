"""Applying sure renames to a document, and leaving every other byte as it is."""

import codecs
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from zeref.evidence.drift.kinds.paths import from_above, spelled
from zeref.evidence.drift.scan import Finding
from zeref.model.names import Name
from zeref.project.files import rewrite

_WIDE_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Edit:
    file: str
    line: int
    before: str
    after: str


def plan(findings: Iterable[Finding]) -> list[Edit]:
    """The lines on which every finding is a sure rename.

    A line that is changed counts as written anew, so mending a part of one would hide the rest of its drift.
    """
    by_line: dict[tuple[str, int], list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.claim is None:
            by_line[finding.file, finding.line].append(finding)
    edits = []
    for (file, line), on_line in by_line.items():
        if after := _renamed(on_line):
            edits.append(Edit(file, line, on_line[0].text, after))
    return edits


def apply(root: Path, edits: list[Edit]) -> list[Edit]:
    """The edits that were made. A line that does not read as it did, as in an old code page, is left alone."""
    made = []
    for file in dict.fromkeys(edit.file for edit in edits):
        data = (root / file).read_bytes()
        encoding = _WIDE_ENCODINGS.get(data[:2], "utf-8")
        errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
        pieces = re.split(r"(\r\n|\r|\n)", data.decode(encoding, errors))
        for edit in edits:
            index = 2 * (edit.line - 1)
            if edit.file == file and index < len(pieces) and pieces[index].removeprefix("\ufeff") == edit.before:
                pieces[index] = pieces[index].replace(edit.before, edit.after)
                made.append(edit)
        changed = "".join(pieces).encode(encoding, errors)
        if changed != data:
            rewrite(root / file, changed)
    return made


def _renamed(findings: list[Finding]) -> str | None:
    """The line with the new names. None unless each of them is sure."""
    replacements = {}
    for finding in findings:
        name, new = finding.loss.name, finding.loss.suggestion
        if new and name.kind == "path":
            new = _respelled(name, new)
        if not new or not finding.loss.is_sure:
            return None
        replacements.update(dict.fromkeys(finding.columns, (name.said, new)))
    text = findings[0].text
    for column, (old, new) in sorted(replacements.items(), reverse=True):
        if not text.startswith(old, column):
            return None
        text = text[:column] + new + text[column + len(old) :]
    return text


def _respelled(name: Name, place: str) -> str | None:
    """How the statement should spell a path's new place: from the same folder as it spelled the old one.

    None where that cannot be told, as for an entry of a diagram that has moved to another branch.
    """
    old = spelled(name.said)
    trail = "/" if name.said.endswith("/") else ""
    place = place.rstrip("/")
    if old.startswith("../"):
        inner = posixpath.relpath(place, name.scope or ".") + trail
        starts_in_its_scope = posixpath.normpath(posixpath.join(name.scope, old)) == name.where
        return inner if starts_in_its_scope else old.removesuffix(from_above(old)) + inner
    if not f"/{name.where}".endswith(f"/{old}") or " " in place:
        return None
    base = name.where.removesuffix(old)
    if not place.startswith(base):
        return None
    lead = name.said[: len(name.said) - len(name.said.lstrip("@").removeprefix("./").lstrip("/"))]
    return lead + place.removeprefix(base) + trail
