"""Fit the contradiction rules' weights, and write them to their file. Usage: python -m benchmarks.fit_rules

The examples are the tuned projects and the pairs in tests/data, all model-labelled, and never the held-out projects.
The figures printed are for those same examples, so they flatter the rules: `benchmarks.guards` has the ones to expect.
"""

if not __package__:
    import as_script  # noqa: F401

import json
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from zeref.guards.contradiction import rules
from zeref.guards.contradiction.parse import clauses
from zeref.text.lexicon import load

ROOT = Path(__file__).parent.parent
WEIGHTS = ROOT / "zeref/text/data/weights.txt"
FALSE_HALT_COST = 2.0  # Against 1 for a miss.
HIGHEST_COST = 30.0
SHRINKAGE = 0.3
MARGIN = 0.3  # What the tests demand must stay right when the weights are rounded.
ROUNDS = 150

Signs = dict[str, float]


class Example(NamedTuple):
    clashes: bool
    binding: bool
    """Whether the rules must get it right: a pair that a test lists, or two consistent claims of a tuned project."""
    cases: list[Signs]
    """Each way in which the claims might clash. The strongest decides."""


def example(stored: str, incoming: str, clashes: bool, binding: bool = False) -> Example:
    cases = rules.cases(clauses.parse(stored, load()), clauses.parse(incoming, load()))
    return Example(clashes, binding, [{sign: value for sign, value in signs.items() if value} for _, signs in cases])


def examples() -> Iterator[Example]:
    for path in sorted(ROOT.glob("benchmarks/data/conflicts/tuned*/*.json")):
        project = json.loads(path.read_text(encoding="utf-8"))
        stored = {claim["id"]: claim["text"] for claim in project["claims"]}
        earlier = list(stored.values())
        for at, text in enumerate(earlier):
            yield from (example(other, text, False, binding=True) for other in earlier[:at])
        for case in project["incoming"]:
            if case["label"] == "conflict":
                yield example(stored[case["against"]], case["text"], True)
            else:
                yield from (example(other, case["text"], False, binding=True) for other in earlier)
    for name in ("clashing", "unclashing"):
        yield from (example(first, second, name == "clashing", binding=True) for first, second in _pairs(name))
    yield from (example(first[2:], second, first[0] == "+") for first, second in _pairs("fitting"))


def _pairs(name: str) -> list[list[str]]:
    lines = (ROOT / f"tests/data/{name}_pairs.txt").read_text(encoding="utf-8").splitlines()
    return [line.split(" | ") for line in lines if not line.startswith("#")]


def strongest(given: Example, weights: Signs) -> tuple[float, Signs]:
    scored = ((sum(weights[sign] * value for sign, value in case.items()), case) for case in given.cases)
    return max(scored, key=lambda pair: pair[0], default=(-math.inf, {}))


def fit(given: Sequence[Example]) -> Signs:
    """Logistic regression, one weight at a time. A binding example costs more and more until it is right."""
    given = [one for one in given if one.cases]
    weights = dict.fromkeys(rules.weights(), 0.0)
    costs = [1 if one.clashes else FALSE_HALT_COST for one in given]
    for round_ in range(ROUNDS):
        scores, cases = map(list, zip(*(strongest(one, weights) for one in given), strict=True))
        for at, one in enumerate(given):
            if one.binding and round_ > ROUNDS / 5 and (scores[at] if one.clashes else -scores[at]) < MARGIN:
                costs[at] = min(1.05 * costs[at], HIGHEST_COST)
        for sign in weights:
            shown = [(at, case[sign]) for at, case in enumerate(cases) if sign in case]
            slope, curve = SHRINKAGE * weights[sign], SHRINKAGE
            for at, value in shown:
                chance = 1 / (1 + math.exp(-scores[at]))
                slope += costs[at] * (chance - given[at].clashes) * value
                curve += costs[at] * chance * (1 - chance) * value**2
            step = max(-1, min(1, slope / curve))
            weights[sign] -= step
            for at, value in shown:
                scores[at] -= step * value
    return {sign: round(weight, 1) + 0 for sign, weight in weights.items()}


def main() -> None:
    given = list(examples())
    weights, text = fit(given), WEIGHTS.read_text(encoding="utf-8")
    for sign, weight in weights.items():
        text = re.sub(rf"(?m)^{sign} +\S+", f"{sign:16}{weight:5.1f}", text)
    WEIGHTS.write_text(text, encoding="utf-8", newline="\n")
    for name, clashes in (("clashing", True), ("other", False)):
        halted = [strongest(one, weights)[0] > 0 for one in given if one.clashes == clashes]
        print(f"{name} pairs halted: {sum(halted)} of {len(halted)}")


if __name__ == "__main__":
    main()
