"""Which other memories one user reads beside a project's own. No file in a repository has a say in that."""

import os
import re
from typing import TYPE_CHECKING

from zeref.model.claims import FORMAT
from zeref.model.errors import InputError
from zeref.project.files import untracked_folder, write_atomic
from zeref.project.locate import Place, is_memory, memory_at, personal_place
from zeref.project.trust import load_settings, save_settings

if TYPE_CHECKING:
    from pathlib import Path

PERSONAL = "personal"
"""The origin of the claims in the user's own memory."""
MAX_LINKS = 20
_NAME = r"\w[\w.-]{0,39}"
_PERSONAL_CONFIG = f"""\
# Your own memory, which Zeref reads in all your projects.
format: {FORMAT}
privacy: abstract
views: ignored
"""


def ensure_personal() -> Place:
    """The user's own memory, made if need be. It stays out of git even where the home folder is a repository."""
    place = personal_place()
    if not is_memory(place.folder):
        untracked_folder(place.root)
        place.root.chmod(0o700)
        write_atomic(place.folder / "config.yaml", _PERSONAL_CONFIG.encode())
    return place


def linked(place: Place) -> dict[str, Place]:
    """By name, in the order in which they were linked."""
    saved = load_settings(place).get("links")
    if not isinstance(saved, dict):
        return {}
    return {name: Place(folder) for name, folder in saved.items() if isinstance(folder, str)}


def others(place: Place) -> dict[str, Place]:
    """The user's own memory, if there is one, and then the links."""
    personal = personal_place()
    if not os.path.isdir(personal.folder_text) or personal == place:
        return linked(place)
    return {PERSONAL: personal} | linked(place)


def planned(place: Place, path: "Path", name: str | None) -> tuple[str, Place]:
    """The name and the memory of a new link to a project, or to its memory folder."""
    target = path.expanduser().resolve()
    found = memory_at(target)
    if found is None:
        raise InputError(f"There is no memory in {target}.", "Name a project in which `zeref init` has been run.")
    if found in (place, personal_place()):
        raise InputError("That memory is read here already.", "Name another project.")
    known = linked(place)
    name_now = next((one for one, other in known.items() if other == found), None)
    name = name or name_now or "-".join(re.findall(r"\w+", found.root.name))[:40]
    if not re.fullmatch(_NAME, name) or name.lower() == PERSONAL:
        hint = f"Give --name up to 40 letters, digits, dots and dashes, other than `{PERSONAL}`."
        raise InputError("The link cannot have that name.", hint)
    if name in known and name != name_now and is_memory(known[name].folder):
        raise InputError(f"The name {name} is taken by {known[name].root}.", "Give another --name, or unlink that one.")
    if name_now is None and name not in known and len(known) >= MAX_LINKS:
        raise InputError(f"A project can have {MAX_LINKS} links.", "Take one away first: zeref unlink NAME")
    return name, found


def add(place: Place, name: str, other: Place) -> None:
    """A memory that is linked already gets the new name."""
    kept = {one: known for one, known in linked(place).items() if known != other}
    _save(place, kept | {name: other})


def remove(place: Place, name: str) -> None:
    known = linked(place)
    if name not in known:
        raise InputError("There is no link of that name.", f"The links here are: {', '.join(known) or 'none'}.")
    del known[name]
    _save(place, known)


def _save(place: Place, links: dict[str, Place]) -> None:
    save_settings(place, links={name: str(other.folder) for name, other in links.items()} or None)
