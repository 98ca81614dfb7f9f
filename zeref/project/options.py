"""How a caller has opened a memory."""

from collections.abc import Callable
from typing import NamedTuple

from zeref.project.locate import Place

Notify = Callable[[str], None]
"""Hears what happened beside the result: a tick applied, a conflict found after a merge, a damaged file."""
Progress = Callable[[str, int, int], None]
"""Hears the name of a long task, how many of its steps are done, and how many there are."""


class Options(NamedTuple):
    place: Place
    include_local: bool = False
    notify: Notify = lambda message: None
    progress: Progress = lambda task, done, total: None
    origin: str | None = None
    """The name under which another project reads this memory. Such a read changes none of its tracked files."""
