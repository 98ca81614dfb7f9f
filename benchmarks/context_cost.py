"""What a read costs in tokens, beside how often the answer was in it.

Each project's 60 claims are scattered among filler, spliced from halves of the tuned projects' claims so that
it shares their vocabulary. A model would choose a section from the index; here it is the newest one of the topic that
the lexicon gives the question, which is a cruder choice.
"""

if not __package__:
    import as_script  # noqa: F401

import json
import random
from collections import defaultdict
from statistics import fmean

from benchmarks.retrieval import DATA
from benchmarks.workload import Scribe, new_project, scratch
from zeref.model.budgets import tokens
from zeref.text import lexicon

SIZES = (100, 1000, 10_000)
PROJECTS = 3


def projects(name):
    return [json.loads(path.read_text(encoding="utf-8")) for path in sorted((DATA / name).glob("*.json"))]


def topic_of(text):
    return lexicon.load().topic(text) or "general"


def filler(count, chance):
    claims = [claim for project in projects("tuned") for claim in project["claims"]]
    for _ in range(count):
        first, second = chance.sample(claims, 2)
        start, end = first["text"].split(), second["text"].split()
        yield {"id": None, "kind": first["kind"], "text": " ".join(start[: len(start) // 2] + end[len(end) // 2 :])}


def reads(memory, question):
    hot, index = memory.read(), memory.read("index")
    entry = next((line for line in index.splitlines() if line.startswith(f"- {topic_of(question)} (")), None)
    section = memory.read(entry.split("`")[-2]) if entry else ""
    return {"hot": hot, "hot, index and a section": hot + index + section, "a pack": memory.recall(question).markdown}


def measure(size):
    """By way of reading: mean tokens, and the percentage of answerable questions whose answer was read."""
    seen, chance = defaultdict(list), random.Random(size)
    for project in projects("tuned-last")[:PROJECTS]:
        with scratch() as folder:
            scribe = Scribe(new_project(folder / "project"))
            claims = [*project["claims"], *filler(size - len(project["claims"]), chance)]
            chance.shuffle(claims)
            ids = {claim["id"]: scribe.write(claim["text"], claim["kind"], topic_of(claim["text"])) for claim in claims}
            seen["every claim as plain text"].append((tokens("\n".join(claim["text"] for claim in claims)), True))
            for question in (one for one in project["questions"] if one["answers"]):
                for way, text in reads(scribe.memory, question["text"]).items():
                    seen[way].append((tokens(text), any(ids[answer] in text for answer in question["answers"])))
    return {way: (fmean(cost for cost, _ in rows), 100 * fmean(hit for _, hit in rows)) for way, rows in seen.items()}


def main():
    found = {size: measure(size) for size in SIZES}
    print(f"{'tokens (answer read)':28}" + "".join(f"{f'{size:,} claims':>18}" for size in SIZES))
    for way in found[SIZES[0]]:
        print(f"{way:28}" + "".join(f"{found[size][way][0]:>11,.0f} ({found[size][way][1]:3.0f}%)" for size in SIZES))


if __name__ == "__main__":
    main()
