"""SARIF 2.1.0, the format in which code scanning services take findings."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from zeref.model.claims import Json

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


@dataclass(frozen=True)
class Result:
    rule: str
    """A stable id, such as `drift/path` or the id of a claim."""
    rule_text: str
    """What the rule demands, in one sentence."""
    level: Literal["error", "warning", "note"]
    message: str
    file: str
    """From the root of the repository, with forward slashes."""
    line: int = 1


def render(results: Iterable[Result], version: str) -> str:
    """A log with one run of this version of Zeref."""
    rules: dict[str, Json] = {}
    entries = []
    repeats: Counter[str] = Counter()
    for result in results:
        rules.setdefault(result.rule, {"id": result.rule, "shortDescription": {"text": result.rule_text}})
        # The fingerprint leaves out the line number, so that an alert stays the same one when its line moves.
        identity = hashlib.sha256(ascii([result.rule, result.file, result.message]).encode()).hexdigest()[:16]
        repeats[identity] += 1
        entries.append(_entry(result, f"{identity}:{repeats[identity]}"))
    driver = {"name": "Zeref", "version": version, "rules": list(rules.values())}
    log = {"$schema": SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": entries}]}
    return json.dumps(log, indent=2)


def _entry(result: Result, fingerprint: str) -> Json:
    location = {
        "artifactLocation": {"uri": quote(result.file, errors="surrogateescape")},
        "region": {"startLine": max(result.line, 1)},
    }
    return {
        "ruleId": result.rule,
        "level": result.level,
        "message": {"text": _literal(result.message)},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"zeref/v1": fingerprint},
    }


def _literal(message: str) -> str:
    """In a SARIF message, square brackets make a link and braces make a placeholder."""
    for special, escaped in (("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")):
        message = message.replace(special, escaped)
    return message
