"""The guards' error rates, in percent. Usage: python -m benchmarks.guards [--semantic]

Each project in data/conflicts holds consistent claims, and incoming ones that are model-labelled as a conflict, a
duplicate or compatible. The rules were written and weighted against the folders whose names begin with `tuned`.
Those in `held-out` are for measuring only.
"""

if not __package__:
    import as_script  # noqa: F401

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import privacy
from zeref import Memory
from zeref.project.locate import locate
from zeref.recall.semantic.switch import switch_on

DATA = Path(__file__).parent / "data" / "conflicts"


def measure(folder: Path, semantic: bool = False) -> dict[str, float]:
    seen: dict[str, list[bool]] = defaultdict(list)
    for path in sorted(folder.glob("*.json")):
        with TemporaryDirectory() as root:
            Path(root, "README.md").write_text("Evidence for the facts.\n", encoding="utf-8")
            memory = Memory.init(root)
            if semantic:
                switch_on(locate(root))
            for name, happened in _observations(memory, json.loads(path.read_text(encoding="utf-8"))):
                seen[name].append(happened)
    return {name: round(100 * sum(outcomes) / len(outcomes), 1) for name, outcomes in sorted(seen.items())}


def _observations(memory: Memory, project: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Store the consistent claims, overruling false halts, then try each incoming claim against them alone."""
    ids = {}
    for claim, result in zip(project["claims"], memory.remember_many(map(_proposal, project["claims"])), strict=True):
        ids[claim["id"]] = result.claim and result.claim.id
        yield "load halts", result.outcome in ("conflict", "duplicate")
        yield "refused", result.outcome == "refused"
    for conflict in memory.conflicts():
        memory.resolve(conflict.id, "both", by="Benchmark")

    results = memory.remember_many(map(_proposal, project["incoming"]), dry_run=True)
    for case, result in zip(project["incoming"], results, strict=True):
        yield "refused", result.outcome == "refused"
        if case["label"] == "conflict":
            target = ids[case["against"]]
            caught = result.conflict is not None and target in [claim.id for claim in result.conflict.stored]
            yield "caught", caught
            yield "surfaced", caught or target in [claim.id for claim in result.related]
            yield "conflicts dropped", result.outcome == "duplicate"
        elif case["label"] == "compatible":
            yield "false halts", result.outcome in ("conflict", "duplicate")
        else:
            yield "false halts", result.outcome == "conflict"
            yield "duplicates recognised", result.outcome == "duplicate"


def _proposal(claim: dict[str, Any]) -> dict[str, object]:
    return {"text": claim["text"], "kind": claim["kind"], "evidence": ["README.md"] if claim["kind"] == "fact" else []}


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the guards' error rates.")
    parser.add_argument("--semantic", action="store_true", help="use the semantic extra, fetching its model if needed")
    semantic = parser.parse_args().semantic
    folders = ("tuned", "tuned-later", "tuned-last", "held-out")
    sections = {f"Contradictions, {name}": measure(DATA / name, semantic) for name in folders}
    for title, figures in (sections | {"Privacy and wording": privacy.measure()}).items():
        print(title)
        for name, figure in figures.items():
            print(f"  {name:36} {figure:5.1f}%")


if __name__ == "__main__":
    main()
