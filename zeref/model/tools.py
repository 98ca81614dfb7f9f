"""A tool that a model may call, described without any protocol's library."""

from collections.abc import Callable
from typing import NamedTuple

from zeref.model.claims import Json


class Tool(NamedTuple):
    name: str
    description: str
    schema: Json
    """JSON Schema for the arguments. The server refuses a key that it lacks; values are for `call` to check."""
    call: Callable[[Json], str]
    """Runs on a worker thread, perhaps beside other calls. A ZerefError becomes an error reply."""
    read_only: bool = False
    open_world: bool = False
    destructive: bool = False


def schema(*required: str, **properties: Json) -> Json:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})
