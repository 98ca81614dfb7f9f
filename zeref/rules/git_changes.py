"""A change as git sees it: from a merge base to the working tree, or to the index."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from zeref.model.errors import InputError
from zeref.project import branches, git
from zeref.rules.changes import FileChange, Line, between, really_changed

MAX_FILE_BYTES = 5_000_000
"""The lines of a larger file that git does not track are not read."""
_MOST_COMPARED = 50
"""With more deleted files than this, a new file is only compared with those of its own name."""
_DIFF = ("--raw", "-z", "--patch", "--unified=0", "--find-renames", "--relative", "--no-abbrev")
_PLAIN_OUTPUT = ("--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short")


class Base(NamedTuple):
    id: str
    """A commit or a tree, such as the empty one before the first commit."""
    name: str
    caveat: str | None = None


def find_base(root: Path, name: str | None, *, staged: bool) -> Base:
    if git.repository(root) is None:
        raise InputError("This is not a git repository.", "A review reads the change from git, so run it in one.")
    name = name and re.sub(r"\.{2,3}(HEAD)?$", "", name)  # As people write it for `git diff`.
    has_commits = _commit(root, "HEAD") is not None
    if (name is None and not has_commits) or (name and not name.strip("0")):  # Hosts give zeros for a first push.
        return Base(_text(root, "hash-object", "-t", "tree", "--stdin"), "the start")
    merged_in = _commit(root, "MERGE_HEAD") if git.is_midway(root) else None
    if merged_in and staged and name is None and (tree := _as_git_merged_it(root)):
        return Base(tree, "the merge")
    is_shallow = _text(root, "rev-parse", "--is-shallow-repository") == "true"
    named = name or ("HEAD" if staged else _default_branch(root))
    tip = _commit(root, named)
    if tip is None:
        remedy = "This clone is shallow: git fetch --unshallow" if is_shallow else "Fetch it, or name another."
        raise InputError("The base is no branch or commit that git knows here.", remedy)
    parents = ["HEAD", merged_in] if merged_in else ["HEAD"]
    if fork := _text(root, "merge-base", tip, *parents):
        if is_shallow and name is None and not staged and fork == _commit(root, "HEAD"):
            return Base(fork, named, "This clone is shallow, so only what is not committed was reviewed.")
        return Base(fork, named)
    cause = "This clone is too shallow to hold the merge base" if is_shallow else "There is no merge base"
    return Base(tip, named, f"{cause}, so what has changed on {named} counts too.")


def base_of_work_since(root: Path, time: float) -> Base:
    """The last commit before `time`, or a merge made since then, whose lines are other people's work."""
    if git.is_midway(root) and _commit(root, "MERGE_HEAD") and (tree := _as_git_merged_it(root)):
        return Base(tree, "the merge")
    moment, newest = f"@{int(time)} +0000", ("rev-list", "-1", "--first-parent")
    merge = _text(root, *newest, "--merges", f"--since={moment}", "HEAD")
    commit = merge or _text(root, *newest, f"--before={moment}", "HEAD")
    return Base(commit, commit[:12]) if commit else find_base(root, "0", staged=False)


def changes_since(root: Path, base: Base, *, staged: bool) -> list[FileChange]:
    """Without `staged`, the files that git neither tracks nor ignores count as added."""
    target = ["--cached"] if staged else []
    output = git.run(root, "-c", "diff.autoRefreshIndex=true", "diff", *_DIFF, *_PLAIN_OUTPUT, *target, base.id, "--")
    if output is None:
        raise InputError("Git cannot tell what has changed.", "Run `git diff` to see why.")
    changes = list(_parsed(root, base, output, staged=staged))
    if not staged:
        listing = git.run(root, "ls-files", "-z", "--others", "--exclude-standard") or b""
        new = [between(name, "", text_of(root / name)) for name in map(os.fsdecode, listing.split(b"\0")) if name]
        changes = _with_untracked(root, changes, new) if new else changes
    return changes


def since_version(root: Path, path: str, blob: str) -> FileChange:
    """The change to a file on disk since git stored it as `blob`."""
    return between(path, _stored(root, blob), text_of(root / path))


def tree_with(root: Path, base: Base, on_disk: Sequence[str], blobs: Mapping[str, str]) -> str:
    """The id of the base's tree, with some of its files as they are on disk, and others as stored `blobs`."""
    from tempfile import TemporaryDirectory

    if not on_disk and not blobs:
        return base.id
    folder = _text(root, "rev-parse", "--show-prefix")
    entries = os.fsencode("".join(f"100644 {blob}\t{folder}{path}\0" for path, blob in blobs.items()))
    with TemporaryDirectory() as scratch:
        run = partial(git.run, root, index=Path(scratch, "index"))
        run("read-tree", base.id)
        known = set((run("ls-files", "-z") or b"").split(b"\0")).intersection(map(os.fsencode, on_disk))
        run("update-index", "--remove", "-z", "--stdin", stdin=b"\0".join(known))
        run("update-index", "-z", "--index-info", stdin=entries)
        return (run("write-tree", "--missing-ok") or b"").decode().strip() or base.id


