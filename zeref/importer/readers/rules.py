"""Instruction files such as AGENTS.md and Cursor's rules: one claim for each statement, and a note for each example."""

import posixpath
import re
from collections.abc import Iterator

from zeref.importer.readers.items import Item, says
from zeref.importer.readers.kinds import kind_of
from zeref.importer.readers.notes import context_of, items_of, topic_of
from zeref.importer.readers.outline import Document
from zeref.importer.readers.scopes import Layout, folder_scope, header_scope, heading_folders, home_of
from zeref.importer.readers.statements import Statement, statements
from zeref.model import bans


def read(document: Document, layout: Layout, inherited: tuple[str, ...] | None = None) -> Iterator[Item]:
    """A file that another pulls in with `@path` has `inherited` that file's scope, wherever it lies itself."""
    home = home_of(document.path) if inherited is None else ""
    scope = header_scope(document, home) or inherited or ()
    has_globs = scope != folder_scope(home)
    folders = {} if has_globs else heading_folders(document, home, layout)
    title = _title(document)
    for statement in statements(document.blocks):
        folder = _innermost(folders, statement.headings)
        context = context_of((*_headings(document, statement, title), *statement.lead_ins))
        applies_to = folder_scope(folder) or scope
        topic = _topic(document, statement, title, folder or home)
        for item in items_of(statement, kind_of(statement, context), context):
            yield item.changed(topic=topic, applies_to=applies_to)


def _title(document: Document) -> str | None:
    """The heading that the file opens with, if others stand under it or there is no other."""
    headings = [block for block in document.blocks if block.kind == "heading"]
    if not headings or (len(headings) > 1 and len(headings[1].path) == 1):
        return None
    return headings[0].text


def _headings(document: Document, statement: Statement, title: str | None) -> list[str]:
    """The title of an AGENTS.md only names the project, so it is left out wherever a heading below it says more."""
    headings = statement.headings
    is_below_the_title = len(headings) > 1 and headings[0] == title
    if is_below_the_title and says("general rules file", document.path.name) and not bans.negating_heading("", title):
        headings = headings[1:]
    return [heading for heading in headings if not says("file heading", heading)]


def _innermost(folders: dict[tuple[str, ...], str], headings: tuple[str, ...]) -> str:
    for depth in range(len(headings), 0, -1):
        if folder := folders.get(headings[:depth]):
            return folder
    return ""


def _topic(document: Document, statement: Statement, title: str | None, folder: str) -> str:
    """The folder that it is for, or else the name of a file that is about one thing, or else its section."""
    if folder:
        name = posixpath.basename(folder)
        return topic_of(folder if says("common folder", name) else name)
    if not says("general rules file", document.path.name):
        return topic_of(re.sub(r"^\d+[-_]|\.instructions$", "", document.path.stem))
    sections = [heading for heading in statement.headings if heading != title]
    return topic_of(sections[0]) if sections and not says("file heading", sections[0]) else "general"
