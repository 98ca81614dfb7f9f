"""A local-first memory for AI coding agents. The public names are those in `__all__`."""

__version__ = "1.0.0"
