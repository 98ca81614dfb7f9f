"""What stands in for a bulky result. An extract is computed from the text alone, by no model."""

import json
import logging
import re
from collections.abc import Callable, Sequence

from zeref.model.claims import Json
from zeref.model.requests import clean
from zeref.raw.masking import clip

Extractor = Callable[[str, Json, str], str | None]
SIZE = 1200
_VERDICT = r"\d+ (?:passed|failed|passing|failing)\b|^Ran \d+ tests? in|^(?:ok|FAIL) +\t|^# fail \d|Tests run: \d"
_FAILED = r"^(?:FAILED|ERROR|FAIL)\b|^\s{0,8}(?:--- FAIL|not ok|●|✕|✖)|\.\.\. FAILED$"
_CAUSE = r"^E  |^\s{0,8}[\w.]{0,80}(?:Error|Exception)\b|panicked at"
_DEFINITION = r"""(?x) ^(?:\s{0,8}\d+[\t→])? \s{0,8} (?:(?:export|default|pub|public|private|static|async)\s){0,4}
    (?:def|class|function|func|fn|interface|struct|enum|trait|impl|type)\s [\w(]"""


def extract(name: str, arguments: Json, text: str, own: Sequence[Extractor] = ()) -> str:
    for extractor in own:
        try:
            if found := extractor(name, arguments, text):
                return clip(found, SIZE)
        except Exception:  # The result must be logged whatever the caller's function does.
            logging.getLogger("zeref").exception("An extractor failed, so the next one is used.")
    lines = [line[:200] for line in text.split("\n")]
    return clip(_json_shape(text) or _test_failures(lines) or _outline(lines) or _ends(text), SIZE)


def _json_shape(text: str) -> str | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return clean(f"JSON: {_shape(value, 4)}") if isinstance(value, dict | list) else None


def _shape(value: object, depth: int) -> str:
    if isinstance(value, list):
        return f"[{len(value)} items" + (f", first {_shape(value[0], depth - 1)}]" if value and depth else "]")
    if isinstance(value, dict):
        shown = [
            f"{json.dumps(key, ensure_ascii=False)}: {_shape(value[key], depth - 1)}"
            for key in list(value)[: 4 * depth]
        ]
        return "{" + ", ".join(shown + [f"{len(value) - len(shown)} more keys"] * (len(value) > len(shown))) + "}"
    return clip(clean(json.dumps(value, ensure_ascii=False)), 80)


def _test_failures(lines: list[str]) -> str | None:
    """The verdict comes first, and then the names, so that those are the last to be cut."""
    if not (verdicts := _matching(_VERDICT, lines[-12:])):
        return None
    return "\n".join(dict.fromkeys([*verdicts, *_matching(_FAILED, lines), *_matching(_CAUSE, lines)]))


def _outline(lines: list[str]) -> str | None:
    definition = re.compile(_DEFINITION)
    found = [(number, line) for number, line in enumerate(lines, 1) if definition.match(line)]
    if len(found) > SIZE // 50:
        found = [(number, line) for number, line in found if not line[0].isspace()] or found
    return "\n".join(["Outline:", *(f"{number}: {clip(line, 80)}" for number, line in found)]) if found[1:] else None


def _ends(text: str) -> str:
    data, half = text.encode(), SIZE // 2 - 3
    return text if len(data) <= SIZE else (data[:half] + "\n…\n".encode() + data[-half:]).decode(errors="ignore")


def _matching(pattern: str, lines: list[str]) -> list[str]:
    return list(filter(re.compile(pattern).search, lines))