def text_of(path: Path) -> str:
    """Nothing for a link, a binary file, a huge one, or one that is not there."""
    try:
        is_readable = path.is_file() and not path.is_symlink() and path.stat().st_size <= MAX_FILE_BYTES
        data = path.read_bytes() if is_readable else b""
    except OSError:
        return ""
    return "" if b"\0" in data[:8000] else data.decode("utf-8-sig", "replace")


def _with_untracked(root: Path, tracked: Sequence[FileChange], new: Sequence[FileChange]) -> list[FileChange]:
    """Git sees a plain `mv` as a deletion, so a new file that has most of the lines of a deleted one is its rename."""
    changes = {change.path: change for change in tracked}
    deleted = {one.path: one for one in tracked if not one.added and not os.path.lexists(root / one.path)}
    for change in new:
        name = os.path.basename(change.path)
        candidates = [old for path, old in deleted.items() if len(deleted) <= _MOST_COMPARED or path.endswith(name)]
        renames = (_as_renamed(old, change) for old in candidates)
        closest = min(renames, key=lambda rename: len(rename.added) + len(rename.removed), default=change)
        if closest.old_path and max(len(closest.added), len(closest.removed)) <= len(change.added) / 2:
            del changes[closest.old_path], deleted[closest.old_path]
            change = closest
        changes[change.path] = change
    return list(changes.values())


def _as_renamed(old: FileChange, new: FileChange) -> FileChange:
    def versions() -> tuple[str, str]:
        assert old.versions and new.versions
        return old.versions()[0], new.versions()[1]

    added, removed = really_changed(new.added, old.removed)
    return FileChange(new.path, added, removed, versions, old.path)


def _parsed(root: Path, base: Base, output: bytes, *, staged: bool) -> Iterator[FileChange]:
    """Git lists the files first, with names that need no unquoting, and then gives their patches in that order."""
    listing, _, patch = output.partition(b"\0\0")
    fields = iter(listing.rstrip(b"\0").split(b"\0") if listing else ())
    patches = iter((b"\n" + patch).split(b"\ndiff --git ")[1:])
    for field in fields:
        status = field.split()[-1][:1]
        if status == b"U":
            raise InputError("A merge has left conflicts in the index.", "Resolve them, then review again.")
        old_path = os.fsdecode(next(fields))
        path = os.fsdecode(next(fields)) if status in (b"R", b"C") else old_path
        if status == b"T":  # A file that became a link, or the reverse, is removed in one patch and added in the next.
            next(patches)
        own_patch = next(patches, b"")
        versions = partial(_versions, root, f"{base.id}:./{old_path}", path, staged=staged)
        if b"\nBinary files " in own_patch and text_of(root / path):  # .gitattributes can call any file binary.
            change = between(path, *versions())
            added, removed = change.added, change.removed
        else:
            added, removed = really_changed(*_lines(own_patch.decode(errors="replace")))
        yield FileChange(path, added, removed, versions, old_path if status == b"R" else None)


def _lines(patch: str) -> tuple[list[Line], list[str]]:
    added, removed, number = [], [], None
    for line in patch.split("\n"):
        if line.startswith("@@"):
            number = int(re.findall(r"\+(\d+)", line)[0])
        elif number is None:
            continue
        elif line.startswith("+"):
            added.append(Line(number, line[1:].removesuffix("\r").removeprefix("\ufeff")))
            number += 1
        elif line.startswith("-"):
            removed.append(line[1:].removeprefix("\ufeff"))
        elif line.startswith(" "):
            number += 1
    return added, removed


def _versions(root: Path, old_blob: str, path: str, *, staged: bool) -> tuple[str, str]:
    return _stored(root, old_blob), _stored(root, f":./{path}") if staged else text_of(root / path)


def _stored(root: Path, blob: str) -> str:
    return (git.run(root, "cat-file", "blob", blob) or b"").decode("utf-8-sig", "replace")


def _as_git_merged_it(root: Path) -> str:
    """The tree that a stopped merge left, with its conflict markers. Only git's default strategy keeps one."""
    return _text(root, "rev-parse", "--quiet", "--verify", "AUTO_MERGE")


def _default_branch(root: Path) -> str:
    """The remote's copy comes first, since that is what a pull request is held against."""
    name = branches.default_name(root)
    candidates = [f"origin/{name}", name] if name else []
    return next((candidate for candidate in candidates if _commit(root, candidate)), "HEAD")


def _commit(root: Path, name: str) -> str | None:
    return _text(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}") or None


def _text(root: Path, *arguments: str) -> str:
    return (git.run(root, *arguments) or b"").decode("utf-8-sig", "replace").strip()
