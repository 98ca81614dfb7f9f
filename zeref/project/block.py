"""A marked block in a file that belongs to the user. Every byte outside the block stays as it was."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from zeref.model.errors import ZerefError
from zeref.project.files import rewrite
from zeref.text.encoding import encoding_of

MARKDOWN = ("<!-- zeref:begin -->", "<!-- zeref:end -->")
HASH = ("# zeref:begin", "# zeref:end")
"""Markers for files whose comments start with `#`."""
LARGE = 16_000
"""In a file of more bytes the block goes first, since harnesses cut instructions off from 20,000 characters."""


def spelled(path: Path) -> Path:
    """`path`, or the file beside it whose name differs only in letter case: most disks could not hold both."""
    names = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    same = sorted(name for name in names if name.lower() == path.name.lower())
    return path if path.name in same or not same else path.with_name(same[0])


class Split(NamedTuple):
    inside: str
    """The block without its markers, with plain line ends. Empty if there is none."""
    outside: str


def split(path: Path, markers: tuple[str, str] = MARKDOWN) -> Split:
    _, _, text = _read(path)
    if not (found := _find(path, text, markers)):
        return Split("", text)
    return Split("\n".join(re.split(r"\r?\n", found[0])[1:-1]), text[: found.start()] + text[found.end() :])


def put(path: Path, body: str, markers: tuple[str, str] = MARKDOWN) -> bool:
    """Add or update the block, through a link if `path` is one. True if the file changed."""
    data = planned(path, body, markers)
    if data is not None:
        rewrite(path, data)
    return data is not None


def planned(path: Path, body: str, markers: tuple[str, str] = MARKDOWN) -> bytes | None:
    """What `put` would write; None if the file is right already."""
    mark, encoding, text = _read(path)
    found = _find(path, text, markers)
    newline = "\r\n" if "\r\n" in (found[0] if found else text) else "\n"
    block = "\n".join([markers[0], body.strip("\n"), markers[1]]).replace("\n", newline)
    if found:
        is_reformatted = markers == MARKDOWN and found[0].split() == block.split()
        if found[0] == block or is_reformatted:
            return None
        text = text[: found.start()] + block + text[found.end() :]
    elif markers == MARKDOWN and len(text.encode(errors="replace")) > LARGE:
        header = re.match(r"---\r?\n.*?\n---\r?\n", text, re.DOTALL)  # Front matter must stay first.
        at = header.end() if header else 0
        text = text[:at] + block + newline * 2 + text[at:]
    else:  # The file ends as it did, with or without a line end, which is how `remove` can restore it.
        text = text + newline + block + newline * text.endswith("\n") if text else block + newline
    return mark + text.encode(encoding, _errors(encoding))


def remove(path: Path, markers: tuple[str, str] = MARKDOWN) -> bool:
    """Take the block out, and the file too if it held nothing else. True if there was one."""
    data = without(path, markers)
    if data is None:
        return False
    if data or path.is_symlink():
        rewrite(path, data)
    else:
        path.unlink()
    return True


def without(path: Path, markers: tuple[str, str] = MARKDOWN) -> bytes | None:
    """What `remove` would leave; None if there is no block."""
    mark, encoding, text = _read(path)
    if not (found := _find(path, text, markers)):
        return None
    before, after = text[: found.start()], text[found.end() :]
    newline = "\r\n" if "\r\n" in found[0] else "\n"
    if before.endswith("\n" + newline) or not after:
        text = before.removesuffix(newline) + after.removeprefix(newline)
    else:
        text = before + after.removeprefix(newline).removeprefix(newline)
    return mark + text.encode(encoding, _errors(encoding))


def _find(path: Path, text: str, markers: tuple[str, str]) -> re.Match[str] | None:
    begin, end = (rf"^{re.escape(marker)}(?=[ \t]*\r?$)" for marker in markers)
    counts = [len(re.findall(marker, text, re.MULTILINE)) for marker in (begin, end)]
    found = re.search(f"{begin}.*?{end}", text, re.MULTILINE | re.DOTALL)
    if counts[0] != counts[1] or (counts[0] and not found):
        hint = f"Delete what is left of it, from `{markers[0]}` to `{markers[1]}`, then run this again."
        raise ZerefError(f"Zeref's block in {path} has lost a marker.", hint)
    return found


def _read(path: Path) -> tuple[bytes, str, str]:
    """The byte-order mark, the encoding, and a text that encodes back to the very same bytes."""
    try:
        data = path.read_bytes() if path.exists() else b""
        encoding = _exact_encoding(data)
        text = data.decode(encoding, _errors(encoding))
        mark = "\ufeff".encode(encoding) if text.startswith("\ufeff") else b""
        return mark, encoding, text.removeprefix("\ufeff")
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "its encoding is damaged")
        raise ZerefError(f"Cannot read {path}: {cause}.", "Make it a readable text file.") from None


def _exact_encoding(data: bytes) -> str:
    """An encoding that leaves the byte order as it is. The bytes of a code page pass through UTF-8 as escapes."""
    encoding = encoding_of(data) or ""
    if encoding in ("utf_16", "utf_32"):
        return f"{encoding}_le" if data.startswith(codecs.BOM_UTF16_LE) else f"{encoding}_be"
    return encoding if encoding.startswith("utf_16") else "utf-8"


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"
