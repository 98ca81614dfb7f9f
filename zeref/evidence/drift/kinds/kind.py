"""What each kind of name must be able to answer."""

from abc import ABC, abstractmethod

from zeref.evidence.drift.mention import Mention
from zeref.evidence.drift.search import Needle
from zeref.evidence.drift.trees import FileTree
from zeref.model.names import Loss, Name


class Kind(ABC):
    @abstractmethod
    def resolve(self, mention: Mention, tree: FileTree, scope: str) -> Name | None:
        """What the mention names in this tree, if anything."""

    @abstractmethod
    def loss(self, name: Name, tree: FileTree) -> Loss | None:
        """None if the tree still has the thing."""

    @abstractmethod
    def is_held_by(self, name: Name, path: str, data: bytes, tree: FileTree) -> bool:
        """Whether a file with this content has the thing. It must not need the tree's list of files."""

    def disagreement(self, mention: Mention, tree: FileTree, scope: str) -> Loss | None:
        """What the tree says against the mention, where that is plain without any history."""
        return None

    def successor(self, name: Name, path: str, before: bytes, after: bytes, tree: FileTree) -> str | None:
        """The new name, if one change to a file did no more than rename the thing."""
        return None

    def needles_to_resolve(self, mention: Mention, scope: str) -> list[Needle]:
        """What `resolve` will search the code for, so that many searches can share one pass."""
        return []

    def needle_to_keep(self, name: Name) -> Needle | None:
        """What `loss` will search the code for."""
        return None
