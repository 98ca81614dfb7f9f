"""Which class of model a piece of work is entitled to. Zeref only answers: it calls no model."""

import os
from dataclasses import dataclass
from pathlib import Path

from zeref.harness.connect.catalog import place_if_any
from zeref.model.claims import Json
from zeref.model.errors import InputError, RefusedError
from zeref.model.requests import choice
from zeref.text import jsonc

__all__ = ["ReasoningPolicyError", "Route", "route"]

_ENTITLED = {"low": "fast", "medium": "balanced", "high": "deep", "critical": "frontier"}
_CLASSES = tuple(_ENTITLED.values())
_PLACEMENTS = ("local", "private")
_PROVIDERS = Path(__file__).parent / "harness" / "providers"


class ReasoningPolicyError(RefusedError):
    """A request for a dearer class than its criticality is entitled to."""


@dataclass(frozen=True, kw_only=True)
class Route:
    criticality: str
    entitled: str
    """The dearest class that it may have."""
    reasoning_class: str
    """The class or the placement that it gets."""
    provider: str | None
    model: str | None

    def to_json(self) -> Json:
        return dict(vars(self))


def route(
    criticality: str,
    reasoning_class: str | None = None,
    *,
    provider: str | None = None,
    memory: str | os.PathLike[str] | None = None,
) -> Route:
    """LOW, MEDIUM, HIGH or CRITICAL work gets its own class, or the cheaper class or the placement that it asks for.

    With a `provider` it names a model too. One that lacks the class gives its next cheaper, but a placement never falls
    back. The memory's `providers/NAME.json` add to Zeref's own or replace them. `memory` is a project or its memory
    folder, and by default the one that a command would find.
    """
    level = choice("criticality", criticality, _ENTITLED)
    entitled = _ENTITLED[level]
    chosen = choice("class", reasoning_class or entitled, (*_CLASSES, *_PLACEMENTS))
    if chosen in _CLASSES and _CLASSES.index(chosen) > _CLASSES.index(entitled):
        hint = f"Ask for {entitled} or a cheaper class, or give the work a higher criticality."
        raise ReasoningPolicyError(f"{level.upper()} work is not entitled to {chosen}.", hint)
    model = None
    if provider is not None:
        provider = provider.strip().lower()
        models = _models(provider, memory)
        allowed = _CLASSES[_CLASSES.index(chosen) :: -1] if chosen in _CLASSES else (chosen,)
        if not (offered := [name for name in allowed if name in models]):
            raise InputError(f"{provider} has no model for {chosen}.", "Add one in the memory's providers/NAME.json.")
        chosen, model = offered[0], models[offered[0]]
    return Route(criticality=level.upper(), entitled=entitled, reasoning_class=chosen, provider=provider, model=model)


def _models(provider: str, memory: str | os.PathLike[str] | None) -> dict[str, str]:
    place = place_if_any(memory)
    folders = [_PROVIDERS, place.folder / "providers"] if place else [_PROVIDERS]
    paths = {path.stem.lower(): path for folder in folders for path in sorted(folder.glob("*.json"))}
    if provider not in paths:
        raise InputError("There is no such provider.", f"Use one of: {', '.join(paths)}.")
    hint = f'Write {{"models": {{"fast": "ID"}}}}, with any of: {", ".join((*_CLASSES, *_PLACEMENTS))}.'
    try:
        models: dict[str, str] = jsonc.load(paths[provider])["models"]
        if all(
            name in (*_CLASSES, *_PLACEMENTS) and model.strip() and model.isprintable()
            for name, model in models.items()
        ):
            return models
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {paths[provider]}: {error}.", hint) from None
    except (LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{paths[provider]} does not map classes to model ids.", hint)
