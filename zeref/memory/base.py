"""What the classes of the facade share: opening a memory, and running one read or one write on it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from zeref.model.claims import Claim, veiled
from zeref.model.errors import InputError, RefusedError, UnknownIdError
from zeref.project import links
from zeref.project.locate import locate
from zeref.project.options import Notify, Options
from zeref.project.trust import load_settings
from zeref.sync import access
from zeref.sync.linked import OtherMemories
from zeref.sync.session import Session

if TYPE_CHECKING:
    from zeref.model.results import WriteResult
    from zeref.write.writer import Writer

T = TypeVar("T")


def open_options(path: str | os.PathLike[str] | None, *, include_local: bool, notify: Notify) -> Options:
    """Find the memory. The user's own settings may allow local claims without the flag."""
    place = locate(path)
    return Options(place, include_local or "local" in load_settings(place).get("allow", ()), notify)


class Facade:
    def __init__(self, options: Options) -> None:
        self._options = options

    def _read(self, work: Callable[[Session], T]) -> T:
        return access.read(self._options, work)

    def _due_for_import(self, session: Session) -> list[str]:
        """The first few files that an import would take something from. The readers load only if one has been."""
        if not session.state.has_imported():
            return []
        from zeref.importer.due import due_files

        return list(map(session.scanner.mask, due_files(session.place, session.store.everything, session.guards)))

    def _write(self, work: Callable[["Writer"], T]) -> T:
        def write(session: Session) -> T:
            with session.writing() as writer:
                return work(writer)

        return self._write_in_session(write)

    def _change(self, work: Callable[["Writer"], Sequence[str]]) -> list[Claim]:
        """One write, whose `work` returns the ids of the claims that it has changed. Returns those claims."""

        def change(session: Session) -> list[Claim]:
            with session.writing() as writer:
                ids = work(writer)
            claims = map(session.store.everything.find, ids)
            shown = [veiled(claim, include_local=self._options.include_local) for claim in claims]
            return [session.staleness.check(claim) for claim in shown]

        return self._write_in_session(change)

    def _guarded(self, work: Callable[["Writer"], "WriteResult"]) -> "WriteResult":
        """One write that puts one claim through the guards."""
        from zeref.write.replies import as_saved

        def write(session: Session) -> "WriteResult":
            with session.writing() as writer:
                result = work(writer)
            result = as_saved(session.store.everything, result)
            return replace(result, claim=result.claim and session.staleness.check(result.claim))

        return self._write_in_session(write)

    def _read_by_id(self, work: Callable[[Session], T]) -> T:
        """An id that this memory does not know is looked for in the other memories."""
        try:
            return self._read(work)
        except UnknownIdError as unknown:
            if origin := self._origin_of(unknown.prefix):
                return OtherMemories(self._options).read(origin, links.others(self._options.place)[origin], work)
            raise

    def _write_in_session(self, work: Callable[[Session], T]) -> T:
        try:
            return access.write(self._options, work)
        except UnknownIdError as unknown:
            origin = self._origin_of(unknown.prefix)
            if origin is None:
                raise
        remedy = (
            "Add --personal, if the command takes it."
            if origin == links.PERSONAL
            else "Change it in its own project: `zeref link` lists it."
        )
        raise RefusedError(f"That claim is from `{origin}`, and cannot be changed from here.", remedy)

    def _origin_of(self, prefix: str) -> str | None:
        def origin(other: Session) -> str | None:
            try:
                return other.state.find(prefix).origin
            except InputError:
                return None

        return next(filter(None, OtherMemories(self._options).read_each(origin)), None)
