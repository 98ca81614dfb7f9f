"""A PowerShell command line, said again in POSIX syntax, so that one reader finds what either would run or write.

Each command is kept as it was typed. A cmdlet that works on files is followed by the POSIX command that does the same.
"""

import re
import shlex
from collections.abc import Iterator

from zeref.harness.hooks.shell_parser import MAX_CHARACTERS

_HERE_STRING = r"""@'\r?\n.*?(?:\n'@|\Z)|@"\r?\n.*?(?:\n"@|\Z)"""
_QUOTED = r"""'(?:[^']|'')*+'?|"(?:[^"`]|`.|"")*+"?"""
_TOKEN = re.compile(
    rf"""(?P<ignored>[ \t\r,]+|`\r?\n|<\#.*?(?:\#>|\Z)|\#[^\n]*|[\d*]>&\d)
    | (?P<redirection>[\d*]?>>?)
    | (?P<separator>&&|\|\||[;|&\n(){{}}]|[$@]\()
    | (?P<word>{_HERE_STRING}|(?:{_QUOTED}|`.|[^\s;|&(){{}}>,'"`])+)""",
    re.VERBOSE | re.DOTALL,
)
_EQUIVALENTS = {
    "tee": ("set-content", "add-content", "clear-content", "out-file", "tee-object", "new-item", "ac", "clc", "ni"),
    "rm": ("remove-item", "rm", "ri", "del", "erase", "rd", "rmdir"),
    "mv": ("move-item", "rename-item", "mv", "mi", "move", "ren", "rni"),
    "cp": ("copy-item", "cp", "cpi", "copy"),
    "cat": ("get-content", "gc", "type"),
    "cd": ("set-location", "sl", "chdir"),
    "pushd": ("push-location",),
    "popd": ("pop-location",),
}
_PROGRAMS = {name: program for program, names in _EQUIVALENTS.items() for name in names}
_SOURCES = ("-path", "-literalpath", "-filepath")
_TARGETS = ("-destination", "-newname")
_OTHER_VALUES = ("-value", "-encoding", "-itemtype", "-erroraction", "-inputobject", "-filter", "-include", "-exclude")
_DOTNET_WRITE = r"(?i)\[(?:System\.)?IO\.File\]::(?:Write|Append|Delete)\w*"


def as_posix(text: str) -> str:
    lines = []
    writes_next_word = False
    for words, outputs in _commands(text[:MAX_CHARACTERS]):
        if words[1:2] == ["="] and re.fullmatch(r"\$\w+", words[0]):
            lines.append(f"{words[0][1:]}={shlex.quote(_slashed(' '.join(words[2:])))}")
            words = words[2:]
        redirections = "".join(f" > {shlex.quote(_slashed(output))}" for output in outputs)
        lines.append(shlex.join(map(_slashed, words)) + redirections)
        if words and writes_next_word:
            lines.append(shlex.join(["tee", _slashed(words[0])]))
        elif words and (program := _PROGRAMS.get(words[0].lower())):
            lines.append(shlex.join(_equivalent(program, words[1:])))
        writes_next_word = bool(words and re.fullmatch(_DOTNET_WRITE, words[-1]))
    return "\n".join(lines)


def _commands(text: str) -> Iterator[tuple[list[str], list[str]]]:
    """The words of each simple command, and the files that it redirects to."""
    words: list[str] = []
    outputs: list[str] = []
    previous = None
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "word":
            (outputs if previous == "redirection" else words).append(_unquoted(token[0]))
        elif token.lastgroup == "separator" and (words or outputs):
            yield words, outputs
            words, outputs = [], []
        if token.lastgroup != "ignored":
            previous = token.lastgroup
    yield words, outputs


def _equivalent(program: str, arguments: list[str]) -> list[str]:
    sources, targets, positional = list[str](), list[str](), list[str]()
    remaining = iter(arguments)
    for word in remaining:
        name, _, value = word.partition(":")
        if not word.startswith("-"):
            positional.append(word)
        elif name.lower() in _SOURCES:
            sources.append(value or next(remaining, ""))
        elif name.lower() in _TARGETS:
            targets.append(value or next(remaining, ""))
        elif name.lower() in _OTHER_VALUES and not value:
            next(remaining, "")
    paths = [_slashed(path) for path in (*sources, *positional, *targets)]
    if program == "tee":
        return [program, *paths[:1]]  # A second word is the text to write.
    is_recursive = program == "rm" and any(word.lower().startswith("-r") for word in arguments)
    return [program, "-r", *paths] if is_recursive else [program, *paths]


def _unquoted(word: str) -> str:
    if re.match(r"""@['"]\r?\n""", word):
        return word[2:-2]
    return re.sub(rf"(?s){_QUOTED}|`.", lambda part: part[0][1:].removesuffix(part[0][0]), word)


def _slashed(word: str) -> str:
    return word.replace("\\", "/")
