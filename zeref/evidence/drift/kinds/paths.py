"""Files, folders and globs."""

import posixpath
import re
from urllib.parse import unquote

from zeref.evidence.drift import roles
from zeref.evidence.drift.kinds.kind import Kind
from zeref.evidence.drift.mention import LINK, Mention
from zeref.evidence.drift.trees import FileTree
from zeref.model.names import Loss, Name

MAX_WILDCARDS = 4
ENTRY_POINT = "entry point"
"""The value of a name whose file is made by the build, and is known only from the manifest in `where`."""


class Paths(Kind):
    def resolve(self, mention: Mention, tree: FileTree, scope: str) -> Name | None:
        path = spelled(mention.said)
        if not re.search(r"\w", path) or path.count("*") > MAX_WILDCARDS:
            return None
        if "*" in path:
            return _resolve_glob(mention, path, tree, scope)
        is_bare = "/" not in path and not mention.firm
        for base in _bases(mention, scope):
            place = posixpath.normpath(posixpath.join(base, path))
            if _is_there(place, mention.said, tree):
                return Name("path", mention.said, place, scope=base, exact=not is_bare)
        tail = posixpath.normpath(posixpath.join(mention.folder, path))
        # A file in a harness's folder has the project for its scope, but its links start from where it is.
        if mention.value == LINK and tail.startswith("../"):
            place = posixpath.join(scope, from_above(tail))
            return Name("path", mention.said, place, scope=scope, exact=True) if tree.has(place) else None
        # The top of a diagram is often the project's own name, which is in no path.
        if mention.firm and mention.folder and tree.has(below_top := tail.partition("/")[2]):
            return Name("path", mention.said, below_top, exact=True)
        for place in _ending_in(tail, tree, scope):
            if _is_there(place, mention.said, tree):
                is_only_one = "/" in tail and len(tree.ending_in(tail)) == 1
                inner_scope = scope if roles.is_within(place, scope) else ""
                return Name("path", mention.said, place, scope=inner_scope, exact=is_only_one and mention.firm)
        return _resolve_entry_point(mention, path, tree, scope)

    def loss(self, name: Name, tree: FileTree) -> Loss | None:
        if name.value == ENTRY_POINT:
            return _entry_point_loss(name, tree)
        if "*" in name.where:
            return None if witness_of(name.where, tree) else Loss(name, f"{name.said} matches no file now")
        if tree.has(name.where):
            return None
        if not name.exact:
            namesakes = _ending_in(spelled(name.said), tree, "")
            if any(roles.is_within(place, name.scope) for place in namesakes):
                return None
        slash = "/" if name.said.endswith("/") else ""
        return Loss(name, f"{name.where}{slash} is gone")

    def is_held_by(self, name: Name, path: str, data: bytes, tree: FileTree) -> bool:
        if name.value != ENTRY_POINT:
            return bool(data)
        manifest = tree.objects.parse(path, data)
        return manifest is not None and spelled(name.said) in map(spelled, manifest.entry_points)

    def disagreement(self, mention: Mention, tree: FileTree, scope: str) -> Loss | None:
        """Any other path may be an example, but a link is meant to lead somewhere."""
        path = posixpath.normpath(posixpath.join(scope, spelled(mention.said)))
        is_link = mention.value == LINK and re.fullmatch(r"\w[\w./-]*\.\w+", path)
        if not is_link or self.resolve(mention, tree, scope):
            return None
        return Loss(Name("path", mention.said, path, scope=scope), f"{path} is not there")


def spelled(said: str) -> str:
    """A path as git spells it."""
    return unquote(said).replace("\\", "/").removeprefix("@").removeprefix("./").strip("/").removesuffix("/...")


def from_above(path: str) -> str:
    """Without the steps upwards that it begins with."""
    return re.sub(r"^(?:\.\./)+", "", path)


def glob_pattern(glob: str) -> re.Pattern[str]:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    parts = [wildcards.get(part) or re.escape(part) for part in re.split(r"(\*\*/|\*\*|\*)", glob)]
    return re.compile("".join(parts) + "(?:/|$)")


def witness_of(place: str, tree: FileTree) -> str | None:
    """A file that is in the folder, or that matches the glob."""
    longest_literal = max(re.split(r"\*+/?", place), key=len)
    if not longest_literal:
        return None
    return next(filter(glob_pattern(place).match, tree.containing(longest_literal)), None)


def _bases(mention: Mention, scope: str) -> list[str]:
    """The folders that a path could start from, the likeliest first."""
    above = roles.ancestors(scope)
    if mention.said.startswith("/"):
        above.reverse()
    within = [posixpath.normpath(posixpath.join(base, mention.folder)) for base in above if mention.folder]
    if mention.firm and within:
        return ["" if base == "." else base for base in within]
    return ["" if base == "." else base for base in within + above]


def _is_there(place: str, said: str, tree: FileTree) -> bool:
    if said.endswith("/"):
        return tree.has_folder(place)
    return tree.has(place)


def _ending_in(tail: str, tree: FileTree, scope: str) -> list[str]:
    """Those in the scope come first."""
    places = [place for place in tree.ending_in(tail) if not roles.is_borrowed(place.removesuffix(tail))]
    return sorted(places, key=lambda place: not roles.is_within(place, scope))


def _resolve_glob(mention: Mention, glob: str, tree: FileTree, scope: str) -> Name | None:
    if re.fullmatch(r"[*/]*\.\w+", glob):  # This is a type of file, and no file in particular.
        return None
    anchored = [posixpath.join(base, glob) for base in _bases(mention, scope) if "/" in glob]
    for candidate in (*anchored, f"**/{glob}"):
        if witness_of(candidate, tree):
            return Name("path", mention.said, candidate, exact=True)
    return None


def _resolve_entry_point(mention: Mention, path: str, tree: FileTree, scope: str) -> Name | None:
    manifest_path = posixpath.join(scope, "package.json")
    manifest = tree.manifest(manifest_path) if "/" in path and manifest_path in tree.blobs else None
    if manifest and path in map(spelled, manifest.entry_points):
        return Name("path", mention.said, manifest_path, ENTRY_POINT)
    return None


def _entry_point_loss(name: Name, tree: FileTree) -> Loss | None:
    manifest = tree.manifest(name.where)
    if manifest is None or spelled(name.said).encode() in tree.read(name.where):
        return None
    present = sorted(set(map(spelled, manifest.entry_points)))
    suggestion = present[0] if len(present) == 1 else None
    return Loss(name, f"{name.said} is no longer an entry point in {name.where}", suggestion)
