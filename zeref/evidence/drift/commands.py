"""The tasks, tools and package managers that a line of shell names."""

import posixpath
import re
from collections.abc import Iterator

from zeref.evidence.drift.mention import Mention

Word = re.Match[str]

_RUNNERS = {
    "npm": "npm",
    "pnpm": "npm",
    "yarn": "npm",
    "bun": "npm",
    "deno": "deno",
    "make": "make",
    "just": "just",
    "task": "task",
    "mise": "mise",
    "tox": "tox",
    "poe": "poe",
    "cargo": "cargo",
    "composer": "composer",
}
"""Each program, with the runner whose tasks it runs."""
_RUN = ("run", "run-script", "task")
_SHORTCUTS = {"npm": ("test", "start"), "deno": (), "mise": ()}
"""These programs take only some tasks, or none, without `run`."""
_BUILT_IN = "install|i|ci|add|remove|update|upgrade|up|exec|dlx|x|create|init|publish|pack|link|audit|why|list|outdated"
_LAUNCHERS = frozenset(
    ("uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec", "npm exec", "yarn exec", "go tool")
)
"""These run a program that the project must have as a dependency."""
_PYTHON_LAUNCHERS = ("uv", "poetry", "pdm")
"""These also run the scripts that the project itself declares."""
_FETCHERS = ("npx", "bunx", "uvx")
_MANAGERS = ("npm", "pnpm", "yarn", "bun", "uv", "poetry", "pipenv", "pdm")
_NOT_ABOUT_THE_PROJECT = "-g|--global|global|dlx|x|create|init|publish|view|tool|pip|pack|login"
_FOLDER_OPTIONS = ("-C", "--prefix", "--cwd", "--dir", "--directory")
_PACKAGE_OPTIONS = ("--filter", "-F", "--workspace", "workspace", "-r", "--recursive", "-f", "--file")
_UV_OPTIONS = ("--group", "--extra", "--with", "--python")
_OPTIONS_WITH_VALUES = (*_FOLDER_OPTIONS, *_UV_OPTIONS, "--filter", "-F", "--workspace", "workspace", "-f", "--file")
ANY_PACKAGE = "*"
"""The folder of a task that is run in a package which the command picks by name."""


def read(line: str, start: int, folder: str) -> tuple[list[Mention], str]:
    """The mentions in a line that begins at offset `start` and runs in `folder`, and the folder that it ends in."""
    found: list[Mention] = []
    for command in re.finditer(r"[^;&|()]+", line):
        words = list(re.compile(r"\S+").finditer(line, command.start(), command.end()))
        while words and re.match(r"\w+=|(?:[$>]|sudo|time|env)$", words[0][0]):
            del words[0]
        if len(words) == 2 and words[0][0] == "cd":
            folder = posixpath.normpath(posixpath.join(folder, words[1][0]))
        elif words:
            found.extend(_command(words, folder))
    return [mention._replace(start=start + mention.start) for mention in found], folder


def _command(words: list[Word], folder: str) -> Iterator[Mention]:
    program = words[0][0]
    operands = _operands(words[1:])
    is_about_the_project = not any(re.fullmatch(_NOT_ABOUT_THE_PROJECT, word[0]) for word in words)
    if program in _MANAGERS and operands and is_about_the_project:
        yield Mention("manager", program, words[0].start(), folder=folder, firm=True)
    if len(operands) > 1 and f"{program} {operands[0][0]}" in _LAUNCHERS:
        tool = operands[1]
        if not any(word[0] == "--with" for word in words):
            yield Mention("dependency", tool[0], tool.start(), firm=True)
        if program in _PYTHON_LAUNCHERS:
            runs_in = _folder(words[: words.index(tool)], folder)
            yield Mention("task", tool[0], tool.start(), "python", runs_in, firm=True)
        yield from _command(words[words.index(tool) :], folder)
    elif program in _FETCHERS and operands:
        yield Mention("dependency", operands[0][0], operands[0].start())
    elif program in _RUNNERS:
        for task in _tasks(program, words, operands):
            yield Mention("task", task[0], task.start(), _RUNNERS[program], _folder(words, folder), firm=True)


def _tasks(program: str, words: list[Word], operands: list[Word]) -> list[Word]:
    if program == "tox":
        option = re.compile(r" -e ?(\S+)").search(words[0].string, words[0].start(), words[-1].end())
        return list(re.compile(r"[\w.-]+").finditer(option.string, *option.span(1))) if option else []
    if program == "make":
        return [word for word in operands if "=" not in word[0]]
    if not operands:
        return []
    first = operands[0][0]
    if first in _RUN and program not in ("just", "task", "poe", "cargo"):
        return operands[1:2]
    if program in _SHORTCUTS:
        return operands[:1] if first in _SHORTCUTS[program] else []
    if program in ("pnpm", "yarn", "bun", "composer") and re.fullmatch(_BUILT_IN, first):
        return []
    if program == "bun" and first in ("test", "build"):
        return []
    return operands[:1]


def _operands(words: list[Word]) -> list[Word]:
    """The words that are neither options nor the values of options."""
    found = []
    previous = ""
    for word in words:
        if not word[0].startswith("-") and word[0] != "workspace" and previous not in _OPTIONS_WITH_VALUES:
            found.append(word)
        previous = word[0]
    return found


def _folder(words: list[Word], folder: str) -> str:
    parts = re.split(r"[ =]", " ".join(word[0] for word in words).partition(" -- ")[0])
    for option, value in zip(parts, [*parts[1:], ""], strict=True):
        if option in _FOLDER_OPTIONS:
            return posixpath.normpath(posixpath.join(folder, value))
        if option in _PACKAGE_OPTIONS or (option == "-w" and parts[0] == "npm"):
            return ANY_PACKAGE
    return folder
