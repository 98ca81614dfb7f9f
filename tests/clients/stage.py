"""A project with a memory and a scratch home, in which a real client talks to the scripted model."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from mock_model import MockModel, Reply, offers_tools

CHECKOUT = Path(__file__).resolve().parents[2]
ZEREF = CHECKOUT / "scripts" / "zeref"
HOT = "Invoices are numbered by the Quillon service"
COLD = "The staging cluster is called Marmoset"


class CommandError(Exception):
    """A command exited with an error. The message holds the end of its output."""


class Stage:
    """The project lies under a folder with a space in its name."""

    def __init__(self, scratch, installed):
        self.scratch, self.installed = Path(tempfile.mkdtemp(dir=scratch)), installed
        self.home, self.project = self.scratch / "home", self.scratch / "My Projects" / "shop"
        self.home.mkdir()
        folders = [Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
        self.env = {"HOME": str(self.home), "PATH": os.pathsep.join(map(str, folders))}
        self.write("src/auth.py", "one\n")
        self.call("git", "init", "-q")
        self.zeref("init")
        self.zeref("remember", HOT)
        self.zeref("remember", COLD, "--kind", "note")

    def write(self, name, content):
        """`name` is relative to the project, or absolute. Anything but text is written as JSON."""
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def read(self, name):
        return (self.project / name).read_text()

    def program(self, name):
        return self.installed / "node_modules" / ".bin" / name

    def call(self, *command, cwd=".", **env):
        done = subprocess.run(
            command, cwd=self.project / cwd, env=self.env | env, input="", capture_output=True, text=True, timeout=240
        )
        if done.returncode:
            raise CommandError(f"{command} exited {done.returncode}:\n{done.stdout[-1500:]}{done.stderr[-1500:]}")
        return done.stdout

    def zeref(self, *arguments):
        return self.call(ZEREF, *arguments)

    def talk(self, client, prompt, script, *options, **settings):
        """Run one client once. Returns the text of each request that the model got with tools on offer."""
        log = Path(tempfile.mkdtemp(dir=self.scratch), "requests.jsonl")
        log.touch()
        with MockModel([*script, Reply(text="done")], log) as mock:
            self.printed = client.start(self, mock.url, prompt, *options, **settings)
        bodies = [json.loads(line)["body"] for line in log.read_text().splitlines()]
        return [json.dumps(body) for body in bodies if offers_tools(body)]
