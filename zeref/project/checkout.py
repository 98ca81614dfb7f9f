"""Telling a file that was deleted from one that is only not in this working tree."""

import os
from functools import cached_property
from pathlib import Path

from zeref.project import git


class Checkout:
    """Git is asked only once a file is missing, and its answers are kept for the object's life."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def is_deleted(self, name: str) -> bool:
        if os.path.lexists(self._root / name):
            return False
        is_left_out = any(name == path or name.startswith(f"{path}/") for path in self._left_out(name))
        return not (is_left_out or self._is_in_another_worktree(name))

    def _left_out(self, name: str) -> list[str]:
        """The file itself if a sparse checkout leaves it out, and the submodules that have not been fetched."""
        sparse, submodules = self._index
        return [name] if name in sparse else [path for path in submodules if not (self._root / path / ".git").exists()]

    def _is_in_another_worktree(self, name: str) -> bool:
        """Worktrees share their local claims, but not the git-ignored files that those came from."""
        if not any(os.path.lexists(root / name) for root in self._worktrees):
            return False
        return git.run(self._root, "check-ignore", "--", name) is not None

    @cached_property
    def _index(self) -> tuple[set[str], list[str]]:
        sparse, submodules = set(), []
        for entry in os.fsdecode(git.run(self._root, "ls-files", "-z", "-t", "--stage") or b"").split("\0"):
            details, _, name = entry.partition("\t")
            if details[2:].startswith("160000"):
                submodules.append(name)
            elif details.startswith("S"):
                sparse.add(name)
        return sparse, submodules

    @cached_property
    def _worktrees(self) -> list[Path]:
        """Where the project's root is in each worktree."""
        repository = git.repository(self._root)
        if not repository or not (repository.common / "worktrees").is_dir():
            return []
        lines = os.fsdecode(git.run(self._root, "worktree", "list", "--porcelain") or b"").split("\n")
        tops = [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]
        return [top / self._root.relative_to(repository.top) for top in tops]
