"""Which sources say something other than what the memory holds of them, so that an import is due."""

import os
from collections.abc import Iterator
from itertools import islice

from zeref.guards import gate
from zeref.importer import sources
from zeref.importer.parts import Earlier, Part, Source
from zeref.importer.reading import Reader
from zeref.importer.recut import OldCut
from zeref.importer.sources import File
from zeref.model.claims import Evidence, pin_of, target_of
from zeref.model.origins import RECORD
from zeref.model.results import Refusal
from zeref.project.checkout import Checkout
from zeref.project.locate import Place
from zeref.store.queries import State
from zeref.write.changes import Guards

MOST_NAMED = 5
"""The search stops at so many files."""


def due_files(place: Place, state: State, guards: Guards) -> list[str]:
    """The first few sources that have changed, are gone or are new. Until a first import, nothing is due."""
    earlier = Earlier(state)
    if not earlier.names:
        return []
    return list(islice(_changed_and_new(place, earlier, guards), MOST_NAMED))


def in_the_old_cut(place: Place, earlier: Earlier, reader: Reader, guards: Guards) -> list[File]:
    """The files whose claims an earlier release has cut in another way."""
    names = [name for name in earlier.names if earlier.is_in_the_old_cut(name)]
    files = [file for name in names for file in _readable(place, name)]
    return [file for file in files if _differs(reader.read(file), earlier, guards)]


def _changed_and_new(place: Place, earlier: Earlier, guards: Guards) -> Iterator[str]:
    reader, checkout = Reader(place, earlier.names), Checkout(place.root)
    for name in earlier.names:
        if not os.path.lexists(place.root / name):
            if earlier.has_live_claims(name) and checkout.is_deleted(name):
                yield name
            continue
        if _is_as_it_was_pinned(name, earlier, guards):
            continue
        if any(_differs(reader.read(file), earlier, guards) for file in _readable(place, name)):
            yield name
    found = [file for name in sources.recognised(place) for file in _readable(place, name)]
    for file in reader.with_pulled_in(found):
        if file.name not in earlier.names and _differs(reader.read(file), earlier, guards):
            yield file.name


def _readable(place: Place, name: str) -> list[File]:
    file = sources.located(place, place.root / name)
    if not file.inside or not file.path.is_file():
        return []
    return [found for found, reason in sources.walk(place, file) if not reason]


def _is_as_it_was_pinned(name: str, earlier: Earlier, guards: Guards) -> bool:
    """A quick test that spares reading most files: no import has ended a claim of it, and its bytes are the same."""
    held = earlier.by_key.get(name, [])
    if not held or earlier.is_in_the_old_cut(name) or any(not one.live and one.is_of_this_cut for one in held):
        return False
    newest = earlier.state.find(held[-1].claim)
    pinned = [item for item in newest.evidence if target_of(item.ref) == name]
    now = guards.staleness.inspector(local=False).resolve(name)
    return bool(pinned) and _blob(pinned[0]) == _blob(now)


def _blob(item: Evidence) -> object:
    return (pin_of(item) or {}).get("blob")


def _differs(source: Source | None, earlier: Earlier, guards: Guards) -> bool:
    if source is None:
        return False
    key = source.file.name
    held = earlier.by_key.get(key, [])
    parts = [Part(source, key, item) for item in source.items if item.lines]
    standing = {part.digest for part in parts if not part.item.ended}
    if any(one.live and one.digest not in standing for one in held):
        return True
    resolve = guards.staleness.inspector(local=False).resolve
    lent = {(pin_of(item) or {}).get("text") for item, claim in earlier.lent_by(key) if claim.status == "current"}
    cited = {part: (pin_of(resolve(part.within(key))) or {}).get("text") for part in parts} if lent else {}
    if not lent <= set(cited.values()):
        return True
    old_cut = OldCut(earlier, guards.staleness, key)
    live, ended = {one.digest for one in held if one.live}, {one.digest for one in held if not one.live}
    # A record that another has superseded has ended, whatever its own status says.
    superseded = {one.anchor for one in held if one.anchor.startswith(RECORD) and one.successor and not one.live}
    superseded -= {one.anchor for one in held if one.live}
    for part in parts:
        is_held = part.digest in live or (part.item.ended and part.digest in ended) or cited.get(part, "") in lent
        stays_out = part.item.anchor.partition("-")[0] in superseded or earlier.rules_out(part)
        if not (is_held or stays_out or old_cut.rules_out(part)) and _would_be_stored(part, earlier.state, guards):
            return True
    return False


def _would_be_stored(part: Part, state: State, guards: Guards) -> bool:
    """An import would not change what the guards refuse, nor a rule that cites as many files as a claim can."""
    proposal = part.item.proposal._replace(kind="note")
    if part.item.cut_from and guards.scanner.credentials(part.item.cut_from):
        return False
    if isinstance(gate.admit(proposal, Evidence, guards.scanner), Refusal):
        return False
    return not any(twin.status == "current" and twin.binding for twin in state.same_wording(part.item.proposal))
