"""Noticing a pull or a branch switch: a folder is listed only when its timestamp has changed."""

import os
import sqlite3
import time
from typing import NamedTuple

from zeref.history.locations import Roots
from zeref.project.files import file_stamp

_FINE_CLOCK_NS = 50_000_000
_COARSE_CLOCK_NS = 2_500_000_000
_UNSTAMPED_FOLDERS = 8


class Survey(NamedTuple):
    """How the history on disk differs from the state's record of it."""

    arrived: list[tuple[str, str]]
    """The folder and hash of each file to load."""
    left: list[int]
    stamps: dict[str, int | None]
    """None for a folder that is gone."""
    worth_recording: bool


def unsure_folders(db: sqlite3.Connection, roots: Roots) -> dict[str, int | None]:
    """The folders whose timestamps do not vouch for their content, each with its present one."""
    known = dict(db.execute("SELECT folder, stamp FROM folders"))
    now, found = time.time_ns(), {}
    for root in roots.all.values():
        for entry in _entries(str(root.path)):
            if len(entry.name) == 2 and entry.is_dir():
                # As in git, a timestamp too close to the present could hide a second change.
                stamp = os.stat(entry.path).st_mtime_ns
                fresh = abs(now - stamp) < (_FINE_CLOCK_NS if stamp % 10**9 else _COARSE_CLOCK_NS)
                found[f"{root.name}/{entry.name}"] = 0 if fresh else stamp
    changed = {folder: stamp for folder, stamp in found.items() if not stamp or known.get(folder) != stamp}
    return dict.fromkeys(known.keys() - found.keys()) | changed


def survey(db: sqlite3.Connection, roots: Roots, folders: dict[str, int | None] | None = None) -> Survey:
    stamps = unsure_folders(db, roots) if folders is None else folders
    arrived, left = [], []
    for folder, stamp in stamps.items():
        known = dict(db.execute("SELECT hash, n FROM files WHERE folder = ?", [folder]))
        names = [] if stamp is None else [entry.name for entry in _entries(folder_path(roots, folder))]
        present = {name[:-6] for name in names if name.endswith(".jsonl") and name[0] != "."}
        arrived += [(folder, name) for name in present - known.keys()]
        left += [known[name] for name in known.keys() - present]
    # A damaged file may have been repaired in place, which its folder does not show.
    for n, folder, name, seen in db.execute("SELECT n, folder, hash, stamp FROM files WHERE fault IS NOT NULL"):
        if n not in left and file_stamp(f"{folder_path(roots, folder)}/{name}.jsonl") != seen:
            arrived.append((folder, name))
            left.append(n)
    return Survey(arrived, left, stamps, bool(arrived or left) or len(stamps) > _UNSTAMPED_FOLDERS)


def folder_path(roots: Roots, folder: str) -> str:
    return f"{roots.of(folder).path}/{folder[-2:]}"


def _entries(path: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            return list(entries)
    except (FileNotFoundError, NotADirectoryError):
        return []
