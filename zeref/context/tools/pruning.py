"""Keeping `raw/` within its size. What a claim cites, or an engine has logged, is never removed."""

import os
import sqlite3
from contextlib import closing

from zeref.memory.browsing import Browsing
from zeref.project.locate import Place
from zeref.project.options import Options
from zeref.raw.index import Store, sessions, tools_index

LIMIT = 512 << 20


def prune(store: Store) -> None:
    """Past the limit, remove the oldest objects down to three quarters of it, sparing those just added."""
    if not store.added:
        return
    files = {entry.name: entry.stat() for entry in os.scandir(store.objects) if not entry.name.startswith(".")}
    stored = sum(file.st_size for file in files.values())
    total = stored + tools_index(store.place).stat().st_size
    if total <= LIMIT:
        return
    cited, kept = tuple(Browsing(Options(store.place)).cited_raw()), store.added | _logged(store.place)
    excess = stored * (1 - 0.75 * LIMIT / total)  # The index shrinks in proportion.
    for ref in sorted(files, key=lambda ref: files[ref].st_mtime_ns):
        if excess > 0 and ref not in kept and not ref.startswith(cited):
            store.unindex(ref)
            store.db.execute("DELETE FROM documents WHERE ref = ?", [ref])
            (store.objects / ref).unlink(missing_ok=True)
            excess -= files[ref].st_size
    store.db.execute("INSERT INTO words (words) VALUES ('optimize')")


def _logged(place: Place) -> set[str]:
    refs: set[str] = set()
    for path in sessions(place).glob("*.db"):
        with closing(sqlite3.connect(path, timeout=60)) as db:
            refs.update(ref for (ref,) in db.execute("SELECT ref FROM documents"))
    return refs
