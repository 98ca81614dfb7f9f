"""The clone's own environment, `.venv/`, on Linux and macOS. This runs before any library is installed.

Every command passes through here, so only `os` and `sys` are imported until there is something to install.
`python -m zeref.bootstrap EXTRA...` (or `all`) adds extras.
"""

import os
import sys

CLONE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
PROJECT = os.path.join(CLONE, "pyproject.toml")
VENV = os.path.join(CLONE, ".venv")
PYTHON = os.path.join(VENV, "bin", "python")
_VERSION = f"python{sys.version_info[0]}.{sys.version_info[1]}{'t' if 't' in getattr(sys, 'abiflags', '') else ''}"
LIBRARIES = os.path.join(VENV, "lib", _VERSION, "site-packages")
READY = os.path.join(LIBRARIES, "zeref-ready")
"""A copy of the pyproject.toml that the libraries satisfy. Content, unlike a timestamp, survives any checkout."""
INSTALLED = os.path.join(LIBRARIES, "zeref-requirements")
EXTRAS = os.path.join(VENV, "zeref-extras")
UNFINISHED = os.path.join(VENV, "zeref-unfinished")
"""Present while files change. If an install finds it, the last one was cut short, and nothing there is trusted."""


class InstallError(Exception):
    """The message holds the cause and the remedy."""


def is_inside() -> bool:
    """Whether this process runs on the clone's environment."""
    return os.path.realpath(os.path.dirname(sys.executable)) == os.path.realpath(os.path.dirname(PYTHON))


def is_ready() -> bool:
    return _read(READY) == _read(PROJECT)


def add_libraries() -> None:
    if LIBRARIES not in sys.path:
        sys.path.append(LIBRARIES)


def has_libraries() -> bool:
    """Whether this interpreter has the dependencies. Folder names say so far sooner than importlib.metadata."""
    if not os.path.exists(os.path.join(CLONE, "scripts", "zeref")):
        return True  # Installed by pip, which saw to them.
    if sys.version_info < (3, 11):  # noqa: UP036
        return False
    import re

    def parsed(text: str) -> tuple[str, list[int]]:
        name, version = re.findall(r"^([\w.-]*?)(?:(?:-|>=)(\d[\d.]*)|[^\w.-]|$)", text)[0]
        return re.sub("[-.]", "_", name.lower()), [int(part) for part in version.split(".") if part]

    folders = [folder for folder in reversed(sys.path) if os.path.isdir(folder) and os.access(folder, os.R_OK)]
    found = dict(parsed(name) for folder in folders for name in os.listdir(folder) if name.endswith(".dist-info"))
    wanted = [parsed(requirement) for requirement in _requirements([]) if ";" not in requirement]
    return all(name in found and found[name] >= least for name, least in wanted)


def install(*extras: str) -> None:
    """Bring the environment up to date, with `extras` beside those that it has. Says so once, on stderr."""
    import fcntl

    if sys.version_info < (3, 11):  # noqa: UP036
        raise InstallError(f"{VENV} was made with a Python older than 3.11. Delete it, then run this again.")
    try:
        with open(f"{VENV}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            project = _read(PROJECT)
            kept = sorted({*_read(EXTRAS).split(), *extras})
            wanted = _requirements(kept)
            if os.path.exists(UNFINISHED) or not os.path.exists(PYTHON) or _read(INSTALLED).splitlines() != wanted:
                what = f"libraries for {' and '.join(extras)}" if extras else "libraries"
                print(f"Installing Zeref's {what} in {VENV}. This happens once.", file=sys.stderr)
                _fill(wanted, lock.fileno())
            _write(EXTRAS, " ".join(kept))
            _write(READY, project)
    except OSError as error:
        raise InstallError(
            f"Cannot make {VENV}: {error.strerror}. Make the clone writable, or run: pipx install '{CLONE}'"
        ) from None


def _fill(requirements: list[str], lock: int) -> None:
    import shutil
    import subprocess
    import venv

    def run(*command: str) -> subprocess.CompletedProcess[str]:
        # The child holds the lock too, in case it outlives us. Our own stdin and stdout may carry a protocol.
        return subprocess.run(
            command,
            cwd=VENV,
            env=os.environ | {"PIP_USER": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
            input="",
            capture_output=True,
            errors="replace",
            pass_fds=[lock],
        )

    sound = os.path.exists(PYTHON) and os.path.isdir(LIBRARIES) and not os.path.exists(UNFINISHED)
    base = getattr(sys, "_base_executable", sys.executable)
    os.makedirs(VENV, exist_ok=True)
    _write(UNFINISHED, "")
    if sound:
        _write(READY, "")
    else:
        # A working interpreter stays, since another process may be about to start it.
        for folder in ("lib",) if os.path.exists(PYTHON) else ("lib", "bin"):
            shutil.rmtree(os.path.join(VENV, folder), ignore_errors=True)
        venv.create(VENV, symlinks=True)

    if os.path.isdir(os.path.join(LIBRARIES, "pip")) or run(PYTHON, "-I", "-m", "ensurepip").returncode == 0:
        done = run(PYTHON, "-I", "-m", "pip", "install", *requirements)
    elif run(base, "-E", "-m", "pip", "--python", PYTHON, "--version").returncode == 0:  # Debian splits ensurepip off.
        done = run(base, "-E", "-m", "pip", "--python", PYTHON, "install", *requirements)
    elif uv := shutil.which("uv"):
        done = run(uv, "pip", "install", "--python", PYTHON, *requirements)
    else:
        raise InstallError("This Python has neither ensurepip nor pip. Install one: apt install python3-venv")

    if done.returncode == 0:
        _write(INSTALLED, "\n".join(requirements))
    if done.returncode >= 0:  # Not killed: an installer that gives up leaves what was there.
        os.remove(UNFINISHED)
    if done.returncode != 0:
        said = "\n".join(done.stderr.strip().splitlines()[-4:])
        raise InstallError(f"{said}\nCould not install the libraries. Check the network and pip's index, then retry.")


def _requirements(extras: list[str]) -> list[str]:
    import tomllib

    try:
        project = tomllib.loads(_read(PROJECT))["project"]
    except (tomllib.TOMLDecodeError, KeyError):
        sys.exit(f"Cannot read {PROJECT}. Restore it from git.")
    optional = project.get("optional-dependencies", {})
    chosen = [optional[name] for name in optional if name in extras or "all" in extras]
    return sorted({requirement for group in (project["dependencies"], *chosen) for requirement in group})


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def _write(path: str, text: str) -> None:
    with open(f"{path}.new", "wb") as file:
        file.write(text.encode())
    os.replace(f"{path}.new", path)


if __name__ == "__main__":
    try:
        install(*sys.argv[1:])
    except InstallError as failure:
        sys.exit(str(failure))
