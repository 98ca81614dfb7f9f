"""Telling, cheaply and without git, whether the index is behind its sources."""

import json
from typing import TYPE_CHECKING, NamedTuple

from zeref.past.index import Index
from zeref.project import git
from zeref.project.files import file_stamp
from zeref.project.paths import AnyPath

if TYPE_CHECKING:
    from pathlib import Path

    from zeref.past.transcripts.finding import Roots, Transcript

# The keys of the index's notes.
HEAD, HEAD_STAMP, DEPTH = "head", "head stamp", "depth"
ROOTS, NAMED = "roots", "named paths"
PRIVACY, PURGES = "privacy settings", "purges"


class Survey(NamedTuple):
    roots: "Roots"
    has_new_roots: bool
    """A conversation that was another project's may then be this one's."""
    changed: "list[Transcript]"
    gone: list[str]

    @property
    def has_news(self) -> bool:
        return bool(self.has_new_roots or self.changed or self.gone)


def head_stamp(root: AnyPath) -> str:
    """Changes when another commit is checked out."""
    if not (repository := git.repository(root)):
        return "no repository"
    private, common = repository.private_text, repository.common_text
    branch = f"{common}/refs/heads/{git.branch(root) or ''}"
    files = [f"{private}/HEAD", branch, f"{common}/packed-refs", f"{common}/shallow"]
    files += [f"{folder}/reftable/tables.list" for folder in (private, common)]
    return " ".join(file_stamp(file) or "-" for file in files)


def depth_stamp(root: "Path") -> str:
    """Changes when a shallow clone is deepened."""
    repository = git.repository(root)
    return (repository and file_stamp(str(repository.common / "shallow"))) or ""


def has_head_moved(index: Index, root: AnyPath) -> bool:
    return index.note(HEAD_STAMP) != head_stamp(root)


def survey(index: Index, root: "Path") -> Survey:
    from zeref.past.transcripts import finding

    remembered = listed(index, ROOTS)
    roots = finding.Roots(root, remembered)
    found = {one.name: one for one in (*finding.in_harness_folders(roots), *finding.named(listed(index, NAMED), roots))}
    stamps = index.transcript_stamps()
    has_new_roots = roots.folders != remembered
    changed = [one for name, one in found.items() if has_new_roots or stamps.get(name) != one.stamp]
    changed.sort(key=lambda one: one.stamp, reverse=True)  # The newest come first, in case the run is cut short.
    return Survey(roots, has_new_roots, changed, [name for name in stamps if name not in found])


def erase_conversations(index: Index) -> None:
    with index.changing():
        index.erase_conversations()
        index.set_note(ROOTS, "")
        index.set_note(NAMED, "")


def listed(index: Index, key: str) -> list[str]:
    return list(json.loads(index.note(key) or "[]"))
