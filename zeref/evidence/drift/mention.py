"""Words in a statement that could name something. Whether they do depends on the repository."""

from typing import NamedTuple


class Mention(NamedTuple):
    kind: str
    """As for a `Name`."""
    said: str
    start: int
    """Its offset in the statement."""
    value: str = ""
    """As for a `Name`."""
    folder: str = ""
    """The folder that the statement itself puts it in, as by `cd web` or the branch of a diagram."""
    firm: bool = False
    """Whether the way it is written leaves no doubt that it is a name: a link, a command, or a span of code alone."""


AS_CODE = "code"
"""The value of a mention of a dependency that fills a span of code."""
LINK = "link"
"""The value of a mention of a path that is the target of a link."""
