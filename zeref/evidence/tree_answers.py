"""What the working tree is known to have lost. An answer outlives the edits that cannot bring the thing back."""

import os
import zlib
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from zeref.evidence.cache import Cache
from zeref.model.claims import Json
from zeref.project import git
from zeref.project.files import trusted_stamp
from zeref.project.locate import Place

if TYPE_CHECKING:
    from pathlib import Path

MAX_EDITED_FILES = 200
MAX_EDITED_BYTES = 4_000_000
"""After larger edits, nothing is carried over."""
_FIELDS_BEFORE_THE_PATH = {"1": 8, "u": 10, "?": 1}
"""For each type of entry in the second version of `git status --porcelain`."""


class Signs(NamedTuple):
    """What an edit must have to change an answer, unless it is to a manifest or a `.gitignore`. In lower case."""

    in_path: list[str]
    in_content: list[str]


class _Status(NamedTuple):
    head: str
    top: "Path"
    edits: dict[str, str] | None
    """A mark for each file that is not as in HEAD. None if one is too fresh for its timestamp to be trusted."""


class TreeAnswers:
    def __init__(self, place: Place, cache: Cache) -> None:
        self._place = place
        self._cache = cache

    @property
    def head(self) -> str:
        return self._status.head

    def known(self) -> Json:
        if self._version is None:
            return {}
        return {key: answer for key, (answer, _) in self._cache.answers("tree", self._version).items()}

    def keep(self, key: str, answer: object, signs: Signs | None) -> None:
        """With no signs, the answer lasts until any file changes."""
        if self._version:
            self._cache.keep("tree", self._version, {key: (answer, signs)})

    @cached_property
    def _version(self) -> str | None:
        """It changes when any file does. The first use brings the cache up to it."""
        head, _, edits = self._status
        if edits is None:
            return None
        version = f"{head} {zlib.crc32(ascii(edits).encode())}"
        last = self._cache.answers("last tree", head)
        if last.get("version") != version:
            earlier = self._cache.answers("tree", last.get("version", ""))
            edited = {path for path, _ in edits.items() ^ last.get("edits", {}).items()}
            self._cache.keep("tree", version, self._untouched(earlier, edited))
            self._cache.keep("last tree", head, {"version": version, "edits": edits})
        return version

    def _untouched(self, answers: Json, edited: set[str]) -> Json:
        if not answers or len(edited) > MAX_EDITED_FILES:
            return {}
        from zeref.evidence.drift.manifests import is_manifest

        content = self._content_of(edited)
        if content is None or any(is_manifest(path) or path.endswith(".gitignore") for path in edited):
            return {}
        paths = "\n".join(edited).lower()
        kept = {}
        for key, (answer, signs) in answers.items():
            if signs:
                in_path, in_content = signs
                if not any(word in paths for word in in_path) and not any(word in content for word in in_content):
                    kept[key] = (answer, signs)
        return kept

    def _content_of(self, paths: set[str]) -> str | None:
        files = [self._status.top / path for path in paths]
        try:
            regular = [file for file in files if file.is_file() and not file.is_symlink()]
            if sum(file.stat().st_size for file in regular) > MAX_EDITED_BYTES:
                return None
            return "\n".join(file.read_text("utf-8", "replace") for file in regular).lower()
        except OSError:
            return None

    @cached_property
    def _status(self) -> _Status:
        repository = git.repository(self._place.root)
        options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all")
        paths = (".", f":(exclude,literal){self._place.folder.name}")
        status = git.run(self._place.root, "--no-optional-locks", "status", *options, "--", *paths)
        if repository is None or status is None:
            return _Status("", self._place.root, None)
        entries = os.fsdecode(status).split("\0")
        edits = {}
        for entry in entries:
            if fields := _FIELDS_BEFORE_THE_PATH.get(entry[:1]):
                *state, path = entry.split(" ", fields)
                stamp = trusted_stamp(os.path.join(repository.top, path))
                if stamp is None:
                    return _Status(entries[0], repository.top, None)
                edits[path] = f"{zlib.crc32(ascii(state).encode())} {stamp}"
        return _Status(entries[0], repository.top, edits)
