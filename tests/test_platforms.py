"""Sandboxes, network drives, worktrees, and what Windows and macOS ask of a write. Their refusals are injected."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import CHECKOUT, COMMAND

from zeref.guards.privacy import Scanner
from zeref.project import drives, files
from zeref.project.locate import Place
from zeref.raw import index
from zeref.store import database

posix = pytest.mark.skipif(os.name != "posix", reason="It needs sh and fcntl.")


@pytest.fixture
def worktree(project, tmp_path):
    project.write(".gitignore", ".zeref/\n")
    project.store("Logs are kept for 30 days")
    project.commit()
    project.git("worktree", "add", "-q", "--detach", str(tmp_path / "other tree"))
    return type(project)(tmp_path / "other tree")


def test_a_fresh_clone_is_read_in_a_sandbox_where_nothing_can_be_written(project, tmp_path):
    sandbox = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--ro-bind", tmp_path, tmp_path]
    if not shutil.which("bwrap") or subprocess.run([*sandbox, "true"], capture_output=True).returncode:
        pytest.skip("Bubblewrap does not work here.")
    project.store("Logs are kept for 30 days")
    project.commit()
    for folder in (project.root, project.clone("clone").root):
        assert "30 days" in subprocess.check_output([*sandbox, *COMMAND, "recall", "logs"], cwd=folder, text=True)


def test_the_nearest_mount_names_the_file_system():
    mounts = {str(Path("/")): "ext4", str(Path("/mnt/team")): "nfs4"}
    assert drives.file_system_of(Path("/mnt/team/shop"), mounts) == "nfs4"
    assert drives.file_system_of(Path("/mnt/teams/shop"), mounts) == "ext4"


@posix
@pytest.mark.parametrize(("file_system", "journal"), [("ext4", "wal"), ("nfs4", "delete"), ("smbfs", "delete")])
def test_no_database_has_a_write_ahead_log_on_a_network_drive(project, monkeypatch, file_system, journal):
    monkeypatch.setattr(drives, "_mounts", lambda: {"/": file_system})
    shutil.rmtree(project.folder / "state")
    project.store("Logs are kept for 30 days")
    assert project.texts() == ["Logs are kept for 30 days"]
    place = Place(project.folder)
    index.Store(place, index.tools_index(place), Scanner()).close()
    for path in (place.state / database.NAME, index.tools_index(place)):
        with closing(sqlite3.connect(path)) as db:
            assert db.execute("PRAGMA journal_mode").fetchone() == (journal,)


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (100, b"old")])
def test_on_windows_a_write_waits_a_while_for_a_reader(tmp_path, monkeypatch, refusals, content):
    (path := tmp_path / "hot.md").write_bytes(b"old")
    waits, replace = [], os.replace

    def replace_once_closed(source, target):
        if len(waits) < refusals:
            raise PermissionError
        replace(source, target)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=waits.append))
    monkeypatch.setattr(os, "replace", replace_once_closed)
    if content == b"old":
        with pytest.raises(PermissionError):
            files.write_atomic(path, b"new")
    else:
        files.write_atomic(path, b"new")
    assert [one.read_bytes() for one in tmp_path.iterdir()] == [content] and sum(waits) < 2


@posix
def test_on_macos_a_durable_write_flushes_the_drives_cache(tmp_path, monkeypatch):
    requests = []
    fcntl = SimpleNamespace(F_FULLFSYNC="full", fcntl=lambda descriptor, request: requests.append(request))
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    files.write_atomic(tmp_path / "view", b"x")
    assert requests == []
    files.write_atomic(tmp_path / "history", b"x", durable=True)
    assert requests == ["full", "full"]  # The file, then its folder.


@posix
def test_on_windows_the_clones_launcher_hands_over_to_the_installed_zeref(tmp_path):
    (tmp_path / "zeref.exe").write_text('#!/bin/sh\necho "installed $1"\n')
    (tmp_path / "zeref.exe").chmod(0o755)
    env = {"OS": "Windows_NT", "PATH": str(tmp_path)}
    assert subprocess.check_output([CHECKOUT / "scripts" / "zeref", "mcp"], env=env) == b"installed mcp\n"


@posix
def test_the_example_git_hook_checks_in_a_worktree_too(project, worktree):
    project.write(".zeref/scripts/zeref", f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (project.root / ".zeref/scripts/zeref").chmod(0o755)
    (project.root / ".git/hooks").mkdir(exist_ok=True)
    shutil.copy(CHECKOUT / "docs/examples/pre-commit", project.root / ".git/hooks")
    commit = ["git", "commit", "-qam", "Work", "--allow-empty"]
    env = os.environ | {"PATH": os.pathsep.join([os.path.dirname(shutil.which("git")), os.defpath])}

    assert subprocess.run(commit, cwd=worktree.root, env=env).returncode == 0
    for path in worktree.folder.glob("audit/**/*.jsonl"):
        path.write_text("damaged")
    assert subprocess.run(commit, cwd=worktree.root, env=env).returncode == 1


def test_claude_codes_memory_is_found_from_a_worktree(project, worktree, tmp_path):
    name = re.sub("[^A-Za-z0-9]", "-", str(project.root.resolve()))
    project.write(tmp_path / "claude/projects" / name / "memory/style.md", "Prefer small commits.\n")
    done = worktree.run("init", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "claude")})
    assert "1 Claude Code memory file" in done.stdout + done.stderr
