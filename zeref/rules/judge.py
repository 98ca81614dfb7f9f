"""Holding changed files and commands against rules. The hook, `review` and `enforce` all judge here."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from zeref.rules import dependencies, exceptions, patterns
from zeref.rules.changes import FileChange, Line
from zeref.rules.checks import Check
from zeref.rules.moves import Moves

LINE, COMMAND, DEPENDENCY, READ_ONLY, EXCEPTION = "line", "command", "dependency", "read-only", "exception"
_SECONDS_OF_A_PATTERN = 3.0


class Finding(NamedTuple):
    check: Check
    kind: str
    """One of the five constants above. An exception is a line that the rule lets through."""
    file: str
    line: int
    said: str
    """The line, the command, the dependency, or the reason for the exception."""


class Judge:
    """A pattern that is broken, or has used up its time, is set aside and finds nothing more."""

    def __init__(self, checks: Sequence[Check], seconds_of_a_pattern: float = _SECONDS_OF_A_PATTERN) -> None:
        self._checks = checks
        self._numbers_by_root: dict[str, list[int]] = {}
        for number, check in enumerate(checks):
            for root in check.roots:
                self._numbers_by_root.setdefault(root, []).append(number)
        self._allowance = seconds_of_a_pattern
        self._spent: dict[str, float] = {}
        self.set_aside: dict[tuple[str, str], str] = {}
        """Why, by the claim and the pattern."""

    def files(self, changes: Iterable[FileChange]) -> Iterator[Finding]:
        """The files of one change, between which lines may have moved."""
        whole = list(changes)
        moves = Moves(whole)
        for change in whole:
            yield from self._in_file(change, moves)

    def command(self, words: Sequence[str], places: Sequence[str]) -> Iterator[Finding]:
        """`places` are the folder that it runs in, and the paths that it names."""
        line, installed = " ".join(words), dependencies.installed_by(words)
        folded = line.casefold()
        for check in self._checks:
            if not (check.forbid_command or installed) or not any(map(check.reaches, places)):
                continue
            cued = [pattern for pattern, cues in check.forbid_command.items() if patterns.holds_a_cue(folded, cues)]
            if any(self._matches(check, pattern, line) for pattern in cued):
                yield Finding(check, COMMAND, "", 0, line)
            for name in check.forbid_dependency:
                if dependencies.is_among(name, installed):
                    yield Finding(check, DEPENDENCY, "", 0, name)

    def _in_file(self, change: FileChange, moves: Moves) -> Iterator[Finding]:
        folded = "\n".join(line.text for line in change.added).casefold()
        may_hold_exceptions = exceptions.CUE in folded
        for check in self._reaching(change):
            if check.read_only:
                paths = filter(None, (change.old_path, change.path))
                if path := next(filter(check.holds_for, paths), None):
                    yield Finding(check, READ_ONLY, path, change.added[0].number if change.added else 1, "")
            if not folded:
                continue
            cued = [pattern for pattern, cues in check.forbid.items() if patterns.holds_a_cue(folded, cues)]
            if cued and check.holds_for(change.path):
                yield from self._forbidden_lines(check, cued, change, moves)
            if check.forbid_dependency and dependencies.is_manifest(change.path):
                yield from self._new_dependencies(check, change)
            if may_hold_exceptions and check.reaches(change.path):
                yield from _new_exceptions(check, change)

    def _reaching(self, change: FileChange) -> list[Check]:
        """The checks under whose roots the file lies, or lay before a rename."""
        roots = {""}
        for path in filter(None, (change.path, change.old_path)):
            roots.update(accumulate(path.split("/"), "{}/{}".format))
        numbers = {number for root in roots for number in self._numbers_by_root.get(root, ())}
        return [self._checks[number] for number in sorted(numbers)]

    def _forbidden_lines(
        self, check: Check, cued: Sequence[str], change: FileChange, moves: Moves
    ) -> Iterator[Finding]:
        for index, line in enumerate(change.added):
            folded = line.text.casefold()
            likely = (pattern for pattern in cued if patterns.holds_a_cue(folded, check.forbid[pattern]))
            is_forbidden = any(self._matches(check, pattern, line.text) for pattern in likely)
            if not is_forbidden or exceptions.reason_in(line.text, check):
                continue
            if not moves.accounts_for(check, change, index):
                yield Finding(check, LINE, change.path, line.number, line.text.strip())

    def _new_dependencies(self, check: Check, change: FileChange) -> Iterator[Finding]:
        for name in check.forbid_dependency:
            line = _line_naming(name, change.added)
            if not line or not change.versions:
                continue
            if not check.holds_for(change.path) or exceptions.reason_in(line.text, check):
                continue
            before, after = (dependencies.declared_in(change.path, text) for text in change.versions())
            if after and dependencies.is_among(name, after) and not dependencies.is_among(name, before or ()):
                yield Finding(check, DEPENDENCY, change.path, line.number, name)

    def _matches(self, check: Check, pattern: str, line: str) -> bool:
        if (check.claim, pattern) in self.set_aside:
            return False
        started = time.process_time()
        try:
            return patterns.search(pattern, line)
        except patterns.UnusableError as error:
            self.set_aside[check.claim, pattern] = str(error)
            return False
        finally:
            self._spent[pattern] = self._spent.get(pattern, 0) + time.process_time() - started
            if self._spent[pattern] > self._allowance:
                self.set_aside[check.claim, pattern] = "takes too long to match"


def _new_exceptions(check: Check, change: FileChange) -> Iterator[Finding]:
    """An edit to a line that keeps its exception adds none."""
    had = [exceptions.reason_in(text, check) for text in change.removed]
    for line in change.added:
        reason = exceptions.reason_in(line.text, check)
        if reason and reason in had:
            had.remove(reason)
        elif reason:
            yield Finding(check, EXCEPTION, change.path, line.number, reason)


def _line_naming(package: str, lines: Sequence[Line]) -> Line | None:
    name = dependencies.comparable(package).rpartition(":")[2]
    return next((line for line in lines if name in dependencies.comparable(line.text)), None)


def what_breaks_it(finding: Finding) -> str:
    """A few words, which hold the user's own text as it is."""
    said = finding.said if len(finding.said) <= 160 else f"{finding.said[:160]}…"
    return {
        LINE: f"adds: {said}",
        COMMAND: f"runs: {said}",
        DEPENDENCY: f"adds the dependency {said}",
        READ_ONLY: "changes a read-only file",
        EXCEPTION: f"adds an exception: {said}",
    }[finding.kind]
