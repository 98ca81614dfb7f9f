"""Noticing history files that a commit has left behind, as `git commit -a` does with every new file."""

import os
from collections import Counter
from collections.abc import Iterable

from zeref.evidence.cache import Cache
from zeref.history.folders import TOO_FRESH, folder_stamps
from zeref.history.locations import TRACKED
from zeref.project import git
from zeref.project.files import file_stamp
from zeref.project.locate import Place
from zeref.project.options import Notify
from zeref.store.store import Store


def history_files(place: Place, folders: Iterable[str] = (TRACKED,)) -> list[str]:
    """The shared history files that git does not have yet, by their paths under the memory folder."""
    listing = git.run(place.folder, "ls-files", "-z", "--others", "--exclude-standard", "--", *folders) or b""
    return [name for name in listing.decode(errors="replace").split("\0") if name.endswith(".jsonl")]


def count(store: Store, place: Place) -> int:
    """How many there are. Git is asked only about the folders that have changed since its index last did."""
    repository = git.repository(place.root)
    if repository is None:
        return 0
    deciding = [repository.private / "index", repository.common / "info" / "exclude", repository.top / ".gitignore"]
    version = str([file_stamp(str(path)) for path in (*deciding, place.folder / ".gitignore")])
    cache = Cache(place.state_text if store.on_disk else None)
    known = cache.answers("untracked history", version)
    stamps = {folder: stamp for folder, stamp in folder_stamps(store.roots).items() if folder.startswith(TRACKED)}
    changed = [folder for folder, stamp in stamps.items() if stamp == TOO_FRESH or known.get(folder, [0])[0] != stamp]
    if changed:
        found = Counter(name.rpartition("/")[0] for name in history_files(place, changed))
        known = known | {folder: [stamps[folder], found[folder]] for folder in changed}
        cache.keep("untracked history", version, known)
        cache.save()
    return sum(known[folder][1] for folder in stamps)


def has_head_moved(store: Store, place: Place) -> bool:
    reflog = _reflog(place)
    return reflog is not None and file_stamp(reflog) != store.reflog_stamp()


def warn_if_left_behind(store: Store, place: Place, notify: Notify) -> None:
    """Once for each commit. A state that has just been built cannot tell whether the last commit is news."""
    reflog = _reflog(place)
    if reflog is None:
        return
    is_news = store.reflog_stamp() is not None
    store.note_reflog_stamp(file_stamp(reflog))
    if not is_news or not (git.run(place.root, "reflog", "-1", "--format=%gs") or b"").startswith(b"commit"):
        return
    committed_at = os.path.getmtime(reflog)
    left = [name for name in history_files(place) if os.path.getmtime(place.folder / name) < committed_at]
    if left:
        files = "1 history file is" if len(left) == 1 else f"{len(left):,} history files are"
        notify(f"{files} untracked, so the last commit lacks what they record. Run: git add {place.folder.name}")


def _reflog(place: Place) -> str | None:
    """The file that git appends to whenever HEAD moves."""
    repository = git.repository(place.root_text)
    return f"{repository.private_text}/logs/HEAD" if repository else None
