"""The names by which people know packages: `@biomejs/biome` is "Biome", and `next` is "Next.js"."""

import re
from functools import cache

from zeref.text.lexicon import data_lines

_SAME = {
    "golang": "go",
    "postgresql": "postgres",
    "mongodb": "mongo",
    "openjdk": "java",
    "jdk": "java",
    "eclipsetemurin": "java",
    "amazoncorretto": "java",
    "cpython": "python",
    "rubyonrails": "rails",
    "msrv": "rust",
    "tailwindcss": "tailwind",
    "tsc": "typescript",
    "turborepo": "turbo",
    "golangcilint": "golangci",
}
_FRAMEWORKS = "react|vue|solid|svelte"


@cache
def key_of(said: str) -> str:
    """One spelling for all the ways to write a name."""
    key = re.sub(r"[^a-z0-9]", "", said.lower())
    if len(key) > 4:
        key = key.removesuffix("js")
    return _SAME.get(key, key)


@cache
def own_keys(package: str) -> frozenset[str]:
    """The keys of the names that mean this package and its version."""
    names = [package]
    if package.startswith("@"):
        owner, _, name = package[1:].partition("/")
        if owner.startswith(name) or name in ("core", "cli", "client", "test"):
            names.append(owner if not owner.startswith(name) else name)
        if owner != "types":
            names.append(owner + re.sub(f"^(?:{_FRAMEWORKS})-", "", name))
    elif ":" in package:
        artifact = package.partition(":")[2]
        names += [artifact, re.sub("-(?:starter-parent|dependencies|bom|core|api|parent)$", "", artifact)]
    elif "/" in package:
        name = re.sub(r"[/.]v\d+$", "", package).rpartition("/")[2]
        names += [name, re.sub(r"^go-|[-.]go$", "", name)]
        if name == "framework":
            names.append(package.partition("/")[0])
    return frozenset(map(key_of, names))


@cache
def family_keys(package: str) -> frozenset[str]:
    """The keys of what the package is a part or a plug-in of. `@sentry/node` shows that Sentry is in use."""
    parts = re.split("[@/:]", package) + re.split(r"[@/:._-]", package)
    return own_keys(package) | {key_of(part) for part in parts if part}


@cache
def is_ordinary_word(said: str) -> bool:
    """Whether the word is likelier to be English than the package of the same name."""
    word = said.lower()
    return len(word) < 3 or word in _ordinary_words() or word.removesuffix("s") in _ordinary_words()


@cache
def _ordinary_words() -> frozenset[str]:
    return frozenset(" ".join(data_lines("ordinary")).split())
