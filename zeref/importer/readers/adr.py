"""Decision records as claims: one for the title and the decision, one for each further rule, and notes for the rest."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from zeref.importer.readers.items import Item, Unfit, dated, says
from zeref.importer.readers.notes import context_of, items_of, packed, topic_of
from zeref.importer.readers.outline import Block, Document, one_line, shortened
from zeref.importer.readers.record import Record
from zeref.importer.readers.scopes import header_scope
from zeref.importer.readers.statements import Statement, sentences, statements
from zeref.model.origins import RECORD
from zeref.model.requests import Proposal

_OPENING_BYTES = 480
_WHY_BYTES = 360
_LONGEST_SENTENCE = 900
_KINDS = {"example": "note", "command": "fact"}
_ADDRESS = re.compile(r" \(https?://[^\s()]+\)")


class _Gist(NamedTuple):
    decision: str
    why: str
    rules: list[Statement]
    """What else the decision says."""
    used: list[Block]
    """The blocks that these three hold in full, and that so need no note."""


def read(document: Document) -> list[Item]:
    """Nothing, if the document is no decision record."""
    if entries := _log(document):
        return entries
    record, stem = Record(document), document.path.stem
    is_filed = says("records folder", str(document.path))
    if not record.is_one() and not is_filed:
        return []
    if says("template", stem) or record.is_template():
        raise Unfit("It is a template.")
    if is_filed and says("index", stem) and not (record.statuses and record.parts["decision"]):
        raise Unfit("It is an index.")
    return list(_items(record)) if record.is_one() else []


def _log(document: Document) -> list[Item]:
    """Nothing, unless the file has several records, each under a numbered or dated heading."""
    blocks = document.blocks
    starts = [at for at, block in enumerate(blocks) if block.kind == "heading" and says("log heading", block.text)]
    if len(starts) < 2:
        return []
    preface = Record(document._replace(blocks=blocks[: starts[0]]))
    if preface.statuses and _number_in(document.path.stem):
        return []  # These are the parts of one record, and share its status.
    headless = document._replace(header={}, header_lines=0)
    spans = zip(starts, [*starts[1:], None], strict=True)
    entries = [Record(headless._replace(blocks=blocks[start:end]), logged=True) for start, end in spans]
    if sum(bool(entry.parts["decision"]) for entry in entries) < 2:
        return []
    topic = topic_of(document.path.stem)
    items = [item.changed(topic=topic) for item in packed(preface.document.blocks)]
    for entry in entries:
        if entry.is_template():
            continue
        if entry.is_one():
            items += _items(entry)
        else:
            items += [item.changed(topic=topic) for item in packed(entry.document.blocks)]
    return items


def _items(record: Record) -> Iterator[Item]:
    document, standing, title = record.document, record.standing(), record.title()
    name = record.name if record.logged else document.path.stem
    at, warning = dated(_date(record, name))
    shared = {"at": at, "topic": topic_of(title), "applies_to": header_scope(document)}
    gist = _gist(record, with_rules=standing == "stands")
    kind, title = ("question", f"Proposed: {title}") if standing == "proposed" else ("decision", title)
    stop = "" if title.endswith("?") else "."
    proposal = Proposal(f"{title}{stop} {gist.decision}".strip(), kind, gist.why or None)
    anchor, links = RECORD + _number_in(name), tuple(dict.fromkeys(record.links()))
    # It cites the whole record, because the status that it rests on may be anywhere.
    first = document.blocks[0].first if record.logged else 1
    last = document.blocks[-1].last if document.blocks else document.header_lines
    yield Item(anchor, proposal, (first, last), standing == "ended", links=links, warning=warning).changed(**shared)
    if standing == "ended":
        return

    others: list[Item] = []
    for rule in gist.rules:
        headings = [heading for heading in rule.headings if not says("bare decision heading", heading)]
        context = context_of((title, *headings, *rule.lead_ins))
        is_an_argument = any(says("no decision", lead_in) for lead_in in rule.lead_ins)
        others += items_of(rule, "note" if is_an_argument else _KINDS.get(rule.form, "decision"), context)
    used = {block.first for block in gist.used}
    others += packed(_below_title(record, [block for block in record.body if block.first not in used]), title)
    for item in others:
        yield item._replace(anchor=f"{anchor}-{item.anchor}").changed(**shared)


def _number_in(name: str) -> str:
    found = says("record number", name)
    return str(int(found[1] or found[2] or found[3])) if found else ""


def _date(record: Record, name: str) -> str:
    if given := record.details["date"] or record.details["updated"]:
        return given[0]
    for line in (name, *record.statuses):
        if found := says("date", line):
            return found[0]
    return ""


def _gist(record: Record, *, with_rules: bool) -> _Gist:
    """A record that has no part called "Decision" is known by its summary, its opening or its context."""
    opening = [block for block in record.parts[""] if not re.fullmatch(r".{1,30}: .{1,120}", block.text)]
    decided = record.parts["decision"] or record.parts["summary"] or _prose(opening) or record.parts["context"]
    reasons = record.parts["reason"] or record.parts["context"]
    why, used = ("", []) if reasons is decided else _opening(reasons, _WHY_BYTES)

    if chosen := _chosen_option(record, decided):
        decision, because, quoted = chosen
        if because:
            why, used = _whole_sentences(because, _WHY_BYTES), []
        rest = decided[len(quoted) :]
        used += quoted if why == because else []
    elif record.parts["decision"] and with_rules:
        decision, rules = _first_and_others(list(statements(_below_title(record, decided))))
        return _Gist(decision, why, rules, used + decided)
    else:
        decision, quoted = _opening(decided, _OPENING_BYTES)
        return _Gist(decision, why, [], used + quoted)
    if not with_rules:
        return _Gist(decision, why, [], used)
    return _Gist(decision, why, list(statements(_below_title(record, rest))), used + rest)


def _first_and_others(said: list[Statement]) -> tuple[str, list[Statement]]:
    """The statement that opens a decision stands beside the title, unless it is one entry of a list or a table."""
    if not said or said[0].lead_ins or said[0].form == "example":
        return "", said
    is_one_of_a_list = said[0].form != "prose" and len(said) > 1
    is_one_of_several_sections = len(said[0].headings) > 1 and said[0].headings != said[-1].headings
    if is_one_of_a_list or is_one_of_several_sections:
        return "", said
    return re.sub("[:：]$", ".", said[0].text), said[1:]


def _chosen_option(record: Record, decided: list[Block]) -> tuple[str, str, list[Block]] | None:
    """MADR's `Chosen option: X, because Y` as the decision, the reason, and the blocks that say them."""
    if not decided or not decided[0].text.lower().startswith("chosen option"):
        return None
    quoted = decided[:1]
    if re.search(r"because\W*$", decided[0].text):
        quoted += takewhile(lambda block: block.kind == "item", decided[1:])
    found = re.fullmatch(r'((?:[^"]|"[^"]*")+?), because(.*)', _joined(quoted)[: 4 * _OPENING_BYTES])
    if not found or len(found[1]) > _OPENING_BYTES:
        return None
    what, reason = found.groups()
    # `Chosen option: "Option 2"` says nothing without that option's line.
    if number := re.search(r"(?i)option \w\b(?=\W*$)", what):
        lines = [block.text for block in _prose(record.parts["other"]) if block.text.startswith(number[0])]
        what = what.replace(number[0], shortened(one_line(lines[0]), 160)) if lines else what
    return f"{what}.", "" if "see below" in reason[:40] else reason.lstrip(": "), quoted


