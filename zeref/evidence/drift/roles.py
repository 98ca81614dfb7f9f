"""What part a file plays in a project, judged by its path."""

import re
from functools import cache

_INSTRUCTIONS = r"""(?ix) (?:^|/) (?:
      (?: (?-i:AGENTS?|CLAUDE|GEMINI) | ^(?:agents?|claude|gemini) ) (?:\.local|\.override)? \.md
    | copilot-instructions\.md | [^/]*\.instructions\.md
    | [^/]*\.mdc | \.(?:cursor|cline|windsurf)rules (?:/.*)?
    | \.(?:cursor|claude|windsurf|roo|rulesync|continue|augment|amazonq|trae)/rules/.*
    | \.kiro/steering/.*\.md | \.junie/guidelines\.md
) $"""
_HARNESS_FOLDER = r"""(?ix) (?:^|/)
    \.(?:cursor|claude|gemini|github|windsurf|roo|clinerules|rulesync|continue|augment|amazonq|trae|kiro|junie)
    (?:/.*)? $"""
_PROSE = "md mdx mdc markdown rst adoc txt mmd mermaid puml drawio excalidraw"
_DATA = """lock lockb sum snap map log csv tsv jsonl ndjson po pot patch diff svg png jpg jpeg gif webp ico pdf zip gz
    jar wasm woff woff2 ttf otf eot mp3 mp4 mov db sqlite bin ipynb golden"""
_NOT_CODE_SUFFIXES = frozenset(f"{_PROSE} {_DATA}".split())
_CHANGELOG = (
    r"(?i)(?:^|/)(?:change(?:s|log)|history|news|release[-_]?notes)(?:\.(?:md|mdx|rst|txt|json|ya?ml|html|xml))?$"
)
_NOT_CODE_ENDINGS = ("-lock.json", "-lock.yaml", "shrinkwrap.json", ".min.js", ".min.css", "cursorrules", "clinerules")
_FOREIGN = frozenset(("node_modules", "vendor", "third_party", "site-packages", ".yarn", ".zeref", ".changeset"))
_SAMPLES = frozenset(("fixture", "fixtures", "__fixtures__", "testdata", "cassettes", "vcr_cassettes"))
_SIDE_PROJECTS = frozenset(("example", "examples", "samples", "templates", "playground", "demo", "demos"))
_TEST = r"(?:^|/)(?:tests?|__tests__|specs?|e2e)/|(?:^|/)(?:test_|conftest)[^/]*$|(?:[._-](?:test|spec)|Tests?)\.\w+$"


def is_instructions(path: str) -> bool:
    """Whether a harness gives the file to its agent. `docs/models/gemini.md` is only a page of a manual."""
    is_possible = "rules" in path or path[-4:].lower().endswith((".md", ".mdc"))
    return is_possible and re.search(_INSTRUCTIONS, path) is not None


def scope_of(document: str) -> str:
    """The folder that a document speaks of. Rules in `web/.cursor/rules` speak of `web`."""
    return re.sub(_HARNESS_FOLDER, "", document.rpartition("/")[0])


@cache
def is_code(path: str) -> bool:
    """Whether a name in the file shows that the name is in use. Prose, logs of changes and lock files do not."""
    folder, _, name = path.lower().rpartition("/")
    if name.rpartition(".")[2] in _NOT_CODE_SUFFIXES and name != "cmakelists.txt":
        return False
    return not (name.endswith(_NOT_CODE_ENDINGS) or is_borrowed(folder) or is_changelog(name))


def is_changelog(path: str) -> bool:
    return re.search(_CHANGELOG, path) is not None


@cache
def is_borrowed(folder: str) -> bool:
    """Whether the folder holds other people's code, or the input of tests."""
    parts = folder.split("/")
    return not _FOREIGN.isdisjoint(parts) or not _SAMPLES.isdisjoint(parts)


@cache
def is_side_project(path: str) -> bool:
    """Whether a manifest at this path describes an example or a test, rather than the project."""
    return is_borrowed(path) or is_test(path) or not _SIDE_PROJECTS.isdisjoint(path.split("/"))


@cache
def is_secondary(path: str) -> bool:
    """Whether the file is a poor witness that a name exists, if there is any other."""
    return path.startswith(("dist/", "build/", ".")) or is_test(path)


@cache
def is_test(path: str) -> bool:
    return re.search(_TEST, path) is not None


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def ancestors(folder: str) -> list[str]:
    """The folder and each one above it, ending with the root, which is empty."""
    found = [folder]
    while folder:
        folder = folder.rpartition("/")[0]
        found.append(folder)
    return found
