"""Which branch is the repository's default one."""

from pathlib import Path

from zeref.project import git

_USUAL_NAMES = ("main", "master", "trunk")


def is_on_default(start: Path) -> bool:
    """A project outside git has one line of work, which counts as the default."""
    if git.repository(start) is None:
        return True
    current = git.branch(start)
    return current is not None and current == default_name(start)


def default_name(start: Path) -> str | None:
    """The branch that a remote's HEAD names; failing that, one with a usual name, or else the only one."""
    listing = git.run(start, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes") or b""
    names, remote_heads = set(), {}
    for line in listing.decode(errors="replace").splitlines():
        ref, _, target = line.partition(" ")
        if target:
            remote_heads[ref] = _branch_in(target)
        else:
            names.add(_branch_in(ref))
    if remote_heads:
        return remote_heads.get("refs/remotes/origin/HEAD") or remote_heads[min(remote_heads)]
    if not names:
        return git.branch(start)  # Nothing is committed yet.
    usual = [name for name in _USUAL_NAMES if name in names]
    if usual:
        return usual[0]
    return names.pop() if len(names) == 1 else None


def has_remote(start: Path) -> bool:
    return bool(git.run(start, "remote"))


def _branch_in(ref: str) -> str:
    if ref.startswith("refs/remotes/"):
        return ref.removeprefix("refs/remotes/").partition("/")[2]
    return ref.removeprefix("refs/heads/")
