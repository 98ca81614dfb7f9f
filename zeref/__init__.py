"""A local-first memory for AI coding agents. The public names are those in `__all__`."""

TYPE_CHECKING = False  # Importing `typing` for it would slow the launcher down.
if TYPE_CHECKING:
    from zeref.memory import Memory
    from zeref.model.claims import Claim, Evidence
    from zeref.model.conflicts import Conflict
    from zeref.model.errors import InputError, PersonRequiredError, RefusedError, ZerefError
    from zeref.model.pack import Pack
    from zeref.model.results import WriteResult
    from zeref.model.rules import Rule
    from zeref.model.transfers import ExportResult, Handoff, ImportResult

__version__ = "1.1.0"
__all__ = [
    "Claim",
    "Conflict",
    "Evidence",
    "ExportResult",
    "Handoff",
    "ImportResult",
    "InputError",
    "Memory",
    "Pack",
    "PersonRequiredError",
    "RefusedError",
    "Rule",
    "WriteResult",
    "ZerefError",
]
_HOMES = {
    "memory": ("Memory",),
    "model.claims": ("Claim", "Evidence"),
    "model.conflicts": ("Conflict",),
    "model.errors": ("InputError", "PersonRequiredError", "RefusedError", "ZerefError"),
    "model.pack": ("Pack",),
    "model.results": ("WriteResult",),
    "model.rules": ("Rule",),
    "model.transfers": ("ExportResult", "Handoff", "ImportResult"),
}


def __getattr__(name: str) -> object:
    """Each public name is imported on first use, so that a hook pays for none of them."""
    for module, names in _HOMES.items():
        if name in names:
            from importlib import import_module

            return getattr(import_module(f"zeref.{module}"), name)
    raise AttributeError(f"module 'zeref' has no attribute {name!r}")
