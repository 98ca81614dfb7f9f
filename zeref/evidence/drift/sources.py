"""Choosing and reading the documents to check."""

import os
from collections.abc import Sequence
from pathlib import Path

from zeref.evidence.drift import roles
from zeref.evidence.drift.objects import MAX_FILE_BYTES
from zeref.evidence.drift.trees import WorkingTree
from zeref.model.errors import InputError
from zeref.project.tree import is_secret_store
from zeref.text.encoding import decode

_DOCUMENTS = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".adoc", ".txt")


def instruction_files(tree: WorkingTree) -> dict[str, str]:
    """The text of each, by its path. A link is passed over, unless it leads to a file that has another name."""
    texts = {}
    for path in filter(roles.is_instructions, tree.blobs):
        target = _inside(tree.root, tree.root / path)
        if not target or roles.is_borrowed(path):
            continue
        if text := decode(tree.read(target)):
            texts[target] = text
        elif target.endswith(_DOCUMENTS) and tree.has_file(target):  # It is empty, or this says why it is not read.
            texts[target] = _read(tree.root / target, target)
    return texts


def named_files(tree: WorkingTree, typed: Sequence[str]) -> dict[str, str]:
    """The files that were named, and the documents in the folders that were."""
    texts = {}
    for one in typed:
        start = Path(one) if os.path.lexists(one) else tree.root / one
        path = _inside(tree.root, start)
        if path is None:
            raise InputError(f"{one} is outside the repository.", "Run the command in the repository that holds it.")
        if start.is_dir():
            for inner in _documents_in(tree, "" if path == "." else path):
                texts[inner] = decode(tree.read(inner)) or ""
        else:
            texts[path] = _read(start, path)
    return texts


def _documents_in(tree: WorkingTree, folder: str) -> list[str]:
    inside = [path for path in tree.blobs if roles.is_within(path, folder) and path.lower().endswith(_DOCUMENTS)]
    return [path for path in inside if not roles.is_borrowed(path) and not roles.is_changelog(path)]


def _read(file: Path, path: str) -> str:
    if not file.is_file():
        raise InputError(f"There is no file {path}.", "Name a document, or nothing to check the instruction files.")
    if is_secret_store(path):
        raise InputError(f"{path} looks like a store of secrets.", "Name a document.")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes.", "Split it.")
    text = decode(file.read_bytes())
    if text is None:
        raise InputError(f"{path} is not text.", "Name a Markdown or text file.")
    return text


def _inside(root: Path, file: Path) -> str | None:
    """The path from the root, with links followed. None if that leads out of it."""
    real = Path(os.path.realpath(file))
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None
