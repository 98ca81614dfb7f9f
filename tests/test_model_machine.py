"""Writes, rulings, forks and merges in any order, against a simple model.

A clone is modelled as the set of things that have happened in it, and a merge as the union of two sets.
"""

import shutil
import tempfile
from pathlib import Path

import pytest

pytest.importorskip("hypothesis")

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from zeref import Memory

SUBJECTS = ["Logs", "Backups", "Carts"]
INDEX = st.integers(0, 99)


def views(memory):
    return {path.relative_to(memory.path): path.read_bytes() for path in memory.path.rglob("*.md")}


class Clones(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.clones = [(Memory.init(self.root / "0"), set())]
        self.days = 0

    def teardown(self):
        shutil.rmtree(self.root)

    def pick(self, index):
        return self.clones[index % len(self.clones)]

    @rule(index=INDEX, subject=st.sampled_from(SUBJECTS))
    def write(self, index, subject):
        memory, facts = self.pick(index)
        self.days += 1
        halted = any(claim.text.startswith(subject) for claim in memory.list())
        result = memory.remember(f"{subject} are kept for {self.days} days")
        assert result.outcome == ("conflict" if halted else "stored")
        facts.add(("written", result.id))

    @rule(index=INDEX, which=INDEX, keep=st.sampled_from(["stored", "incoming", "both", "neither"]))
    def rule_on(self, index, which, keep):
        memory, facts = self.pick(index)
        if conflicts := memory.conflicts():
            conflict = conflicts[which % len(conflicts)]
            memory.resolve(conflict.id, keep, by="Tester")
            assert conflict.id not in {one.id for one in memory.conflicts()}
            facts |= {("ruled on", side.id) for side in conflict.sides}
            facts |= {("allowed", a.id, b.id) for a in conflict.sides for b in conflict.sides}

    @rule(index=INDEX, which=INDEX, how=st.sampled_from(["retract", "purge"]))
    def end(self, index, which, how):
        memory, facts = self.pick(index)
        if claims := sorted(memory.list(), key=lambda claim: claim.text):
            claim = claims[which % len(claims)]
            getattr(memory, how)(claim.id, by="Tester")
            facts.add((how, claim.id))

    @precondition(lambda self: len(self.clones) < 3)
    @rule(index=INDEX)
    def fork(self, index):
        memory, facts = self.pick(index)
        self.clones.append((self.copy(memory, str(len(self.clones))), set(facts)))

    @rule(index=INDEX, other=INDEX)
    def merge(self, index, other):
        (memory, facts), (source, theirs) = self.pick(index), self.pick(other)
        if source is not memory and (source.path / "audit").exists():
            shutil.copytree(source.path / "audit", memory.path / "audit", dirs_exist_ok=True, copy_function=shutil.copy)
            for folder in (memory.path / "audit").iterdir():
                folder.touch()
            facts |= theirs
            memory.status()
            fresh = self.copy(memory, "fresh")
            assert (fresh.list(), fresh.conflicts(), views(fresh)) == (memory.list(), memory.conflicts(), views(memory))
            shutil.rmtree(self.root / "fresh")

    def copy(self, memory, name):
        shutil.copytree(memory.path, self.root / name / "memory", ignore=shutil.ignore_patterns("state", "*.md"))
        return Memory.open(self.root / name)

    @invariant()
    def agrees_with_the_model(self):
        for memory, facts in self.clones:
            by_status = {
                status: memory.list(status=status) for status in ("current", "pending", "superseded", "retracted")
            }
            status = {claim.id: name for name, claims in by_status.items() for claim in claims}
            written = {fact[1] for fact in facts if fact[0] == "written"}
            assert set(status) == {claim for claim in written if ("purge", claim) not in facts}
            conflicts = memory.conflicts()
            for claim, name in status.items():
                if ("retract", claim) in facts:
                    assert name in ("retracted", "superseded")
                elif ("ruled on", claim) not in facts:
                    assert name in ("current", "pending"), "only a person ends a claim"
                assert name != "pending" or any(one.incoming.id == claim for one in conflicts)
            open_pairs = {(a.id, b.id) for one in conflicts for a in one.sides for b in one.sides}
            for a in by_status["current"]:
                for b in by_status["current"]:
                    if a.id != b.id and a.text.split()[0] == b.text.split()[0]:
                        assert (a.id, b.id) in open_pairs or ("allowed", a.id, b.id) in facts


Clones.TestCase.settings = settings(
    max_examples=20, stateful_step_count=25, derandomize=True, deadline=None, database=None
)
TestClones = Clones.TestCase
