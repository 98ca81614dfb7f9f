"""By which words an edit shows that it may have brought a lost thing back."""

import posixpath

from zeref.evidence.drift import packages
from zeref.evidence.drift.kinds import kind_of
from zeref.evidence.drift.kinds.paths import ENTRY_POINT, spelled
from zeref.evidence.drift.search import longest_word
from zeref.evidence.tree_answers import Signs
from zeref.model.names import Loss


def signs_of(loss: Loss) -> Signs | None:
    """None if any edit may do so."""
    name = loss.name
    if name.kind in ("setting", "manager") or name.value == ENTRY_POINT:
        return None
    if name.kind == "path":
        stem = posixpath.splitext(posixpath.basename(spelled(name.said)))[0]
        places = [name.where, longest_word(stem), *filter(None, [loss.suggestion])]
        return Signs([place.lower() for place in places], [])
    needle = kind_of(name.kind).needle_to_keep(name)
    words = [word.lower() for word in (needle.words if needle else [longest_word(name.said)])]
    return Signs([*words, name.where.lower(), packages.key_of(name.said)], words)
