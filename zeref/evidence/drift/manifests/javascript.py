"""The manifests of npm, pnpm, Yarn, Bun and Deno."""

import json
import re

from zeref.evidence.drift.manifests.manifest import Manifest, commands_in, own_version, strings, table, versions_in

_GROUPS = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")


def package(text: str, _name: str) -> Manifest:
    document = table(json.loads(text))
    dependencies = {}
    for group in _GROUPS:
        dependencies.update(versions_in(table(document, group)))
    dependencies.update(versions_in(table(document, "workspaces", "catalog")))
    versions = own_version(document) | versions_in(table(document, "engines")) | versions_in(table(document, "volta"))
    for manager in strings(document.get("packageManager")):
        name, _, version = manager.partition("@")
        versions[name] = version.partition("+")[0]
    programs = [*table(document, "bin").values(), document.get("bin"), document.get("main")]
    return Manifest(commands_in(table(document, "scripts")), dependencies, versions, tuple(strings(programs)))


def deno(text: str, _name: str) -> Manifest:
    from zeref.text import jsonc

    document = jsonc.parse(text).value
    dependencies = {}
    for specifier in strings(list(table(document, "imports").values())):
        if match := re.match(r"(?:npm|jsr):(@?[^@]+)@?([^/]*)", specifier):
            dependencies[match[1]] = match[2]
    return Manifest(commands_in(table(document, "tasks")), dependencies, own_version(document))


def catalog(text: str, _name: str) -> Manifest:
    """The versions that the packages of a pnpm workspace share."""
    # YAML is slow to parse, so the parser is given only the catalogs, without their comments.
    catalogs = re.findall(r"(?m)^catalogs?:.*(?:\n(?:[ \t].*)?)*", re.sub(r"(?m)^[ \t]*#.*\n", "", text))
    if not catalogs:
        return Manifest()
    from zeref.text.yaml import parse_mapping

    document = parse_mapping("\n".join(catalogs))
    dependencies = {}
    for name in table(document, "catalogs"):
        dependencies.update(versions_in(table(document, "catalogs", name)))
    return Manifest(dependencies=dependencies | versions_in(table(document, "catalog")))
