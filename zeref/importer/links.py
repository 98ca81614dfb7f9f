"""Which record each link between decision records names, and which records have thereby been superseded."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from zeref.importer.parts import Earlier, Held, Part
from zeref.importer.readers.items import Link
from zeref.importer.sources import File
from zeref.model.origins import EXPORTED, EXPORTS, RECORD

Files = Mapping[str, list[Part]]


def resolve_links(files: Files, earlier: Earlier, key_of: Callable[[File], str]) -> None:
    """Give each part its links. One that names nothing, or could name two records, is dropped."""
    parts = [part for own in files.values() for part in own]
    known: list[tuple[str, Part | Held]] = [
        (held.anchor, held) for held in earlier.by_id.values() if held.key == EXPORTS or held.key not in files
    ]
    named: dict[tuple[str, str], dict[str, Part | Held]] = defaultdict(dict)
    for anchor, one in known + [(part.item.anchor, part) for part in parts]:
        if anchor.startswith((RECORD, EXPORTED)) and "-" not in anchor:
            named[posixpath.dirname(one.key), anchor][one.key] = named[one.key, ""][anchor] = one
    for part in parts:
        for link in part.item.links:
            targets = list(named[_address(part, link, key_of)].values())
            if len(targets) == 1 and targets[0] is not part:
                part.links.append((link.relation, targets[0]))


def end_superseded(files: Files, earlier: Earlier) -> Iterator[Held]:
    """A record has ended once a standing one says that it supersedes it, even if nobody has updated its status.

    Yields the live claims of such records in files that are not being imported.
    """
    for part in [part for own in files.values() for part in own if part.item.proposal.kind == "decision"]:
        for old in (old for relation, old in part.links if relation == "predecessor"):
            if isinstance(old, Part) and (old.item.ended or not part.item.ended):
                old.links.append(("successor", part))
                _end(old, files)
            elif isinstance(old, Held) and not part.item.ended:
                own = earlier.by_key[old.key]
                yield from (held for held in own if held.live and held.anchor.partition("-")[0] == old.anchor)
        last = next((held for held in earlier.by_key.get(part.key, [])[::-1] if held.anchor == part.item.anchor), None)
        successor = last and earlier.by_id.get(last.successor or "")
        if last and successor and successor.key not in files and not earlier.was_dismissed(last.claim):
            _end(part, files)  # It is imported without the record that superseded it.


def _end(record: Part, files: Files) -> None:
    record.item = record.item._replace(ended=True)
    own = files[record.key]
    own[:] = [part for part in own if not part.item.anchor.startswith(f"{record.item.anchor}-")]


def _address(part: Part, link: Link, key_of: Callable[[File], str]) -> tuple[str, str]:
    if not link.file:
        return posixpath.dirname(part.key), link.anchor
    name = posixpath.normpath(posixpath.join(posixpath.dirname(part.source.file.name), link.file))
    return key_of(File(Path(name), name)), ""
