"""`CONFLICTS.md`: the queue on which a person rules by ticking a box."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from zeref.model.claims import KEEPS
from zeref.store.queries import State
from zeref.views.render.lines import counted, describe, escape, sealed
from zeref.views.render.pages import Item, Page, Section

if TYPE_CHECKING:
    from zeref.model.conflicts import Conflict
    from zeref.model.events import Ruled

PATH = "CONFLICTS.md"
MOST = 500
_PREFACE = sealed("For a person: tick one box of an entry and save. The next `zeref` command applies it.")


class Ballot(NamedTuple):
    """What a person has marked on one entry."""

    keeps: frozenset[str] = frozenset()
    reason: str = ""


class Past(NamedTuple):
    """What has happened to a conflict since it was raised."""

    rulings: list["Ruled"]
    restatements: int
    """How often its stored side has been replaced."""

    @property
    def round(self) -> int:
        """Tells the boxes of a conflict that is open again, or has a new side, from those that were ticked before."""
        return len(self.rulings) + self.restatements


def page(state: State, ballots: Mapping[str, Ballot]) -> Page:
    """`ballots` that decided nothing stay in place."""
    conflicts = state.conflicts(MOST)
    more = state.count_conflicts() - len(conflicts)
    footer = sealed(f"{counted(more, 'newer conflict')} left out: see `zeref conflicts`.") if more else ""
    entries = [_entry(state, conflict, ballots.get(conflict.id, Ballot())) for conflict in conflicts]
    return Page("Conflicts", entries, _PREFACE if conflicts else sealed("No open conflicts."), footer)


def past(state: State, conflict_id: str) -> Past:
    from zeref.model.events import ConflictOpened, OfConflict, Ruled

    conflict = state.conflict_row(conflict_id)
    events = state.events.of(conflict.incoming) if conflict else []
    own = [event for event in events if isinstance(event, OfConflict) and event.conflict == conflict_id]
    sides = {tuple(event.stored) for event in own if isinstance(event, ConflictOpened)}
    return Past([event for event in own if isinstance(event, Ruled)], max(len(sides) - 1, 0))


def _entry(state: State, conflict: "Conflict", ballot: Ballot) -> Section:
    reason = escape(conflict.reason)
    sides = [*(("Stored", side) for side in conflict.stored), ("Incoming", conflict.incoming)]
    tag = f"{conflict.id}/{earlier}" if (earlier := past(state, conflict.id).round) else conflict.id
    lines = [
        *(sealed(f"- {label} `{side.id}`: {describe(side)}") for label, side in sides),
        "",
        sealed(reason if reason[0].isalpha() else f"Clash: {reason}"),
        "",
        *(f"- [{'x' if keep in ballot.keeps else ' '}] keep {keep} <!-- {tag} -->" for keep in KEEPS),
    ]
    footer = f"Reason for {conflict.id}: {escape(ballot.reason)}".rstrip()
    return Section(f"Conflict {conflict.id}", [Item(line) for line in lines], footer)
