"""The window: a pure fold of the log and the budget, so that a restart gives the same messages.

It only grows at its end, until a task closes or the budget is passed. Then it is rebuilt, and shrunk to half of its
room, so that the new prefix lasts. The work for one event depends on the budget, and not on the length of the log.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from zeref.context.engine.log import Event
from zeref.model.budgets import tokens
from zeref.raw.index import Handle, Store

FRAME = 64
"""Tokens set aside for the lines that open and close a window."""
ATTACHMENT = 1600
"""Tokens counted for an image or a document."""
PINNED = ("goal", "failure")
_OLD = "older than the budget reaches"
_ZONES = {"memory": 0, "goal": 1, "failure": 2}
_WRAPPING, _CALL_WRAPPING = 14, 70  # Tokens of JSON around one text, and one call, in the wordiest format.


@dataclass(eq=False)
class Entry:
    step: int
    index: int
    event: Event
    task: int
    """The innermost task that was open when it came."""
    live: bool = True
    """Whether it is still a message of its own. A rebuild turns every entry into text that the user's side quotes."""
    form: str = "whole"
    reason: str = "it fits"
    text: str = ""
    cost: int = 0
    superseded_by: int = 0

    def quoted(self) -> str:
        if self.event.kind not in ("tool", "assistant"):
            return self.text
        tag = "tool_result" if self.event.kind == "tool" else "your_reply"
        inside = f"{self.event.call}\n{self.text}".strip("\n").replace(f"</{tag}", f"<\\/{tag}")
        return f"<{tag}>{inside}</{tag}>"


