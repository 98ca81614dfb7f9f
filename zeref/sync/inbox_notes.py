"""From the text of an inbox file to the claims that it proposes."""

import difflib
import re
import textwrap
from typing import NamedTuple

from markdown_it import MarkdownIt

from zeref.model.claims import KINDS, Json
from zeref.model.errors import InputError
from zeref.model.requests import Proposal
from zeref.text import frontmatter

MAX_BULLETS = 200
_ALIASES = {"date": "at", "author": "by", "reason": "why"}
_KNOWN = set(Proposal._fields) - {"compare"}
_ABOUT_ONE_CLAIM = {"supersedes", "contradicts"}
_OPEN_HEADER = re.compile(rf"\s*---+[ \t]*\n(?:{'|'.join(sorted({*_KNOWN, *_ALIASES, 'type', 'title'}))}):", re.I)


class Note(NamedTuple):
    fields: Json
    source: str
    """A file that would propose this claim alone, to keep if it is not taken."""


def read(text: str) -> list[Note]:
    """One claim, or one for each bullet of a file that is only a list. Raises InputError."""
    header, body = frontmatter.split(text)
    if not header and _OPEN_HEADER.match(text):
        raise InputError("Its front matter is never closed.", "End it with a line of ---.")
    fields = _fields(header)
    bullets = _bullets(body) if _ABOUT_ONE_CLAIM.isdisjoint(fields) else []
    if not bullets:
        return [Note(fields | {"text": body.strip() or header.get("text") or header.get("title")}, text)]
    if len(bullets) > MAX_BULLETS:
        raise InputError(f"It has over {MAX_BULLETS} bullets.", "Use `zeref import` for a document.")
    front_matter = text.removesuffix(body)
    return [
        Note(
            {"context": heading} | fields | {"text": _without_marker(bullet)},
            front_matter + (f"# {heading}\n\n" if heading else "") + bullet,
        )
        for heading, bullet in bullets
    ]


def _fields(header: Json) -> Json:
    """Keys of other tools are passed over, but not a misspelt one of ours."""
    fields = {_ALIASES.get(key, key): value for key, value in header.items()}
    if str(header.get("type")).lower() in KINDS:
        fields.setdefault("kind", header["type"])
    for key in fields.keys() - _KNOWN:
        if meant := difflib.get_close_matches(key, _KNOWN, 1, 0.8):
            raise InputError(f"A key looks like a misspelt `{meant[0]}`.", "Correct it.")
    return {key: value for key, value in fields.items() if key in _KNOWN}


def _bullets(body: str) -> list[tuple[str | None, str]]:
    """Each bullet with its heading. There are none if the body holds anything else, such as a lead-in."""
    body = re.sub("(?m)^([-*+])\xa0", r"\1 ", body)  # Text pasted from a web page has no-break spaces.
    lines = body.split("\n")
    heading, found = None, []
    tokens = MarkdownIt("commonmark").disable(["inline", "reference"]).parse(body)
    for position, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0:
            heading = tokens[position + 1].content
        elif token.type == "list_item_open" and token.level == 1 and token.map:
            found.append((heading, "\n".join(lines[slice(*token.map)]).strip()))
        elif token.level == 0 and token.map and token.type != "bullet_list_open":
            return []
    return [(heading, bullet) for heading, bullet in found if bullet[1:]]


def _without_marker(bullet: str) -> str:
    first, _, rest = bullet[1:].partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}".strip()
