"""What a hook tells the model from commits and conversations: whole passages, each once in a session."""

import json
from collections.abc import Iterable, Sequence

from zeref.harness.hooks.context import MAX_CHARACTERS
from zeref.harness.hooks.payload import Event
from zeref.harness.hooks.session_state import NEAR, Marks
from zeref.model.claims import Claim
from zeref.past import choosing, search
from zeref.past.index import Index
from zeref.past.passages import Found, Passage
from zeref.sync import past
from zeref.sync.session import Session
from zeref.views.render.lines import escape
from zeref.views.render.passages import HISTORY_NOT_RULE, item

_PATIENCE = 0.05
_PROMPT_CHARACTERS = 2000
_MOST_FILES = 3


class Teller:
    def __init__(
        self, event: Event, names: Sequence[str], seen: Marks, lines: Sequence[str], *, opens_session: bool
    ) -> None:
        """`names` are the files that the agent opens, and `lines` are what the reply holds already."""
        self._event, self._names = event, names[:_MOST_FILES]
        self._seen, self._lines = seen, lines
        self._opens_session = opens_session

    def tell(self, session: Session) -> list[str]:
        """The lines to add. New commits are read first, and new conversations when a session opens."""
        with past.opened(session, _PATIENCE) as opened:
            opened.catch_up(in_a_hook=True, with_conversations=self._opens_session)
            if self._event.moment == "prompt":
                subject, chosen = "this prompt", self._for_prompt(opened.index)
            else:
                subject, chosen = ", ".join(map(escape, self._names)), self._for_files(opened.index, session)
            groups = opened.as_given(passage for passage in chosen if passage.citation not in self._seen)
            return self._fitting(f"The project's past holds this about {subject}. {HISTORY_NOT_RULE}", groups)

    def _for_prompt(self, index: Index) -> list[Passage]:
        matches = search.by_words(index, self._event.prompt[:_PROMPT_CHARACTERS])
        matches = [match for match in matches if not self._is_from_this_session(match.passage)]
        if near := choosing.near(matches):
            self._seen.claim([NEAR + ",".join(near)])
        return choosing.for_prompt(matches)

    def _for_files(self, index: Index, session: Session) -> list[Passage]:
        near = [citation for citation in self._seen.last(NEAR).split(",") if citation]
        chosen = [one for name in self._names for one in choosing.for_file(index, session.place.root, name, near)]
        return [passage for passage in chosen if not self._is_from_this_session(passage)]

    def _is_from_this_session(self, passage: Passage) -> bool:
        return bool(passage.session) and passage.session == self._event.session

    def _fitting(self, heading: str, groups: Iterable[list[Found | Claim]]) -> list[str]:
        """A passage that has no room now is not marked as seen, so a later hook can give it."""
        room = MAX_CHARACTERS - sum(map(_size, [*self._lines, "", heading]))
        items = []
        for group in groups:
            for one in group:
                mark, text = one.id if isinstance(one, Claim) else one.passage.citation, item(one)
                if _size(text) > room:
                    break  # What follows in the group is an earlier passage, which must not stand alone.
                if text not in self._lines and self._seen.claim([mark]):
                    items.append(text)
                    room -= _size(text)
        return ["", heading, *items] if items else []


def _size(line: str) -> int:
    return len(json.dumps(line, ensure_ascii=False).encode())
