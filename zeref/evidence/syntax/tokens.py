"""A syntax tree as a list of tokens, without what a formatter is free to change.

Hashes of these tokens are stored in the history, so a change to these rules makes stored claims stale.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_DEPTH = 300
"""What is nested more deeply is taken as plain words."""
OPENERS = ("(", "[", "{")
CLOSERS = (")", "]", "}")
_OPERATION = re.compile(
    r"binary|unary|boolean_operator|not_operator|comparison_operator|ternary|conditional|await|lambda|arrow_function"
    r"|as_expression|cast_expression|named_expression|assignment_expression|range_expression|reference_expression"
)
_STRINGS = frozenset(
    (
        *("string", "string_literal", "raw_string", "raw_string_literal", "interpreted_string_literal"),
        *("template_string", "encapsed_string", "string_value", "line_string_literal", "char_literal"),
        *("double_quote_scalar", "single_quote_scalar"),
    )
)
_WITH_OPTIONAL_PARENTHESES = ("parenthesized_expression", "import_from_statement", "with_clause")
_INDENTED = {"python": ("block",), "yaml": ("block_mapping", "block_sequence")}
"""The nodes whose children belong to them by indentation alone."""


class Token(NamedTuple):
    text: str
    first: int
    last: int
    """The lines on which it begins and ends, counted from 1."""
    is_written: bool = True
    """False for a mark that stands for indentation, or for the order of operations."""


def tokens_of(node: "SgNode", text: str, language: str) -> list[Token]:
    """`text` is that of the whole file. Indentation is counted from the node."""
    reader = _Reader(text, language)
    reader.add(node, "", 0, 0)
    return reader.tokens


class _Reader:
    def __init__(self, text: str, language: str) -> None:
        self._text = text
        self._language = language
        self._indented = _INDENTED.get(language, ())
        self.tokens: list[Token] = []

    def add(self, node: "SgNode", parent: str, indentation: int, depth: int) -> None:
        kind = node.kind()
        if "comment" in kind or kind == "line_continuation" or self._is_docstring(node, kind):
            return
        place = node.range()
        first, last = place.start.line + 1, place.end.line + 1
        if kind in _STRINGS and node.is_named():
            self.tokens.append(Token(self._string(node.text()), first, last))
            return
        if parent in self._indented:
            self.tokens.append(Token(f"<indent {indentation}>", first, first, is_written=False))
        children = node.children() if depth < MAX_DEPTH else []
        # Parentheses are left out, and marks keep the order of operations that they gave.
        is_operation = bool(children) and _OPERATION.match(kind) is not None
        if is_operation:
            self.tokens.append(Token("<begin>", first, first, is_written=False))
        position, line = place.start.index, first
        for child in children:
            inner = child.range()
            self._add_words(position, inner.start.index, line)
            if not _is_optional_parenthesis(child, kind, parent):
                self.add(child, kind, indentation + (kind in self._indented), depth + 1)
            position, line = inner.end.index, inner.end.line + 1
        self._add_words(position, place.end.index, line)
        if is_operation:
            self.tokens.append(Token("<end>", last, last, is_written=False))
        if kind == "tuple" and len(node.named_children()) == 1:  # Its comma is what makes it a tuple.
            self.tokens.append(Token("<tuple>", last, last, is_written=False))

    def _add_words(self, start: int, end: int, line: int) -> None:
        """Of a leaf, or of what stands between a node's children: grammars leave some text out of their trees."""
        text = self._text[start:end]
        if not text or text.isspace():
            return
        for word, number in _words(text, line):
            if word in (";", "\\"):
                continue
            if word in CLOSERS and self.tokens and self.tokens[-1].text == ",":
                self.tokens.pop()
            self.tokens.append(Token(word, number, number))

    def _is_docstring(self, node: "SgNode", kind: str) -> bool:
        if self._language != "python" or kind != "expression_statement":
            return False
        return [child.kind() for child in node.children()] == ["string"]

    def _string(self, written: str) -> str:
        """Either kind of quote, and any indentation of its later lines. In YAML, a word is the same with none."""
        text = "\n".join(line.strip() for line in written.split("\n"))
        if self._language == "yaml" and re.fullmatch(r"""['"](?!true|false|null)[A-Za-z][\w./:@-]*['"]""", text):
            return text[1:-1]
        return text.replace("\\'", "'").replace('\\"', '"').replace("'", '"')


def _is_optional_parenthesis(node: "SgNode", parent: str, grandparent: str) -> bool:
    is_optional = parent in _WITH_OPTIONAL_PARENTHESES or (parent, grandparent) == (
        "formal_parameters",
        "arrow_function",
    )
    return is_optional and node.kind() in ("(", ")")


def _words(text: str, first_line: int) -> Iterator[tuple[str, int]]:
    for number, line in enumerate(text.split("\n"), first_line):
        for word in line.split():
            yield word, number
