"""Seeing through disguises: look-alike and invisible characters, escapes, base64 and hex."""

import binascii
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from zeref.guards.privacy.matching import Finding, Subject, runs

_URL_CHARACTERS = b"aA0+/_-%.~!*"
_ESCAPES = {b"%0": b"", b"&#": b"&#;", b"\\a0": b"\\", b"\\_": b"\\"}
"""The shape that each kind of escape begins with, and the characters that it adds to a run."""
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_TWINS = dict(
    zip(
        "аеіјкорсѕухһԁԛԝӏАВЕІЈКМНОРСЅТУХԚԜ" + "αικνορυχϲΑΒΕΖΗΙΚΜΝΟΡΤΥΧ" + "ıɑɡ‐‑‒–−‘’“”",
        "aeijkopcsyxhdqwlABEIJKMHOPCSTYXQW" + "aikvopuxcABEZHIKMNOPTYX" + "iag-----''\"\"",
        strict=True,
    )
)
_FILLERS = "\u115f\u1160\u2800\u3164\uffa0"  # Letters and symbols that print as nothing.


class _Folds(dict[int, str]):
    """Each character's plain form, worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        import unicodedata

        character = chr(code)
        if unicodedata.category(character) in ("Cf", "Mn", "Me") or character in _FILLERS:
            plain = ""
        elif character.isdecimal():
            plain = str(int(character))
        else:
            normal = _TWINS.get(character) or unicodedata.normalize("NFKC", character)
            plain = "".join(_TWINS.get(part, part) for part in normal)
        self[code] = plain
        return plain


_FOLDS = _Folds()


def fold(text: str) -> str:
    """A copy for matching only: NFKC, Latin for its Cyrillic and Greek twins, and nothing invisible."""
    if text.isascii():
        return text
    return "\n".join(line if line.isascii() else line.translate(_FOLDS) for line in text.split("\n"))


def unfold(text: str, findings: list[Finding]) -> list[Finding]:
    """Findings in `fold(text)`, moved to where they stand in `text`."""
    if not findings or text.isascii():
        return findings
    ends = list(accumulate(map(len, map(_FOLDS.__getitem__, map(ord, text)))))
    return [Finding(kind, bisect_right(ends, start), bisect_left(ends, end) + 1) for kind, start, end in findings]


def encoded_runs(subject: Subject) -> Iterator[tuple[int, int, str]]:
    """Each run that decodes to text, with that text."""
    for cue, marks in _ESCAPES.items():
        for first, last in subject.lines_with(cue):
            for start, end in runs(subject.shape[first:last], _URL_CHARACTERS + marks, 8):
                run = subject.text[first + start : first + end]
                if cue in subject.shape[first + start : first + end] and (plain := _unescaped(run)) != run:
                    yield first + start, first + end, plain
    for start, end in subject.runs:
        if text := decoded(subject.text[start:end]):
            yield start, end, text


def _unescaped(run: str) -> str:
    from html import unescape
    from urllib.parse import unquote

    return unescape(unquote(re.sub(r"\\(?:u00|x)([0-9a-fA-F]{2})", r"%\1", run).replace("\\_", "_")))


def decoded(run: str) -> str | None:
    """The text that a run of hex or base64 stands for, if it stands for text."""
    raw = run.removeprefix("0x").encode()
    try:
        if raw.strip(b"0123456789abcdefABCDEF"):
            text = binascii.a2b_base64(raw.translate(_URL_SAFE) + b"==").decode()
        else:
            text = binascii.a2b_hex(raw).decode()
    except ValueError:
        return None
    return text if "".join(fold(text).split()).isprintable() else None
