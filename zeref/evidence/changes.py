"""How a change to cited lines is shown to a person."""

MAX_SHOWN = 30
MAX_WIDTH = 400


def diff(old: list[str], new: list[str]) -> list[str]:
    from difflib import unified_diff

    diff = list(unified_diff(old, new, n=0))[2:]
    return [f"{line[0]} {line[1:]}" for line in diff if not line.startswith("@@")]


def described(heading: str, details: list[str]) -> list[str]:
    """A line is shown whole or not at all: half a credential would not be recognised and masked."""
    lines = [line if len(line) <= MAX_WIDTH else "(a long line)" for line in details[:MAX_SHOWN]]
    more = [f"({len(details) - MAX_SHOWN} more lines)"] if len(details) > MAX_SHOWN else []
    return [heading, *(f"  {line}" for line in lines + more)]
