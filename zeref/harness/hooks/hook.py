"""The reply to one event: a denial, context, a reminder or nothing. Each step imports only what it needs."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from zeref.harness.connect import catalog
from zeref.harness.hooks import failures, stamps
from zeref.harness.hooks.payload import Event, understand
from zeref.harness.hooks.session_state import NEAR, Marks, waiting_mark
from zeref.harness.hooks.summary import Summary, load_summary, summary_of
from zeref.harness.hooks.turn import Turn
from zeref.model.errors import BusyError
from zeref.project.locate import Place, personal_place
from zeref.project.trust import load_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from zeref.harness.hooks.shell_writes import Effects
    from zeref.model.claims import Json
    from zeref.sync.session import Session

    T = TypeVar("T")


_MOST_FILES = 20
_SECONDS_OF_A_CALL = 1
_EDIT_KEYS = ("new_string", "content", "patch", "old_string")
_OWED_WARNING = "warn:"
_TRANSCRIPT_BYTES = 8_000_000
_REMINDER = (
    "Files changed in this session, but the project's memory has no progress claim from it. If the work has reached "
    'a point worth recording, call the remember tool with kind "progress", or run `zeref remember --kind progress` '
    "with what works and what is next. Then finish. This is the only reminder."
)


class Hook:
    def __init__(self, place: Place, adapter: Json, payload: Json) -> None:
        self.place, self.harness, self.hooks = place, adapter["name"], adapter.get("hooks", {})
        self.loads = adapter.get("loads", {})
        self.event = event = understand(payload, self.hooks)
        self.allowed = load_settings(place).get("allow", ())
        # By harness too: another one may run this hook as well as its own, and drop a reply of this shape.
        self.work = Marks(place, self.harness, event.session)
        self.seen = Marks(place, self.harness, event.session, event.agent)
        self.began = self.work.last("began:")
        self.turn = Turn(self.work)
        self.missed_an_answer = False

    def reply(self) -> str:
        event = self.event
        if event.moment == "before" and (reason := self._denial()) and "deny" in self.hooks:
            return self._shaped("deny", reason)
        if event.moment == "stop":
            return "" if event.interrupted else self._at_stop()
        if event.moment:
            self._follow_the_turn()
        if event.moment and not self.began:
            from zeref.model.times import now

            self.work.claim([f"began:{now()}"])
        if event.moment == "compact" or (event.moment == "start" and event.source != "resume") or self._compacted():
            self.seen.clear()
            self.seen.claim(["emptied"])
        if event.moment == "start":
            failures.forget(self.place)
        if event.moment in ("after", "failed"):
            self._note_work()
        is_heard = event.moment in self.hooks.get("heard", ()) and "context" in self.hooks
        return self._context() if is_heard and not os.environ.get("ZEREF_QUIET") else ""

    def _follow_the_turn(self) -> None:
        event, turn = self.event, self.turn
        if not turn.began and event.moment in ("after", "failed"):
            turn.begin(_SECONDS_OF_A_CALL)
        elif not turn.began or (event.moment in ("start", "prompt") and not turn.has_acted):
            turn.begin()
        elif event.moment == "before" and event.role in ("edit", "shell"):
            turn.keep_as_found(self.place.root_text, self._names(self._written())[:_MOST_FILES])

    def _written(self) -> list[str]:
        return self.event.paths if self.event.role == "edit" else self.effects.written + self.effects.removed

    def _compacted(self) -> bool:
        """For a harness with no event for it: whether the transcript has gained its sign. None of the text is kept."""
        sign, (before, _, moment) = self.hooks.get("compaction"), self.work.last("transcript:").partition(":")
        if not sign or not os.path.isfile(self.event.transcript):
            return False
        with suppress(OSError, ValueError), open(self.event.transcript, "rb") as file:
            self.work.claim([f"transcript:{(size := file.seek(0, os.SEEK_END))}:{self.event.moment}"])
            file.seek(max(int(before or size), size - _TRANSCRIPT_BYTES))
            return sign.encode() in file.read() and "start" not in (moment, self.event.moment)  # Resuming rewrites too.
        return False

    def _context(self) -> str:
        event, seen = self.event, self.seen
        # Where a start or a compaction cannot be answered, the next event that is heard stands in for it.
        is_due = event.moment == "start" or "emptied" in seen or "start" not in self.hooks["heard"]
        wants_hot = is_due and (bool(seen.claim(["hot"])) or event.moment == "start")
        paths = event.paths or self.effects.named + self.effects.written if event.role else []
        names = self._names(paths)[:_MOST_FILES]
        warnings = self._warnings()
        if not (wants_hot or event.prompt.strip() or self._may_have_news(names)):
            return self._shaped("context", "\n".join(warnings)) if warnings else ""
        from zeref.harness.hooks import context
        from zeref.harness.hooks.loaded import Loaded

        loaded = Loaded(self.place, self.loads, names if self._opens_files() else [])
        lines = (
            (self._glance(lambda session: context.hot(session, loaded)) or context.committed_hot(self.place))
            if wants_hot
            else []
        )
        lines = [*warnings, *lines]
        if wants_hot:
            context.fitted(lines, seen)  # What it shows is not told again below.
        has_a_past = self._has_a_past()

        def tell(session: Session) -> None:
            if event.moment == "prompt":
                lines.extend(context.about_prompt(session, event.prompt, seen, loaded))
            elif names:
                lines.extend(context.about_files(session, names, _edit(event), seen, loaded))
            if has_a_past:
                from zeref.harness.hooks.past import Teller

                lines.extend(Teller(event, names, seen, lines, opens_session=wants_hot).tell(session))

        if event.moment == "prompt" or names or has_a_past:
            self._glance(tell)
        if lines:
            return self._shaped("context", context.fitted(lines, seen))
        if names and not self.missed_an_answer and (mark := self._settled_mark(names)):
            seen.claim([mark])
        return ""

    def _has_a_past(self) -> bool:
        """Asking the index would import it."""
        return os.path.exists(self.place.past_index_text)

    def _opens_files(self) -> bool:
        """A harness loads a folder's instructions when its own tools open a file there. A shell command does not."""
        return self.event.role != "shell" and "content" not in self.event.arguments

    def _may_have_news(self, names: list[str]) -> bool:
        """Whether the state must be asked about some files."""
        if not names:
            return False
        if (mark := self._settled_mark(names)) and mark in self.seen:
            return False
        if not self.began or self._has_a_past() or os.path.isdir(personal_place().folder_text):
            return True
        return any(self.summary.may_concern(self.place, name) for name in names)

    def _settled_mark(self, names: list[str]) -> str | None:
        """Says that there is nothing more to tell about some files. It is made of all that could change that."""
        if not (self.memory_stamp and self.sources_stamp):
            return None
        files = [(name, os.path.lexists(os.path.join(self.place.root_text, name))) for name in names]
        edit = _edit(self.event) if any(waiting_mark(name) in self.seen for name in names) else ""
        call = (files, self._opens_files(), edit, self.seen.last(NEAR))
        return "settled:" + stamps.digest(self.memory_stamp, self.sources_stamp, call)

    @cached_property
    def memory_stamp(self) -> str | None:
        return stamps.of_memory(self.place, include_local="local" in self.allowed)

    @cached_property
    def sources_stamp(self) -> str | None:
        return stamps.of_other_sources(self.place)

    @cached_property
    def effects(self) -> Effects:
        from zeref.harness.hooks.shell_writes import Effects

        return Effects(self.event.command, self.event.cwd, self.place.root_text)

    def _denial(self) -> str | None:
        from zeref.harness.hooks import deny

        if self.event.role == "shell":
            return deny.of_effects(self.place, self.effects) or self._broken_rule()
        if self.event.role == "edit":
            return deny.of_writes(self.place, self.event.paths) or self._broken_rule()
        return None

    @cached_property
    def summary(self) -> Summary:
        def ask_the_state() -> Summary | None:
            return self._glance(lambda session: summary_of(session.state))

        return load_summary(self.place, self.memory_stamp, ask_the_state)

    def _broken_rule(self) -> str | None:
        """A proposed rule is noted, and its warning given at the next event that the model hears."""
        effects = self.effects if self.event.role == "shell" else None
        if not self.summary.checks or (effects and not self.summary.may_forbid(effects)):
            return None
        from zeref.harness.hooks import enforcement

        findings = enforcement.judge(self.summary.checks, self.event, effects, self._names, self.place.folder_name)
        if reason := enforcement.denial(findings):
            return reason
        self.seen.claim(f"{_OWED_WARNING}{finding.check.claim}" for finding in findings)
        return None

    def _warnings(self) -> list[str]:
        owed = [mark.removeprefix(_OWED_WARNING) for mark in self.seen.owners if mark.startswith(_OWED_WARNING)]
        due = {mark.partition(":")[2] for mark in self.seen.claim(f"warned:{claim_id}" for claim_id in owed)}
        if not due:
            return []
        from zeref.harness.hooks import enforcement

        return enforcement.warnings(self.summary.checks, due)

    def _at_stop(self) -> str:
        is_heard = "remind" in self.hooks and not self.event.repeated
        parts = [self._own_review(), _REMINDER if self._owes_progress() else ""] if is_heard else []
        self.turn.begin()
        return self._shaped("remind", "\n\n".join(filter(None, parts))) if any(parts) else ""

    def _own_review(self) -> str:
        if not self.turn.has_acted or "reviewed" in self.work:
            return ""
        from zeref.harness.hooks import own_change

        told = self._glance(lambda session: own_change.told(session, self.turn))
        return told if told and self.work.claim(["reviewed"]) else ""

    def _note_work(self) -> None:
        event = self.event
        if event.role in ("edit", "shell"):
            self.turn.note_an_action(may_delete=event.role == "shell" or not all(map(os.path.exists, event.paths)))
        if "changed" not in self.work and event.error is None and event.role in ("edit", "shell"):
            names = self._names(self._written())
            if any(not name.startswith(f"{self.place.folder_name}/") for name in names):
                self.work.claim(["changed"])
        if event.role == "shell" and ("metadata" in self.allowed or "content" in self.allowed):
            from zeref.harness.activity.capture import capture

            capture(self.place, self.harness, event, self.effects, with_content="content" in self.allowed)

    def _owes_progress(self) -> bool:
        if "changed" not in self.work or "reminded" in self.work:
            return False
        newest = self._glance(lambda session: session.store.everything.newest(["progress"], 1)) or []
        recorded = any(claim.at >= self.began and claim.id not in self.work for claim in newest)
        return not recorded and bool(self.work.claim(["reminded"]))

    def _glance(self, work: Callable[[Session], T]) -> T | None:
        """None if the state cannot answer at once."""

        def noting_progress(session: Session) -> T:
            if not self.began:  # The progress claim that a session finds may be of the very second that it starts in.
                self.work.claim(claim.id for claim in session.store.everything.newest(["progress"], 1))
            return work(session)

        try:
            from zeref.project.options import Options
            from zeref.sync import glances

            options = Options(self.place, "local" in self.allowed)
            with suppress(BusyError):
                return glances.glance(options, noting_progress)
            glances.require_readable_state(options)
        except Exception as error:
            failures.record(self.place, self.harness, error)
        self.missed_an_answer = True
        return None

    def _names(self, paths: list[str]) -> list[str]:
        """The project's own names for those of some paths that lie in it."""
        root = os.path.join(self.place.root_text, "")
        spellings = (one for path in paths for one in (os.path.abspath(path), os.path.realpath(path)))
        return list(dict.fromkeys(one[len(root) :].replace(os.sep, "/") for one in spellings if one.startswith(root)))

    def _shaped(self, kind: str, text: str) -> str:
        reply = catalog.fill(self.hooks[kind], event=self.event.name, text=text)
        return reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)


def _edit(event: Event) -> str:
    """All that a call writes or replaces."""
    listed = event.arguments.get("edits")
    parts = [event.arguments, *(listed if isinstance(listed, list) else ())]
    texts = (part.get(key) for part in parts if isinstance(part, dict) for key in _EDIT_KEYS)
    return "\n".join([event.command, *(text for text in texts if isinstance(text, str))])
