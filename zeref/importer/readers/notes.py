"""Any document by section, with what is particular to memory banks and to notes that have front matter."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from zeref.guards.fact import MAX_TEXT, MAX_WHY
from zeref.importer.readers.items import Item, Unfit, dated, says
from zeref.importer.readers.outline import Block, Document, cut, one_line, shortened
from zeref.model.claims import KINDS, Json
from zeref.model.errors import InputError
from zeref.model.ids import derived
from zeref.model.requests import Proposal, parse_proposal

NOTE_BYTES = 1500
"""With its heading path and its provenance, a note fits a pack of 600 tokens."""
POINT_BYTES = 700
"""A longer point is no longer one statement."""
_PATH_BYTES = 240
_FIELDS = ("kind", "why", "topic", "owner", "severity", "expires", "grade", "privacy", "by")
_BANK_KINDS = ("question", "decision", "constraint", "risk", "lesson")


def read(document: Document) -> list[Item]:
    if _is_index(document):
        raise Unfit("It is an index.")
    title = shortened(document.field("title", "name"), 120)
    if says("memory bank", str(document.path)):
        return list(_bank(document, title or document.path.stem))
    fields, blocks = _fields(document), document.blocks
    summary = document.field("description", "summary", "text")
    if not (blocks or summary):
        summary, title = title, ""
    if summary:
        blocks = [Block("paragraph", 1, document.header_lines, summary, summary, ()), *blocks]
    items = _single(document, blocks, fields) or [
        item._replace(proposal=parse_proposal(fields | {"kind": "note", "text": item.proposal.text}))
        for item in sections(blocks, title)
    ]
    generated = document.header.get("generated")
    written = generated.get("at") if isinstance(generated, dict) else None
    at, warning = dated(str(written or document.field("at", "date", "created", "updated", "timestamp")))
    ended = bool(says("ended later", document.field("status")))
    return [item._replace(proposal=item.proposal._replace(at=at), ended=ended, warning=warning) for item in items]


def sections(blocks: Sequence[Block], title: str = "") -> Iterator[Item]:
    for _, group in groupby((block for block in blocks if block.kind != "heading"), lambda block: block.path):
        yield from packed(list(group), title)


def packed(blocks: Sequence[Block], title: str = "") -> Iterator[Item]:
    """Blocks in as few notes as hold them whole, each of which begins with its heading path."""
    run: list[Block] = []
    size = 0
    for block in blocks:
        length = len(block.text.encode()) + 3
        if run and size + length > NOTE_BYTES:
            yield from _note(run, title)
            run, size = [], 0
        if length > NOTE_BYTES:
            yield from _pieces(block, title)
        elif run or block.kind != "heading":
            run.append(block)
            size += length
    yield from _note(run, title)


def point(block: Block, kind: str, text: str) -> Item:
    return Item(derived(" ".join(block.path)), Proposal(text, kind), (block.first, block.last))


def statement(text: str, heading: str) -> str:
    """The heading goes last, in a sentence of its own, so that the contradiction guard compares what is said."""
    stop = "." if text[-1:].isalnum() or text.endswith(("`", ")", '"')) else ""
    return f"{text}{stop} ({heading})" if heading else text


def _note(run: Sequence[Block], title: str) -> Iterator[Item]:
    while run and run[-1].kind == "heading":
        run = run[:-1]
    if run:
        path = run[0].path
        heading = shortened(" > ".join(path if not title or title in path else (title, *path)), _PATH_BYTES)
        forms = {"heading": "{}:", "item": "- {}"}
        body = "\n".join(forms.get(block.kind, "{}").format(block.text) for block in run)
        yield point(run[0]._replace(last=run[-1].last), "note", f"{heading}\n{body}" if heading else body)


def _pieces(block: Block, title: str) -> Iterator[Item]:
    """Cut from the block as it was written, so that each piece knows its lines."""
    start, line = 0, block.first
    while window := block.source[start : start + NOTE_BYTES + 1]:
        piece = window[: cut(window, NOTE_BYTES)]
        if piece.strip():
            last = line + piece.rstrip().count("\n")
            part = block._replace(kind="paragraph", first=line, last=last, text=piece.strip())
            yield from (item._replace(cut_from=block.source) for item in _note([part], title))
        start, line = start + len(piece), line + piece.count("\n")


def _is_index(document: Document) -> bool:
    body = [block for block in document.blocks if block.kind != "heading"]
    entries = sum(block.kind == "item" and bool(re.match(r"\W*\[", block.source)) for block in body)
    named = says("index", document.path.stem) or document.path.stem.lower() == "memory"
    return bool(named) and entries > len(body) / 2


def _fields(document: Document) -> Json:
    """Zeref's own fields. Other tools use `kind` and `severity` too, so only `privacy` has to be one of ours."""
    fields = {"by": document.field("author"), "expires": document.field("stale_after")}
    fields |= {"kind": document.field("type"), "privacy": "local" if _claude_type(document) == "user" else ""}
    fields |= {name: value for name in _FIELDS if (value := document.field(name))}
    for name in fields.keys() - {"privacy"}:
        try:
            parse_proposal({"text": "-", name: fields[name]})
        except InputError:
            del fields[name]
    return fields


