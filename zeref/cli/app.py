"""What every command shares: the common options, opening the memory, printing, and asking a person."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from zeref.model.claims import Json
from zeref.model.errors import InputError, PersonRequiredError

if TYPE_CHECKING:
    from zeref.memory import Memory
    from zeref.project.options import Options

T = TypeVar("T")
MAX_STDIN_BYTES = 256 * 2**20
_WORTH_A_BAR = 200
_UNSAFE = "[\x7f-\x9f\u2028\u2029]"  # Valid in JSON, but a terminal or a line reader acts on them.

COUNT = click.IntRange(1, 10**9)
include_local = click.option("--include-local", is_flag=True, help="Also see local claims.")
personal_option = click.option("--personal", is_flag=True, help="Use your own memory, which all your projects read.")
by_option = click.option("--by", metavar="NAME", help="The person who decides. Without it, you are asked.")


class App:
    def __init__(self, folder: str | None, *, as_json: bool, include_local: bool) -> None:
        self.folder, self.as_json, self._include_local = folder, as_json, include_local
        self._bars, self._task = ExitStack(), ""
        self._bar: Any = None

    @cached_property
    def options(self) -> "Options":
        from zeref.memory.base import open_options

        return open_options(self.folder, include_local=self._include_local, notify=say)._replace(progress=self.progress)

    @cached_property
    def memory(self) -> "Memory":
        from zeref.memory import Memory

        return Memory(self.options)

    def from_here(self, ref: str) -> str:
        """Paths start at the project's root. In a subfolder, so does one that can only be meant from there."""
        from pathlib import Path

        root, path = self.options.place.root.resolve(), re.split("[:#]", ref)[0]
        here = Path(path).resolve() if path and os.path.exists(path) else None
        if here and here.is_relative_to(root) and (path.startswith(("./", "../")) or not (root / path).exists()):
            return here.relative_to(root).as_posix() + ref.removeprefix(path) if Path.cwd() != root else ref
        return ref

    def show(self, value: object, text: str | Iterable[str]) -> None:
        """Print a result: `value` with --json, and otherwise `text`, or its lines."""
        if self.as_json:
            text = json.dumps(value, default=lambda item: item.to_json(), ensure_ascii=False)
            text = re.sub(_UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", text)
        elif not isinstance(text, str):
            text = "\n".join(text)
        if text:
            sys.stdout.write(text if text.endswith("\n") else f"{text}\n")
            sys.stdout.flush()

    def as_person(self, by: str | None, question: str, act: Callable[[str | None], T]) -> T:
        """Do something that may need a person: the one named, or one who says yes at a prompt."""
        try:
            return act(by)
        except PersonRequiredError:
            if not (name := self.consent(question)):
                raise
        return act(name)

    def consent(self, question: str) -> str | None:
        """The name of the person who said yes. There is no prompt without a terminal."""
        from zeref.project import git

        if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(question, err=True):
            return git.user_name(self.options.place.root) or "a person at the terminal"
        return None

    def progress(self, task: str, done: int, total: int) -> None:
        """A bar on a terminal, for work that is long enough to need one."""
        if total < _WORTH_A_BAR or not sys.stderr.isatty():
            return
        if task != self._task:
            self._bars.close()
            self._task = task
            self._bar = self._bars.enter_context(click.progressbar(length=total, label=task, file=sys.stderr))
        self._bar.update(done - self._bar.pos)
        if done >= total:
            self._bars.close()
            self._task = ""


def command(function: Callable[..., int | None]) -> click.Command:
    """A command that takes an `App` first, has --json and --dir, and returns its exit code if that is not 0."""

    @wraps(function)
    def call(
        as_json: bool, folder: str | None, include_local: bool = False, personal: bool = False, **parameters: object
    ) -> None:
        if personal:
            from zeref.project.links import ensure_personal

            folder = str(ensure_personal().folder)
        context = click.get_current_context()
        app = App(folder or context.find_root().params.get("folder"), as_json=as_json, include_local=include_local)
        context.exit(function(app, **parameters) or 0)

    made = click.command(function.__name__.removesuffix("_command"))(call)
    made.params += [
        click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."),
        click.Option(["--dir", "folder"], metavar="PATH", help="The project or its memory folder."),
    ]
    return made


def one_of(*values: str) -> "click.Choice[str]":
    return click.Choice(values, case_sensitive=False)


def called_as() -> str:
    return os.environ.get("ZEREF_COMMAND") or "zeref"


def hint(text: str) -> str:
    """Zeref's own words, with each command in them named as it was really called."""
    return text.replace("`zeref ", f"`{called_as()} ").replace(": zeref ", f": {called_as()} ")


def say(message: str) -> None:
    """Everything that is not the result goes to stderr."""
    from zeref.views.render.lines import plain

    print(hint(plain(message)), file=sys.stderr)


def styled(text: str, colour: str) -> str:
    return click.style(text, fg=colour, bold=True) if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def given(options: Json) -> Json:
    """The options that were set."""
    return {name: value for name, value in options.items() if value is not None and value is not False and value != ()}


def json_lines(parse: Callable[[Json], object], defaults: Json) -> list[Json]:
    """One JSON object on stdin, or one per line, each over the options given. A fault in any stops them all."""
    from zeref.text.encoding import decode_strictly

    data = sys.stdin.buffer.read(MAX_STDIN_BYTES + 1) if sys.stdin and not sys.stdin.isatty() else b""
    if len(data) > MAX_STDIN_BYTES:
        raise InputError(f"The input is over {MAX_STDIN_BYTES:,} bytes.", "Send it in several batches.")
    text = decode_strictly(data)
    whole = _parsed(text)
    lines = [(1, text)] if isinstance(whole, dict) else list(enumerate(text.split("\n"), 1))
    rows = []
    for number, line in lines:
        if line.strip():
            try:
                if not isinstance(row := _parsed(line), dict):
                    raise InputError("It is not a JSON object.", 'Send one object per line, such as {"text": "..."}.')
                parse(defaults | row)
            except InputError as error:
                raise InputError(f"Line {number}: {error.message}", f"{error.hint} Nothing was written.") from None
            rows.append(defaults | row)
    if not rows:
        raise InputError("There is nothing on stdin.", "Pipe in one JSON object, or one per line.")
    return rows


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
