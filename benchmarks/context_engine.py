"""What the context engine and the raw tools keep out of the window: python -m benchmarks.context_engine

The trace is scripted, and its output is real: files of this Python's standard library, searches over them, their
syntax trees as JSON, and runs of pytest. No model takes part, so it measures the window and not an agent's success.
"""

if not __package__:
    import as_script  # noqa: F401

import ast
import json
import os
import random
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from zeref import Memory
from zeref.context import ContextEngine
from zeref.model.budgets import tokens

BUDGET = 8000
TASKS = 10
CALLS_PER_TASK = 20
FACT_EVERY = 10
GOAL = "Find out why the text wrapping tests fail"
TESTS = """import pytest, textwrap

@pytest.mark.parametrize("width", range(5, 305))
def test_wrap(width):
    lines = textwrap.wrap("word " * 80, width)
    assert width % {modulus} or len(lines) == 0
"""
FLOOD = """import resource, sys, time
from zeref.context.tools.raw import raw_tools
from zeref.project.locate import locate
from zeref.project.trust import save_settings

place = locate(sys.argv[1])
save_settings(place, allow=["execute"])
tools = {tool.name: tool.call for tool in raw_tools(place)}
line = "2026-01-05 INFO worker-{i % 9} request {i:07} served in {i % 977:03} ms, good"
code = f"for i in range(1_600_000): print(f{line!r})"
assert tools["execute"]({"language": "python", "code": code, "timeout": 600}).startswith("exit 0\\n102,400,000 bytes")
assert "request 1234567" in tools["search"]({"query": "1234567", "preview": True})
unit = 1 if sys.platform == "darwin" else 1024
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit, time.process_time())
"""

Call = tuple[str, dict[str, str], str]


def measure() -> dict[str, float]:
    return replay() | scaling() | (flood() if sys.platform != "win32" else {})


def trace(folder: Path) -> Iterator[Call]:
    """In each task: a test run, three searches, two JSON documents, and fourteen reads of files drawn at random."""
    rng, library = random.Random(1), Path(sysconfig.get_path("stdlib"))
    sources = {path.name: path.read_text(encoding="utf-8") for path in sorted(library.glob("*.py"))}
    for task in range(TASKS):
        (folder / "test_wrap.py").write_text(TESTS.format(modulus=40 + task * 11))
        command = [sys.executable, "-B", "-m", "pytest", "-v", "-p", "no:cacheprovider"]
        yield (
            "run",
            {"command": "pytest -v"},
            subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout,
        )
        for kind in rng.sample(["grep"] * 3 + ["inspect"] * 2 + ["read_file"] * 14, CALLS_PER_TASK - 1):
            name = rng.choice(list(sources))
            if kind == "grep":
                word = f"import {name.removesuffix('.py')}"
                found = [f"{at}: {line}" for at, text in sources.items() for line in text.split("\n") if word in line]
                yield kind, {"pattern": word}, "\n".join(found)
            elif kind == "inspect":
                yield kind, {"module": name}, json.dumps([ast.dump(node) for node in ast.parse(sources[name]).body])
            else:
                yield kind, {"path": name}, sources[name]


def replay() -> dict[str, float]:
    """After each call comes a turn. The baseline keeps the goal and the newest whole calls that fit the budget."""
    rng, facts, history, turns = random.Random(2), {}, [], []
    with tempfile.TemporaryDirectory() as folder, ContextEngine(budget=BUDGET) as engine:
        engine.set_goal(GOAL, ["pytest passes"])
        for n, (name, arguments, result) in enumerate(trace(Path(folder))):
            if n % CALLS_PER_TASK == 0:
                task = engine.task(f"Look into cause {n // CALLS_PER_TASK + 1}")
            if n % FACT_EVERY == FACT_EVERY // 2:
                subject, lines = f"depot {n}", result.split("\n")
                facts[subject] = f"The quota of {subject} is {rng.randrange(10**5, 10**6)}."
                lines.insert(rng.randrange(len(lines)), f"# {facts[subject]}")
                result = "\n".join(lines)
            engine.tool(name, arguments, result)
            history.append(f"{name} {json.dumps(arguments)}\n{result}")
            turns.append((engine.messages("openai"), newest(history), sum(map(tokens, history))))
            if n % CALLS_PER_TASK == CALLS_PER_TASK - 1:
                task.done("That was not the cause.")
        windows, baselines, logs = zip(*turns, strict=True)
        sizes, final = [tokens(json.dumps(window, ensure_ascii=False)) for window in windows], engine.messages("text")
        searched = {subject: [hit.text for hit in engine.search_log(f"{subject} quota")] for subject in facts}
    shares = {
        "tokens_saved": 1 - sum(sizes) / sum(logs),
        "prefix_unchanged": unchanged(windows),
        "facts_in_window": statistics.mean(fact in final for fact in facts.values()),
        "facts_found": statistics.mean(fact in "".join([final, *searched[subject]]) for subject, fact in facts.items()),
        "last_n_tokens_saved": 1 - sum(sum(map(tokens, kept)) for kept in baselines) / sum(logs),
        "last_n_prefix_unchanged": unchanged(baselines),
        "last_n_facts_found": statistics.mean(fact in "".join(baselines[-1]) for fact in facts.values()),
    }
    counts = {"events": len(history), "log_tokens": logs[-1], "largest_window_tokens": max(sizes)}
    return counts | {f"{name}_percent": 100 * share for name, share in shares.items()}


def newest(history: list[str]) -> list[str]:
    """The last call is cut to fit, if it alone is too long."""
    room = BUDGET - tokens(GOAL)
    kept = [history[-1][: room * 4]]
    for text in reversed(history[:-1]):
        if sum(map(tokens, kept)) + tokens(text) > room:
            break
        kept.insert(0, text)
    return [GOAL, *kept]


def unchanged(windows: tuple[list[object], ...]) -> float:
    """The share of turns that begin with the whole of the turn before."""
    return statistics.mean(new[: len(old)] == old for old, new in pairwise(windows))


def scaling() -> dict[str, float]:
    """CPU time of `messages` over the last 300 turns, since the window swells and shrinks. The engines take turns."""
    spent = {1000: 0.0, 10_000: 0.0}
    with ExitStack() as stack:
        engines = {count: stack.enter_context(ContextEngine(budget=BUDGET)) for count in spent}
        for left in range(max(spent), 0, -1):
            for count, engine in engines.items():
                if left <= count:
                    engine.tool("run", {"step": left}, f"Step {left} of the job went through. " * 8)
                if left <= 300:
                    start = time.process_time()
                    engine.messages()
                    spent[count] += time.process_time() - start
    return {"messages_ms": spent[10_000] / 300 * 1000, "messages_slowdown": spent[10_000] / spent[1000]}


def flood() -> dict[str, float]:
    """Peak memory of a process that runs, masks, stores, indexes and searches 100 MB of log lines."""
    with tempfile.TemporaryDirectory() as folder:
        Memory.init(folder)
        environment = os.environ | {"XDG_CONFIG_HOME": folder}
        # A child's peak memory starts from its parent's, so a small shell stands in between.
        command = ["sh", "-c", '"$@"; exit $?', "sh", sys.executable, "-c", FLOOD, folder]
        peak, seconds = subprocess.check_output(command, env=environment, cwd=Path(__file__).parent.parent).split()
    return {"flood_peak_mb": int(peak) / 1e6, "flood_cpu_seconds": float(seconds)}


if __name__ == "__main__":
    for figure, value in measure().items():
        print(f"{figure:34}{value:12,.2f}")
