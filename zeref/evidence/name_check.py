"""Whether the repository still has what claims name. Hooks ask this, so known answers need no parser and no search."""

import os
import time
import zlib
from collections.abc import Iterable
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from zeref.evidence.cache import Cache
from zeref.model.names import Loss, Name
from zeref.project import git
from zeref.project.locate import Place

if TYPE_CHECKING:
    from zeref.evidence.drift.trees import WorkingTree

_FINE_CLOCK_NS, _COARSE_CLOCK_NS = 20_000_000, 2_000_000_000
_FIELDS_BEFORE_THE_PATH = {"1": 8, "u": 10, "?": 1}
"""For each type of entry in the second version of `git status --porcelain`."""


class TreeVersion(NamedTuple):
    head: str
    whole: str | None
    """Changes when any file does. None if a file is too fresh for its timestamp to be trusted."""


class NameCheck:
    """Three things are cached: that a file holds a name, a file within a named folder, and what a tree has lost."""

    def __init__(self, place: Place, cache: Cache) -> None:
        self._place = place
        self._cache = cache
        self._known: dict[Name, Loss | None] = {}

    def losses(self, names: Iterable[Name]) -> list[Loss]:
        asked = list(dict.fromkeys(names))
        new = [name for name in asked if name not in self._known]
        self._known.update(dict.fromkeys(new))
        if doubted := [name for name in new if not self._holds_in_place(name)]:
            self._known.update(self._in_the_whole_tree(doubted))
        return [loss for name in asked if (loss := self._known[name])]

    @cached_property
    def tree(self) -> "WorkingTree":
        from zeref.evidence.drift.objects import Objects
        from zeref.evidence.drift.trees import WorkingTree

        return WorkingTree(self._place.root, Objects(self._place.root), without=self._place.folder.name)

    def _holds_in_place(self, name: Name) -> bool:
        """This looks at one file: the one that held the name."""
        if name.is_a_place:
            witness = self._cache.answers("witnesses", "").get(name.where, name.where)
            return any(os.path.isfile(self._place.root / path) for path in (name.where, witness))
        subject, stamp = f"names in {name.where}", _stamp(os.path.join(self._place.root, name.where))
        if stamp and (known := self._cache.answers(subject, stamp).get(_key(name))) is not None:
            return bool(known)
        from zeref.evidence.drift import naming

        with closing(self.tree.objects):
            holds = naming.is_plainly_held(name, self.tree)
        if stamp:
            self._cache.keep(subject, stamp, {_key(name): holds})
        return holds

    def _in_the_whole_tree(self, names: list[Name]) -> dict[Name, Loss | None]:
        version = self._version.whole
        answers = self._cache.answers("tree", version) if version else {}
        found = {name: _loss(name, answers[_key(name)]) for name in names if _key(name) in answers}
        if unknown := [name for name in names if name not in found]:
            lost = self._search(unknown)
            found |= {name: lost.get(name) for name in unknown}
            if version:
                self._cache.keep("tree", version, {_key(name): _record(found[name]) for name in unknown})
        return found

    def _search(self, names: list[Name]) -> dict[Name, Loss]:
        from zeref.evidence.drift import naming
        from zeref.evidence.drift.kinds.paths import witness_of

        with closing(self.tree.objects):
            lost = naming.losses(names, self.tree)
            for name in names:
                if name.is_a_place and (witness := witness_of(name.where, self.tree)):
                    self._cache.keep("witnesses", "", {name.where: witness})
            return {loss.name: loss for loss in self._explained(lost.values())}

    def _explained(self, losses: Iterable[Loss]) -> list[Loss]:
        """What a commit took away stays explained until the next commit, whatever is edited meanwhile."""
        from zeref.evidence.drift.departures import Departures

        answers = self._cache.answers("departures", self._version.head)
        known, unknown = [], []
        for loss in losses:
            earlier = _loss(loss.name, answers.get(_key(loss.name)))
            if earlier and earlier.reason == loss.reason:
                known.append(earlier)
            else:
                unknown.append(loss)
        for loss in Departures(self.tree).explain(unknown):
            known.append(loss)
            if loss.commit:
                self._cache.keep("departures", self._version.head, {_key(loss.name): _record(loss)})
        return known

    @cached_property
    def _version(self) -> TreeVersion:
        repository = git.repository(self._place.root)
        options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all")
        paths = (".", f":(exclude,literal){self._place.folder.name}")
        status = git.run(self._place.root, "--no-optional-locks", "status", *options, "--", *paths)
        if repository is None or status is None:
            return TreeVersion("", None)
        entries = os.fsdecode(status).split("\0")
        stamps = []
        for entry in entries:
            if fields := _FIELDS_BEFORE_THE_PATH.get(entry[:1]):
                stamps.append(_stamp(os.path.join(repository.top, entry.split(" ", fields)[-1])))
        digest = zlib.crc32(ascii([entries, stamps]).encode())
        return TreeVersion(entries[0], None if None in stamps else f"{entries[0]} {digest}")


def _stamp(path: str) -> str | None:
    """None for a file so fresh that it could change again with no change to its timestamp."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return "gone"
    tick = _FINE_CLOCK_NS if status.st_mtime_ns % 10**9 else _COARSE_CLOCK_NS
    if abs(time.time_ns() - status.st_mtime_ns) < tick:
        return None
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def _key(name: Name) -> str:
    return "\t".join(map(str, name))


def _record(loss: Loss | None) -> list[object] | None:
    return list(loss[1:]) if loss else None


def _loss(name: Name, record: list[object] | None) -> Loss | None:
    return Loss._make([name, *record]) if record else None
