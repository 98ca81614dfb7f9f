"""Pages on which git has stopped. `merge=union` cannot merge a page that one side lacks, but the history can."""

import os

from zeref.project import git
from zeref.project.locate import Place
from zeref.project.options import Notify
from zeref.views.files import Publisher
from zeref.views.render import catalog, topics


def mark_resolved(place: Place, publisher: Publisher, notify: Notify) -> None:
    """Call this once the pages are written. If git holds one as unmerged, they are staged, and no other file is."""
    repository = git.repository(place.root)
    if not (repository and (repository.private / "MERGE_MSG").exists()):  # Git leaves it whenever it stops.
        return
    unmerged = _pages(place, publisher, "U")
    if not unmerged:
        return
    changed = _pages(place, publisher, "UMD")  # A rebase does not continue while any tracked file has changes.
    if git.run(place.folder, "update-index", "--add", "--remove", "--", *changed) is not None:
        notify(f"Resolved git's conflict on {', '.join(unmerged)} from the history, and staged the pages.")


def _pages(place: Place, publisher: Publisher, statuses: str) -> list[str]:
    listing = git.run(place.folder, "diff", "-z", "--name-only", "--relative", f"--diff-filter={statuses}") or b""
    paths = {os.fsdecode(name) for name in listing.split(b"\0") if name}
    return [path for path in sorted(paths) if _is_ready(publisher, path)]


def _is_ready(publisher: Publisher, path: str) -> bool:
    from zeref.views.debris import MERGE_MARKER

    if not (path in (*catalog.TOP, topics.DIRECTORY) or topics.PATH.fullmatch(path)):
        return False
    data = publisher.on_disk(path)
    if data is None:
        return True  # Zeref has removed it, since the history has no such page.
    return publisher.is_ours(path, data) and not MERGE_MARKER.search(data.decode(errors="replace"))
