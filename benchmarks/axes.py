"""The release gates. Each axis runs the product and measures what it does. They rank nothing against other tools.

A bound is what a user needs, and does not follow the measurement. docs/figures.md gives the reason for each.
"""

import json
import random
import subprocess
import time
from typing import NamedTuple

from benchmarks import guards, privacy, retrieval, speed
from benchmarks.workload import ZEREF, Scribe, Workload, commit, git, new_project, scratch
from zeref import Memory, ZerefError
from zeref.model.budgets import tokens
from zeref.routing import route


class Measure(NamedTuple):
    name: str
    value: float
    least: float = float("-inf")
    most: float = float("inf")

    @property
    def holds(self):
        return self.least <= self.value <= self.most

    def __str__(self):
        bound = f"at least {self.least:g}" if self.most == float("inf") else f"at most {self.most:g}"
        return f"{'ok  ' if self.holds else 'FAIL'} {self.name:58}{self.value:8.2f}  ({bound})"


def share(name, outcomes):
    return Measure(f"{name}, %", 100 * sum(outcomes) / len(outcomes), least=100)


def zeref(root, *arguments, stdin=""):
    return subprocess.run([*ZEREF, *arguments], cwd=root, input=stdin, capture_output=True, encoding="utf-8").stdout


def session_start(root, harness, event="SessionStart"):
    return zeref(
        root, "hook", harness, stdin=json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(root)})
    )


def portability():
    """What one way in wrote on one clone, every way out reads on another."""
    with scratch() as folder:
        here, there = folder / "here", folder / "there"
        memory = new_project(here)
        commit(here)
        git(folder, "clone", "-q", "-c", "core.autocrlf=true", "here", "there")
        texts = [
            "Invoices are numbered per year",
            "Search runs on Meilisearch",
            "Icons are drawn as SVG",
            "Tabs are banned",
        ]
        memory.remember(texts[0])
        zeref(here, "remember", "--stdin-json", stdin=json.dumps({"text": texts[1]}))
        (memory.path / "sync" / "inbound" / "note.md").write_text(texts[2])
        zeref(here, "sync")
        other = Memory.open(there)
        other.remember(texts[3])
        for root, source in ((there, here), (here, there)):
            commit(source)
            commit(root)
            git(root, "pull", "-q", "--no-rebase", "--no-edit", str(source), "main")
            Memory.open(root).status()
        reads = [other.handoff(target, include_private=True).markdown for target in ("codex", "claude", "cursor")]
        reads += [session_start(there, harness) for harness in ("claude", "codex", "gemini")]
        reads += [(other.path / "hot.md").read_text("utf-8"), "".join(other.recall(text).markdown for text in texts)]
        pages = [page.relative_to(memory.path) for page in memory.path.rglob("*.md")]
        same = [(memory.path / page).read_bytes() == (other.path / page).read_bytes() for page in pages]
        return [
            share(
                "claims that each reader finds on the other clone", [text in read for text in texts for read in reads]
            ),
            share("pages that are the same on both clones", same),
        ]


def adaptivity():
    """A harness, a provider and a lexicon that Zeref has never heard of, each from data alone."""
    with scratch() as folder:
        memory = new_project(root := folder / "project")
        harness = {"detect": [], "hooks": {"events": {"Wake": "start"}, "tools": {}}}
        harness["hooks"] |= {"heard": ["start"], "context": {"told": "{text}"}}
        for name, data in (("adapters", harness), ("providers", {"models": {"fast": "newcomer-1"}})):
            (memory.path / name).mkdir()
            (memory.path / name / "newcomer.json").write_text(json.dumps(data))
        memory.remember("The gate is vorpal at night")
        before = memory.remember("The gate is mimsy at night", dry_run=True).outcome
        with (memory.path / "config.yaml").open("a") as config:
            config.write("lexicon: {opposites: [[vorpal, mimsy]], synonyms: [[gate, wabe]]}\n")
        after = memory.remember("The gate is mimsy at night", dry_run=True).outcome
        recalled = memory.recall("wabe").items
        try:
            model = route("low", provider="newcomer", memory=root).model
        except ZerefError:
            model = None
        told = json.loads(session_start(root, "newcomer", "Wake") or "{}").get("told", "")
        return [
            share("new harnesses that are given the memory", ["vorpal" in told]),
            share("new providers that are routed to", [model == "newcomer-1"]),
            share(
                "new words that the guard and recall use", [(before, after) == ("stored", "conflict"), bool(recalled)]
            ),
        ]


