"""Resolving evidence, and noticing when it no longer says what it said."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING

from zeref.evidence.cache import Cache
from zeref.evidence.changes import described, diff
from zeref.evidence.file_ids import FileIds
from zeref.evidence.lines import LINES, Lines, file_pin, split_lines, with_lines
from zeref.evidence.pins import Source
from zeref.model.claims import LIVE, STALE_STATES, Claim, Evidence, pin_of, split_symbol
from zeref.model.errors import InputError
from zeref.model.times import stamp
from zeref.project import git
from zeref.project.locate import Place
from zeref.project.tree import Tree

if TYPE_CHECKING:
    from zeref.evidence.symbols import Symbols


class Inspector:
    """Reads each file and asks git each question once, so make a new one for each command."""

    def __init__(
        self, place: Place, find_claim: Callable[[str], Claim | None], cache: Cache, revision: str | None = None
    ) -> None:
        """With a `revision`, which is the id of a commit or a tree, the files are read from git and not from disk."""
        self._place = place
        self._cache = cache
        self._file_ids = FileIds(place.root, cache)
        self._revision = revision
        self._find_claim = find_claim
        self._sources: dict[str, Source | None] = {}
        self._commits: dict[str, str] = {}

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
                found += described(f"{item.ref} has changed{moved_to}.", [] if old is None else diff(old, new))
            elif state == "changed" and (sighting := self._lines.sight(item)):
                found += self._lines.describe(item.ref, sighting)
            elif state == "missing":
                found.append(f"{item.ref} is gone.")
            elif state == "changed" and (cited := self._find_claim(item.ref.removeprefix("claim:"))):
                found.append(f"{item.ref} was {cited.status}.")
        return found

    def repin(self, item: Evidence) -> Evidence:
        """The evidence as it is now, under its present name and lines; `missing` if nothing is left of it."""
        if _is_a_definition(item):
            return self._symbols.repin(item)
        if sighting := self._lines.sight(item):
            ref = self._lines.present_ref(item.ref, sighting)
            return self.resolve(ref) if ref else _missing(item.ref)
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
    def _lines(self) -> Lines:
        return Lines(self._tree, self._source, self._place.folder.name)

    @cached_property
    def _symbols(self) -> "Symbols":
        from zeref.evidence.symbols import Symbols

        return Symbols(self._tree, self._source)

    def _resolve_path(self, ref: str) -> Evidence:
        if split_symbol(ref)[1] and not re.search(LINES, ref) and not self._source(ref):
            return self._symbols.resolve(ref)
        path, *symbols = ref.partition("[")[0].split("::") if "::" in ref else [ref]  # As in a test's id.
        typed, first, last = split_lines(path)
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
            return _missing(with_lines(name, first, last))
        if span:
            name = with_lines(name, first, min(last, len(source.written) - (source.written[-1] == "")))
        return _pinned(name, **{key: value for key, value in source.pin(span)._asdict().items() if value})

    def _as_it_stands(self, item: Evidence) -> Evidence:
        if _is_a_definition(item):
            return self._symbols.as_it_stands(item)
        if sighting := self._lines.sight(item):
            return self._lines.as_it_stands(item, sighting)
        return replace(item, state=self._state(item))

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
        return "cited" if file_pin(item) is None else "missing"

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
        if not path.is_file():
            return None
        stamp = self._file_ids.stamp(name)
        source = Source.read(path, name, self._cache)
        self._file_ids.keep(name, stamp, source.blob)
        return source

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


def _is_a_definition(item: Evidence) -> bool:
    return "definition" in (pin_of(item) or {})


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
