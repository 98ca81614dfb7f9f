"""Blocks as the statements that they make: each paragraph, bullet, table row and command, in its author's words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zeref.importer.readers.commands import commands_in
from zeref.importer.readers.items import says
from zeref.importer.readers.outline import Block, cut, one_line, shortened
from zeref.model.markup import prose
from zeref.text import bans

STATEMENT_BYTES = 1200
"""A longer paragraph is cut between its sentences."""
_LEAD_IN_BYTES = 120
_LABEL_WORDS = 4
_BOLD = re.compile(r"\W{0,4}?\*\*[^*]+\*\*:?")
_CHECK_BOX = re.compile(r"\A\[[ xX]\] +|\A\[![A-Z]+\]\s*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?]) (?=[A-Z`])|(?<=。)(?=.)")


class Statement(NamedTuple):
    form: str
    """`prose`, `item`, `row`, `command`, or `example` for any other block of code."""
    text: str
    first: int
    last: int
    headings: tuple[str, ...]
    lead_ins: tuple[str, ...]
    """What introduces it: a paragraph before its list, the items that it is nested in, or the names of its columns."""
    cut_from: str = ""
    """The longer paragraph that it is a piece of."""


def statements(blocks: Sequence[Block], lead_ins: tuple[str, ...] = (), form: str = "prose") -> Iterator[Statement]:
    """In the order of the document. A lead-in is a statement too if it says something by itself."""
    label: tuple[str, ...] = ()  # A paragraph in bold is a heading in all but name, and lasts until the next.
    lead_in: tuple[str, ...] = ()
    for at, block in enumerate(blocks):
        following = blocks[at + 1] if at + 1 < len(blocks) else None
        if at and block.path != blocks[at - 1].path:
            label = lead_in = ()
        above = (*lead_ins, *label, *lead_in)
        if block.kind == "heading" or any(says("contents heading", heading) for heading in block.path[-1:]):
            continue
        if block.kind == "item":
            yield from _item(block, above)
        elif block.kind == "table":
            yield from _rows(block, above)
        elif block.kind == "code":
            yield from _code(block, above)
        elif block.inner:
            yield from statements(block.inner, above, form)
        elif following and _is_label(block):
            label, lead_in = (_as_lead_in(_said(block.source)),), ()
            if says("names a path", block.text):
                yield from _paragraph(block, lead_ins, form)
        else:
            # "Avoid:" bans the list below it, and not the paragraph that comes after that list.
            if at and blocks[at - 1].kind != "paragraph":
                label = ()
            introduces = following is not None and _introduces(block, following)
            if not introduces or _says_something(_said(block.source)):
                yield from _paragraph(block, (*lead_ins, *label), form)
            lead_in = (_as_lead_in(_said(block.source)),) if introduces else ()


def _item(item: Block, lead_ins: tuple[str, ...]) -> Iterator[Statement]:
    if not item.inner or item.inner[0].kind != "paragraph" or item.inner[0].inner:
        yield from statements(item.inner, lead_ins, "item")
        return
    own, *nested = item.inner
    text = _said(own.source)
    if not text and "~~" in own.source:
        return
    if not nested or _says_something(text):
        yield from _paragraph(own, lead_ins, "item")
    yield from statements(nested, (*lead_ins, _as_lead_in(text)), "item")


def _paragraph(block: Block, lead_ins: tuple[str, ...], form: str) -> Iterator[Statement]:
    for first, source in _own_lines(block):
        text = _said(source)
        if _is_filler(source, text):
            continue
        last = first + source.count("\n")
        if len(text.encode()) <= STATEMENT_BYTES:
            yield Statement(form, text, first, last, block.path, lead_ins)
            continue
        for piece, piece_first, piece_last in pieces(source, first, STATEMENT_BYTES):
            if words := _said(piece):
                yield Statement(form, words, piece_first, piece_last, block.path, lead_ins, source)


def pieces(source: str, first: int, limit: int) -> Iterator[tuple[str, int, int]]:
    """A long text as pieces of at most `limit` bytes, with their first and last lines. Cuts fall between sentences."""
    start, line = 0, first
    while window := source[start : start + limit + 1]:
        piece = window[: cut(window.replace("\n", " ") if ". " in window else window, limit)]
        if piece.strip():
            blank_lines = piece[: len(piece) - len(piece.lstrip())].count("\n")
            yield piece.strip(), line + blank_lines, line + piece.rstrip().count("\n")
        start += len(piece)
        line += piece.count("\n")


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def _own_lines(block: Block) -> list[tuple[int, str]]:
    """Rules are also written one to a line, with no bullets. A wrapped paragraph has lines that begin mid-sentence."""
    lines = block.source.split("\n")
    if all(says("line opening", line) for line in lines) and not any(says("runs on", line) for line in lines[:-1]):
        return list(enumerate(lines, block.first))
    return [(block.first, block.source)]


def _rows(table: Block, lead_ins: tuple[str, ...]) -> Iterator[Statement]:
    header, _, *rows = table.source.split("\n")
    columns = shortened(_row(header), _LEAD_IN_BYTES)
    for number, row in enumerate(rows, table.first + 2):
        is_struck = row.lstrip("|> ").startswith("~~")
        if not is_struck and re.search(r"\w", text := _row(row)):
            for piece, _, _ in pieces(text, number, STATEMENT_BYTES):
                whole = "" if piece == text else text
                yield Statement("row", piece, number, number, table.path, (*lead_ins, columns), whole)


def _row(line: str) -> str:
    cells = _CELL_BORDER.split(line.lstrip("> ").strip().removeprefix("|").removesuffix("|"))
    return " | ".join(_said(cell) for cell in cells).strip("| ")


def _code(block: Block, lead_ins: tuple[str, ...]) -> Iterator[Statement]:
    commands = commands_in(block)
    if not commands or any(len(command.text.encode()) > STATEMENT_BYTES for command in commands):
        if re.search(r"\w", block.text.partition("\n")[2] or block.text):
            yield Statement("example", block.text, block.first, block.last, block.path, lead_ins)
        return
    for command in commands:
        remarks = tuple(shortened(remark, _LEAD_IN_BYTES).rstrip(":") for remark in command.remarks)
        yield Statement("command", command.text, command.first, command.last, block.path, (*lead_ins, *remarks))


def _said(source: str) -> str:
    text = _CHECK_BOX.sub("", one_line(prose(source, paths=True)))
    is_remark_on_struck_words = source.lstrip("*_ ").startswith("~~") and says("struck remark", text)
    return "" if is_remark_on_struck_words else text


def _as_lead_in(text: str) -> str:
    """The last sentence is the one that introduces what follows."""
    return shortened(sentences(text)[-1].rstrip(":：. "), _LEAD_IN_BYTES)


def _is_label(block: Block) -> bool:
    """A few words in bold. A whole sentence in bold is a statement."""
    if not _BOLD.fullmatch(block.source.strip()) or block.text.endswith((".", "!")):
        return False
    return not _says_something(block.text) or bool(says("names a path", block.text))


def _introduces(paragraph: Block, following: Block) -> bool:
    if following.path != paragraph.path or following.kind == "heading":
        return False
    if following.kind == "paragraph" and not following.inner:
        return False
    last_sentence = sentences(one_line(paragraph.text))[-1]
    return bool(says("lead-in", last_sentence)) or bans.is_ban_heading(last_sentence)


def _says_something(lead_in: str) -> bool:
    """Whether a lead-in is worth knowing without what follows it. "Config is searched in:" is not."""
    first_sentence, *others = sentences(lead_in)
    if others:
        return len(first_sentence.split()) >= _LABEL_WORDS
    if bans.is_ban_heading(lead_in) or says("unfinished", lead_in):
        return False
    has_its_own_value = re.search(r"(: | [-–—] )\S", lead_in) is not None
    if has_its_own_value:
        return True
    words = len(lead_in.split())
    if says("binding words", lead_in):
        return words >= _LABEL_WORDS - 1
    return words > _LABEL_WORDS and not lead_in.istitle()


def _is_filler(source: str, text: str) -> bool:
    """Words about the file itself, an entry of its contents, a picture, or a pointer to another file."""
    return not re.search(r"[^\W_]", text) or bool(says("filler", text) or says("filler markup", source.strip()))
