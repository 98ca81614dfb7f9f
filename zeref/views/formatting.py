"""Telling what a Markdown formatter does to a page from what a person writes on it.

A formatter changes how text is spelt in Markdown: its wrapping, its escapes, the brackets around a URL. Any other
change, even of one space or one backslash, is a person's.
"""

import re
from collections.abc import Iterator

from zeref.views.render.lines import SEAL

_CODE_SPAN = r"((?<![\\`])`[^`]+`)"
_ESCAPE = r"\\([\\`*_\[\]<>&#~])|&lt;"
"""The escapes that Zeref and formatters write inside a line. Any other backslash is part of the text."""
_ESCAPE_AT_LINE_START = r"(?m)^([ \t]*\d*)\\([-+=.)|])"
_AUTOLINK = r"(?<!\\)<((?:\w+://|www\.|[\w.+-]+@)[^\s<]+)>"
_SWAPPED_LINK = r"\[([^\[\]()]*)(?<!\\)\]\(([^\[\]()]*)\)"
_HEADING_ENDS = ".,;:! \u3002\uff0c\uff1b\uff1a\uff01"
_MARKER = r"(?<!\\)[*_]"
_OTHER_BYTES = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())


def blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each block's kind (heading, text, nested or code) and its source."""
    from markdown_it import MarkdownIt

    heading = False
    text = re.sub(r"\n[ \t]*\\?(<!-- ?[0-9a-f/]{4,16} ?-->)", r" \1", text)  # A seal on a line of its own.
    for token in MarkdownIt("commonmark").disable(["inline", "reference"]).parse(text):
        if token.type == "inline":
            yield "heading" if heading else "nested" if token.level > 3 else "text", token.content
        elif token.type in ("fence", "code_block", "html_block"):
            yield "code", token.content
        heading = token.type == "heading_open"


def as_meant(source: str) -> str:
    """Text as the person meant it, on one line and without its seal: what Markdown needed escaped is plain again."""
    return " ".join(_unescaped(re.sub(SEAL, "", source)).split())


def without_added_links(source: str) -> str:
    """Zeref writes no links. markdownlint makes them of bare URLs, and of `rows(a)[0]`, which it takes for a slip."""
    parts = re.split(_CODE_SPAN, source)
    parts[::2] = (re.sub(_SWAPPED_LINK, r"(\1)[\2]", re.sub(_AUTOLINK, r"\1", prose)) for prose in parts[::2])
    return "".join(parts)


def reads_as(source: str, original: str) -> bool:
    """Whether a block says just what Zeref wrote. A line may have been wrapped at a space, or inside Chinese."""
    rest = " ".join(_comparable(original).split())
    for line in _comparable(source).split("\n"):
        words = " ".join(line.split())
        if not rest.startswith(words):
            return False
        rest = rest[len(words) :].lstrip()
    return not rest


def is_reformatted(source: str, original: str) -> bool:
    """Whether a formatter alone can have made `source` of `original`, even one that has garbled it."""
    unlinked = without_added_links(source)
    if reads_as(source, original) or reads_as(unlinked, original) or _is_mended_emphasis(unlinked, original):
        return True
    # The brackets around a URL can end up inside an escape or a code span, where they are not recognised as a pair.
    has_new_brackets = source.count("<") > original.count("<") and "://" in source
    return has_new_brackets and reads_as(re.sub("[<>]", "", source), re.sub("[<>]", "", original))


def _is_mended_emphasis(source: str, original: str) -> bool:
    """markdownlint takes an unescaped `* * * *` for badly spaced emphasis, moves the spaces, and may swap the marks."""
    if len(re.findall(_MARKER, "".join(re.split(_CODE_SPAN, source)[::2]))) < 2:
        return False
    changed, before = (" ".join(_comparable(text).split()).replace("_", "*") for text in (source, original))
    return len(changed) < len(before) and re.sub(r" ?\* ?", "*", changed) == re.sub(r" ?\* ?", "*", before)


def is_same_page(data: bytes | None, rendered: bytes | None) -> bool:
    """Whether a page is the rendered one, at most reformatted."""
    if data == rendered or data is None or rendered is None:
        return data == rendered
    if _letters_and_digits(data) != _letters_and_digits(rendered):  # This spares a write the Markdown parser.
        return False
    found, wanted = (list(blocks(page.decode("utf-8-sig", "replace"))) for page in (data, rendered))
    return len(found) == len(wanted) and all(map(_is_same_block, found, wanted))


def _letters_and_digits(page: bytes) -> bytes:
    """No formatter changes these, apart from an escape and the numbers of a list."""
    return re.sub(rb"&lt;|\n *\d+[.)] ", b"", page).translate(None, _OTHER_BYTES)


def _is_same_block(found: tuple[str, str], wanted: tuple[str, str]) -> bool:
    (kind, source), (wanted_kind, original) = found, wanted
    if kind == "heading":  # markdownlint takes punctuation off the end of a heading, and mdformat unescapes `1\.`.
        source, original = (title.replace("\\.", ".").rstrip(_HEADING_ENDS) for title in (source, original))
    return kind == wanted_kind and (source == original or reads_as(source, original))


def _comparable(source: str) -> str:
    parts = re.split(_CODE_SPAN, source)
    parts[1::2] = (f"`{span[1:-1].strip()}`" for span in parts[1::2])  # Formatters trim a code span.
    return _unescaped("".join(parts))


def _unescaped(source: str) -> str:
    parts = re.split(_CODE_SPAN, re.sub(_ESCAPE_AT_LINE_START, r"\1\2", source))
    unlinked = [re.sub(_AUTOLINK, r"\1", prose) for prose in parts[::2]]
    parts[::2] = (re.sub(_ESCAPE, lambda found: found[1] or "<", prose) for prose in unlinked)
    return "".join(parts)
