"""scripts/zeref and its environment, on a copy whose libraries are tiny local wheels and whose command line reports."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import venv
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the launcher is a shell script")

REPOSITORY = Path(__file__).parent.parent
REPORTER = """
import json, os, sys
from importlib.util import find_spec

def main():
    if sys.argv[1:2] == ["hook"]:
        print("hot")
    import toy_core
    if sys.argv[1:] == ["extra"]:
        from zeref import bootstrap
        bootstrap.install("more")
    toys = [name for name in ("toy_late", "toy_more") if find_spec(name)]
    report = dict(args=sys.argv[1:], cwd=os.getcwd(), called=os.environ["ZEREF_COMMAND"], stdin=sys.stdin.read())
    print(json.dumps(report | {"toys": toys}))
"""


class Clone:
    def __init__(self, folder):
        self.host = folder / "My Projects"
        self.root = self.host / ".zeref"
        self.launcher = self.root / "scripts/zeref"
        for name in ("scripts/zeref", "zeref/__main__.py", "zeref/bootstrap.py"):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, self.root / name)
        (self.root / "zeref/__init__.py").touch()
        (self.root / "zeref/cli.py").write_text(REPORTER)
        self.depend_on("toy-core>=1")
        for name in ("toy_core", "toy_late", "toy_more"):
            with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
                wheel.writestr(f"{name}.py", "")
                wheel.writestr(f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
                wheel.writestr(f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
                wheel.writestr(f"{name}-1.dist-info/RECORD", "")
        self.env = {
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_NO_CACHE_DIR": "1",
            "PIP_FIND_LINKS": folder.as_uri(),
        }

    def depend_on(self, *requirements, comment=""):
        project = f"[project]\ndependencies = {json.dumps(requirements)}\noptional-dependencies.more = ['toy-more']\n"
        (self.root / "pyproject.toml").write_text(f"{project}# {comment}\n")

    def make_ready(self):
        """The outcome of a first run, without its cost."""
        venv.create(self.root / ".venv", symlinks=True)
        (libraries,) = self.root.glob(".venv/lib/*/site-packages")
        (libraries / "toy_core.py").touch()
        (libraries / "zeref-requirements").write_text("toy-core>=1")
        shutil.copy(self.root / "pyproject.toml", libraries / "zeref-ready")

    def start(self, *command, cwd=None, **env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            command, cwd=cwd or self.host, env=self.env | env, text=True, start_new_session=True, **pipes
        )

    def run(self, *command, **options):
        return finish(self.start(*command, **options))


def finish(process):
    out, err = process.communicate("request", timeout=300)
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_the_environment_survives_a_kill_a_race_and_changed_dependencies(clone):
    first = clone.start(clone.launcher)
    while not (clone.root / ".venv/bin/python").exists() and first.poll() is None:
        time.sleep(0.01)
    os.killpg(first.pid, signal.SIGKILL)
    finish(first)

    racers = [finish(process) for process in [clone.start(clone.launcher, "mcp") for _ in range(3)]]
    assert [json.loads(racer.stdout)["stdin"] for racer in racers] == ["request"] * 3
    assert "".join(racer.stderr for racer in racers).count("Installing") == 1
    assert json.loads(clone.run(clone.launcher, "extra").stdout)["toys"] == ["toy_more"]

    clone.depend_on("toy-core>=1", "toy-absent")
    failed = clone.run(clone.launcher)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "toy-absent" in failed.stderr and "Traceback" not in failed.stderr

    clone.depend_on("toy-core>=1", "toy-late")
    assert json.loads(clone.run(clone.launcher).stdout)["toys"] == ["toy_late", "toy_more"]
    assert clone.run(clone.launcher).stderr == ""


def test_only_a_change_of_dependencies_reinstalls(clone):
    clone.make_ready()
    clone.depend_on("toy-core>=1", comment="edited")

    done = clone.run(clone.launcher)

    assert (done.returncode, done.stderr) == (0, "")


def test_a_ready_launcher_needs_no_other_program_and_none_of_the_hosts_modules(clone):
    clone.make_ready()
    for name in ("json.py", "toy_core.py", "zeref/__init__.py"):
        (clone.host / name).parent.mkdir(exist_ok=True)
        (clone.host / name).write_text("raise SystemExit('the host was imported')")

    done = clone.run(".zeref/scripts/zeref", "a b", "", "-c", PATH="/nowhere", PYTHONPATH=str(clone.host))

    report = json.loads(done.stdout)
    assert (report["args"], report["cwd"], report["called"]) == (["a b", "", "-c"], str(clone.host), done.args[0])
    assert list(clone.root.glob("zeref/__pycache__/cli.*"))


def test_hints_can_name_the_command_as_it_was_called(clone, tmp_path):
    clone.make_ready()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/zeref").symlink_to(os.path.relpath(clone.launcher, tmp_path / "bin"))

    linked = clone.run("/bin/sh", "-c", "zeref", PATH=f"{tmp_path}/bin:{os.defpath}")

    assert json.loads(linked.stdout)["called"] == "zeref"
    assert json.loads(clone.run(clone.launcher).stdout)["called"] == f'"{clone.launcher}"'


def test_a_hook_neither_installs_nor_fails(clone):
    bare = clone.run(clone.launcher, "hook", "claude")
    no_python = clone.run(clone.launcher, "hook", "claude", PATH="/nowhere")

    assert (bare.returncode, bare.stdout) == (0, "hot\n")
    assert (no_python.returncode, no_python.stdout) == (0, "")
    assert not (clone.root / ".venv").exists()


def test_a_machine_without_python_is_told_so(clone):
    done = clone.run(clone.launcher, "status", PATH="/nowhere")

    assert done.returncode == 1 and "Python 3.11" in done.stderr


def test_the_module_hands_over_when_libraries_are_missing(clone):
    clone.make_ready()

    report = json.loads(clone.run(sys.executable, "-m", "zeref", "status", cwd=clone.root).stdout)

    assert (report["args"], report["cwd"]) == (["status"], str(clone.root))


def test_pip_gives_a_command_that_carries_the_contract(tmp_path):
    pytest.importorskip("hatchling")
    pytest.importorskip("pip")
    options = [
        "--quiet",
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
        "--no-compile",
        "--target",
        tmp_path / "lib",
    ]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, REPOSITORY], check=True, capture_output=True)
    (tmp_path / "host").mkdir()

    def zeref(*arguments):
        command, env = [tmp_path / "lib/bin/zeref", *arguments], os.environ | {"PYTHONPATH": str(tmp_path / "lib")}
        return subprocess.run(command, cwd=tmp_path / "host", env=env, check=True, capture_output=True).stdout

    zeref("init")

    assert "zeref read contract" in (tmp_path / "host/AGENTS.md").read_text()
    assert zeref("read", "contract").strip() == (REPOSITORY / "AGENTS.md").read_bytes().strip()
    assert (tmp_path / "lib/zeref/py.typed").exists()
