"""Answers that are slow to work out, kept between commands in `state/`. Losing them changes no result."""

import json
import os
from contextlib import suppress
from functools import cached_property

from zeref import __version__
from zeref.model.claims import Json
from zeref.project.files import write_atomic
from zeref.project.paths import AnyPath, read_bytes

NAME = "staleness.json"
MAX_SUBJECTS = 2000
"""Beyond this, the subjects that were added first are dropped."""


class Cache:
    """Each subject, such as a file, has answers that hold for one version of it."""

    def __init__(self, folder: AnyPath | None) -> None:
        """With no folder, nothing is read or written."""
        self._path = os.path.join(folder, NAME) if folder else None
        self._has_changed = False

    def answers(self, subject: str, version: str) -> Json:
        known_version, answers = self._subjects.get(subject, ("", {}))
        return answers if known_version == version else {}

    def keep(self, subject: str, version: str, answers: Json) -> None:
        known = self.answers(subject, version)
        known.update(answers)
        self._subjects[subject] = (version, known)
        self._has_changed = True

    def save(self) -> None:
        if not self._has_changed or self._path is None:
            return
        self._has_changed = False
        subjects = dict(list(self._subjects.items())[-MAX_SUBJECTS:])
        with suppress(OSError):  # A reader may have no right to write.
            write_atomic(self._path, json.dumps({__version__: subjects}).encode())

    @cached_property
    def _subjects(self) -> dict[str, tuple[str, Json]]:
        if self._path is None:
            return {}
        try:
            stored = json.loads(read_bytes(self._path))[__version__]
            return {subject: (version, dict(answers)) for subject, (version, answers) in stored.items()}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return {}
