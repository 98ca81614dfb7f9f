"""Every command that writes is killed, and given a full disk, at each step at which it changes a file."""

import contextlib
import errno
import io
import itertools
import os
import shutil
import signal
import sqlite3
import sys

import pytest
from support import fork, wait

from zeref import Memory, ZerefError
from zeref.cli import root
from zeref.memory.maintenance import Maintenance
from zeref.project.locate import Place
from zeref.project.options import Options

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the writers are forked, which keeps these quick")

WRITERS = {
    "init": "init --privacy exact",
    "remember": "remember Releases_ship_on_Tuesdays",
    "remember, halted": "remember Logs_are_kept_for_7_days",
    "remember, local": "remember The_sandbox_is_mine --privacy local",
    "compare": "compare {shared} {cited} --contradicts",
    "compare, same": "compare {cited} {shared} --same --by Tester",
    "edit": "edit {shared} --text Zebrafish_serves_the_site --by Tester",
    "edit, topic": "edit {shared} --topic hosting",
    "link": "link ../handbook",
    "unlink": "unlink handbook",
    "sync": "sync",
    "import": "import RULES.md",
    "resolve": "resolve {conflict} --keep incoming --by Tester",
    "retract": "retract {shared} --by Tester",
    "confirm": "confirm {cited} --evidence RULES.md",
    "enforce": "enforce {shared} --forbid walrus --by Tester",
    "pin": "pin {shared}",
    "classify": "classify public {shared} --by Tester",
    "classify, to local": "classify local {shared} --by Tester",
    "classify, from local": "classify private {local} --by Tester",
    "purge": "purge {shared} --by Tester",
    "handoff": "handoff codex --include-private --output HANDOFF.md",
    "export": "export jsonl --include-private --output claims.jsonl",
    "report": "report",
    "rebuild": "rebuild",
    "snapshot": "snapshot one",
    "scan": "scan",
    "semantic": "semantic off",
    "connect": "connect codex",
    "disconnect": "disconnect claude",
    "trust": "trust --by Tester",
    "untrust": "untrust",
    "patterns": "patterns",
    "drift": "drift --fix GUIDE.md",
    "learn": "learn --suggest",
}
"""By command, then a comma and what is special. `_` stands for a space, and `{name}` for an id from `prepared`."""
PREPARATIONS = {
    "sync": lambda project: drop_in_the_inbox(project, "Images are lazy-loaded"),
    "unlink": lambda project: run(project, "link ../handbook"),
    "rebuild": lambda project: (project.folder / "hot.md").unlink(),
    "disconnect": lambda project: run(project, "connect claude"),
    "untrust": lambda project: run(project, "trust --by Tester"),
    "drift": lambda project: rename_a_documented_file(project),
}
READERS = {
    "recall",
    "read",
    "list",
    "show",
    "log",
    "status",
    "conflicts",
    "check",
    "doctor",
    "diff",
    "review",
    "why",
    "adapters",
    "route",
}
SERVERS = {"hook", "mcp", "triage"}
"""They write only through the commands above, or to caches."""
CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.truncate"}
FAILED, UNCLEAR = 10, 11


def test_every_command_is_in_the_table():
    listed = {name.partition(",")[0] for name in WRITERS} | READERS | SERVERS
    assert listed == set(root.zeref.list_commands(None))


@pytest.mark.parametrize("fault", ["kill", "full disk"])
@pytest.mark.parametrize("name", WRITERS)
def test_a_fault_at_any_step_leaves_all_of_the_change_or_none(project, tmp_path, name, fault):
    line = WRITERS[name].format(**prepared(project))
    PREPARATIONS.get(name, lambda project: None)(project)
    saved = shutil.copytree(project.root, tmp_path / "saved")
    settings = shutil.copytree(user_settings(), tmp_path / "settings")
    files_before = own_files(project)
    claims_before = claims(project)
    restore(project, saved)
    run(project, line)
    claims_after, files_after = claims(project), own_files(project)

    for step in itertools.count():
        restore(project, saved)
        shutil.copytree(settings, user_settings(), dirs_exist_ok=True)
        reached = tmp_path / f"reached-{step}"
        code = wait(fork(lambda step=step, reached=reached: faulty_run(project, line, step, fault, reached)))
        if not reached.exists():
            break
        assert code in ((-signal.SIGKILL,) if fault == "kill" else (0, FAILED)), step
        found = claims(project)
        assert found in ((claims_after,) if code == 0 else (claims_before, claims_after)), step
        for path, content in own_files(project).items():
            assert content in (files_before.get(path), files_after.get(path)), (step, path)
        if found != claims_after or own_files(project) != files_after:
            run(project, line)
        assert (claims(project), own_files(project)) == (claims_after, files_after), step
        assert Maintenance(Options(Place(project.folder))).check()["ok"], step
        if name == "purge":
            assert "Zebrafish" not in text_in(project.folder), step
    assert step > 0 or name in ("patterns", "learn")  # Only SQLite writes for `learn`, which a kill reaches.


