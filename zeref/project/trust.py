"""One user's own settings for one memory. They live outside the repository, so that no commit can set them."""

from __future__ import annotations

import json
import os
import zlib

from zeref.project.files import write_atomic
from zeref.project.locate import Place
from zeref.project.paths import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from zeref.model.claims import Json


def settings_path(place: Place) -> str:
    base = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or os.path.expanduser("~/.config")
    project, digest = os.path.basename(place.root_text)[:40], zlib.crc32(os.fsencode(place.folder_text))
    return os.path.join(base, "zeref", f"{project}-{digest:08x}.json")


def load_settings(place: Place) -> Json:
    """A file that is missing, damaged or about another memory allows nothing."""
    try:
        settings = json.loads(read_bytes(settings_path(place)))
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) and settings.get("memory") == place.folder_text else {}


def save_settings(place: Place, **changes: object) -> None:
    """Set some settings; None removes one."""
    settings = load_settings(place) | changes | {"memory": place.folder_text}
    kept = {name: value for name, value in settings.items() if value is not None}
    write_atomic(settings_path(place), json.dumps(kept, indent=2).encode() + b"\n")
