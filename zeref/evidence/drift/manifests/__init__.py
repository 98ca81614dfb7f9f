"""Manifests: the files that declare a project's tasks, dependencies and versions. Each has one small reader."""

import re
from functools import cache
from importlib import import_module
from typing import NamedTuple

from zeref.evidence.drift.manifests.manifest import Manifest
from zeref.model.errors import InputError

__all__ = ["FORMATS", "Format", "Manifest", "format_of", "is_manifest", "read"]


class Format(NamedTuple):
    pattern: str
    """Matches the end of a path, in any letter case."""
    reader: str
    """The module and the function. A module is imported only when a file needs it."""
    runners: tuple[str, ...] = ()
    """The programs that run its tasks."""
    has_versions: bool = True


FORMATS = (
    Format(r"package\.json", "javascript.package", ("npm", "deno")),
    Format(r"deno\.jsonc?", "javascript.deno", ("deno",)),
    Format(r"pnpm-workspace\.yaml", "javascript.catalog"),
    Format(r"pyproject\.toml", "python.pyproject", ("python", "poe", "tox")),
    Format(r"[\w.-]*requirements[\w.-]*\.(?:txt|in)|requirements/[\w.-]+\.(?:txt|in)", "python.requirements"),
    Format(r"pipfile", "python.pipfile"),
    Format(r"setup\.cfg", "python.setup_cfg"),
    Format(r"tox\.ini", "python.tox_ini", ("tox",), has_versions=False),
    Format(r"tox\.toml", "python.tox_toml", ("tox",), has_versions=False),
    Format(r"go\.mod", "go.module"),
    Format(r"cargo\.toml", "rust.cargo"),
    Format(r"\.cargo/config(?:\.toml)?", "rust.aliases", ("cargo",), has_versions=False),
    Format(r"rust-toolchain(?:\.toml)?", "rust.toolchain"),
    Format(r"gemfile|[\w.-]+\.gemspec", "ruby.gems"),
    Format(r"pom\.xml", "java.pom"),
    Format(r"[\w.-]+\.gradle(?:\.kts)?", "java.gradle"),
    Format(r"libs\.versions\.toml", "java.catalog"),
    Format(r"composer\.json", "php.composer", ("composer",)),
    Format(r"(?:gnu)?makefile|[\w.-]+\.mk", "runners.makefile", ("make",), has_versions=False),
    Format(r"\.?justfile|[\w.-]+\.just", "runners.justfile", ("just",), has_versions=False),
    Format(r"taskfile(?:\.dist)?\.ya?ml", "runners.taskfile", ("task",), has_versions=False),
    Format(r"\.?mise\.toml|\.?mise/config\.toml", "runners.mise", ("mise",)),
    Format(r"\.nvmrc|\.(?:node|python|ruby|go|java|bun|terraform)-version", "tools.version_file"),
    Format(r"\.tool-versions", "tools.tool_versions"),
    Format(r"(?:[\w.-]+\.)?(?:docker|container)file(?:\.[\w-]+)?", "tools.dockerfile"),
    Format(r"(?:docker-)?compose(?:\.[\w-]+)?\.ya?ml", "tools.compose"),
)


def format_of(path: str) -> Format | None:
    folder, _, name = path.lower().rpartition("/")
    return _format_of(f"{folder.rpartition('/')[2]}/{name}")


def is_manifest(path: str) -> bool:
    return format_of(path) is not None


def read(path: str, text: str) -> Manifest | None:
    """None if the file is not a manifest, or is not valid, as in the middle of an edit or a merge."""
    found = format_of(path)
    if found is None:
        return None
    module, function = found.reader.split(".")
    reader = getattr(import_module(f"{__name__}.{module}"), function)
    try:
        manifest: Manifest = reader(text, path.rpartition("/")[2])
    except (ValueError, RecursionError, InputError):
        return None
    return manifest


@cache
def _format_of(tail: str) -> Format | None:
    match = _any_format().fullmatch(tail)
    return FORMATS[match.lastindex - 1] if match and match.lastindex else None


@cache
def _any_format() -> re.Pattern[str]:
    alternatives = "|".join(f"({one.pattern})" for one in FORMATS)
    return re.compile(f"(?:[^/]*/)?(?:{alternatives})")
