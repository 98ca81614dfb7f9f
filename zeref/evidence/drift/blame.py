"""Which commit last wrote each line of a document."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from zeref.evidence.drift import roles
from zeref.evidence.drift.objects import Objects
from zeref.project import git
from zeref.text.encoding import decode

_AT_ONCE = 4


class Origin(NamedTuple):
    """The commit that last wrote a line."""

    commit: str
    time: int
    is_cut_off: bool
    """Whether the clone's history ends there, so that the line may be older."""


class _Edit(NamedTuple):
    """Of an instruction file, by git's ids for its content before and after."""

    path: str
    before: str
    after: str


class Blame:
    def __init__(self, root: Path, objects: Objects) -> None:
        self._root = root
        self._objects = objects
        repository = git.repository(root)
        shallow = repository.common / "shallow" if repository else None
        self._cut_off = set(shallow.read_text().split()) if shallow and shallow.exists() else set()

    def origins(self, texts: Mapping[str, str]) -> dict[str, list[Origin]]:
        """For each document, the origin of each line. A line that is not committed yet is given HEAD."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            blames = pool.map(self._blame, texts)
            head = self._head()
            by_number = dict(zip(texts, blames, strict=True))
        edits = self._edits({origin.commit for known in by_number.values() for origin in known.values()})
        found = {}
        for file, known in by_number.items():
            lines = texts[file].split("\n")
            known |= self._moved_in(file, lines, known, edits)
            found[file] = [known.get(number, head) for number in range(len(lines))]
        return found

    def _head(self) -> Origin:
        latest = git.run(self._root, "log", "-1", "--no-show-signature", "--format=%H %ct") or b""
        commit, _, time = latest.decode().partition(" ")
        return Origin(commit, int(time or 0), is_cut_off=False)

    def _blame(self, file: str, *revision: str) -> dict[int, Origin]:
        """By line, counted from 0. Changes of white space and moves within the file are looked through."""
        output = git.run(self._root, "blame", "--incremental", "-w", "-M", *revision, "--", file) or b""
        times = {}
        runs = []
        for line in output.decode(errors="replace").split("\n"):
            if run := re.fullmatch(r"([0-9a-f]{40,}) \d+ (\d+) (\d+)", line):
                runs.append((run[1], int(run[2]) - 1, int(run[3])))
            elif line.startswith("committer-time "):
                times[runs[-1][0]] = int(line.split()[1])
        found = {}
        for commit, first, count in runs:
            if commit.strip("0"):
                origin = Origin(commit, times[commit], commit in self._cut_off)
                found.update(dict.fromkeys(range(first, first + count), origin))
        return found

    def _moved_in(
        self, file: str, lines: list[str], known: dict[int, Origin], edits: dict[str, list[_Edit]]
    ) -> dict[int, Origin]:
        """The older origins of lines that came from another instruction file, as from CLAUDE.md to AGENTS.md.

        `git blame -C` would tell the same, but it reads every file that each commit changed.
        """
        by_commit: dict[str, dict[str, int]] = defaultdict(dict)
        for number, line in enumerate(lines):
            if number in known and re.search(r"\w", line):
                by_commit[known[number].commit][line.strip()] = number
        found = {}
        for commit, written in by_commit.items():
            for edit in edits.get(commit, ()):
                if edit.path != file and (moved := self._taken_out(edit, written)):
                    older = self._blame(edit.path, f"{commit}^")
                    found.update({new: older[old] for old, new in moved.items() if old in older})
        return found

    def _taken_out(self, edit: _Edit, written: dict[str, int]) -> dict[int, int]:
        """The old and the new number of each of the written lines that the edit took out of its file."""
        before, after = (self._lines(blob) for blob in (edit.before, edit.after))
        moved = written.keys() - after
        return {number: written[line] for number, line in enumerate(before) if line in moved}

    def _lines(self, blob: str) -> list[str]:
        text = decode(self._objects.read(blob)) if blob.strip("0") else ""
        return [line.strip() for line in (text or "").split("\n")]

    def _edits(self, commits: set[str]) -> dict[str, list[_Edit]]:
        """The instruction files that each commit changed or deleted."""
        if not commits:
            return {}
        options = ("--stdin", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--relative", "--diff-filter=DMT")
        asked = "".join(f"{commit}\n" for commit in commits).encode()
        output = os.fsdecode(git.run(self._root, "diff-tree", *options, stdin=asked) or b"")
        found: dict[str, list[_Edit]] = {}
        latest: list[_Edit] = []
        for before, after, path, commit in re.findall(r":\d+ \d+ (\w+) (\w+) \w\0([^\0]*)\0|(\w+)\0", output):
            if commit:
                latest = found[commit] = []
            elif roles.is_instructions(path):
                latest.append(_Edit(path, before, after))
        return found
