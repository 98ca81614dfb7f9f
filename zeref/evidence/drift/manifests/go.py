"""go.mod, whose grammar is one directive to a line, or a block of them in brackets."""

from zeref.evidence.drift.manifests.manifest import Manifest


def module(text: str, _name: str) -> Manifest:
    dependencies = {}
    versions = {}
    block: list[str] = []
    for line in text.splitlines():
        code, _, comment = line.partition("//")
        match [*block, *code.split()]:
            case [directive, "("]:
                block = [directive]
            case [_, ")"]:
                block = []
            case ["go", version]:
                versions["go"] = version
            case ["require", path, version] if comment.strip() != "indirect":
                dependencies[path.strip('"')] = version
    return Manifest(dependencies=dependencies, versions=versions)
