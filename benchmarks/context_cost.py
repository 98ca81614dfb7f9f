"""What a read costs in tokens, beside how often the answer was in it.

Each project's 60 claims are scattered among filler, spliced from halves of the tuned projects' claims so that
it shares their vocabulary. A model would choose a section from the index; here it is the newest one of the topic that
the lexicon gives the question, which is a cruder choice.
"""

if not __package__:
    import as_script  # noqa: F401

import random
from collections import defaultdict
from statistics import fmean

from benchmarks.retrieval import DATA, projects, scatter, topic_of
from benchmarks.workload import new_project, scratch
from zeref.model.budgets import tokens

SIZES = (100, 1000, 10_000)
PROJECTS = 3


def reads(memory, question):
    hot, index = memory.read(), memory.read("index")
    entry = next((line for line in index.splitlines() if line.startswith(f"- {topic_of(question)} (")), None)
    section = memory.read(entry.split("`")[-2]) if entry else ""
    return {"hot": hot, "hot, index and a section": hot + index + section, "a pack": memory.recall(question).markdown}


def measure(size):
    """By way of reading: mean tokens, and the percentage of answerable questions whose answer was read."""
    seen, chance = defaultdict(list), random.Random(size)
    for project in projects(DATA / "tuned-last")[:PROJECTS]:
        with scratch() as folder:
            memory = new_project(folder / "project")
            claims, ids = scatter(memory, project, size, chance)
            seen["every claim as plain text"].append((tokens("\n".join(claim["text"] for claim in claims)), True))
            for question in (one for one in project["questions"] if one["answers"]):
                for way, text in reads(memory, question["text"]).items():
                    seen[way].append((tokens(text), any(ids[answer] in text for answer in question["answers"])))
    return {way: (fmean(cost for cost, _ in rows), 100 * fmean(hit for _, hit in rows)) for way, rows in seen.items()}


def main():
    found = {size: measure(size) for size in SIZES}
    print(f"{'tokens (answer read)':28}" + "".join(f"{f'{size:,} claims':>18}" for size in SIZES))
    for way in found[SIZES[0]]:
        print(f"{way:28}" + "".join(f"{found[size][way][0]:>11,.0f} ({found[size][way][1]:3.0f}%)" for size in SIZES))


if __name__ == "__main__":
    main()
