"""Noticing a pull or a branch switch: a folder is listed only when its timestamp has changed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from zeref.history.folders import TOO_FRESH, entries_of, folder_stamps
from zeref.history.locations import FileName, Roots
from zeref.project.files import file_stamp

_UNSTAMPED_FOLDERS = 8
Stamps = dict[str, int | None]
"""Each folder's timestamp. It is None for a folder that is gone."""


class DamagedFile(NamedTuple):
    number: int
    name: FileName
    fault: str
    """Completes a sentence about the file."""
    stamp: str | None


class KnownFiles(Protocol):
    """The history as it was last seen."""

    def folder_stamps(self) -> Mapping[str, int]: ...
    def numbers_in(self, folder: str) -> Mapping[str, int]: ...
    def damaged(self) -> Sequence[DamagedFile]: ...


class Changes(NamedTuple):
    """How the history on disk differs from what was last seen."""

    arrived: list[FileName]
    left: list[int]
    """The state's numbers for the files that are gone."""
    stamps: Stamps

    @property
    def file_count(self) -> int:
        return len(self.arrived) + len(self.left)

    @property
    def worth_recording(self) -> bool:
        """A few new timestamps alone do not make a reader take the lock."""
        return self.file_count > 0 or len(self.stamps) > _UNSTAMPED_FOLDERS


def changed_folders(known: KnownFiles, roots: Roots) -> Stamps:
    """The folders whose timestamps do not vouch for their content."""
    before, present = known.folder_stamps(), folder_stamps(roots)
    changed: Stamps = dict.fromkeys(before.keys() - present.keys())
    for folder, stamp in present.items():
        if stamp == TOO_FRESH or stamp != before.get(folder):
            changed[folder] = stamp
    return changed


def find_changes(known: KnownFiles, roots: Roots, folders: Stamps | None = None) -> Changes:
    """`folders` spares a second look, for a caller that has asked `changed_folders` already."""
    stamps = changed_folders(known, roots) if folders is None else folders
    arrived: list[FileName] = []
    left: list[int] = []
    for folder in stamps:
        numbers, present = known.numbers_in(folder), _hashes_in(roots.folder_path(folder))
        arrived += [FileName(folder, name) for name in present - numbers.keys()]
        left += [numbers[name] for name in numbers.keys() - present]
    # A damaged file may have been repaired in place, which its folder does not show.
    for file in known.damaged():
        if file.number not in left and file_stamp(roots.file_path(file.name)) != file.stamp:
            arrived.append(file.name)
            left.append(file.number)
    return Changes(arrived, left, stamps)


def _hashes_in(folder: str) -> set[str]:
    names = [entry.name for entry in entries_of(folder)]
    return {name.removesuffix(".jsonl") for name in names if name.endswith(".jsonl") and name[0] != "."}
