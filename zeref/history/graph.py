"""The graph of writes. Each history file names, as its parents, the heads that its writer saw."""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Node(NamedTuple):
    """One history file."""

    number: int
    """The state's number for it."""
    clock: int
    identity: str
    """The hash by which its children name it. A purge changes a file's hash, and not its identity."""
    parents: Sequence[str]


FindNodes = Callable[[str], Sequence[Node]]
"""The files with an identity: none after a cherry-pick, and two while a purge is under way."""


def unmerged(heads: Sequence[Node], find: FindNodes) -> list[int]:
    """The numbers of the files whose claims have not met the others, after a merge that no write has followed.

    Each write has seen its ancestors, so it is enough to take every line of work but the largest, back to
    where they parted.
    """
    # Each head has one bit. A file has the bits of the heads that descend from it.
    reached_from = {head.number: 1 << side for side, head in enumerate(heads)}
    every_head = (1 << len(heads)) - 1
    newest_first = [(-head.clock, head) for head in heads]
    heapq.heapify(newest_first)
    visited = []
    while any(reached_from[node.number] != every_head for _, node in newest_first):
        _, node = heapq.heappop(newest_first)
        visited.append(node.number)
        for identity in node.parents:
            for parent in find(identity):
                if parent.number not in reached_from:
                    heapq.heappush(newest_first, (-parent.clock, parent))
                reached_from[parent.number] = reached_from.get(parent.number, 0) | reached_from[node.number]
    sizes = Counter(_lowest_bit(reached_from[number]) for number in visited)
    largest = max(sorted(sizes), key=sizes.__getitem__, default=0)
    return [number for number in visited if not reached_from[number] & largest]


def may_have_seen(later: Node, earlier: Node, find: FindNodes) -> bool:
    """Whether one write descends from another. Past a missing file that cannot be told, and the answer is yes."""
    waiting, visited = [later], {later.identity}
    while waiting:
        node = waiting.pop()
        if node.identity == earlier.identity:
            return True
        if node.clock <= earlier.clock:
            continue
        for identity in set(node.parents) - visited:
            visited.add(identity)
            parents = find(identity)
            if not parents:
                return True
            waiting.append(parents[0])
    return False


def _lowest_bit(bits: int) -> int:
    return bits & -bits
