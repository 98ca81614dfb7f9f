"""`connect` and `disconnect`: each file is brought to the user's own content plus what connected harnesses want.

The memory's `connected.json` names those harnesses, and what each file had before. It is tracked, so another clone
can give back the same bytes. In `had`, "" stands for the file, and "/hooks" and the like for keys inside it. Those
stay when they are left empty; whatever Zeref made goes.
"""

import difflib
import json
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zeref.guards.privacy import Scanner
from zeref.harness.connect import catalog, wiring
from zeref.harness.connect.blocks import with_block
from zeref.harness.connect.commands import GIT_KEY
from zeref.harness.connect.entries import with_entries
from zeref.harness.connect.wiring import Block, Entry
from zeref.model.claims import Json
from zeref.model.errors import ZerefError
from zeref.project import block, git
from zeref.project.files import rewrite
from zeref.project.locate import Place
from zeref.text import jsonc
from zeref.text.encoding import decode

RECORD = "connected.json"
Parts = list[Entry | Block]


class Plan(NamedTuple):
    writes: dict[Path, bytes | None]
    """The files that change. None deletes one."""
    notes: list[str]
    connected: list[str]


def record(place: Place) -> tuple[list[str], dict[str, set[str]]]:
    path = place.folder / RECORD
    try:
        found = json.loads(_content(path) or "{}")
        had = {name: set(map(str, pointers)) for name, pointers in found.get("had", {}).items()}
        return sorted(map(str, found.get("harnesses", []))), had
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise ZerefError(f"Cannot read {path}.", "Restore it from git, or delete it and connect again.") from None


def plan(place: Place, *chosen: str, connect: bool) -> Plan:
    """Reads only. Raises ZerefError if any file cannot be parsed, so that a change is whole or not at all."""
    adapters, (before, had) = [catalog.load(name, place) for name in chosen], record(place)
    names = sorted({*before, *chosen} if connect else {*before} - {*chosen})
    made = Plan({}, [], names)
    if connect:
        made.notes.extend(_notes(adapters, place))
    agents = block.spelled(place.root / "AGENTS.md")
    if connect and "zeref" not in (decode(_content(agents) or b"") or "").lower():
        made.notes.append(f"{agents.name} has lost Zeref's instructions. `zeref init` writes them again.")
    staying = _by_file(place, _loadable(names, place))
    top = repository.top if (repository := git.repository(place.root)) else place.root
    for path, own in _by_file(place, adapters).items():
        if not path.is_relative_to(top) or ".git" in path.relative_to(top).parts:
            made.notes.append(f"Left {path} alone: it is not one of the project's files.")
            continue
        was = had.pop(label(place, path), set())
        wanted = [part for part in staying.get(path, []) if isinstance(part, Entry) or part.needed]
        try:
            new = _edited(path, own, wanted, was)
        except (ValueError, RecursionError) as error:
            failure = ZerefError(f"Cannot parse {label(place, path)}: {error}. Nothing was written.", "Correct it.")
            failure.add_note(f"You can also {'add' if connect else 'remove'} this by hand:\n{_shown(own)}")
            raise failure from None
        if new != _content(path):
            made.writes[path] = new
        if wanted and was:
            had[label(place, path)] = was
    if (names, had) != record(place):
        text = json.dumps({"harnesses": names, "had": had}, indent=2, sort_keys=True, default=sorted)
        made.writes[place.folder / RECORD] = f"{text}\n".encode() if names else None
    return made


def apply(place: Place, made: Plan) -> None:
    """Write every file, or put back those that were written."""
    before = {path: _content(path) for path in made.writes}
    try:
        for path, data in made.writes.items():
            _put(path, data)
    except OSError as error:
        for written, data in before.items():
            with suppress(OSError):
                _put(written, data)
        raise ZerefError(f"Cannot write {path}: {error.strerror}.", "Nothing changed. Check its permissions.") from None
    setting = [GIT_KEY, str(wiring.launcher())] if made.connected else ["--unset", GIT_KEY]
    git.run(place.root, "config", "--local", *setting)


def changes(place: Place, made: Plan) -> list[Json]:
    """A changed line may hold one of the user's keys, so credentials are masked."""
    found, scanner = [], Scanner()
    for path, new in made.writes.items():
        old = _content(path)
        before, after = ((decode(data or b"") or "").splitlines() for data in (old, new))
        diff = [line for line in difflib.unified_diff(before, after, n=0, lineterm="") if line[0] != "@"][2:]
        action = "create" if old is None else "delete" if new is None else "update"
        found.append({"path": label(place, path), "action": action, "diff": list(map(scanner.mask, diff))})
    return found


def ignored(place: Place, changed: list[Json]) -> list[str]:
    """A note on the new files that git would leave out. An ignored file that was there before may hold a secret."""
    names = [change["path"] for change in changed if change["action"] == "create"]
    answer = git.run(place.root, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(names)))
    found = [name for name in os.fsdecode(answer or b"").split("\0") if name]
    if not found:
        return []
    return [
        f"Git ignores some of these files. To share them, run in the project's root: git add -f {shlex.join(found)}"
    ]


def label(place: Place, path: Path) -> str:
    return os.path.relpath(path, place.root).replace(os.sep, "/")


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _notes(adapters: list[Json], place: Place) -> list[str]:
    """Single lines first. A note with settings to paste then stands apart, so that it is clear where they end."""
    lines: list[str] = []
    for note in sorted((wiring.notes(adapter, place) for adapter in adapters), key=len):
        lines += ["", *note] if lines and len(note) > 1 else note
    return lines


def _loadable(names: list[str], place: Place) -> list[Json]:
    """One harness whose file has broken or gone must not stop the others."""
    adapters = []
    for name in names:
        with suppress(ZerefError):
            adapters.append(catalog.load(name, place))
    return adapters


def _by_file(place: Place, adapters: list[Json]) -> dict[Path, Parts]:
    """By real path, since one harness's file is often a link to another's."""
    found: dict[Path, Parts] = {}
    for adapter in adapters:
        for name, part in wiring.parts(adapter, place):
            found.setdefault(Path(os.path.realpath(block.spelled(place.root / name))), []).append(part)
    found.pop(Path(os.path.realpath(block.spelled(place.root / "AGENTS.md"))), None)  # Its block belongs to `init`.
    return found


def _edited(path: Path, own: Parts, wanted: Parts, had: set[str]) -> bytes | None:
    """The file's new bytes, or None for no file."""
    if isinstance(first := (wanted or own)[0], Block):
        return with_block(path, _content(path), first, had, wanted=bool(wanted))
    own_entries, wanted_entries = ([part for part in parts if isinstance(part, Entry)] for parts in (own, wanted))
    return with_entries(_content(path), own_entries, wanted_entries, had)


def _shown(parts: Parts) -> str:
    if isinstance(parts[0], Block):
        return parts[0].body
    text = "{}"
    for entry in (part for part in parts if isinstance(part, Entry)):
        text = jsonc.add(text, *entry)
    return text


def _put(path: Path, data: bytes | None) -> None:
    if data is not None:
        rewrite(path, data)
        return
    path.unlink(missing_ok=True)
    with suppress(OSError):  # The first folder that holds something else ends this.
        for folder in path.parents:
            folder.rmdir()
