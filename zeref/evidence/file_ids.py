"""Git's id for the content of each cited file, kept by its timestamp. An untouched file then need not be read."""

import os

from zeref.evidence.cache import Cache
from zeref.model.claims import Evidence, pin_of, target_of
from zeref.project.files import GONE, trusted_stamp
from zeref.project.paths import AnyPath


class FileIds:
    def __init__(self, root: AnyPath, cache: Cache) -> None:
        self._root = root
        self._cache = cache

    def stamp(self, name: str) -> str | None:
        """Take it before the file is read. It also changes when a link leads the name somewhere else."""
        path = os.path.join(self._root, name)
        stamp = trusted_stamp(path)
        return stamp if stamp in (None, GONE) else f"{stamp} {os.path.realpath(path)}"

    def keep(self, name: str, stamp: str | None, blob: str) -> None:
        if stamp and not self._cache.answers(f"id of {name}", stamp) and stamp == self.stamp(name):
            self._cache.keep(f"id of {name}", stamp, {"blob": blob})

    def is_as_pinned(self, item: Evidence) -> bool:
        """True if the cited file is known to be, byte for byte, what it was when it was cited."""
        pin = pin_of(item) or {}
        pinned = pin.get("blob") or pin.get("in")
        if not pinned or item.state != "fresh":
            return False
        name = target_of(item.ref)
        stamp = self.stamp(name)
        return stamp is not None and self._cache.answers(f"id of {name}", stamp).get("blob") == pinned
