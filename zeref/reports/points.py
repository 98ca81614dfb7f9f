"""A point in the history: the shared events that there were at a snapshot, at a git ref, or now."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from zeref.history import files
from zeref.history.locations import TRACKED
from zeref.history.records import to_event
from zeref.model.errors import InputError
from zeref.model.events import Placed
from zeref.project import git
from zeref.project.options import Options
from zeref.reports.snapshots import snapshots
from zeref.store.store import Store

Point = dict[str, Placed]
"""Events by position."""


def point(store: Store, options: Options, name: str | None) -> Point:
    """None names the present. A snapshot comes before a git ref of the same name."""
    if name is None:
        events = store.shared.events.all_shared()
    elif named := [record for record in snapshots(options) if record["name"] == name]:
        events = store.shared.events.up_to(named[-1]["heads"])
    else:
        events = _at_git_ref(store, options.place.folder, name)
    return {placed.position: placed for placed in events}


def histories(events: Point) -> dict[str, list[Placed]]:
    """The events that name each claim, in the order of the fold."""
    by_claim: dict[str, list[Placed]] = {}
    for position in sorted(events):
        for claim_id in events[position].event.named_claims():
            by_claim.setdefault(claim_id, []).append(events[position])
    return by_claim


def _at_git_ref(store: Store, folder: Path, ref: str) -> list[Placed]:
    """Git is asked only for the files that the state does not hold."""
    listing = None if ref.startswith("-") else git.run(folder, "ls-tree", "-r", "-z", ref, "--", TRACKED)
    if listing is None:
        raise InputError("That is neither a snapshot nor a git ref.", "`zeref snapshot` lists the snapshots.")
    blobs = {}
    for row in listing.decode(errors="replace").split("\0"):
        if row.endswith(".jsonl"):
            blobs[row.rpartition("/")[2].removesuffix(".jsonl")] = row.split()[2]
    absent = {name: blobs[name] for name in sorted(blobs.keys() - store.files.sound_hashes())}
    return [*store.shared.events.in_files(blobs), *_read_from_git(folder, absent)]


def _read_from_git(folder: Path, blobs: Mapping[str, str]) -> Iterator[Placed]:
    """`blobs` has git's id for each file, by the file's hash."""
    output = git.run(folder, "cat-file", "--batch", stdin="\n".join(blobs.values()).encode())
    if not output:
        return
    start = 0
    for name in blobs:
        content_start = output.index(b"\n", start) + 1
        size = int(output[start:content_start].split()[2])
        start = content_start + size + 1
        with suppress(files.DamagedError):
            header, lines = files.read_header(name, output[content_start : content_start + size])
            for index, (record, _) in enumerate(files.read_records(lines)):
                yield Placed(header.position(index), local=False, file=0, event=to_event(record))
