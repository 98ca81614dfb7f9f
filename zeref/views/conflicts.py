"""`CONFLICTS.md`: the queue on which a person rules by ticking a box."""

from collections.abc import Mapping
from typing import NamedTuple

from zeref.model.claims import KEEPS, Conflict
from zeref.store.state import State
from zeref.views.lines import counted, describe, escape, note
from zeref.views.pages import Item, Page, Section

PATH = "CONFLICTS.md"
MOST = 500
_PREFACE = note("For a person: tick one box of an entry and save. The next `zeref` command applies it.")


class Ballot(NamedTuple):
    """What a person has marked on one entry."""

    keeps: frozenset[str] = frozenset()
    reason: str = ""


def page(state: State, ballots: Mapping[str, Ballot]) -> Page:
    """`ballots` that decided nothing stay in place."""
    conflicts = state.conflicts(MOST)
    more = state.count_conflicts() - len(conflicts)
    footer = note(f"{counted(more, 'newer conflict')} left out: see `zeref conflicts`.") if more else ""
    entries = [_entry(conflict, ballots.get(conflict.id, Ballot())) for conflict in conflicts]
    return Page("Conflicts", entries, _PREFACE if conflicts else note("No open conflicts."), footer)


def side_lines(conflict: Conflict) -> list[str]:
    labelled = [*(("Stored", side) for side in conflict.stored), ("Incoming", conflict.incoming)]
    return [f"- {label} `{side.id}`: {describe(side)}" for label, side in labelled]


def _entry(conflict: Conflict, ballot: Ballot) -> Section:
    reason = escape(conflict.reason)
    lines = [
        *side_lines(conflict),
        "",
        note(reason if reason[0].isalpha() else f"Clash: {reason}"),
        "",
        *(f"- [{'x' if keep in ballot.keeps else ' '}] keep {keep} <!-- {conflict.id} -->" for keep in KEEPS),
    ]
    footer = f"Reason for {conflict.id}: {escape(ballot.reason)}".rstrip()
    return Section(f"Conflict {conflict.id}", [Item(line) for line in lines], footer)
