"""Zeref on public repositories at pinned commits.

data/real-projects.json holds commit ids, line numbers and labels, and none of the repositories' text. The labels are
model-labelled. Repositories that were tuned on are counted apart from those that are held out.

`past` runs the build scripts of vectorize-io/sde-bench. The other parts run no code of any repository.
"""

if not __package__:
    import as_script  # noqa: F401

import argparse
import json
import shutil
from pathlib import Path

from benchmarks.real import drift, imports, past, reversals
from benchmarks.real.clones import Checkout, clone_of
from benchmarks.real.observations import totals
from benchmarks.workload import scratch

LABELS = Path(__file__).parent / "data" / "real-projects.json"
ON_A_CHECKOUT = {"drift": drift, "reversals": reversals, "imports": imports}
PARTS = (*ON_A_CHECKOUT, "past")
GROUPS = ("tuned on", "held out")


def observe(part, group, clones, folder):
    """What one part observes in one group, with the repository's name before each fault."""
    if part == "past":
        bench, host = clone_of("vectorize-io/sde-bench", clones), clone_of("mahmoud/boltons", clones)
        yield from past.measure(bench, host, group["tasks"], folder)
        return
    for repository, labels in group["repositories"].items():
        checkout = Checkout(clone_of(repository, clones), folder / "checkout")
        for observation in ON_A_CHECKOUT[part].measure(checkout, labels):
            yield observation._replace(fault=observation.fault and f"{repository} {observation.fault}")
        shutil.rmtree(checkout.root)


def report(title, observations, show_faults):
    print(title)
    for figure, (count, base) in totals(observations).items():
        print(f"  {figure:52}{count:5} of {base:<6}{100 * count / base:5.1f}%", flush=True)
    for observation in observations:
        if show_faults and observation.fault:
            print(f"  see {observation.fault} ({observation.figure})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--part", action="append", choices=PARTS, help="measure only this; may be given again")
    parser.add_argument("--group", action="append", choices=GROUPS, help="measure only these repositories")
    parser.add_argument(
        "--clones",
        type=Path,
        metavar="FOLDER",
        help="keeps clones as OWNER+NAME, and gets those that it lacks; by default they are made and then deleted",
    )
    parser.add_argument("--faults", action="store_true", help="list the wrong cases, except those that are held out")
    options = parser.parse_args()

    groups = json.loads(LABELS.read_text(encoding="utf-8"))
    with scratch() as folder:
        clones = (options.clones or folder / "clones").resolve()
        for part in options.part or PARTS:
            for name in options.group or GROUPS:
                if part == "past" and "tasks" not in groups[name]:
                    continue
                observations = list(observe(part, groups[name], clones, folder))
                report(f"{part}, {name}", observations, options.faults and name == "tuned on")


if __name__ == "__main__":
    main()
