"""Which of the project's files a file imports or links to.

Imports are read with patterns, not parsers, so a file with a syntax error or in a newer dialect still counts.
Aliases from tsconfig or a bundler, and computed names, are not followed.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from zeref.text.encoding import decode

SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".svelte")
ENDINGS = ("", *SCRIPTS, ".d.ts", *(f"/index{suffix}" for suffix in SCRIPTS[:4]))
# Strings and comments come first in each pattern, so that an import inside one is passed over.
_PYTHON = r"""(?msx) \"\"\".*?(?:\"\"\"|\Z) | '''.*?(?:'''|\Z) | "[^"\n]*"? | '[^'\n]*'? | \#[^\n]*
    | ^[ \t]*+ (?:from[ \t]++([\w.]++)[ \t]*+)? import\b[ \t]*+ (\([^()]*+\) | (?:\\\n|[^\n\#;])++)"""
_SCRIPT = r"""(?sx) //[^\n]* | /\*.*?(?:\*/|\Z) | "[^"\n]*"? | '[^'\n]*'?
    | \b(?:from|import|require) \s*+\(?\s*+ ["'](\.[^"'\n]*+)["']"""


def mentions(name: str, data: bytes) -> list[list[str]]:
    """For each reference in a file, the paths that it could mean, likeliest first. `*/` is any source root."""
    suffix = posixpath.splitext(name)[1].lower()
    reader = _script if suffix in SCRIPTS else {".py": _python, ".md": _markdown, ".mdx": _markdown}.get(suffix)
    return list(reader(decode(data) or "", posixpath.dirname(name))) if reader else []


def links(files: Mapping[str, list[list[str]]]) -> list[tuple[str, str]]:
    """Each file's mentions, resolved to the files that exist."""
    modules = defaultdict(list)
    for name in files:
        parts = name.split("/") if name.endswith(".py") else []
        for depth in range(len(parts)):  # Any folder that is not itself a package may be a source root.
            if depth == 0 or "/".join([*parts[:depth], "__init__.py"]) not in files:
                modules["/".join(["*", *parts[depth:]])].append(name)

    def meanings(name: str, path: str) -> list[str]:
        if path.startswith("*/"):
            return _imported(name, path[2:], modules.get(path, []))
        return [path + ending for ending in (ENDINGS if name.endswith(SCRIPTS) else ("",)) if path + ending in files]

    found = set()
    for name, references in files.items():
        for options in references:
            found.add((name, next((target for path in options for target in meanings(name, path)), name)))
    return sorted((source, target) for source, target in found if source != target)


def _imported(importer: str, module: str, candidates: list[str]) -> list[str]:
    """Nearest first. A lone `json.py` counts only in a root of the importer: elsewhere it is not what is meant."""
    roots = {name: name.removesuffix(module) for name in candidates}
    usable = [name for name, root in roots.items() if "/" in module or root == "src/" or importer.startswith(root)]
    return sorted(usable, key=lambda name: -len(posixpath.commonpath([importer, name])))


def _python(text: str, folder: str) -> Iterator[list[str]]:
    for origin, names in re.findall(_PYTHON, text):
        dots = len(origin) - len(origin.lstrip("."))
        base = _join(folder, "../" * (dots - 1)) if dots else "*"
        for name in re.findall(r"(?:^|,)[\s(\\]*+([\w.*]+)", re.sub("#.*", "", names)):
            modules = [f"{origin}.{name}", origin] if origin else [name]
            stems = [_join(base, module.lstrip(".").replace(".", "/")) for module in modules]
            yield [path for stem in stems for path in (f"{stem}.py", _join(stem, "__init__.py"))]


def _script(text: str, folder: str) -> Iterator[list[str]]:
    for specifier in filter(None, re.findall(_SCRIPT, text)):
        path = _join(folder, specifier.partition("?")[0])
        yield [path, re.sub(r"\.[cm]?jsx?$", "", path), _join(path, "index")]  # TypeScript names what it will emit.


def _markdown(text: str, folder: str) -> Iterator[list[str]]:
    from markdown_it import MarkdownIt

    for block in MarkdownIt().parse(text) if "](" in text or "]:" in text else ():
        for token in block.children or ():
            target = re.split("[#?]", str(token.attrGet("href") or token.attrGet("src") or ""))[0]
            if target and ":" not in target:
                path = _join("" if target.startswith("/") else folder, unquote(target).lstrip("/"))
                yield [path, f"{path}.md", _join(path, "README.md")]


def _join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
