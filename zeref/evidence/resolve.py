"""Resolving evidence, and noticing when it no longer says what it said."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from zeref.evidence.cache import Cache
from zeref.evidence.pins import Pin, Source
from zeref.model.claims import LIVE, STALE_STATES, Claim, Evidence, pin_of, split_symbol
from zeref.model.errors import InputError
from zeref.model.times import stamp
from zeref.project import git
from zeref.project.locate import Place
from zeref.project.tree import Tree

if TYPE_CHECKING:
    from zeref.evidence.symbols import Symbols

MAX_CANDIDATES = 200
MAX_VERSIONS = 20
MAX_SHOWN = 30
MAX_WIDTH = 400
_LEAST_KEPT = 0.25  # Lines with a smaller share of the cited words are other code that has taken their place.
_LINES = r"(?i)(?::L?|#L)(\d{1,9})(?:[:C]\d+)?(?:\s*(?:-|\u2013|\.\.)\s*L?(\d{1,9})(?:C\d+)?)?$"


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
        return _ref(self.name, self.source.numbers[span.start], self.source.numbers[span.stop - 1])


class Inspector:
    """Reads each file and asks git each question once, so make a new one for each command."""

    def __init__(
        self, place: Place, find_claim: Callable[[str], Claim | None], cache: Cache, revision: str | None = None
    ) -> None:
        """With a `revision`, which is the id of a commit or a tree, the files are read from git and not from disk."""
        self._place = place
        self._cache = cache
        self._revision = revision
        self._own = f"{place.folder.name}/"
        self._find_claim = find_claim
        self._sources: dict[str, Source | None] = {}
        self._commits: dict[str, str] = {}
        self._successors: dict[str, tuple[str | None, list[str]]] = {}

    def resolve(self, ref: str) -> Evidence:
        """`fresh` and pinned, `cited` for a URL, or `missing`. Raises InputError for what may not be cited."""
        form, _, rest = (part.strip() for part in ref.partition(":"))
        form = form.lower()
        if form == "claim":
            claim = self._find_claim(rest) if rest else None
            return _pinned(f"claim:{claim.id}", claim=claim.id) if claim and claim.status in LIVE else _missing(ref)
        if form == "commit":
            sha = self._commit(rest)
            short = rest.lower() if sha.startswith(rest.lower()) else sha[:12]
            return _pinned(f"commit:{short}", commit=sha) if sha else _missing(ref)
        if form == "raw":
            name = self._raw(rest.partition(":")[0].lower())
            return _pinned(f"raw:{rest.lower()}", raw=name) if name else _missing(ref)
        if form == "conversation":
            known = f"conversation:{rest.lower()}"
            return _pinned(known, conversation=True) if self._has_conversation(known) else _unknown_conversation(known)
        if form != "file" and re.match(r"\w[\w+.-]+://", ref):
            return Evidence(ref)
        return self._resolve_path(ref.removeprefix("file://"))

    def check(self, claim: Claim) -> Claim:
        """The claim with its staleness, and with lines that have only moved cited where they are now."""
        if not claim.evidence and not claim.expires:
            return claim
        evidence = tuple(map(self._as_it_stands, claim.evidence))
        return replace(
            claim, evidence=evidence, stale=_expired(claim) or any(item.state in STALE_STATES for item in evidence)
        )

    def changes(self, claim: Claim) -> list[str]:
        """Lines for a person to read. They quote the project's files, so mask them before they are shown."""
        found = [f"Expired on {str(claim.expires)[:10]}."] if _expired(claim) else []
        for item in claim.evidence:
            state = self._as_it_stands(item).state
            if state == "changed" and _is_a_definition(item):
                now, old, new = self._symbols.change(item)
                moved_to = "" if now == item.ref else f", and is now at {now}"
                found += _shown(f"{item.ref} has changed{moved_to}.", [] if old is None else _diff(old, new))
            elif state == "changed" and (sighting := self._sight(item)):
                found += self._describe(item.ref, sighting)
            elif state == "missing":
                found.append(f"{item.ref} is gone.")
            elif state == "changed" and (cited := self._find_claim(item.ref.removeprefix("claim:"))):
                found.append(f"{item.ref} was {cited.status}.")
        return found

    def repin(self, item: Evidence) -> Evidence:
        """The evidence as it is now, under its present name and lines; `missing` if nothing is left of it."""
        if _is_a_definition(item):
            return self._symbols.repin(item)
        if sighting := self._sight(item):
            span = sighting.span or self._trace(item.ref, sighting)[0]
            if not span and (moved := self._elsewhere(item.ref, sighting)):
                return self.resolve(moved)
            return self.resolve(sighting.ref(span)) if span or not sighting.pin.lines else _missing(item.ref)
        if pin_of(item) and self._as_it_stands(item).state == "cited":
            return item
        return self.resolve(item.ref)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._place.root)

    @cached_property
    def _name(self) -> Callable[[str], str]:
        """An import cites each file many times."""
        return cache(self._tree.name)

    @cached_property
    def _symbols(self) -> "Symbols":
        from zeref.evidence.symbols import Symbols

        return Symbols(self._tree, self._source)

    def _resolve_path(self, ref: str) -> Evidence:
        if split_symbol(ref)[1] and not re.search(_LINES, ref) and not self._source(ref):
            return self._symbols.resolve(ref)
        path, *symbols = ref.partition("[")[0].split("::") if "::" in ref else [ref]  # As in a test's id.
        typed, first, last = _parse(path)
        if "\0" in typed or not typed:
            return _missing(ref)
        name = self._name(typed)
        if os.path.isdir(self._tree.root / name):
            return _pinned(name, folder=True)
        source = self._source(name)
        span = source.between(first, last) if source and source.written and last else None
        if source and not all(symbol in "\n".join(source.written) for symbol in symbols):
            return _missing(ref)
        if source is None or span == range(0):
            return _missing(_ref(name, first, last))
        if span:
            name = _ref(name, first, min(last, len(source.written) - (source.written[-1] == "")))
        return _pinned(name, **{key: value for key, value in source.pin(span)._asdict().items() if value})

    def _as_it_stands(self, item: Evidence) -> Evidence:
        if _is_a_definition(item):
            return self._symbols.as_it_stands(item)
        if not (now := self._sight(item)):
            return replace(item, state=self._state(item))
        name, first, last = _parse(item.ref)
        if now.name == name and now.source.blob == now.pin.blob:
            return replace(item, state="fresh")
        if (span := now.span) is None:
            return replace(item, state="changed")
        in_place = now.name == name and span == now.source.between(first, last)
        return replace(item, ref=item.ref if in_place else now.ref(span), state="fresh")

    def _state(self, item: Evidence) -> str:
        """Of anything but a file that is still there."""
        pin = pin_of(item)
        if not pin:
            return "cited"
        if "claim" in pin:
            cited = self._find_claim(str(pin["claim"]))
            return "missing" if not cited else "fresh" if cited.status in LIVE else "changed"
        if "raw" in pin:  # Untracked, so its absence on this clone says nothing.
            return "fresh" if self._raw(str(pin["raw"])) else "cited"
        if "conversation" in pin:  # Untracked too.
            return "fresh" if self._has_conversation(item.ref) else "cited"
        if "commit" in pin:
            if self._commit(str(pin["commit"])):
                return "fresh"
            repository = git.repository(self._place.root)
            return "missing" if repository and not (repository.common / "shallow").exists() else "cited"
        if "folder" in pin:
            return "fresh" if self._has_folder(item.ref) else "missing"
        return "cited" if _file_pin(item) is None else "missing"

    def _sight(self, item: Evidence) -> Sighting | None:
        if (pin := _file_pin(item)) is None:
            return None
        name, line, _ = _parse(item.ref)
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

    def _describe(self, ref: str, now: Sighting) -> list[str]:
        span, differing, old = self._trace(ref, now)
        deleted = now.pin.lines and not span
        if deleted and (moved := self._elsewhere(ref, now)):
            return [f"{ref} was deleted from {now.name}. The same lines are at {moved}."]
        moved_to = "" if deleted or now.ref(span) == ref else f", and is now at {now.ref(span)}"
        heading = f"{ref} was deleted from {now.name}." if deleted else f"{ref} has changed{moved_to}."
        if old is not None:
            shown = _diff(old, now.source.plain[span.start : span.stop])
        else:
            heading += " Git does not have the old text." if now.pin.text else ""
            shown = [f"line {number} is now: {now.source.written[number - 1].strip()}" for number in differing]
        if not deleted and now.source.find_as_text(now.pin, now.line) is not None:
            shown = ["The words are the same, but they are now in another block, a comment or a string."]
        return _shown(heading, shown)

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
            data = git.run(self._place.root, "show", f"{revision}:./{name}") or b""
            return bool(Source(data, len(data)).find(now.pin, now.line))

        name = _parse(ref)[0]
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
            for blob in (now.pin.blob, *self._tree.versions(_parse(ref)[0], MAX_VERSIONS)):
                data = git.run(self._place.root, "cat-file", "blob", blob) or b""
                old = Source(data, len(data))
                if span := old.find(now.pin, now.line):
                    return old.plain[span.start : span.stop]
        return None

    def _source(self, name: str) -> Source | None:
        """Names also come from other people's history, so each is vetted again before it is read."""
        if name not in self._sources:
            try:
                self._sources[name] = self._read(self._tree.name(name))
            except (InputError, OSError, ValueError):
                self._sources[name] = None
        return self._sources[name]

    def _read(self, name: str) -> Source | None:
        if self._revision:
            data = git.run(self._place.root, "cat-file", "blob", f"{self._revision}:./{name}")
            return None if data is None else Source.of(data, name)
        path = self._tree.root / name
        return Source.read(path, name, self._cache) if path.is_file() else None

    def _has_folder(self, name: str) -> bool:
        if self._revision:
            return git.run(self._place.root, "cat-file", "-e", f"{self._revision}:./{name}") is not None
        return os.path.isdir(self._tree.root / name)

    def _commit(self, name: str) -> str:
        if name not in self._commits:
            query = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
            self._commits[name] = (git.run(self._place.root, *query) or b"").decode().strip()
        return self._commits[name]

    def _has_conversation(self, ref: str) -> bool:
        from zeref.past.index import has_conversation

        return has_conversation(self._place, ref)

    def _raw(self, prefix: str) -> str | None:
        if not re.fullmatch("[0-9a-f]{4,64}", prefix):
            return None
        names = {path.name.partition(".")[0] for path in (self._place.folder / "raw" / "objects").glob(f"{prefix}*")}
        return names.pop() if len(names) == 1 else None


