"""Which files have a grammar, and parsing them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_CHARACTERS = 500_000
"""A longer file is compared as text."""
_SUFFIXES = {
    "bash": "sh bash",
    "c": "c",
    "cpp": "h cc cpp cxx hh hpp",
    "csharp": "cs",
    "css": "css",
    "elixir": "ex exs",
    "go": "go",
    "hcl": "tf hcl",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json jsonc",
    "kotlin": "kt kts",
    "lua": "lua",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb rake",
    "rust": "rs",
    "scala": "scala",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts",
    "yaml": "yaml yml",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str | None:
    _, dot, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix.lower()) if dot else None


def parse(text: str, language: str) -> "SgNode | None":
    """The root of the syntax tree. Code with mistakes still gets one, with `ERROR` nodes in it."""
    if not text or len(text) > MAX_CHARACTERS:
        return None
    from ast_grep_py import SgRoot

    return SgRoot(text, language).root()
