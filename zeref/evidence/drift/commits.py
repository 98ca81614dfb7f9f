"""The project's files as they were in earlier commits."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from zeref.evidence.drift import manifests
from zeref.evidence.drift.manifests import Manifest
from zeref.evidence.drift.objects import Objects
from zeref.evidence.drift.search import Needle, Sieve
from zeref.evidence.drift.trees import FileTree, code_first, may_hold, top_down
from zeref.project import git


class CommitTree(FileTree):
    def __init__(self, root: Path, objects: Objects, blobs: dict[str, str], manifest_paths: Iterable[str]) -> None:
        super().__init__(root, objects)
        self._blobs = blobs
        self._manifest_paths = manifest_paths

    @property
    def blobs(self) -> Mapping[str, str]:
        return self._blobs

    @cached_property
    def manifest_paths(self) -> list[str]:
        return top_down(path for path in self._manifest_paths if path in self._blobs)

    def read(self, path: str) -> bytes:
        return self.objects.read(self.blobs[path]) if path in self.blobs else b""

    def _parse(self, path: str) -> Manifest | None:
        return self.objects.parse_blob(path, self.blobs[path]) if path in self.blobs else None

    def _search(self, needles: set[Needle]) -> dict[Needle, str]:
        return _search({self: needles}, {})[self]


def trees_of(commits: Sequence[str], root: Path, objects: Objects) -> dict[str, CommitTree]:
    """Only the first commit is listed in full, and each other one as its difference from the one before.

    So give them in order of time, by their full ids.
    """
    if not commits:
        return {}
    listing = os.fsdecode(git.run(root, "ls-tree", "-r", "-z", commits[0]) or b"")
    blobs = {path: blob for blob, path in re.findall(r" (\w+)\t([^\0]*)", listing)}
    contents = {commits[0]: blobs}
    every_path = set(blobs)
    for commit, changes in zip(commits[1:], _differences(commits, root), strict=False):
        blobs = contents[commit] = blobs.copy()
        for blob, path in changes:
            if blob.strip("0"):
                blobs[path] = blob
                every_path.add(path)
            else:
                blobs.pop(path, None)
    manifest_paths = list(filter(manifests.is_manifest, every_path))
    return {commit: CommitTree(root, objects, contents.get(commit, {}), manifest_paths) for commit in commits}


def look_back(wanted: Mapping[CommitTree, set[Needle]], passed_over: Mapping[str, str]) -> None:
    """Have several commits' answers ready. Content that they share is read once.

    A file is passed over where it has the blob that `passed_over` gives for it.
    """
    for tree, found in _search(wanted, passed_over).items():
        tree.keep_answers(wanted[tree], found)


def _differences(commits: Sequence[str], root: Path) -> list[list[tuple[str, str]]]:
    """For each commit but the first, the new blob and the path of each file that differs from the commit before."""
    if len(commits) < 2:
        return []
    pairs = "".join(f"{commit} {previous}\n" for previous, commit in pairwise(commits))
    options = ("--stdin", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--relative", "--always")
    output = os.fsdecode(git.run(root, "diff-tree", *options, stdin=pairs.encode()) or b"")
    found: list[list[tuple[str, str]]] = []
    for blob, path in re.findall(r":\d+ \d+ \w+ (\w+) \w\0([^\0]*)\0|\w+\0", output):
        if path:
            found[-1].append((blob, path))
        else:
            found.append([])
    return found


def _search(
    wanted: Mapping[CommitTree, set[Needle]], passed_over: Mapping[str, str]
) -> dict[CommitTree, dict[Needle, str]]:
    found: dict[CommitTree, dict[Needle, str]] = {tree: {} for tree in wanted}
    seekers: dict[Needle, list[CommitTree]] = {}
    versions: dict[str, set[str]] = {}
    for tree, needles in wanted.items():
        for needle in needles:
            seekers.setdefault(needle, []).append(tree)
        if needles:
            scopes = tuple({needle.scope for needle in needles})
            for path, blob in tree.blobs.items() - passed_over.items():
                if path.startswith(scopes):
                    versions.setdefault(path, set()).add(blob)
    if not seekers:
        return found

    files = [(path, blob) for path in code_first(sorted(versions), set(seekers)) for blob in sorted(versions[path])]
    contents = next(iter(wanted)).objects.read_many([blob for _, blob in files])
    sieve = Sieve(seekers)
    for (path, blob), data in zip(files, contents, strict=True):
        candidates = sieve.candidates_in_version(path, data) if len(versions[path]) > 1 else sieve.candidates(data)
        for needle in candidates:
            holders = [tree for tree in seekers[needle] if tree.blobs.get(path) == blob]
            if holders and may_hold(path, needle) and needle.occurs_in(data):
                for tree in holders:
                    found[tree][needle] = path
                    seekers[needle].remove(tree)
                if not seekers[needle]:
                    sieve.discard(needle)
        if sieve.is_empty:
            break
    return found
