import os
import sys

import pytest
from support import Project

from zeref import Memory, bootstrap

if not bootstrap.has_libraries():  # `python3 -m pytest`, where only the clone's own environment has them.
    if not os.path.isdir(bootstrap.LIBRARIES):
        pytest.exit("Zeref's libraries are not installed. Run scripts/test, which installs them.", 1)
    sys.path.insert(1, bootstrap.LIBRARIES)
    os.environ["PYTHONPATH"] = bootstrap.LIBRARIES


@pytest.fixture(autouse=True)
def own_environment(tmp_path_factory, monkeypatch):
    """No test sees the settings, or the git configuration, of whoever runs it."""
    home = tmp_path_factory.mktemp("settings")
    for name in ("ZEREF_DIR", "ZEREF_COMMAND", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
        monkeypatch.delenv(name, raising=False)
    values = {"XDG_CONFIG_HOME": str(home / "config"), "XDG_STATE_HOME": str(home / "state")}
    values |= {"XDG_DATA_HOME": str(home / "data")}
    values |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "ZEREF_DEBUG": "1"}
    values |= {f"GIT_{role}_NAME": "Tester" for role in ("AUTHOR", "COMMITTER")}
    values |= {f"GIT_{role}_EMAIL": "tester@example.com" for role in ("AUTHOR", "COMMITTER")}
    for name, value in values.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def memory(tmp_path):
    """A real memory in a temporary folder, with no git."""
    return Memory.init(tmp_path)


@pytest.fixture
def project(tmp_path):
    """A git repository, with a space in its path and a committed memory."""
    return Project.create(tmp_path / "my project")
