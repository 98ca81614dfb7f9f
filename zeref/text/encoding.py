"""Files as people save them: any encoding, any line ends."""

from contextlib import suppress
from typing import TYPE_CHECKING

from zeref.model.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
"""The encodings in which text holds zero bytes."""
_NARROW = ["utf_16", "cp874", "cp932", "cp949", "cp950", "gb18030", *(f"cp{number}" for number in range(1250, 1258))]
"""What editors on Windows save as "ANSI" in each country, or as "Unicode"."""
_COMMONEST = "cp1252"
_HEAD_START = 0.04


def decode(data: bytes) -> str | None:
    """The text of a file, with plain line ends; None if it is binary."""
    encoding = encoding_of(data)
    if encoding is None:
        return None
    text = data.decode(encoding, "replace")
    if "\0" in text:
        return None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str | None:
    """None if the data is not text. UTF-8 needs no guess, so the hooks and most commands never load the library."""
    is_wide = b"\0" in data
    if not is_wide:
        with suppress(UnicodeDecodeError):
            data.decode()
            return "utf_8"
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_WIDE if is_wide else _NARROW, threshold=0.2 if is_wide else 1)
    best = max(filter(_is_credible, matches), key=_likelihood, default=None)
    return best.encoding if best else None


def _is_credible(match: "CharsetMatch") -> bool:
    """Nearly any bytes are valid UTF-16, so without a byte-order mark most of the text must be ASCII."""
    if match.bom or match.encoding not in _WIDE:
        return True
    text = str(match)
    return 2 * len(text.encode("ascii", "ignore")) > len(text)


def _likelihood(match: "CharsetMatch") -> float:
    """The library ranks near-equal matches by name, which would read short Spanish and French as Polish."""
    head_start = _HEAD_START if _COMMONEST in match.could_be_from_charset else 0
    return match.coherence - match.chaos + head_start


def decode_strictly(data: bytes) -> str:
    """Text that a program sent as JSON does, where a guess at a code page would hide that program's fault."""
    import json

    try:
        return data.decode(json.detect_encoding(data)).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line} is not valid UTF-8.", "Send the input as UTF-8. Nothing was written.") from None
