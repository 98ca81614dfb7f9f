"""The manifests of Cargo and rustup."""

import tomllib

from zeref.evidence.drift.manifests.manifest import (
    Manifest,
    commands_in,
    one_version,
    own_version,
    strings,
    table,
    versions_in,
)

_GROUPS = ("build-dependencies", "dev-dependencies", "dependencies")


def cargo(text: str, _name: str) -> Manifest:
    document = tomllib.loads(text)
    dependencies = {}
    for holder in (*table(document, "target").values(), document, table(document, "workspace")):
        for group in _GROUPS:
            dependencies.update(versions_in(table(holder, group)))
    package = table(document, "package") | table(document, "workspace", "package")
    versions = own_version(package)
    for minimum in strings(package.get("rust-version")):
        versions["rust"] = f">={minimum}"
    for edition in strings(package.get("edition")):
        versions["edition"] = edition
    return Manifest(dependencies=dependencies, versions=versions)


def aliases(text: str, _name: str) -> Manifest:
    return Manifest(commands_in(table(tomllib.loads(text), "alias")))


def toolchain(text: str, _name: str) -> Manifest:
    """The file holds either TOML or the channel alone."""
    if "[toolchain]" not in text:
        return Manifest(versions={"rust": text.strip()})
    return Manifest(versions=one_version("rust", table(tomllib.loads(text), "toolchain").get("channel")))
