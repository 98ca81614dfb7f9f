"""Dependencies and tools, and their versions."""

import re

from zeref.evidence.drift import packages, roles
from zeref.evidence.drift.declarations import Declaration, declared_by, declared_in, every_package
from zeref.evidence.drift.kinds.kind import Kind
from zeref.evidence.drift.mention import AS_CODE, Mention
from zeref.evidence.drift.search import Needle, longest_word
from zeref.evidence.drift.trees import FileTree
from zeref.model.names import Loss, Name

_LANGUAGES = ("node", "python", "go", "rust", "java", "ruby", "php")


class Dependencies(Kind):
    def resolve(self, mention: Mention, tree: FileTree, scope: str) -> Name | None:
        declared = [one for one in declared_in(mention.said, tree, scope) if one.is_dependency]
        if not declared:
            return None
        is_spelled_out = mention.value == AS_CODE and mention.said == declared[0].package
        if packages.is_ordinary_word(mention.said) and not (mention.firm or is_spelled_out):
            return None
        return Name("dependency", mention.said, declared[0].path, "", _scope(declared[0], scope), mention.firm)

    def loss(self, name: Name, tree: FileTree) -> Loss | None:
        """A program that is run from the project's environment needs its dependency.

        Any other mention may be of the product and not of the package, so it holds while the project shows any use.
        """
        if declared_in(name.said, tree, "", within=name.scope) or _is_unreadable(name, tree):
            return None
        if not name.exact and _is_otherwise_in_use(name, tree):
            return None
        return Loss(name, f"{name.said} is gone from {name.where}")

    def is_held_by(self, name: Name, path: str, data: bytes, tree: FileTree) -> bool:
        return any(declared_by(name.said, path, tree.objects.parse(path, data)))

    def needle_to_keep(self, name: Name) -> Needle | None:
        spellings = {name.said}
        if not packages.is_ordinary_word(longest_word(name.said)):
            spellings.add(name.said.lower())
        pattern = "|".join(map(re.escape, sorted(spellings)))
        words = tuple(sorted(map(longest_word, spellings)))
        return Needle(words, rf"(?:{pattern})(?![\w-])", r"(?<![\w-])", name.scope, in_tests=False)


class Versions(Kind):
    def resolve(self, mention: Mention, tree: FileTree, scope: str) -> Name | None:
        agreeing = [one for one in declared_in(mention.said, tree, scope) if one.agrees_with(mention.value)]
        is_minimum = mention.value.endswith("+")
        if is_minimum:  # A later version of a library still meets the minimum.
            agreeing = [one for one in agreeing if not one.is_dependency]
        if not agreeing:
            return None
        source = min(agreeing, key=lambda one: (not roles.is_within(one.path, scope), one.is_minimum != is_minimum))
        return Name("version", mention.said, source.path, mention.value, _scope(source, scope))

    def loss(self, name: Name, tree: FileTree) -> Loss | None:
        declared = declared_in(name.said, tree, "", within=name.scope)
        if not declared:
            return None if _is_unreadable(name, tree) else _lost_with_its_version(name, tree)
        versioned = [one for one in declared if one.version]
        sources = [one for one in versioned if one.path == name.where] or versioned
        if not sources or any(one.agrees_with(name.value) for one in sources):
            return None
        return _other_version(name, sources[0])

    def is_held_by(self, name: Name, path: str, data: bytes, tree: FileTree) -> bool:
        declared = declared_by(name.said, path, tree.objects.parse(path, data))
        return any(one.agrees_with(name.value) for one in declared)

    def disagreement(self, mention: Mention, tree: FileTree, scope: str) -> Loss | None:
        declared = [one for one in declared_in(mention.said, tree, scope) if one.version]
        # A file such as .nvmrc says which version is in use, whatever else the project would accept.
        if not mention.value.endswith("+"):
            declared = [one for one in declared if one.is_in_a_version_file] or declared
        if not declared or any(one.agrees_with(mention.value) for one in declared):
            return None
        if packages.is_ordinary_word(mention.said) and mention.said.islower() and declared[0].is_dependency:
            return None
        stated = _numbers(mention.value)
        for one in declared:
            if mention.value.endswith("+"):
                is_denied = one.is_minimum and not one.is_dependency and stated < _numbers(one.version)
            else:
                is_denied = not one.is_minimum or stated < _numbers(one.version)
            if is_denied:
                return _other_version(Name("version", mention.said, one.path, mention.value), one)
        return None


def _scope(declaration: Declaration, scope: str) -> str:
    return scope if roles.is_within(declaration.path, scope) else ""


def _is_unreadable(name: Name, tree: FileTree) -> bool:
    return name.where in tree.blobs and tree.manifest(name.where) is None


def _is_otherwise_in_use(name: Name, tree: FileTree) -> bool:
    key = packages.key_of(name.said)
    if not packages.is_ordinary_word(key):
        if any(key in packages.family_keys(package) for package in every_package(tree)):
            return True
        if any(roles.is_code(path) for path in tree.containing(f"/{key}.") + tree.containing(f"/.{key}")):
            return True
    needle = Dependencies().needle_to_keep(name)
    return needle is not None and tree.find(needle) is not None


def _lost_with_its_version(name: Name, tree: FileTree) -> Loss | None:
    """A language or a service may still be in use, with its version given somewhere that no reader knows."""
    if _is_otherwise_in_use(name, tree) or packages.key_of(name.said) in _LANGUAGES:
        return None
    return Loss(name, f"{name.said} is gone from {name.where}")


def _other_version(name: Name, source: Declaration) -> Loss:
    stated = name.value.rstrip("+")
    now = ".".join(source.version.split(".")[: stated.count(".") + 1])
    spec = source.version if re.search("[:@/]", source.spec) else source.spec  # An address may hold a password.
    return Loss(name, f"{source.path} has {name.said} {spec}, not {stated}", now)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.rstrip("+").split(".")]
