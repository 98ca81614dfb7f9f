"""Telling a network drive, on which SQLite's write-ahead log does not work, from a local disk."""

import re
import sys
from pathlib import Path

_NETWORK_TYPES = ("nfs", "cifs", "smb", "afpfs", "webdav", "9p", "fuse.sshfs", "ceph", "fuse.glusterfs")


def is_on_network(path: Path) -> bool:
    real = path.resolve()
    if sys.platform == "win32":
        return real.drive.startswith("\\\\")  # Resolving turns a mapped drive's letter into its server's path.
    return file_system_of(real, _mounts()).startswith(_NETWORK_TYPES)


def file_system_of(path: Path, mounts: dict[str, str]) -> str:
    """The type of the nearest mount above a path."""
    return next((mounts[str(folder)] for folder in (path, *path.parents) if str(folder) in mounts), "")


def _mounts() -> dict[str, str]:
    """The type of each file system, by the folder that it is mounted on."""
    try:
        if sys.platform == "linux":
            rows = [line.split() for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines()]
            return {row[1].replace("\\040", " "): row[2] for row in rows}
        import subprocess

        listing = subprocess.run(["mount"], capture_output=True, errors="replace", check=False).stdout
        return dict(re.findall(r" on (.+) \((\w+)", listing))
    except OSError:
        return {}
