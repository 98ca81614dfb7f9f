"""Front matter, read as text: only the opening block is a header, and it never becomes part of the body."""

import re

from frontmatter.default_handlers import YAMLHandler

from zeref.model.claims import Json
from zeref.model.errors import InputError
from zeref.text import privacy_header
from zeref.text.yaml import parse_mapping

MAX_LINES = 1000
_HANDLER = YAMLHandler(fm_boundary=re.compile(r"^-{3,}[ \t]*$", re.MULTILINE))
_PLAIN_VALUE = re.compile(r"^([\w -]+:)[ \t]+([^\s'\"\[{|>&].*)$", re.MULTILINE)
_PROSE_WITH_HASH = re.compile(  # In `why: see PR #12`, nobody means a comment.
    r"(?im)^((?:why|reason|text|title|description|summary):)[ \t]+(?![\s'\"\[{|>&])(?=(?:.*[ \t])?#)(.*)$(?!\n[ \t]+\S)"
)


def split(text: str) -> tuple[Json, str]:
    """The header, with its keys in lower case, and the body, which is the end of `text` unchanged."""
    header, body = _split(text)
    privacy_header.refuse_if_broken(text, header)
    return header, body


def _split(text: str) -> tuple[Json, str]:
    opened = text.lstrip()
    if not _HANDLER.detect(opened):
        return {}, text
    try:
        header, body = _HANDLER.split(opened)
    except ValueError:  # A rule that nothing closes.
        return {}, text
    if header.strip() and not re.search(r"^[ \t]*[\"']?[\w-][\w -]*[\"']?:", header, re.MULTILINE):
        return {}, text  # Prose between two rules.
    if header.count("\n") > MAX_LINES:
        raise InputError(f"The front matter is over the limit of {MAX_LINES:,} lines.", "Move some of it to the body.")
    header = _PROSE_WITH_HASH.sub(_quoted, header)
    try:
        fields = parse_mapping(header)
    except InputError:  # People leave values unquoted: `title: Storage: phase two`.
        fields = parse_mapping(_PLAIN_VALUE.sub(_quoted, header))
    return {key.strip().lower(): value for key, value in fields.items()}, body.removeprefix("\n")


def _quoted(line: re.Match[str]) -> str:
    value = line[2].rstrip().replace("'", "''")
    return f"{line[1]} '{value}'"
