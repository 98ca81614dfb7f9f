"""Zeref beside basic-memory on the same decisions: milliseconds to write one and to search, and how often it is found.

Usage: beside_basic_memory.py PATH/TO/basic-memory

Zeref stores each as a decision, so it passes the contradiction guard. One that is sent back to compare is sent again as
compatible, and the time of both calls counts. basic-memory has no such guard, and stores each as a note.

Optional: install basic-memory==0.22.1 from PyPI in an environment of its own, on Python 3.12 or newer. Both run with
full-text search alone, which 0.24 no longer allows: first as MCP servers, which is how basic-memory is meant to be
used, and then as one command per call. Zeref needs its `mcp` extra.
"""

if not __package__:
    import as_script  # noqa: F401

import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager

from benchmarks.retrieval import DATA, projects
from benchmarks.workload import ZEREF, new_project, scratch

QUIET = {"NO_PROMOS": "1", "AUTO_UPDATE": "false", "SEMANTIC_SEARCH_ENABLED": "false"}
FURTHER_DECISIONS = (
    "Release notes are written in the imperative",
    "Icons are drawn as SVG",
    "The office printer is leased",
    "Meeting rooms are named after planets",
    "Laptops are replaced every four years",
)


@contextmanager
def mcp(command, folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    ids = itertools.count(1)
    with subprocess.Popen([*command, "mcp"], cwd=folder, encoding="utf-8", **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method, **params):
            send(id=next(ids), method=method, params=params)
            while "id" not in (reply := json.loads(server.stdout.readline())):
                pass
            if reply["result"].get("isError"):
                raise RuntimeError(reply)
            return reply["result"]

        def call(tool, **arguments):
            return "".join(part["text"] for part in ask("tools/call", name=tool, arguments=arguments)["content"])

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        send(method="notifications/initialized")
        yield call
        server.terminate()


def median_ms(call, inputs):
    """The median time of a call, and all its replies."""
    times, replies = [], []
    for one in inputs:
        began = time.perf_counter()
        replies.append(call(one))
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000, replies


def measure(command, folder, write, search, write_words, search_words):
    texts = [claim["text"] for project in projects(DATA / "held-out") for claim in project["claims"]]
    asked = [
        (question["text"], [claim["text"] for claim in project["claims"] if claim["id"] in question["answers"]])
        for project in projects(DATA / "held-out")
        for question in project["questions"]
        if question["answers"]
    ]
    with mcp(command, folder) as call:
        writing, calls = median_ms(lambda numbered: write(call, *numbered), enumerate(texts))
        searching, replies = median_ms(lambda question: search(call, question[0]), asked)
    # Replies quote notes in their own ways, so an answer is known by its letters.
    found = [
        any(letters(one) in letters(reply) for one in answers)
        for (_, answers), reply in zip(asked, replies, strict=True)
    ]

    def run(words):
        return subprocess.run([*command, *words], cwd=folder, check=True, capture_output=True, input=b"")

    return {
        "MCP write, ms": writing,
        "writes of two calls, %": 100 * calls.count(2) / len(calls),
        "MCP search, ms": searching,
        "answer in the top 3, %": 100 * statistics.fmean(found),
        "command write, ms": median_ms(run, map(write_words, FURTHER_DECISIONS))[0],
        "command search, ms": median_ms(run, (search_words(text) for text, _ in asked[: len(FURTHER_DECISIONS)]))[0],
    }


def letters(text):
    return "".join(filter(str.isalpha, text))


def write_decision(call, number, text):
    """Returns how many calls it took. A halted decision stays halted, and so cannot be found."""
    reply = call("remember", text=text, kind="decision")
    if not reply.startswith('{"outcome": "compare"'):
        return 1
    call("remember", text=text, kind="decision", compatible=[claim["id"] for claim in json.loads(reply)["related"]])
    return 2


def write_note(call, number, text):
    call("write_note", title=f"n{number}", content=text, directory="notes")
    return 1


def main(program):
    with scratch() as folder:
        new_project(folder / "zeref")
        settings = QUIET | {"HOME": str(folder / "notes"), "CONFIG_DIR": str(folder / "config")}
        os.environ.update({f"BASIC_MEMORY_{name}": value for name, value in settings.items()})
        ours = measure(
            ZEREF,
            folder / "zeref",
            write_decision,
            lambda call, query: call("recall", query=query, limit=3),
            lambda text: ["remember", text, "--kind", "decision"],
            lambda query: ["recall", query],
        )
        os.environ["HOME"] = str(folder)  # basic-memory keeps its logs there.
        theirs = measure(
            [program],
            folder,
            write_note,
            lambda call, query: call("search_notes", query=query, page_size=3, output_format="json"),
            lambda text: ["tool", "write-note", "--title", text, "--folder", "notes", "--content", text],
            lambda query: ["tool", "search-notes", query],
        )
    print(f"{'':26}{'Zeref':>10}{'basic-memory':>14}")
    for name in ours:
        print(f"{name:26}{ours[name]:10.0f}{theirs[name]:14.0f}")


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else sys.exit(__doc__)
