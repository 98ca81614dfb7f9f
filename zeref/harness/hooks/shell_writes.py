"""What a command line would run, write and remove, as far as its text tells. Scripts on disk are not opened."""

import os
import re
from collections import ChainMap
from itertools import chain, dropwhile, islice, pairwise, takewhile

from zeref.harness.hooks.payload import patched
from zeref.harness.hooks.shell_parser import Command, commands

_WRAPPERS = {
    *("!", "{", "if", "then", "elif", "else", "while", "until", "do", "time", "exec", "command", "builtin", "export"),
    *("env", "sudo", "doas", "nohup", "nice", "timeout", "stdbuf", "setsid", "xargs", "uvx", "unbuffer", "busybox"),
}
_RUNNERS = ("uv", "pipx", "poetry", "pdm", "hatch", "pipenv")
_VALUED = ("-u", "-I", "--from", "--with", "--spec", "--python", "--project", "--directory")
_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_FILTERS = ("--exclude", "--include", "--filter")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "script")
_INTERPRETERS = ("python", "node", "ruby", "perl", "php", "deno", "bun")
_REMOVERS = ("rm", "rmdir", "unlink", "shred", "trash", "mv")
_WRITERS = ("tee", "truncate", "touch", "sponge", "ed", "ex", "patch", "dos2unix", "sd")
_COPIERS = ("cp", "mv", "ln", "install", "rsync")
_PRINTERS = ("echo", "printf")
_SUBSTITUTION = r"(?<![a-zA-Z])s([/|#,@:])(?:\\.|(?!\1)[^\\])*\1((?:\\.|(?!\1)[^\\])*)\1"
_INSERTION = r"(?s)(?:\d+|\$|/[^/]*/) ?[aic][\\ ]\n?(.*)"
_IN_PLACE = ("sed", "gsed", "perl", "ruby", "awk", "gawk", "yq")
_WRITING_CODE = r"""(?x) write_?(?:text|bytes|File) | appendFile | unlink | rmtree | rmSync | os\.remove
    | ,\s*(?:mode=)?["'](?:[wax]b?\+?|r\+)["']"""
_PROJECT = r"^(?:\$\(git rev-parse --show-toplevel\)|\$\{?\w+_PROJECT_DIR\}?)"
_DEEPEST, _MOST_COMMANDS, _MOST_WORDS, _MOST_MATCHES = 5, 500, 200, 200


