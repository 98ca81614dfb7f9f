"""What matters most, within a budget: the choice behind `hot.md` and every handoff."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from zeref.model.claims import BINDING, KINDS, Claim
from zeref.store.queries import State
from zeref.views.render import briefing

_SHORTEST_LINE = 40
_READ_PER_LINE = 10  # A reader may know most of the claims already.
_BRANCHES = 3
_GRAVEST_FIRST = ("critical", "high", "medium", None, "low")


class Digest(NamedTuple):
    lines: Mapping[str, Sequence[tuple[str, str]]]
    """By group: the id and the line of each thing that fitted."""

    def count(self, *groups: str) -> int:
        return sum(len(self.lines.get(group, ())) for group in groups)


def candidates(
    state: State,
    kinds: Sequence[str],
    privacies: Sequence[str],
    room: int,
    branch: str | None,
    *,
    only_project_wide: bool = False,
) -> dict[str, Iterator[Claim]]:
    """Progress, pinned claims, and then each kind, best first. Nothing is read until it is asked for."""
    most = max(room // _SHORTEST_LINE, 1)

    def progress() -> Iterator[Claim]:
        own = state.progress_on(branch, privacies)[:1] if branch else []
        newest: dict[str | None, Claim] = {}
        for claim in own or state.newest(["progress"], 1 if branch else _BRANCHES, privacies):
            newest.setdefault(claim.branch, claim)
        yield from newest.values()

    def pinned() -> Iterator[Claim]:
        yield from state.newest_pinned(most, privacies)

    def of_kind(kind: str) -> Iterator[Claim]:
        if kind == "risk":
            for severity in _GRAVEST_FIRST:
                yield from state.newest_risks(severity, most, privacies)
            return
        if kind in BINDING:
            yield from briefing.project_wide(state, kind, privacies, most * _READ_PER_LINE)
        if kind not in BINDING or not only_project_wide:
            yield from state.newest([kind], most, privacies)

    return {"progress": progress(), "pinned": pinned()} | {kind: of_kind(kind) for kind in kinds}


def choose(
    first: Mapping[str, Iterator[tuple[str, str]]],
    shared: Mapping[str, Iterator[tuple[str, str]]],
    room: int,
    heading_bytes: Callable[[str], int],
    last: Mapping[str, Iterator[tuple[str, str]]] = {},
) -> Digest:
    """Fill `room` bytes with whole lines: the `first` groups, a line from each `shared` group in turn, then the `last`.

    A line that does not fit is passed over for the next, a few times, so that one long claim cannot empty a group.
    """
    chosen: dict[str, list[tuple[str, str]]] = {group: [] for group in (*first, *shared, *last)}
    taken: set[str] = set()
    misses = dict.fromkeys(chosen, 0)

    def take(group: str, source: Iterator[tuple[str, str]]) -> bool:
        nonlocal room
        entry = next((entry for entry in source if entry[0] not in taken), None)
        if entry is None:
            return False
        size = len(entry[1].encode()) + 1 + (0 if chosen[group] else heading_bytes(group))
        if size <= room:
            chosen[group].append(entry)
            taken.add(entry[0])
            room -= size
        else:
            misses[group] += 1
        return misses[group] < 3

    for turns in (*({group: source} for group, source in first.items()), shared, last):
        while turns:
            turns = {group: source for group, source in turns.items() if take(group, source)}
    return Digest({group: lines for group, lines in chosen.items() if lines})


def with_rules_in_order(state: State, chosen: Digest) -> Digest:
    """Rules are chosen for their worth, but read best as their author wrote them."""
    rules = dict(chosen.lines.get("constraint", ()))
    if not rules:
        return chosen
    return Digest({**chosen.lines, "constraint": [(one, rules[one]) for one in state.briefing.in_written_order(rules)]})


def within(lines: Iterator[tuple[str, str]], room: int) -> Iterator[tuple[str, str]]:
    """As many lines as `room` bytes hold, so that a long queue of conflicts leaves space for the rest."""
    for entry in lines:
        if (size := len(entry[1].encode())) <= room:
            room -= size
            yield entry


CLAIM_GROUPS = ("pinned", *KINDS)
