"""The timestamps of the history's folders, which change whenever a file arrives or leaves."""

import os
import time

from zeref.history.locations import Roots

_FINE_CLOCK_NS = 50_000_000
_COARSE_CLOCK_NS = 2_500_000_000
TOO_FRESH = 0
"""The stamp of a folder whose timestamp is too close to the present: as in git, it could hide a second change."""


def folder_stamps(roots: Roots) -> dict[str, int]:
    now, stamps = time.time_ns(), {}
    for root in roots.all.values():
        for entry in entries_of(root.path_text):
            if len(entry.name) == 2 and entry.is_dir():
                stamps[f"{root.name}/{entry.name}"] = _stamp(entry.path, now)
    return stamps


def entries_of(path: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            return list(entries)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _stamp(folder: str, now: int) -> int:
    stamp = os.stat(folder).st_mtime_ns
    has_fine_clock = stamp % 10**9 != 0
    tick = _FINE_CLOCK_NS if has_fine_clock else _COARSE_CLOCK_NS
    return TOO_FRESH if abs(now - stamp) < tick else stamp
