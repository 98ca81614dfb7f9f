"""What a Markdown file holds but does not say: comments, bare tags, and the blocks that tools keep in it.

All of it is blanked, so that every other line keeps its number.
"""

import re
from typing import NamedTuple

from zeref.project.block import MARKDOWN

_TOOL_BLOCKS = {MARKDOWN[0]: MARKDOWN[1], "<claude-mem-context>": "</claude-mem-context>"}
_FENCE = re.compile(r"[ \t>]*+(?:[-*+] ++|\d{1,9}[.)] ++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_SPAN_OR_COMMENT = re.compile(r"`[^`]{1,500}`|<!--")
_BARE_TAG = re.compile(r"[ \t]*+<(/?)([A-Za-z][\w:-]{0,60})(?:\s[^<>]{0,500})?/?>\s*")
_ANCHOR = re.compile(r"""\([\w.:-]+\)=|<a (?:id|name)=["'][\w.:-]+["']></a>""")
_LAYOUT_TAGS = frozenset({"a", "br", "center", "details", "div", "hr", "img", "p", "picture", "source", "span"})
_TABLE_TAGS = frozenset({"table", "tbody", "td", "th", "thead", "tr"})
_DEEPEST_TAG = 4


class Visible(NamedTuple):
    lines: list[str]
    tags: list[tuple[str, ...]]
    """For each line, the names of the tags around it. People write `<testing>` where others write a heading."""


def visible(body: str) -> Visible:
    result = Visible([], [])
    fence = ""
    hidden_until = ""
    open_tags: tuple[str, ...] = ()
    for written in body.split("\n"):
        line = written
        if fence:
            fence = "" if _closes(fence, line) else fence
        elif not hidden_until and (opening := _FENCE.match(line)):
            fence = opening[1]
        elif hidden_until or "<" in line or line.startswith("("):
            line, hidden_until = _without_hidden(line, hidden_until)
            tag = _BARE_TAG.fullmatch(line)
            if tag and tag[2].lower() not in _TABLE_TAGS:
                line, open_tags = "", _after_tag(open_tags, tag)
            elif _ANCHOR.fullmatch(line):
                line = ""
        result.lines.append(line)
        result.tags.append(open_tags)
    return result


def _closes(fence: str, line: str) -> bool:
    found = _FENCE.match(line)
    return found is not None and found[1].startswith(fence) and not found[2].strip()


def _without_hidden(line: str, hidden_until: str) -> tuple[str, str]:
    """What shows of a line, and the mark that has still to come before anything more shows."""
    for opening, closing in _TOOL_BLOCKS.items():
        if not hidden_until and line.lstrip().startswith(opening):
            hidden_until = closing
    shown: list[str] = []
    position = 0
    while True:
        if hidden_until:
            end = line.find(hidden_until, position)
            if end < 0:
                return "".join(shown), hidden_until
            position, hidden_until = end + len(hidden_until), ""
        found = _SPAN_OR_COMMENT.search(line, position)
        if not found:
            return "".join(shown) + line[position:], ""
        if found[0] == "<!--":
            shown.append(line[position : found.start()])
            hidden_until = "-->"
        else:
            shown.append(line[position : found.end()])
        position = found.end()


def _is_a_component(name: str) -> bool:
    """`<Note>` and `<CodeGroup>` are how MDX lays a page out."""
    return name[0].isupper() and not name.isupper() and name.isalpha()


def _after_tag(open_tags: tuple[str, ...], tag: re.Match[str]) -> tuple[str, ...]:
    name = tag[2].replace("_", " ").replace("-", " ")
    if tag[1]:
        return open_tags[: open_tags.index(name)] if name in open_tags else open_tags
    opens_nothing = tag[0].rstrip().endswith("/>") or name.lower() in _LAYOUT_TAGS or _is_a_component(tag[2])
    if opens_nothing or len(open_tags) == _DEEPEST_TAG:
        return open_tags
    return (*open_tags, name)
