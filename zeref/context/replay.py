"""Replaying a recorded conversation through an engine, to see what it would have saved."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import NamedTuple

from zeref.context.engine import transcript
from zeref.context.engine.engine import ContextEngine

__all__ = ["Point", "import_messages"]


class Point(NamedTuple):
    """The sizes, in tokens, after one step."""

    step: int
    log: int
    window: int


def import_messages(messages: Iterable[object], engine: ContextEngine | None = None) -> list[Point]:
    """Log messages of any supported format, and return the growth curve. Those already logged are passed over."""
    _, turns = transcript.read(messages)
    with nullcontext(engine) if engine else ContextEngine() as target:
        return [Point(window.step, window.logged, window.cost) for window in target._follow(turns, None)]
