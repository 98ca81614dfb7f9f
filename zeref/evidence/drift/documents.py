"""The mentions in a Markdown document, line by line."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from zeref.evidence.drift import mentions, wording
from zeref.evidence.drift.mention import LINK, Mention
from zeref.text import diagrams

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "terminal", "powershell", "text", "txt", "plaintext")
_NOT_THE_AUTHORS = r"(?s)<!-- zeref:begin -->.*?<!-- zeref:end -->|<!--.*?-->"
_OWN_DEFINITION = r"\b(?:def|class|function|fn|func|type|interface|struct|enum|trait|const|let|var)\s+(\w+)"


class Placed(NamedTuple):
    line: int
    """Counted from 1."""
    mention: Mention
    """Its offset is from the start of the line."""
    statement: str
    """The paragraph or the line that it is in."""
    offset: int
    """Where it is in the statement."""

    @property
    def is_disowned(self) -> bool:
        is_file_name = self.mention.kind == "path" and "/" not in self.mention.said
        if is_file_name and wording.is_an_example(self.statement, self.offset):
            return True
        return wording.is_disowned(self.statement, self.offset)

    @property
    def is_a_sample_link(self) -> bool:
        """Whether it shows how a link is written, and so need not lead anywhere."""
        link_start = self.statement.rfind("[", 0, self.offset)
        return self.mention.value == LINK and wording.is_an_example(self.statement, link_start)


def read(text: str) -> list[Placed]:
    text = re.sub(_NOT_THE_AUTHORS, lambda match: re.sub(".", " ", match[0]), text)
    lines = text.split("\n")
    found: list[Placed] = []
    heading = ""
    lead_in = ""
    for token in _parser().parse(text):
        if token.map is None or token.type not in ("heading_open", "paragraph_open", "tr_open", "fence", "code_block"):
            continue
        first, end = token.map
        block = lines[first:end]
        if token.type == "heading_open":
            heading, lead_in = block[0], ""
        elif token.type == "paragraph_open" and token.level == 0:
            lead_in = ""
        if wording.disowns_what_follows(heading) or wording.disowns_what_follows(lead_in):
            continue
        if token.type == "fence":
            found.extend(_in_block(block[1:], first + 2, token.info.strip().partition(" ")[0].lower()))
        elif token.type == "code_block":
            found.extend(_in_block(block, first + 1, ""))
        else:
            found.extend(in_paragraph("\n".join(block), first + 1))
        if token.type == "paragraph_open" and token.level == 0 and block[-1].rstrip("* ").endswith(":"):
            lead_in = block[-1]
    return found


def in_paragraph(text: str, first: int = 1) -> Iterator[Placed]:
    joined = text.replace("\n", " ")
    for mention in mentions.in_prose(joined):
        line_start = text.rfind("\n", 0, mention.start) + 1
        line = first + text.count("\n", 0, line_start)
        on_its_line = mention._replace(start=mention.start - line_start) if line_start else mention
        yield Placed(line, on_its_line, joined, mention.start)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def _in_block(lines: list[str], first: int, language: str) -> Iterator[Placed]:
    if diagrams.is_diagram(lines):
        by_line = _in_diagram(lines)
    elif language in _SHELLS:
        by_line = _in_shell(lines)
    else:
        by_line = _in_source(lines)
    is_bad_example = False
    for number, (line, found) in enumerate(zip(lines, by_line, strict=True), first):
        if re.match(r"\s*(?:#|//)", line) or not line.strip():
            is_bad_example = wording.disowns_what_follows(line)
        if not is_bad_example:
            yield from (Placed(number, mention, line, mention.start) for mention in found)


def _in_diagram(lines: list[str]) -> Iterator[list[Mention]]:
    for entry in diagrams.entries(lines):
        if entry is None:
            yield []
            continue
        path = Mention("path", entry.name, entry.start, folder=entry.folder, firm=True)
        yield [path, *mentions.in_prose(" " * (entry.start + len(entry.name)) + entry.remark)]


def _in_shell(lines: list[str]) -> Iterator[list[Mention]]:
    folder = ""
    for line in lines:
        found, next_folder = mentions.in_shell(line, folder)
        # People list `cd web && npm test` beside other commands that start from the same place.
        if "&&" not in line:
            folder = next_folder
        yield found


def _in_source(lines: list[str]) -> Iterator[list[Mention]]:
    own = set(re.findall(_OWN_DEFINITION, "\n".join(lines)))
    for line in lines:
        yield [mention for mention in mentions.in_source(line) if mention.said not in own]
