"""The kinds of thing that a statement can name."""

from zeref.evidence.drift.kinds.dependencies import Dependencies, Versions
from zeref.evidence.drift.kinds.kind import Kind
from zeref.evidence.drift.kinds.managers import Managers
from zeref.evidence.drift.kinds.paths import Paths
from zeref.evidence.drift.kinds.settings import Settings
from zeref.evidence.drift.kinds.tasks import Tasks
from zeref.evidence.drift.kinds.words import Flags, Routes, Symbols

__all__ = ["KINDS", "Kind"]

KINDS: dict[str, Kind] = {
    "path": Paths(),
    "task": Tasks(),
    "manager": Managers(),
    "version": Versions(),
    "dependency": Dependencies(),
    "setting": Settings(),
    "symbol": Symbols(),
    "flag": Flags(),
    "route": Routes(),
}