def _claude_type(document: Document) -> str:
    """Claude Code's memories have a name, a description and a type, which newer versions put under `metadata`."""
    nested = document.header.get("metadata")
    kind = (nested.get("type") if isinstance(nested, dict) else None) or document.field("type")
    return str(kind).lower() if document.field("name") and document.field("description") else ""


def _single(document: Document, blocks: Sequence[Block], fields: Json) -> list[Item]:
    """A file that is one claim: its header names a kind, or it is one of Claude Code's memories."""
    claude = _claude_type(document) in ("user", "feedback", "project", "reference")
    kind = fields.get("kind", "").lower() or ("constraint" if _claude_type(document) == "feedback" else "note")
    body = [block for block in (document.blocks or blocks) if block.kind != "heading"]
    if not body or not (claude or fields.get("kind", "").lower() in KINDS):
        return []
    text = "\n".join(block.text for block in body)
    why = fields.get("why", "")
    if not why and (reason := re.search(r"(?ms)^Why:\s*(.+?)(?=^How to apply:|\Z)", text)) and reason.start():
        why, text = one_line(reason[1]), text[: reason.start()] + text[reason.end() :]
    if claude and one_line(summary := document.field("description")) not in one_line(text):
        text = statement(text.strip(), shortened(summary, _PATH_BYTES))
    lines = (1, body[-1].last)
    if len(text.encode()) <= MAX_TEXT and len(why.encode()) <= MAX_WHY:
        return [Item("whole", parse_proposal(fields | {"kind": kind, "text": text, "why": why}), lines)]
    fields = fields | {"why": shortened(why, POINT_BYTES)}
    opening = Item("whole", parse_proposal(fields | {"kind": kind, "text": shortened(text, POINT_BYTES)}), lines)
    privacy = opening.proposal.privacy
    rest = [item._replace(proposal=item.proposal._replace(privacy=privacy)) for item in sections(blocks)]
    return rest if kind == "note" else [opening, *rest]


def _bank(document: Document, title: str) -> Iterator[Item]:
    """A memory bank is mostly narrative. Its lists of decisions, risks and the like are claims of those kinds."""
    focus = document.path.stem.lower() == "activecontext"
    for path, group in groupby((block for block in document.blocks if block.kind != "heading"), lambda b: b.path):
        heading, rest = path[-1] if path else "", []
        kind = next((kind for kind in _BANK_KINDS if says(f"bank {kind}", heading)), None)
        for block in group:
            if kind and block.kind == "item" and len(block.text.encode()) <= POINT_BYTES:
                yield point(block, kind, statement(one_line(block.text), heading))
            else:
                rest.append(block)
        for item in packed(rest, "" if path else title):
            current = focus and says("bank progress", heading)
            yield item._replace(proposal=item.proposal._replace(kind="progress")) if current else item
            focus = focus and not current
