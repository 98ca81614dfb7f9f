"""Keeping bulk out of an agent's window. The public names are those in `__all__`."""

from zeref.context import replay
from zeref.context.engine.engine import BudgetError, ContextEngine, Task

__all__ = ["BudgetError", "ContextEngine", "Task", "replay"]
