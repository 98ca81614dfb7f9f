"""From mentions to the names that a tree has, and from names to what a tree has lost."""

from collections.abc import Iterable, Sequence

from zeref.evidence.drift.documents import Placed
from zeref.evidence.drift.kinds import KINDS, kind_of
from zeref.evidence.drift.search import Needle
from zeref.evidence.drift.trees import FileTree, WorkingTree
from zeref.model.names import Loss, Name


def needles_to_resolve(mentions: Iterable[Placed], scope: str) -> set[Needle]:
    found = set()
    for placed in mentions:
        found.update(kind_of(placed.mention.kind).needles_to_resolve(placed.mention, scope))
    return found


def resolve(mentions: Iterable[Placed], tree: FileTree, scope: str) -> list[tuple[Placed, Name]]:
    """The mentions that name something in the tree, and that the statement relies on."""
    found = []
    for placed in mentions:
        name = kind_of(placed.mention.kind).resolve(placed.mention, tree, scope)
        if name and not placed.is_disowned:
            found.append((placed, name))
    return found


def disagreements(mentions: Iterable[Placed], tree: WorkingTree, scope: str) -> list[tuple[Placed, Loss]]:
    """What the tree says against the mentions, where that is plain without any history."""
    found = []
    for placed in mentions:
        loss = kind_of(placed.mention.kind).disagreement(placed.mention, tree, scope)
        if loss and not placed.is_disowned:
            found.append((placed, loss))
    made_later = _made_later([loss for _, loss in found], tree)
    return [(placed, loss) for placed, loss in found if loss.name not in made_later]


def losses(names: Iterable[Name], tree: FileTree) -> dict[Name, Loss]:
    doubted = [name for name in set(names) if not is_plainly_held(name, tree)]
    needles = (kind_of(name.kind).needle_to_keep(name) for name in doubted)
    tree.look_for(needle for needle in needles if needle)
    found = [loss for name in doubted if (loss := kind_of(name.kind).loss(name, tree))]
    made_later = _made_later(found, tree)
    return {loss.name: loss for loss in found if loss.name not in made_later}


def is_plainly_held(name: Name, tree: FileTree) -> bool:
    """Whether the file that held the thing still does. A kind that this version does not know is taken to hold."""
    if name.kind not in KINDS:
        return True
    if name.is_a_place:
        return tree.has_file(name.where)
    return kind_of(name.kind).is_held_by(name, name.where, tree.read(name.where), tree)


def witness(name: Name, tree: FileTree) -> str | None:
    """A file that shows by itself that the name holds: one in its folder, or one that has the word."""
    if name.is_a_place:
        from zeref.evidence.drift.kinds.paths import witness_of

        return witness_of(name.where, tree)
    needle = kind_of(name.kind).needle_to_keep(name) if name.kind in ("symbol", "flag", "route") else None
    return tree.find(needle) if needle else None


def _made_later(found: Sequence[Loss], tree: FileTree) -> set[Name]:
    """The paths that git now ignores. They are missing from a fresh clone, but a build or a person makes them."""
    paths = [loss.name for loss in found if loss.name.kind == "path" and not loss.name.value]
    ignored = tree.ignored(name.where + "/" * name.said.endswith("/") for name in paths)
    return {name for name in paths if name.where in ignored or f"{name.where}/" in ignored}
