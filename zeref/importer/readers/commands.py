"""The commands in a block of code. Any other code is an example, and is kept whole."""

import re
from typing import NamedTuple

from zeref.importer.readers.items import says
from zeref.importer.readers.outline import Block, one_line

_FENCE = re.compile(r"[\s>]*+(?:[-*+] ++|\d{1,9}[.)] ++)?(?:`{3,}+|~{3,}+) *+([\w+-]*)")
_CHANGE_OF_FOLDER = re.compile(r"cd [^\s;&|]+(?: +#.*)?")
_PROMPT = "$ "


class Command(NamedTuple):
    text: str
    first: int
    last: int
    remarks: tuple[str, ...]
    """The comment above it, and the `cd` that it follows."""


def commands_in(block: Block) -> list[Command]:
    """Nothing, unless the block is a list of shell commands that each stand alone."""
    fence = _FENCE.match(block.source)
    lines = [line.strip() for line in block.source.split("\n")]
    first = block.first
    if fence:
        end = -1 if len(lines) > 1 and _FENCE.match(lines[-1]) else None
        lines, first = lines[1:end], first + 1
    language = fence[1] if fence else ""
    if language and not says("shell language", language):
        return []
    commands = _split(_without_output(lines), first)
    if not all(_stands_alone(command.text) for command in commands):
        return []
    if not language and not all(says("known command", command.text) for command in commands):
        return []
    return commands


def _without_output(lines: list[str]) -> list[str]:
    """Where commands follow a prompt, the other lines are what they printed."""
    if not any(line.startswith(_PROMPT) for line in lines):
        return lines
    kept: list[str] = []
    for line in lines:
        continues = bool(kept) and kept[-1].endswith("\\")
        kept.append(line.removeprefix(_PROMPT) if continues or line.startswith((_PROMPT, "#")) else "")
    return kept


def _split(lines: list[str], first: int) -> list[Command]:
    commands = []
    comment: list[str] = []
    folder = ""
    pieces: list[str] = []
    follows_a_command = False
    start = first
    for number, line in enumerate(lines, first):
        if not pieces and (not line or line.startswith("#")):
            if follows_a_command or not line:
                comment, follows_a_command = [], False
            if not line:
                folder = ""
            elif line.strip("# "):
                comment.append(line.lstrip("# "))
            continue
        if not pieces:
            # The first command under a comment cites the comment too, since that says what it is for.
            start = number if follows_a_command else number - len(comment)
        pieces.append(line.removesuffix("\\"))
        if line.endswith(("\\", "&&", "|")):
            continue
        text, pieces, follows_a_command = one_line(" ".join(pieces)), [], True
        if _CHANGE_OF_FOLDER.fullmatch(text):
            folder = text
        else:
            commands.append(Command(text, start, number, tuple(filter(None, [" ".join(comment[:3]), folder]))))
    return commands


def _stands_alone(command: str) -> bool:
    """A line of a loop, of a here-document or of a quotation that runs on means nothing by itself."""
    code = command.partition(" #")[0]
    return code.count('"') % 2 == 0 and not says("script line", code)