def _parse(ref: str) -> tuple[str, int, int]:
    """A path with its first and last line, which are 0 for a whole file."""
    if not (match := re.search(_LINES, ref)):
        return ref, 0, 0
    first, last = sorted(max(int(number), 1) for number in (match[1], match[2] or match[1]))
    return ref[: match.start()], first, last


def _ref(name: str, first: int, last: int) -> str:
    return name if not last else f"{name}:{first}" if first == last else f"{name}:{first}-{last}"


def _file_pin(item: Evidence) -> Pin | None:
    """None for another form of evidence, and for a pin that this version cannot read."""
    fields = pin_of(item) or {}
    pin = Pin(**{name: fields.get(name, blank) for name, blank in Pin("")._asdict().items()})
    return pin if list(map(type, pin)) == list(map(type, Pin(""))) and pin.blob.isalnum() else None


def _is_a_definition(item: Evidence) -> bool:
    return "definition" in (pin_of(item) or {})


def _diff(old: list[str], new: list[str]) -> list[str]:
    from difflib import unified_diff

    diff = list(unified_diff(old, new, n=0))[2:]
    return [f"{line[0]} {line[1:]}" for line in diff if not line.startswith("@@")]


def _shown(heading: str, details: list[str]) -> list[str]:
    """A line is shown whole or not at all: half a credential would not be recognised and masked."""
    lines = [line if len(line) <= MAX_WIDTH else "(a long line)" for line in details[:MAX_SHOWN]]
    more = [f"({len(details) - MAX_SHOWN} more lines)"] if len(details) > MAX_SHOWN else []
    return [heading, *(f"  {line}" for line in lines + more)]


def _distance(name: str, other: str) -> tuple[bool, ...]:
    (folder, base), (other_folder, other_base) = os.path.split(name), os.path.split(other)
    return base != other_base, folder != other_folder, os.path.splitext(base)[1] != os.path.splitext(other_base)[1]


def _pinned(ref: str, **pin: object) -> Evidence:
    return Evidence(ref, "fresh", pin)


def _unknown_conversation(ref: str) -> Evidence:
    """It may be on another clone. Anything but an id is refused, since a title or a path would tell what it is."""
    if not re.fullmatch(r"conversation:(?:[0-9a-f-]{8,40}|ses_\w{8,40})", ref):
        raise InputError("A conversation is cited by its id.", "`zeref why` and `zeref learn --suggest` show it.")
    return Evidence(ref)


def _missing(ref: str) -> Evidence:
    return Evidence(ref, "missing")


def _expired(claim: Claim) -> bool:
    return claim.expires is not None and claim.expires < stamp(datetime.now(UTC))
