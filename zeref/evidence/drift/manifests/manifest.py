"""What every reader of a manifest returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, eq=False, repr=False)
class Manifest:
    tasks: Mapping[str, str] = field(default_factory=dict)
    """The name of each script or task, and what it runs."""
    dependencies: Mapping[str, str] = field(default_factory=dict)
    """The name of each package that is depended on, and its version or range, which may be empty."""
    versions: Mapping[str, str] = field(default_factory=dict)
    """The versions of what is not a dependency: the language, a tool, an image, or the package itself."""
    entry_points: tuple[str, ...] = ()
    """Files that the build makes and the package exposes, from the manifest's folder."""


def table(document: object, *keys: str) -> dict[str, Any]:
    """The table under these keys. It is empty if there is anything else in that place."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def strings(value: object) -> list[str]:
    """The strings in a list, or the one string that stands in place of a list."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def version_in(value: object) -> str:
    """A version that is given alone, first in a list, or as the `version` of a table."""
    if isinstance(value, dict):
        value = value.get("version")
    return next(iter(strings(value)), "")


def versions_in(entries: Mapping[str, object]) -> dict[str, str]:
    return {name: version_in(value) for name, value in entries.items()}


def commands_in(entries: Mapping[str, object]) -> dict[str, str]:
    return {name: str(command) for name, command in entries.items()}


def one_version(tool: str, value: object) -> dict[str, str]:
    """The tool with its version, if one is given."""
    version = version_in(value)
    return {tool: version} if version else {}


def own_version(package: Mapping[str, object]) -> dict[str, str]:
    name = package.get("name")
    return {name: version_in(package.get("version"))} if isinstance(name, str) else {}
