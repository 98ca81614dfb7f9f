"""From the text of a file to the claims that it proposes. Nothing here touches the disk or the memory."""

from pathlib import PurePosixPath

from zeref.importer.readers import adr, exports, notes, rules
from zeref.importer.readers.items import Item, Unfit, says
from zeref.importer.readers.outline import outline
from zeref.model.claims import PRIVACIES
from zeref.model.errors import InputError

MAX_LINES = 20_000
"""Of one document. An export may have any number."""


def read(path: PurePosixPath, text: str) -> list[Item]:
    """Raises InputError if the file cannot be understood, and Unfit if it is understood to hold nothing."""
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
    items = rules.read(document) if says("rules file", str(path)) else adr.read(document) or notes.read(document)
    if not items:
        raise Unfit("It holds nothing to import.")
    privacy = "local" if says("personal file", str(path)) else document.field("privacy").strip().lower()
    if privacy not in PRIVACIES:  # A record's header may use the word for something else.
        return items
    return [item._replace(proposal=item.proposal._replace(privacy=privacy)) for item in items]
