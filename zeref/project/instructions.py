"""The files that an instruction file pulls in with `@path`, as Claude Code and Gemini CLI read it."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_DEPTH = 5
"""How many files deep the harnesses follow them."""
_MOST_MENTIONS = 200
_FENCE = r"[ \t>]*+(?:```|~~~)"
_HIDDEN = r"`[^`]*`|<!--.{0,2000}?-->"
_MENTION = r"(?<![^\s(\[*])@((?:\\ |[^\s()\[\]*,;])+)"
_WORDS_AROUND = 6


class Mention(NamedTuple):
    name: str
    """From the project's root. A path that leads out of the project stays as it was written."""
    stands_alone: bool
    """Whether its line says little else. "See @README.md for an overview" only refers to a file."""

    @property
    def inside(self) -> bool:
        return not (self.name.startswith(("~", "../")) or os.path.isabs(self.name))


def mentions(name: str, text: str) -> list[Mention]:
    """Each `@path` outside code and comments, in the file `name`. A name such as `@octocat` is among them."""
    found = []
    for line in _prose_lines(text):
        for mention in re.finditer(_MENTION, line):
            path = mention[1].replace("\\ ", " ").partition("#")[0].rstrip(".:!?\"'")
            if not path.startswith("~"):
                path = posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
            is_a_reference = re.search(r"(?i)\b(see|refer|more|overview|details)\b", line.replace(mention[0], ""))
            found.append(Mention(path, len(line.split()) <= _WORDS_AROUND + 1 and not is_a_reference))
            if len(found) == _MOST_MENTIONS:
                return found
    return found


def _prose_lines(text: str) -> Iterator[str]:
    in_code = in_comment = False
    for line in text.split("\n") if "@" in text else []:
        if in_comment:
            in_comment = "-->" not in line
        elif re.match(_FENCE, line):
            in_code = not in_code
        elif not in_code and ("@" in line or "<!--" in line):
            shown, opened, _ = re.sub(_HIDDEN, " ", line[:2000]).partition("<!--")
            in_comment = bool(opened) and "-->" not in line[2000:]
            yield shown