class Effects:
    """Paths are absolute."""

    def __init__(self, text: str, cwd: str, root: str) -> None:
        self.runs: list[list[str]] = []
        """Each program, by its bare name, and its arguments."""
        self.invocations: list[tuple[str, list[str]]] = []
        """The folder and the words of each command but Zeref's: as typed, and without `sudo` and the like."""
        self.contents: list[tuple[str, str, bool]] = []
        """Each file whose new text is in the command line, that text, and whether it is appended."""
        self.patches: list[tuple[str, str]] = []
        """The folder in which each patch is applied, and its text."""
        self.written: list[str] = []
        self.removed: list[str] = []
        self.named: list[str] = []
        """The files among the arguments, which the command probably reads."""
        self._folders, self._root, self._variables = [cwd], root, dict[str, str]()
        self._take(text, 0)

    def _take(self, text: str, depth: int) -> None:
        for command in commands(text)[:_MOST_COMMANDS] if depth < _DEEPEST else ():
            self.written += self._paths([self._expanded(word) for word in command.outputs])
            self.named += self._paths([self._expanded(word) for word in command.inputs])
            words = [self._expanded(word) for word in command.words[:_MOST_WORDS]]
            if words and command.words[0].strip("${}") in self._variables and not os.path.exists(words[0]):
                words[:1] = words[0].split()  # A variable may hold a command with its arguments.
            typed, words = words, self._unwrapped(words)
            self._note_output(command, words)
            if words and len(typed) > len(words) and _name(words[0]) != "zeref":
                self.invocations.append((self._folders[-1], list(dropwhile(lambda word: "=" in word, typed))))
            if words and command.source and "xargs" in command.words[: -len(words)]:
                # What is piped in is some of what lies under the paths that the source starts from.
                source = command.source.words
                paths = self._paths(_starts(source[1:]) if source[:1] == ["find"] else _operands(source[1:]))
                at = words.index("{}") if "{}" in words else len(words)
                words[at : at + 1] = [os.path.join(path, "some") if os.path.isdir(path) else path for path in paths]
            if words:
                self._run(words, command, depth)

    def _run(self, words: list[str], command: Command, depth: int) -> None:
        program, arguments = _name(words[0]), words[1:]
        operands, fed = _operands(arguments), command.stdin or _piped(command.source)
        if program in ("(", "pushd"):
            self._folders.append(next(iter(self._paths(operands)), self._folders[-1]))
        elif program in (")", "popd"):
            del self._folders[max(len(self._folders) - 1, 1) :]
        elif program == "cd":
            self._folders[-1] = next(iter(self._paths(operands)), "")
        elif program == "for" and arguments[2:]:
            self._variables[arguments[0]] = arguments[2]
        elif program == "eval":
            self._take(" ".join(arguments), depth + 1)
        elif program in _SHELLS:
            inline = [after for flag, after in pairwise(arguments) if _is_flag(flag, "c")]
            self._folders.append(self._folders[-1])
            self._take(inline[0] if inline else "" if operands else fed, depth + 1)
            self._folders.pop()
            if operands and not inline:
                self._run(arguments[arguments.index(operands[0]) :], command, depth)
        elif program.startswith("python") and (module := _module(arguments)):
            if _name(module[0]) != "zeref":
                self.invocations.append((self._folders[-1], [program, *arguments]))
            self._run(module, command, depth)
        else:
            self.runs.append([program, *arguments])
            if program != "zeref":
                self.invocations.append((self._folders[-1], [program, *arguments]))
            self._touch(program, arguments, operands, fed)

    def _note_output(self, command: Command, words: list[str]) -> None:
        """Text that the command line itself spells out, and sends to a file."""
        program = _name(words[0]) if words else ""
        text = _printed(words) if program in _PRINTERS else command.stdin or _piped(command.source)
        if not text or program not in (*_PRINTERS, "cat", "tee", ""):
            return
        targets = [(word, word in command.appended) for word in command.outputs]
        if program == "tee":
            targets += [(word, "-a" in words or "--append" in words) for word in _operands(words[1:])]
        for word, appends in targets:
            self.contents += [(path, text, appends) for path in self._paths([self._expanded(word)])]

    def _touch(self, program: str, arguments: list[str], operands: list[str], fed: str) -> None:
        if program == "git" and "--cached" not in arguments:
            folder = operands.pop(0) if arguments[:1] == ["-C"] and operands else ""
            program = {"rm": "rm", "mv": "mv", "apply": "patch"}.get(next(iter(operands), ""), "git")
            operands = [os.path.join(folder, word) for word in operands[1:]]
        if program == "find":
            actions = (self._unwrapped(arguments[at:]) for at, word in enumerate(arguments, 1) if word in _ACTIONS)
            run = {_name(word) for words in actions for word in words[: 2 if words[:1] == ["git"] else 1]}
            in_place = _edits_in_place(arguments) and run.intersection(_IN_PLACE)
            if in_place or "-delete" in arguments or run.intersection([*_REMOVERS, *_WRITERS]):
                starts = self._paths(_starts(arguments))
                (self.removed if _takes_history(arguments) else self.written).extend(starts)
            return
        paths = self._paths(operands)
        self.named += [path for path in paths if program not in ("git", "zeref") and os.path.isfile(path)]
        if program in _COPIERS and operands[1:]:
            if "-t" in arguments[:-1] and program != "rsync":
                folder = arguments[arguments.index("-t") + 1]
                operands.sort(key=folder.__eq__)
            sources, target = self._paths(operands[:-1]), self._paths(operands[-1:])[0]
            inside = [os.path.join(target, os.path.basename(source)) for source in sources]
            self.written += inside if os.path.isdir(target) else [target]
            paths = sources
        if program == "rm" and not any(re.match(r"-\w*[rR]|--recursive", word) for word in arguments):
            self.written += paths
        elif program in _REMOVERS:
            self.removed += paths
        elif program in _WRITERS or (program in _IN_PLACE and _edits_in_place(arguments)):
            self.written += [path for path in paths if program in _WRITERS or os.path.isfile(path)]
            inserted = _substituted(operands) if program in _IN_PLACE else []
            self.contents += [(path, text, True) for path in paths if os.path.isfile(path) for text in inserted]
        elif program == "dd":
            self.written += self._paths([word[3:] for word in arguments if word.startswith("of=")])
        elif program in ("sort", "curl") and "-o" in arguments[:-1]:
            self.written += self._paths([arguments[arguments.index("-o") + 1]])
        elif program.startswith(_INTERPRETERS) and re.search(_WRITING_CODE, code := "\n".join([*arguments, fed])):
            self.written += self._paths(_written_by(code))
        if program in ("apply_patch", "patch"):
            patch = "\n".join([*arguments, fed])
            self.written += self._paths(patched(patch))
            self.patches.append((self._folders[-1], patch))

    def _unwrapped(self, words: list[str]) -> list[str]:
        """The command that assignments, keywords and programs such as `sudo` stand in front of."""
        wrapped = False
        while words:
            name, is_set, value = words[0].partition("=")
            if is_set and name.isidentifier():
                self._variables[name] = value
            elif (words[1:2] == ["run"] and name in _RUNNERS) or (wrapped and name in _VALUED and not is_set):
                words, wrapped = words[1:], True
            elif _name(name) in _WRAPPERS or (wrapped and re.match(r"-|\d", name)):
                wrapped = True
            else:
                break
            words = words[1:]
        return words

    def _expanded(self, word: str) -> str:
        if "$" not in word:
            return word
        known = ChainMap(self._variables, {"PWD": self._folders[-1], "HOME": os.path.expanduser("~")})
        word = re.sub(_PROJECT, lambda _: self._root, word.replace("$(pwd)", "$PWD"))
        return re.sub(r"\$\{?(\w+)\}?", lambda found: known.get(found[1], found[0]), word)[: len(word) + 1000]

    def _paths(self, words: list[str]) -> list[str]:
        paths = []
        for word in chain.from_iterable(map(_alternatives, words)):
            word, matches = os.path.expanduser(word), []
            if set(word) & set("*?[") and len(word) < 300 and word.count("*") < 4:
                from glob import iglob

                matches = list(islice(iglob(word, root_dir=self._folders[-1] or None), _MOST_MATCHES))
            paths += [os.path.normpath(os.path.join(self._folders[-1], one)) for one in matches or [word]]
        return paths


