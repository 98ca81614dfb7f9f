"""One write in the making. Its events reach the state at once, so that each later one is judged against them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from zeref.history import files
from zeref.history.files import Header
from zeref.history.locations import FileName, Root
from zeref.history.records import dump, to_record
from zeref.model.events import Event, Placed, Purged
from zeref.project.files import untracked_folder
from zeref.store.loader import EventLine, NumberedFile
from zeref.store.store import Store


class _NewFile(NamedTuple):
    number: int
    header: Header
    local: bool
    events: list[Event]

    @property
    def purges(self) -> bool:
        return any(isinstance(event, Purged) for event in self.events)


class Transaction:
    """Becomes one history file, or two when some of its events are local."""

    def __init__(self, store: Store, header: Header | None, *, held: bool) -> None:
        self._held = held
        self._store = store
        self._header = header
        self._files: dict[bool, _NewFile] = {}
        self._saved: list[Path] = []

    def has_events(self, *, local: bool) -> bool:
        return local in self._files

    def append(self, events: Sequence[Event], *, local: bool) -> None:
        if not events:
            return
        if local not in self._files:
            number = self._store.files.highest_number() + 1 + len(self._files)
            self._files[local] = _NewFile(number, self._header or self._next_header(local=local), local, [])
        file = self._files[local]
        lines = []
        for index, event in enumerate(events, len(file.events)):
            placed = Placed(file.header.position(index), local, file.number, event)
            lines.append(EventLine(placed, dump(to_record(event))))
        self._store.loader.add_events(lines)
        file.events.extend(events)

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Forget, afterwards, whatever is appended meanwhile."""
        before = {local: file._replace(events=list(file.events)) for local, file in self._files.items()}
        with self._store.tentatively():
            yield
        self._files = before

    def save(self) -> None:
        # A claim that moves between the two histories must be safe in one before it is purged from the other.
        for file in sorted(self._files.values(), key=lambda file: (file.purges, not file.local)):
            data = files.encode(file.header, [to_record(event) for event in file.events])
            name = files.digest(data)
            roots = [self._store.roots.held] if self._held else self._store.roots.writable(local=file.local)
            root = self._save_in_first_writable(roots, name, data) if self._store.on_disk else roots[0]
            saved = NumberedFile(file.number, FileName(f"{root.name}/{name[:2]}", name), file.header)
            self._store.loader.add_files([saved])
            self._store.has_written_tracked |= root == self._store.roots.tracked
        self._store.loader.finish()

    def delete_saved(self) -> None:
        """The last file goes first, so that a purge never stands without the copy that it relies on."""
        with suppress(OSError):
            for path in reversed(self._saved):
                path.unlink()

    def _next_header(self, *, local: bool) -> Header:
        """Tracked history never names, or takes its clock from, any other."""
        tracked = self._store.roots.writable(local=local) == [self._store.roots.tracked]
        parents = self._store.files.heads(tracked=tracked)
        seen = parents if tracked else [*parents, *self._store.files.heads(tracked=True)]
        clock = max((head.clock for head in seen), default=0) + 1
        return Header(clock, os.urandom(6).hex(), sorted({head.identity for head in parents}))

    def _save_in_first_writable(self, roots: Sequence[Root], name: str, data: bytes) -> Root:
        root, *others = roots
        try:
            if root.needs_ignoring:
                untracked_folder(root.path)
            files.save(root.path, data)
        except OSError:
            if others:
                return self._save_in_first_writable(others, name, data)
            raise
        self._saved.append(files.path_of(root.path, name))
        return root


@contextmanager
def transaction(store: Store, header: Header | None = None, *, held: bool = False) -> Iterator[Transaction]:
    """A write that is whole or absent. The file's rename is its commit: after a crash, the state catches up with it."""
    started = Transaction(store, header, held=held)
    try:
        with store.atomically():
            yield started
            started.save()
    except Exception:
        started.delete_saved()  # The caller hears that it failed, so it must not turn up later.
        raise
