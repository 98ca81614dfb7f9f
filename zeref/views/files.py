"""The views on disk: which are not as Zeref left them, and writing those that are due."""

import os
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path

from zeref.project.files import file_stamp, write_atomic
from zeref.store import database
from zeref.store.queries import State
from zeref.views.render import catalog, conflicts, topics
from zeref.views.render.conflicts import Ballot

WATCHED = 150
"""How many topic pages every command looks at. The rest are looked at when their folder or the history has
changed, before they are rewritten, and by `sync`."""
_FOLDERS = ("views", "archive")


class Publisher:
    def __init__(self, folder: Path, state: State, budgets: Mapping[str, int]) -> None:
        self._folder = folder
        self._state = state
        self._budgets = budgets
        self._rendered: dict[str, bytes | None] = {}
        self._rendered_at = -1

    def must_sweep(self) -> bool:
        """Whether git, or an editor that replaces files, may have changed any page."""
        db = self._state.db
        return bool(database.get(db, "sweep")) or database.get(db, "view folders") != self._folder_stamps()

    def due(self, *, sweep: bool) -> set[str]:
        """The pages to render: those whose claims have changed, and those that someone else has touched."""
        rows = self._state.db.execute(
            "SELECT path, stamp, digest FROM pages ORDER BY path DESC LIMIT ?", [-1 if sweep else WATCHED]
        )
        stamps = {path: stamp for path, stamp, _ in rows}
        touched = {path for path, stamp in stamps.items() if file_stamp(f"{self._folder}/{path}") != stamp}
        # A tick changes no size, and on a coarse clock no timestamp, so these few are compared by content.
        touched |= {path for path in catalog.TOP if not self._as_left(path, self.on_disk(path))}
        if sweep:
            expected = [] if stamps else catalog.every_path(self._state)
            touched |= {*expected, *self.present()} - stamps.keys()
        return touched | catalog.owed_paths(self._state)

    def is_owed(self, path: str) -> bool:
        """Whether a page may differ from the state for some other reason than a person's hand."""
        return bool(database.get(self._state.db, "sweep")) or path in catalog.owed_paths(self._state)

    def present(self) -> list[str]:
        """The files in the topic folders that are named like pages."""
        folders = [folder for folder in _FOLDERS if (self._folder / folder).is_dir()]
        paths = [f"{folder}/{name}" for folder in folders for name in os.listdir(self._folder / folder)]
        return [path for path in paths if topics.PATH.fullmatch(path) or path == topics.DIRECTORY]

    def foreign(self, path: str) -> bytes | None:
        """A page's content, if it is neither what Zeref left there nor what it would write now."""
        data = self.on_disk(path)
        return None if self._as_left(path, data) or data == self.render(path) or not self.is_ours(path, data) else data

    def is_ours(self, path: str, data: bytes | None) -> bool:
        """False for a file of someone's own that happens to lie among the topic pages."""
        return self.render(path) is not None or any(title in (data or b"") for title in (b"# Topic: ", b"# Archive: "))

    def render(self, path: str, ballots: Mapping[str, Ballot] = {}) -> bytes | None:
        if self._rendered_at != self._state.db.total_changes:
            self._rendered, self._rendered_at = {}, self._state.db.total_changes
        if ballots:
            return conflicts.page(self._state, ballots).render().encode()
        if path not in self._rendered:
            page = catalog.page_at(self._state, self._budgets, path)
            self._rendered[path] = page and page.render().encode()
        return self._rendered[path]

    def publish(self, paths: Collection[str], ballots: Mapping[str, Ballot]) -> None:
        db, left = self._state.db, []
        for path in sorted(paths):
            marked = ballots if path == conflicts.PATH else {}
            data, before = self.render(path, marked), self.on_disk(path)
            if data is None:
                if self.is_ours(path, before):
                    (self._folder / path).unlink()
                continue
            if data != before:
                write_atomic(self._folder / path, data)
            # A page with marks on it is never "as left", so that they are read again.
            left.append((path, file_stamp(f"{self._folder}/{path}"), None if marked else zlib.crc32(data)))
        with database.transaction(db):
            db.executemany("DELETE FROM pages WHERE path = ?", [(path,) for path in paths])
            db.executemany("INSERT INTO pages VALUES (?, ?, ?)", left)
            db.execute("DELETE FROM unrendered")
            database.put(db, "sweep", False)
            database.put(db, "view folders", self._folder_stamps())

    def on_disk(self, path: str) -> bytes | None:
        """A link is not followed: one committed in place of a page must not pull another file into the memory."""
        file = self._folder / path
        try:
            return None if file.is_symlink() else file.read_bytes()
        except FileNotFoundError:
            return None

    def _as_left(self, path: str, data: bytes | None) -> bool:
        return data is not None and zlib.crc32(data) == self._state.value(
            "SELECT digest FROM pages WHERE path = ?", path
        )

    def _folder_stamps(self) -> str:
        return str([file_stamp(f"{self._folder}/{folder}") for folder in _FOLDERS])
