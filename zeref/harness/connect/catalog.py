"""Each harness is one JSON file: Zeref's own in `adapters/`, and a project's in its memory's `adapters/`."""

from __future__ import annotations

import json
import os
import re

from zeref.model.errors import InputError, ZerefError
from zeref.project.locate import Place, locate
from zeref.project.paths import as_path, read_bytes, upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

    from zeref.model.claims import Json

_PACKAGED = os.path.join(os.path.dirname(__file__), "data")
_IN_CLONE = os.path.join(upwards(__file__)[4], "adapters")
DATA = _PACKAGED if os.path.isdir(_PACKAGED) else _IN_CLONE
MOMENTS = ("start", "prompt", "before", "after", "failed", "compact", "stop")
_REPLY = (dict, str)
_SHAPE: Json = {
    "title": str,
    "detect": [str],
    "instructions": str,
    "hidden_by": [str],
    "imports": bool,
    "loads": {"files": [str], "otherwise": [str], "nested": str, "rules": str, "follows": bool, "most_bytes": int},
    "skills": str,
    "notes": [str],
    "plugin": {"file": str, "source": {"cline.js", "opencode.js", "pi.js"}},
    "mcp": {"file": str, "key": str, "settings": dict, "command_as_list": bool},
    "hooks": {
        "like": str,
        "file": str,
        "key": str,
        "yields_to": {"*": str},
        "header": dict,
        "entry": dict,
        "events": {"*": set(MOMENTS)},
        "aliases": {"*": str},
        "tools": {"*": {"shell", "powershell", "system-shell", "read", "edit"}},
        "heard": [set(MOMENTS)],
        "context": _REPLY,
        "deny": _REPLY,
        "deny_by": {"reply", "exit"},
        "remind": _REPLY,
        "idle": {"*": dict},
        "failure": str,
        "success": str,
        "compaction": str,
    },
}


def place_if_any(folder: str | os.PathLike[str] | None) -> Place | None:
    """Zeref's own harnesses and providers need no memory. One that was named must be there."""
    try:
        return locate(folder)
    except ZerefError:
        if folder:
            raise
        return None


def sources(place: Place | None) -> dict[str, Path]:
    """A project cannot replace one of Zeref's own, which would let it write the replies of a user's own hooks."""
    folders = [place.folder / "adapters", as_path(DATA)] if place else [as_path(DATA)]
    return dict(sorted({path.stem.lower(): path for folder in folders for path in folder.glob("*.json")}.items()))


def load(name: str, place: Place | None) -> Json:
    """The adapter of one harness, checked. Raises InputError if it is unknown or broken."""
    own = _own_file(name)
    path = own if _is_own(name) else sources(place).get(name)
    if path is None:
        raise InputError("There is no such harness.", f"Use one of: {', '.join(sources(place))}.")
    try:
        if path == own:
            adapter: Json = json.loads(read_bytes(path))
        else:
            from zeref.text import jsonc

            if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
                raise ValueError("its name may hold only letters, digits, - and _")
            adapter = jsonc.load(as_path(path))
        _check(adapter, _SHAPE, "the file")
        if like := adapter.get("hooks", {}).get("like"):
            if path == _own_file(like) or not _is_own(like):
                raise ValueError("`like` must name one of Zeref's own harnesses")
            theirs = load(like, None).get("hooks", {})
            dialect = {key: value for key, value in theirs.items() if key not in ("file", "yields_to")}
            adapter["hooks"] = dialect | adapter["hooks"]
        if "file" in adapter.get("hooks", {}) and not {"entry", "events"} <= adapter["hooks"].keys():
            raise ValueError("`hooks` needs `entry` and `events`, or `like`")
        if "plugin" in adapter and len(adapter["plugin"]) != len(_SHAPE["plugin"]):
            raise ValueError("`plugin` needs `file` and `source`")
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot use {path}: {error}.", "docs/wiki/harnesses.md has the format.") from None
    return adapter | {"name": name}


def fill(template: Any, **values: str) -> Any:
    """A copy of a JSON value with `{name}` replaced in its strings. A key whose value comes out empty is dropped."""
    if isinstance(template, dict):
        return {key: filled for key, value in template.items() if (filled := fill(value, **values)) != ""}
    if isinstance(template, list):
        return [fill(item, **values) for item in template]
    if isinstance(template, str):
        return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template)
    return template


def _own_file(name: str) -> str:
    return os.path.join(DATA, f"{name}.json")


def _is_own(name: str) -> bool:
    return name.isalnum() and name.islower() and os.path.isfile(_own_file(name))


def _check(value: Any, shape: Any, name: str) -> None:
    if isinstance(shape, set):
        if not isinstance(value, str) or value not in shape:
            raise ValueError(f"`{name}` must be one of {', '.join(sorted(shape))}")
    elif type(value) not in (shape if isinstance(shape, tuple) else (shape, type(shape))):
        raise ValueError(f"`{name}` has the wrong type")
    elif isinstance(shape, list):
        for item in value:
            _check(item, shape[0], name)
    elif isinstance(shape, dict):
        for key, item in value.items():
            if key not in shape and "*" not in shape:
                raise ValueError(f"`{key[:20]}` is not a key; the keys there are {', '.join(shape)}")
            _check(item, shape.get(key, shape.get("*")), key[:20])
