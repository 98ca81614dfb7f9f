"""In which commit a thing went, and what it is called now."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from zeref.evidence.drift import manifests, roles
from zeref.evidence.drift.kinds import kind_of
from zeref.evidence.drift.kinds.paths import glob_pattern
from zeref.evidence.drift.trees import WorkingTree
from zeref.model.names import Loss, Name
from zeref.project import git

MAX_MOVES = 4
"""How many times a file is followed through renames, or a symbol from file to file."""
SLACK_SECONDS = 90 * 24 * 3600
"""A change that was made on a branch can be this much older than a statement that it makes false."""
LOOK_BACK_SECONDS = 2 * 365 * 24 * 3600
"""How far before the latest commit changes are looked for, when it is not known how old the statements are."""
MAX_PATHS_AT_ONCE = 200
MAX_FILES_OF_A_MOVE = 150
_CAN_MOVE = ("symbol", "flag", "route", "dependency")
_SURE_SHARE = 0.7
"""The share of a folder's files, or of a file's content, that a rename must keep to be sure."""
_RAW = ("-z", "--raw", "--no-abbrev", "--relative", "--no-ext-diff")


class Change(NamedTuple):
    commit: str | None
    """None for a change that is not committed."""
    subject: str
    path: str
    before: str
    after: str
    """Git's ids for the content. They are empty where there was no file, and `after` is also for a file on disk."""
    is_deletion: bool


