"""Any document by section, with what is particular to memory banks and to notes that have front matter."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from zeref.guards.fact import MAX_TEXT, MAX_WHY
from zeref.importer.readers.items import Item, Unfit, dated, says
from zeref.importer.readers.outline import Block, Document, one_line, shortened
from zeref.importer.readers.scopes import header_scope
from zeref.importer.readers.statements import Statement, pieces, statements
from zeref.model.bans import SEPARATOR
from zeref.model.claims import KINDS, Json
from zeref.model.errors import InputError
from zeref.model.ids import derived
from zeref.model.requests import Proposal, parse_proposal

NOTE_BYTES = 1500
"""With its context and its provenance, a note fits a pack of 600 tokens."""
CONTEXT_BYTES = 300
_OPENING_BYTES = 700
_TOPIC_BYTES = 60
_LONG_DOCUMENT = 4
_FIELDS = ("kind", "why", "topic", "owner", "severity", "expires", "grade", "privacy", "by")
_BANK_KINDS = ("question", "decision", "constraint", "risk", "lesson")
_CLAUDE_TYPES = ("user", "feedback", "project", "reference")


def read(document: Document) -> list[Item]:
    if _is_index(document):
        raise Unfit("It is an index.")
    title = shortened(document.field("title", "name"), 120)
    if says("memory bank", str(document.path)):
        return [item.changed(topic=_topic(document, item)) for item in _bank(document, title or document.path.stem)]
    fields, blocks = _fields(document), document.blocks
    summary = document.field("description", "summary", "text")
    if not (blocks or summary):
        summary, title = title, ""
    if summary:
        blocks = [Block("paragraph", 1, document.header_lines, summary, summary, ()), *blocks]
    items = _single(document, blocks, fields) or _as_notes(sections(blocks, title), fields)
    is_long = len(items) >= _LONG_DOCUMENT
    at, warning = dated(_date(document))
    ended = bool(says("ended later", document.field("status")))
    applies_to = header_scope(document) if "applies_to" in document.header else ()
    finished = []
    for item in items:
        topic = item.proposal.topic or (_name(document) if is_long else _topic(document, item))
        finished.append(item.changed(at=at, topic=topic, applies_to=applies_to)._replace(ended=ended, warning=warning))
    return finished


def sections(blocks: Sequence[Block], title: str = "") -> Iterator[Item]:
    for _, section in groupby(_without_headings(blocks), lambda block: block.path):
        yield from packed(list(section), title)


def packed(blocks: Sequence[Block], title: str = "") -> Iterator[Item]:
    """Blocks in as few notes as hold them whole. The context of each is the headings above its first block."""
    run: list[Block] = []
    size = 0
    for block in blocks:
        length = len(block.text.encode()) + 3
        if run and size + length > NOTE_BYTES:
            yield from _note(run, title)
            run, size = [], 0
        if length > NOTE_BYTES:
            for text, first, last in pieces(block.source, block.first, NOTE_BYTES):
                piece = block._replace(kind="paragraph", first=first, last=last, text=text)
                yield from (item._replace(cut_from=block.source) for item in _note([piece], title))
        elif run or block.kind != "heading":
            run.append(block)
            size += length
    yield from _note(run, title)


def items_of(statement: Statement, kind: str, context: str | None) -> Iterator[Item]:
    """A statement as one claim, or a long example as several."""
    anchor = derived(" ".join(statement.headings))
    if len(statement.text.encode()) <= NOTE_BYTES:
        proposal, lines = Proposal(statement.text, kind, context=context), (statement.first, statement.last)
        yield Item(anchor, proposal, lines, cut_from=statement.cut_from, headings=statement.headings)
        return
    for text, first, last in pieces(statement.text, statement.first, NOTE_BYTES):
        yield Item(anchor, Proposal(text, kind, context=context), (first, last), cut_from=statement.text)


def context_of(parts: Sequence[str]) -> str | None:
    """Headings and lead-ins on one line. If they are too long, the outermost go first."""
    kept = [one_line(part) for part in dict.fromkeys(parts) if part.strip()]
    while len(kept) > 1 and len(SEPARATOR.join(kept).encode()) > CONTEXT_BYTES:
        del kept[0]
    return SEPARATOR.join(kept) or None


def topic_of(name: str) -> str:
    """A heading, or the name of a file or folder, without its number, its ornaments and its remark in brackets."""
    words = re.sub(r"\([^()]*\)|[`*\"]|^\W*\d+[.)]\s", "", name).replace("_", " ")
    words = re.sub(r"^\W+", "", one_line(words)).rstrip(":.!?…-–— ")
    return shortened(words, _TOPIC_BYTES).removesuffix(" …").lower() or "general"


def _note(run: Sequence[Block], title: str) -> Iterator[Item]:
    while run and run[-1].kind == "heading":
        run = run[:-1]
    if not run:
        return
    path = run[0].path
    forms = {"heading": "{}:", "item": "- {}"}
    text = "\n".join(forms.get(block.kind, "{}").format(block.text) for block in run)
    context = context_of(path if title in path else (title, *path))
    yield Item(derived(" ".join(path)), Proposal(text, "note", context=context), (run[0].first, run[-1].last))


def _as_notes(items: Iterator[Item], fields: Json) -> list[Item]:
    """Each section with the fields that the header gives."""
    notes = []
    for item in items:
        proposal = parse_proposal(fields | {"kind": "note", "text": item.proposal.text})
        notes.append(item._replace(proposal=proposal._replace(context=item.proposal.context)))
    return notes


def _without_headings(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if block.kind != "heading"]


def _name(document: Document) -> str:
    """A long document is a topic of its own. A README is named by its folder."""
    path = document.path
    folder = path.parent.name if path.stem.lower() in ("index", "readme") and not path.is_absolute() else ""
    return topic_of(folder or path.stem)


def _topic(document: Document, item: Item) -> str:
    outermost = (item.proposal.context or "").partition(SEPARATOR)[0]
    return topic_of(outermost) if outermost else _name(document)


def _date(document: Document) -> str:
    generated = document.header.get("generated")
    written = generated.get("at") if isinstance(generated, dict) else None
    return str(written or document.field("at", "date", "created", "updated", "timestamp"))


def _is_index(document: Document) -> bool:
    body = _without_headings(document.blocks)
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
    is_claudes = _claude_type(document) in _CLAUDE_TYPES
    named_kind = fields.get("kind", "").lower()
    body = _without_headings(document.blocks or blocks)
    if not body or not (is_claudes or named_kind in KINDS):
        return []
    kind = named_kind or ("constraint" if _claude_type(document) == "feedback" else "note")
    text, why = "\n".join(block.text for block in body), fields.get("why", "")
    if not why and (reason := re.search(r"(?ms)^Why:\s*(.+?)(?=^How to apply:|\Z)", text)) and reason.start():
        why, text = one_line(reason[1]), text[: reason.start()] + text[reason.end() :]
    summary = one_line(document.field("description")) if is_claudes else ""
    context = None if summary in one_line(text) else shortened(summary, CONTEXT_BYTES)

    fits = len(text.encode()) <= MAX_TEXT and len(why.encode()) <= MAX_WHY
    if not fits:
        text, why = shortened(text, _OPENING_BYTES), shortened(why, _OPENING_BYTES)
    proposal = parse_proposal(fields | {"kind": kind, "text": text, "why": why})._replace(context=context)
    whole = Item("whole", proposal, (1, body[-1].last))
    if fits:
        return [whole]
    rest = [item.changed(privacy=proposal.privacy) for item in sections(blocks)]
    return rest if kind == "note" else [whole, *rest]


def _bank(document: Document, title: str) -> Iterator[Item]:
    """A memory bank is mostly narrative. Its lists of decisions, risks and the like are claims of those kinds."""
    may_hold_progress = document.path.stem.lower() == "activecontext"
    for path, section in groupby(_without_headings(document.blocks), lambda block: block.path):
        heading, blocks = path[-1] if path else "", list(section)
        kind = next((kind for kind in _BANK_KINDS if says(f"bank {kind}", heading)), None)
        if kind:
            for statement in statements([block for block in blocks if block.kind == "item"]):
                context = context_of((*path, *statement.lead_ins))
                yield from items_of(statement, "note" if statement.form == "example" else kind, context)
            blocks = [block for block in blocks if block.kind != "item"]
        for item in packed(blocks, "" if path else title):
            if may_hold_progress and says("bank progress", heading):
                may_hold_progress = False
                yield item.changed(kind="progress")
            else:
                yield item
