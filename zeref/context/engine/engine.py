"""The context engine: a log of everything, and a window that is built from it for each turn."""

import copy
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from zeref.context.engine import conversation, formats
from zeref.context.engine.extracts import Extractor
from zeref.context.engine.log import Log, digest
from zeref.context.engine.transcript import Turn
from zeref.context.engine.window import FRAME, Window
from zeref.guards.fact import MAX_TEXT, MAX_WHY
from zeref.guards.privacy import for_config
from zeref.memory import Memory
from zeref.model.claims import Json
from zeref.model.errors import InputError, ZerefError
from zeref.model.requests import choice
from zeref.model.results import WriteResult
from zeref.project import config
from zeref.project.locate import Place, is_memory
from zeref.raw.index import Handle, Hit, Store
from zeref.raw.masking import clip, mask


class BudgetError(ZerefError):
    """The goal and the failures alone exceed the budget. They are logged, and a larger budget shows them."""


class Decision(NamedTuple):
    """What became of one event, and why."""

    step: int
    kind: str
    title: str
    form: str
    """`whole`, `extract`, `handle` or `dropped`."""
    reason: str
    handle: str


class ContextEngine:
    """The window of one agent. Credentials are masked on the way in. It may be shared between threads."""

    def __init__(
        self,
        store: Memory | str | os.PathLike[str] | None = None,
        *,
        budget: int = 32_000,
        tenant: str = "",
        session: str | None = None,
    ) -> None:
        """Keep the log in a memory, in a folder, or else only for the engine's life. `budget` is in tokens.

        The same tenant and session resume a log. With no session, a new one starts.
        """
        if type(budget) is not int or budget < FRAME:
            raise InputError("The budget is not usable.", f"Give a whole number of tokens, {FRAME} or more.")
        if not isinstance(store, Memory | str | os.PathLike | None):
            raise InputError("The store is not usable.", "Give a Memory or a folder, and the budget as budget=N.")
        self.session = os.urandom(6).hex() if session is None else session
        self._memory = store if isinstance(store, Memory) else None
        given = store.path if isinstance(store, Memory) else store or tempfile.mkdtemp(prefix="zeref-")
        folder = Path(given).expanduser().resolve()
        settings = config.load(folder) if is_memory(folder) else config.Config()
        self._log = Log(Place(folder), str(tenant), str(self.session), for_config(settings))
        self._release = weakref.finalize(self._log, _release, self._log.store, None if store else folder)
        self._window = Window(self._log.store, budget, 0)
        self._sent = ""
        with self._current() as window:
            self._interrupted = set(window.tasks)
        if self._memory and not window.step:
            self._say("memory", self._memory.read())

    def set_goal(self, goal: str, checks: Sequence[str] = ()) -> None:
        """What to achieve, and how to tell that it is done. It replaces an earlier goal, and is never evicted."""
        listed = [f"- {check}" for check in ([checks] if isinstance(checks, str) else checks or ())]
        lines = [f"Goal: {_required('goal', goal)}", *(["Done when:", *listed] if listed else [])]
        self._say("goal", "\n".join(lines), resource="goal")

    def message(self, role: str, text: str) -> None:
        """Log what the `user` or the `assistant` said."""
        self._say(choice("role", role, ("user", "assistant")), _required("text", text))

    def tool(
        self, name: str, args: object, result: object, *, resource: str | None = None, reproducible: bool | None = None
    ) -> str:
        """Log a call and its result, and return the result's handle. A later call on `resource` supersedes it."""
        fields: Json = {"resource": digest(str(resource))} if resource else {}
        fields |= {} if reproducible is None else {"reproducible": bool(reproducible)}
        with self._current() as window:
            event = self._log.tool(_required("name", name), args, result, **fields)
            self._log.append(window.lane, [event])
        return str(Handle(event.ref))

    def note_failure(self, tried: str, why: str) -> WriteResult | None:
        """A dead end, which is never evicted. With a memory, returns what its guards made of it as a lesson."""
        tried, why = (
            mask(text, self._log.store.scanner) for text in (_required("tried", tried), _required("why", why))
        )
        self._say("failure", f"Did not work: {tried}\nWhy: {why}", resource=digest([tried, why]))
        if not self._memory:
            return None
        text = clip(f"Did not work: {tried}", MAX_TEXT)
        return self._memory.remember(text, kind="lesson", why=clip(why, MAX_WHY), session=str(self.session))

    def task(self, title: str, *, agent: bool = False) -> "Task":
        """Open a task, or take up one of this title that a restart interrupted. An `agent` has its own window."""
        text = mask(f"Task: {_required('title', title)}", self._log.store.scanner)
        with self._current() as window:
            waiting = (n for n, event in window.tasks.items() if n in self._interrupted and event.call == text)
            step = next(waiting, None) or self._say("task", text, call=text, agent=agent)
            self._interrupted.discard(step)
            engine = copy.copy(self) if agent else self
            if agent:
                engine._window, engine._sent = Window(self._log.store, window.budget, step), ""
                with engine._current() as own:
                    engine._interrupted = set(own.tasks)
        return Task(self, engine, step)

    def messages(self, fmt: str = "anthropic") -> Any:
        """This turn's messages: a list for `anthropic`, `openai`, `responses` and `chat`, and a string for `text`."""
        return self._render(choice("fmt", fmt, formats.FORMATS), [])

    def wrap(self, client: conversation.Client) -> conversation.Client:
        """An Anthropic or OpenAI client that logs the messages it is given, and sends the window in their place."""
        return conversation.wrapped(client, self._exchange)

    def register_extractor(self, extractor: Extractor) -> Extractor:
        """`extractor(name, args, result)` gives the extract of a result, or None to pass. The newest is asked first."""
        self._log.extractors.insert(0, extractor)
        return extractor

    def preview(self) -> str:
        """The window as text, under a line with its size."""
        with self._current() as window:
            return f"{window.cost:,} of {window.budget:,} tokens; {window.logged:,} logged.\n\n{self.messages('text')}"

    def explain(self) -> list[Decision]:
        """Why each event was kept, shortened or dropped, oldest first."""
        with self._current() as window:
            fates = {key: ("dropped", reason) for key, reason in window.dropped.items()}
            for entry in window.entries:
                doomed = f"; superseded by step {entry.superseded_by}, so it goes at the next rebuild"
                fates[entry.step, entry.index] = (entry.form, entry.reason + doomed * bool(entry.superseded_by))
            return [
                Decision(step, event.kind, event.call or clip(event.extract, 80), *fate, str(Handle(event.ref)))
                for step, events in self._log.since(0, window.lane)
                for index, event in enumerate(events)
                if (fate := fates.get((step, index)))
            ]

    def search_log(self, pattern: str, limit: int = 10) -> list[Hit]:
        """Lines with this text or regular expression, newest first; failing that, passages with all of its words."""
        if type(limit) is not int or limit < 1:
            raise InputError("The limit is not usable.", "Give a whole number, 1 or more.")
        pattern, store = _required("pattern", pattern), self._log.store
        with self._log.held():
            hits = list(islice(store.grep(pattern, self._log.refs()), limit))
            return hits or store.search(pattern, limit, some=False)

    def expand(self, handle: str) -> str:
        """The text behind a handle of this tenant and session."""
        if not (parsed := Handle.parse(_required("handle", handle))):
            raise InputError("That is not a handle.", "Give one as it was shown, such as [r:0123456789ab].")
        with self._log.held():
            return self._log.store.read(parsed)

    def close(self) -> None:
        """Let go of the log, for sub-agents too. A temporary one is deleted."""
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @contextmanager
    def _current(self) -> Iterator[Window]:
        """The window, with all that this engine or any other has logged, both on entry and on exit."""
        with self._log.held():
            self._catch_up()
            yield self._window
            self._catch_up()

    def _catch_up(self) -> None:
        for step, events in self._log.since(self._window.step, self._window.lane):
            self._window.apply(step, events)

    def _say(self, kind: str, text: str, **fields: Any) -> int:
        with self._current() as window:
            return self._log.append(window.lane, [self._log.text(kind, text, **fields)])

    def _follow(self, turns: list[Turn], sent: str | None) -> Iterator[Window]:
        """Log what is new in a conversation, and yield the window after each step."""
        with self._current() as window:
            for events in conversation.new_steps(self._log, window, turns, sent):
                self._log.append(window.lane, events)
                self._catch_up()
                yield window

    def _exchange(self, turns: list[Turn], fmt: str) -> Any:
        with self._current() as window:
            list(self._follow(turns, self._sent))
            self._sent = window.stamp
            return self._render(fmt, turns)

    def _render(self, fmt: str, turns: list[Turn]) -> Any:
        with self._current() as window:
            if window.cost > window.budget:
                needs = f"The goal and the failures need {window.cost:,} tokens, and the budget is {window.budget:,}."
                raise BudgetError(needs, "Open the session with a larger budget, or set a shorter goal.")
            return copy.deepcopy(formats.render(window, fmt, {turn.digest: turn for turn in turns}))


class Task:
    """A stretch of work, of which only the outcome stays in the window. Failures and the user's words stay too."""

    def __init__(self, parent: ContextEngine, engine: ContextEngine, step: int) -> None:
        self.engine = engine
        """Where the task's work is logged: a sub-agent's own engine, or else the one that opened the task."""
        self._parent, self._step = parent, step

    def done(self, outcome: str) -> None:
        """Close the task, and any that are open inside it."""
        if not self._close(f"Outcome: {_required('outcome', outcome)}"):
            raise InputError("The task is already closed.", "Call `done` once, inside its `with` block.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, trace: object) -> None:
        self._close(f"It was stopped by {error!r}." if error else "It ended without an outcome.")

    def _close(self, ending: str) -> bool:
        with self._parent._current() as window:
            if opened := window.tasks.get(self._step):
                self._parent._say("outcome", f"{opened.call}\n{ending}", closes=self._step)
            return bool(opened)


def _required(name: str, text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"`{name}` is blank, or is not a string.", "Give some text.")
    return text


def _release(store: Store, temporary: Path | None) -> None:
    store.close()
    if temporary:
        shutil.rmtree(temporary, ignore_errors=True)
