"""Erasing a purged text from the untracked files in which Zeref may have kept a copy of it.

Its letters are overwritten with stars, in place. So a JSON line stays valid, and a range of bytes keeps its meaning.
"""

import mmap
import re
from collections.abc import Collection, Iterable
from contextlib import closing
from pathlib import Path

from zeref.evidence import raw
from zeref.guards.privacy import Scanner
from zeref.project.locate import Place
from zeref.raw import index
from zeref.sync.inbox_files import REFUSED

SHORTEST = 8
"""In bytes. A shorter text, such as "no", is in every file, and gives nothing away."""
_BETWEEN_WORDS = rb"(?:\\[nrt]|&lt;|[\W_]){1,40}?"
_LETTER = rb"(\\[nrt])|\\u[0-9a-f]{4}|[0-9A-Za-z\x80-\xff]"


def erase(place: Place, texts: Collection[str], scanner: Scanner) -> None:
    worded = [text for text in texts if len(text.encode()) >= SHORTEST and re.search(r"[^\W_]", text)]
    if not worded:
        return
    pattern = re.compile(b"|".join(map(_however_written, worded)), re.IGNORECASE)
    for path in _holding(pattern, [*place.inbound.rglob(f"*{REFUSED}"), *(place.folder / "patterns").rglob("*")]):
        _overwrite(path, pattern)
    _erase_from_raw(place, pattern, scanner)


def _erase_from_raw(place: Place, pattern: re.Pattern[bytes], scanner: Scanner) -> None:
    """An index can forget a text only while it can still read it, so the objects are changed in between."""
    objects = _holding(pattern, raw.objects(place).glob("*"))
    was_searchable = {}
    for path in index.every_index(place):
        with closing(index.Store(place, path, scanner)) as store:
            was_searchable[path] = [one.name for one in objects if store.unindex(one.name)]
            store.rewrite_notes(lambda text: pattern.sub(_starred, text.encode()).decode(errors="replace"))
            store.compact()
    for one in objects:
        _overwrite(one, pattern)
    for path, refs in was_searchable.items():
        with closing(index.Store(place, path, scanner)) as store:
            for ref in refs:
                store.index(ref)


def _however_written(text: str) -> bytes:
    """Its words in order, whatever wraps or escapes them, in UTF-8 or as JSON escapes them."""
    words = []
    for word in re.findall(r"[^\W_]+", text):
        units = word.encode("utf-16-be").hex(" ", 2).split()
        escaped = "".join(chr(int(unit, 16)) if unit < "0080" else f"\\u{unit}" for unit in units)
        words.append(b"(?:" + b"|".join(re.escape(form.encode()) for form in {word, escaped}) + b")")
    return _BETWEEN_WORDS.join(words)


def _holding(pattern: re.Pattern[bytes], paths: Iterable[Path]) -> list[Path]:
    found = []
    for path in paths:
        if path.is_file() and not path.is_symlink() and path.stat().st_size:
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                if pattern.search(data):
                    found.append(path)
    return found


def _overwrite(path: Path, pattern: re.Pattern[bytes]) -> None:
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        for start, stars in [(match.start(), _starred(match)) for match in pattern.finditer(data)]:
            data[start : start + len(stars)] = stars
        data.flush()


def _starred(match: re.Match[bytes]) -> bytes:
    return re.sub(_LETTER, lambda letter: letter[1] or b"*" * len(letter[0]), match[0])
