"""How often recall answers the questions that engineers ask of a project memory, in percent.

    python -m benchmarks.retrieval [--semantic]

The ranking and its word lists were tuned on the projects in the folders whose names begin with `tuned`.
All are model-labelled.
"""

if not __package__:
    import as_script  # noqa: F401

import argparse
import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest import mock

from zeref import Memory
from zeref.project.locate import Place
from zeref.recall.semantic.switch import switch_on

DATA = Path(__file__).parent / "data" / "conflicts"


@contextmanager
def scratch_memory(semantic: bool) -> Iterator[Memory]:
    """An empty memory that keeps text as it is given, and leaves nothing in the user's settings."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, XDG_CONFIG_HOME=f"{folder}/settings"):
        project = Path(folder, "project")
        project.mkdir()
        memory = Memory.init(project, privacy="exact")
        if semantic:
            switch_on(Place(memory.path))
        yield memory


def measure(folder: Path, semantic: bool = False) -> dict[str, float]:
    """`top 3` and `direct and right` are of the answerable questions, `falsely direct` of the others."""
    seen = defaultdict(list)
    for path in sorted(folder.glob("*.json")):
        project = json.loads(path.read_text(encoding="utf-8"))
        with scratch_memory(semantic) as memory:
            ids = _fill(memory, project["claims"])
            packs = memory.recall_many({"query": question["text"], "limit": 3} for question in project["questions"])
        for question, pack in zip(project["questions"], packs, strict=True):
            direct = pack.coverage == "direct"
            if question["answers"]:
                right = any(item.id in map(ids.get, question["answers"]) for item in pack.items[:3])
                seen["top 3"].append(right)
                seen["direct and right"].append(direct and right)
            else:
                seen["falsely direct"].append(direct)
    return {name: 100 * fmean(values) for name, values in seen.items()}


def _fill(memory: Memory, claims: list[dict[str, Any]]) -> dict[str, str | None]:
    """Store consistent claims, overruling any halt, and return their ids by their labels."""
    results = memory.remember_many({"text": one["text"], "kind": one["kind"], "grade": "inferred"} for one in claims)
    while conflicts := memory.conflicts():
        memory.resolve(conflicts[0].id, "both", by="benchmark")
    return {claim["id"]: result.id for claim, result in zip(claims, results, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--semantic", action="store_true", help="switch the semantic extra on")
    semantic = parser.parse_args().semantic
    for name in ("tuned", "tuned-later", "tuned-last", "held-out"):
        print(f"{name}:", "; ".join(f"{key} {value:.1f}" for key, value in measure(DATA / name, semantic).items()))


if __name__ == "__main__":
    main()
