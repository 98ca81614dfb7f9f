"""From the text of a file to the claims that it proposes. Nothing here touches the disk or the memory."""

from pathlib import PurePosixPath

from zeref.importer.readers import adr, exports, notes, rules
from zeref.importer.readers.items import Item, Unfit, says
from zeref.importer.readers.outline import Document, outline
from zeref.importer.readers.scopes import Layout
from zeref.model.claims import PRIVACIES
from zeref.model.errors import InputError

MAX_LINES = 20_000
"""Of one document. An export may have any number."""


def read(
    path: PurePosixPath, text: str, layout: Layout | None = None, inherited: tuple[str, ...] | None = None
) -> list[Item]:
    """Raises InputError if the file cannot be understood, and Unfit if it is understood to hold nothing.

    `inherited` is the scope of the instruction file that pulls this one in, if any does.
    """
    if path.suffix.lower() == ".jsonl":
        return exports.from_lines(text)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"It is over the limit of {MAX_LINES:,} lines.", "Split it.")
    document = outline(path, text)
    if isinstance(document.header.get("zeref"), dict):
        return [exports.from_concept(document.header)]
    if "okf_version" in document.header or (path.stem.lower() == "log" and says("okf log", text)):
        raise Unfit("It is an index or a log.")
    if says("own file", f"{path}\n{text[:400]}"):
        raise Unfit("Zeref wrote it.")
    items = _items(document, layout or Layout(), inherited)
    if not items:
        raise Unfit("It holds nothing to import.")
    privacy = "local" if says("personal file", str(path)) else document.field("privacy").strip().lower()
    if privacy not in PRIVACIES:  # A record's header may use the word for something else.
        return items
    return [item.changed(privacy=privacy) for item in items]


def _items(document: Document, layout: Layout, inherited: tuple[str, ...] | None) -> list[Item]:
    if says("rules file", str(document.path)):
        return list(rules.read(document, layout))
    if records := adr.read(document):
        return records
    if inherited is not None and not says("memory bank", str(document.path)):
        return list(rules.read(document, layout, inherited))
    return notes.read(document)
