"""The files of task runners: make, just, Task and mise."""

import re
import tomllib

from zeref.evidence.drift.manifests.manifest import Manifest, commands_in, strings, table, versions_in

_MAKE_RULE = r"(?m)^([^\s#:=][^#:=\n]*)::?(?![:=])(.*(?:\n\t.*)*)"
_JUST_RECIPE = r"(?m)^@?([A-Za-z_][\w-]*)(?:[ \t][^:\n]*)?:(?!=)(.*(?:\n[ \t]+.*)*)"
_JUST_ALIAS = r"(?m)^alias[ \t]+([\w-]+)[ \t]*:=[ \t]*(\S+)"


def makefile(text: str, _name: str) -> Manifest:
    tasks: dict[str, str] = {}
    for targets, recipe in re.findall(_MAKE_RULE, text.replace("\\\n", " ")):
        for target in targets.split():
            if not target.startswith("."):
                tasks[target] = tasks.get(target, "") + recipe
    return Manifest(tasks)


def justfile(text: str, _name: str) -> Manifest:
    return Manifest(dict(re.findall(_JUST_RECIPE, text) + re.findall(_JUST_ALIAS, text)))


def taskfile(text: str, _name: str) -> Manifest:
    from zeref.text.yaml import parse_mapping

    return Manifest(_with_aliases(table(parse_mapping(text), "tasks"), "aliases"))


def mise(text: str, _name: str) -> Manifest:
    document = tomllib.loads(text)
    versions = {}
    for tool, version in versions_in(table(document, "tools")).items():
        versions[re.split("[:/]", tool)[-1]] = version  # A tool may have its source in front, as in `npm:prettier`.
    return Manifest(_with_aliases(table(document, "tasks"), "alias"), versions=versions)


def _with_aliases(tasks: dict[str, object], key: str) -> dict[str, str]:
    found = commands_in(tasks)
    for name in tasks:
        for alias in strings(table(tasks, name).get(key)):
            found[alias] = name
    return found
