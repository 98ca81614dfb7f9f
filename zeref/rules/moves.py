"""Lines that a change moves from one file to another, as when a module is split."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from zeref.rules.changes import FileChange
from zeref.rules.checks import Check


class Moves:
    """For each claim, a removed line accounts for one added line."""

    def __init__(self, changes: Sequence[FileChange]) -> None:
        self._changes = changes
        self._arrivals: dict[tuple[str, str, str], set[tuple[str, int]]] = defaultdict(set)
        """The places that a line has gone to, by the claim, the file that lost it, and its text."""

    def accounts_for(self, check: Check, change: FileChange, index: int) -> bool:
        """Whether the added line at `index` left a file under the same rule, together with a line next to it.

        A short line recurs by chance, so one that matches alone counts as new.
        """
        line = change.added[index]
        text, place = line.text.strip(), (change.path, line.number)
        nearby = [*change.added[max(index - 1, 0) : index], *change.added[index + 1 : index + 2]]
        neighbours = [one.text.strip() for one in nearby if one.text.strip()]
        for path, count in self._removed[text].items():
            if not check.holds_for(path) or not any(path in self._removed[one] for one in neighbours):
                continue
            arrivals = self._arrivals[check.claim, path, text]
            if place in arrivals or len(arrivals) < count:
                arrivals.add(place)
                return True
        return False

    @cached_property
    def _removed(self) -> dict[str, Counter[str]]:
        """For each removed line, how often each file has lost it. A renamed file goes by its old name."""
        removed: dict[str, Counter[str]] = defaultdict(Counter)
        for change in self._changes:
            for text in change.removed:
                removed[text.strip()][change.old_path or change.path] += 1
        return removed
