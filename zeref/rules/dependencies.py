"""Which dependencies a change adds: to a manifest, or through a package manager."""

import re
from collections.abc import Sequence

INSTALLING = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "deno"), ("add", "install", "i", "a")),
    **dict.fromkeys(("pip", "pip3", "uv", "poetry", "pdm", "pipenv", "rye", "pixi", "conda"), ("add", "install")),
    **dict.fromkeys(("cargo", "bundle", "gem", "dotnet"), ("add", "install")),
    "go": ("get", "install"),
    "composer": ("require",),
}
"""For each package manager, the words after which it names what to install."""
_OPTIONS_THAT_NAME_NO_PACKAGE = (
    "--filter",
    "-F",
    "-w",
    "--workspace",
    "-p",
    "--package",
    "--group",
    "-r",
    "--features",
)
_NAME = r"(?:npm:|jsr:)?(@?[\w./-]+(?::[A-Za-z][\w.-]*)?)"


def installed_by(words: Sequence[str]) -> list[str]:
    """The packages that a command names, without their versions."""
    verbs = INSTALLING.get(words[0], ())
    start = next((index for index, word in enumerate(words) if word in verbs), len(words))
    names = []
    for before, word in zip(words[start:], words[start + 1 :], strict=False):
        is_an_operand = not word.startswith("-") and before not in _OPTIONS_THAT_NAME_NO_PACKAGE
        if is_an_operand and (name := re.match(_NAME, word)):
            names.append(name[1])
    return names


def declared_in(path: str, text: str) -> list[str] | None:
    """None for a file that is no manifest, or not a valid one."""
    from zeref.evidence.drift import manifests

    manifest = manifests.read(path, text) if text.strip() else manifests.Manifest()
    return None if manifest is None else list(manifest.dependencies)


def is_manifest(path: str) -> bool:
    from zeref.evidence.drift import manifests

    return manifests.is_manifest(path)


def is_among(forbidden: str, packages: Sequence[str]) -> bool:
    """A Maven artifact is known without its group too, and a Go module without its major version."""
    wanted = comparable(forbidden)
    spellings = (comparable(re.sub(r"/v\d+$", "", package)) for package in packages)
    return any(wanted in (spelling, spelling.rpartition(":")[2]) for spelling in spellings)


def comparable(text: str) -> str:
    """Registries of several languages ignore letter case, and take `_` and `.` for `-`."""
    return text.lower().replace("_", "-").replace(".", "-")
