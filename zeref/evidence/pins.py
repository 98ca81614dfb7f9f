"""Recognising cited lines again, wherever they have moved, from hashes alone.

Code that has a grammar is compared as syntax. Other lines are compared without their spacing and blank lines.
"""

import zlib
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from zeref.evidence.cache import Cache
from zeref.evidence.syntax.grammars import language_of
from zeref.text.encoding import decode

if TYPE_CHECKING:
    from zeref.evidence.syntax.code import Code, Definition

MAX_TEXT_BYTES = 2_000_000
"""A larger file is not split into lines."""
MAX_BYTES = 8_000_000
"""A larger file is known by its size and this many bytes from its two ends."""
MARKED_LINES = 40
CONTEXT_LINES = 3
MAX_COMPARED = 200_000
"""Lines hashed in one search, which bounds the cost of a file that repeats itself."""


class Pin(NamedTuple):
    """Part of the history format. Empty fields are not written."""

    blob: str
    """The start of the id that git gives the file, so that git can bring the old text back."""
    size: int = 0
    text: str = ""
    """A hash of the cited lines, or of all lines. A binary or huge file has none."""
    lines: int = 0
    """How many lines were cited; 0 for a whole file."""
    marks: str = ""
    """A 16-bit mark for each of the first cited lines; `above` and `below` are the same for their neighbours."""
    above: str = ""
    below: str = ""
    twins: int = 0
    """How many other places in the file held the same lines."""
    syntax: str = ""
    """A hash of the same lines as syntax. With the next three fields, it is a `Shape`."""
    tokens: int = 0
    lead: int = 0
    syntax_twins: int = 0


