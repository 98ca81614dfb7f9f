"""What a commit or git's index lacks of some names."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from zeref.evidence.drift import naming
from zeref.evidence.drift.commits import trees_of
from zeref.evidence.drift.trees import WorkingTree
from zeref.model.errors import InputError
from zeref.model.names import Loss, Name
from zeref.project import git


def of_commit(root: Path, commit: str) -> str:
    found = git.run(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{commit}^{{tree}}")
    if not found:
        raise InputError("Git has no such commit.", "Name a branch or a commit that this clone has.")
    return found.decode().strip()


def of_index(root: Path) -> str:
    found = git.run(root, "write-tree")
    if not found:
        raise InputError("Git cannot make a tree of what is staged.", "Finish the merge, or see `git status`.")
    return found.decode().strip()


def losses(names: Sequence[Name], revision: str, now: WorkingTree) -> dict[Name, Loss]:
    """`revision` is the id of a tree."""
    if not names:
        return {}
    with closing(now.objects):
        return naming.losses(names, trees_of([revision], now.root, now.objects)[revision])
