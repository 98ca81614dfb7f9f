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
_TEXTS = ("-value", "-inputobject")
_OTHER_VALUES = ("-encoding", "-itemtype", "-erroraction", "-filter", "-include", "-exclude")
_DOTNET_WRITE = r"(?i)\[(?:System\.)?IO\.File\]::(Write|Append|Delete)\w*"
_PRINTERS = ("echo", "write", "write-output")
_APPENDING = ("add-content", "ac", "-append")


class _Command:
    def __init__(self, piped: str = "") -> None:
        self.words: list[str] = []
        self.redirections: list[tuple[str, str]] = []
        """Each operator, and its file."""
        self.piped = piped
        """The text that the command before it prints into it, if the line spells that out."""
        self.is_only_strings = True
        """PowerShell prints strings that stand alone, unless `&` calls one or they are a method's arguments."""

    def printed(self) -> str:
        if self.is_only_strings:
            return "\n".join(self.words)
        return "\n".join(self.words[1:]) if self.words[0].lower() in _PRINTERS else ""


def as_posix(text: str) -> str:
    lines = []
    dotnet_call = None
    for command in _commands(text[:MAX_CHARACTERS]):
        words = command.words
        if words[1:2] == ["="] and re.fullmatch(r"\$\w+", words[0]):
            lines.append(f"{words[0][1:]}={shlex.quote(_slashed(' '.join(words[2:])))}")
            words = words[2:]
        as_typed = ["echo", command.printed()] if command.printed() else map(_slashed, words)
        redirections = (f" {operator} {shlex.quote(_slashed(file))}" for operator, file in command.redirections)
        lines.append(shlex.join(as_typed) + "".join(redirections))
        if words and dotnet_call:
            lines.append(_writing(_slashed(words[0]), "".join(words[1:2]), appends=dotnet_call[1].lower() == "append"))
        elif words and words[0].lower() in _PROGRAMS:
            lines.append(_equivalent(words, command.piped))
        dotnet_call = re.fullmatch(_DOTNET_WRITE, words[-1]) if words else None
    return "\n".join(lines)


def _commands(text: str) -> Iterator[_Command]:
    command, previous = _Command(), ""
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "word" and previous.endswith(">"):
            command.redirections.append((previous.lstrip("0123456789*"), _unquoted(token[0])))
        elif token.lastgroup == "word":
            command.words.append(_unquoted(token[0]))
            if previous in ("&", "(") or not re.match("@?['\"]", token[0]):
                command.is_only_strings = False
        elif token.lastgroup == "separator" and (command.words or command.redirections):
            yield command
            command = _Command(command.printed() if token[0] == "|" else "")
        if token.lastgroup != "ignored":
            previous = "" if token.lastgroup == "word" else token[0]
    yield command


def _equivalent(words: list[str], piped: str) -> str:
    program, text = _PROGRAMS[words[0].lower()], piped
    sources, targets, positional = list[str](), list[str](), list[str]()
    remaining = iter(words[1:])
    for word in remaining:
        name, _, value = word.partition(":")
        if not word.startswith("-"):
            positional.append(word)
        elif name.lower() in _SOURCES:
            sources.append(value or next(remaining, ""))
        elif name.lower() in _TARGETS:
            targets.append(value or next(remaining, ""))
        elif name.lower() in _TEXTS:
            text = value or next(remaining, "")
        elif name.lower() in _OTHER_VALUES and not value:
            next(remaining, "")
    operands = [*sources, *positional, *targets]
    if program == "tee" and operands:
        appends = any(word.lower() in _APPENDING for word in words)
        return _writing(_slashed(operands[0]), text or "\n".join(operands[1:]), appends=appends)
    is_recursive = program == "rm" and any(word.lower().startswith("-r") for word in words)
    return shlex.join([program, *(["-r"] if is_recursive else []), *map(_slashed, operands)])


def _writing(path: str, text: str, *, appends: bool) -> str:
    tee = shlex.join(["tee", "-a", path] if appends else ["tee", path])
    return f"echo {shlex.quote(text)} | {tee}" if text else tee


def _unquoted(word: str) -> str:
    if re.match(r"""@['"]\r?\n""", word):
        return word[2:-2]
    return re.sub(rf"(?s){_QUOTED}|`.", lambda part: part[0][1:].removesuffix(part[0][0]), word)


def _slashed(word: str) -> str:
    return word.replace("\\", "/")
