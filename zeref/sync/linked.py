"""Reading the personal memory and the linked ones. No tracked file of theirs changes, and no link is followed."""

import sqlite3
from collections.abc import Callable
from typing import TypeVar

from zeref.model.errors import BusyError, ZerefError
from zeref.project import links
from zeref.project.locate import Place, is_memory
from zeref.project.options import Options
from zeref.sync.glances import glance
from zeref.sync.session import Session

T = TypeVar("T")


class OtherMemories:
    """With `at_once`, as for a hook, a memory that would keep the caller waiting is passed over."""

    def __init__(self, options: Options, *, at_once: bool = False) -> None:
        self._options = options
        self._at_once = at_once
        self._places = links.others(options.place)

    def __bool__(self) -> bool:
        return bool(self._places)

    def read_each(self, work: Callable[[Session], T], *, only_personal: bool = False) -> list[T]:
        """What `work` gives for each memory that can be read. One that cannot is named, and stops nothing."""
        results = []
        for name, place in self._places.items():
            if only_personal and name != links.PERSONAL:
                continue
            try:
                results.append(self.read(name, place, work))
            except BusyError:
                self._options.notify(f"The memory `{name}` is busy, and was left out.")
            except (ZerefError, OSError, sqlite3.Error) as error:
                self._options.notify(f"The memory `{name}` was left out. {error}")
        return results

    def read(self, name: str, place: Place, work: Callable[[Session], T]) -> T:
        if not is_memory(place.folder):
            remedy = "Delete the folder." if name == links.PERSONAL else f"Link it again, or run `zeref unlink {name}`."
            raise ZerefError(f"There is no memory in {place.folder}.", remedy)

        def unless_local_only(session: Session) -> T:
            if session.config.privacy == "local-only" and name != links.PERSONAL:
                raise ZerefError("Its mode is local-only, so nothing leaves its project.")
            return work(session)

        options = Options(place, notify=lambda message: self._options.notify(f"In `{name}`: {message}"), origin=name)
        if self._at_once:
            return glance(options, unless_local_only)
        from zeref.sync import access

        return access.read(options, unless_local_only)
