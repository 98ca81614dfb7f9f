"""The manifest of Composer."""

import json

from zeref.evidence.drift.manifests.manifest import Manifest, commands_in, table, versions_in


def composer(text: str, _name: str) -> Manifest:
    document = json.loads(text)
    dependencies = versions_in(table(document, "require-dev") | table(document, "require"))
    versions = {"php": dependencies.pop("php")} if "php" in dependencies else {}
    return Manifest(commands_in(table(document, "scripts")), dependencies, versions)
