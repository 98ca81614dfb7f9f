"""A scratch project, driven through real git, the real command line and the Python API."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from zeref import Memory

CHECKOUT = Path(__file__).resolve().parent.parent
COMMAND = [
    sys.executable,
    "-c",
    f"import sys; sys.path.insert(0, {str(CHECKOUT)!r}); from zeref.cli import main; main()",
]


def fake_token():
    return "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.folder = self.root / "memory"
        self.notices = []

    @classmethod
    def create(cls, root, **settings):
        root.mkdir(parents=True)
        project = cls(root)
        project.git("init", "-q", "-b", "main")
        project.write("README.md", "# A project\n")
        Memory.init(root, **settings)
        project.commit()
        return project

    @property
    def memory(self):
        return Memory.open(self.root, notify=self.notices.append)

    @property
    def with_local(self):
        return Memory.open(self.root, include_local=True, notify=self.notices.append)

    def clone(self, name, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), str(self.root.parent / name))
        return Project(self.root.parent / name)

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")
        return self.git("rev-parse", "HEAD").strip()

    def pull(self, other, how="--no-rebase"):
        self.commit()
        other.commit()
        self.git("pull", "-q", how, "--no-edit", str(other.root), "main")

    def run(self, *arguments, stdin="", ok=(0,), env=None):
        """Run the command line. Its output is in `.stdout` and `.stderr`."""
        data = stdin.encode() if isinstance(stdin, str) else stdin
        environment = os.environ | (env or {})
        done = subprocess.run([*COMMAND, *arguments], cwd=self.root, input=data, capture_output=True, env=environment)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr and done.returncode in ok, f"exit {done.returncode}: {done.stderr}"
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def store(self, text, **fields):
        result = self.memory.remember(text, **fields)
        assert result.outcome == "stored", result
        return result.id

    def texts(self, **filters):
        return sorted(claim.text for claim in self.memory.list(**filters))

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def page(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        assert old in self.page(name)
        self.write(f"memory/{name}", self.page(name).replace(old, new, 1))

    def tick(self, keep):
        self.edit("CONFLICTS.md", f"[ ] keep {keep}", f"[x] keep {keep}")

    def views(self):
        pages = [*self.folder.glob("*.md"), *self.folder.glob("views/*.md"), *self.folder.glob("archive/*.md")]
        return {page.relative_to(self.folder).as_posix(): page.read_bytes() for page in pages}

    def history(self):
        return set(self.folder.glob("audit/*/*.jsonl"))

    def tracked(self):
        """Everything that `git add -A` would commit."""
        names = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        return _contents(self.root / name for name in names)

    def on_disk(self):
        return _contents(self.root.rglob("*"))


def _contents(paths):
    return "\n".join(path.read_bytes().decode(errors="replace") for path in paths if path.is_file())


class Terminal:
    """The command line on a real pseudo-terminal, as a person meets it."""

    def __init__(self, project, *arguments):
        import pty

        self._descriptor, far_end = pty.openpty()
        self._process = subprocess.Popen(
            [*COMMAND, *arguments],
            cwd=project.root,
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            env=os.environ | {"NO_COLOR": "1"},
        )
        os.close(far_end)
        self._unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()
        os.close(self._descriptor)

    def until(self, *words):
        """What has been printed since the last call, up to the first of some words."""
        import select

        pattern = b"|".join(re.escape(word.encode()) for word in words)
        while not (found := re.search(pattern, self._unread)):
            assert select.select([self._descriptor], [], [], 60)[0], self._unread.decode()
            try:
                self._unread += os.read(self._descriptor, 4096)
            except OSError:
                raise AssertionError(f"It ended without {words}: {self._unread.decode()}") from None
        shown, self._unread = self._unread[: found.end()], self._unread[found.end() :]
        return shown.decode()

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def press(self, key):
        """Wait until single keys are read: a terminal discards what was typed before that."""
        import termios

        deadline = time.monotonic() + 60
        while termios.tcgetattr(self._descriptor)[3] & termios.ICANON and time.monotonic() < deadline:
            time.sleep(0.002)
        self.type(key)

    def wait(self):
        return self._process.wait(60)

    def kill(self):
        self._process.kill()
        self._process.wait()


def fork(work):
    """Run `work` in a process of its own, whose exit code is what it returns."""
    if pid := os.fork():
        return pid
    try:
        os._exit(work() or 0)
    finally:
        os._exit(99)


def wait(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
