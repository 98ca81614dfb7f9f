"""History files: one per write, named by the hash of its content, and never changed."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from zeref.history.records import dump, fault_in
from zeref.model.claims import FORMAT, Json
from zeref.model.errors import InputError
from zeref.project.files import write_atomic

MAX_FILE_BYTES = 256 * 2**20
_FOR_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_HASH = re.compile("[0-9a-f]{32}")
_NONCE = re.compile("[0-9a-f]{12}")


class DamagedError(Exception):
    """A history file that cannot be used. The message completes a sentence about the file."""


class Header(NamedTuple):
    clock: int
    nonce: str
    parents: Sequence[str]
    replaces: str | None = None
    """After a purge: the hash that the file first had, by which later files know it."""

    def position(self, line: int) -> str:
        return f"{self.clock:010}{self.nonce}{line:07}"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def path_of(root: Path, name: str) -> Path:
    return root / name[:2] / f"{name}.jsonl"


def encode(header: Header, records: Sequence[Json]) -> bytes:
    first = {"format": FORMAT} | {name: value for name, value in header._asdict().items() if value is not None}
    indent = _indent_of_replacement(records) if header.replaces else ""
    return "".join(f"{indent}{dump(record)}\n" for record in (first, *records)).encode()


def _indent_of_replacement(records: Sequence[Json]) -> str:
    """If git took a replacement for a rename, two purges of one file would conflict.

    Git compares lines in pieces of 64 bytes, so each purge indents them differently.
    """
    marks = sum(record["type"] == "purge" for record in records)
    reasons = sum("reason" in record for record in records)
    return " " * (1 + (marks - reasons) % 63)


def save(root: Path, data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"One write may hold {MAX_FILE_BYTES:,} bytes at most.", "Send it in several batches.")
    name = digest(data)
    write_atomic(path_of(root, name), data, durable=True)
    return name


def read_bytes(path: str) -> bytes:
    """A file object would make twice as many system calls, and a rebuild reads every file."""
    try:
        descriptor = os.open(path, _FOR_READING)
        try:
            return _read_whole(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise DamagedError(f"cannot be read ({error.strerror}). Check its permissions") from None


def _read_whole(descriptor: int) -> bytes:
    size = os.fstat(descriptor).st_size
    if size > MAX_FILE_BYTES:
        raise DamagedError(f"is larger than {MAX_FILE_BYTES:,} bytes, which no write is. Restore it from git")
    data = os.read(descriptor, size)
    while len(data) < size and (more := os.read(descriptor, size - len(data))):
        data += more
    return data


def read_header(name: str, data: bytes) -> tuple[Header, bytes]:
    """Verify a file, and split it into its header and the lines of its events."""
    data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")  # As a checkout without attributes has it.
    first, _, rest = data.partition(b"\n")
    fields = _parse(first)
    if type(fields) is dict and type(fields.get("format")) is int and fields["format"] > FORMAT:
        raise DamagedError(f"is in format {fields['format']}, from a newer Zeref. Upgrade Zeref to read it")
    if digest(data) != name:
        raise DamagedError("is damaged: its content does not match its name. Restore it from git")
    try:
        header = Header(fields["clock"], fields["nonce"], fields["parents"], fields.get("replaces"))
        hashes = all(map(_HASH.fullmatch, [*header.parents, header.replaces or name]))
        if hashes and type(header.clock) is int and 0 < header.clock < 10**9 and _NONCE.fullmatch(header.nonce):
            return header, rest
    except (KeyError, TypeError):
        pass
    raise DamagedError("is damaged: its first line is no header. Restore it from git")


def read_records(lines: bytes) -> list[tuple[Json, str]]:
    """The record of each event, with the line that it was read from."""
    records = []
    for number, line in enumerate(lines.rstrip(b"\n").split(b"\n"), 2):
        record = _parse(line)
        if fault := fault_in(record):
            raise DamagedError(f"is damaged: line {number} {fault}. Restore it from git")
        records.append((record, line.decode()))
    return records


def _parse(line: bytes) -> Any:
    try:
        text = line.decode()
        item = json.loads(text)
        if "\\ud" in text or "\\uD" in text:
            dump(item).encode()  # Fails on half a character.
    except (ValueError, RecursionError):
        return None
    return item
