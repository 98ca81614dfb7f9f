"""The kinds of thing that a statement can name."""

from functools import cache
from importlib import import_module

from zeref.evidence.drift.kinds.kind import Kind

__all__ = ["KINDS", "Kind", "kind_of"]

KINDS = {
    "path": "paths.Paths",
    "task": "tasks.Tasks",
    "manager": "managers.Managers",
    "version": "dependencies.Versions",
    "dependency": "dependencies.Dependencies",
    "setting": "settings.Settings",
    "symbol": "words.Symbols",
    "flag": "words.Flags",
    "route": "words.Routes",
}
"""The module and the class of each. A module is imported only when a statement needs it."""


@cache
def kind_of(name: str) -> Kind:
    module, class_name = KINDS[name].split(".")
    kind: Kind = getattr(import_module(f"{__name__}.{module}"), class_name)()
    return kind
