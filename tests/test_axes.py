"""Each axis of the release gate passes on the product, and fails on one that is broken."""

import json
import shutil

import pytest

from benchmarks import axes, guards, release
from zeref.guards.privacy import Scanner
from zeref.recall.search import Searcher
from zeref.store.loader import Loader


def failures(measures):
    return [measure.name for measure in measures if not measure.holds]


@pytest.fixture
def one_project(tmp_path):
    shutil.copy(guards.DATA / "tuned" / "shop.json", tmp_path)
    return tmp_path


def test_portability_fails_when_a_clone_misses_what_was_pulled(monkeypatch):
    assert not failures(axes.portability())
    monkeypatch.setattr(Loader, "catch_up", lambda *arguments: None)
    assert failures(axes.portability())


def test_adaptivity_fails_when_the_projects_lexicon_is_ignored(monkeypatch):
    from zeref.text import lexicon

    assert not failures(axes.adaptivity())
    built_in = lexicon.load()
    monkeypatch.setattr(lexicon, "load", lambda extra=None: built_in)
    assert failures(axes.adaptivity()) == ["new words that the guard and recall use, %"]


def test_scalability_fails_when_hot_outgrows_its_budget(monkeypatch):
    assert not failures(axes.bounds(600))
    monkeypatch.setattr("zeref.views.render.hot._FRAME_BYTES", -50_000)
    assert "tokens in hot.md" in failures(axes.bounds(600))


def test_retrieval_fails_when_the_query_is_ignored(monkeypatch, one_project):
    assert axes.finding(one_project)[0].holds
    rank = Searcher.rank
    monkeypatch.setattr(
        Searcher, "rank", lambda self, state, query, nearby: rank(self, state, query._replace(query="orders"))
    )
    assert not axes.finding(one_project)[0].holds


def test_trust_fails_without_the_rules(monkeypatch, one_project):
    assert axes.guarding(one_project)[0].holds
    monkeypatch.setattr("zeref.guards.contradiction.judge", lambda *arguments: None)
    assert not axes.guarding(one_project)[0].holds


def test_trust_fails_when_credentials_pass(monkeypatch):
    monkeypatch.setattr(Scanner, "credentials", lambda self, text: [])
    assert "credentials refused, %" in failures(axes.keeping_secrets())


def test_trust_fails_when_a_rebuild_loses_claims(monkeypatch):
    from zeref.history import files as history

    assert not failures(axes.surviving(2))
    read = history.read_records
    monkeypatch.setattr(history, "read_records", lambda lines: read(lines)[1:])
    assert failures(axes.surviving(2))


def test_a_regrade_counts_only_for_the_commit_at_head(project, tmp_path):
    path, graded = tmp_path / "regrade.json", project.commit()
    path.write_text(json.dumps({"commit": graded, "grader": "Tester", "score": 95, "notes": ""}))
    assert release.regrade(path, project.root)[0] == 95
    project.write("README.md", "Changed")
    assert release.regrade(path, project.root)[0] is None
    project.commit()
    assert release.regrade(path, project.root) == (None, "it does not name the commit at HEAD in full")
    path.write_text(json.dumps({"commit": project.commit(), "score": 100}))
    assert release.regrade(path, project.root)[0] is None
