"""One write in the making. Its events reach the state at once, so that each later one is judged against them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from zeref.history import files as history
from zeref.history.files import Header
from zeref.history.locations import Root
from zeref.model.claims import Json
from zeref.project.files import untracked_folder
from zeref.store.database import transaction
from zeref.store.loader import Ledger


class _Part(NamedTuple):
    file: int
    header: Header
    events: list[Json]


class Draft:
    """Becomes one history file, or two when some of its events are local."""

    def __init__(self, ledger: Ledger, header: Header | None) -> None:
        self._ledger = ledger
        self._header = header
        self._parts: dict[bool, _Part] = {}
        self.saved: list[Path] = []

    def has_events(self, *, local: bool) -> bool:
        return local in self._parts

    def add(self, *events: Json, local: bool = False) -> None:
        if not events:
            return
        if local not in self._parts:
            roots = self._ledger.roots
            tracked = roots.writable(local=local) == [roots.tracked]
            header = self._header or self._ledger.next_header(os.urandom(6).hex(), tracked=tracked)
            self._parts[local] = _Part(self._ledger.next_number("files") + len(self._parts), header, [])
        file, header, written = self._parts[local]
        numbered = enumerate(events, len(written))
        self._ledger.add_events([(file, header.position(n), local, item, history.dump(item)) for n, item in numbered])
        written += events

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Forget, afterwards, whatever is added meanwhile."""
        before = {local: part._replace(events=[*part.events]) for local, part in self._parts.items()}
        self._ledger.db.execute("SAVEPOINT tentative")
        yield
        self._ledger.db.execute("ROLLBACK TO tentative")
        self._ledger.db.execute("RELEASE tentative")
        self._parts = before

    def seal(self, *, on_disk: bool) -> None:
        # Local first: a claim on its way out of git is safe there before git's copy is purged.
        for local, (file, header, events) in sorted(self._parts.items(), reverse=True):
            data = history.encode(header, events)
            name, roots = history.digest(data), self._ledger.roots.writable(local=local)
            root = self._save(roots, name, data) if on_disk else roots[0]
            self._ledger.add_files([(file, f"{root.name}/{name[:2]}", name, header)])
        self._ledger.projection.settle()

    def _save(self, roots: list[Root], name: str, data: bytes) -> Root:
        try:
            if roots[0].name.startswith("folder"):
                untracked_folder(roots[0].path)
            history.save(roots[0].path, data)
        except OSError:
            if roots[1:]:
                return self._save(roots[1:], name, data)
            raise
        self.saved.append(history.path_of(roots[0].path, name))
        return roots[0]


@contextmanager
def drafting(ledger: Ledger, header: Header | None = None, *, on_disk: bool = True) -> Iterator[Draft]:
    """A write that is whole or absent. The file's rename is its commit: after a crash, the state catches up with it."""
    draft = Draft(ledger, header)
    try:
        with transaction(ledger.db):
            yield draft
            draft.seal(on_disk=on_disk)
    except Exception:
        for path in draft.saved:  # The caller hears that it failed, so it must not turn up later.
            with suppress(OSError):
                path.unlink()
        raise