def _name(word: str) -> str:
    """`.zeref/scripts/zeref`, `zeref.exe` and `$(which zeref)` are all `zeref`."""
    found = " " in word and re.fullmatch(r"(?:\$\(|`)(?:which|command -v) (\S+)[)`]", word)
    return (found[1] if found else word).replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def _operands(arguments: list[str]) -> list[str]:
    words = (word for before, word in pairwise(["", *arguments]) if before not in _FILTERS)
    return [word for word in words if word and not word.startswith("-")]


def _starts(arguments: list[str]) -> list[str]:
    return list(takewhile(lambda word: not word.startswith("-"), arguments))


def _takes_history(arguments: list[str]) -> bool:
    """Whether the tests of a `find` pass every file, or every one that is named like a history file."""
    tests = " ".join(arguments[len(_starts(arguments)) :])
    return bool(
        re.match(r"((-type f|-i?name \*(\.jsonl|\.json\*)?|-mindepth \d|-maxdepth [4-9]) )*-(delete|exec)", tests)
    )


def _alternatives(word: str) -> list[str]:
    """`a/{b,c}` is `a/b` and `a/c`."""
    found = re.fullmatch(r"([^{}]*)\{([^{},]*,[^{}]*)\}([^{}]*)", word)
    return [found[1] + one + found[3] for one in found[2].split(",")[:_MOST_MATCHES]] if found else [word]


def _is_flag(word: str, letter: str) -> bool:
    """Alone or among other one-letter flags, as in `-lc` and `-pi.bak`."""
    return bool(re.fullmatch(rf"-[0aEeilnprsuwxz]{{0,3}}{letter}\W?\w{{0,4}}", word))


def _edits_in_place(arguments: list[str]) -> bool:
    return any(_is_flag(word, "i") or word.startswith("--in-place") for word in arguments)


def _module(arguments: list[str]) -> list[str]:
    """The command that `python -m NAME` or `python PATH/zeref` stands for."""
    for at, word in enumerate(arguments):
        if word.startswith("-m"):
            return ([word[2:]] if word[2:] else []) + arguments[at + 1 :]
        if not word.startswith("-") or word == "-c":
            return arguments[at:] if _name(word) == "zeref" else []
    return []


def _piped(source: Command | None) -> str:
    if source and source.words and source.words[0] in _PRINTERS:
        return _printed(source.words)
    return source.stdin if source else ""


def _printed(words: list[str]) -> str:
    """Roughly what `echo` or `printf` prints. With a format, each later word is taken for a line."""
    said = list(dropwhile(lambda word: word in ("-e", "-n", "--"), words[1:]))
    if _name(words[0]) == "echo" and "-e" not in words:
        return " ".join(said)
    if _name(words[0]) == "printf" and said[1:]:
        return "\n".join(said[1:] if re.fullmatch(r"%[sb](\\n)?", said[0]) else said).replace("\\n", "\n")
    return " ".join(said).replace("\\n", "\n")


def _substituted(scripts: list[str]) -> list[str]:
    """The new texts of sed's `s`, `a`, `i` and `c` commands."""
    replacements = (found[2] for script in scripts for found in re.finditer(_SUBSTITUTION, script[:2000]))
    insertions = (found[1] for script in scripts if (found := re.fullmatch(_INSERTION, script)))
    return [re.sub(r"\\(\W)", r"\1", text) for text in (*replacements, *insertions) if text]


def _written_by(code: str) -> list[str]:
    """The paths that inline code writes: those quoted in a statement that writes, or given to a name that it uses."""
    statements = re.split(r"[;\n]", code)
    writing = [one for one in statements if re.search(_WRITING_CODE, one)]
    used = set(re.findall(r"\b(\w+)\.(?:write_|unlink)|(?:open|Sync|remove|rmtree)\((\w+)", " ".join(writing)))
    names = {name for pair in used for name in pair}
    giving = [one for one in statements if one.partition("=")[0].strip().rpartition(" ")[2] in names - {""}]
    quoted = r"""(?:(?:open|Path|Sync|remove|unlink|rmtree)\(|=\s*)["']([^"'\n]{1,300})["']"""
    return [found[1] for one in (*writing, *giving) if (found := re.search(quoted, one))]
