"""A harness's JSON file, with Zeref's entries put in or taken out. Nothing here writes."""

import json
import re
from collections.abc import Iterator, Sequence

from zeref.harness.connect.commands import MARK
from zeref.harness.connect.wiring import Entry
from zeref.text import jsonc
from zeref.text.jsonc import Node

_NEW = "{}\n"


def with_entries(old: bytes | None, own: Sequence[Entry], wanted: Sequence[Entry], had: set[str]) -> bytes | None:
    """`own` are the entries of the harness in hand, and `wanted` those of every harness that stays connected."""
    text = (old or b"").decode(errors="surrogateescape")
    if jsonc.is_blank(text):
        had |= set() if old is None else {""}
        text += _NEW
    elif MARK not in text:
        had |= {"", *_present(jsonc.parse(text), [*own, *wanted])}
    new = _stripped(text, {entry.key for entry in own if not entry.route}, had)
    is_empty = not jsonc.parse(new).children
    for route, key, value in wanted:
        if (route or is_empty) and not (key and jsonc.parse(new).at((*route, key))):
            before = jsonc.parse(text).at((*route, key)) if route and key else None  # The user may have added to it.
            new = jsonc.add(new, route, key, before.value | value if before else value)
    if wanted and _ours(new) == _ours(text):
        return old  # However the user has ordered or formatted it since.
    if not wanted and "/" not in had:
        new = re.sub(r"\{\s*\}\s*\Z", "", new)
    return new.encode(errors="surrogateescape") if new or "" in had else None


def _present(root: Node, entries: Sequence[Entry]) -> Iterator[str]:
    for entry in entries:
        route = entry.route or (entry.key or "",)
        yield from ("/" + "/".join(route[:depth]) for depth in range(len(route) + 1) if root.at(route[:depth]))


def _stripped(text: str, header: set[str | None], had: set[str]) -> str:
    while chain := next(_chains(jsonc.parse(text)), None):
        while len(chain) > 2 and _is_only_for(text, *chain[-2:]) and _pointer(chain[:-1]) not in had:
            chain.pop()
        text = jsonc.remove(text, *chain[-2:])
    while (root := jsonc.parse(text)).children and all(
        child.key in header and f"/{child.key}" not in had for child in root.children
    ):
        text = jsonc.remove(text, root, root.children[-1])
    return text


def _chains(*chain: Node) -> Iterator[list[Node]]:
    """The way from the root to each command of Zeref's."""
    node = chain[-1]
    members = node.value.values() if isinstance(node.value, dict) and len(chain) > 1 else ()
    words = [word for member in members for word in (member if isinstance(member, list) else [member])]
    if any(isinstance(word, str) and word.endswith(MARK) for word in words):
        yield list(chain)
    else:
        for child in node.children:
            yield from _chains(*chain, child)


def _is_only_for(text: str, parent: Node, node: Node) -> bool:
    """A user may have put a hook or a comment of their own beside Zeref's."""
    others = [child for child in parent.children if child is not node and not _is_label(child)]
    return not others and "/" not in text[parent.start : node.start] + text[node.end : parent.end]


def _is_label(node: Node) -> bool:
    """These stand beside a command, and mean nothing without it."""
    return node.key in ("matcher", "name", "trigger") and isinstance(node.value, str)


def _pointer(chain: Sequence[Node]) -> str:
    return "/" + "/".join(node.key or "-" for node in chain[1:])


def _ours(text: str) -> list[str]:
    found = _chains(jsonc.parse(text))
    return sorted(json.dumps([_pointer(chain), chain[-1].value], sort_keys=True) for chain in found)
