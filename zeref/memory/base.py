"""What the classes of the facade share: opening a memory, and running one read or one write on it."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from zeref.model.claims import Claim, veiled
from zeref.project.locate import locate
from zeref.project.options import Notify, Options
from zeref.project.trust import load_settings
from zeref.sync import access
from zeref.sync.session import Session

if TYPE_CHECKING:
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

    def _write(self, work: Callable[["Writer"], T]) -> T:
        def write(session: Session) -> T:
            with session.writing() as writer:
                return work(writer)

        return access.write(self._options, write)

    def _change(self, work: Callable[["Writer"], Sequence[str]]) -> list[Claim]:
        """One write, whose `work` returns the ids of the claims that it has changed. Returns those claims."""

        def change(session: Session) -> list[Claim]:
            with session.writing() as writer:
                ids = work(writer)
            claims = map(session.store.everything.find, ids)
            shown = [veiled(claim, include_local=self._options.include_local) for claim in claims]
            return [session.staleness.check(claim) for claim in shown]

        return access.write(self._options, change)
