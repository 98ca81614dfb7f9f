"""Claims, and what they rest on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import zeref

Json = dict[str, Any]

FORMAT = 1
"""The format of what Zeref stores."""
KINDS = ("decision", "constraint", "fact", "lesson", "question", "risk", "progress", "note")
BINDING = KINDS[:4]
"""The kinds that pass the contradiction guard, and that only a person ends."""
GRADES = ("verified", "cited", "claimed", "inferred")
PRIVACIES = ("public", "private", "local")
"""From the most public to the least."""
STATUSES = ("current", "pending", "superseded", "retracted")
LIVE = STATUSES[:2]
SEVERITIES = ("low", "medium", "high", "critical")
KEEPS = ("stored", "incoming", "both", "neither")
ZEREF = "Zeref"
"""The author of an imported claim that names none, and of each change that Zeref makes by itself."""
STALE_STATES = ("changed", "missing")
EVIDENCE_CHANGED, EXPIRED = "its evidence changed", "it has expired"
"""The reasons for being stale, other than that something which the claim names has gone."""


@dataclass(frozen=True)
class Evidence:
    """Something that a claim rests on."""

    ref: str
    """`path`, `path:10-20`, `path#Symbol`, `commit:SHA`, `claim:ID`, `raw:REF` or a URL."""
    state: str = "cited"
    """`fresh`, `changed` or `missing` where it is pinned; `cited` where it cannot be checked."""
    _pin: Mapping[str, Any] | None = field(default=None, repr=False, compare=False)

    def to_json(self) -> Json:
        return {"ref": self.ref, "state": self.state}


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One statement, with its provenance and its standing."""

    id: str
    kind: str
    text: str
    why: str | None = None
    topic: str = "general"
    applies_to: tuple[str, ...] = ()
    """Gitignore-style globs from the project's root. With none, it applies everywhere."""
    context: str | None = None
    """For an imported claim, the headings and the lead-in that it stood under."""
    rule: "zeref.Rule | None" = None  # Named so, the class is loaded only when a rule or the annotation is read.
    owner: str | None = None
    severity: str | None = None
    expires: str | None = None
    evidence: tuple[Evidence, ...] = ()
    grade: str = "claimed"
    """About provenance, not truth."""
    privacy: str = "private"
    by: str | None = None
    at: str = ""
    """UTC, as `2026-03-02T09:30:00Z`."""
    session: str | None = None
    branch: str | None = None
    status: str = "current"
    superseded_by: str | None = None
    pinned: bool = False
    disputed: bool = False
    """True while an open conflict names it."""
    stale: bool = False
    """True once something that it names has gone, its pinned evidence has changed, or it has expired."""
    stale_reasons: tuple[str, ...] = ()
    """In words, and what has gone first."""
    hash: str = ""
    """Of the history file that recorded it."""
    origin: str | None = None
    """For a claim of another memory: `personal`, or the name of the link."""
    _names: str | None = field(default=None, repr=False, compare=False)

    @property
    def binding(self) -> bool:
        return self.kind in BINDING

    def to_json(self) -> Json:
        public = {name: value for name, value in vars(self).items() if name != "_names"}
        return public | {
            "applies_to": list(self.applies_to),
            "stale_reasons": list(self.stale_reasons),
            "rule": self.rule and self.rule.to_json(),
            "evidence": [item.to_json() for item in self.evidence],
        }


_BLANK = vars(Claim(id="", kind="", text=""))


def claim_from(fields: Json) -> Claim:
    """As `Claim(**fields)`, in under half the time: a frozen class sets each field through a call of its own."""
    claim = object.__new__(Claim)
    vars(claim).update(_BLANK | fields)
    return claim


def pin_of(item: Evidence) -> Mapping[str, Any] | None:
    """What the evidence looked like when it was cited. Its shape is part of the history format, not of the API."""
    return item._pin


def stored_names(claim: Claim) -> str | None:
    """What the claim names, as JSON in the form that the history holds. None if it names nothing."""
    return claim._names


def has_drifted(claim: Claim) -> bool:
    """Whether a checked claim names something that has gone."""
    return any(reason not in (EVIDENCE_CHANGED, EXPIRED) for reason in claim.stale_reasons)


def split_symbol(ref: str) -> tuple[str, str]:
    """The two parts of `path#Symbol`. Any other reference has an empty symbol."""
    path, _, symbol = ref.partition("#")
    is_a_file = "." in path.rpartition("/")[2] and "://" not in path
    return (path, symbol) if is_a_file and symbol and "/" not in symbol else (ref, "")


def target_of(ref: str) -> str:
    """A reference without its line numbers or its symbol: the path, or the whole of any other form."""
    path, _, lines = ref.rpartition(":")
    numbered = lines.replace("-", "", 1).isdigit() and path not in ("", "commit", "claim", "raw") and "://" not in path
    return path if numbered else split_symbol(ref)[0]


def evidence_from(records: Iterable[Json]) -> tuple[Evidence, ...]:
    """Evidence from its form in the history. Whatever was pinned counts as fresh until it is checked."""
    return tuple(Evidence(item["ref"], "fresh" if item.get("pin") else "cited", item.get("pin")) for item in records)


def evidence_records(evidence: Iterable[Evidence]) -> list[Json]:
    """Evidence in the form that the history holds. Two of these are equal only if their pins are too."""
    records = []
    for item in evidence:
        record: Json = {"ref": item.ref}
        if pin := pin_of(item):
            record["pin"] = dict(pin)
        records.append(record)
    return records


def new_reasons(known: str | None, given: str | None) -> list[str]:
    """The reasons in `given` that `known` lacks. A claim's reasons are joined by "; ".

    Only a whole reason counts as known: "required by law" is part of "not required by law", and says the opposite.
    """

    def comparable(reason: str) -> str:
        return reason.casefold().rstrip(".")

    had = {comparable(reason) for reason in (known or "").split("; ")}
    return [reason for reason in (given or "").split("; ") if reason and comparable(reason) not in had]


def is_more_public(privacy: str, other: str) -> bool:
    return PRIVACIES.index(privacy) < PRIVACIES.index(other)


def veiled(claim: Claim, *, include_local: bool) -> Claim:
    """A local claim can be acted on by its id, but what it says is shown only where local claims may be seen."""
    if claim.privacy != "local" or include_local:
        return claim
    return Claim(id=claim.id, kind=claim.kind, text="(local)", privacy="local", status=claim.status, hash=claim.hash)