class Source:
    """One version of a file. A `range` here counts its non-blank lines from 0."""

    def __init__(self, data: bytes, size: int, name: str = "", cache: Cache | None = None) -> None:
        """The file's `name` tells its grammar. Without one, it is only text."""
        self.size = size
        self._name = name
        self._language = language_of(name)
        self._cache = cache or Cache(None)
        self._data = data if size <= MAX_TEXT_BYTES else None
        self._twins: dict[str, int] = {}
        """How many other copies some lines have, by their digest. An import may pin each of them."""
        self.blob = _hash("sha1", b"blob %d\0%b" % (size, data))

    @classmethod
    def read(cls, path: Path, name: str = "", cache: Cache | None = None) -> "Source":
        size = path.stat().st_size
        with path.open("rb") as file:
            if size <= MAX_BYTES:
                return cls(file.read(), size, name, cache)
            head = file.read(MAX_BYTES // 2)
            file.seek(-MAX_BYTES // 2, 2)
            return cls(head + file.read(), size)

    @classmethod
    def of(cls, data: bytes, name: str) -> "Source":
        """The same as `read`, for content that git holds."""
        ends = data if len(data) <= MAX_BYTES else data[: MAX_BYTES // 2] + data[-MAX_BYTES // 2 :]
        return cls(ends, len(data), name)

    @cached_property
    def written(self) -> list[str]:
        """The lines as they stand; none for a binary or huge file."""
        from unicodedata import normalize

        text = None if self._data is None else decode(self._data)
        return [] if text is None else normalize("NFC", text).split("\n")

    @cached_property
    def numbers(self) -> list[int]:
        return [number for number, line in enumerate(self.written, 1) if line.strip()]

    @cached_property
    def plain(self) -> list[str]:
        return [" ".join(self.written[number - 1].split()) for number in self.numbers]

    @cached_property
    def marks(self) -> list[str]:
        return [f"{zlib.crc32(line.encode()) & 0xFFFF:04x}" for line in self.plain]

    def between(self, first: int, last: int) -> range:
        return range(bisect_left(self.numbers, first), bisect_right(self.numbers, last))

    def pin(self, span: range | None) -> Pin:
        if span is None:
            pin = Pin(self.blob, self.size, self._digest(range(len(self.plain))) if self.written else "")
            shape = self._code and self._code.whole()
        else:
            marks = "".join(self.marks[span.start : span.stop][:MARKED_LINES])
            pin = Pin(self.blob, self.size, self._digest(span), len(span), marks, *self._context(span))
            if pin.text not in self._twins:
                self._twins[pin.text] = len(self._copies(pin, span.start)) - 1
            pin = pin._replace(twins=self._twins[pin.text])
            shape = self._code and self._code.shape(self.numbers[span.start], self.numbers[span.stop - 1])
        if not shape:
            return pin
        return pin._replace(syntax=shape.digest, tokens=shape.length, lead=shape.lead, syntax_twins=shape.twins)

    def find(self, pin: Pin, line: int) -> range | None:
        """Where the pinned lines, once at `line`, stand with no change but to comments and formatting."""
        as_text = self.find_as_text(pin, line)
        if not pin.syntax or pin.tokens < 1 or not self._language or pin.blob == self.blob:
            return as_text
        places, is_reliable = self._places(pin)
        if as_text and any(place.start < as_text.stop and as_text.start < place.stop for place in places):
            return as_text
        if len(places) > pin.syntax_twins:  # With fewer, the cited copy may be the one that has gone.
            return min(places, key=lambda place: abs(self.numbers[place.start] - line))
        return None if is_reliable else as_text

    def definition(self, symbol: str) -> "Definition | None":
        from zeref.evidence.syntax.code import Definition

        subject, question = f"syntax of {self._name}", f"#{symbol}"
        if question not in self._cache.answers(subject, self.blob):
            self._cache.keep(subject, self.blob, {question: self._code and self._code.definition(symbol)})
        found = self._cache.answers(subject, self.blob)[question]
        return Definition(*found) if found else None

    def find_as_text(self, pin: Pin, line: int) -> range | None:
        """Where the pinned lines, once at `line`, stand with no change but to their spacing."""
        if not pin.lines:
            whole = range(len(self.plain))
            return whole if pin.blob == self.blob or (self.written and pin.text == self._digest(whole)) else None
        copies = self._copies(pin, self.between(line, line).start)
        best = max(copies, key=lambda span: self.sides_kept(pin, span), default=None)
        if best and len(copies) <= pin.twins:  # A copy is gone, and only the neighbours can say which.
            return best if self.sides_kept(pin, best) and self.trace(pin, line)[0] == best else None
        return best

    def sides_kept(self, pin: Pin, span: range) -> int:
        above, below = self._context(span)
        return (above == pin.above) + (below == pin.below)

    def trace(self, pin: Pin, line: int) -> tuple[range, list[int]]:
        """What stands in place of pinned lines that have changed, and the numbers of those lines in it that are new."""
        from difflib import SequenceMatcher

        above, cited, below = _split(pin.above), _split(pin.marks), _split(pin.below)
        old = above + cited + [""] * (min(pin.lines, len(self.marks)) - len(cited)) + below
        first, last = len(above), len(old) - len(below)
        origin = self._alignment(old, self.between(line, line).start - first)
        start = max(origin - (MARKED_LINES if above else 0), 0)
        new = self.marks[start : max(origin, 0) + len(old) + (MARKED_LINES if below else 0)]
        kept: list[int] = []
        differing: list[int] = []
        for tag, low, high, new_low, new_high in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if high <= first or low >= last:
                continue
            if tag == "equal":
                kept += range(new_low + max(first - low, 0), new_high - max(high - last, 0))
            elif first <= low and high <= last:
                differing += range(new_low, new_high)
            else:  # The neighbours changed too, so only position says which lines these are.
                differing += [at for at in range(new_low, new_high) if first <= start + at - origin < last]
        found = sorted(start + at for at in kept + differing)
        return range(found[0], found[-1] + 1) if found else range(0), [self.numbers[start + at] for at in differing]

    @cached_property
    def _code(self) -> "Code | None":
        if self._language is None:
            return None
        from zeref.evidence.syntax.code import Code

        return Code.parse("\n".join(self.written), self._language)

    def _places(self, pin: Pin) -> tuple[list[range], bool]:
        """Where the pinned syntax stands, and whether the file was parsed without a mistake."""
        subject, question = f"syntax of {self._name}", f"{pin.syntax} {bool(pin.lines)}"
        if question not in self._cache.answers(subject, self.blob):
            self._cache.keep(subject, self.blob, {question: self._parsed_places(pin)})
        places, is_reliable = self._cache.answers(subject, self.blob)[question]
        return [self.between(first, last) for first, last in places], is_reliable

    def _parsed_places(self, pin: Pin) -> tuple[list[tuple[int, int]], bool]:
        from zeref.evidence.syntax.code import Shape

        if self._code is None:
            return [], False
        if pin.lines:
            places = self._code.places(Shape(pin.syntax, pin.tokens, pin.lead, pin.syntax_twins))
        else:
            whole = self._code.whole()
            places = [(1, len(self.written))] if whole and whole.digest == pin.syntax else []
        return places, not self._code.has_mistakes

    def _alignment(self, old: list[str], expected: int) -> int:
        """The position at which most of `old` lines up with this file. Rare lines count for more."""
        frequency = Counter(self.marks)
        offsets = {mark: offset for offset, mark in enumerate(old)}
        votes = {expected: 0.0}
        for at, mark in enumerate(self.marks):
            if mark in offsets:
                votes[at - offsets[mark]] = votes.get(at - offsets[mark], 0) + 1 / frequency[mark]
        return max(votes, key=lambda origin: (votes[origin], -abs(origin - expected)))

    def _copies(self, pin: Pin, near: int) -> list[range]:
        wanted = _split(pin.marks)
        starts = self._lines_by_mark.get(wanted[0], []) if wanted else []
        starts = [at for at in starts if self.marks[at : at + len(wanted)] == wanted]
        nearest = sorted(starts, key=lambda at: abs(at - near))[: 1 + MAX_COMPARED // max(pin.lines, MARKED_LINES)]
        spans = [range(at, at + pin.lines) for at in nearest]
        return [span for span in spans if self._digest(span) == pin.text]

    @cached_property
    def _lines_by_mark(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, mark in enumerate(self.marks):
            found.setdefault(mark, []).append(at)
        return found

    def _context(self, span: range) -> tuple[str, str]:
        above = self.marks[max(span.start - CONTEXT_LINES, 0) : span.start]
        return "".join(above), "".join(self.marks[span.stop : span.stop + CONTEXT_LINES])

    def _digest(self, span: range) -> str:
        return _hash("sha256", "\n".join(self.plain[span.start : span.stop]).encode())


def _hash(algorithm: str, data: bytes) -> str:
    import hashlib  # It loads OpenSSL, which a read of claims without evidence need not wait for.

    return hashlib.new(algorithm, data, usedforsecurity=False).hexdigest()[:16]


def _split(marks: str) -> list[str]:
    return [marks[at : at + 4] for at in range(0, len(marks), 4)]
