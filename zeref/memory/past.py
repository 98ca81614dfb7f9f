"""Learning from commits and conversations, and asking why."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from zeref.memory.base import Facade
from zeref.model.claims import Json
from zeref.model.errors import InputError, PersonRequiredError
from zeref.past import changes, index, search
from zeref.past.passages import AMENDMENT, COMMIT, CONVERSATION, Found
from zeref.project.locate import Place
from zeref.sync import past
from zeref.sync.past import Past
from zeref.sync.session import Session

if TYPE_CHECKING:
    from zeref.reports.why import Explanation

T = TypeVar("T")
WHY_TOKENS = 2000
_LEAST_PROMISE = 2.5


class Learnt(NamedTuple):
    commits: int
    conversations: int
    """How many were read in this run."""
    skipped: int
    """How many records of those conversations were of an unknown type or shape."""
    unreadable: list[str]
    passages: Json
    """How many the index holds, from `commits` and from `conversations`."""
    transcripts_allowed: bool


class Learning(Facade):
    def learn(self, paths: Sequence[str] = ()) -> Learnt:
        """Read what is new. `paths` are transcripts, or folders of them, beside those that the harnesses keep."""
        if missing := [path for path in paths if not (os.path.isfile(path) or os.path.isdir(path))]:
            raise InputError(f"There is no file or folder {missing[0]}.", "Name a transcript, or a folder of them.")

        def learn(session: Session, opened: Past) -> Learnt:
            if paths and not opened.has_transcripts:
                remedy = "A person allows it with `zeref trust --allow transcripts`."
                raise PersonRequiredError("Reading conversations is not allowed here.", remedy)
            if paths:
                opened.add_paths([os.path.abspath(path) for path in paths])
            learner = opened.catch_up()
            read = learner.counts if learner else {}
            count = opened.index.count_starting
            return Learnt(
                commits=read.get("commits", 0),
                conversations=read.get("conversations", 0),
                skipped=read.get("records", 0),
                unreadable=learner.unreadable if learner else [],
                passages={"commits": count(COMMIT), "conversations": count(CONVERSATION)},
                transcripts_allowed=opened.has_transcripts,
            )

        return self._with_past(learn)

    def catch_up(self) -> None:
        """Does nothing until `learn` has been run."""
        if self._has_learnt():
            self.learn()

    def suggest(self, limit: int) -> list[Found]:
        """The most promising passages that no claim cites, and that were not offered before."""

        def suggest(session: Session, opened: Past) -> list[Found]:
            opened.catch_up()
            waiting = (one for one in opened.index.unoffered(_LEAST_PROMISE) if not opened.is_cited(one))
            offered: dict[str, Found] = {}
            for passage in waiting:
                # What was reverted or amended since would make a claim that no longer holds.
                latest = search.with_what_followed(opened.index, passage)[0].passage
                if not (latest.is_commit or latest.kind == AMENDMENT):
                    latest = passage
                if not (opened.is_cited(latest) or opened.index.was_offered(latest.ref)):
                    offered[latest.ref] = Found(latest)
                if len(offered) == limit:
                    break
            with opened.index.changing():
                opened.index.mark_offered(offered)
            return list(offered.values())

        return self._with_past(suggest)

    def why(self, subject: str, max_tokens: int = WHY_TOKENS) -> "Explanation":
        """`subject` is FILE, FILE:LINES, FILE#Symbol or a question."""
        from zeref.reports.why import explain

        def explain_with_past(session: Session, opened: Past) -> "Explanation":
            opened.catch_up()
            return explain(session, opened, subject, max_tokens)

        if self._has_learnt():
            return self._with_past(explain_with_past)
        return self._read(lambda session: explain(session, None, subject, max_tokens))

    def _has_learnt(self) -> bool:
        return index.exists(self._options.place)

    def _with_past(self, work: Callable[[Session, Past], T]) -> T:
        def attempt(session: Session) -> T:
            with past.opened(session) as opened:
                return work(session, opened)

        try:
            return self._read(attempt)
        except index.DamagedError:
            return self._read(attempt)


def erase_conversations(place: Place) -> None:
    """It needs no other part of the memory, so that it works whatever state that is in."""
    if index.exists(place):
        try:
            with closing(index.connect(place, past.PATIENCE)) as connected:
                changes.erase_conversations(connected)
        except sqlite3.Error:
            index.discard(place)
