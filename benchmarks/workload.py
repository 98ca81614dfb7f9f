"""Made-up claims for the benchmarks of speed and size: words follow Zipf's law, and a fifth are decisions."""

import itertools
import os
import random
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(CHECKOUT))

from zeref import Memory  # noqa: E402
from zeref.model.events import event  # noqa: E402
from zeref.store import history  # noqa: E402
from zeref.views.topics import PAGE_CLAIMS  # noqa: E402

LAUNCHER = CHECKOUT / "scripts" / "zeref"
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Workload:
    def __init__(self, seed=7):
        self.chance = random.Random(seed)
        self.words = ["".join(self.chance.choices(SYLLABLES, k=3)) for _ in range(20_000)]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def sentence(self, length):
        return " ".join(self.chance.choices(self.words, cum_weights=self._weights, k=length)).capitalize()

    def project(self, root, claims, topics=200):
        """A git repository whose history has one file per claim, as that many single writes would leave it."""
        root.mkdir(parents=True)
        subprocess.run(["git", "init", "-q", "-b", "main", str(root)], check=True)
        memory, parents, seated = Memory.init(root), [], {}
        for clock in range(1, claims + 1):
            topic = self.chance.choice(self.words[:topics])
            seated[topic] = seated.get(topic, -1) + 1
            parents = [self.write(memory, clock, parents, topic, seated[topic] // PAGE_CLAIMS + 1)]
        return memory

    def write(self, memory, clock, parents, topic, page):
        """Put one history file in place, as a pull would. Returns its hash."""
        claim = event(
            "claim",
            claim=self.chance.randbytes(6).hex(),
            kind="note" if clock % 5 else "decision",
            text=self.sentence(14),
            grade="claimed",
            privacy="private",
            by="Tester",
            branch="main",
            topic=topic,
            page=page,
            at=f"2026-01-{1 + clock // 86400:02}T{clock // 3600 % 24:02}:{clock // 60 % 60:02}:{clock % 60:02}Z",
        )
        data = history.encode(history.Header(clock, self.chance.randbytes(6).hex(), parents), [claim])
        path = history.path_of(memory.path / "audit", name := history.digest(data))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return name


def own_settings(folder):
    """Keep a benchmark away from the settings and the memory of whoever runs it."""
    os.environ.pop("ZEREF_DIR", None)
    os.environ["XDG_CONFIG_HOME"] = str(folder / "settings")
