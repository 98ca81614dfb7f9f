"""A harness's Markdown, YAML, TOML or script file, with Zeref's block put in or taken out. Nothing here writes."""

import re
import tomllib
from pathlib import Path

from zeref.harness.connect import toml_server
from zeref.harness.connect.wiring import Block
from zeref.model.errors import InputError
from zeref.project import block
from zeref.text.encoding import decode

_MARKERS = {".toml": block.HASH, ".yml": block.HASH, ".js": ("// zeref:begin", "// zeref:end")}


def with_block(path: Path, old: bytes | None, part: Block, had: set[str], *, wanted: bool) -> bytes | None:
    is_toml = path.suffix == ".toml"
    markers = _MARKERS.get(path.suffix, block.MARKDOWN)
    without = block.without(path, markers)
    found = without is not None
    rest = (old or b"") if without is None else without
    theirs = decode(rest) or ""
    if not found and old is not None:
        had.add("")
    if is_toml and found and old:
        if wanted and (updated := toml_server.updated(path, old, part)):
            return updated
        toml_server.require_separable(path, old, theirs, part, wanted=wanted)
        is_redundant = False
    else:
        is_redundant = _is_said_already(path, theirs, part)
    if wanted and not is_redundant:
        new = block.planned(path, part.body, markers) or old or b""
        if is_toml:
            tomllib.loads(decode(new) or "")
        return f"{part.header}\n".encode() + new if part.header and not old else new
    if found and theirs == part.header:
        rest = b""
    return rest if rest or (old is not None and "" in had) else None


def _is_said_already(path: Path, theirs: str, part: Block) -> bool:
    if path.suffix == ".toml":
        return toml_server.is_defined(theirs, part)
    if path.suffix == ".yml":
        return _has_key_already(theirs, part)
    return _imports_already(theirs, part)


def _has_key_already(theirs: str, part: Block) -> bool:
    """In YAML, Zeref's key would replace the user's own. Raises ValueError unless one more line can follow theirs."""
    from zeref.text.yaml import parse_mapping

    try:
        if part.body.partition(":")[0] in parse_mapping(theirs):
            return True
        parse_mapping(f"{theirs}\n{part.body}")
    except InputError as error:
        raise ValueError(error.message.removesuffix(".")) from None
    return False


def _imports_already(theirs: str, part: Block) -> bool:
    last = part.body.rpartition("\n")[2].partition("#")[0]
    prose = re.sub(r"(?s)```.*?```|<!--.*?-->", " ", theirs)  # Those import nothing.
    return last.startswith("@") and last in prose.replace("@./", "@").split()
