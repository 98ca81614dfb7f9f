"""The runner for public repositories, on a small repository that is made here."""

import json
import re

import pytest

from benchmarks import real_projects
from benchmarks.real.observations import totals
from benchmarks.workload import commit, git, scratch

RULES = (
    "## Stack\n\n- Orders are stored in {database}\n- Prices are set in `prices.py`\n- Taxes are set in `taxes.py`\n"
)


@pytest.fixture
def folder():
    with scratch() as made:
        yield made


@pytest.fixture
def group(folder, monkeypatch):
    """The labels of example/shop, which git clones from a local folder in place of GitHub."""
    root = folder / "host" / "example" / "shop.git"
    root.mkdir(parents=True)
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{(folder / 'host').as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    git(root, "init", "-q")
    (root / "AGENTS.md").write_text(RULES.format(database="PostgreSQL"))
    (root / "prices.py").write_text("PRICE = 1\n")
    (root / "taxes.py").write_text("RATE = 20\n")
    commit(root)
    (root / "AGENTS.md").write_text(RULES.format(database="MySQL"))
    (root / "prices.py").unlink()
    commit(root)
    later, first = git(root, "rev-list", "HEAD").split()
    lines = [["reversal", 3, 3, 3], ["repeat", 5, 5, 5]]
    labels = {
        "commit": later,
        "drift": {"file": "AGENTS.md", "written": first, "later": later, "false": [3, 4], "true": [5]},
        "findings": {"right": ["AGENTS.md:4"], "wrong": []},
        "edits": [{"file": "AGENTS.md", "before": first, "after": later, "lines": lines}],
    }
    return {"repositories": {"example/shop": labels}}


def measured(part, group, folder):
    return totals(real_projects.observe(part, group, folder / "clones", folder))


def test_it_clones_a_repository_and_counts_each_part(group, folder):
    drift, reversals, imports = (measured(part, group, folder) for part in ("drift", "reversals", "imports"))

    assert drift["false statements flagged by `drift`"] == drift["false statements flagged as stale claims"] == (1, 2)
    assert drift["true statements flagged by `drift`"] == (0, 1)
    assert drift["findings that are real"] == (1, 1)
    assert reversals["reversals halted"] == reversals["unchanged lines taken as duplicates"] == (1, 1)
    assert imports["conflicts among the claims"] == (0, 3)


def test_a_clone_without_the_pinned_commit_is_named(group, folder):
    group["repositories"]["example/shop"]["commit"] = "1" * 40

    with pytest.raises(SystemExit, match=r"example\+shop lacks the commit"):
        measured("imports", group, folder)


def test_the_labels_hold_none_of_the_repositories_text():
    strings = re.findall(r'"([^"]*)"', json.dumps(json.loads(real_projects.LABELS.read_bytes())))

    assert {string for string in strings if " " in string} == set(real_projects.GROUPS)
