"""The index of passages as one memory sees it: kept current, and held to its privacy settings, claims and purges."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from zeref.model.claims import Claim
from zeref.model.errors import BusyError
from zeref.past import changes, index, search
from zeref.past.index import Index
from zeref.past.passages import Found, Passage
from zeref.project.trust import load_settings
from zeref.store.pending import Task
from zeref.sync.session import Session

if TYPE_CHECKING:
    from zeref.past.learning import Learner
    from zeref.past.purged import Erased

PATIENCE = 60.0
_CITING_CLAIMS = 5


@contextmanager
def opened(session: Session, patience: float = PATIENCE) -> Iterator["Past"]:
    """Makes the index if there is none. One that is damaged is deleted, and the next use makes it again."""
    try:
        with closing(index.connect(session.place, patience)) as connected:
            yield Past(session, connected)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
            raise BusyError("Another Zeref process is still learning.", "Try again when it is done.") from None
        if not index.is_damaged(error):
            raise
        index.discard(session.place)
        raise index.DamagedError("The index of the past was damaged, and is deleted.", "Run `zeref learn`.") from None


def follow_purges(session: Session) -> None:
    """Erase the passages that hold purged words. If the index is busy, whoever next uses it does so first."""
    if index.exists(session.place):
        with suppress(BusyError, index.DamagedError), opened(session) as past:
            past.follow_purges()


class Past:
    def __init__(self, session: Session, connected: Index) -> None:
        self._session = session
        self.index = connected
        self.has_transcripts = "transcripts" in load_settings(session.place).get("allow", ())

    def catch_up(self, *, in_a_hook: bool = False, with_conversations: bool = True) -> "Learner | None":
        """Returns what did the reading, or None if there was nothing new."""
        self._follow_settings()
        if not in_a_hook or self._session.store.pending.has(Task.ERASE_PURGED):  # Asking is too slow for every hook.
            self.follow_purges()
        place = self._session.place
        survey = changes.survey(self.index, place.root) if self.has_transcripts and with_conversations else None
        has_head_moved = changes.has_head_moved(self.index, place.root_text)
        if not (has_head_moved or (survey and survey.has_news)):
            return None
        from zeref.past.learning import IN_A_HOOK, Learner, Pace

        progress = self._session.options.progress
        learner = Learner(self.index, place, self._screen, self._erased, progress, IN_A_HOOK if in_a_hook else Pace())
        if has_head_moved:
            learner.learn_commits()
        if survey and survey.has_news:
            learner.learn_conversations(survey)
        return learner

    def add_paths(self, paths: Sequence[str]) -> None:
        """They are looked at again in each later run."""
        with self.index.changing():
            self.index.set_note(changes.NAMED, json.dumps(sorted({*changes.listed(self.index, changes.NAMED), *paths})))

    def follow_purges(self) -> None:
        stamp = self._session.store.everything.events.purges_stamp()
        if self.index.note(changes.PURGES) != stamp:
            with self.index.changing():
                self.index.remove([one.ref for one in self.index.every_passage() if self._erased.covers(one)])
                self.index.wipe_traces()
                self.index.set_note(changes.PURGES, stamp)

    def is_cited(self, passage: Passage) -> bool:
        """By a claim of any status or privacy."""
        return bool(self._session.store.everything.links.citing_any(passage.spellings(), 1))

    def as_given(self, passages: Iterable[Passage]) -> Iterator[list[Found | Claim]]:
        """For each passage, what a reader gets: with what followed it, and each source as its claims if it has any."""
        groups = [search.with_what_followed(self.index, passage) for passage in passages]
        later = {group[0].passage.ref for group in groups if group[0].is_later}
        quotes: set[str] = set()  # A cherry-pick repeats a message, and SpecStory repeats a conversation.
        for group in groups:
            if len(group) == 1 and group[0].passage.ref in later:
                continue
            quoted = [one for one in group if not self.is_cited(one.passage)]
            if quoted and quoted[0].is_earlier:
                quoted = []  # Alone, it would pass for what still holds.
            elif len(quoted) == 1:
                quoted = [Found(quoted[0].passage)]
            new = [one for one in quoted if one.passage.quote not in quotes]
            quotes.update(one.passage.quote for one in new)
            yield [*new, *(claim for one in group for claim in self._claims_citing(one.passage))]

    def _claims_citing(self, passage: Passage) -> list[Claim]:
        state = self._session.state
        claims = state.numbered(state.links.citing_any(passage.spellings(), _CITING_CLAIMS)).values()
        return [self._session.staleness.check(claim) for claim in claims if claim.status == "current"]

    def _follow_settings(self) -> None:
        """What was masked under other rules is read again, and what is no longer allowed is erased."""
        config = self._session.config
        rules = json.dumps([config.privacy == "exact", dict(config.credentials), dict(config.personal), config.allow])
        if self.index.note(changes.PRIVACY) != rules:
            with self.index.changing():
                self.index.clear()
                self.index.set_note(changes.PRIVACY, rules)
                for key in (changes.HEAD, changes.HEAD_STAMP):
                    self.index.set_note(key, "")
        if not self.has_transcripts and self.index.note(changes.ROOTS):
            changes.erase_conversations(self.index)

    @cached_property
    def _erased(self) -> "Erased":
        from zeref.past.purged import Erased

        return Erased(self._session.store.everything.events.purges())

    def _screen(self, text: str) -> str:
        from zeref.guards.fact import is_aimed_at_a_model

        return "" if is_aimed_at_a_model(text) else self._session.scanner.scrub(text)
