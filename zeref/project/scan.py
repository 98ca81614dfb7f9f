"""The project's files and which refers to which. Derived state, in a database of its own."""

import json
import os
import sqlite3
import stat
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from zeref.model.claims import Json
from zeref.model.errors import ZerefError
from zeref.project.files import write_atomic
from zeref.project.locate import Place

MAX_FILES = 100_000
MAX_BYTES = 1_000_000
"""A larger file is recorded by its size and first bytes, and is not searched for references."""
MAX_NEIGHBOURS = 50
SETTLED_NS = 2 * 10**9
"""A file may change again within one tick of a coarse clock, so a fresher timestamp is not trusted."""
SCHEMA = """
CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT, hash TEXT, mentions TEXT);
CREATE TABLE links (source TEXT, target TEXT, PRIMARY KEY (source, target)) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);
"""


class File(NamedTuple):
    stamp: str
    hash: str
    """Blank for an empty file, which is no evidence of a rename."""
    mentions: str
    """What it refers to, as JSON."""


class Scan(NamedTuple):
    files: int
    links: int
    added: list[str]
    changed: list[str]
    renamed: list[tuple[str, str]]
    """Old and new paths of files whose content is the same."""
    deleted: list[str]
    skipped: list[tuple[str, str]]
    """Paths that were not read in full, each with the reason."""
    omitted: int
    """How many files lay past the limit."""

    def to_json(self) -> Json:
        return self._asdict() | {
            "renamed": [{"from": old, "to": new} for old, new in self.renamed],
            "skipped": [{"path": path, "reason": reason} for path, reason in self.skipped],
        }


Mask = Callable[[str], str]
"""Gives a text without its credentials."""


def scan(place: Place, mask: Mask, progress: Callable[[int, int], None] = lambda done, total: None) -> Scan:
    """Record the project, reading only the files that have changed since the last scan."""
    from zeref.project import references
    from zeref.project.tree import Tree

    listed = Tree(place.root).files
    if listed is None:
        raise ZerefError("Git could not list the project's files.", "Check that `git ls-files` works here.")
    names = [name for name in listed if not name.startswith((f"{place.folder.name}/", ".zeref/"))]
    before = {path: File(*rest) for path, *rest in _query(place, "SELECT path, stamp, hash, mentions FROM files")}
    files: dict[str, File] = {}
    skipped: list[tuple[str, str]] = []
    for done, name in enumerate(names[:MAX_FILES], 1):
        if mask(name) != name:
            skipped.append((name, "its name holds a credential"))
            continue
        try:
            name.encode()
            status = os.lstat(os.path.join(place.root, name))
            if stat.S_ISREG(status.st_mode):
                files[name] = _read(place.root, name, status, before.get(name), mask)
                skipped += [(name, f"over {MAX_BYTES:,} bytes")] if status.st_size > MAX_BYTES else []
        except UnicodeError:
            skipped.append((name, "its name is not UTF-8"))
        except OSError as error:  # Git also lists tracked files that have been deleted.
            skipped += [] if isinstance(error, FileNotFoundError) else [(name, str(error.strerror))]
        progress(done, min(len(names), MAX_FILES))
    links = references.links({name: json.loads(file.mentions) for name, file in files.items()})
    _save(place, files, links)
    added, renamed, deleted = _movements(before, files)
    changed = [name for name in files if name in before and files[name].hash != before[name].hash]
    deleted = list(map(mask, deleted))
    renamed = [(mask(old), new) for old, new in renamed]
    skipped = [(mask(name).encode(errors="replace").decode(), reason) for name, reason in skipped]
    return Scan(len(files), len(links), added, changed, renamed, deleted, skipped, max(len(names) - MAX_FILES, 0))


def neighbours(place: Place, path: str) -> list[str]:
    """The files that `path` refers to, then those that refer to it, as of the last scan."""
    name = Path(path.replace("\\", "/"))
    name = name.relative_to(place.root) if name.is_relative_to(place.root) else name
    both = "SELECT target, 0 FROM links WHERE source = :path UNION SELECT source, 1 FROM links WHERE target = :path"
    rows = _query(place, f"{both} ORDER BY 2, 1 LIMIT {MAX_NEIGHBOURS}", path=name.as_posix())
    return list(dict.fromkeys(row[0] for row in rows))


def _read(root: Path, name: str, status: os.stat_result, known: File | None, mask: Mask) -> File:
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    if known and known.stamp == stamp:
        return known
    import hashlib

    from zeref.project import references

    if time.time_ns() - status.st_mtime_ns < SETTLED_NS:
        stamp = ""
    with (root / name).open("rb") as file:
        data = file.read(MAX_BYTES)
    whole = status.st_size <= MAX_BYTES
    digest = hashlib.sha256(data if whole else b"%d %b" % (status.st_size, data)).hexdigest() if data else ""
    if known and known.hash == digest:
        return known._replace(stamp=stamp)
    mentions = references.mentions(name, data) if whole else []
    harmless = [paths for paths in mentions if mask(" ".join(paths)) == " ".join(paths)]
    return File(stamp, digest, json.dumps(harmless))


def _movements(before: dict[str, File], after: dict[str, File]) -> tuple[list[str], list[tuple[str, str]], list[str]]:
    gone = defaultdict(list)
    for name in sorted(before.keys() - after.keys()):
        gone[before[name].hash].append(name)
    added, renamed = [], []
    for name in sorted(after.keys() - before.keys()):
        if after[name].hash and (same := gone.get(after[name].hash)):
            renamed.append((same.pop(0), name))
        else:
            added.append(name)
    return added, renamed, sorted(name for names in gone.values() for name in names)


def _save(place: Place, files: dict[str, File], links: list[tuple[str, str]]) -> None:
    """Replacing the whole file needs no lock, and mends a damaged one."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        db.executemany("INSERT INTO files VALUES (?, ?, ?, ?)", ((name, *file) for name, file in files.items()))
        db.executemany("INSERT INTO links VALUES (?, ?)", links)
        db.commit()
        write_atomic(_database(place), db.serialize())


def _query(place: Place, sql: str, **values: str) -> list[tuple[str, ...]]:
    """No rows before the first scan, or from a damaged file."""
    address = f"{_database(place).absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error, UnicodeError), closing(sqlite3.connect(address, uri=True)) as db:
        return db.execute(sql, values).fetchall()
    return []


def _database(place: Place) -> Path:
    return place.state / "structure.sqlite"
