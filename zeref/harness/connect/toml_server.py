"""Zeref's server in a TOML file. The user may have tuned it, or put lines of their own in or after its block."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zeref.harness.connect.wiring import Block
from zeref.model.claims import Json
from zeref.model.errors import ZerefError
from zeref.project import block
from zeref.text.encoding import decode

_START = ("command", "args")
"""The keys that say how a server is started."""


class _Toml(NamedTuple):
    server: Json | None
    """The one named `zeref`."""
    rest: Json


def is_defined(text: str, part: Block) -> bool:
    return _split(text, part).server is not None


def updated(path: Path, old: bytes, part: Block) -> bytes | None:
    """The file with only the lines that start the server changed. None if the user has reshaped those."""
    whole, own = _split(decode(old) or "", part), _own(part)
    start = {key: own[key] for key in _START}
    expected = _Toml((whole.server or {}) | start, whole.rest)
    if whole == expected:
        return old
    new_lines = {line.partition(" ")[0]: line for line in part.body.splitlines() if line.startswith(_START)}
    lines = block.split(path, block.HASH).inside.split("\n")
    new = block.planned(path, "\n".join(new_lines.get(line.partition(" ")[0], line) for line in lines), block.HASH)
    with suppress(ValueError):
        if _split(decode(new or b"") or "", part) == expected:
            return new
    return None


def require_separable(path: Path, old: bytes, theirs: str, part: Block, *, wanted: bool) -> None:
    """A line belongs to the table above it, so taking the block out can move or lose a setting of the user's."""
    whole, left = _split(decode(old) or "", part), _split(theirs, part)
    added = (whole.server or {}).keys() - _own(part).keys() - (left.server or {}).keys()
    if left.rest != whole.rest or (added if wanted else left.server):
        problem = f"{path} has settings of yours inside Zeref's block, or that add to its table."
        raise ZerefError(f"{problem} Nothing was written.", "Move or delete them, and run this again.")


def _own(part: Block) -> Json:
    return _split(part.body, part).server or {}


def _split(text: str, part: Block) -> _Toml:
    rest, key = tomllib.loads(text), next(iter(tomllib.loads(part.body)))
    server = rest[key].pop("zeref", None) if isinstance(rest.get(key), dict) else None
    return _Toml(server, {name: value for name, value in rest.items() if value != {}})
