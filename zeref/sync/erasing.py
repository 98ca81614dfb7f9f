"""Carrying out purges. Every clone that sees a `purge` event erases that claim's text from its own files."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from zeref.evidence import cache
from zeref.guards.privacy import Scanner
from zeref.history import files
from zeref.history.locations import FileName
from zeref.history.records import without_claim
from zeref.project import git
from zeref.project.files import TEMPORARY
from zeref.project.options import Options
from zeref.store.store import Store
from zeref.sync import traces


class _Replacement(NamedTuple):
    """A history file, and what takes its place. The new one keeps the old one's place in the fold."""

    old: Path
    data: bytes
    """The same on every clone."""
    erased: list[str]
    """The texts and reasons that the old file held of purged claims."""

    @property
    def root(self) -> Path:
        return self.old.parent.parent


def erase(store: Store, options: Options, scanner: Scanner) -> bool:
    """Returns whether any history file still held purged text.

    The old files go last: after a crash, they are how the next command knows which words to look for.
    """
    purged_in = store.everything.events.files_with_purged_text()
    planned = (_replacement(store, name, ids, options) for name, ids in purged_in.items())
    replacements = [replacement for replacement in planned if replacement]
    if replacements:
        traces.erase(options.place, {text for one in replacements for text in one.erased}, scanner)
        _replace(store, replacements, {one for ids in purged_in.values() for one in ids}, options)
    _delete_derived(store, options)
    return bool(purged_in)


def _replacement(store: Store, name: FileName, ids: Collection[str], options: Options) -> _Replacement | None:
    path = store.roots.file_path(name)
    try:
        header, lines = files.read_header(name.hash, files.read_bytes(path))
        records = [record for record, _ in files.read_records(lines)]
    except files.DamagedError as error:
        options.notify(f"Could not purge {path}, which {error}, and run `zeref rebuild`.")
        return None
    erased = [
        record[key] for record in records if record.get("claim") in ids for key in ("text", "why") if key in record
    ]
    for claim_id in sorted(ids):
        records = [without_claim(record, claim_id) for record in records]
    data = files.encode(header._replace(replaces=header.replaces or name.hash), records)
    return _Replacement(Path(path), data, erased)


def _replace(store: Store, replacements: list[_Replacement], ids: Collection[str], options: Options) -> None:
    new = {one.old: files.path_of(one.root, files.save(one.root, one.data)) for one in replacements}
    in_git = _tracked_by_git(store.roots.tracked.path, new)
    orders = [Path(store.roots.file_path(name)) for name in store.shared.events.files_that_purge(ids)]
    tracked_orders = [path for path in orders if path.is_relative_to(store.roots.tracked.path) and path not in new]
    # `git commit -a` takes a deletion and leaves new files out. The other claims of the old file would be lost.
    if in_git and not _stage(store.roots.tracked.path, [*(new[old] for old in in_git), *tracked_orders], "--add"):
        options.notify(f"Git has not taken the purge yet. Before you commit, run: git add {options.place.folder.name}")
        in_git = []
    for old in new:
        old.unlink()
    if in_git:
        _stage(store.roots.tracked.path, in_git, "--remove")


def _tracked_by_git(audit: Path, paths: Iterable[Path]) -> list[Path]:
    listing = git.run(audit, "ls-files", "-z") or b""
    tracked = set(listing.decode(errors="replace").split("\0"))
    return [path for path in paths if path.is_relative_to(audit) and path.relative_to(audit).as_posix() in tracked]


def _stage(audit: Path, paths: Iterable[Path], action: str) -> bool:
    names = "".join(f"{path.relative_to(audit).as_posix()}\0" for path in paths)
    return git.run(audit, "update-index", action, "-z", "--stdin", stdin=names.encode()) is not None


def _delete_derived(store: Store, options: Options) -> None:
    """Handoffs, exports and caches are made again when they are needed. Temporary files were left by a crash."""
    place = options.place
    doomed = [
        *place.outbound.rglob("*"),
        *place.state.glob("vectors.db*"),
        Path(place.hook_summary_text),
        place.state / cache.NAME,
    ]
    doomed += [*place.folder.glob(f"*{TEMPORARY}"), *place.folder.glob(f"*/*{TEMPORARY}")]
    for root in store.roots.all.values():
        doomed += root.path.glob(f"*/*{TEMPORARY}")
    for path in doomed:
        if path.is_file():
            path.unlink()
