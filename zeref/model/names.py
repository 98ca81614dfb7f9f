"""The things in a repository that a statement names, and how one of them has been lost."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from zeref.model.claims import Claim, Json, stored_names

_MAX_SUBJECT = 60


class Name(NamedTuple):
    """Something that a statement names, and that was in the repository when the statement was written."""

    kind: str
    """`path`, `task`, `dependency`, `version`, `manager`, `symbol`, `flag`, `route` or `setting`."""
    said: str
    """As the statement spells it."""
    where: str
    """The file that held it. For a path, this is the file, folder or glob itself, from the project's root."""
    value: str = ""
    """The version or the value that the statement gives. For a task, this is the program that runs it."""
    scope: str = ""
    """The folder in which it must still be found. Empty means the whole project."""
    exact: bool = False
    """Whether the statement means this one only, so that a namesake in another file cannot take its place."""

    @property
    def is_a_place(self) -> bool:
        """Whether it holds for as long as `where` exists."""
        return self.kind in ("path", "manager") and not self.value


class Loss(NamedTuple):
    """How a statement and the repository differ."""

    name: Name
    reason: str
    suggestion: str | None = None
    """What the statement could say in place of the name, or of its value."""
    is_sure: bool = False
    """Whether the suggestion is the same thing under a new name, so that it can be applied unseen."""
    commit: str | None = None
    """The commit in which it went. None if that is not committed yet, or is not in this clone."""
    subject: str = ""
    """The first line of that commit's message."""

    def __str__(self) -> str:
        """The reason, and the new name. A reason that is about a value has the new value in it already."""
        if self.suggestion is None or self.name.kind in ("version", "setting", "manager"):
            return self.reason
        verb = "is now" if self.is_sure else "may now be"
        return f"{self.reason}; it {verb} {self.suggestion}"

    @property
    def with_commit(self) -> str:
        """A long subject is cut between words: half a credential would not be recognised and masked."""
        if not self.commit:
            return str(self)
        subject = self.subject
        if len(subject) > _MAX_SUBJECT:
            subject = f"{subject[:_MAX_SUBJECT].rpartition(' ')[0]}…"
        return f"{self} ({self.commit[:8]} {subject})"


def name_records(names: Iterable[Name]) -> list[Json]:
    """Names in the form that the history holds."""
    return [{key: value for key, value in name._asdict().items() if value} for name in names]


def names_of(claim: Claim) -> list[Name]:
    """An entry that this version cannot read is left out."""
    names = []
    for record in json.loads(stored_names(claim) or "[]"):
        name = Name(*(record.get(key, blank) for key, blank in Name("", "", "")._asdict().items()))
        if name.said and name.where and _is_well_formed(name):
            names.append(name)
    return names


def _is_well_formed(name: Name) -> bool:
    if list(map(type, name)) != list(map(type, Name("", "", ""))) or "\0" in name.where:
        return False
    if name.kind == "version":
        return all(part.isdecimal() and len(part) < 10 for part in name.value.rstrip("+").split("."))
    return bool(name.value) or name.kind != "setting"
