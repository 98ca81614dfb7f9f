"""`review`: one change, held against the memory."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from zeref.evidence.staleness import Staleness
from zeref.history.locations import TRACKED
from zeref.model import origins
from zeref.model.claims import Claim, Json, target_of
from zeref.model.events import Confirmed, Recorded
from zeref.project import scope
from zeref.project.options import Options
from zeref.reports import diff
from zeref.reports.points import Point, point
from zeref.rules import git_changes
from zeref.rules.changes import FileChange
from zeref.rules.checks import check_of, checks_in
from zeref.rules.git_changes import Base
from zeref.rules.judge import EXCEPTION, Finding, Judge
from zeref.rules.tree_matches import exceptions_today
from zeref.store.queries import State
from zeref.store.store import Store

Scrub = Callable[[str], str]
_KINDS_THAT_APPLY = ("lesson", "constraint", "decision")
_FIRST_OF_A_DOCUMENT = 3


class Excepted(NamedTuple):
    finding: Finding
    is_new: bool


class Review(NamedTuple):
    """It holds no local claim, since it is made to be shown to a team."""

    base: str
    files: int
    violations: Sequence[Finding]
    exceptions: Sequence[Excepted]
    stale: Sequence[Claim]
    applies: Sequence[Claim]
    memory: dict[str, list[Json]]
    caveats: Sequence[str]
    renames: Mapping[str, str]
    """The new name of each renamed file, by its old one. It is not in the JSON."""

    @property
    def breaks_a_rule(self) -> bool:
        return any(finding.check.active for finding in self.violations)

    def to_json(self) -> Json:
        exceptions = [_entry(finding) | {"new": is_new} for finding, is_new in self.exceptions]
        fields = {name: value for name, value in self._asdict().items() if name != "renames"}
        return fields | {"violations": list(map(_entry, self.violations)), "exceptions": exceptions}


def review(store: Store, staleness: Staleness, options: Options, scrub: Scrub, base: Base, *, staged: bool) -> Review:
    place, state = options.place, store.shared
    every_change = git_changes.changes_since(place.root, base, staged=staged)
    changes = outside_the_memory(every_change, place.folder.name)
    before, now = _histories(store, options, base, every_change)
    checks = [*checks_in(state), *map(check_of, diff.rules_lost(state, scrub, before, now))]
    judge = Judge(checks)
    findings = [finding._replace(said=scrub(finding.said)) for finding in judge.files(changes)]
    violations = [finding for finding in findings if finding.kind != EXCEPTION]
    new = [finding for finding in findings if finding.kind == EXCEPTION]
    new_places = {(finding.check.claim, finding.file, finding.line) for finding in new}
    old = [one for one in exceptions_today(place, checks) if (one.check.claim, one.file, one.line) not in new_places]
    set_aside = [f"A pattern in the rule of {claim} {why}." for (claim, _), why in judge.set_aside.items()]
    stale = made_stale(state, staleness, base.id, _held_since(before, now), staged=staged) if changes else []
    return Review(
        base=base.name,
        files=len(changes),
        violations=sorted(dict(map(_by_place, violations)).values(), key=lambda finding: not finding.check.active),
        exceptions=[*(Excepted(one, True) for one in new), *(Excepted(_scrubbed(one, scrub), False) for one in old)],
        stale=[_with_scrubbed_reasons(claim, scrub) for claim in stale],
        applies=_applying(state, changes),
        memory=diff.diff(state, scrub, before, now),
        caveats=[*filter(None, [base.caveat]), *set_aside],
        renames={change.old_path: change.path for change in changes if change.old_path},
    )


def outside_the_memory(changes: Sequence[FileChange], folder: str) -> list[FileChange]:
    return [change for change in changes if not change.path.startswith(f"{folder}/")]


def made_stale(
    state: State, staleness: Staleness, revision: str, held_since: Collection[str], *, staged: bool = False
) -> list[Claim]:
    perishable = state.numbered(state.numbers("current", None, None, only_perishable=True))
    return staleness.made_stale(list(perishable.values()), revision, staged=staged, held_since=held_since)


def _histories(store: Store, options: Options, base: Base, changes: Sequence[FileChange]) -> tuple[Point, Point]:
    """The events at the base, and now. Neither is read if the change leaves the history alone."""
    history = f"{options.place.folder.name}/{TRACKED}/"
    if not any(path.startswith(history) for path in _paths(changes)):
        return {}, {}
    return point(store, options, base.id), point(store, options, None)


def _held_since(before: Point, now: Point) -> set[str]:
    """The claims that the change itself writes or confirms."""
    events = (now[position].event for position in now.keys() - before.keys())
    return {event.claim for event in events if isinstance(event, Recorded | Confirmed)}


def _applying(state: State, changes: Sequence[FileChange]) -> list[Claim]:
    """Dead ends first, and within each kind the narrowest scope first."""
    paths = _paths(changes)
    closeness = {}
    for claim in state.near_files(paths):
        if claim.kind not in _KINDS_THAT_APPLY:
            continue
        is_imported = state.source_of(claim.id) is not None
        if (found := next(_closeness(claim, paths, is_imported=is_imported), None)) is not None:
            closeness[claim] = found
    ranked = sorted(closeness, key=lambda claim: (_KINDS_THAT_APPLY.index(claim.kind), -closeness[claim]))
    return _with_long_documents_last(state, ranked)


def _with_long_documents_last(state: State, ranked: Sequence[Claim]) -> list[Claim]:
    """The first few claims of each imported document keep their rank, and its others follow all the rest."""
    first, last = [], []
    taken: Counter[str] = Counter()
    for claim in ranked:
        source = state.source_of(claim.id)
        document = origins.parse(source).key if source else claim.id
        taken[document] += 1
        if taken[document] <= _FIRST_OF_A_DOCUMENT:
            first.append(claim)
        else:
            last.append(claim)
    return [*first, *last]


def _closeness(claim: Claim, paths: dict[str, None], *, is_imported: bool) -> Iterator[int]:
    """Citing a file is closer than any scope. An imported claim only cites where it was written down."""
    if not is_imported and any(target_of(item.ref) in paths for item in claim.evidence):
        yield 1000
    if claim.applies_to:
        starts = tuple(scope.roots(claim.applies_to))
        for path in paths:
            if path.startswith(starts) and scope.matches(claim.applies_to, path):
                yield scope.narrowness(claim.applies_to, path)


def _paths(changes: Sequence[FileChange]) -> dict[str, None]:
    """In order, with the old names of renamed files."""
    return dict.fromkeys(path for change in changes for path in (change.path, change.old_path) if path)


def _by_place(finding: Finding) -> tuple[tuple[str, str, int, str], Finding]:
    """A claim's rule of the base and its rule of today may both find one line."""
    return (finding.check.claim, finding.file, finding.line, finding.kind), finding


def _scrubbed(finding: Finding, scrub: Scrub) -> Finding:
    return finding._replace(said=scrub(finding.said))


def _with_scrubbed_reasons(claim: Claim, scrub: Scrub) -> Claim:
    """They name files of the change, as does evidence that has moved."""
    evidence = tuple(replace(item, ref=scrub(item.ref)) for item in claim.evidence)
    return replace(claim, evidence=evidence, stale_reasons=tuple(map(scrub, claim.stale_reasons)))


def _entry(finding: Finding) -> Json:
    return {
        "claim": finding.check.claim,
        "file": finding.file,
        "line": finding.line,
        "active": finding.check.active,
        "kind": finding.kind,
        "text": finding.said,
    }
