"""The object store in `raw/`: source material and tool output, named by content, which claims cite as `raw:REF`."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from zeref.project.files import TEMPORARY, replace, untracked_folder
from zeref.project.locate import Place

DIGITS = 12


def put(place: Place, data: bytes | Iterable[bytes]) -> str:
    """Store bytes, whole or in pieces, and return their reference. The caller has masked the credentials in them."""
    folder, digest = objects(place), hashlib.sha256()
    untracked_folder(folder.parent)
    folder.mkdir(exist_ok=True)
    temporary = folder / f".{os.urandom(6).hex()}{TEMPORARY}"
    try:
        with temporary.open("wb") as file:
            for piece in [data] if isinstance(data, bytes) else data:
                digest.update(piece)
                file.write(piece)
        ref = digest.hexdigest()[:DIGITS]
        replace(temporary, folder / ref)  # Also over its twin, which makes that recent again for pruning.
    finally:
        temporary.unlink(missing_ok=True)
    return ref


def ref_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGITS]


def objects(place: Place) -> Path:
    """The folder in which each object is a file, named by its reference."""
    return place.folder / "raw" / "objects"
