"""What a harness's files must hold to reach Zeref. None of it is particular to one machine."""

import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from zeref import bootstrap
from zeref.harness.connect.catalog import DATA, fill
from zeref.model.claims import Json
from zeref.project import block
from zeref.project.locate import Place
from zeref.text.jsonc import Route

MARK = "zeref-connect"
"""The `$0` of each command that Zeref writes, which is how it knows its own entries from the user's."""
GIT_KEY = "zeref.launcher"
"""In git's own settings, which no commit carries and worktrees share: where this user's Zeref is."""
_FIND = (
    "until [ -e {anchor} ] || [ . -ef .. ]; do cd .. || break; done; z={launcher}; "
    f'[ -x "$z" ] || z=$(git config {GIT_KEY} 2>/dev/null); [ -x "$z" ] || z=zeref; '
)


class Entry(NamedTuple):
    """A member of a JSON object, or with no key an item of a list."""

    route: Route
    key: str | None
    value: Any


class Block(NamedTuple):
    body: str
    header: str = ""
    """What a new file starts with."""


def wanted(adapter: Json, place: Place) -> Iterator[tuple[str, Entry | Block]]:
    """Each thing to add, with the name of its file."""
    if name := adapter.get("instructions"):
        agents = block.spelled(place.root / "AGENTS.md").name
        yield name, Block(f"Project memory: read `{place.folder.name}/hot.md` first, and follow {agents}.\n\n@{agents}")
    if folder := adapter.get("skills"):
        header, _, body = (DATA / "skills" / "zeref" / "SKILL.md").read_text("utf-8").partition("\n\n")
        yield f"{folder}/zeref/SKILL.md", Block(body, header + "\n")
    hooks, mcp = adapter.get("hooks", {}), adapter.get("mcp", {})
    if name := hooks.get("file"):
        script = _find(name, place) + f'"$z" hook {adapter["name"]} 2>/dev/null || cat >/dev/null'
        yield from ((name, Entry((), key, value)) for key, value in hooks.get("header", {}).items())
        for event, value in hook_entries(hooks, shlex.join(["sh", "-c", script, MARK])).items():
            yield name, Entry(("hooks", event), None, value)
    if name := mcp.get("file"):
        server = {"command": "sh", "args": ["-c", _find(name, place) + 'exec "$z" mcp', MARK]} | mcp.get("settings", {})
        key = mcp.get("key", "mcpServers")
        lines = [
            f"[{key}.zeref]",
            *(f"{one} = {json.dumps(value, ensure_ascii=False)}" for one, value in server.items()),
        ]
        yield name, Block("\n".join(lines)) if name.endswith(".toml") else Entry(tuple(key.split(".")), "zeref", server)


def hook_entries(hooks: Json, command: str) -> Json:
    tools = "|".join(hooks.get("tools", ()))
    return {
        event: fill(hooks["entry"], command=command, tools=tools if moment in ("before", "after", "failed") else "")
        for event, moment in hooks["events"].items()
    }


def notes(adapter: Json, place: Place) -> list[str]:
    """What only the user can do. A per-user setting names this very Zeref, never one that a project brings."""
    values = {"command": shlex.join([str(launcher()), "hook", adapter["name"]]), "launcher": launcher()}
    quoted = {
        key: json.dumps(str(value), ensure_ascii=False) for key, value in (values | {"project": place.root}).items()
    }
    return list(fill(adapter.get("notes", []), **quoted))


def launcher() -> Path:
    """The program that runs this Zeref."""
    called, in_clone = Path(sys.argv[0]).absolute(), Path(bootstrap.CLONE, "scripts", "zeref")
    if called.stem == "zeref" and called.is_file():
        return called
    return in_clone if in_clone.exists() else Path(sys.executable).with_name("zeref")


def project_launcher(place: Place) -> str:
    """Where a teammate's Zeref would be, from the project's root."""
    own = Path(bootstrap.CLONE, "scripts", "zeref")
    inside = own.exists() and own.is_relative_to(place.root)
    return own.relative_to(place.root).as_posix() if inside else ".zeref/scripts/zeref"


def _find(anchor: str, place: Place) -> str:
    """Harnesses start commands in any subfolder, so climb to the folder of the file that holds the command."""
    return _FIND.format(anchor=shlex.quote(anchor), launcher=shlex.quote(project_launcher(place)))
