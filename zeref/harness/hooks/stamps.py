"""Telling, without opening the state, whether an answer that a hook has kept still holds."""

import os
import zlib

from zeref.history.folders import TOO_FRESH, folder_stamps
from zeref.history.locations import Roots
from zeref.project import git
from zeref.project.files import file_stamp
from zeref.project.locate import Place, personal_place


def of_memory(place: Place, *, include_local: bool) -> str | None:
    """Changes with the history and the settings. None while a change is so fresh that it could hide another."""
    folders = folder_stamps(Roots(place, local_only=False))
    if TOO_FRESH in folders.values():
        return None
    return digest(include_local, file_stamp(f"{place.folder_text}/config.yaml"), sorted(folders.items()))


def of_other_sources(place: Place) -> str | None:
    """Changes with all else that is asked about a file: the user's own memory, the past, and git's renames."""
    personal = personal_place()
    of_personal = of_memory(personal, include_local=False) if os.path.isdir(personal.folder_text) else ""
    if of_personal is None:
        return None
    files = [f"{personal.state_text}/zeref.db", place.past_index_text]
    if repository := git.repository(place.root_text):
        files += [f"{repository.private_text}/index", f"{repository.private_text}/logs/HEAD"]
    return digest(of_personal, *map(file_stamp, files))


def digest(*values: object) -> str:
    text = ascii(values).encode()
    return f"{zlib.crc32(text):08x}{zlib.adler32(text):08x}"
