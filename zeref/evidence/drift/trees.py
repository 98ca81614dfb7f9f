"""The project's files as a whole, and as they are on disk."""

import glob
import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from zeref.evidence.drift import manifests, roles
from zeref.evidence.drift.manifests import Manifest
from zeref.evidence.drift.objects import MAX_FILE_BYTES, Objects
from zeref.evidence.drift.search import Needle, Sieve, words_in
from zeref.project import git
from zeref.project.tree import Tree, is_secret_store

PASSES_BEFORE_INDEXING = 4
"""An index of every word costs about as much as this many searches of the files."""


class FileTree(ABC):
    """Paths are relative to the project's root. Every answer is kept for the life of the object."""

    def __init__(self, root: Path, objects: Objects) -> None:
        self.root = root
        self.objects = objects
        self._manifests: dict[str, Manifest | None] = {}
        self._found: dict[Needle, str | None] = {}

    @property
    @abstractmethod
    def blobs(self) -> Mapping[str, str]:
        """Each file, with git's id for its content. The id is empty for content that git does not have."""

    @property
    @abstractmethod
    def manifest_paths(self) -> list[str]:
        """From the top of the project down."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """Empty for a file that is missing or over the limit."""

    @abstractmethod
    def _search(self, needles: set[Needle]) -> dict[Needle, str]:
        """The first file of code that holds each needle."""

    def has_file(self, path: str) -> bool:
        return path in self.blobs

    def has_folder(self, folder: str) -> bool:
        return f"\0/{folder}/" in self._listing

    def has(self, path: str) -> bool:
        return path in self.blobs or self.has_folder(path)

    def ending_in(self, tail: str) -> list[str]:
        """The files and folders whose paths end with these whole names."""
        found = set()
        for ending in ("\0", "/"):
            for start, at in self._places(f"/{tail}{ending}"):
                found.add(self._listing[start : at + 1 + len(tail)])
        return top_down(found)

    def containing(self, text: str) -> list[str]:
        """The files whose paths have the text in them. Each path is taken to begin with a slash."""
        return [self._listing[start : self._listing.index("\0", start)] for start, _ in self._places(text)]

    def manifest(self, path: str) -> Manifest | None:
        """None if the file cannot be parsed."""
        if path not in self._manifests:
            self._manifests[path] = self._parse(path)
        return self._manifests[path]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that git ignores. A build or a set-up step may make them."""
        query = b"\0".join(os.fsencode(path) for path in paths)
        if not query:
            return set()
        return set(fields(git.run(self.root, "check-ignore", "-z", "--stdin", "--no-index", stdin=query) or b""))

    def look_for(self, needles: Iterable[Needle]) -> None:
        """Search for all of these in one pass, so that `find` has its answers ready."""
        wanted = set(needles) - self._found.keys()
        if wanted:
            self.keep_answers(wanted, self._search(wanted))

    def keep_answers(self, sought: Iterable[Needle], found: Mapping[Needle, str]) -> None:
        self._found.update({needle: found.get(needle) for needle in sought})

    def find(self, needle: Needle) -> str | None:
        """A file of code that holds the needle."""
        self.look_for([needle])
        return self._found[needle]

    def _parse(self, path: str) -> Manifest | None:
        return self.objects.parse(path, self.read(path))

    @cached_property
    def _listing(self) -> str:
        """All paths in one string, which is searched far faster than a list."""
        return "\0/" + "\0/".join(self.blobs) + "\0"

    def _places(self, text: str) -> Iterator[tuple[int, int]]:
        """For each occurrence in the listing, where its path starts and where the text does."""
        at = self._listing.find(text)
        while at >= 0:
            yield self._listing.rindex("\0", 0, at + 1) + 2, at
            at = self._listing.find(text, at + 1)


class _Listed(NamedTuple):
    """The files in git's index, and the untracked ones."""

    blobs: dict[str, str]
    sparse: set[str]
    """Those that a sparse checkout leaves off the disk."""


