"""A claim's scope: gitignore-style globs from the project's root. No globs means everywhere.

`{a,b}` is read as in a shell, since the rule files of several harnesses use it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

_WILD = frozenset("*?[\\")
_BRACES = r"([^{}]*)\{([^{}]*,[^{}]*)\}(.*)"
_WHOLE_FOLDER = r"(?:[\w.@-]+/)+\*\*"
_MOST_ALTERNATIVES = 64


class Pattern(NamedTuple):
    """One glob as a regular expression. The last pattern that matches a path decides."""

    expression: str
    includes: bool


def matches(globs: Sequence[str], path: str) -> bool:
    """Whether a file is in the scope. It need not exist."""
    return not globs or is_matched(patterns(tuple(globs)), path)


def is_matched(compiled: Sequence[Pattern], path: str) -> bool:
    for expression, includes in reversed(compiled):
        if re.search(expression, path):
            return includes
    return False


@lru_cache(1024)
def patterns(globs: tuple[str, ...]) -> list[Pattern]:
    """A glob that cannot be read matches nothing. A scope of exceptions alone is everything else."""
    everything = [] if _included(globs) else [Pattern("", includes=True)]
    return [*everything, *filter(None, map(_pattern, _expanded(globs)))]


def _pattern(glob: str) -> Pattern | None:
    if re.fullmatch(_WHOLE_FOLDER, glob):  # The usual scope, which is spared a slow import at every file hook.
        return Pattern(f"^{re.escape(glob.removesuffix('**'))}", includes=True)
    from pathspec import PathSpec

    try:
        (pattern,) = PathSpec.from_lines("gitignore", [glob]).patterns
    except (ValueError, re.error):
        return None
    if not pattern.regex or pattern.include is None:
        return None
    return Pattern(str(pattern.regex.pattern), pattern.include)


def is_readable(glob: str) -> bool:
    return any(pattern.expression for pattern in patterns((glob,)))


def roots(globs: Sequence[str]) -> set[str]:
    """The fixed paths under which everything in the scope lies. "" is the project's root."""
    return {"/".join(_fixed_parts(glob)) for glob in _included(globs)} or {""}


def roots_above(path: str) -> list[str]:
    """The roots that a scope can have if it holds this file."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(len(parts) + 1)]


def narrowness(globs: Sequence[str], path: str) -> int:
    """How closely a scope fits a file that it holds. 0 is everywhere; a deeper folder or a file type counts more."""
    fitting = [glob for glob in _included(globs) if matches([glob], path)]
    return max((2 * len(_fixed_parts(glob)) + bool(_file_ending(glob)) for glob in fitting), default=0)


def can_overlap(first: Sequence[str], second: Sequence[str]) -> bool:
    """False only where the globs themselves show that no file is in both scopes."""
    ones, others = _included(first), _included(second)
    if not ones or not others:
        return True
    return any(_globs_can_overlap(one, other) for one in ones for other in others)


def covers(outer: Sequence[str], inner: Sequence[str]) -> bool:
    """True only where the globs themselves show that every file of `inner` is in `outer`."""
    if not outer or set(outer) == set(inner):
        return True
    if not _included(inner) or any(glob.startswith("!") for glob in outer):
        return False
    wide = _included(outer)
    return all(any(_glob_covers(one, glob) for one in wide) for glob in _included(inner))


def _globs_can_overlap(one: str, other: str) -> bool:
    if any(a != b for a, b in zip(_fixed_parts(one), _fixed_parts(other), strict=False)):
        return False
    ending, other_ending = _file_ending(one), _file_ending(other)
    return ending.endswith(other_ending) or other_ending.endswith(ending)


def _glob_covers(outer: str, inner: str) -> bool:
    if outer in (inner, "**", "**/*"):
        return True
    folder = _fixed_parts(outer)
    is_a_whole_folder = outer.strip("/").split("/")[len(folder) :] in ([], ["**"], ["**", "*"])
    return bool(folder) and is_a_whole_folder and _fixed_parts(inner)[: len(folder)] == folder


def _fixed_parts(glob: str) -> list[str]:
    """The names before the first wildcard. A glob with no slash before its end matches at any depth, and has none."""
    if "/" not in glob.rstrip("/"):
        return []
    return list(takewhile(_WILD.isdisjoint, glob.strip("/").split("/")))


def _file_ending(glob: str) -> str:
    """`.test.ts` for `src/**/*.test.ts`. Nothing for a glob that may name a folder."""
    _, star, ending = glob.rpartition("/")[2].rpartition("*")
    return ending if star and "." in ending and _WILD.isdisjoint(ending) else ""


def _included(globs: Sequence[str]) -> list[str]:
    return [glob for glob in _expanded(globs) if not glob.startswith("!")]


def _expanded(globs: Sequence[str]) -> list[str]:
    expanded = []
    for glob in globs:
        expanded += _alternatives(glob) if "{" in glob else [glob]
    return expanded


def _alternatives(glob: str) -> list[str]:
    found = re.fullmatch(_BRACES, glob)
    if not found:
        return [glob]
    start, choices, rest = found.groups()
    ends = _alternatives(rest)
    return [start + choice.strip() + end for choice in choices.split(",") for end in ends][:_MOST_ALTERNATIVES]
