"""What a released main offered keeps working: its names, flags and JSON keys, and the memories that it stored.

Run this file to add what is new to promised.txt. A line is never taken out.
"""

import inspect
import json
import os
import shutil
import sys
import tempfile
import typing
from pathlib import Path

import click
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import Project
from test_docs import commands

import zeref
import zeref.context
import zeref.routing
from zeref.model.requests import Proposal, Query

PROMISED = Path(__file__).with_name("promised.txt")
STORES = Path(__file__).with_name("stores")


def python_names(name, value):
    yield name
    if inspect.ismodule(value):
        for member in value.__all__:
            yield from python_names(f"{name}.{member}", getattr(value, member))
    elif inspect.isclass(value):
        yield from (
            f"{name}.{field.name}"
            for field in getattr(value, "__dataclass_fields__", {}).values()
            if field.name[0] != "_"
        )
        built_by_users = value is zeref.context.ContextEngine
        for member in vars(value):
            if member[0] != "_" or (member == "__init__" and built_by_users):
                yield from python_names(f"{name}.{member}", getattr(value, member))
    elif inspect.isroutine(value):
        for place, parameter in enumerate(
            one for one in inspect.signature(value).parameters.values() if one.name != "self"
        ):
            yield f"{name}({parameter.name}{'' if parameter.kind >= parameter.KEYWORD_ONLY else f' at {place}'})"


def flags():
    for _, name, command, _ in commands():
        for parameter in command.params:
            label = parameter.opts[0] if isinstance(parameter, click.Option) else "ARGUMENT"
            yield f"zeref {name} {label}"
            yield from (f"zeref {name} {label} {choice}" for choice in getattr(parameter.type, "choices", ()))
    yield from (f"remember takes {name}" for name in Proposal._fields)
    yield from (f"recall takes {name}" for name in Query._fields)


def keys(name, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{name}.{key}"
            is_claim = isinstance(inner, dict) and "superseded_by" in inner  # Its keys are pinned once, under `list`.
            yield from () if is_claim else keys(f"{name}.{key}", inner)
    elif isinstance(value, list):
        yield from (
            key for item in value if name == "list" or "superseded_by" not in str(item) for key in keys(name, item)
        )


def json_keys(project):
    def run(*arguments):
        reply = project.json(*arguments, ok=[0, 1, 4])
        found.update(keys(arguments[0], reply))
        return reply

    found = set()
    project.write("notes.md", "# Notes\n\nIcons are drawn as SVG.\n")
    claim = run("remember", "Logs are kept for 30 days", "--evidence", "README.md")["id"]
    conflict = run("remember", "Logs are kept for 90 days")["conflict"]["id"]
    for line in (
        *(
            "init",
            "recall logs",
            "read",
            "list",
            f"show {claim}",
            "log",
            "status",
            "conflicts",
            "handoff codex",
            "check",
        ),
        *(
            "snapshot one",
            "diff",
            "scan",
            "import notes.md missing.bin",
            "export jsonl",
            "report",
            "adapters",
            "route low",
        ),
        *(f"resolve {conflict} --keep both --by Tester", "semantic off", f"purge {claim} --by Tester"),
    ):
        project.write("missing.bin", b"\0\1")
        run(*line.split())
    return found


def offered(folder):
    names = (name for module in (zeref, zeref.context, zeref.routing) for name in python_names(module.__name__, module))
    return {*names, *flags(), *(f"json {key}" for key in json_keys(Project.create(folder / "project")))}


def test_the_public_surface_is_what_was_promised(tmp_path):
    promised, now = set(PROMISED.read_text().splitlines()), offered(tmp_path)
    assert sorted(promised - now) == [], "a promise is broken"
    assert sorted(now - promised) == [], "if these are to be kept for ever, run python tests/test_promises.py"


def test_the_annotations_of_the_public_names_can_be_resolved():
    assert typing.get_type_hints(zeref.Claim)["rule"] == zeref.Rule | None
    methods = [method for name, method in inspect.getmembers(zeref.Memory, callable) if not name.startswith("_")]
    assert all("return" in typing.get_type_hints(method) for method in methods)


@pytest.mark.parametrize("store", sorted(STORES.iterdir()), ids=lambda store: store.name)
def test_a_memory_stored_by_a_release_opens_whole(store, tmp_path):
    project = Project(shutil.copytree(store, tmp_path / "project"))
    (project.root / "stored").rename(project.folder)
    expected, history, memory = (
        json.loads((store / "expected.json").read_bytes()),
        project.history(),
        project.with_local,
    )
    for status, claims in expected["claims"].items():
        found = [claim.to_json() for claim in memory.list(status=status)]
        assert [{key: one[key] for key in claim} for one, claim in zip(found, claims, strict=True)] == claims
    assert [conflict.id for conflict in memory.conflicts()] == expected["conflicts"]
    assert [[one.id for one in pair] for pair in memory.close_pairs()] == expected["close_pairs"]
    assert project.json("diff", "first")["added"] and project.json("check")["ok"]
    assert project.history() == history and not list(project.folder.glob("sync/inbound/*"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        lines = offered(Path(scratch)) | set(PROMISED.read_text().splitlines())
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(lines)))
