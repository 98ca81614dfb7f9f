"""Adding to a JSON file, with or without comments and trailing commas, so that removing gives back the same bytes."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zeref.model.claims import Json
from zeref.text.encoding import decode

Route = tuple[str, ...]
_TRIVIA = re.compile(r"(?:[\s\ufeff]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)


@dataclass
class Node:
    start: int
    """Where it begins, with its key if it has one."""
    key: str | None = None
    value: Any = None
    end: int = 0
    comma: int | None = None
    children: list["Node"] = field(default_factory=list)

    def at(self, route: Route) -> "Node | None":
        if not route:
            return self
        child = next((child for child in reversed(self.children) if child.key == route[0]), None)
        return child and child.at(route[1:])


def parse(text: str) -> Node:
    """Raises ValueError unless the text is one object."""
    root = _node(text, _skip(text, 0), keyed=False)
    if _skip(text, root.end) < len(text) or not isinstance(root.value, dict):
        raise ValueError("it is not one JSON object")
    return root


def load(path: Path) -> Json:
    """A file that a person wrote, however their editor saved it. Raises ValueError unless it is one object."""
    value: Json = parse(decode(path.read_bytes()) or "").value
    return value


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def add(text: str, route: Route, key: str | None, value: object) -> str:
    """Put a member, or with no `key` an item, last in the container at `route`, which is made if need be."""
    parent = parse(text).at(route)
    if parent is None:
        return add(text, route[:-1], route[-1], [value] if key is None else {key: value})
    if not isinstance(parent.value, list if key is None else dict):
        raise ValueError(f"`{route[-1]}` is not {'a list' if key is None else 'an object'}")
    newline, margin = "\r\n" if "\r\n" in text else "\n", _margin(text, parent.start)
    step = next(iter(re.findall(r'\n([ \t]+)"', text)), "  ")
    member = ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, indent=step)
    member = f"\n{member}".replace("\n", newline + margin + step)
    at = len(text[: parent.end - 1].rstrip(" \t\r\n"))
    if not parent.children:
        at = len(text) - len(text[at:].lstrip(" \t"))  # So that all the space after the member is Zeref's own.
        return text[:at] + member + newline + margin + text[at:]
    last = parent.children[-1]
    if last.comma is not None:
        return f"{text[:at]}{member},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"


def remove(text: str, parent: Node, node: Node) -> str:
    """The reverse of `add`. Nodes are out of date afterwards."""
    before, after = text[: node.start].rstrip(" \t").removesuffix("\n").removesuffix("\r"), text[node.end :]
    if node.comma is not None:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(parent.children) > 1 and (comma := parent.children[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    else:
        after = re.sub(r"\A\r?\n[ \t]*", "", after)
    swallowed = re.search(r'//[^"\n]*\Z', before) and not re.match(r"[ \t]*\r?\n", after)  # By a line comment.
    return before + ("\n" if swallowed else "") + after


def _node(text: str, at: int, *, keyed: bool) -> Node:
    node = Node(at)
    if keyed:
        node.key, at = json.JSONDecoder().raw_decode(text, at)
        at = _skip(text, at)
        if not isinstance(node.key, str) or text[at : at + 1] != ":":
            raise json.JSONDecodeError("Expecting a key and a colon", text, at)
        at = _skip(text, at + 1)
    closer = {"{": "}", "[": "]"}.get(text[at : at + 1])
    if not closer:
        node.value, node.end = json.JSONDecoder().raw_decode(text, at)
        return node
    while not text.startswith(closer, at := _skip(text, at + 1)):
        node.children.append(child := _node(text, at, keyed=closer == "}"))
        if text.startswith(closer, at := _skip(text, child.end)):
            break
        if not text.startswith(",", at):
            raise json.JSONDecodeError("Expecting a comma", text, at)
        child.comma = at
    members = [(child.key, child.value) for child in node.children]
    node.value, node.end = dict(members) if closer == "}" else [value for _, value in members], at + 1
    return node


def _skip(text: str, at: int) -> int:
    found = _TRIVIA.match(text, at)
    return found.end() if found else at


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
