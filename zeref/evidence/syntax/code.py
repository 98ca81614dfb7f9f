"""One version of a file of code, in which cited lines and definitions are recognised from hashes alone."""

import hashlib
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from zeref.evidence.syntax import definitions, grammars
from zeref.evidence.syntax.tokens import CLOSERS, OPENERS, Token, tokens_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_COMPARED = 2_000_000
"""Tokens hashed in one search, which bounds the cost of a file that repeats itself."""
_LEADING_TOKENS = 3
Lines = tuple[int, int]
"""The first and the last line, counted from 1."""


class Shape(NamedTuple):
    """Some lines as syntax. It is part of the history format."""

    digest: str
    length: int
    """How many tokens there are."""
    lead: int
    """A 16-bit mark of the first tokens, by which places worth hashing are found."""
    twins: int
    """How many other places in the file had the same tokens."""


class Definition(NamedTuple):
    digest: str
    lines: Lines


class Code:
    def __init__(self, root: "SgNode", text: str, language: str) -> None:
        self._root = root
        self._text = text
        self._language = language

    @classmethod
    def parse(cls, text: str, language: str) -> "Code | None":
        root = grammars.parse(text, language)
        return None if root is None else cls(root, text, language)

    @cached_property
    def has_mistakes(self) -> bool:
        """A parser that meets a mistake may misread what is around it."""
        return self._root.find(kind="ERROR") is not None

    def whole(self) -> Shape | None:
        texts = self._texts
        return Shape(_digest(texts), len(texts), 0, 0) if texts and not self.has_mistakes else None

    def shape(self, first: int, last: int) -> Shape | None:
        """None for lines that hold only comments, or only a part of a string."""
        touched = [at for at, token in enumerate(self._tokens) if token.last >= first and token.first <= last]
        if any(self._tokens[at].first < first or self._tokens[at].last > last for at in touched):
            return None
        # What stands at the edges says how the lines join their neighbours, which a formatter may change.
        inner = [at for at in touched if self._texts[at] not in (",", "<begin>", "<end>")]
        if not inner or self._has_mistake_in(first, last):
            return None
        start, length = inner[0], inner[-1] + 1 - inner[0]
        shape = Shape(self._digest_at(start, length), length, self._lead_at(start, length), 0)
        places = self.places(shape)
        return shape._replace(twins=len(places) - 1) if self._lines_at(start, length) in places else None

    def places(self, shape: Shape) -> list[Lines]:
        """Each place that has these tokens, other than as a part of a longer expression."""
        length = shape.length
        starts = [at for at in range(len(self._tokens) - length + 1) if self._lead_at(at, length) == shape.lead]
        found = []
        for start in starts[: 1 + MAX_COMPARED // length]:
            if self._digest_at(start, length) == shape.digest and self._stands_alone(start, start + length - 1):
                found.append(self._lines_at(start, length))
        return found

    def definition(self, symbol: str) -> Definition | None:
        nodes = definitions.find(self._root, symbol)
        if not nodes:
            return None
        texts = [token.text for node in nodes for token in tokens_of(node, self._text, self._language)]
        return Definition(_digest(texts), (nodes[0].range().start.line + 1, nodes[-1].range().end.line + 1))

    @cached_property
    def _tokens(self) -> list[Token]:
        return tokens_of(self._root, self._text, self._language)

    @cached_property
    def _texts(self) -> list[str]:
        return [token.text for token in self._tokens]

    @cached_property
    def _enclosing(self) -> list[str]:
        """For each token, the `(` or `[` that it is directly within. A statement is not the same as an argument."""
        opened = [""]
        found = []
        for text in self._texts:
            found.append(opened[-1])
            if text in OPENERS:
                opened.append("" if text == "{" else text)
            elif text in CLOSERS and len(opened) > 1:
                opened.pop()
        return found

    def _digest_at(self, start: int, length: int) -> str:
        return _digest([self._enclosing[start], *self._texts[start : start + length]])

    def _lead_at(self, start: int, length: int) -> int:
        return zlib.crc32("\0".join(self._texts[start : start + min(length, _LEADING_TOKENS)]).encode()) & 0xFFFF

    def _lines_at(self, start: int, length: int) -> Lines:
        return self._tokens[start].first, self._tokens[start + length - 1].last

    def _stands_alone(self, start: int, end: int) -> bool:
        """Whether each edge is at the edge of a line, at a comma or at a bracket. `x = a` is not in `x = a.b`."""
        first, last = self._tokens[start], self._tokens[end]
        before, after = self._neighbour(start, -1), self._neighbour(end, 1)
        begins = before is None or before.last < first.first or before.text in (",", *OPENERS) or first.text in CLOSERS
        ends = after is None or after.first > last.last or after.text in (",", *CLOSERS) or last.text in OPENERS
        return begins and ends

    def _neighbour(self, at: int, step: int) -> Token | None:
        at += step
        while 0 <= at < len(self._tokens):
            if self._tokens[at].is_written:
                return self._tokens[at]
            at += step
        return None

    def _has_mistake_in(self, first: int, last: int) -> bool:
        places = [node.range() for node in self._root.find_all(kind="ERROR")]
        return any(place.start.line < last and place.end.line >= first - 1 for place in places)


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
