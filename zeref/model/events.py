"""The events of the history, one class for each type. `docs/history-format.md` says what each does.

A class's fields are the keys of its JSON object, in the order in which they are written. A field with no default is
required. `zeref/history/records.py` turns events into JSON and back.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeVar, dataclass_transform

from zeref.model.claims import Evidence, Json
from zeref.model.rules import Rule


class Event:
    """One thing that happened to the memory."""

    type: ClassVar[str]

    def __init__(self, **values: object) -> None:
        """A field that is not given reads as its default, which is an attribute of the class."""
        self.__dict__ = values

    def named_claims(self) -> list[str]:
        """The ids of the claims that it bears on."""
        raise NotImplementedError


E = TypeVar("E", bound=type[Event])
EVENT_TYPES: dict[str, type[Event]] = {}


@dataclass_transform(kw_only_default=True, eq_default=False, frozen_default=True)
def _event(name: str) -> Callable[[E], E]:
    """Make a class for the events whose `type` is `name`."""

    def register(event_class: E) -> E:
        event_class.type = name
        EVENT_TYPES[name] = event_class
        # Generating methods would slow the start of each write, so only the type checker holds it to its fields.
        dataclass(kw_only=True, init=False, eq=False, repr=False)(event_class)
        return event_class

    return register


class OfOneClaim(Event):
    claim: str

    def named_claims(self) -> list[str]:
        return [self.claim]


class OfSuccession(Event):
    claim: str
    successor: str

    def named_claims(self) -> list[str]:
        return [self.claim, self.successor]


class OfPair(Event):
    claims: Sequence[str]

    def named_claims(self) -> list[str]:
        return list(self.claims)


class OfConflict(Event):
    conflict: str
    stored: Sequence[str]
    incoming: str

    def named_claims(self) -> list[str]:
        return [*self.stored, self.incoming]


@_event("claim")
class Recorded(OfOneClaim):
    """A new claim."""

    claim: str
    kind: str
    text: str
    why: str | None = None
    owner: str | None = None
    severity: str | None = None
    expires: str | None = None
    grade: str
    privacy: str
    by: str | None = None
    session: str | None = None
    branch: str | None = None
    topic: str
    applies_to: Sequence[str] | None = None
    context: str | None = None
    page: int | None = None
    """The number of the topic page that shows it."""
    evidence: tuple[Evidence, ...] | None = None
    names: Sequence[Json] | None = None
    """What it named in the repository. None if it was stored by a release that did not look."""
    at: str
    source: str | None = None
    """The key by which an import follows its file."""
    typed: str | None = None
    """The digest of the line on a page that it came from."""
    pending: bool | None = None


@_event("amend")
class Amended(OfOneClaim):
    """A stored claim gains a reason, evidence, details or a rule, or moves to another topic."""

    claim: str
    why: str | None = None
    replaces_why: bool | None = None
    """Whether `why`, or the lack of one, takes the place of the claim's reason."""
    topic: str | None = None
    page: int | None = None
    evidence: tuple[Evidence, ...] | None = None
    grade: str | None = None
    by: str | None = None
    owner: str | None = None
    severity: str | None = None
    expires: str | None = None
    rule: Rule | None = None
    """It takes the place of the claim's rule. One that checks nothing lifts it."""
    privacy: str | None = None
    """The class that the claim had at the time. It does not set the class."""
    at: str


@_event("confirm")
class Confirmed(OfOneClaim):
    """A claim still holds, and rests on this evidence from now on."""

    claim: str
    evidence: tuple[Evidence, ...]
    names: Sequence[Json] | None = None
    """If given, they take the place of the claim's."""
    grade: str | None = None
    renewed: bool | None = None
    """Whether its expiry is lifted."""
    by: str | None = None
    at: str


@_event("classify")
class Classified(OfOneClaim):
    """A shared claim becomes `public` or `private`."""

    claim: str
    privacy: str
    covers: Sequence[str] | None = None
    """The positions of the amendments that its author saw."""
    by: str | None = None
    at: str


@_event("pin")
class Pinned(OfOneClaim):
    """A claim is held in `hot.md`, or let go."""

    claim: str
    pinned: bool
    by: str | None = None
    at: str


@_event("supersede")
class Superseded(OfSuccession):
    """A claim ends, and another takes its place."""

    claim: str
    successor: str
    at: str
    by: str | None = None
    reason: str | None = None
    edited: bool | None = None
    """Whether the successor is this claim as `edit` left it."""
    reworded: bool | None = None
    """Whether that edit left its meaning as it was, as far as the contradiction guard can tell."""


@_event("merge")
class Merged(OfSuccession):
    """A claim ends because its successor, its twin, says the same."""

    claim: str
    successor: str
    at: str
    by: str | None = None


@_event("retract")
class Retracted(OfOneClaim):
    """A claim ends, and nothing takes its place."""

    claim: str
    at: str
    by: str | None = None
    reason: str | None = None


@_event("purge")
class Purged(OfOneClaim):
    """With `at`, the order to erase a claim. Without it, the mark that stands where one of its events stood."""

    claim: str
    topic: str | None = None
    page: int | None = None
    imported: str | None = None
    """The digest of the source that it came from, so that no import brings it back."""
    traces: Sequence[str] | None = None
    """The sources that it cited and fingerprints of its words, so that `learn` does not bring it back."""
    typed: str | None = None
    by: str | None = None
    at: str | None = None


@_event("close")
class FoundClose(OfPair):
    """Two claims are close, and wait to be compared."""

    claims: Sequence[str]
    score: float
    at: str


@_event("compatible")
class FoundCompatible(OfPair):
    """Two claims have been compared, and both can hold."""

    claims: Sequence[str]
    by: str | None = None
    at: str


@_event("conflict")
class ConflictOpened(OfConflict):
    """Claims cannot both hold. A later event with the same id restates the conflict."""

    conflict: str
    stored: Sequence[str]
    incoming: str
    by: str | None = None
    reason: str | None = None
    at: str


@_event("ruling")
class Ruled(OfConflict):
    """A conflict is decided."""

    conflict: str
    stored: Sequence[str]
    incoming: str
    keep: str
    overrules: Sequence[str] | None = None
    """The positions of the earlier rulings that it replaces."""
    by: str
    reason: str | None = None
    at: str


class Placed(NamedTuple):
    """An event, and where it stands in the history."""

    position: str
    """Its place in the fold, which is the same on every clone."""
    local: bool
    file: int
    """The state's number for the file that holds it."""
    event: Event