def prepared(project):
    Memory.init(project.root.parent / "handbook")
    project.write("RULES.md", "# Rules\n\n- Never deploy on Fridays\n- Keep commits small\n")
    shared, _ = project.memory.remember_many(
        [{"text": "Zebrafish hosts the site"}, {"text": "Logs are kept for 30 days"}]
    )
    ids = {
        "shared": shared.id,
        "cited": project.store("The readme has a title", evidence=["README.md"]),
        "local": project.store("My editor is modal", privacy="local"),
        "conflict": project.memory.remember("Logs are kept for 90 days").conflict.id,
    }
    project.commit()
    return ids


def drop_in_the_inbox(project, text):
    project.write("memory/sync/inbound/a.md", text)
    os.utime(project.folder / "sync/inbound/a.md", (0, 0))


def rename_a_documented_file(project):
    project.write("docs/setup.md", "How to set it up\n")
    project.write("GUIDE.md", "Read `docs/setup.md` first.\n")
    project.commit()
    project.git("mv", "docs/setup.md", "docs/install.md")
    project.commit()


def run(project, line):
    arguments = [word.replace("_", " ") for word in line.split()]
    with contextlib.chdir(project.root), contextlib.redirect_stdout(io.StringIO()):
        return root.zeref(arguments, standalone_mode=False)


def faulty_run(project, line, step, fault, reached):
    def strike():
        reached.touch()
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before_change(step, strike, commits_too=fault == "kill")
    try:
        run(project, line)
    except (ZerefError, OSError) as error:  # The command line turns both into a message.
        return FAILED if "full" in str(error) or "space" in str(error) else UNCLEAR
    return 0


def before_change(step, strike, *, commits_too):
    """Call `strike` just before the change to a file, or the commit, that has this number."""
    counter, connect = itertools.count(), sqlite3.connect

    def count():
        if next(counter) == step:
            strike()

    def on_audit(name, details):
        opens_to_write = name == "open" and details[2] & (os.O_WRONLY | os.O_RDWR) and details[0] != os.devnull
        makes_nothing = name == "os.mkdir" and os.path.isdir(details[0])
        if (opens_to_write or name in CHANGES) and not makes_nothing and not isinstance(details[0], int):
            count()

    def on_statement(action, verb, *_):
        if action == sqlite3.SQLITE_TRANSACTION and verb == "COMMIT":
            count()
        return sqlite3.SQLITE_OK

    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_authorizer(on_statement)
        return db

    sys.dont_write_bytecode = True
    sys.addaudithook(on_audit)
    if commits_too:
        sqlite3.connect = traced


def user_settings():
    os.makedirs(folder := os.environ["XDG_CONFIG_HOME"], exist_ok=True)
    return folder


def restore(project, saved):
    shutil.rmtree(project.root)
    shutil.copytree(saved, project.root)


def claims(project):
    """All that the memory says, without the ids and times that differ from run to run."""
    memory = project.with_local
    found = [
        claim for status in ("current", "pending", "superseded", "retracted") for claim in memory.list(status=status)
    ]
    said = [
        (one.text, one.status, one.privacy, one.pinned, one.disputed, one.topic, one.rule, one.evidence)
        for one in found
    ]
    return sorted(map(repr, said))


def own_files(project):
    """The user's files, outside the memory."""
    paths = (path for path in project.root.rglob("*") if path.is_file() and not path.name.endswith(".zeref-tmp"))
    names = {path: path.relative_to(project.root) for path in paths}
    return {name: path.read_bytes() for path, name in names.items() if name.parts[0] not in (".git", "memory")}


def text_in(folder):
    return "".join(path.read_bytes().decode(errors="replace") for path in folder.rglob("*") if path.is_file())
