"""A Markdown file as a header and a list of blocks, each with its lines and the headings above it."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from markdown_it import MarkdownIt

from zeref.model.claims import Json
from zeref.project.block import MARKDOWN
from zeref.text import frontmatter

_KINDS = {"heading_open": "heading", "paragraph_open": "paragraph", "list_item_open": "item", "table_open": "table"}
_KINDS |= {"blockquote_open": "paragraph", "html_block": "paragraph", "fence": "code", "code_block": "code"}
_OWN_BLOCK = re.compile(rf"(?ms)^[ \t]*{MARKDOWN[0]}.*?(?:{MARKDOWN[1]}|\Z)")
_LINK_TARGET = re.compile(r"""(?m)^(?:\([\w.:-]+\)=|<a (?:id|name)=["'][\w.:-]+["']></a>)$""")
_RST_COMMENT = re.compile(r"(?m)^\.\. (?!.*::).*(?:\n++ .*)*+")
_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:\s+|$)")
_MARKUP = re.compile(
    r"""(?x) (?P<code>`[^`]{1,500}`) | <!--(?s:(?!<!--).){0,2000}?--> | \*\*(?P<strong>[^\s*][^*]{0,500})\*\*
    | !?\[(?P<label>[^\[\]]{0,300})\]\((?P<target>[^\s()]{0,500})[^()\n]{0,200}\)"""
)
_HEADING_CHARACTERS = 100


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


class Document(NamedTuple):
    path: PurePosixPath
    header: Json
    header_lines: int
    blocks: list[Block]

    def field(self, *names: str) -> str:
        """The first of some front matter values that is text."""
        return next((value.strip() for name in names if isinstance(value := self.header.get(name), str)), "")


def outline(path: PurePosixPath, text: str) -> Document:
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    header, body = frontmatter.split(text)
    offset = text.count("\n") - body.count("\n")
    body = _LINK_TARGET.sub("", _OWN_BLOCK.sub(_blank, body))
    body = re.sub(r"(?m)\A(\s*)(?:(\d+\. .+)\n={3,}|<h1[^>]*>(.+)</h1>)$", _title, body)
    if path.suffix.lower() == ".adoc":
        body = re.sub(r"(?m)^=+(?= )", lambda marks: "#" * len(marks[0]), body)
    elif path.suffix.lower() == ".rst":  # Its underlines become Markdown's, and its comments go.
        body = re.sub(r"(?m)^([#*~^=+])\1{2,}$", "---", _RST_COMMENT.sub(_blank, body))
    return Document(path, header, offset, list(_blocks(body, offset)))


def prose(text: str) -> str:
    def shown(match: re.Match[str]) -> str:
        address = f" ({match['target']})" if "://" in (match["target"] or "") else ""
        return match["code"] or prose(match["strong"] or match["label"] or "") + address

    return _MARKUP.sub(shown, text).strip() if text else ""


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
    ends = (head.rfind(mark) + len(mark) for mark in ("\n", ". ", "。", "; ", " "))
    return next((end for end in ends if end > len(head) / 2), len(head))


def _title(match: re.Match[str]) -> str:
    """An opening title that Markdown would take for a list, or for HTML."""
    return f"{match[1]}# {match[2]}\n" if match[2] else f"{match[1]}# {match[3]}"


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _blocks(body: str, offset: int) -> Iterator[Block]:
    lines, tokens = body.split("\n"), _parser().parse(body)
    above: dict[str, str] = {}
    for at, token in enumerate(tokens):
        kind = _KINDS.get(token.type)
        if not kind or not token.map or token.level != (kind == "item"):
            continue
        source = "\n".join(lines[slice(*token.map)]).rstrip()
        if kind == "heading":
            text = shortened(one_line(prose(tokens[at + 1].content)), _HEADING_CHARACTERS).rstrip(":")
            above = {tag: title for tag, title in above.items() if tag < token.tag} | {token.tag: text}
        else:
            text = _text(kind, source)
        if re.search(r"[^\s\u200b-\u200f\u2060\ufeff]", text):
            first = offset + token.map[0] + 1
            yield Block(kind, first, first + source.count("\n"), source, text, tuple(filter(None, above.values())))


def _text(kind: str, source: str) -> str:
    if kind == "code":
        return textwrap.dedent(source)
    if kind == "table":
        return prose(re.sub(r"(?m)^[-|: ]+\n", "", re.sub(" {2,}", " ", source)))
    if kind == "item":
        source = _BULLET.sub("", source, count=1)
    return prose(re.sub(r"(?m)^ {0,3}> ?", "", source))


@cache
def _parser() -> MarkdownIt:
    """Blocks alone: the inline rules take half of a parse, and give no line numbers."""
    return MarkdownIt().enable("table").disable(["inline", "text_join"])
