"""Evidence that is a file or some of its lines, which are followed wherever they move."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from zeref.evidence.changes import described, diff
from zeref.evidence.pins import Pin, Source
from zeref.model.claims import Evidence, pin_of
from zeref.project import git
from zeref.project.tree import Tree

MAX_CANDIDATES = 200
MAX_VERSIONS = 20
LINES = r"(?i)(?::L?|#L)(\d{1,9})(?:[:C]\d+)?(?:\s*(?:-|\u2013|\.\.)\s*L?(\d{1,9})(?:C\d+)?)?$"
_LEAST_KEPT = 0.25  # Lines with a smaller share of the cited words are other code that has taken their place.


class Sighting(NamedTuple):
    """A cited file as it is now."""

    name: str
    source: Source
    pin: Pin
    line: int
    """Where the cited lines began."""

    @property
    def span(self) -> range | None:
        return self.source.find(self.pin, self.line)

    def ref(self, span: range) -> str:
        if not self.pin.lines:
            return self.name
        return with_lines(self.name, self.source.numbers[span.start], self.source.numbers[span.stop - 1])


class Lines:
    def __init__(self, tree: Tree, source: Callable[[str], Source | None], memory_folder: str) -> None:
        """Nothing is looked for in the memory's own folder, whose pages may quote the lines."""
        self._tree = tree
        self._source = source
        self._own = f"{memory_folder}/"
        self._successors: dict[str, tuple[str | None, list[str]]] = {}

    def sight(self, item: Evidence) -> Sighting | None:
        if (pin := file_pin(item)) is None:
            return None
        name, line, _ = split_lines(item.ref)
        if source := self._source(name):
            return Sighting(name, source, pin, line)
        if name not in self._successors:
            self._successors[name] = self._tree.whereabouts(name)
        renamed, new = self._successors[name]
        if renamed and (source := self._source(renamed)):
            return Sighting(renamed, source, pin, line)
        # Git has not paired it with anything, so only the content can: all of it, or the lines and their neighbours.
        new = sorted((one for one in new if not one.startswith(self._own)), key=lambda other: _distance(name, other))
        for other in (*self._tree.sized(pin.size)[:MAX_CANDIDATES], *new[:MAX_CANDIDATES]):
            if pin.size and (source := self._source(other)):
                span = source.find_as_text(pin, line) if source.blob == pin.blob or other in new else None
                if span is not None and (not pin.lines or source.sides_kept(pin, span)):
                    return Sighting(other, source, pin, line)
        return None

    def as_it_stands(self, item: Evidence, now: Sighting) -> Evidence:
        """With its state, and with lines that have only moved cited where they are now."""
        name, first, last = split_lines(item.ref)
        if now.name == name and now.source.blob == now.pin.blob:
            return replace(item, state="fresh")
        if (span := now.span) is None:
            return replace(item, state="changed")
        in_place = now.name == name and span == now.source.between(first, last)
        return replace(item, ref=item.ref if in_place else now.ref(span), state="fresh")

    def present_ref(self, ref: str, now: Sighting) -> str | None:
        """Where the lines are now, changed or not. None if nothing is left of them."""
        span = now.span or self._trace(ref, now)[0]
        if not span and (moved := self._elsewhere(ref, now)):
            return moved
        return now.ref(span) if span or not now.pin.lines else None

    def describe(self, ref: str, now: Sighting) -> list[str]:
        span, differing, old = self._trace(ref, now)
        deleted = now.pin.lines and not span
        if deleted and (moved := self._elsewhere(ref, now)):
            return [f"{ref} was deleted from {now.name}. The same lines are at {moved}."]
        moved_to = "" if deleted or now.ref(span) == ref else f", and is now at {now.ref(span)}"
        heading = f"{ref} was deleted from {now.name}." if deleted else f"{ref} has changed{moved_to}."
        if old is not None:
            details = diff(old, now.source.plain[span.start : span.stop])
        else:
            heading += " Git does not have the old text." if now.pin.text else ""
            details = [f"line {number} is now: {now.source.written[number - 1].strip()}" for number in differing]
        if not deleted and now.source.find_as_text(now.pin, now.line) is not None:
            details = ["The words are the same, but they are now in another block, a comment or a string."]
        return described(heading, details)

    def _trace(self, ref: str, now: Sighting) -> tuple[range, list[int], list[str] | None]:
        """What stands in place of changed lines, the numbers of those that are new, and the old text if git has it."""
        old = self._recover(ref, now)
        if not now.pin.lines:
            return range(len(now.source.plain)), [], old
        span, differing = now.source.trace(now.pin, now.line)
        was, new = (
            set(re.findall(r"\w+", " ".join(lines))) for lines in (old or (), now.source.plain[span.start : span.stop])
        )
        unrelated = len(differing) == len(span) and len(was) > 2 and len(was & new) < _LEAST_KEPT * len(was)
        return (range(0), [], old) if unrelated else (span, differing, old)

    def _elsewhere(self, ref: str, now: Sighting) -> str | None:
        """The one other file that has gained the lines since this one last had them."""

        def had(revision: str, name: str) -> bool:
            data = git.run(self._tree.root, "show", f"{revision}:./{name}") or b""
            return bool(Source(data, len(data)).find(now.pin, now.line))

        name = split_lines(ref)[0]
        base = next((one for one in self._tree.before_edits(name, MAX_VERSIONS) if had(one, name)), "HEAD")
        names = [one for one in self._tree.changed_since(base) if not one.startswith(self._own)][:MAX_CANDIDATES]
        others = (now._replace(name=one, source=source) for one in names if (source := self._source(one)))
        found = []
        for other in others:
            span = other.source.find_as_text(now.pin, now.line) if now.pin.lines else None
            if span and not had(base, other.name):
                found.append(other.ref(span))
        return found[0] if len(found) == 1 else None

    def _recover(self, ref: str, now: Sighting) -> list[str] | None:
        """The cited lines, from any recent version in git that holds them."""
        if now.pin.text:
            for blob in (now.pin.blob, *self._tree.versions(split_lines(ref)[0], MAX_VERSIONS)):
                data = git.run(self._tree.root, "cat-file", "blob", blob) or b""
                old = Source(data, len(data))
                if span := old.find(now.pin, now.line):
                    return old.plain[span.start : span.stop]
        return None


def split_lines(ref: str) -> tuple[str, int, int]:
    """A path with its first and last line, which are 0 for a whole file."""
    if not (match := re.search(LINES, ref)):
        return ref, 0, 0
    first, last = sorted(max(int(number), 1) for number in (match[1], match[2] or match[1]))
    return ref[: match.start()], first, last


def with_lines(name: str, first: int, last: int) -> str:
    return name if not last else f"{name}:{first}" if first == last else f"{name}:{first}-{last}"


def file_pin(item: Evidence) -> Pin | None:
    """None for another form of evidence, and for a pin that this version cannot read."""
    fields = pin_of(item) or {}
    pin = Pin(**{name: fields.get(name, blank) for name, blank in Pin("")._asdict().items()})
    return pin if list(map(type, pin)) == list(map(type, Pin(""))) and pin.blob.isalnum() else None


def _distance(name: str, other: str) -> tuple[bool, ...]:
    (folder, base), (other_folder, other_base) = os.path.split(name), os.path.split(other)
    return base != other_base, folder != other_folder, os.path.splitext(base)[1] != os.path.splitext(other_base)[1]
