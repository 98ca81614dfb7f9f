"""YAML in which every value stays the text that was typed: `no`, `1.10` and `2025-10-24` are all strings."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from zeref.model.claims import Json
from zeref.model.errors import InputError

MAX_BYTES = 256_000
MAX_DEPTH = 20
MAX_VALUES = 20_000
"""Counted with aliases expanded, which is what stops an alias bomb."""
_LIMITS = f"Keep it under {MAX_BYTES:,} bytes, {MAX_VALUES:,} values and {MAX_DEPTH} levels."


def parse_mapping(text: str) -> Json:
    """The keys and values of a document. An empty value counts as absent."""
    if len(text) > MAX_BYTES or "[" * MAX_DEPTH in text or "{" * MAX_DEPTH in text:
        raise InputError("The YAML is too large or too deeply nested.", _LIMITS)
    # Editors indent with tabs, and text pasted from a page has no-break spaces. YAML takes neither.
    text = re.sub(r"(?m)^[ \t\xa0]+|(?<=:)\xa0", lambda space: space[0].replace("\xa0", " ").expandtabs(4), text)
    try:
        root = YAML(typ="safe", pure=True).compose(text)
    except RecursionError:
        raise InputError("The YAML is too deeply nested.", _LIMITS) from None
    except YAMLError as error:  # Its own message quotes the line, which may hold a credential.
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise InputError(f"The YAML is not valid{place}.", "Check its quotes, brackets and indentation.") from None
    document = _plain(root, iter(range(MAX_VALUES)), 0) if root else None
    if not isinstance(document, dict | None):
        raise InputError("The YAML does not hold keys and values.", "Write each line as `key: value`.")
    return document or {}


def with_values(text: str, values: Mapping[str, str]) -> str:
    """The same document, comments included, with some top-level values set."""
    yaml, out = YAML(), io.StringIO()
    document = yaml.load(text) or {}
    spelled = {str(key).lower(): key for key in document}
    document.update({spelled.get(key, key): value for key, value in values.items()})
    yaml.dump(document, out)
    return out.getvalue()


def _plain(node: Any, allowance: Iterator[int], depth: int) -> Any:
    if next(allowance, None) is None or depth > MAX_DEPTH:
        raise InputError("The YAML is too large or too deeply nested.", _LIMITS)
    if isinstance(node, MappingNode):
        pairs = [[_plain(part, allowance, depth + 1) for part in pair] for pair in node.value]
        return {str(key): value for key, value in pairs if value is not None}
    if isinstance(node, SequenceNode):
        return [item for part in node.value if (item := _plain(part, allowance, depth + 1)) is not None]
    return None if node.tag.endswith(":null") or not node.value.strip() else node.value
