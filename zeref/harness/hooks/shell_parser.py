"""A POSIX command line as its simple commands, without running or expanding anything.

`shlex` knows neither here-documents nor substitutions, and those are what tell a command from text that mentions one.
"""

import re
from contextlib import suppress

MAX_CHARACTERS = 200_000
"""What follows is not read."""
_OPERATOR = r"([ \t\r]+|\\\n|#.*)|\d*(<<<|<<-?|&>>?|>[>|&]?(?!\()|<[&>]?(?!\())|(&&|\|\||\|&|[;&|\n()])"
_UNQUOTED = r"""[^\s;&|()<>'"\\`$]+|\$(?!\()"""
_QUOTED = r'[^"\\`$]+|\$(?!\()'
_SPECIAL = frozenset(";&|()<>'\"\\`$#")


class Command:
    def __init__(self, source: "Command | None" = None, *words: str) -> None:
        self.words = list(words)
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.appended: list[str] = []
        """Those of the outputs that are added to, and not replaced."""
        self.stdin = ""
        """A here-document or a here-string."""
        self.source = source
        """The command that is piped into it."""


def commands(text: str) -> list[Command]:
    """In order. A subshell or a substitution lies between the commands `(` and `)`; its text stays in its word."""
    text = text[:MAX_CHARACTERS]
    if text.isprintable() and _SPECIAL.isdisjoint(text):  # Plain words, which are spared compiling the patterns.
        return [Command(None, *text.split())] if text.strip() else []
    reader = _Reader(text, [])
    with suppress(RecursionError):  # Reading ends at a nesting of some hundred levels.
        reader.sequence()
    return [command for command in reader.found if command.words or command.outputs]


class _Reader:
    def __init__(self, text: str, found: list[Command]) -> None:
        self.text, self.at, self.found = text, 0, found
        self._operator, self._unquoted_run, self._quoted_run = map(re.compile, (_OPERATOR, _UNQUOTED, _QUOTED))

    def sequence(self, *, nested: bool = False) -> None:
        current, documents = Command(), list[tuple[Command, str, bool]]()
        while self.at < len(self.text):
            if not (operator := self._operator.match(self.text, self.at)):
                current.words.append(self._word())
                continue
            self.at, (_, redirection, separator) = operator.end(), operator.groups()
            if redirection:
                self._redirect(current, redirection, documents)
            elif separator:
                self.found.append(current)
                current = Command(current if separator in ("|", "|&") else None)
                if separator == ")" and nested:
                    return
                if separator == "(":
                    self._subshell()
                while separator == "\n" and documents:
                    self._document(*documents.pop(0))
        self.found.append(current)

    def _subshell(self) -> None:
        self.found.append(Command(None, "("))
        self.sequence(nested=True)
        self.found.append(Command(None, ")"))

    def _redirect(self, command: Command, operator: str, documents: list[tuple[Command, str, bool]]) -> None:
        while self.text.startswith((" ", "\t"), self.at):
            self.at += 1
        start, target = self.at, self._word()
        if operator == "<<<":
            command.stdin = target
        elif operator.startswith("<<"):
            documents.append((command, target, self.text[start : self.at] == target))
        elif operator == "<":
            command.inputs.append(target)
        elif ">" in operator and not (operator == ">&" and (target.isdigit() or target == "-")):
            command.outputs.append(target)
            if ">>" in operator:
                command.appended.append(target)

    def _document(self, command: Command, delimiter: str, expands: bool) -> None:
        end = re.compile(rf"^\t*{re.escape(delimiter)}\r?$|\Z", re.MULTILINE).search(self.text, self.at)
        assert end
        command.stdin, self.at = self.text[self.at : end.start()], end.end()
        body = _Reader(command.stdin, self.found)
        while expands and body.at < len(body.text):
            body._quoted()

    def _word(self) -> str:
        parts, start = [], self.at
        while self.at < len(self.text):
            if found := self._unquoted_run.match(self.text, self.at):
                parts.append(self._take(found.end()))
            elif self.text[self.at] == "'":
                parts.append(self._take(self._end_of("'"))[1:].removesuffix("'"))
            elif self.text[self.at] == '"':
                self.at += 1
                parts.append(self._quoted())
            elif self.text.startswith(("\\", "`", "$(", "<(", ">("), self.at):
                parts.append(self._special())
            else:
                self.at += self.at == start  # An unusual kind of space, or a redirection with no target.
                break
        return "".join(parts)

    def _quoted(self) -> str:
        parts = []
        while self.at < len(self.text) and self.text[self.at] != '"':
            found = self._quoted_run.match(self.text, self.at)
            parts.append(self._take(found.end()) if found else self._special())
        self.at += 1
        return "".join(parts)

    def _special(self) -> str:
        """An escaped character, or a substitution."""
        start = self.at
        if self.text[start] == "\\":
            return self._take(start + 2)[1:].strip("\n")
        if self.text[start] == "`":
            _Reader(self._take(self._end_of("`")).strip("`"), self.found)._subshell()
        else:
            self.at += 2
            self._subshell()
        return self.text[start : self.at]

    def _end_of(self, quote: str) -> int:
        return self.text.find(quote, self.at + 1) + 1 or len(self.text)

    def _take(self, end: int) -> str:
        start, self.at = self.at, end
        return self.text[start:end]
