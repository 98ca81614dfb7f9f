"""Instruction files such as AGENTS.md and Cursor's rules: one claim for each rule, and notes for the rest."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from zeref.importer.readers.items import Item, pattern, says
from zeref.importer.readers.notes import POINT_BYTES, packed, point, statement
from zeref.importer.readers.outline import Block, Document, one_line, prose, shortened

_LEAD_BYTES = 160
_POINTER = re.compile(r"(@\S+\s*)+")
_BOLD = r"\*\*[^*]+\*\*"
_NESTED = rf"[-*+] +({_BOLD}):?\n( +)[-*+] .+(?:\n\2[-*+] .+)*"
_EVERYWHERE = {"*", "**", "**/*", "*.*", "**/*.*"}


def read(document: Document) -> list[Item]:
    scope, items = _scope(document), list[Item]()
    body = (block for block in document.blocks if block.kind != "heading" and not _POINTER.fullmatch(block.text))
    for _, group in groupby(body, lambda block: block.path):
        items += _section([line for block in group for line in _lines(block)], scope)
    return items


def _section(blocks: Sequence[Block], scope: str) -> Iterator[Item]:
    rest, lead = [], ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        text = one_line(block.text)
        size, binding = len(text.encode()), says("binding words", text)
        listing = block.kind == "paragraph" and following and following.kind == "item"
        ban = listing and says("list ban", text.rpartition(". ")[2])
        opens = block.kind == "paragraph" and (ban or says("lead-in", text) or re.fullmatch(_BOLD, block.source))
        lead = lead if block.kind == "item" else ""
        if opens and listing and size <= _LEAD_BYTES:
            lead = text.rstrip(":：.")
        elif ban:
            lead = ban[0].rstrip(":：. ")
            rest.append(block)
        elif block.kind in ("code", "table") or opens or size > POINT_BYTES * (2 if binding else 1):
            rest.append(block)
        else:
            kind = "fact" if says("description", text) and not binding else "constraint"
            yield point(block, kind, _rule(text, block, lead, scope))
    yield from packed(rest, scope)


def _rule(text: str, block: Block, lead: str, scope: str) -> str:
    """What narrows a rule goes before it, where the contradiction guard takes it for part of the subject."""
    headings = [heading for heading in block.path[-3:] if not says("rules file", heading)]
    below_title = headings[1:] if scope else headings
    if below_title and says("remedy", below_title[-1]):  # "Do this instead" is under no ban above it.
        below_title = [heading for heading in below_title if not says("list ban", heading)]
    narrowing = [one for one in below_title if says("narrowing heading", one) or says("list ban", one)][-2:]
    openers = list(filter(None, [scope, *narrowing, lead]))
    if openers and (banned := _banned(openers[-1], text, listed=block.kind == "item")):
        openers, text = openers[:-1], banned
    opening = ", ".join(openers)
    heading = "".join(heading for heading in headings[-1:] if heading not in narrowing)
    return statement(f"{opening}: {text}" if opening else text, shortened(heading, 80))


def _banned(opener: str, text: str, *, listed: bool) -> str | None:
    """An item of a list of bans as one sentence, which the guard reads as a denial. In doubt, the opener stays."""
    bare, ban = says("bare ban", opener), says("list ban", opener)
    is_order = says("order", text) or (says("verb ban", opener) and says("order or noun", text))
    if says("remedy", text) or not (bare or (ban and listed and (is_order or says("own ban", text)))):
        return None
    words = bare[0].capitalize() if bare and not opener.lower().startswith("do") else "Do not"
    return text if says("own ban", text) else f"{words} {text[0].lower() if text[1:2].islower() else text[0]}{text[1:]}"


def _lines(block: Block) -> list[Block]:
    """Rules are also written one to a line, with no bullets. A wrapped paragraph has lines that begin mid-sentence."""
    lines = block.source.split("\n")
    if block.kind == "item" and (
        nested := re.fullmatch(_NESTED, block.source)
    ):  # A bold label, and the rules under it.
        label = block._replace(kind="paragraph", last=block.first, source=nested[1], text=prose(nested[1]))
        rules = ((number, line.strip()[2:]) for number, line in enumerate(lines[1:], block.first + 1))
        return [label, *(block._replace(first=n, last=n, source=rule, text=prose(rule)) for n, rule in rules)]
    if block.kind != "paragraph" or not all(line[:1].isupper() for line in lines) or block.text.endswith(":"):
        return [block]
    numbered = enumerate(lines, block.first)
    return [block._replace(first=number, last=number, source=line, text=prose(line)) for number, line in numbered]


def _scope(document: Document) -> str:
    """The files that the rules are for: those that the header names, or those in the folder of a nested file."""
    named = next(filter(None, map(document.header.get, ("globs", "applyto", "paths"))), "")
    globs = [str(glob).strip() for glob in (named if isinstance(named, list) else [named]) if glob]
    if globs and _EVERYWHERE.isdisjoint(globs) and document.field("alwaysapply").lower() != "true":
        return shortened(f"For {', '.join(globs)}", 100)
    folder = pattern("rules home").sub("", str(document.path.parent))
    return "" if folder in ("", ".") or document.path.is_absolute() else shortened(f"In {folder}/", 100)
