"""What a harness's files must hold to reach Zeref. None of it is particular to one machine."""

import json
import posixpath
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from zeref import bootstrap
from zeref.harness.connect.catalog import DATA, fill
from zeref.harness.connect.commands import Commands
from zeref.model.claims import Json
from zeref.project import block
from zeref.project.locate import Place
from zeref.text.jsonc import Route


class Entry(NamedTuple):
    """A member of a JSON object, or with no key an item of a list."""

    route: Route
    key: str | None
    value: Any


class Block(NamedTuple):
    body: str
    header: str = ""
    """What a new file starts with."""
    needed: bool = True
    """False where the harness can do without it. One that is there from an earlier `connect` is then taken out."""


Part = tuple[str, Entry | Block]
"""The name of a file, and something that it must hold."""


def parts(adapter: Json, place: Place) -> Iterator[Part]:
    yield from _instructions(adapter, place)
    if folder := adapter.get("skills"):
        header, _, body = Path(DATA, "skills", "zeref", "SKILL.md").read_text("utf-8").partition("\n\n")
        yield f"{folder}/zeref/SKILL.md", Block(body, header + "\n")
    if "file" in adapter.get("hooks", {}):
        yield from _hooks(adapter, place)
    if "file" in adapter.get("mcp", {}):
        yield _server(adapter["mcp"], place)
    if "plugin" in adapter:
        yield _plugin(adapter, place)


def hiding_file(adapter: Json, place: Place) -> str | None:
    """The user's own instruction file that this harness reads in place of AGENTS.md, if there is one."""
    for name in adapter.get("hidden_by", ()):
        path = block.spelled(place.root / name)
        if path.is_file() and block.split(path).outside.strip():
            return str(name)
    return None


def hook_entry(hooks: Json, event: str, **commands: str) -> Any:
    is_about_a_tool = hooks["events"][event] in ("before", "after", "failed")
    tools = "|".join(hooks.get("tools", ())) if is_about_a_tool else ""
    return fill(hooks["entry"], event=event, tools=tools, **commands)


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


def _instructions(adapter: Json, place: Place) -> Iterator[Part]:
    """No file that hides AGENTS.md is ever created. Where the user has one, the instructions go into it as well."""
    agents = block.spelled(place.root / "AGENTS.md")
    if (name := adapter.get("instructions", "")).endswith(".yml"):
        yield name, Block(f"read: [{agents.name}, {place.folder.name}/hot.md]")
    elif name:
        yield name, Block(_import_of(agents.name, place))
    hiding = hiding_file(adapter, place)
    for name in adapter.get("hidden_by", ()):
        if not block.spelled(place.root / name).is_file():
            continue
        if adapter.get("imports"):
            # Claude Code drops the fragment. Copilot, which reads this file and AGENTS.md too, then imports nothing.
            body = _import_of(posixpath.relpath(agents.name, posixpath.dirname(name) or "."), place) + "#zeref"
        else:
            body = block.split(agents).inside
        yield name, Block(body, needed=name == hiding and bool(body))


def _import_of(agents: str, place: Place) -> str:
    return f"Project memory: read `{place.folder.name}/hot.md` first, and follow {agents}.\n\n@{agents}"


def _hooks(adapter: Json, place: Place) -> Iterator[Part]:
    hooks = adapter["hooks"]
    name = hooks["file"]
    commands = Commands(name, project_launcher(place))
    for key, value in hooks.get("header", {}).items():
        yield name, Entry((), key, value)
    for event in hooks["events"]:
        route = tuple(fill(hooks.get("key", "hooks.{event}").split("."), event=event))
        yield name, Entry(route, None, hook_entry(hooks, event, **commands.hook_forms(adapter["name"], hooks, event)))


def _server(mcp: Json, place: Place) -> Part:
    name, key = mcp["file"], mcp.get("key", "mcpServers")
    words = Commands(name, project_launcher(place)).server()
    start: Json = {"command": words} if mcp.get("command_as_list") else {"command": words[0], "args": words[1:]}
    server = start | mcp.get("settings", {})
    if not name.endswith(".toml"):
        return name, Entry(tuple(key.split(".")), "zeref", server)
    settings = [f"{setting} = {json.dumps(value, ensure_ascii=False)}" for setting, value in server.items()]
    return name, Block("\n".join([f"[{key}.zeref]", *settings]))


def _plugin(adapter: Json, place: Place) -> Part:
    """One file: the function that calls the hook, and the harness's own part."""
    name = adapter["plugin"]["file"]
    commands = Commands(name, project_launcher(place))
    shared, own = (
        Path(DATA, "plugin", source).read_text("utf-8") for source in ("ask.js", adapter["plugin"]["source"])
    )
    return name, Block(fill(shared, hook=json.dumps(commands.hook_without_shell(adapter["name"]))) + "\n" + own)
