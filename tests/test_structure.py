"""`scan`: the project's files, their references, and what has changed."""

import subprocess
import time

import pytest
from support import fake_token

from zeref.guards.privacy import Scanner
from zeref.project import scan as structure
from zeref.project.locate import Place
from zeref.project.scan import neighbours


def scan(place, *progress):
    return structure.scan(place, Scanner().mask, *progress)


@pytest.fixture
def place(tmp_path):
    return Place(tmp_path / "my #1 project" / "memory")


def write(place, files):
    for name, content in files.items():
        (place.root / name).parent.mkdir(parents=True, exist_ok=True)
        (place.root / name).write_bytes(content.encode() if isinstance(content, str) else content)


PYTHON = '''"""
import shop.quoted
"""
import json, shop.db as db  # import shop.quoted
from . import (
    tax,  # a comment, quoted
    missing,
)
from ..util.money import Money
def late(:
    from shop.util import helper
'''
SCRIPT = """// import "./quoted"
import a, {
  b,
} from "./api.js";
export * from '../lib';
const lazy = import("./view"), data = require("./data.json"), url = "http://x"; import "./theme.css";
import React from "react";
"""
MARKDOWN = "[a](../src/a.py#L3) ![b](my%20plan.png) [c][c] [d](https://example.com/e.md) `[e](e.md)`\n\n[c]: /guide/\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "linked", "unlinked"),
    [
        (
            "src/shop/orders/cart.py",
            PYTHON,
            ["src/shop/db.py", "src/shop/orders/tax.py", "src/shop/util/__init__.py", "src/shop/util/money.py"],
            ["src/shop/__init__.py", "src/shop/quoted.py", "src/shop/orders/quoted.py", "tools/json.py"],
        ),
        (
            "web/app/main.tsx",
            SCRIPT,
            ["web/app/api.ts", "web/app/data.json", "web/app/theme.css", "web/app/view.tsx", "web/lib/index.js"],
            ["web/app/quoted.ts", "web/app/react.js"],
        ),
        ("docs/a.md", MARKDOWN, ["docs/my plan.png", "guide/README.md", "src/a.py"], ["docs/e.md"]),
    ],
    ids=["python", "typescript", "markdown"],
)
def test_references_link_files_both_ways(place, name, text, linked, unlinked, encoding):
    write(place, dict.fromkeys(linked + unlinked, "") | {name: text.replace("\n", "\r\n").encode(encoding)})

    scan(place)

    assert neighbours(place, f"./{name}") == linked
    assert neighbours(place, str(place.root / linked[0])) == [name]


@pytest.mark.parametrize("repository", [True, False])
def test_a_scan_reports_what_changed_and_passes_over_what_git_ignores(place, repository):
    write(place, {"a.py": "import b", "b.py": "1", "c.py": "2", "d.py": "3", ".gitignore": "dist/", "dist/x.js": "4"})
    write(place, {"memory/hot.md": "5"})
    if repository:
        subprocess.run("git init -q && git add .", shell=True, cwd=place.root, check=True)
    steps = []
    assert scan(place, lambda *step: steps.append(step)).added == [".gitignore", "a.py", "b.py", "c.py", "d.py"]
    assert steps[-1] == (5, 5)

    write(place, {"a.py": "import e", "new.py": "6"})
    (place.root / "c.py").rename(place.root / "e.py")
    (place.root / "d.py").unlink()
    found = scan(place).to_json()

    assert (found["added"], found["changed"], found["deleted"]) == (["new.py"], ["a.py"], ["d.py"])
    assert found["renamed"] == [{"from": "c.py", "to": "e.py"}] and neighbours(place, "a.py") == ["e.py"]


def test_limits_are_reported(place, monkeypatch):
    monkeypatch.setattr(structure, "MAX_FILES", 2)
    monkeypatch.setattr(structure, "MAX_BYTES", 5)
    write(place, {"a.py": "import b", "b.py": "", "c.py": ""})

    found = scan(place)

    assert (found.files, found.omitted, found.skipped) == (2, 1, [("a.py", "over 5 bytes")])


def test_a_missing_or_damaged_record_knows_nothing_and_the_next_scan_mends_it(place):
    write(place, {"a.py": "import b", "b.py": ""})
    assert neighbours(place, "a.py") == [] and not place.state.exists()
    write(place, {"memory/state/structure.sqlite": "not a database" * 500})
    assert neighbours(place, "a.py") == []

    assert scan(place).links == 1 and neighbours(place, "a.py") == ["b.py"]


def test_odd_files_are_read_in_linear_time(place):
    odd = {"a.py": "import (\n" * 50_000, "b.py": " " * 900_000, "c.py": "import a" + " " * 900_000 + ",("}
    write(place, odd | {"d.js": "import " + " " * 900_000, "e.js": "/* " * 300_000, "f.py": "import " + ", " * 400_000})
    start = time.process_time()

    assert scan(place).files == 6 and time.process_time() - start < 5


def test_a_file_name_that_is_a_credential_is_masked(project):
    project.write(f"keys/{fake_token()}.md", "x\n")
    project.write("a.md", f"[one](keys/{fake_token()}.md) and [two](README.md)\n")
    assert "keys/{redacted}.md: its name holds a credential" in project.run("scan").stdout
    assert fake_token().encode() not in (project.folder / "state/structure.sqlite").read_bytes()
    assert neighbours(Place(project.folder), "a.md") == ["README.md"]
