"""The views on disk: which are not as Zeref left them, and writing those that are due."""

import os
import zlib
from collections.abc import Mapping

from zeref.project import git
from zeref.project.files import file_stamp, write_atomic
from zeref.project.locate import Place
from zeref.project.options import Notify
from zeref.project.paths import read_bytes
from zeref.store.pending import Task
from zeref.store.store import Store
from zeref.store.view_queries import RenderedView
from zeref.views.render import catalog, conflicts, topics
from zeref.views.render.conflicts import Ballot

WATCHED = 150
"""How many topic pages every command looks at. The rest are looked at when their folder or the history has
changed, before they are rewritten, and by `sync`."""
_FOLDERS = ("views", "archive")


class Publisher:
    """Ask `newly_edited` until it gives nothing, and take in what it gives, before you `publish`.

    With `default_branch_only`, pages are held as git has them until `note_write` or `refresh` releases them.
    """

    def __init__(self, place: Place, store: Store, budgets: Mapping[str, int], *, default_branch_only: bool) -> None:
        self._default_branch_only = default_branch_only
        self._place = place
        self._store = store
        self._budgets = budgets
        self._every_page = False
        self._seen: dict[str, bytes] = {}
        """The pages that someone else has changed, as they were when they were read."""
        self._as_staged: dict[str, bytes | None] = {}
        """The held pages that a person has written on, each as git's index has it."""
        self._undecided: Mapping[str, Ballot] = {}
        # These two hold for one revision of the store.
        self._revision = -1
        self._rendered: dict[str, bytes | None] = {}
        self._due: set[str] | None = None

    def look_at_every_page(self) -> None:
        self._every_page = True
        self._due = None

    def note_write(self) -> None:
        """Someone has changed the memory, or asked for `sync`. On the default branch, the held pages follow."""
        if not self._is_holding():
            return
        from zeref.project.branches import is_on_default

        if is_on_default(self._place.folder):
            self.refresh()

    def refresh(self) -> None:
        """Have the held pages written, whatever the branch."""
        if self._default_branch_only:
            self._store.pending.add(Task.REFRESH_VIEWS)

    def has_work(self) -> bool:
        return self._store.pending.has(Task.REFRESH_VIEWS) or self._must_sweep() or bool(self._due_paths())

    def newly_edited(self, notify: Notify) -> dict[str, bytes]:
        """The pages on which a person has written something, and that have not been given out before."""
        edited = {}
        for path in sorted(self._due_paths()):
            data = self._foreign(path)
            if not data or self._seen.get(path) == data:
                continue
            self._seen[path] = data
            if not self._is_stashed(path) and not self._is_only_debris(path, data, notify):
                edited[path] = data
        if self._is_holding():
            self._note_held_edits(edited)
        return edited

    def keep_undecided(self, ballots: Mapping[str, Ballot]) -> None:
        """These marks decided nothing, so they stay on the page of conflicts."""
        self._undecided = ballots or self._undecided

    def publish(self) -> None:
        paths = [path for path in sorted(self._due_paths()) if not self._is_stashed(path)]
        is_holding = self._is_holding()
        written = [view for view in map(self._hold if is_holding else self._write, paths) if view]
        with self._store.atomically():
            self._store.views.replace(paths, written, self._folder_stamps())
            self._store.pending.finish_rendering()
            self._store.pending.finish(Task.REFRESH_VIEWS)
            if is_holding:
                self._store.pending.add(Task.VIEWS_LAG)
            else:
                self._store.pending.finish(Task.VIEWS_LAG)
        self._every_page, self._seen, self._as_staged, self._undecided = False, {}, {}, {}

    def render(self, path: str, ballots: Mapping[str, Ballot] | None = None) -> bytes | None:
        """None for a page that should not exist."""
        if ballots:
            return conflicts.page(self._store.shared, ballots).render().encode()
        self._forget_if_outdated()
        if path not in self._rendered:
            page = catalog.page_at(self._store.shared, self._budgets, path)
            self._rendered[path] = page and page.render().encode()
        return self._rendered[path]

    def present(self) -> list[str]:
        """The files in the topic folders that are named like pages."""
        folders = [folder for folder in _FOLDERS if os.path.isdir(self._file(folder))]
        paths = [f"{folder}/{name}" for folder in folders for name in os.listdir(self._file(folder))]
        return [path for path in paths if topics.PATH.fullmatch(path) or path == topics.DIRECTORY]

    def on_disk(self, path: str) -> bytes | None:
        """A link is not followed: one committed in place of a page must not pull another file into the memory."""
        file = self._file(path)
        try:
            return None if os.path.islink(file) else read_bytes(file)
        except FileNotFoundError:
            return None

    def is_ours(self, path: str, data: bytes | None) -> bool:
        """False for a file of someone's own that happens to lie among the topic pages."""
        return self.render(path) is not None or any(title in (data or b"") for title in (b"# Topic: ", b"# Archive: "))

    def _file(self, path: str) -> str:
        return f"{self._place.folder_text}/{path}"

    def _is_holding(self) -> bool:
        return self._default_branch_only and not self._store.pending.has(Task.REFRESH_VIEWS)

    def _note_held_edits(self, edited: Mapping[str, bytes]) -> None:
        """An edit that has come through git is no write by the person who reads."""
        staged = {path: git.run(self._place.folder, "show", f":./{path}") for path in edited}
        self._as_staged |= staged
        if any(staged[path] != data.replace(b"\r\n", b"\n") for path, data in edited.items()):
            self.note_write()

    def _must_sweep(self) -> bool:
        """Whether any page may have changed, through git or an editor that replaces files."""
        if self._every_page or self._store.pending.has(Task.SWEEP_VIEWS):
            return True
        return self._store.views.folder_stamps() != self._folder_stamps()

    def _due_paths(self) -> set[str]:
        """The pages to render: those whose claims have changed, and those that someone else has touched."""
        self._forget_if_outdated()
        if self._due is None:
            self._due = self._touched_paths() | catalog.outdated_paths(self._store)
            if self._store.pending.has(Task.VIEWS_LAG) and not self._is_holding():
                self._due |= {*catalog.every_path(self._store.shared), *self.present()}
        return self._due

    def _touched_paths(self) -> set[str]:
        sweep = self._must_sweep()
        stamps = self._store.views.stamps(None if sweep else WATCHED)
        touched = {path for path, stamp in stamps.items() if file_stamp(self._file(path)) != stamp}
        # A tick changes no size, and on a coarse clock no timestamp, so these few are compared by content.
        touched |= {path for path in catalog.TOP if not self._is_as_left(path, self.on_disk(path))}
        if sweep:
            expected = [] if stamps else catalog.every_path(self._store.shared)
            touched |= {*expected, *self.present()} - stamps.keys()
        return touched

    def _forget_if_outdated(self) -> None:
        if self._revision != self._store.revision:
            self._revision, self._rendered, self._due = self._store.revision, {}, None

    def _foreign(self, path: str) -> bytes | None:
        """A page's content, if it is neither what Zeref left there nor what it would write now."""
        data = self.on_disk(path)
        if self._is_as_left(path, data) or not self.is_ours(path, data):
            return None
        return None if _is_same_page(data, self.render(path)) else data

    def _is_stashed(self, path: str) -> bool:
        """A plain stash takes a page and leaves its history. Writing the page again would make `stash pop` fail."""
        if self._every_page or path not in self._seen or not git.has_stash(self._place.folder):
            return False
        if git.run(self._place.folder, "show", f"stash^:./{path}") != self._seen[path]:
            return False
        return git.run(self._place.folder, "show", f"stash:./{path}") == self.render(path)

    def _is_only_debris(self, path: str, data: bytes, notify: Notify) -> bool:
        """After a pull this is the usual case, and it needs no Markdown parser."""
        from zeref.views import debris

        expected = set((self.render(path) or b"").split(b"\n"))
        unexpected = [line.decode(errors="replace") for line in data.split(b"\n") if line not in expected]
        if not unexpected and not self._may_lag(path) and (gone := debris.claims_missing(expected, data)):
            notify(f"Put {gone[0]} back in {path}: deleting a line ends no claim. Use `zeref retract {gone[0]}`.")
        return all(map(debris.is_generated, unexpected)) and not debris.has_respelt_line(unexpected, expected)

    def _may_lag(self, path: str) -> bool:
        """Whether a page may differ from the state for some other reason than a person's hand."""
        if self._store.pending.has(Task.SWEEP_VIEWS) or self._store.pending.has(Task.VIEWS_LAG):
            return True
        return path in catalog.outdated_paths(self._store)

    def _hold(self, path: str) -> RenderedView | None:
        """Leave a page as git has it. What a person wrote on it has been taken in, so that comes off again."""
        data = self.on_disk(path)
        if path == conflicts.PATH or (data is None and path in catalog.TOP):
            return self._write(path)
        if path in self._as_staged:
            staged = self._as_staged[path]
            if staged is None:
                return self._write(path)
            if staged != data:
                write_atomic(self._file(path), staged)
            data = staged
        return None if data is None else RenderedView(path, file_stamp(self._file(path)), zlib.crc32(data))

    def _write(self, path: str) -> RenderedView | None:
        ballots = self._undecided if path == conflicts.PATH else {}
        data, before = self.render(path, ballots), self.on_disk(path)
        if data is None:
            if self.is_ours(path, before):
                os.unlink(self._file(path))
            return None
        if before and _is_same_page(before, data):
            data = before  # Undoing a formatter's work would only make it run again.
        else:
            write_atomic(self._file(path), data)
        return RenderedView(path, file_stamp(self._file(path)), None if ballots else zlib.crc32(data))

    def _is_as_left(self, path: str, data: bytes | None) -> bool:
        view = self._store.views.get(path)
        return data is not None and view is not None and zlib.crc32(data) == view.digest

    def _folder_stamps(self) -> str:
        return str([file_stamp(self._file(folder)) for folder in _FOLDERS])


def _is_same_page(data: bytes | None, rendered: bytes | None) -> bool:
    """Most commands compare no page, and so do not import what allows for formatters."""
    from zeref.views import formatting

    return formatting.is_same_page(data, rendered)
