"""The release gate. It runs the tests and the axes now, and never reads a stored verdict.

It then builds the wheel and the sdist, installs each of them and this repository's git URL outside the checkout, and
does the main job with each. Needs a package index and a POSIX system.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks import axes
from benchmarks.workload import CHECKOUT, git, scratch

PASSING_GRADE = 90


def regrade(path, repository=CHECKOUT):
    """The score of an independent re-grade of the trust axis, or None if it does not count, and why."""
    try:
        grade = json.loads(path.read_bytes())
        commit, grader, score, _ = (grade[key] for key in ("commit", "grader", "score", "notes"))
        if not (grader.strip() and type(score) in (int, float) and 0 <= score <= 100):
            raise ValueError
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None, "it is not a JSON object with commit, grader, score (0 to 100) and notes"
    if commit != git(repository, "rev-parse", "HEAD").strip():
        return None, "it does not name the commit at HEAD in full"
    if git(repository, "status", "--porcelain", "--untracked-files=no"):
        return None, "the files that were measured differ from HEAD"
    return score, f"by {grader}"


def trust_holds(measures, regraded):
    """A re-grade can fail the axis. It cannot pass what the measurements have failed."""
    draft = 100 * sum(measure.holds for measure in measures) / len(measures)
    score, why = regrade(regraded) if regraded else (None, "none was given")
    print(f"trust: measured draft {draft:.0f};", f"no re-grade counts: {why}" if score is None else f"{score:g} {why}")
    return draft == 100 and (score is None or score >= PASSING_GRADE)


def run(*command, cwd=None, expect=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run([*map(str, command)], cwd=cwd, env=environment, capture_output=True, text=True, input="")
    if done.returncode != expect:
        raise RuntimeError(f"{' '.join(map(str, command))}: exit {done.returncode}\n{done.stdout[-3000:]}{done.stderr}")
    return done.stdout


def environment_with(python, folder, *requirements):
    run(python, "-m", "venv", folder)
    run(folder / "bin" / "pip", "install", "-q", *requirements)
    return folder / "bin"


def main_job(zeref, root):
    root.mkdir()
    git(root, "init", "-q")
    run(zeref, "init", cwd=root)
    run(zeref, "remember", "Orders are stored in PostgreSQL", cwd=root)
    run(zeref, "remember", "Orders are stored in MySQL", cwd=root, expect=4)
    queue = root / "memory" / "CONFLICTS.md"
    queue.write_text(queue.read_text().replace("[ ] keep incoming", "[x] keep incoming"))
    brief = run(zeref, "handoff", "codex", "--include-private", cwd=root)
    if "MySQL" not in brief or "PostgreSQL" in brief:
        raise RuntimeError(f"The ruling did not reach the handoff:\n{brief}")
    for command in ("read contract", "connect claude", "report", "check"):  # Each needs files that are not Python.
        run(zeref, *command.split(), cwd=root)


def installs(python, folder, built):
    sources = {path.name: path for path in sorted(built.iterdir())} | {"the git URL": f"git+{CHECKOUT.as_uri()}"}
    for number, (name, source) in enumerate(sources.items()):
        main_job(environment_with(python, folder / f"env{number}", source) / "zeref", folder / f"project{number}")
        print(f"  ok   the main job, installed from {name}", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="scripts/release-gate", description=__doc__)
    parser.add_argument("--regrade", type=Path, metavar="FILE", help="an independent re-grade of the trust axis")
    parser.add_argument("--python", action="append", help="a Python to test and install on; give it once for each")
    options = parser.parse_args()

    results = axes.run()
    passed = trust_holds(results["trust"], options.regrade)
    passed &= all(measure.holds for measures in results.values() for measure in measures)
    with scratch() as folder:
        try:
            builder = environment_with(sys.executable, folder / "builder", "build")
            run(builder / "python", "-m", "build", "--outdir", folder / "built", CHECKOUT)
            for number, python in enumerate(options.python or [sys.executable]):
                print(run(python, "--version").strip(), flush=True)
                tools = environment_with(python, folder / f"tests{number}", f"{CHECKOUT}[dev,mcp]")
                print(
                    "  ok  ", run(tools / "python", "-m", "pytest", "-q", "-n", "auto", cwd=CHECKOUT).splitlines()[-1]
                )
                installs(python, folder / f"installs{number}", folder / "built")
        except (RuntimeError, OSError) as error:
            print(f"  FAIL {error}")
            passed = False
    print("The release gate", "passed." if passed else "FAILED.")
    return not passed


if __name__ == "__main__":
    sys.exit(main())
