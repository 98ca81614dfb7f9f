"""Running a program within limits. Without bubblewrap these guard against accidents, and are no security boundary."""

import codecs
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path

from zeref.model.errors import ZerefError
from zeref.project import git

MAX_OUTPUT = 128 << 20
MAX_MEMORY = 2 << 30
MAX_FILE = 1 << 30
# Each reads its program from stdin, so that the code is in no file, process list or traceback.
INTERPRETERS = {
    "shell": (("bash", "sh"), ("-c", 'eval "$(cat)"', "program")),
    "python": ((sys.executable,), ("-u", "-X", "utf8", "-")),
    "javascript": (("node",), ("-",)),
}
_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "SYSTEMROOT", "PATHEXT")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
_SYSTEM = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
_GRACE = 1.0
_SOURCE = r"""(?mx)
    (^[ ]+File[ ]"<stdin>",[ ]line[ ]\d+.*\n) (?:[ ]{4}.*\n)+    # Python
    | (\[(?:stdin|eval\d*)\]:\d+\r?\n) .*\n [ \t^]*\r?\n          # Node.js
    | ^program:[ ]eval:[ ]line[ ]\d+:[ ]`.*'\n                   # Bash
"""


class Run:
    """Iterating runs the program, and yields stdout and stderr as they come. After that, `status` says how it ended."""

    def __init__(
        self, language: str, code: str, arguments: Sequence[str], workspace: Path, scratch: str, seconds: int
    ) -> None:
        names, options = INTERPRETERS[language]
        if not (interpreter := next(filter(None, map(shutil.which, names)), None)):
            raise ZerefError(f"Cannot run {language}: `{names[-1]}` is not on PATH.", "Use another language.")
        self._command = _confined([interpreter, *options, *arguments], workspace, scratch, seconds)
        self._environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._environment |= dict.fromkeys(("HOME", "TMPDIR", "TEMP"), scratch) | {"WORKSPACE": str(workspace)}
        self._code, self._scratch, self._seconds = code, scratch, seconds
        self.status = ""

    def __iter__(self) -> Iterator[str]:
        process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self._scratch,
            env=self._environment,
            start_new_session=True,
        )
        try:
            yield from codecs.iterdecode(self._output(process), "utf-8", "replace")
        finally:
            _end_group(process)
            process.wait()
        self.status = self.status or f"exit {process.returncode}"

    def _output(self, process: "subprocess.Popen[bytes]") -> Iterator[bytes]:
        pieces: queue.Queue[bytes] = queue.Queue(16)
        threading.Thread(target=_pump, args=(process, self._code, pieces), daemon=True).start()
        deadline, room, ended = time.monotonic() + self._seconds, MAX_OUTPUT, False
        while not ended or time.monotonic() < deadline:  # A child that left the group may hold the pipe for ever.
            if not ended and (process.poll() is not None or time.monotonic() > deadline):
                if process.returncode is None:
                    self.status = f"stopped at the time limit of {self._seconds} s"
                _end_group(process)
                deadline, ended = time.monotonic() + _GRACE, True
            with suppress(queue.Empty):
                piece, paused = pieces.get(timeout=0.02), time.monotonic()
                if not piece:
                    return
                if room > 0:
                    yield piece[:room]
                room -= len(piece)
                if room < 0 and not self.status:
                    self.status = f"stopped at the output limit of {MAX_OUTPUT:,} bytes"
                    _end_group(process)
                if ended:  # Time spent on what is already written does not count.
                    deadline += time.monotonic() - paused


def scratch_folder() -> AbstractContextManager[str]:
    return tempfile.TemporaryDirectory(prefix="zeref-", ignore_cleanup_errors=True)


def without_source(output: str) -> str:
    """An interpreter quotes the line at fault, and that is often the whole program. Its number is enough."""
    return re.sub(_SOURCE, r"\1\2", output)


@cache
def bubblewrap() -> str | None:
    """Its path, if it works here: containers and some distributions forbid the namespaces that it needs."""
    path = shutil.which("bwrap")
    works = (
        path and not subprocess.run([path, *_ISOLATION, *_SYSTEM, "true"], input=b"", capture_output=True).returncode
    )
    return path if works else None


def _confined(command: list[str], workspace: Path, scratch: str, seconds: int) -> list[str]:
    if os.name != "posix":
        return command
    limits = f"{{ ulimit -c 0; ulimit -d {MAX_MEMORY >> 10}; ulimit -f {MAX_FILE >> 9}; }} 2>/dev/null"
    if not (sandbox := bubblewrap()):
        watchdog = f"( (sleep {seconds + 2}; kill -9 0) & ) >/dev/null 2>&1"  # In case this process is killed first.
        return ["/bin/sh", "-c", f'{watchdog}; {limits}; exec "$@"', "sh", *command]
    mounts = [*_SYSTEM, *_mounts(command[0], workspace), "--bind", scratch, scratch, "--chdir", scratch]
    return [sandbox, *_ISOLATION, *mounts, "/bin/sh", "-c", f'{limits}; exec "$@"', "sh", *command]


def _mounts(interpreter: str, workspace: Path) -> Iterator[str]:
    """Hide the home, temporary and socket folders, but for the project and the installations that PATH leads to."""
    hidden = {Path(path).resolve() for path in ("/tmp", "/run", os.path.expanduser("~")) if len(path) > 1}
    # A virtual environment's interpreter is a link, and both of its ends are needed.
    tools = [*map(Path, os.get_exec_path()), Path(interpreter).parent, Path(interpreter).resolve().parent]
    needed = {workspace, Path(sys.prefix), Path(sys.base_prefix), *tools, *(path.parent for path in tools)}
    if repository := git.repository(workspace):
        needed.add(repository.common.resolve())
    for path in sorted(filter(Path.is_dir, hidden)):
        yield from ("--tmpfs", str(path))
    for path in sorted(needed - hidden | {workspace}):
        if not hidden.isdisjoint([path, *path.parents]):
            yield from ("--ro-bind-try", str(path), str(path))


def _pump(process: "subprocess.Popen[bytes]", code: str, pieces: "queue.Queue[bytes]") -> None:
    assert process.stdin and process.stdout
    with suppress(OSError), process.stdin:
        process.stdin.write(code.encode(errors="replace"))
    with suppress(queue.Full), process.stdout:  # The queue stays full only when its reader has gone.
        while piece := os.read(process.stdout.fileno(), 1 << 16):
            pieces.put(piece, timeout=60)
        process.wait()
        pieces.put(b"", timeout=60)


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], input=b"", capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
