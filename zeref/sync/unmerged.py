"""Pages on which git has stopped. `merge=union` cannot merge a page that one side lacks, but the history can."""

import os

from zeref.project import git
from zeref.project.locate import Place
from zeref.project.options import Notify
from zeref.views.files import Publisher
from zeref.views.render import catalog, topics


def mark_resolved(place: Place, publisher: Publisher, notify: Notify) -> None:
    """Call this once the pages are written. It stages only pages of Zeref's own that git holds as unmerged."""
    repository = git.repository(place.root)
    if not (repository and (repository.private / "MERGE_MSG").exists()):  # Git leaves it whenever it stops.
        return
    listing = git.run(place.folder, "diff", "-z", "--name-only", "--relative", "--diff-filter=U") or b""
    unmerged = sorted({os.fsdecode(name) for name in listing.split(b"\0") if name})
    pages = [path for path in unmerged if _is_ready(place, publisher, path)]
    if pages and git.run(place.folder, "update-index", "--add", "--remove", "--", *pages) is not None:
        notify(f"Resolved git's conflict on {', '.join(pages)} from the history, and staged the result.")


def _is_ready(place: Place, publisher: Publisher, path: str) -> bool:
    from zeref.views.debris import MERGE_MARKER

    if not (path in (*catalog.TOP, topics.DIRECTORY) or topics.PATH.fullmatch(path)):
        return False
    data = publisher.on_disk(path)
    if data is None:
        return publisher.is_ours(path, git.run(place.folder, "show", f":1:./{path}"))
    return publisher.is_ours(path, data) and not MERGE_MARKER.search(data.decode(errors="replace"))
