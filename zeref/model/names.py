"""The things in a repository that a statement names."""

from dataclasses import dataclass, fields

from zeref.model.claims import Json


@dataclass(frozen=True)
class Name:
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

    def to_json(self) -> Json:
        return {key: value for key, value in vars(self).items() if value}


def names_from_json(stored: object) -> tuple[Name, ...] | None:
    """None if no names were recorded. An entry that this version cannot read is left out."""
    if not isinstance(stored, list):
        return None
    names = []
    for entry in stored:
        if not isinstance(entry, dict) or not {"kind", "said", "where"} <= entry.keys():
            continue
        known = [field for field in fields(Name) if field.name in entry]
        if all(type(entry[field.name]) is field.type for field in known):
            names.append(Name(**{field.name: entry[field.name] for field in known}))
    return tuple(names)
