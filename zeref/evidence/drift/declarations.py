"""Where a tree's manifests declare a package or a tool, looked up by any name that people call it."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from zeref.evidence.drift import manifests, packages, roles
from zeref.evidence.drift.manifests import Manifest
from zeref.evidence.drift.trees import FileTree

_NUMBER = r"\d{1,9}(?:\.\d{1,9}){0,2}"


class Declaration(NamedTuple):
    path: str
    package: str
    spec: str
    is_dependency: bool

    @property
    def version(self) -> str:
        """The lowest version that it allows. Empty if it gives none."""
        allowed = re.sub(r"(?:<|!=)[^,|]*", "", self.spec)
        found = re.match(rf"(?:[a-z]+-)?[\s,v=^~>]*({_NUMBER})", allowed)
        return found[1] if found else ""

    @property
    def is_minimum(self) -> bool:
        return self.spec.lstrip().startswith(">") or "||" in self.spec

    @property
    def is_in_a_version_file(self) -> bool:
        return self.path.endswith((".nvmrc", "-version", ".tool-versions"))

    def agrees_with(self, stated: str) -> bool:
        """`18` agrees with `^18.2.0`, and so does `18.2`. Only the parts that both give are compared."""
        pairs = zip(stated.rstrip("+").split("."), self.version.split("."), strict=False)
        return bool(self.version) and all(int(one) == int(other) for one, other in pairs)


ByKey = dict[str, list[Declaration]]


def declared_in(said: str, tree: FileTree, nearest_to: str, within: str = "") -> list[Declaration]:
    """The declarations in or above the folder `within`. Those in the folder `nearest_to` come first."""
    key = packages.key_of(said)
    known_keys, by_manifest = _index(tree)
    if key not in known_keys:
        return []
    above = roles.ancestors(within)
    found = []
    for path, by_key in by_manifest.items():
        if key in by_key and (roles.is_within(path, within) or posixpath.dirname(path) in above):
            found += by_key[key]
    return sorted(found, key=lambda one: not roles.is_within(one.path, nearest_to))


def declared_by(said: str, path: str, manifest: Manifest | None) -> list[Declaration]:
    return _by_key(path, manifest).get(packages.key_of(said), [])


def every_package(tree: FileTree) -> set[str]:
    found: set[str] = set()
    for by_key in _index(tree)[1].values():
        for declarations in by_key.values():
            found.update(one.package for one in declarations)
    return found


@lru_cache(maxsize=4)
def _index(tree: FileTree) -> tuple[set[str], dict[str, ByKey]]:
    known_keys: set[str] = set()
    by_manifest = {}
    for path in tree.manifest_paths:
        form = manifests.format_of(path)
        if form and form.has_versions and not roles.is_side_project(path):
            by_manifest[path] = _by_key(path, tree.manifest(path))
            known_keys.update(by_manifest[path])
    return known_keys, by_manifest


@lru_cache(maxsize=2000)
def _by_key(path: str, manifest: Manifest | None) -> ByKey:
    found: ByKey = {}
    if manifest is None:
        return found
    for specs, is_dependency in ((manifest.versions, False), (manifest.dependencies, True)):
        for package, spec in specs.items():
            for key in packages.own_keys(package):
                found.setdefault(key, []).append(Declaration(path, package, spec, is_dependency))
    return found
