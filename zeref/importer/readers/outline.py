"""A Markdown file as a header and a list of blocks, each with its lines and the headings above it."""

import re
import textwrap
import unicodedata
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from markdown_it import MarkdownIt

from zeref.importer.readers.hidden import visible
from zeref.model.claims import Json
from zeref.model.markup import prose
from zeref.text import frontmatter

_KINDS = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "html_block": "paragraph",
    "blockquote_open": "quote",
    "list_item_open": "item",
    "table_open": "table",
    "fence": "code",
    "code_block": "code",
}
_CLOSINGS = ("list_item_close", "blockquote_close")
_OPENING_COMMENTS = re.compile(r"(?s)\A(?:\s*+<!--(?:(?!-->).)*+-->)++(?=\s*+---)")
_OPENING_TITLE = re.compile(r"(?m)\A(\s*+)(?:(\d+\. .+)\n={3,}|<h1[^>]*>(.+)</h1>)$")
_RST_COMMENT = re.compile(r"(?m)^\.\. (?!.*::).*(?:\n++ .*)*+")
_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:\s+|$)")
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060\ufeff]")
_HEADING_BYTES = 100


class Block(NamedTuple):
    kind: str
    """`heading`, `paragraph`, `item` (of a list, with all that is nested in it), `table` or `code`."""
    first: int
    last: int
    source: str
    """As it was written."""
    text: str
    """Without emphasis, comments and the targets of relative links."""
    path: tuple[str, ...]
    """The headings above it. A heading's own path ends in itself."""
    inner: tuple["Block", ...] = ()
    """The blocks inside an item or a quotation."""


class Document(NamedTuple):
    path: PurePosixPath
    header: Json
    header_lines: int
    blocks: list[Block]

    def field(self, *names: str) -> str:
        """The first of some front matter values that is text."""
        for name in names:
            if isinstance(value := self.header.get(name), str):
                return value.strip()
        return ""


def outline(path: PurePosixPath, text: str) -> Document:
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    header, body = frontmatter.split(_OPENING_COMMENTS.sub(_blank, text))
    header_lines = text.count("\n") - body.count("\n")
    return Document(path, header, header_lines, _blocks(_as_markdown(body, path.suffix.lower()), header_lines))


def one_line(text: str) -> str:
    return " ".join(text.split())


def shortened(text: str, limit: int) -> str:
    """At most about `limit` bytes, ending with a sentence if one ends late enough. An ellipsis shows the cut."""
    if len(text.encode()) <= limit:
        return text
    return f"{text[: cut(text, limit)].rstrip()} …"


def cut(text: str, limit: int) -> int:
    """Where to end a piece of at most `limit` bytes: after a line, a sentence or a word, in that order."""
    head = text[:limit].encode()[:limit].decode(errors="ignore")
    if len(head) == len(text):
        return len(text)
    for mark in ("\n", ". ", "。", "; ", " "):
        end = head.rfind(mark) + len(mark)
        if end > len(head) / 2:
            return end
    return len(head)


def _as_markdown(body: str, suffix: str) -> str:
    """The text with its headings in a form that Markdown knows, line for line."""
    body = _OPENING_TITLE.sub(_title, body)
    if suffix == ".adoc":
        return re.sub(r"(?m)^=++(?= )", lambda marks: "#" * len(marks[0]), body)
    if suffix == ".rst":
        return re.sub(r"(?m)^([#*~^=+])\1{2,}$", "---", _RST_COMMENT.sub(_blank, body))
    return body


def _title(match: re.Match[str]) -> str:
    """An opening title that Markdown would take for a list, or for HTML."""
    return f"{match[1]}# {match[2]}\n" if match[2] else f"{match[1]}# {match[3]}"


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _blocks(body: str, offset: int) -> list[Block]:
    lines, tags = visible(body)
    tokens = _parser().parse("\n".join(lines))
    headings: dict[str, str] = {}
    around_heading: tuple[str, ...] = ()  # A tag that holds whole sections is a wrapper, and names none of them.
    # The blocks found so far: those of the document, then those of each item or quotation that is still open.
    levels: list[list[Block]] = [[]]
    for at, token in enumerate(tokens):
        if token.type in _CLOSINGS:
            inner = tuple(levels.pop())
            levels[-1][-1] = levels[-1][-1]._replace(inner=inner)
        kind = _KINDS.get(token.type)
        if not kind or not token.map:
            continue
        start, end = token.map
        source = "\n".join(lines[start:end]).rstrip()
        is_nested = len(levels) > 1
        if is_nested and token.type in ("heading_open", "paragraph_open"):
            kind, source = "paragraph", tokens[at + 1].content
        if kind == "heading":
            text = shortened(one_line(prose(tokens[at + 1].content)), _HEADING_BYTES).rstrip(":")
            headings = {tag: title for tag, title in headings.items() if tag < token.tag}
            around_heading = tags[start]
            headings[token.tag] = text or tokens[at + 1].content[:2]
        else:
            text = "" if is_nested and kind in ("item", "quote") else _text(kind, source)
        first = offset + start + 1
        path = tuple(filter(None, (*headings.values(), *(tag for tag in tags[start] if tag not in around_heading))))
        last = first + source.count("\n")
        levels[-1].append(Block("paragraph" if kind == "quote" else kind, first, last, source, text, path))
        if kind in ("item", "quote"):
            levels.append([])
    # A heading that is struck out has left its marks in the path, and takes its section with it.
    return [block for block in levels[0] if _VISIBLE.search(block.text) and "~~" not in block.path]


def _text(kind: str, source: str) -> str:
    if kind == "code":
        return textwrap.dedent(source)
    if kind == "table":
        return prose(re.sub(r"(?m)^[-|: ]++\n", "", re.sub(" {2,}", " ", source)))
    if kind == "item":
        source = _BULLET.sub("", source, count=1)
    return prose(re.sub(r"(?m)^ {0,3}> ?", "", source))


@cache
def _parser() -> MarkdownIt:
    """Blocks alone: the inline rules take half of a parse, and give no line numbers."""
    return MarkdownIt().enable("table").disable(["inline", "text_join"])
