"""Files as people save them: any byte-order mark, any line ends."""

import codecs
import re
from contextlib import suppress
from itertools import islice

from zeref.model.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = (  # Each with the characters that make up at least some share of a text that is really in it.
    ("cp932", "[\u3041-\u30fc]", 0.2),
    ("cp949", "[\uac00-\ud7a3]", 0.9),
    ("gbk", "[\u4e00-\u9fff]", 0.6),
    ("cp1251", "[\u0410-\u044f]", 0.8),
)
_SAMPLE_LINES, _SAMPLE_BYTES = 200, 2000


def decode(data: bytes) -> str | None:
    """The text of a file, with plain line ends; None if it is binary."""
    if encoding := _marked(data) or _wide(data):
        text = data.decode(encoding, "replace")
    else:
        text = "\0" if b"\0" in data else _utf8(data) or _by_line(data.split(b"\n"))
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


def _wide(data: bytes) -> str | None:
    head = data[:2000]
    if b"\0" in head:
        for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
            if high.count(0) > len(high) / 2 and not re.search(rb"[\0-\x08]", low):
                return encoding
    return None


def _utf8(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _by_line(lines: list[bytes]) -> str:
    """An editor may have added a line in its own encoding to a file of UTF-8."""
    foreign = (line for line in lines if len(line) < _SAMPLE_BYTES and _utf8(line) is None)
    page = _code_page(b"\n".join(islice(foreign, _SAMPLE_LINES)))
    return "\n".join(_utf8(line) or line.decode(page, "replace") for line in lines)


def _code_page(sample: bytes) -> str:
    """What Windows editors call "ANSI" depends on the country. In Western text, most letters are ASCII."""
    high, plain = (len(re.findall(letter, sample)) for letter in (rb"[\x80-\xff]", rb"[A-Za-z]"))
    for encoding, commonest, share in _CODE_PAGES if high >= max(8, plain / 2) else ():
        with suppress(UnicodeDecodeError):
            letters = re.sub("[\0-\x7f]", "", sample.decode(encoding))
            if len(re.findall(commonest, letters)) >= share * len(letters):
                return encoding
    return "cp1252"
