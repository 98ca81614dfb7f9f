"""Whether the repository still has what claims name. Hooks ask this, so known answers need no parser and no search."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TYPE_CHECKING

from zeref.evidence.cache import Cache
from zeref.evidence.tree_answers import TreeAnswers
from zeref.model.names import Loss, Name
from zeref.project.files import trusted_stamp
from zeref.project.locate import Place

if TYPE_CHECKING:
    from zeref.evidence.drift.trees import WorkingTree


class NameCheck:
    """Three things are cached: that a file holds a name, where else a name was found, and what a tree has lost."""

    def __init__(self, place: Place, cache: Cache, get_tree: Callable[[], "WorkingTree"]) -> None:
        self._get_tree = get_tree
        self._place = place
        self._cache = cache
        self._answers = TreeAnswers(place, cache)
        self._known: dict[Name, Loss | None] = {}

    def losses(self, names: Iterable[Name]) -> list[Loss]:
        asked = list(dict.fromkeys(names))
        new = [name for name in asked if name not in self._known]
        self._known.update(dict.fromkeys(new))
        if doubted := [name for name in new if not self._holds_in_place(name)]:
            self._known.update(self._in_the_whole_tree(doubted))
        return [loss for name in asked if (loss := self._known[name])]

    @property
    def tree(self) -> "WorkingTree":
        return self._get_tree()

    def _holds_in_place(self, name: Name) -> bool:
        """This looks only at the file that held the name, and at the one in which it was last found."""
        witness = self._cache.answers("witnesses", "").get(_key(name), name.where)
        return any(self._is_in_its_file(name._replace(where=path)) for path in dict.fromkeys((name.where, witness)))

    def _is_in_its_file(self, name: Name) -> bool:
        path = os.path.join(self._place.root_text, name.where)
        if name.is_a_place:
            return os.path.isfile(path)
        subject, stamp = f"names in {name.where}", trusted_stamp(path)
        if stamp and (known := self._cache.answers(subject, stamp).get(_key(name))) is not None:
            return bool(known)
        from zeref.evidence.drift import naming

        with closing(self.tree.objects):
            holds = naming.is_plainly_held(name, self.tree)
        if stamp:
            self._cache.keep(subject, stamp, {_key(name): holds})
        return holds

    def _in_the_whole_tree(self, names: list[Name]) -> dict[Name, Loss | None]:
        answers = self._answers.known()
        found = {name: _loss(name, answers[_key(name)]) for name in names if _key(name) in answers}
        if unknown := [name for name in names if name not in found]:
            found |= self._search(unknown)
        return found

    def _search(self, names: list[Name]) -> dict[Name, Loss | None]:
        from zeref.evidence.drift import naming
        from zeref.evidence.drift.signs import signs_of

        found: dict[Name, Loss | None] = dict.fromkeys(names)
        with closing(self.tree.objects):
            found |= {loss.name: loss for loss in self._explained(naming.losses(names, self.tree).values())}
            for name, loss in found.items():
                self._answers.keep(_key(name), _record(loss), signs_of(loss) if loss else None)
                if not loss and (witness := naming.witness(name, self.tree)):
                    self._cache.keep("witnesses", "", {_key(name): witness})
        return found

    def _explained(self, losses: Iterable[Loss]) -> list[Loss]:
        """What a commit took away stays explained until the next commit, whatever is edited meanwhile."""
        from zeref.evidence.drift.departures import Departures

        answers = self._cache.answers("departures", self._answers.head)
        known, unknown = [], []
        for loss in losses:
            earlier = _loss(loss.name, answers.get(_key(loss.name)))
            if earlier and earlier.reason == loss.reason:
                known.append(earlier)
            else:
                unknown.append(loss)
        for loss in Departures(self.tree).explain(unknown):
            known.append(loss)
            if loss.commit:
                self._cache.keep("departures", self._answers.head, {_key(loss.name): _record(loss)})
        return known


def _key(name: Name) -> str:
    return "\t".join(map(str, name))


def _record(loss: Loss | None) -> list[object] | None:
    return list(loss[1:]) if loss else None


def _loss(name: Name, record: list[object] | None) -> Loss | None:
    return Loss._make([name, *record]) if record else None
