"""`python -m zeref` and `scripts/zeref`: find an interpreter that has the libraries, then run the command line."""

import os
import sys

from zeref import bootstrap


def main() -> None:
    if bootstrap.is_inside() and bootstrap.is_ready():
        bootstrap.add_libraries()
    elif sys.flags.no_site or not bootstrap.has_libraries():
        if sys.argv[1:2] == ["hook"]:
            _hook_without_environment()
        _hand_over()
    _run()


def _run() -> None:
    from zeref.cli import main

    main()


def _hook_without_environment() -> None:
    """A harness is waiting, so do what can be done with what is here: never install, and never fail."""
    if bootstrap.is_inside():
        bootstrap.add_libraries()
    try:
        _run()
    except Exception:
        print("Zeref is not installed yet. Run `scripts/zeref --version` in its clone once.", file=sys.stderr)
    finally:
        sys.exit(0)


def _hand_over() -> None:
    try:
        if sys.flags.no_site:  # The launcher has chosen this Python.
            bootstrap.install()
        elif os.name != "posix":
            raise bootstrap.InstallError(f'Zeref\'s libraries are missing. Run: pip install "{bootstrap.CLONE}"')
    except bootstrap.InstallError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    if sys.flags.no_site:
        os.execv(bootstrap.PYTHON, [bootstrap.PYTHON, *sys.orig_argv[1:]])
    os.execv("/bin/sh", ["sh", os.path.join(bootstrap.CLONE, "scripts", "zeref"), *sys.argv[1:]])


if __name__ == "__main__":
    os.environ.setdefault("ZEREF_COMMAND", f"{os.path.basename(sys.executable)} -m zeref")
    main()
