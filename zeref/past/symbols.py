"""The names that source code defines, found by one pattern for all languages so that a hook can afford it."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

_HOOK_BYTES, _MAX_BYTES = 30_000, 2_000_000
_DEFINITION = r"""(?mx)
    \b(?:def|class|func|function|fn|fun|struct|interface|enum|trait|type)\ (?:\([^()\n]*\)\ )?(\w{3,})\ ?[(<\[{:=si]
  | ^(?:export\ )?(?:const\ |let\ |var\ |\#define\ )(\w{3,})
  | ^([A-Z][A-Z0-9_]{2,})\ ?[=:]
  | ^(?:\ *(?:public|private|protected)\ |\w+\ )[\w<>\[\]*\ ]*?\b(\w{3,})\("""


def defined_in(source: str) -> set[str]:
    return set(map("".join, re.findall(_DEFINITION, source)))


def defined_in_file(path: "Path") -> set[str]:
    """In the start of a file, if there is one."""
    return defined_in(source_of(path, _HOOK_BYTES))


def source_of(path: "Path", limit: int = _MAX_BYTES) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return file.read(limit).decode("utf-8-sig", "replace")


def lines_of(source: str, symbol: str) -> tuple[int, int] | None:
    """From a symbol's definition to the line before the next one that is indented no deeper."""
    lines = source.removesuffix("\n").split("\n")
    first = next((n for n, line in enumerate(lines) if symbol in line and symbol in defined_in(line)), None)
    if first is None:
        return None
    for n in range(first + 1, len(lines)):
        if (
            lines[n].strip(" \t\r(){}[];:")
            and _indent(lines[n]) <= _indent(lines[first])
            and lines[n].strip()[0] != ")"
        ):
            return first + 1, n
    return first + 1, len(lines)


def around(source: str, first: int, last: int) -> set[str]:
    """The symbols that some lines define, and the last one that begins at or above the first of them."""
    lines = source.split("\n")
    enclosing = next(filter(None, map(defined_in, reversed(lines[:first]))), set())
    return enclosing | defined_in("\n".join(lines[first:last]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