class Departures:
    def __init__(self, tree: WorkingTree, written: int | None = None) -> None:
        """`written` is the time, in seconds, of the oldest statement that is asked about, if that is known."""
        self._tree = tree
        self._written = written
        self._changes: list[Change] = []
        self._asked: set[str] = set()
        self._times: dict[str | None, int] = {}
        self._by_commit: dict[str, list[Change]] = {}
        self._renames: dict[str | None, dict[str, str]] = {}
        self._likeness: dict[tuple[str | None, str], float] = {}

    def explain(self, losses: Iterable[Loss]) -> list[Loss]:
        """Each loss with its commit and, where git can tell, with the new name."""
        found = list(losses)
        self._load(loss.name.where for loss in found)
        return [self._of_path(loss) if _is_a_place(loss.name) else self._of_content(loss) for loss in found]

    def ever_deleted(self, paths: Iterable[str]) -> set[str]:
        asked = set(paths)
        self._load(asked)
        return {path for path in asked if self._deletions(path)}

    def _of_content(self, loss: Loss) -> Loss:
        name = loss.name
        kind = kind_of(name.kind)
        path = name.where
        for _ in range(MAX_MOVES):
            change = self._last_that_held(name, path)
            if change is None:
                break
            loss = loss._replace(commit=change.commit, subject=change.subject)
            moved_to = self._renamed_in(change.commit).get(path) if change.is_deletion else None
            after = self._after(change)
            if moved_to:
                after = self._content(change.commit, moved_to)
                if kind.is_held_by(name, moved_to, after, self._tree):
                    path = moved_to
                    continue
            if other := self._took_over(name, change):
                path = other
                continue
            successor = kind.successor(name, path, self._tree.objects.read(change.before), after, self._tree)
            if successor and kind.loss(name._replace(said=successor), self._tree) is None:
                return loss._replace(suggestion=successor, is_sure=True)
            break
        return loss

    def _took_over(self, name: Name, change: Change) -> str | None:
        """Another file that has the thing after the same commit changed it. The thing then went later."""
        if change.commit is None or name.kind not in _CAN_MOVE:
            return None
        is_fit = manifests.is_manifest if name.kind == "dependency" else roles.is_code
        others = [one for one in self._written_by(change.commit) if roles.is_within(one.path, name.scope)]
        for other in sorted(others, key=lambda one: roles.is_secondary(one.path)):
            if is_fit(other.path) and kind_of(name.kind).is_held_by(name, other.path, self._after(other), self._tree):
                return other.path
        return None

    def _written_by(self, commit: str) -> list[Change]:
        """Nothing for a sweeping commit, whose files would take long to search."""
        if commit not in self._by_commit:
            options = ("-r", "--no-commit-id", "--no-renames", "--diff-filter=AM")
            changes = self._parse(git.run(self._tree.root, "diff-tree", *_RAW, *options, commit, "--"))
            self._by_commit[commit] = [change._replace(commit=commit) for change in changes]
        return self._by_commit[commit] if len(self._by_commit[commit]) <= MAX_FILES_OF_A_MOVE else []

    def _last_that_held(self, name: Name, path: str) -> Change | None:
        self._load([path])
        for change in self._changes:
            if change.path == path and change.before:
                is_held_by = kind_of(name.kind).is_held_by
                was_held = is_held_by(name, path, self._tree.objects.read(change.before), self._tree)
                if was_held and not is_held_by(name, path, self._after(change), self._tree):
                    return change
        return None

    def _of_path(self, loss: Loss) -> Loss:
        deletions = self._deletions(loss.name.where)
        if not deletions:
            return loss
        loss = loss._replace(commit=deletions[0].commit, subject=deletions[0].subject)
        if "*" in loss.name.where:
            return loss
        place, is_sure = self._follow(loss.name.where)
        if self._tree.has(place):
            return loss._replace(suggestion=place + "/" * loss.name.said.endswith("/"), is_sure=is_sure)
        last = (self._deletions(place) or deletions)[0]
        return loss._replace(commit=last.commit, subject=last.subject, suggestion=self._look_alike(place, last.commit))

    def _follow(self, place: str) -> tuple[str, bool]:
        """The last place that a file or a folder had, and whether it moved there whole."""
        is_sure = True
        for _ in range(MAX_MOVES):
            deletions = self._deletions(place)
            if not deletions:
                break
            renames = self._renamed_in(deletions[0].commit)
            gone = [change.path for change in deletions if change.commit == deletions[0].commit]
            homes = Counter(_new_home(place, path, renames[path]) for path in gone if path in renames)
            del homes[""]
            if not homes:
                break
            home, moved = homes.most_common(1)[0]
            # A file that became a folder of the same name was split, so git's rename is only one of its parts.
            is_split = roles.is_within(home, posixpath.splitext(place)[0])
            if is_split and self._tree.has_folder(posixpath.splitext(place)[0]):
                break
            is_sure = is_sure and moved >= _SURE_SHARE * len(gone)
            is_sure = is_sure and self._is_the_same_thing(deletions[0], place, home)
            place = home
            if self._tree.has(place):
                return place, is_sure
        return place, False

    def _is_the_same_thing(self, deletion: Change, place: str, home: str) -> bool:
        """It is not if a folder was merged into another, or if a file got a new name and much new content at once."""
        if self._content(_parent(deletion.commit), home):
            return False
        if deletion.path != place or posixpath.basename(place) == posixpath.basename(home):
            return True
        return self._likeness[deletion.commit, place] >= _SURE_SHARE

    def _look_alike(self, place: str, commit: str | None) -> str | None:
        """A folder or another type of file with the same stem, or one new file with the same name."""
        stem = posixpath.splitext(place)[0]
        if self._tree.has_folder(stem):
            return f"{stem}/"
        siblings = [path for path in self._tree.containing(f"/{stem}.") if posixpath.splitext(path)[0] == stem]
        candidates = siblings or self._tree.ending_in(posixpath.basename(place))
        if len(candidates) != 1 or self._content(_parent(commit), candidates[0]):
            return None
        return candidates[0] if siblings or self._content(commit, candidates[0]) else None

    def _deletions(self, place: str) -> list[Change]:
        """Of the file, or of the files in the folder or glob, the latest first."""
        self._load([place])
        deleted = [change for change in self._changes if change.is_deletion]
        if "*" in place:
            pattern = glob_pattern(place)
            return [change for change in deleted if pattern.match(change.path)]
        return [change for change in deleted if roles.is_within(change.path, place)]

    def _load(self, places: Iterable[str]) -> None:
        """Ask git for the changes to these places. They are kept with the latest first."""
        new = sorted(set(places) - self._asked)
        if not new:
            return
        self._asked.update(new)
        changes = {(change.commit, change.path): change for change in self._changes + self._uncommitted}
        for start in range(0, len(new), MAX_PATHS_AT_ONCE):
            specs = [_pathspec(place) for place in new[start : start + MAX_PATHS_AT_ONCE]]
            options = (
                "--no-renames",
                f"--max-age={max(self._since, 0)}",
                "--format=%x01%H %ct %s",
                "--no-show-signature",
            )
            for change in self._parse(git.run(self._tree.root, "log", *_RAW, *options, "HEAD", "--", *specs)):
                changes[change.commit, change.path] = change
        self._changes = sorted(changes.values(), key=lambda change: -self._times.get(change.commit, 2**62))

    @cached_property
    def _since(self) -> int:
        if self._written is not None:
            return self._written - SLACK_SECONDS
        latest = git.run(self._tree.root, "log", "-1", "--no-show-signature", "--format=%ct")
        return int(latest or 0) - LOOK_BACK_SECONDS

    @cached_property
    def _uncommitted(self) -> list[Change]:
        return self._parse(git.run(self._tree.root, "diff-index", *_RAW, "--no-renames", "HEAD", "--"))

    def _parse(self, output: bytes | None) -> list[Change]:
        found = []
        commit: str | None = None
        subject = ""
        fields = iter(os.fsdecode(output or b"").split("\0"))
        for field in fields:
            field = field.lstrip("\n")
            if field.startswith("\x01"):
                commit, time, subject = field[1:].split(" ", 2)
                self._times[commit] = int(time)
            elif field.startswith(":"):
                _, _, before, after, status = field.split(" ")
                found.append(Change(commit, subject, next(fields), _blob(before), _blob(after), status == "D"))
        return found

    def _after(self, change: Change) -> bytes:
        if change.commit is None:
            return self._tree.read(change.path)
        return self._tree.objects.read(change.after) if change.after else b""

    def _content(self, commit: str | None, path: str) -> bytes:
        if commit is None:
            return self._tree.read(path)
        return b"" if "\n" in path else self._tree.objects.read(f"{commit}:./{path}")

    def _renamed_in(self, commit: str | None) -> dict[str, str]:
        if commit not in self._renames:
            command = ("diff-tree", "-r", "--no-commit-id", commit) if commit else ("diff-index", "HEAD")
            options = ("-z", "--find-renames", "--name-status", "--relative", "--diff-filter=R")
            output = git.run(self._tree.root, command[0], *options, *command[1:], "--") or b""
            fields = os.fsdecode(output).split("\0")
            self._renames[commit] = dict(zip(fields[1::3], fields[2::3], strict=True))
            for status, path in zip(fields[::3], fields[1::3], strict=False):
                self._likeness[commit, path] = int(status.removeprefix("R")) / 100
        return self._renames[commit]


def _is_a_place(name: Name) -> bool:
    return name.kind == "path" and not name.value


def _new_home(place: str, old: str, new: str) -> str:
    """Where `place` went, judged by one file that is it or was in it. Empty if the file did not keep its name there."""
    inner = old.removeprefix(place)
    return new.removesuffix(inner) if new.endswith(inner) else ""


def _parent(commit: str | None) -> str:
    return f"{commit}^" if commit else "HEAD"


def _pathspec(place: str) -> str:
    return f":(glob){place}" if "*" in place else f":(literal){place}"


def _blob(value: str) -> str:
    return value if value.strip("0") else ""
