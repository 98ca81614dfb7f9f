"""The privacy and fact guards' error rates, in percent. Run it as `python -m benchmarks.privacy`."""

if not __package__:
    import as_script  # noqa: F401

import json
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

from benchmarks import privacy_cases, privacy_further
from benchmarks.privacy_cases import Case
from zeref.guards.fact import check_wording
from zeref.guards.privacy import Scanner
from zeref.model.requests import Proposal

SEEDS = range(101, 106)
DATA = Path(__file__).parent / "data"


def handled(case: Case) -> bool:
    """A credential is refused and wholly masked, personal data is replaced, and an ordinary note is left alone."""
    screened = Scanner().screen(case.text)
    if case.group == "benign":
        return screened.text == case.text
    refused = screened.credential is not None
    return refused == (case.group == "credential") and not privacy_cases.leaked(case, screened.text)


def project_claims() -> list[str]:
    projects = [json.loads(path.read_text(encoding="utf-8")) for path in sorted(DATA.glob("conflicts/*/*.json"))]
    lists = [items for project in projects for items in project.values() if isinstance(items, list)]
    return [item["text"] for items in lists for item in items if "text" in item]


def refusals(name: str) -> dict[str, list[bool]]:
    """Whether the fact guard refuses each claim of a file, by the group that it stands under."""
    groups = (group.splitlines() for group in (DATA / f"{name}.txt").read_text(encoding="utf-8").split("\n\n")[1:])
    return {
        f"{name}: {label.strip('[]')} refused": [
            bool(check_wording(Proposal(text), has_evidence=False)) for text in texts
        ]
        for label, *texts in groups
    }


def measure(seeds: range = SEEDS) -> dict[str, float]:
    cases = [case for seed in seeds for case in privacy_cases.cases(seed) + privacy_further.cases(seed)]
    seen: dict[str, list[bool]] = defaultdict(list)
    for case in cases:
        if case.group == "benign":
            seen["look-alikes touched"].append(not handled(case))
        elif case.group == "personal":
            seen["personal data replaced"].append(handled(case))
        else:
            seen["credentials caught" if case.form == "plain" else "disguised caught"].append(handled(case))
    with patch("zeref.guards.privacy.credentials.known_tokens", tuple):
        unlisted = (case for case in cases if case.family in privacy_further.UNLISTED and case.form == "plain")
        seen["caught with no family rule"] = [handled(case) for case in unlisted]
    for text in project_claims():
        seen["project claims touched"].append(Scanner().screen(text).text != text)
        seen["project claims refused for wording"].append(check_wording(Proposal(text), has_evidence=False) is not None)
    seen |= refusals("wording") | refusals("wording-held-out")
    return {name: round(100 * sum(outcomes) / len(outcomes), 1) for name, outcomes in seen.items()}


if __name__ == "__main__":
    for name, figure in measure().items():
        print(f"{name:44} {figure:5.1f}%")
