"""Whether some program still has a file open for writing. Each operating system is asked in its own way."""

import os
import sys
from pathlib import Path


def is_being_written(path: Path) -> bool:
    """False also where the system cannot tell, as on some network drives."""
    if sys.platform == "linux":
        return _refuses_read_lease(path)
    if sys.platform == "win32":
        return _refuses_rename(path)
    return _is_listed_by_lsof(path)


def _refuses_read_lease(path: Path) -> bool:
    import fcntl
    import signal

    assert sys.platform == "linux"
    try:
        with path.open("rb") as file:
            # A writer that opens the file during the lease raises a signal here. The default one would end us.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _refuses_rename(path: Path) -> bool:
    try:
        os.rename(path, path)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _is_listed_by_lsof(path: Path) -> bool:
    import subprocess

    try:
        listing = subprocess.run(["lsof", "-F", "a", "--", path], capture_output=True, timeout=5, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return not {b"aw", b"au"}.isdisjoint(listing.stdout.split())