def bounds(claims=10_000):
    """The part of scalability that needs no clock."""
    with scratch() as folder:
        work = Workload()
        memory = work.fill(Scribe(new_project(root := folder / "project")), claims).memory
        memory.status()
        commit(root)
        memory.remember(work.sentence(), topic=work.words[0])
        git(root, "add", "-A")
        changes = [line.split() for line in git(root, "diff", "--cached", "--numstat").splitlines()]
        return [
            Measure("tokens in hot.md", tokens(memory.read()), most=1000),
            Measure("tokens in index.md", tokens(memory.read("index")), most=1500),
            Measure("files that a write changes", len(changes), most=6),
            Measure("lines that a write changes", sum(int(added) + int(gone) for added, gone, _ in changes), most=60),
        ]


def scalability():
    """At 10,000 claims, so that it is quick. `speed.py` measures the same at 100,000."""
    found = speed.measure(10_000)
    names = ("times the floor", "times its time at 1,000", "MB")
    return bounds() + [
        Measure(f"{command}, {name}", value, most=limit)
        for command in ("hook", "read", "recall", "status", "remember", "handoff")
        for name, value, limit in zip(names, found[command], speed.LIMITS[command], strict=True)
    ]


def finding(projects=retrieval.DATA / "held-out"):
    found = retrieval.measure(projects)
    return [
        Measure("answer in the top 3, %", found["top 3"], least=85),
        Measure("direct and right, %", found["direct and right"], least=33),
        Measure("direct though unanswerable, %", found["falsely direct"], most=10),
    ]


def guarding(projects=guards.DATA / "held-out"):
    found = guards.measure(projects)
    return [
        Measure("contradictions halted, %", found["caught"], least=33),
        Measure("contradictions halted or shown to the writer, %", found["surfaced"], least=90),
        Measure("compatible claims halted or dropped, %", found["false halts"], most=2),
        Measure("halts among consistent claims, %", found["load halts"], most=1),
        Measure("contradictions dropped as duplicates, %", found["conflicts dropped"], most=0),
    ]


def keeping_secrets():
    found = privacy.measure()
    return [
        Measure("credentials refused, %", found["credentials caught"], least=97),
        Measure("disguised credentials refused, %", found["disguised caught"], least=97),
        Measure("personal data replaced, %", found["personal data replaced"], least=95),
        Measure("ordinary notes touched, %", found["look-alikes touched"], most=1),
    ]


def surviving(kills=30):
    """Writers killed at random, and then a database overwritten with rubbish."""
    with scratch() as folder:
        memory, chance, acknowledged, usual = new_project(root := folder / "project"), random.Random(1), set(), None
        for batch in range(kills + 1):
            lines = "\n".join(json.dumps({"text": f"batch{batch} line{n}", "kind": "note"}) for n in range(20))
            began = time.monotonic()
            try:
                command, patience = [*ZEREF, "remember", "--stdin-json"], usual and usual * chance.uniform(0.5, 1.2)
                subprocess.run(
                    command, cwd=root, input=lines.encode(), capture_output=True, timeout=patience, check=True
                )
                acknowledged.add(batch)
            except subprocess.TimeoutExpired:
                pass
            usual = usual or time.monotonic() - began
        (memory.path / "state" / "zeref.db").write_bytes(b"rubbish" * 1000)
        names = [claim.text.split()[0] for claim in memory.list()]
        whole = [names.count(f"batch{n}") in ((20,) if n in acknowledged else (0, 20)) for n in range(kills + 1)]
        return [share("batches whole, or absent and never acknowledged", whole)]


def trust():
    return guarding() + keeping_secrets() + surviving()


AXES = {
    "portability": portability,
    "adaptivity": adaptivity,
    "scalability": scalability,
    "retrieval": finding,
    "trust": trust,
}


def run():
    """Measure every axis now, printing as it goes."""
    results = {}
    for name, axis in AXES.items():
        results[name] = axis()
        print(name, *(f"  {measure}" for measure in results[name]), sep="\n", flush=True)
    return results