def _opening(blocks: Sequence[Block], limit: int) -> tuple[str, list[Block]]:
    """The prose that some blocks begin with, and those that it holds in full. It never runs on past a table or code."""
    run = _prose(blocks[: _end_of_prose(blocks, limit)])
    whole = _joined(run)
    text = _whole_sentences(whole, limit)
    if text == whole and text.endswith((":", "：")):
        text += " …"
    return text, [block for block in run if _joined([block]) in text and not text.endswith(": …")]


def _end_of_prose(blocks: Sequence[Block], limit: int) -> int:
    size = 0
    for at, block in enumerate(blocks):
        is_prose = block.kind in ("paragraph", "item")
        if size > limit or (size and not is_prose):
            return at
        size += len(block.text) if is_prose else 0
    return len(blocks)


def _whole_sentences(text: str, limit: int) -> str:
    """As many sentences as fit, and at least one. An ellipsis shows that more follow."""
    kept, *others = sentences(text)
    for sentence in others:
        if len(f"{kept} {sentence}".encode()) > limit:
            return f"{shortened(kept, _LONGEST_SENTENCE).removesuffix(' …')} …"
        kept += f" {sentence}"
    return shortened(kept, _LONGEST_SENTENCE)


def _joined(blocks: Sequence[Block]) -> str:
    """Paragraphs and items, with all that is nested in them, as one line of prose."""
    text = ""
    for block in _prose(blocks):
        words = _joined(block.inner) if block.inner else _ADDRESS.sub("", one_line(block.text))
        is_open_ended = text[-1:] not in ".:;,?!。：" and not text.endswith("because")
        if is_open_ended and block.kind == "item":
            text += ";"
        elif is_open_ended and words[:1].isupper():
            text += "."
        text += f" {words}"
    return text.strip()


def _prose(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if block.kind in ("paragraph", "item")]


def _below_title(record: Record, blocks: Sequence[Block]) -> list[Block]:
    return [_with_path(block, record.below_title(block)) for block in blocks]


def _with_path(block: Block, path: tuple[str, ...]) -> Block:
    return block._replace(path=path, inner=tuple(_with_path(nested, path) for nested in block.inner))
