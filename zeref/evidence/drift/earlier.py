"""The names of claims that were stored without any, worked out from the commit that brought each claim."""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from zeref.evidence.drift import naming
from zeref.evidence.drift.commits import CommitTree, look_back, trees_of
from zeref.evidence.drift.search import Needle
from zeref.evidence.drift.statements import Statement, distinct
from zeref.evidence.drift.trees import FileTree, WorkingTree
from zeref.model.names import Name
from zeref.project import git


class Unnamed(NamedTuple):
    statement: Statement
    file: str
    """The hash of the history file that recorded it."""
    at: str


class _Commit(NamedTuple):
    time: int
    id: str


class EarlierClaims:
    def __init__(self, now: WorkingTree, history: str) -> None:
        """`history` is the tracked history's folder, from the project's root."""
        self._now = now
        self._history = history

    def names(self, claims: Mapping[str, Unnamed]) -> dict[str, list[Name]]:
        """For a claim that git does not have, both the files at its time and the files now count."""
        with closing(self._now.objects):
            trees = self._trees(claims)
            mentions = {claim_id: claim.statement.mentions() for claim_id, claim in claims.items()}
            wanted: dict[FileTree, set[Needle]] = defaultdict(set)
            for claim_id, claim in claims.items():
                for tree in trees[claim_id]:
                    wanted[tree] |= naming.needles_to_resolve(mentions[claim_id], claim.statement.folder_in(tree))
            self._now.look_for(wanted[self._now])
            look_back({tree: needles for tree, needles in wanted.items() if isinstance(tree, CommitTree)}, {})

            found = {}
            for claim_id, claim in claims.items():
                named = []
                for tree in trees[claim_id]:
                    named += naming.resolve(mentions[claim_id], tree, claim.statement.folder_in(tree))
                found[claim_id] = distinct(named)
        return found

    def _trees(self, claims: Mapping[str, Unnamed]) -> dict[str, list[FileTree]]:
        commits = {one: self._added.get(claim.file) or self._latest_at(claim.at) for one, claim in claims.items()}
        in_order = [commit.id for commit in sorted(set(filter(None, commits.values())))]
        by_id = trees_of(in_order, self._now.root, self._now.objects)
        trees: dict[str, list[FileTree]] = {}
        for claim_id, commit in commits.items():
            trees[claim_id] = [by_id[commit.id]] if commit else []
            if claims[claim_id].file not in self._added:
                trees[claim_id].append(self._now)
        return trees

    @cached_property
    def _added(self) -> dict[str, _Commit]:
        """The first commit that had each history file, by the file's hash."""
        options = ("--diff-filter=A", "--no-renames", "--name-only", "--no-show-signature", "--format=%x01%ct %H")
        log = os.fsdecode(git.run(self._now.root, "log", *options, "HEAD", "--", self._history) or b"")
        found = {}
        for entry in log.split("\x01")[1:]:
            heading, *paths = entry.splitlines()
            for path in filter(None, paths):
                found[os.path.splitext(os.path.basename(path))[0]] = _commit(heading)
        return found

    def _latest_at(self, at: str) -> _Commit | None:
        try:
            time = datetime.fromisoformat(at).timestamp()
        except ValueError:
            return None
        earlier = bisect_right(self._main_line, time, key=lambda commit: commit.time)
        return self._main_line[earlier - 1] if earlier else None

    @cached_property
    def _main_line(self) -> list[_Commit]:
        listing = git.run(self._now.root, "rev-list", "--first-parent", "--reverse", "--timestamp", "HEAD") or b""
        return sorted(map(_commit, listing.decode().splitlines()), key=lambda commit: commit.time)


def _commit(line: str) -> _Commit:
    time, commit_id = line.split()
    return _Commit(int(time), commit_id)
