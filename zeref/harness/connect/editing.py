"""One of a harness's files, with Zeref's parts put in or taken out. Nothing here writes to the project.

`had` lists what the user had before Zeref came: "" for the file, and "/hooks" and the like inside it. Those stay when
they are left empty; whatever Zeref made goes. Each function returns the new bytes, or None for no file.
"""

import json
import re
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zeref.harness.connect.commands import MARK
from zeref.harness.connect.wiring import Block, Entry
from zeref.model.claims import Json
from zeref.model.errors import InputError, ZerefError
from zeref.project import block
from zeref.text import jsonc
from zeref.text.encoding import decode
from zeref.text.jsonc import Node

_START = ("command", "args")
"""The keys that say how a server is started."""
_NEW = "{}\n"
_MARKERS = {".toml": block.HASH, ".yml": block.HASH, ".js": ("// zeref:begin", "// zeref:end")}


def content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def with_block(path: Path, part: Block, had: set[str], *, wanted: bool) -> bytes | None:
    toml, old = path.suffix == ".toml", content(path)
    markers = _MARKERS.get(path.suffix, block.MARKDOWN)
    planned = block.planned(path, part.body, markers)
    with tempfile.TemporaryDirectory() as scratch:
        (copy := Path(scratch, path.name)).write_bytes(old or b"")
        found = block.remove(copy, markers)
        rest = content(copy) or b""
    theirs = decode(rest) or ""
    if not found and old is not None:
        had.add("")
    if path.suffix == ".yml":
        redundant = _has_key_already(theirs, part)
    elif not toml:
        redundant = _imports_already(theirs, part)
    elif found:
        whole, own = _split(decode(old or b"") or "", part), _split(part.body, part).server or {}
        if wanted and all((whole.server or {}).get(key) == own[key] for key in _START):
            return old  # With whatever the user has added or tuned.
        if wanted and (upgraded := _with_new_start(path, part, whole, own)):
            return upgraded
        _require_separable(path, whole, _split(theirs, part), own, wanted=wanted)
        redundant = False
    else:
        redundant = _split(theirs, part).server is not None
    if wanted and not redundant:
        new = planned or old or b""
        if toml:
            tomllib.loads(decode(new) or "")
        return f"{part.header}\n".encode() + new if part.header and not old else new
    if found and theirs == part.header:
        rest = b""
    return rest if rest or (old is not None and "" in had) else None


class _Toml(NamedTuple):
    server: Json | None
    """The one named `zeref`."""
    rest: Json


def _split(text: str, part: Block) -> _Toml:
    rest, key = tomllib.loads(text), next(iter(tomllib.loads(part.body)))
    server = rest[key].pop("zeref", None) if isinstance(rest.get(key), dict) else None
    return _Toml(server, {name: value for name, value in rest.items() if value != {}})


def _with_new_start(path: Path, part: Block, whole: _Toml, own: Json) -> bytes | None:
    """Change only the lines that start the server. None if the user has reshaped them."""
    new_lines = {line.partition(" ")[0]: line for line in part.body.splitlines() if line.startswith(_START)}
    lines = block.split(path, block.HASH).inside.split("\n")
    new = block.planned(path, "\n".join(new_lines.get(line.partition(" ")[0], line) for line in lines), block.HASH)
    expected = _Toml((whole.server or {}) | {key: own[key] for key in _START}, whole.rest)
    with suppress(ValueError):
        if _split(decode(new or b"") or "", part) == expected:
            return new
    return None


def _require_separable(path: Path, whole: _Toml, left: _Toml, own: Json, *, wanted: bool) -> None:
    """A line belongs to the table above it, so taking the block out can move or lose a setting of the user's."""
    added = (whole.server or {}).keys() - own.keys() - (left.server or {}).keys()
    if left.rest != whole.rest or (added if wanted else left.server):
        problem = f"{path} has settings of yours inside Zeref's block, or that add to its table."
        raise ZerefError(f"{problem} Nothing was written.", "Move or delete them, and run this again.")


def _has_key_already(theirs: str, part: Block) -> bool:
    """In YAML, Zeref's key would replace the user's own. Raises ValueError unless one more line can follow theirs."""
    from zeref.text.yaml import parse_mapping

    try:
        if part.body.partition(":")[0] in parse_mapping(theirs):
            return True
        parse_mapping(f"{theirs}\n{part.body}")
    except InputError as error:
        raise ValueError(error.message.removesuffix(".")) from None
    return False


def _imports_already(theirs: str, part: Block) -> bool:
    last = part.body.rpartition("\n")[2].partition("#")[0]
    prose = re.sub(r"(?s)```.*?```|<!--.*?-->", " ", theirs)  # Those import nothing.
    return last.startswith("@") and last in prose.replace("@./", "@").split()


def with_entries(path: Path, own: Sequence[Entry], wanted: Sequence[Entry], had: set[str]) -> bytes | None:
    """`own` are the entries of the harness in hand, and `wanted` those of every harness that stays connected."""
    old = content(path)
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