class WorkingTree(FileTree):
    """What is on disk and is not ignored by git."""

    def __init__(self, root: Path, objects: Objects, without: str = ".git") -> None:
        """`without` is a folder at the root that is not listed, such as the memory's, which can be large."""
        super().__init__(root.resolve(), objects)
        self._without = without
        self._pathspec = (".", f":(exclude,literal){without}")
        self._passes = 0
        self._contents: dict[str, bytes] = {}

    @cached_property
    def blobs(self) -> Mapping[str, str]:
        blobs = dict(self._listed.blobs)
        if not git.repository(self.root):
            return blobs
        options = ("-z", "--name-status", "--relative", "--no-renames", "--ignore-submodules=dirty", "--no-ext-diff")
        changes = fields(git.run(self.root, "diff-files", *options, "--", *self._pathspec) or b"")
        for status, path in zip(changes[::2], changes[1::2], strict=True):
            if status == "D":
                blobs.pop(path, None)
            else:
                blobs[path] = ""
        return blobs

    @cached_property
    def manifest_paths(self) -> list[str]:
        """Most writes ask only for these, and so are spared having git look at every file for changes."""
        listed = filter(manifests.is_manifest, self._listed.blobs)
        return top_down(path for path in listed if path in self._listed.sparse or os.path.lexists(self.root / path))

    def read(self, path: str) -> bytes:
        """Paths also come from other people's history, so one that leads out of the project is not read."""
        if path not in self._contents:
            real = os.path.realpath(os.path.join(self.root, path.replace("\0", "")))
            inner = real.removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")
            is_allowed = not os.path.isabs(inner) and not is_secret_store(inner)
            self._contents[path] = self._read_listed(inner) if is_allowed else b""
        return self._contents[path]

    def has_file(self, path: str) -> bool:
        return os.path.isfile(self.root / path)

    def _search_in(self, paths: Iterable[str], needles: set[Needle]) -> dict[Needle, str]:
        sieve = Sieve(needles)
        found: dict[Needle, str] = {}
        for path in code_first(paths, needles):
            data = self._read_listed(path)
            for needle in sieve.candidates(data):
                if may_hold(path, needle) and needle.occurs_in(data):
                    found[needle] = path
                    sieve.discard(needle)
            if sieve.is_empty:
                break
        return found

    def _search(self, needles: set[Needle]) -> dict[Needle, str]:
        self._passes += 1
        if self._passes <= PASSES_BEFORE_INDEXING:
            return self._search_in(sorted(self.blobs), needles)
        holders = {path for needle in needles for word in needle.words for path in self._index.get(word.encode(), ())}
        return self._search_in(sorted(holders), needles)

    @cached_property
    def _index(self) -> dict[bytes, list[str]]:
        """The files of code that have each word."""
        index: dict[bytes, list[str]] = defaultdict(list)
        for path in filter(roles.is_code, self.blobs):
            for word in set(words_in(self._read_listed(path))):
                index[word].append(path)
        return index

    def _read_listed(self, path: str) -> bytes:
        # A link is not followed, and a pipe that has a file's name cannot make the read wait.
        flags = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
        try:
            descriptor = os.open(f"{self.root}/{path}", flags)
        except FileNotFoundError:
            return self.objects.read(self._listed.blobs[path]) if path in self._listed.sparse else b""
        except (OSError, ValueError):
            return b""
        try:
            size = os.fstat(descriptor).st_size
            return os.read(descriptor, size) if size <= MAX_FILE_BYTES else b""
        except OSError:
            return b""
        finally:
            os.close(descriptor)

    @cached_property
    def _listed(self) -> _Listed:
        listing = None
        if repository := git.repository(self.root):
            # Git walks a folder that only a pathspec excludes, and `ls-files --modified` looks at each file in it.
            left_out = (self.root / self._without).relative_to(repository.top).as_posix()
            options = ("-z", "-t", "--stage", "--others", "--exclude-standard", f"--exclude=/{glob.escape(left_out)}")
            listing = git.run(self.root, "ls-files", *options, "--", *self._pathspec)
        if listing is None:
            return _Listed(dict.fromkeys(Tree(self.root).files or (), ""), set())
        blobs = {}
        sparse = set()
        for entry in fields(listing):
            if entry[0] == "?":
                blobs[entry[2:].rstrip("/")] = ""
                continue
            details, _, path = entry.partition("\t")
            blobs[path] = details[9:-2] if entry[0] in "HS" else ""
            if entry[0] == "S":
                sparse.add(path)
        return _Listed(blobs, sparse)


def top_down(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: (path.count("/"), path))


def code_first(paths: Iterable[str], needles: set[Needle]) -> list[str]:
    """The files of code that any of the needles could be in, with tests and built files last."""
    scopes = tuple({f"{needle.scope}/".lstrip("/") for needle in needles})
    code = [path for path in paths if path.startswith(scopes) and roles.is_code(path)]
    return sorted(code, key=roles.is_secondary)


def may_hold(path: str, needle: Needle) -> bool:
    if not roles.is_within(path, needle.scope):
        return False
    return (needle.in_tests or not roles.is_side_project(path)) and not is_secret_store(path)


def fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
