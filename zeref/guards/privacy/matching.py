"""How a rule is run: plain substring tests first, then a pattern with a time limit on the lines that could match.

Most texts hold no cue at all, so `regex` is neither imported nor compiled for them.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import regex

Match: TypeAlias = "regex.Match[str]"

SHORTEST_RUN = 16
SECONDS = 0.15
SECONDS_PER_CHARACTER = 5e-6
_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
_SHAPES = bytes.maketrans(_LETTERS + _LETTERS.upper() + b"123456789", b"a" * 26 + b"A" * 26 + b"0" * 9)
_TOKEN_CHARACTERS = b"aA0+/_-"
_PUNCTUATION = str.maketrans(dict.fromkeys("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " "))


class Finding(NamedTuple):
    """What was found and where, as offsets into the text. It never holds the value."""

    kind: str
    start: int
    end: int


class Rule(NamedTuple):
    """A pattern, whose group `value` (or else its whole match) is the finding."""

    kind: str
    pattern: str
    cues: tuple[str, ...] = ("",)
    """Lower-case strings, one of which the text must hold. The empty string is in every text."""
    shapes: tuple[bytes, ...] = ()
    """The same for the text's shape."""
    accept: Callable[[Match], bool] | None = None
    by_line: bool = True
    """Whether to search only the lines that hold a cue."""


class Subject:
    """A text, with the copies in which cues are looked up. All three have the same offsets."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
        self.shape = shape_of(text)
        self.runs = [self._whole(*span) for span in runs(self.shape, _TOKEN_CHARACTERS, SHORTEST_RUN)]
        """Where it has long runs of the characters that tokens and base64 are made of."""

    def find(self, rules: tuple[Rule, ...]) -> Iterator[Finding]:
        """Raises TimeoutError when a pattern runs out of time."""
        for rule in _cued(rules, self.lower, self.shape):
            for start, end in self._lines(rule) if rule.by_line else [(0, len(self.text))]:
                for match in matches(rule.pattern, self.text, start, end):
                    span = match.span("value" if "value" in match.re.groupindex else 0)
                    if span[0] < span[1] and (rule.accept is None or rule.accept(match)):
                        yield Finding(rule.kind, *span)

    def _whole(self, start: int, end: int) -> tuple[int, int]:
        """A run with its base64 padding, and without the `n` of an escaped line break before it."""
        after = self.text[end : end + 3]
        rest = after.lstrip("=")
        escaped = self.text[start - 1 : start + 1] in ("\\n", "\\t")
        return start + escaped, end if rest[:1].isalnum() else end + len(after) - len(rest)

    def lines_with(self, cue: str | bytes) -> Iterator[tuple[int, int]]:
        end = 0
        while (at := self.lower.find(cue, end) if isinstance(cue, str) else self.shape.find(cue, end)) >= 0:
            end = self.text.find("\n", at) + 1 or len(self.text)
            yield self.text.rfind("\n", 0, at) + 1, end

    def _lines(self, rule: Rule) -> list[tuple[int, int]]:
        cues: tuple[str | bytes, ...] = rule.cues if any(rule.cues) else rule.shapes
        lines = sorted({line for cue in cues for line in self.lines_with(cue)})
        return [line for line in lines if any(map(self.shape[slice(*line)].__contains__, rule.shapes or (b"",)))]


def _cued(rules: tuple[Rule, ...], lower: str, shape: bytes) -> Iterator[Rule]:
    # Every text passes through here, so these are plain loops: `any` takes twice as long.
    for rule in rules:
        for cue in rule.cues:
            if cue in lower:
                if not rule.shapes or any(map(shape.__contains__, rule.shapes)):
                    yield rule
                break


def shape_of(text: str) -> bytes:
    """The text with `a` for each lower-case letter, `A` for each capital, `0` for each digit and `?` beyond ASCII."""
    return text.encode("ascii", "replace").translate(_SHAPES)


def runs(shape: bytes, members: bytes, shortest: int) -> Iterator[tuple[int, int]]:
    marks, end = shape.translate(_marking(members)) + b" ", 0
    while (start := marks.find(b"x" * shortest, end)) >= 0:
        end = marks.find(b" ", start)
        yield start, end


def matches(pattern: str, text: str, start: int = 0, end: int | None = None) -> list[Match]:
    end = len(text) if end is None else end
    return list(_compiled(pattern).finditer(text, start, end, timeout=SECONDS + SECONDS_PER_CHARACTER * (end - start)))


def words(text: str) -> list[str]:
    """Lower-case words, with names such as `api_key` taken apart."""
    return text.lower().translate(_PUNCTUATION).split()


def words_before(text: str, at: int, count: int) -> list[str]:
    """The last `count` words before an offset, on its line."""
    return words(text[max(0, at - 100) : at].rpartition("\n")[2])[-count:]


def words_after(text: str, at: int, count: int) -> list[str]:
    """The first `count` words after an offset, on its line."""
    return words(text[at : at + 100].partition("\n")[0])[:count]


def digits_of(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def table(name: str, separator: str = "  ") -> list[list[str]]:
    """The rows of a data file, without its comments."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [[cell.strip() for cell in line.split(separator) if cell] for line in lines if line and line[0] != "#"]


@cache
def word_list(name: str) -> frozenset[str]:
    """The words on the lines of words.txt that begin with `name`."""
    return frozenset(word for label, listed in table("words.txt", ": ") if label == name for word in listed.split())


@cache
def _marking(members: bytes) -> bytes:
    return bytes(ord("x" if byte in members else " ") for byte in range(256))


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern)
