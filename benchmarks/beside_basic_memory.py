"""Zeref beside basic-memory on the same notes: milliseconds to write one and to search, and how often it is found.

Usage: beside_basic_memory.py PATH/TO/basic-memory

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

from benchmarks.context_cost import projects
from benchmarks.workload import ZEREF, new_project, scratch

QUIET = {"NO_PROMOS": "1", "AUTO_UPDATE": "false", "SEMANTIC_SEARCH_ENABLED": "false"}
COMMAND_ROUNDS = 5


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
            return json.dumps(reply["result"], ensure_ascii=False)

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        send(method="notifications/initialized")
        yield lambda tool, **arguments: ask("tools/call", name=tool, arguments=arguments)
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
    notes = [claim["text"] for project in projects("tuned-last") for claim in project["claims"]]
    asked = [
        (question["text"], [claim["text"] for claim in project["claims"] if claim["id"] in question["answers"]])
        for project in projects("tuned-last")
        for question in project["questions"]
        if question["answers"]
    ]
    with mcp(command, folder) as call:
        writing, _ = median_ms(lambda note: write(call, *note), enumerate(notes))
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
        "MCP search, ms": searching,
        "answer in the top 3, %": 100 * statistics.fmean(found),
        "command write, ms": median_ms(run, (write_words(f"Note number {n}") for n in range(COMMAND_ROUNDS)))[0],
        "command search, ms": median_ms(run, (search_words(text) for text, _ in asked[:COMMAND_ROUNDS]))[0],
    }


def letters(text):
    return "".join(filter(str.isalpha, text))


def main(program):
    with scratch() as folder:
        new_project(folder / "zeref")
        settings = QUIET | {"HOME": str(folder / "notes"), "CONFIG_DIR": str(folder / "config")}
        os.environ.update({f"BASIC_MEMORY_{name}": value for name, value in settings.items()})
        ours = measure(
            ZEREF,
            folder / "zeref",
            lambda call, _, text: call("remember", text=text, kind="note"),
            lambda call, query: call("recall", query=query, limit=3),
            lambda text: ["remember", text, "--kind", "note"],
            lambda query: ["recall", query],
        )
        theirs = measure(
            [program],
            folder,
            lambda call, number, text: call("write_note", title=f"n{number}", content=text, directory="notes"),
            lambda call, query: call("search_notes", query=query, page_size=3, output_format="json"),
            lambda text: ["tool", "write-note", "--title", text, "--folder", "notes", "--content", text],
            lambda query: ["tool", "search-notes", query],
        )
    print(f"{'':26}{'Zeref':>10}{'basic-memory':>14}")
    for name in ours:
        print(f"{name:26}{ours[name]:10.0f}{theirs[name]:14.0f}")


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else sys.exit(__doc__)
