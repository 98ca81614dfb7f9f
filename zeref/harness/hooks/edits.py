"""What a tool call would do to files, whichever form it has: a replacement, a whole file, a patch or a shell line."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from zeref.harness.hooks.payload import Event

if TYPE_CHECKING:
    from zeref.harness.hooks.shell_writes import Effects

_LARGEST_FILE = 5_000_000
_FILE_HEADER = r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+)|\+\+\+ (?:b/)?([^\t]+).*"
_SEARCH_AND_REPLACE = r"(?ms)^[-<]{3,} SEARCH\n(.*?)^={3,}\n(.*?)^[+>]{3,} REPLACE"


class Edit(NamedTuple):
    path: str
    """Absolute."""
    old: str | None
    """The text that it replaces. None is the whole file, and nothing appends."""
    new: str
    everywhere: bool = False


def of_tool(event: Event) -> Iterator[Edit]:
    arguments = event.arguments
    if isinstance(patch := arguments.get("patch"), str):
        yield from _of_patch(patch, event.cwd)
    edits = arguments.get("edits")
    for one in [arguments, *(edits if isinstance(edits, list) else ())]:
        name = _text(one, "file_path") or _text(arguments, "file_path")
        if name:
            yield from _of_arguments(one, os.path.join(event.cwd, name))
    yield from (Edit(path, "", "") for path in event.paths)


def of_shell(effects: "Effects") -> Iterator[Edit]:
    for path, text, appends in effects.contents:
        yield Edit(path, "" if appends else None, text)
    for folder, patch in effects.patches:
        yield from _of_patch(patch, folder)
    yield from (Edit(path, "", "") for path in effects.written)
    for path in effects.removed:
        yield Edit(os.path.join(path, "*") if os.path.isdir(path) else path, "", "")


def versions(edits: Iterable[Edit]) -> dict[str, tuple[str, str]]:
    """Each file's text before and after. Whole lines can only be judged so, since an edit may replace a part of one."""
    found: dict[str, tuple[str, str]] = {}
    for edit in edits:
        before, after = found.get(edit.path) or (_on_disk(edit.path),) * 2
        if edit.old is None:
            after = edit.new
        elif edit.old and edit.old in after:
            after = after.replace(edit.old, edit.new, -1 if edit.everywhere else 1)
        elif edit.old:  # Some harnesses find the old text though its spacing differs.
            before, after = f"{before}\n{edit.old}", f"{after}\n{edit.new}"
        elif edit.new:
            after += edit.new if not after or after.endswith("\n") else f"\n{edit.new}"
        found[edit.path] = before, after
    return found


def _of_arguments(arguments: Any, path: str) -> Iterator[Edit]:
    if "new_string" in arguments:
        old, new = _text(arguments, "old_string"), _text(arguments, "new_string")
        yield Edit(path, old, new, arguments.get("replace_all") is True)
    elif "content" in arguments:
        yield Edit(path, None, _text(arguments, "content"))
    for old, new in re.findall(_SEARCH_AND_REPLACE, _text(arguments, "diff")):
        yield Edit(path, old, new)


def _of_patch(patch: str, folder: str) -> Iterator[Edit]:
    """In Codex's format or git's. Each hunk replaces its old lines with its new ones."""
    path, old, new = "", list[str](), list[str]()
    for line in [*patch.replace("\r\n", "\n").split("\n"), "@@"]:
        header = re.fullmatch(_FILE_HEADER, line)
        if header or line.startswith(("@@", "***", "diff --git", "--- a/", "--- /dev/null")):
            if path and old != new:
                yield Edit(path, "\n".join(old), "\n".join(new))
            old, new = [], []
            if header:
                path = os.path.join(folder, (header[1] or header[2]).strip())
            continue
        if line.startswith((" ", "-")):
            old.append(line[1:])
        if line.startswith((" ", "+")):
            new.append(line[1:])


def _on_disk(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(_LARGEST_FILE)


def _text(source: Any, key: str) -> str:
    value = source.get(key)
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""
