"""The contents of git's blobs, through one process that starts when it is first needed."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from zeref.evidence.drift import manifests
from zeref.evidence.drift.manifests import Manifest
from zeref.text.encoding import decode

if TYPE_CHECKING:
    from subprocess import Popen

MAX_FILE_BYTES = 2_000_000
"""A larger file is taken for data, and is not searched."""
_BATCH = 50
"""This many ids fit in a pipe on every system, so that asking for them cannot block while git is answering."""


class Objects:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: Popen[bytes] | None = None
        self._manifests: dict[tuple[str, bytes | str], Manifest | None] = {}

    def read(self, blob: str) -> bytes:
        """Empty for a blob that this clone lacks, or that is over the limit."""
        return self._read_batch([blob])[0]

    def read_many(self, blobs: Sequence[str]) -> Iterator[bytes]:
        for start in range(0, len(blobs), _BATCH):
            yield from self._read_batch(blobs[start : start + _BATCH])

    def parse(self, path: str, data: bytes) -> Manifest | None:
        """A manifest is parsed once, however many commits have the same content."""
        key = (path, data)
        if key not in self._manifests:
            self._manifests[key] = manifests.read(path, decode(data) or "")
        return self._manifests[key]

    def parse_blob(self, path: str, blob: str) -> Manifest | None:
        if (path, blob) not in self._manifests:
            self._manifests[path, blob] = self.parse(path, self.read(blob))
        return self._manifests[path, blob]

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None

    def _read_batch(self, blobs: Sequence[str]) -> list[bytes]:
        process = self._started()
        assert process.stdin and process.stdout
        process.stdin.write("".join(f"{blob}\n" for blob in blobs).encode())
        process.stdin.flush()
        contents = []
        for _ in blobs:
            size = process.stdout.readline().rpartition(b" ")[2].strip()  # Or "missing", after a name of any shape.
            data = process.stdout.read(int(size) + 1)[:-1] if size.isdigit() else b""
            contents.append(data if len(data) <= MAX_FILE_BYTES else b"")
        return contents

    def _started(self) -> "Popen[bytes]":
        from subprocess import DEVNULL, PIPE, Popen

        if self._process is None:
            command = ["git", "cat-file", "--batch"]
            self._process = Popen(command, cwd=self._root, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        return self._process
