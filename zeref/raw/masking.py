"""Masking credentials in text that is too long to hold, and cutting text to a size."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from zeref.guards.privacy import MASK, TIMED_OUT, WITHHELD, Scanner

STRIDE = 1 << 19
MARGIN = 1 << 16
"""Characters scanned on each side of a cut. A credential or private key up to this long is always seen whole."""
_DISGUISES = r"\x1b\[[0-?]{0,40}[@-~]|\0"  # Colour codes, and the zeros of UTF-16, would hide a credential.


def masked(pieces: Iterable[str], scanner: Scanner) -> Iterator[bytes]:
    """The text as UTF-8, without credentials or terminal codes, wherever its pieces happen to end."""
    text, done = "", 0
    for piece in chain(pieces, [None]):
        text += piece or ""
        if piece is not None and len(text) < STRIDE + 2 * MARGIN:
            continue
        text = text[:done] + re.sub(_DISGUISES, "", text[done:])
        cut, parts = len(text) if piece is None else len(text) - MARGIN, []
        for kind, start, end in scanner.credentials(text):
            if end > done and start < cut:
                parts += [text[done:start], WITHHELD if kind == TIMED_OUT else MASK]
                done = start + len(text[start:end].rstrip("\\"))  # In JSON, the next quotation mark needs its escape.
        cut = max(cut, done)
        yield "".join([*parts, text[done:cut]]).replace("\x1b", "\ufffd").encode(errors="replace")
        text, done = text[max(0, cut - MARGIN) :], min(cut, MARGIN)


def mask(text: str, scanner: Scanner) -> str:
    strides = (text[start : start + STRIDE] for start in range(0, len(text), STRIDE))
    return b"".join(masked(strides, scanner)).decode()


def clip(text: str, size: int) -> str:
    """At most `size` bytes, with an ellipsis where there was more. Mask first: half a credential is not recognised."""
    data = text.encode()
    return text if len(data) <= size else data[: max(0, size - 3)].decode(errors="ignore") + "…"