class Window:
    def __init__(self, store: Store, budget: int, lane: int) -> None:
        self._store, self.budget, self.lane = store, budget, lane
        self.entries: list[Entry] = []
        self.dropped: dict[tuple[int, int], str] = {}
        self.left_out = 0
        """How many events had been dropped at the last rebuild."""
        self.tasks: dict[int, Event] = {}
        """The open ones, outermost first."""
        self.turns: list[str] = []
        self.said: set[str] = set()
        """What the user has said since the goal, by reference."""
        self.step = self.logged = 0
        self.cost = FRAME

    @property
    def stamp(self) -> str:
        return f"{self.budget}/{self.step}"

    def apply(self, step: int, events: list[Event]) -> None:
        first = events[0]
        live, self.step = first.after in (None, self.stamp), step
        if first.kind in ("rewind", "trim"):
            self.turns, kept = [], PINNED if first.kind == "trim" else ()
            gone = [entry for entry in self.entries if entry.event.turn and entry.event.kind not in kept]
            self._drop(gone, "the caller's history was rewritten")
            self._rebuild()
            return
        if first.closes:
            self._close(first.closes)
        task = max((n for n, opened in self.tasks.items() if not opened.agent), default=0)
        for index, event in enumerate(events):
            self._add(Entry(step, index, event, task, live))
        if first.kind == "task" and step != self.lane:
            self.tasks[step] = first
        if first.kind == "goal":
            self.said = set()
        elif first.kind == "user":
            self.said.add(first.ref)
        if first.turn:
            self.turns.append(first.turn)
        if first.closes or self.cost > self.budget:
            self._rebuild()

    def _add(self, entry: Entry) -> None:
        event = entry.event
        for older in self.entries:
            same = event.resource and event.resource == older.event.resource
            if same or (event.writes and event.path and older.event.reproducible and event.path == older.event.path):
                older.superseded_by = entry.step
        self.entries.append(entry)
        self.logged += event.size + tokens(json.dumps(event.arguments, ensure_ascii=False))
        if (event.kind in ("tool", "memory") and event.size > self.budget // 4) or not self._store.holds(event.ref):
            self._set(entry, "extract", "bulky")
        else:
            self._set(entry, "whole", "never evicted" if event.kind in PINNED else entry.reason)

    def _close(self, task: int) -> None:
        if not (opened := self.tasks.pop(task, None)):
            return
        inner = [n for n in self.tasks if n > task and not opened.agent]
        for n in inner:
            del self.tasks[n]
        inside = [entry for entry in self.entries if entry.task in (task, *inner) or entry.step == task]
        kept = (*PINNED, "user")  # What the user said during a task may well hold after it.
        self._drop([entry for entry in inside if entry.event.kind not in kept], "inside a closed task")

    def _rebuild(self) -> None:
        for entry in [entry for entry in self.entries if entry.superseded_by]:
            self._drop([entry], f"superseded by step {entry.superseded_by}")
        for entry in [entry for entry in self.entries if entry.live]:
            entry.live = False
            self._price(entry)
        self.entries.sort(key=lambda entry: _ZONES.get(entry.event.kind, len(_ZONES)))
        loose = [entry for entry in self.entries if entry.event.kind not in PINNED]
        asked = max((entry.step for entry in loose if entry.event.kind == "user"), default=0)
        current = {self.step, asked, self.lane, *self.tasks}
        needed = [entry for entry in loose if entry.step in current or entry.event.kind == "memory"]
        older = [entry for entry in loose if entry not in needed]
        floor = self.cost - sum(entry.cost for entry in older)
        self._shrink(older, (self.budget + min(floor, self.budget)) // 2)
        self._shrink(sorted(needed, key=lambda entry: entry.step == asked), self.budget)
        self.left_out = len(self.dropped)

    def _shrink(self, entries: list[Entry], target: int) -> None:
        """Ask each question of the oldest entries first, until the window is small enough."""

        def each(fits: Callable[[Entry], bool]) -> Iterable[Entry]:
            return (entry for entry in entries if self.cost > target and fits(entry))

        for entry in each(lambda entry: entry.event.reproducible and entry.step != self.step and entry.cost > 64):
            self._set(entry, "handle", "reproducible")
        for entry in each(lambda entry: entry.form == "whole" and _gain(entry.event) > 0):
            self._set(entry, "extract", "bulky")
        for entry in each(lambda entry: entry.event.kind == "tool" and entry.form == "extract"):
            self._set(entry, "handle", _OLD)
        for entry in sorted(entries, key=lambda entry: entry.event.kind not in ("tool", "assistant")):
            if self.cost > target:
                self._drop([entry], _OLD)

    def _set(self, entry: Entry, form: str, reason: str) -> None:
        event = entry.event
        if form == "whole":
            text = self._store.read(Handle(event.ref))
            entry.text = text if text.strip() else "(empty)"
        else:
            most = self.budget // 4  # Expanded whole, a larger text would only come back as this extract.
            parts = f"; read it in parts, such as {Handle(event.ref, 0, most * 4)}"
            entry.text = f"({event.size:,} tokens, kept as {Handle(event.ref)}{parts * (event.size > most)})"
            entry.text += f"\n{event.extract}" if form == "extract" else ""
        entry.form, entry.reason = form, reason
        self._price(entry)

    def _price(self, entry: Entry) -> None:
        event, cost = entry.event, _WRAPPING + _written(entry.quoted())
        if entry.live and event.kind == "tool":
            cost += _CALL_WRAPPING + _written(json.dumps(event.arguments, ensure_ascii=False))
        cost += event.native * entry.live + ATTACHMENT * event.attachments * (entry.form == "whole")
        self.cost, entry.cost = self.cost - entry.cost + cost, cost

    def _drop(self, entries: list[Entry], reason: str) -> None:
        for entry in entries:
            self.entries.remove(entry)
            self.cost -= entry.cost
            self.dropped[entry.step, entry.index] = reason


def _gain(event: Event) -> int:
    return event.size + ATTACHMENT * event.attachments - tokens(event.extract) - 16


def _written(text: str) -> int:
    return tokens(json.dumps(text, ensure_ascii=False))
