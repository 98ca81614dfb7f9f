"""What recurs across sessions in the activity log, as drafts for a person to judge. Nothing is ever installed."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from zeref.harness.activity.capture import logs
from zeref.model.claims import Json
from zeref.project.files import write_atomic
from zeref.project.locate import Place
from zeref.views.render.lines import counted, escape

_LONGEST, _EXAMPLES = 6, 5
_LOOKING = {
    *("ls", "cat", "head", "tail", "echo", "printf", "pwd", "grep", "rg", "find", "sed", "wc", "sort", "which", "true"),
    *("nl", "tr", "cut", "awk", "sleep", "git status", "git diff", "git log", "git show", "zeref"),
}
"""Looking around is no part of a procedure, and its failures teach nothing."""


class Pattern(NamedTuple):
    kind: str
    """`skill` for a sequence that works, `lesson` for a failure."""
    steps: tuple[str, ...]
    error: str
    evidence: list[Json]
    """The first log entry of each session that shows it."""

    @property
    def name(self) -> str:
        words = re.sub(r"[^a-z0-9]+", "-", " ".join(self.steps))[:40].strip("-")
        return f"{self.kind}-{words}-{zlib.crc32(repr(self[1:3]).encode()) & 0xFFFF:04x}"


def find(place: Place) -> list[Pattern]:
    """The most widespread first. A sequence is left out if a longer one holds it in as many sessions."""
    sessions: dict[str, list[Json]] = defaultdict(list)
    for entry in _entries(place):
        sessions[entry["session"]].append(entry)
    sightings: dict[tuple[str, tuple[str, ...], str], dict[str, Json]] = defaultdict(dict)
    for session, entries in sessions.items():
        for entry in entries:
            if entry["failed"]:
                sightings["lesson", tuple(entry["steps"]), _gist(entry.get("error", ""))].setdefault(session, entry)
        worked = ((step, entry) for entry in entries if not entry["failed"] for step in entry["steps"])
        run = [next(repeats) for _, repeats in groupby(worked, key=lambda pair: pair[0])]
        for start in range(len(run)):
            for end in range(start + 2, min(start + _LONGEST, len(run)) + 1):
                if len(set(steps := tuple(step for step, _ in run[start:end]))) == len(steps):
                    sightings["skill", steps, ""].setdefault(session, run[start][1])
    found = [Pattern(*key, list(seen.values())) for key, seen in sightings.items() if len(seen) > 1]
    within = {
        (part, len(one.evidence)) for one in found if one.kind == "skill" for part in (one.steps[1:], one.steps[:-1])
    }
    found = [one for one in found if one.kind == "lesson" or (one.steps, len(one.evidence)) not in within]
    return sorted(found, key=lambda one: (-len(one.evidence), -len(one.steps), one.name))


def write_draft(place: Place, pattern: Pattern) -> Json:
    """A draft that is there already is left alone, since a person may be editing it."""
    path = place.folder / "patterns" / "drafts" / f"{pattern.name}.md"
    if not path.exists():
        write_atomic(path, "\n".join(_skill(pattern) if pattern.kind == "skill" else _lesson(pattern)).encode() + b"\n")
    draft = path.relative_to(place.root).as_posix()
    return {"kind": pattern.kind, "steps": pattern.steps, "sessions": len(pattern.evidence), "draft": draft}


def _skill(pattern: Pattern) -> Iterator[str]:
    about = f"DRAFT: say when to run {', then '.join(pattern.steps)}."
    yield from ("---", f"name: {pattern.name.removeprefix('skill-')}", f"description: {json.dumps(about)}", "---", "")
    yield from (f"{number}. `{step}`" for number, step in enumerate(pattern.steps, 1))
    sessions = counted(len(pattern.evidence), "session")
    yield from ("", "## Evidence", "", f"Run in this order in {sessions}, last in:", "")
    yield from (f"- {escape(_sighting(entry))}" for entry in pattern.evidence[-_EXAMPLES:])


def _lesson(pattern: Pattern) -> Iterator[str]:
    """In the inbox's format, so that moving it there proposes it."""
    sightings = "; ".join(_sighting(entry | {"command": ""}) for entry in pattern.evidence[-_EXAMPLES:])
    why = f"It failed in {counted(len(pattern.evidence), 'session')}, last in: {sightings}"
    yield from ("---", "kind: lesson", "grade: inferred", f"why: {json.dumps(why)}", "---")
    command = pattern.evidence[-1].get("command") or " and ".join(pattern.steps)
    yield f"Running {escape(command)} keeps failing" + (f" with: {escape(pattern.error)}" if pattern.error else "")


def _sighting(entry: Json) -> str:
    command = f": {entry['command']}" if entry.get("command") else ""
    return f"{entry['harness']} session {entry['session']} at {entry['at']}{command}"


def _gist(error: str) -> str:
    """The first line that says something, without the numbers that differ from run to run."""
    lines = (
        line.strip() for line in error.splitlines() if re.search("[a-z]", line) and not line.startswith("Exit code")
    )
    return re.sub(r"\d+", "N", next(lines, ""))


def _entries(place: Place) -> Iterator[Json]:
    for path in filter(lambda path: path.is_file(), logs(place)):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):  # A line cut short.
                entry = json.loads(line)
                texts = {key: str(entry[key]) for key in ("at", "harness", "session")}
                texts |= {key: str(entry[key]) for key in ("command", "error") if key in entry}
                steps = [step for step in entry["steps"] if not {step, step.partition(" ")[0]} & _LOOKING]
                if steps:
                    yield texts | {"steps": steps, "failed": entry["failed"]}
