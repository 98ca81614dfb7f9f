"""Which commit last wrote each line of a document."""

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from zeref.project import git

_AT_ONCE = 4


class Origin(NamedTuple):
    """The commit that last wrote a line."""

    commit: str
    time: int
    is_cut_off: bool
    """Whether the clone's history ends there, so that the line may be older."""


def origins(root: Path, texts: Mapping[str, str]) -> Iterator[tuple[str, list[Origin]]]:
    """For each document, the origin of each line. A line that is not committed yet is given HEAD."""
    commit, _, time = (
        (git.run(root, "log", "-1", "--no-show-signature", "--format=%H %ct") or b"").decode().partition(" ")
    )
    head = Origin(commit, int(time or 0), is_cut_off=False)
    repository = git.repository(root)
    shallow = repository.common / "shallow" if repository else None
    cut_off = set(shallow.read_text().split()) if shallow and shallow.exists() else set()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        blames = pool.map(lambda file: _blame(root, file), texts)
        for file, blame in zip(texts, blames, strict=True):
            yield file, _parse(blame, [head] * (texts[file].count("\n") + 1), cut_off)


def _blame(root: Path, file: str) -> str:
    """Changes of white space are looked through, and so are moves, as from CLAUDE.md to AGENTS.md."""
    options = ("--incremental", "-w", "-C")
    return (git.run(root, "blame", *options, "--", file) or b"").decode(errors="replace")


def _parse(blame: str, lines: list[Origin], cut_off: set[str]) -> list[Origin]:
    times = {}
    runs = []
    for line in blame.split("\n"):
        if run := re.fullmatch(r"([0-9a-f]{40,}) \d+ (\d+) (\d+)", line):
            runs.append((run[1], int(run[2]) - 1, int(run[3])))
        elif line.startswith("committer-time "):
            times[runs[-1][0]] = int(line.split()[1])
    for commit, first, count in runs:
        if commit.strip("0"):
            lines[first : first + count] = [Origin(commit, times[commit], commit in cut_off)] * count
    return lines
