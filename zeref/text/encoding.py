"""Files as people save them: any byte-order mark, any line ends."""

import codecs
import re

from zeref.model.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str | None:
    """The text of a file, with plain line ends; None if it is binary."""
    text = data.decode(_marked(data) or _unmarked(data), "replace")
    if "\0" in text:
        return None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode_strictly(data: bytes) -> str:
    """Text that a program sent, where a guess at the encoding would hide that program's fault."""
    try:
        return data.decode(_marked(data) or "utf-8").lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line} is not valid UTF-8.", "Send the input as UTF-8. Nothing was written.") from None


def _marked(data: bytes) -> str | None:
    return next((name for mark, name in _MARKS if data.startswith(mark)), None)


def _unmarked(data: bytes) -> str:
    head = data[:2000]
    if b"\0" in head:
        for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
            if high.count(0) > len(high) / 2 and not re.search(rb"[\0-\x08]", low):
                return encoding
    try:
        data.decode()
    except UnicodeDecodeError:
        return "cp1252"  # What Windows editors call "ANSI".
    return "utf-8"
