"""The package manager, which is known by its lock file."""

import posixpath
from functools import lru_cache

from zeref.evidence.drift import roles
from zeref.evidence.drift.kinds.kind import Kind
from zeref.evidence.drift.mention import Mention
from zeref.evidence.drift.trees import FileTree
from zeref.model.names import Loss, Name

_JAVASCRIPT = {
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_PYTHON = {"uv.lock": "uv", "poetry.lock": "poetry", "Pipfile.lock": "pipenv", "pdm.lock": "pdm"}


class Managers(Kind):
    def resolve(self, mention: Mention, tree: FileTree, scope: str) -> Name | None:
        locks = _locks(mention.said, tree)
        own = [path for path, manager in locks.items() if manager == mention.said]
        for folder in roles.ancestors(posixpath.join(scope, mention.folder).rstrip("/")):
            for path in own:
                if posixpath.dirname(path) == folder:
                    # With two lock files side by side, it is not known which manager the project used.
                    is_alone = sum(posixpath.dirname(lock) == folder for lock in locks) == 1
                    return Name("manager", mention.said, path, exact=True) if is_alone else None
        return Name("manager", mention.said, own[0]) if own else None

    def loss(self, name: Name, tree: FileTree) -> Loss | None:
        """A lock file that has gone shows a change of manager only if another one has taken its place."""
        locks = _locks(name.said, tree)
        above = roles.ancestors(posixpath.dirname(name.where))
        governing = {path: manager for path, manager in locks.items() if posixpath.dirname(path) in above}
        if not governing or name.said in (governing if name.exact else locks).values():
            return None
        return _other_manager(name, governing)

    def is_held_by(self, name: Name, path: str, data: bytes, tree: FileTree) -> bool:
        return bool(data)

    def disagreement(self, mention: Mention, tree: FileTree, scope: str) -> Loss | None:
        above = roles.ancestors(scope)
        locks = _locks(mention.said, tree)
        governing = {path: manager for path, manager in locks.items() if posixpath.dirname(path) in above}
        if not governing or mention.said in locks.values():
            return None
        return _other_manager(Name("manager", mention.said, ""), governing)


def has_a_rival(manager: str, tree: FileTree) -> bool:
    """Whether the tree has the lock file of another manager of the same language."""
    return any(owner != manager for owner in _locks(manager, tree).values())


@lru_cache(maxsize=16)
def _locks(manager: str, tree: FileTree) -> dict[str, str]:
    """The lock files of the managers of the same language, each with its manager."""
    family = _PYTHON if manager in _PYTHON.values() else _JAVASCRIPT
    found = {}
    for lock, owner in family.items():
        for path in tree.ending_in(lock):
            if not roles.is_side_project(path):
                found[path] = owner
    return found


def _other_manager(name: Name, governing: dict[str, str]) -> Loss:
    path = max(governing, key=len)
    return Loss(name, f"the package manager is {governing[path]} ({path}), not {name.said}", governing[path])
