"""Kills, full disks, races and damage: what was acknowledged is there, and nothing needs repair by hand."""

import os
import random
import signal
import sqlite3
import time
from contextlib import closing, suppress

import pytest
from support import fork, wait

from zeref.history import files as history
from zeref.memory.maintenance import Maintenance
from zeref.project.locate import Place
from zeref.project.options import Options
from zeref.store.lock import locked

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the writers are forked, which keeps these quick")
THIRTY, NINETY = "Logs are kept for 30 days", "Logs are kept for 90 days"


def batch(name, size=3):
    return [{"text": f"{name} line{n}", "kind": "note", "topic": name} for n in range(size)]


def found(project, name):
    return sum(text.startswith(f"{name} ") for text in project.texts())


def is_sound(project):
    return Maintenance(Options(Place(project.folder))).check()["ok"]


def test_500_random_kills_lose_nothing_that_was_acknowledged(project):
    chance, acknowledged, usual = random.Random(1), set(), 0.02
    project.store(THIRTY)
    killed = number = 0
    while killed < 500:
        number += 1
        pid = fork(lambda number=number: project.memory.remember_many(batch(f"b{number}")) and 0)
        time.sleep(usual * chance.uniform(0.2, 1.3))
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        if wait(pid) == 0:
            acknowledged.add(f"b{number}")
            usual *= 0.9  # Follows the machine's speed, so that the kills fall all over a write.
        else:
            killed += 1
            usual = min(usual * 1.02, 0.1)
    names = [text.split()[0] for text in project.texts(kind="note")]
    assert acknowledged <= set(names) and all(names.count(name) == 3 for name in set(names)) and is_sound(project)


def test_eight_processes_writing_100_claims_each_lose_none(project):
    def write(worker):
        memory = project.memory
        return sum(memory.remember(f"Worker {worker} step {n}", kind="note").outcome != "stored" for n in range(100))

    assert [wait(pid) for pid in [fork(lambda worker=worker: write(worker)) for worker in range(8)]] == [0] * 8
    assert len(project.texts()) == 800 and is_sound(project)


def test_of_two_racing_opposites_exactly_one_is_stored(project):
    racers = [
        fork(lambda text=text: int(project.memory.remember(text).outcome == "stored")) for text in (THIRTY, NINETY)
    ]
    assert sorted(map(wait, racers)) == [0, 1] and len(project.texts()) == 1


def test_a_reader_does_not_wait_for_a_writer(project):
    project.store(THIRTY)
    with locked(project.folder / "state"), closing(sqlite3.connect(project.folder / "state/zeref.db")) as writer:
        writer.execute("DELETE FROM claims")
        assert THIRTY in project.run("recall", "logs").stdout


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; CREATE TABLE meta (other);")


def without_a_table(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("DROP TABLE claims")


@pytest.mark.parametrize(
    "spoil",
    [
        foreign,
        without_a_table,
        lambda path: path.write_bytes(b"not a database" * 500),
        lambda path: path.write_bytes(path.read_bytes()[:20_000]),
        lambda path: path.write_bytes(path.read_bytes()[:40_960].ljust(path.stat().st_size, b"\x55")),
    ],
)
@pytest.mark.parametrize("first", ["read", "write"])
def test_a_corrupt_or_foreign_database_is_rebuilt(project, spoil, first):
    project.store(THIRTY)
    spoil(project.folder / "state/zeref.db")
    if first == "write":
        assert project.memory.remember(NINETY).outcome == "conflict"
    assert project.texts() == [THIRTY]


def test_a_damaged_history_file_is_named_set_aside_and_read_again_once_restored(project):
    project.store(THIRTY)
    (path,) = project.history()
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"30", b"31"))
    assert path.stem in project.run("check", ok=[1]).stdout
    project.store("Releases ship on Tuesdays")
    assert len(project.texts()) == 1 and path.stem in project.notices[-1] and path.exists()
    path.write_bytes(whole.replace(b"\n", b"\r\n"))
    assert len(project.texts()) == 2 and is_sound(project)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'{"format":2}\n', "Upgrade"),
        (b'{"format":1,"clock":"x","nonce":1,"parents":7}\n', "header"),
        (b'{"format":1,"clock":1,"nonce":"aaaaaaaaaaaa","parents":[]}\n{"type":"claim"}\n', "line 2"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_alone(project, content, said):
    history.save(project.folder / "audit", content)
    project.store(THIRTY)
    assert said in project.notices[0] and len(project.history()) == 2


def test_doctor_names_each_fault_with_its_fix(project):
    assert project.json("doctor") == []
    (project.folder / ".gitattributes").unlink()
    assert "zeref init" in project.run("doctor", ok=[1]).stdout
    project.run("init")
    project.run("doctor")
    project.write("memory/config.yaml", "privacy: [")
    assert "config.yaml" in project.json("doctor", ok=[1])[0]["fault"]
