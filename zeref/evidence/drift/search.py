"""Looking for many names in many files, with one pass over each file."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

FEW_WORDS = 14
"""Up to this many, a substring search for each word is quicker than splitting a file into words."""
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_SPACE_OUT = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_REMARK = r"""(?x) \s* (?: // | /\* | \*\s | \#\s | --\s | <!-- | (?:describe|it|test|context) [( ] \s* ["'`] )
    | .* \s (?://|\#) \s"""
_LONGEST_LINE = 500


class Needle(NamedTuple):
    """One thing to look for in code."""

    words: tuple[str, ...]
    """A file can only match if it has one of these as a whole word."""
    pattern: str
    before: str = ""
    """What the line must have just before the pattern. It is kept apart, since a pattern that starts with plain
    text is found many times faster."""
    scope: str = ""
    in_tests: bool = True
    """Whether tests and examples count."""

    def occurs_in(self, data: bytes) -> bool:
        """Whether the text has it, other than in a comment or in the title of a test."""
        for match in _compiled(self.pattern).finditer(data):
            window = data[max(match.start() - _LONGEST_LINE, 0) : match.start()]
            lead = window.rpartition(b"\n")[2]
            if _compiled(rf"(?:{self.before})\Z").search(lead[-80:]) and not _compiled(_REMARK).match(lead):
                return True
        return False


class Sieve:
    """Tells which needles a file could hold, without running their patterns."""

    def __init__(self, needles: Iterable[Needle]) -> None:
        self._by_word: dict[bytes, set[Needle]] = defaultdict(set)
        self._path = ""
        self._lines: set[bytes] = set()
        self._in_versions: set[Needle] = set()
        for needle in needles:
            for word in needle.words:
                self._by_word[word.encode()].add(needle)

    @property
    def is_empty(self) -> bool:
        return not self._by_word

    def candidates(self, data: bytes) -> set[Needle]:
        if len(self._by_word) <= FEW_WORDS:
            present = {word for word in self._by_word if word in data}
        else:
            present = self._by_word.keys() & words_in(data)
        found: set[Needle] = set()
        for word in present:
            found |= self._by_word[word]
        return found

    def candidates_in_version(self, path: str, data: bytes) -> set[Needle]:
        """For versions of one file that are given in a row. They share most of their lines, which are split once."""
        if path != self._path:
            self._path, self._lines, self._in_versions = path, set(), set()
        new_lines = set(data.split(b"\n")) - self._lines
        self._lines |= new_lines
        self._in_versions |= self.candidates(b"\n".join(new_lines))
        return self._in_versions

    def discard(self, needle: Needle) -> None:
        for word in needle.words:
            sharing = self._by_word[word.encode()]
            sharing.discard(needle)
            if not sharing:
                del self._by_word[word.encode()]


@cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())


def words_in(data: bytes) -> list[bytes]:
    return data.translate(_SPACE_OUT).split()


def longest_word(text: str) -> str:
    return max(re.findall(r"\w+", text, re.ASCII), key=len, default="")
