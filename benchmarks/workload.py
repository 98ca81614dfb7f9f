"""Scratch projects and made-up claims for the benchmarks: words follow Zipf's law, and a fifth are decisions."""

import itertools
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

from zeref import Memory, bootstrap
from zeref.history import files as history
from zeref.history.records import to_record
from zeref.memory.enforcing import Enforcing
from zeref.model.events import Recorded
from zeref.model.rules import Rule
from zeref.model.times import stamp
from zeref.project.locate import Place
from zeref.project.options import Options
from zeref.views.render.topics import PAGE_CLAIMS

CHECKOUT = Path(__file__).resolve().parent.parent
_ON_THIS_PYTHON = f"import sys; sys.path.append({str(CHECKOUT)!r}); from zeref.cli import main; main()"
ZEREF = [CHECKOUT / "scripts" / "zeref"] if bootstrap.is_inside() else [sys.executable, "-c", _ON_THIS_PYTHON]
"""The command line, on the Python that runs the benchmark."""
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


@contextmanager
def scratch():
    """A temporary folder, away from the settings and the memory of whoever runs the benchmark."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"XDG_CONFIG_HOME": f"{folder}/settings", "ZEREF_DIR": "", "GIT_CONFIG_GLOBAL": os.devnull}
        settings["PYTHONDONTWRITEBYTECODE"] = ""  # An installed Zeref is compiled once, not on each run.
        for role in ("AUTHOR", "COMMITTER"):
            settings |= {f"GIT_{role}_NAME": "Tester", f"GIT_{role}_EMAIL": "tester@example.com"}
        with mock.patch.dict(os.environ, settings):
            yield Path(folder)


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Work")


def new_project(root):
    root.mkdir(parents=True)
    git(root, "init", "-q", "-b", "main")
    return Memory.init(root)


class Scribe:
    """Puts history files in place, one claim to a file, as single writes on another clone and a pull would."""

    def __init__(self, memory):
        self.memory, self.clock, self.parents = memory, 0, []
        self._seated, self._chance = Counter(), random.Random(1)

    def write(self, text, kind, topic):
        self.clock += 1
        claim = Recorded(
            claim=self._chance.randbytes(6).hex(),
            kind=kind,
            text=text,
            grade="claimed",
            privacy="private",
            by="Tester",
            branch="main",
            topic=topic,
            names=[],
            page=self._seated[topic] // PAGE_CLAIMS + 1,
            at=stamp(datetime(2025, 1, 1) + timedelta(minutes=self.clock)),
        )
        self._seated[topic] += 1
        data = history.encode(
            history.Header(self.clock, self._chance.randbytes(6).hex(), self.parents), [to_record(claim)]
        )
        self.parents = [history.digest(data)]
        path = history.path_of(self.memory.path / "audit", self.parents[0])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return claim.claim


class Workload:
    def __init__(self, topics=200):
        self.chance = random.Random(7)
        self.words = ["".join(self.chance.choices(SYLLABLES, k=3)) for _ in range(20_000)]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self._topics = self.words[:topics]

    def sentence(self, length=14):
        return " ".join(self.chance.choices(self.words, cum_weights=self._weights, k=length)).capitalize()

    def fill(self, scribe, claims):
        for number in range(claims):
            scribe.write(self.sentence(), "note" if number % 5 else "decision", self.chance.choice(self._topics))
        return scribe

    def add_code(self, memory, modules=40):
        """Give every part of Zeref work: commits to learn from, and claims that cite, name, scope and enforce code."""
        root = memory.path.parent
        functions = {f"src/package{n % 8}/module{n}.py": f"{self.words[-n - 1]}_total" for n in range(modules)}
        for name, function in functions.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(f"def {function}():\n    return 1\n")
            git(root, "add", name)
            git(root, "commit", "-q", "-m", self.sentence(6), "-m", f"{self.sentence()} because {self.sentence()}.")
        for number, (name, function) in enumerate(functions.items()):
            memory.remember(f"{self.sentence()} in `{function}`", kind="fact", evidence=[f"{name}:1-2"])
            scoped = memory.remember(self.sentence(), kind="constraint", applies_to=[f"src/package{number % 8}/**"])
            if number % 4 == 0:
                rule = Rule(forbid=(rf"\b{function}_old\(",), forbid_command=(f"^{function} ",))
                Enforcing(Options(Place(memory.path))).enforce(scoped.id, rule, by="Tester")
        subprocess.run([*ZEREF, "learn"], cwd=root, check=True, capture_output=True)
