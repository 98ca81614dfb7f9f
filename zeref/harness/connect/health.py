"""What `adapters` and `doctor` say: which harnesses are here, and whether their connections work."""

import os
import shutil

from zeref.harness.connect import catalog, connection, wiring
from zeref.harness.connect.commands import GIT_KEY
from zeref.harness.hooks import failures
from zeref.model.claims import Json
from zeref.model.errors import ZerefError
from zeref.project import git
from zeref.project.locate import Place

Problem = tuple[str, str]


def report(place: Place | None) -> list[Json]:
    connected = connection.record(place)[0] if place else []
    return [_row(name, place, name in connected) for name in catalog.sources(place)]


def present(place: Place) -> list[str]:
    """The harnesses that are on this machine, and those that the project has connected."""
    connected = connection.record(place)[0]
    return [row["name"] for row in report(place) if row["detected"] or row["name"] in connected]


def problems(place: Place) -> list[Problem]:
    """Each fault with its fix: the last hook failure, broken adapter files and broken connections."""
    found = [failure] if (failure := failures.last(place)) else []
    try:
        connected = connection.record(place)[0]
    except ZerefError as error:
        return [*found, (error.message, error.hint)]
    for path in sorted((place.folder / "adapters").glob("*.json")):
        if catalog.sources(place)[path.stem.lower()] != path:
            found.append((f"{path} is not used: Zeref has an adapter of that name.", "Rename it."))
    for name in sorted({*connected, *catalog.sources(place)}):
        found += _faults(name, place, name in connected)
    return found + (unreachable(place) if connected else [])


def unreachable(place: Place) -> list[Problem]:
    """Whether the committed commands would find a Zeref, looking where they look."""
    configured = os.fsdecode(git.run(place.root, "config", GIT_KEY) or b"").strip()
    if not shutil.which("git"):
        return [("Hooks and MCP start through git, which is not on PATH.", "Install git.")]
    if any(map(shutil.which, [str(place.root / wiring.project_launcher(place)), configured, "zeref"])):
        return []
    return [("Hooks and MCP cannot find Zeref from this project.", "Clone it into .zeref/, or put it on PATH.")]


def _row(name: str, place: Place | None, connected: bool) -> Json:
    try:
        adapter = catalog.load(name, place)
        signs = adapter.get("detect", [])
        reason = f"Found none of {', '.join(signs)}." if signs else "There is no way to detect it."
    except ZerefError as error:
        adapter, signs, reason = {}, [], error.message
    detected = any(map(_is_there, signs))
    hooks = adapter.get("hooks", {})
    is_installed = "file" in hooks or "plugin" in adapter
    denies = is_installed and "deny" in hooks and "before" in hooks.get("events", {}).values()
    return {
        "name": name,
        "detected": detected,
        "reason": None if detected else reason,
        "enforcement": "embedded" if denies else "sidecar" if "mcp" in adapter else "context-only",
        "connected": connected,
        "problems": [f"{fault} {fix}" for fault, fix in _faults(name, place, connected)] if place else [],
    }


def _is_there(sign: str) -> bool:
    """A sign is a command's name, or a folder that starts with `~` or a variable."""
    if sign.startswith(("~", "$")):
        return os.path.isdir(os.path.expanduser(os.path.expandvars(sign)))
    return shutil.which(sign) is not None


def _faults(name: str, place: Place, connected: bool) -> list[Problem]:
    try:
        if name not in catalog.sources(place):
            return [(f"{name} is connected, but its adapter is gone.", "Restore it from git, then disconnect it.")]
        adapter = catalog.load(name, place)
        writes = connection.plan(place, name, connect=True).writes if connected else {}
        hiding = wiring.hiding_file(adapter, place) if writes else None
    except ZerefError as error:
        return [(error.message, error.hint)]
    except OSError as error:
        return [(f"Cannot read {error.filename}: {error.strerror}.", "Check its permissions.")]
    files = [connection.label(place, path) for path in writes if path.name != connection.RECORD]
    faults = []
    if hiding in files:
        files.remove(hiding)
        faults.append(f"{hiding} hides AGENTS.md from {name}, and Zeref's block in it is missing or outdated.")
    if files:
        faults.append(f"{name}'s connection is missing or outdated in {', '.join(files)}.")
    return [(fault, f"Run: zeref connect {name}") for fault in faults]
