"""Evidence of the form `path#Symbol`: a definition, which is followed wherever it moves."""

import os
from collections.abc import Callable
from typing import NamedTuple

from zeref.evidence.pins import Source
from zeref.evidence.syntax.code import Definition
from zeref.model.claims import Evidence, pin_of, split_symbol
from zeref.project import git
from zeref.project.tree import Tree

MAX_CANDIDATES = 50
"""How many files that have the word are parsed, in the search for a definition that has left its file."""


class Found(NamedTuple):
    name: str
    source: Source
    definition: Definition


class Symbols:
    """A pin has the keys `definition` and `in`, and none of a file's, so earlier releases take it as `cited`."""

    def __init__(self, tree: Tree, source: Callable[[str], Source | None]) -> None:
        self._tree = tree
        self._source = source

    def resolve(self, ref: str) -> Evidence:
        typed, symbol = split_symbol(ref)
        name = self._tree.name(typed)
        if found := self._defined_in(name, symbol):
            return Evidence(
                f"{name}#{symbol}", "fresh", {"definition": found.definition.digest, "in": found.source.blob}
            )
        return Evidence(f"{name}#{symbol}", "missing")

    def as_it_stands(self, item: Evidence) -> Evidence:
        """With its state, and under the name of the file that has the definition now."""
        name, symbol = split_symbol(item.ref)
        pin = pin_of(item) or {}
        if (source := self._source(name)) and source.blob == pin.get("in"):
            return Evidence(item.ref, "fresh", pin)
        found = self._follow(item)
        if found is None:
            return Evidence(item.ref, "missing", pin)
        if found.definition.digest != pin["definition"]:
            return Evidence(item.ref, "changed", pin)
        return Evidence(f"{found.name}#{symbol}", "fresh", pin)

    def repin(self, item: Evidence) -> Evidence:
        found = self._follow(item)
        return self.resolve(f"{found.name}#{split_symbol(item.ref)[1]}") if found else Evidence(item.ref, "missing")

    def change(self, item: Evidence) -> tuple[str, list[str] | None, list[str]]:
        """For a definition that has changed: where it is now, its old lines if git has them, and its new lines."""
        name, symbol = split_symbol(item.ref)
        found = self._follow(item)
        if found is None:
            return item.ref, None, []
        blob = str((pin_of(item) or {}).get("in"))
        data = (git.run(self._tree.root, "cat-file", "blob", blob) if blob.isalnum() else None) or b""
        old = Source.of(data, name)
        before = old.definition(symbol)
        return f"{found.name}#{symbol}", before and _lines(old, before), _lines(found.source, found.definition)

    def _follow(self, item: Evidence) -> Found | None:
        """In its own file or that file's successor. In any other, only the very same code is known to be it."""
        name, symbol = split_symbol(item.ref)
        if found := self._defined_in(name, symbol):
            return found
        renamed = None if self._source(name) else self._tree.whereabouts(name)[0]
        if renamed and (found := self._defined_in(renamed, symbol)):
            return found
        suffix = os.path.splitext(name)[1]
        holders = self._tree.with_word(symbol.replace(":", ".").replace("#", ".").rpartition(".")[2])
        holders.sort(key=lambda other: (not other.endswith(suffix), -len(os.path.commonpath([name, other]))))
        for other in holders[:MAX_CANDIDATES]:
            found = self._defined_in(other, symbol)
            if found and found.definition.digest == (pin_of(item) or {})["definition"]:
                return found
        return None

    def _defined_in(self, name: str, symbol: str) -> Found | None:
        source = self._source(name)
        definition = source and source.definition(symbol)
        return Found(name, source, definition) if source and definition else None


def _lines(source: Source, definition: Definition) -> list[str]:
    span = source.between(*definition.lines)
    return source.plain[span.start : span.stop]
