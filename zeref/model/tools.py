"""A tool that a model may call, described without any protocol's library."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from zeref.model.claims import Json
from zeref.model.errors import InputError

TEXT: Json = {"type": "string"}
TEXTS: Json = {"type": "array", "items": TEXT}
FLAG: Json = {"type": "boolean"}
COUNT: Json = {"type": "integer"}
_TYPES = {"string": str, "integer": int, "boolean": bool, "array": list}


class Question(NamedTuple):
    """For the person at the harness, and never for the model."""

    message: str
    form: Json
    """The schema of the answer."""
    on_answer: Callable[[Json], str | None]
    """Acts on the answer. Returns the reply that the model gets instead, or None if the answer decided nothing."""


class Reply(str):
    """A tool's reply, with a question to ask first where the client can reach a person."""

    question: Question

    def __new__(cls, text: str, question: Question) -> Self:
        reply = super().__new__(cls, text)
        reply.question = question
        return reply


class Tool(NamedTuple):
    name: str
    description: str
    schema: Json
    work: Callable[..., str]
    """Takes the arguments as keywords, on a worker thread. A ZerefError becomes an error reply."""
    read_only: bool = False
    open_world: bool = False
    destructive: bool = False

    def call(self, arguments: Json) -> str:
        """Check the keys, types and ranges that the schema states, and do the work. A null counts as absent."""
        given, known = {key: value for key, value in arguments.items() if value is not None}, self.schema["properties"]
        hint = f"The arguments of {self.name} are: {', '.join(known) or 'none'}."
        if missing := [key for key in self.schema.get("required", ()) if key not in given]:
            raise InputError(f'"{missing[0]}" is missing.', hint)
        if given.keys() - known.keys():
            raise InputError("One argument is unknown.", hint)
        return self.work(**{key: _checked(key, value, known[key]) for key, value in given.items()})


def schema(*required: str, **properties: Json) -> Json:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


def _checked(name: str, value: object, shape: Json) -> Any:
    if shape["type"] == "array" and isinstance(value, str):
        value = [value]
    if type(value) is not _TYPES[shape["type"]]:
        raise InputError(f'"{name}" has the wrong type.', f"Give a JSON {shape['type']}.")
    if isinstance(value, int) and not shape.get("minimum", value) <= value <= shape.get("maximum", value):
        most = f"to {shape['maximum']}" if "maximum" in shape else "or more"
        raise InputError(f'"{name}" is out of range.', f"Give {shape['minimum']} {most}.")
    if isinstance(value, list):
        if len(value) > shape.get("maxItems", len(value)):
            raise InputError(f'"{name}" has too many items.', f"Give {shape['maxItems']} at most.")
        return [_checked(name, item, shape["items"]) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
