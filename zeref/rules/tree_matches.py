"""What rules match in the project as it is today, so that a bad pattern is seen at once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from zeref.project import git
from zeref.project.locate import Place
from zeref.project.tree import Tree, is_secret_store
from zeref.rules import dependencies, exceptions, patterns
from zeref.rules.changes import FileChange, Line, between, split_lines
from zeref.rules.checks import Check
from zeref.rules.git_changes import text_of
from zeref.rules.judge import EXCEPTION, Finding, Judge


def matches_today(place: Place, checks: Sequence[Check]) -> dict[str, list[Finding]]:
    """By claim. Every file is judged as if it had just been added."""
    found: dict[str, list[Finding]] = defaultdict(list)
    judge = Judge(checks)
    by_file = (judge.files([change]) for change in _as_added(place, checks))  # One file is in memory at a time.
    for finding in chain.from_iterable(by_file):
        found[finding.check.claim].append(finding)
    return found


def exceptions_today(place: Place, checks: Sequence[Check]) -> Iterator[Finding]:
    """Every line of a tracked file that is excepted from one of the rules."""
    if not any(check.forbid or check.forbid_dependency for check in checks):
        return
    search = ("grep", "-z", "-n", "-I", "-i", "--no-color", "--no-column", "-E", exceptions.START)
    output = git.run(place.root, "-c", "grep.fullName=false", *search, "--", ".", f":!{place.folder.name}") or b""
    for name, number, line in re.findall(r"([^\0]*)\0(\d+)\0(.*)\n", output.decode(errors="replace")):
        for check in checks:
            if reason := exceptions.reason_in(line, check):
                yield Finding(check, EXCEPTION, name, int(number), reason)


def _as_added(place: Place, checks: Sequence[Check]) -> Iterator[FileChange]:
    for name in Tree(place.root).files or ():
        if name.startswith(f"{place.folder.name}/") or is_secret_store(name):
            continue
        reaching = [check for check in checks if check.reaches(name)]
        cues = {cue for check in reaching for some in check.forbid.values() for cue in some}
        if any(check.forbid_dependency for check in reaching) and dependencies.is_manifest(name):
            yield between(name, "", text_of(place.root / name))
        else:
            yield FileChange(name, _lines_holding(cues, text_of(place.root / name)) if cues else ())


def _lines_holding(cues: Iterable[str], text: str) -> list[Line]:
    folded = text.casefold()
    present = [cue for cue in cues if cue in folded]
    if not present:
        return []
    lines = enumerate(split_lines(text), 1)
    return [Line(number, line) for number, line in lines if patterns.holds_a_cue(line.casefold(), present)]
