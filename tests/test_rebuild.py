"""A rebuild makes its indexes at the end. They must be those that the writes, one by one, have left."""

import sqlite3
from contextlib import closing

import pytest

from zeref.memory.maintenance import Maintenance
from zeref.project.locate import Place
from zeref.project.options import Options
from zeref.store import loader, schema


def indexes(db):
    return set(db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'index'"))


def search_index(project):
    """Each token's counts, and the ids of the claims that are listed under it."""
    with closing(sqlite3.connect(project.folder / "state" / "zeref.db")) as db:
        db.execute("CREATE VIRTUAL TABLE temp.postings USING fts5vocab(main, search, instance)")
        listed = "SELECT term, id FROM postings LEFT JOIN search_claims ON key = doc LEFT JOIN claims USING (n)"
        return set(db.execute("SELECT * FROM search_counts")), set(db.execute(listed))


def rebuild(project):
    Maintenance(Options(Place(project.folder))).rebuild()


@pytest.mark.parametrize("events_in_a_chunk", [1, 2000])
def test_a_rebuild_gives_the_search_index_that_the_writes_left(project, monkeypatch, events_in_a_chunk):
    project.store("Invoices are sent on Mondays")
    project.store("The staging host is called heron", privacy="local")
    project.memory.retract(project.store("Avatars are cached in Redis"), by="Ada")
    project.memory.edit(project.store("Exports run at midnight"), text="Exports run at midnight in Lisbon", by="Ada")
    project.store("Logs are kept for 30 days")
    project.memory.remember("Logs are kept for 90 days")
    project.memory.remember("Invoices are sent on Mondays", why="The bank settles on Tuesdays")
    counts, postings = search_index(project)
    assert {"heron", "lisbon", "bank", "90"} <= {token for token, _ in postings}

    monkeypatch.setattr(loader, "_CHUNK", events_in_a_chunk)
    rebuild(project)

    assert search_index(project) == (counts, postings)


def test_a_rebuild_leaves_every_index_of_the_schema(project):
    project.store("Invoices are sent on Mondays")
    rebuild(project)
    with (
        closing(sqlite3.connect(":memory:")) as empty,
        closing(sqlite3.connect(project.folder / "state" / "zeref.db")) as rebuilt,
    ):
        empty.executescript(schema.SCHEMA)
        assert indexes(rebuilt) == indexes(empty)


@pytest.mark.parametrize("name", ["`Make`", "-V", "userName", "UserId", "PageURL", "Max_size"])
def test_a_rebuild_keeps_apart_claims_that_differ_in_the_case_of_a_name(project, name):
    project.store(f"{name} is deprecated", kind="note")
    rebuild(project)
    assert project.memory.remember(f"{name} is deprecated", kind="note").outcome == "duplicate"
    assert project.memory.remember(f"{name.lower()} is deprecated", kind="note").outcome == "stored"


def test_a_state_that_a_branch_switch_has_emptied_is_filled_again(project):
    project.git("branch", "other")
    project.store("Invoices are sent on Mondays")
    project.commit()
    on_main = search_index(project)
    project.git("switch", "-q", "other")
    project.store("Avatars are cached in Redis")
    project.commit()

    project.git("switch", "-q", "main")

    assert project.texts() == ["Invoices are sent on Mondays"]
    assert search_index(project) == on_main
