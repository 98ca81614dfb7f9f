"""What a claim names, and what the repository says against it, at the time that it is written."""

import posixpath
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from zeref.evidence.drift import documents, naming, roles
from zeref.evidence.drift.documents import Placed
from zeref.evidence.drift.trees import FileTree, WorkingTree
from zeref.evidence.drift.wording import disowns_what_follows
from zeref.model.names import Loss, Name
from zeref.project import scope
from zeref.text.encoding import decode

MAX_NAMES = 50
"""For one claim. Only a long note has more, and its first names are kept."""


class Statement(NamedTuple):
    """The parts of a claim that say what it names."""

    text: str
    context: str | None = None
    applies_to: Sequence[str] = ()
    source: str | None = None
    """The file that it was imported from."""
    lines: range = range(0)
    """Its lines in that file, counted from 1, if the file is known to have it there now."""

    def mentions(self) -> list[Placed]:
        if self.context and disowns_what_follows(self.context):
            return []
        return documents.read(self.text) if "\n" in self.text else list(documents.in_paragraph(self.text))

    def folder_in(self, tree: FileTree) -> str:
        """The folder in which its names are looked for first."""
        if self.source and roles.is_instructions(self.source):
            return roles.scope_of(self.source)
        common = posixpath.commonpath(sorted(scope.roots(self.applies_to)))
        return next(folder for folder in roles.ancestors(common) if not folder or tree.has_folder(folder))


class _Document(NamedTuple):
    mentions: list[Placed]
    """In the order of their lines."""
    lost: list[tuple[Placed, Name]]
    """What its lines named when they were committed, and has gone since."""

    def on_lines(self, lines: range) -> list[Placed]:
        start, stop = (bisect_left(self.mentions, end, key=lambda one: one.line) for end in (lines.start, lines.stop))
        return self.mentions[start:stop]


class Namer:
    def __init__(self, tree: WorkingTree) -> None:
        self._tree = tree
        self._documents: dict[str, _Document] = {}
        self._latest: tuple[Statement, list[Placed]] | None = None

    def names(self, statement: Statement) -> list[Name]:
        """A line of an instruction file is as old as its commit, so it can be stale when it is imported."""
        with closing(self._tree.objects):
            mentions, folder = self._mentions(statement), statement.folder_in(self._tree)
            self._tree.look_for(naming.needles_to_resolve(mentions, folder))
            found = naming.resolve(mentions, self._tree, folder)
            if document := self._document(statement):
                found = [(placed, name) for placed, name in document.lost if placed in mentions] + found
        return distinct(found)

    def disagreements(self, statement: Statement) -> list[Loss]:
        with closing(self._tree.objects):
            found = naming.disagreements(self._mentions(statement), self._tree, statement.folder_in(self._tree))
        return list({loss.reason: loss for _, loss in found}.values())

    def _mentions(self, statement: Statement) -> list[Placed]:
        """The document shows what the claim's words alone do not, such as the branch of a diagram or a `cd`."""
        if self._latest is None or self._latest[0] != statement:
            if document := self._document(statement):
                on_its_lines = document.on_lines(statement.lines)
                self._latest = statement, [one for one in on_its_lines if one.mention.said in statement.text]
            else:
                self._latest = statement, statement.mentions()
        return self._latest[1]

    def _document(self, statement: Statement) -> _Document | None:
        path = statement.source
        if not (path and statement.lines and roles.is_instructions(path)):
            return None
        if path not in self._documents:
            from zeref.evidence.drift import scan

            batches = scan.by_commit({path: decode(self._tree.read(path)) or ""}, self._tree)
            mentions = [placed for batch in batches for placed in batch.mentions]
            lost = [(placed, loss.name) for _, placed, loss in scan.lost_since_written(batches, self._tree)]
            self._documents[path] = _Document(sorted(mentions), lost)
        return self._documents[path]


def distinct(found: Sequence[tuple[Placed, Name]]) -> list[Name]:
    return list(dict.fromkeys(name for _, name in found))[:MAX_NAMES]
