"""Files as people save them: any byte-order mark, any line ends."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str | None:
    """The text of a file, with plain line ends; None if it is binary."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked(data)
    text = data.decode(encoding, "replace")
    if "\0" in text:
        return None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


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
