"""Blocks as the statements that they make: each paragraph, bullet, table row and command, in its author's words."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from zeref.importer.readers.commands import commands_in
from zeref.importer.readers.folders import entries_in
from zeref.importer.readers.items import says
from zeref.importer.readers.outline import Block, cut, one_line, shortened
from zeref.model import bans
from zeref.model.markup import prose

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
    """`prose`, `item`, `row`, `command`, or `example` for an entry of a diagram or any other block of code."""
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
    label: tuple[str, ...] = ()  # A paragraph in bold is a heading in all but name.
    lead_in: tuple[str, ...] = ()
    previous = None
    for block, following in zip_longest(blocks, blocks[1:]):
        if previous and block.path != previous.path:
            label = lead_in = ()
        if _is_paragraph(block) and previous and not _is_paragraph(previous):
            label = lead_in = ()  # "Avoid:" bans the list below it, and not the paragraph that follows that list.
        previous = block
        above = (*lead_ins, *label, *lead_in)
        if block.kind == "heading" or (block.path and says("contents heading", block.path[-1])):
            continue
        if not _is_paragraph(block):
            yield from _container(block, above, form)
            continue
        text = _said(block.source)
        if _is_label(block):
            label, lead_in = (_as_lead_in(text),), ()
            if says("names a path", text) or _says_something(text):
                yield from _paragraph(block, lead_ins, form)
        elif _introduces(text, following):
            lead_in = (_as_lead_in(text),)
            if says("names a path", text) or _says_something(text):
                yield from _paragraph(block, above, form)
        else:
            lead_in = ()
            yield from _paragraph(block, above, form)


def _container(block: Block, lead_ins: tuple[str, ...], form: str) -> Iterator[Statement]:
    if block.kind == "item":
        return _item(block, lead_ins)
    if block.kind == "table":
        return _rows(block, lead_ins)
    if block.kind == "code":
        return _code(block, lead_ins)
    return statements(block.inner, lead_ins, form)


def _item(item: Block, lead_ins: tuple[str, ...]) -> Iterator[Statement]:
    if not item.inner or not _is_paragraph(item.inner[0]):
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
    starts = [at for at, line in enumerate(lines) if at == 0 or says("own line", line)]
    return [(block.first + start, "\n".join(lines[start:end])) for start, end in zip_longest(starts, starts[1:])]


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
    entries = entries_in(block)
    if entries and all(len(entry.text.encode()) <= STATEMENT_BYTES for entry in entries):
        for entry in entries:
            yield Statement("example", entry.text, entry.first, entry.last, block.path, lead_ins)
        return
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
    """The last sentence is the one that introduces what follows. A bare "Instead:" needs the one before it."""
    *earlier, last = sentences(text)
    if earlier and " " not in last and not bans.is_ban_heading(last):
        return f"{shortened(earlier[-1], _LEAD_IN_BYTES)} {last.rstrip(':：.')}"
    last = last.rstrip(":：. ")
    if len(last.encode()) <= _LEAD_IN_BYTES or bans.is_ban_heading(last):
        return shortened(last, _LEAD_IN_BYTES)
    # A sentence this long is a statement of its own, and its end is what leads on.
    ending = last.encode()[-_LEAD_IN_BYTES:].decode(errors="ignore")
    return f"… {ending.partition(' ')[2] or ending}"


def _is_paragraph(block: Block) -> bool:
    return block.kind == "paragraph" and not block.inner


def _is_label(block: Block) -> bool:
    """A few words in bold. A whole sentence in bold is a statement."""
    if not _BOLD.fullmatch(block.source.strip()) or block.text.endswith((".", "!", "。")):
        return False
    return block.text.endswith(":") or not (_says_something(block.text) or len(block.text.split()) > _LABEL_WORDS)


def _introduces(text: str, following: Block | None) -> bool:
    if not following or following.kind == "heading" or _is_paragraph(following):
        return text.endswith((":", "：")) and len(text.split()) <= 2 * _LABEL_WORDS
    last_sentence = sentences(text)[-1]
    return bool(says("lead-in", last_sentence)) or bans.is_ban_heading(last_sentence)


def _says_something(lead_in: str) -> bool:
    """Whether a lead-in is worth knowing without what follows it. "Config is searched in:" is not."""
    first_sentence, *others = sentences(lead_in)
    words = len(first_sentence.split())
    if len(lead_in.encode()) > _LEAD_IN_BYTES:
        return True
    if others:
        return words > 2
    if bans.is_ban_heading(lead_in) or says("unfinished", lead_in):
        return False
    has_its_own_value = re.search(r"(: | [-–—] )\S", lead_in) is not None
    if has_its_own_value or (words > 2 and says("binding words", lead_in)):
        return True
    if words <= _LABEL_WORDS or lead_in.istitle():
        return False
    return "`" in lead_in or not lead_in.endswith((":", "：")) or bool(says("order", lead_in.rpartition(", ")[2]))


def _is_filler(source: str, text: str) -> bool:
    """Words about the file itself, an entry of its contents, a picture, or a pointer to another file."""
    return not re.search(r"[^\W_]", text) or bool(says("filler", text) or says("filler markup", source.strip()))
