"""The files that a document's statements are for: by its folder, by its front matter, and by its headings."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath

from zeref.guards.fact import MAX_GLOBS
from zeref.importer.readers.items import pattern, says
from zeref.importer.readers.outline import Document
from zeref.model.errors import InputError
from zeref.project import scope

_GLOB_KEYS = ("applies_to", "paths", "globs", "applyto", "filematchpattern", "files")
_ALWAYS = {"alwaysapply": "true", "trigger": "always_on", "inclusion": "always"}
_EVERYTHING = {"*", "**", "**/*", "*.*", "**/*.*"}
_LIST_ENTRY = re.compile(r"(?:\{[^{}]*\}|[^,\n])+")
_NAME_IN_HEADING = re.compile(r"`([^`]+)`|(@?[\w.-]+(?:/[\w.*-]*)+)")


class Layout:
    """The folders and packages of a project, known from the names of its files, which are asked for only if needed."""

    def __init__(self, files: Iterable[str] = ()) -> None:
        self._files = files

    def is_folder(self, name: str) -> bool:
        return name in self._folders

    def package(self, name: str, below: str) -> str | None:
        """The folder of the one package of this name. `@shop/api` is taken to be in a folder called `api`."""
        folders = self._packages.get(name.rpartition("/")[2].lower(), [])
        inside = [folder for folder in folders if not below or folder.startswith(f"{below}/")]
        return inside[0] if len(inside) == 1 else None

    @cached_property
    def _names(self) -> list[str]:
        return list(self._files)

    @cached_property
    def _folders(self) -> set[str]:
        parents = {posixpath.dirname(name) for name in self._names}
        return parents | {str(above) for folder in parents for above in PurePosixPath(folder).parents}

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        packages = defaultdict(list)
        for folder in sorted({posixpath.dirname(name) for name in self._names if says("manifest", name)}):
            if folder and not says("no package", folder):
                packages[posixpath.basename(folder).lower()].append(folder)
        return packages


def home_of(path: PurePosixPath) -> str:
    """The folder that an instruction file speaks for, which is empty for the whole project."""
    folder = pattern("rules home").sub("", str(path.parent))
    return "" if folder == "." or path.is_absolute() else folder


def folder_scope(folder: str) -> tuple[str, ...]:
    return (f"{_literal(folder)}/**",) if folder else ()


def header_scope(document: Document, home: str = "") -> tuple[str, ...]:
    """The globs in the front matter, as globs from the project's root. Without any, the whole of `home`."""
    globs = list(dict.fromkeys(_header_globs(document)))
    always = any(document.field(name).lower() == value for name, value in _ALWAYS.items())
    if always or not globs or not _EVERYTHING.isdisjoint(globs):
        return folder_scope(home)
    return tuple(_below(home, glob) for glob in globs)


def heading_folders(document: Document, home: str, layout: Layout) -> dict[tuple[str, ...], str]:
    """The folder that each heading names, by the heading's path, for those that name one."""
    named: dict[tuple[str, ...], str] = {}
    by_a_bare_word: dict[tuple[str, ...], dict[tuple[str, ...], str]] = defaultdict(dict)
    for heading in document.blocks:
        if heading.kind != "heading":
            continue
        if folder := _spelt_out(heading.text, home, layout):
            named[heading.path] = folder
        elif (word := says("package heading", heading.text)) and (folder := layout.package(word["name"], home)):
            found = named if word["sort"] else by_a_bare_word[heading.path[:-1]]
            found[heading.path] = folder
    # "Testing" may be a topic even where a package has that name. Beside "Backend", "Frontend" is a package.
    for siblings in by_a_bare_word.values():
        if len(set(siblings.values())) > 1:
            named |= siblings
    return named


def _spelt_out(heading: str, home: str, layout: Layout) -> str | None:
    """The one folder that a heading gives as a path, or as a package's name in code or with its `@scope`."""
    folders = set()
    for found in _NAME_IN_HEADING.finditer(heading):
        name = found[0].strip("`").removeprefix("./").rstrip("/*")
        path = posixpath.join(home, name)
        if name.startswith("@") or (found[1] and "/" not in found[0]):
            folders.add(layout.package(name, home))
        elif layout.is_folder(path):
            folders.add(path)
        elif says("package path", name):
            folders.add(name if layout.is_folder(name) or name == home else path)
    folders.discard(None)
    return folders.pop() if len(folders) == 1 else None


def _header_globs(document: Document) -> Iterator[str]:
    """Tools take a list, or one string with commas. Rulesync may keep Cursor's globs under `cursor`."""
    cursor = document.header.get("cursor")
    values = [document.header.get(key) for key in _GLOB_KEYS]
    values.append(cursor.get("globs") if isinstance(cursor, dict) else None)
    value: object = next(filter(None, values), [])
    count = 0
    for entry in value if isinstance(value, list) else [value]:
        if not isinstance(entry, str):
            continue
        if entry.startswith("[") and entry.endswith("]"):  # A list that YAML could not read, such as `[*.ts]`.
            entry = entry[1:-1]
        for written in _LIST_ENTRY.findall(entry):
            glob = written.strip().strip("\"'").removeprefix("./")
            if glob in ("", "null", "~"):
                continue
            if not scope.is_readable(glob):
                raise InputError("Its front matter has a glob that cannot be read.", "Write it as in .gitignore.")
            if (count := count + 1) > MAX_GLOBS:
                raise InputError(f"Its front matter has over {MAX_GLOBS} globs.", "Name their folders instead.")
            yield glob


def _below(home: str, glob: str) -> str:
    """The globs of a nested rules folder start from the folder that holds it."""
    negation, glob = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    if not home or glob.startswith(f"{home}/"):
        return negation + glob
    at_any_depth = "" if "/" in glob.rstrip("/") else "**/"
    return f"{negation}{_literal(home)}/{at_any_depth}{glob.lstrip('/')}"


def _literal(folder: str) -> str:
    """A folder such as `app/[slug]` as a glob that matches nothing else."""
    return re.sub(r"[\[*?]|^[!#]", r"[\g<0>]", folder).replace("[!]", "\\!")
