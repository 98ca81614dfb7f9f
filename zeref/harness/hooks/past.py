"""What a hook tells the model from commits and conversations: whole passages, each once in a session."""

import json
from collections.abc import Iterable, Sequence

from zeref.harness.hooks.context import MAX_CHARACTERS
from zeref.harness.hooks.payload import Event
from zeref.harness.hooks.session_state import Marks
from zeref.model.claims import Claim
from zeref.past import choosing, search
from zeref.past.passages import Found, Passage
from zeref.sync import past
from zeref.sync.session import Session
from zeref.views.render.lines import escape
from zeref.views.render.passages import HISTORY_NOT_RULE, item

_PATIENCE = 0.05
_PROMPT_CHARACTERS = 2000
_MOST_FILES = 3
_NEAR = "near:"


def about(session: Session, event: Event, names: Sequence[str], seen: Marks, lines: Sequence[str]) -> list[str]:
    """What to add to the `lines` of a reply. New commits are read first, and at a session's start new conversations."""
    with past.opened(session, _PATIENCE) as opened:
        opened.catch_up(in_a_hook=True, with_conversations=event.moment == "start" or _opens_a_session(lines))
        if event.moment == "prompt":
            matches = search.by_words(opened.index, event.prompt[:_PROMPT_CHARACTERS])
            matches = [match for match in matches if not _is_from(event, match.passage)]
            if near := choosing.near(matches):
                seen.claim([_NEAR + ",".join(near)])
            chosen, subject = choosing.for_prompt(matches), "this prompt"
        else:
            near, files = seen.last(_NEAR).split(",") if seen.last(_NEAR) else [], names[:_MOST_FILES]
            chosen = [one for name in files for one in choosing.for_file(opened.index, session.place.root, name, near)]
            subject = ", ".join(map(escape, files))
        new = [one for one in chosen if one.citation not in seen and not _is_from(event, one)]
        return _fitting(f"The project's past holds this about {subject}. {HISTORY_NOT_RULE}", opened.as_given(new), seen, lines)


def _opens_a_session(lines: Sequence[str]) -> bool:
    """A harness with no event for a start gets the hot page with its first prompt."""
    return bool(lines) and lines[0].startswith("# ")


def _is_from(event: Event, passage: Passage) -> bool:
    return bool(event.session) and passage.session == event.session


def _fitting(heading: str, groups: Iterable[list[Found | Claim]], seen: Marks, lines: Sequence[str]) -> list[str]:
    """A passage that has no room now is not marked as seen, so a later hook can give it."""
    room = MAX_CHARACTERS - sum(map(_size, [*lines, "", heading]))
    items = []
    for group in groups:
        for one in group:
            mark, text = one.id if isinstance(one, Claim) else one.passage.citation, item(one)
            if _size(text) > room:
                break  # What follows in the group is an earlier passage, which must not stand alone.
            if text not in lines and seen.claim([mark]):
                items.append(text)
                room -= _size(text)
    return ["", heading, *items] if items else []


def _size(line: str) -> int:
    return len(json.dumps(line, ensure_ascii=False).encode())
