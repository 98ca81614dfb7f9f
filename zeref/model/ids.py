"""Names derived from content, and so the same on every clone."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from zeref.model import bans
from zeref.model.claims import BINDING
from zeref.model.markup import prose

_WINDOWS_DEVICES = r"con|prn|aux|nul|com\d|lpt\d"
_LITERAL = r"""(?x) `[^`]+` | (?<!\S)-[A-Za-z]\b
    | \b(?: [a-z]{2,}+[A-Z]\w* | [A-Z][a-z]++(?:I[Dd]|U(?:RL|rl))s?\b | [A-Za-z]++_\w+ )"""


@lru_cache(4096)
def slug(topic: str) -> str:
    """A topic as a file name that any file system takes. Topics that would lose more than case get a suffix."""
    folded = " ".join(unicodedata.normalize("NFKC", topic).casefold().replace("_", " ").replace("-", " ").split())
    letters = unicodedata.normalize("NFKD", folded).encode("ascii", "ignore").decode()
    name = "-".join(re.findall("[a-z0-9]+", letters))[:40].strip("-")
    if name and name.replace("-", " ") == folded and not re.fullmatch(_WINDOWS_DEVICES, name):
        return name
    return f"{name or 'topic'}-{zlib.crc32(folded.encode(errors='replace')):08x}"


class Statement(Protocol):
    """What a proposal, a stored claim and the event that recorded it have in common."""

    @property
    def kind(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def applies_to(self) -> Sequence[str] | None: ...
    @property
    def context(self) -> str | None: ...
    @property
    def by(self) -> str | None: ...
    @property
    def session(self) -> str | None: ...
    @property
    def branch(self) -> str | None: ...


def wording(claim: Statement) -> str:
    """Equal for two claims that are the same one: by their text if binding, else also by author and session.

    Emphasis does not count. A heading that bans the text does.
    """
    text = _folded(claim.text, claim.context)
    if claim.kind in BINDING:
        return text
    branch = claim.branch if claim.kind == "progress" else None
    return f"{claim.kind}\0{claim.by}\0{claim.session}\0{branch}\0{text}"


@lru_cache(4096)
def _folded(text: str, context: str | None) -> str:
    said = text if "~" in text or "<" in text else prose(text, paths=True)
    said = bans.reading(said, context) or bans.lead(said, context) + said
    folded = " ".join(unicodedata.normalize("NFC", said).casefold().split()).rstrip(".。")
    if not _may_have_cased_literal(text):
        return folded
    return folded + "".join(f"\0{one}" for one in literals(text) if one != one.casefold())


def _may_have_cased_literal(text: str) -> bool:
    """A quick test. A literal is a code span, has an underscore, or has a capital after a small letter or a hyphen."""
    return "`" in text or "_" in text or re.search("[A-Z](?<=[a-z-].)", text) is not None


def literals(text: str) -> list[str]:
    """The parts of a text in which letter case matters: code spans, one-letter flags and identifiers."""
    return re.findall(_LITERAL, text)


def wording_key(claim: Statement) -> int:
    return zlib.crc32(wording(claim).encode())


def derived(*parts: str) -> str:
    """Twelve hex digits that follow from some ids, in whatever order they are given."""
    import hashlib

    return hashlib.sha256(" ".join(sorted(parts)).encode()).hexdigest()[:12]
