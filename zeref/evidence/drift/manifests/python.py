"""The manifests of pip, uv, Poetry, PDM, Pipenv, setuptools, tox and Poe."""

import re
import tomllib
from collections.abc import Iterable
from itertools import product

from zeref.evidence.drift.manifests.manifest import (
    Manifest,
    commands_in,
    one_version,
    own_version,
    strings,
    table,
    versions_in,
)

MAX_ENVIRONMENTS = 1000
_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:\(?([<>=~!][^;#)]*)|[;#@]|$)"


def pyproject(text: str, _name: str) -> Manifest:
    document = tomllib.loads(text)
    project = table(document, "project")
    poetry = table(document, "tool", "poetry")
    lists = [
        table(document, "build-system").get("requires"),
        table(document, "tool", "uv").get("dev-dependencies"),
        *table(document, "tool", "pdm", "dev-dependencies").values(),
        *table(document, "dependency-groups").values(),
        *table(project, "optional-dependencies").values(),
        project.get("dependencies"),
    ]
    dependencies = {}
    for lines in lists:
        dependencies.update(_requirements(strings(lines)))
    for group in table(poetry, "group"):
        dependencies.update(versions_in(table(poetry, "group", group, "dependencies")))
    dependencies.update(versions_in(table(poetry, "dev-dependencies") | table(poetry, "dependencies")))

    versions = own_version(project) | own_version(poetry)
    for python in strings([dependencies.pop("python", None), project.get("requires-python")]):
        versions["python"] = python
    tasks = commands_in(
        table(project, "scripts") | table(poetry, "scripts") | table(document, "tool", "pdm", "scripts")
    )
    tasks |= commands_in(table(document, "tool", "poe", "tasks")) | _environments(table(document, "tool", "tox"))
    return Manifest(tasks, dependencies, versions)


def requirements(text: str, _name: str) -> Manifest:
    return Manifest(dependencies=_requirements(text.splitlines()))


def pipfile(text: str, _name: str) -> Manifest:
    document = tomllib.loads(text)
    dependencies = versions_in(table(document, "dev-packages") | table(document, "packages"))
    versions = one_version("python", table(document, "requires").get("python_version"))
    return Manifest(dependencies=dependencies, versions=versions)


def setup_cfg(text: str, _name: str) -> Manifest:
    sections = _sections(text)
    options = sections.get("options", {})
    lists = [*sections.get("options.extras_require", {}).values(), options.get("install_requires", "")]
    versions = one_version("python", options.get("python_requires"))
    return Manifest(dependencies=_requirements("\n".join(lists).splitlines()), versions=versions)


def tox_ini(text: str, _name: str) -> Manifest:
    sections = _sections(text)
    core = sections.get("tox", {})
    tasks = dict.fromkeys(_expanded(core.get("env_list") or core.get("envlist", "")), "")
    for section, options in sections.items():
        if section.startswith("testenv:"):
            tasks.update(dict.fromkeys(_expanded(section.removeprefix("testenv:")), options.get("commands", "")))
    return Manifest(tasks)


def tox_toml(text: str, _name: str) -> Manifest:
    return Manifest(_environments(tomllib.loads(text)))


def _requirements(lines: Iterable[str]) -> dict[str, str]:
    matches = (re.match(_REQUIREMENT, line) for line in lines)
    return {match[1]: (match[2] or "").strip(" \\") for match in matches if match}


def _environments(tox: dict[str, object]) -> dict[str, str]:
    return dict.fromkeys(strings(tox.get("env_list")), "") | commands_in(table(tox, "env"))


def _expanded(names: str) -> list[str]:
    """The environments in a list such as `py{311,312}-unit, lint`."""
    found: list[str] = []
    for name in re.findall(r"(?:[\w.-]|\{[^{}]*\})+", names):
        choices = [part.replace(" ", "").split(",") for part in re.split("[{}]", name)]
        for parts in product(*choices):
            if len(found) == MAX_ENVIRONMENTS:
                raise ValueError("There are too many environments.")
            found.append("".join(parts))
    return found


def _sections(text: str) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#", ";"))
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError("The file is not valid INI.") from error
    return {name: dict(parser[name]) for name in parser.sections()}
