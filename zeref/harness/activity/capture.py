"""The log of what agents ran, which hooks keep only after `zeref trust`. It never holds prompts, replies or output."""

from __future__ import annotations

import json
import re
import zlib
from contextlib import suppress
from pathlib import Path

from zeref.harness.hooks.payload import Event
from zeref.harness.hooks.shell_writes import Effects
from zeref.model.times import now
from zeref.project import config
from zeref.project.files import untracked_folder
from zeref.project.locate import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from zeref.model.claims import Json

MAX_LOG_BYTES = 1_000_000
"""At this size the log is set aside, in place of the one before it."""
MAX_CONTENT = 300
_SCANNED, _MOST_STEPS = 20_000, 10
_PLAIN = r"[a-z][a-z_:-]{1,15}(?:\.py|\.js)?"
_WITH_SUBCOMMANDS = (
    *("python", "python3", "node", "npx", "manage.py"),
    *("git", "gh", "npm", "pnpm", "yarn", "bun", "cargo", "go", "make", "just", "docker", "kubectl", "helm", "pip"),
    *("uv", "poetry", "ruff", "terraform", "dotnet", "mvn", "gradle", "gradlew", "bundle", "rails", "mix", "zeref"),
)


def logs(place: Place) -> tuple[Path, Path]:
    """The older, then the newer."""
    return place.folder / "patterns" / "activity.1.jsonl", place.folder / "patterns" / "activity.jsonl"


def capture(place: Place, harness: str, event: Event, effects: Effects, *, with_content: bool) -> None:
    if not (steps := [step for run in effects.runs[:_MOST_STEPS] if (step := _step(run))]):
        return
    entry: Json = {
        "at": now(),
        "harness": harness,
        "session": f"{zlib.crc32(event.session.encode()):08x}",
        "steps": steps,
        "failed": event.error is not None,
    }
    if with_content:
        from zeref.guards import privacy

        scanner = privacy.for_config(config.load(place.folder))
        # Scrubbed before it is cut, since half a credential is not recognised. A here-document is left out.
        texts = {"command": event.command.partition("<<")[0], "error": event.error}
        entry |= {key: scanner.scrub(text[:_SCANNED]).strip()[:MAX_CONTENT] for key, text in texts.items() if text}
    older, newer = logs(place)
    with suppress(OSError):
        if newer.stat().st_size >= MAX_LOG_BYTES:
            newer.replace(older)
    untracked_folder(newer.parent)
    with newer.open("ab", buffering=0) as file:
        file.write(json.dumps(entry).encode() + b"\n")


def _step(run: list[str]) -> str | None:
    """A program and its subcommand or script, if they are plain short words: anything else might be a secret."""
    if not re.fullmatch(r"[a-z][a-z_.+-]{0,19}[\d.]{0,4}", run[0]):
        return None
    words = run[:1]
    for word in run[1:3]:
        name = word.rpartition("/")[2] if word.endswith((".py", ".js")) else word
        if (words[-1] not in _WITH_SUBCOMMANDS and words[1:] != ["run"]) or not re.fullmatch(_PLAIN, name):
            break
        words.append(name)
    return " ".join(words)
