"""Files as people save them: any byte-order mark, any line ends."""

import codecs
import re
from contextlib import suppress

from zeref.model.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_STRAY = "[\udc80-\udcff]+"
_CODE_PAGES = (  # Each with the characters that make up at least some share of a text that is really in it.
    ("cp932", "[\u3041-\u30fc]", 0.2),
    ("euc_kr", "[\uac00-\ud7a3]", 0.9),
    ("gb2312", "[\u4e00-\u9fff]", 0.6),
    ("cp1251", "[\u0410-\u044f]", 0.8),
)


def decode(data: bytes) -> str | None:
    """The text of a file, with plain line ends; None if it is binary."""
    encoding = _marked(data) or _unmarked(data)
    text = data.decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")
    if encoding == "utf-8" and not text.isascii():  # An editor may have added a line in another encoding.
        text = re.sub(_STRAY, lambda run: run[0].encode(errors="surrogateescape").decode("cp1252", "replace"), text)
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
        return _legacy(data)
    return "utf-8"


def _legacy(data: bytes) -> str:
    """What Windows editors call "ANSI" depends on the country. In Western text, bytes past ASCII come singly."""
    foreign = re.sub("[\0-\x7f]", "", data.decode(errors="surrogateescape"))
    if 2 * sum(map(len, re.findall(_STRAY, foreign))) <= len(foreign):
        return "utf-8"
    for encoding, commonest, share in _CODE_PAGES if re.search(rb"[\x80-\xff]{4}|(?:[\x81-\x83].){3}", data) else ():
        with suppress(UnicodeDecodeError):
            letters = re.sub("[\0-\x7f]", "", data.decode(encoding))
            if len(re.findall(commonest, letters)) >= share * len(letters):
                return encoding
    return "cp1252"
