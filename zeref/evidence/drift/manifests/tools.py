"""Files that give only the versions of languages, tools and services."""

import re

from zeref.evidence.drift.manifests.manifest import Manifest, strings, table

_IMAGE = r"(?:[^\s@]*/)?([\w.-]+):([\w.-]+)(?:@.*)?"


def version_file(text: str, name: str) -> Manifest:
    tool = "node" if name.lower() == ".nvmrc" else name.lower().removeprefix(".").removesuffix("-version")
    lines = _words_by_line(text)
    return Manifest(versions={tool: lines[0][0]} if lines else {})


def tool_versions(text: str, _name: str) -> Manifest:
    return Manifest(versions={words[0]: words[1] for words in _words_by_line(text) if len(words) > 1})


def dockerfile(text: str, _name: str) -> Manifest:
    arguments: dict[str, str] = {}
    images = []
    for instruction, *rest in _words_by_line(text):
        operands = [word for word in rest if not word.startswith("--")]
        if instruction.upper() == "ARG" and operands:
            key, _, default = operands[0].partition("=")
            arguments.setdefault(key, default.strip("\"'"))
        elif instruction.upper() == "FROM" and operands:
            images.append(re.sub(r"\$\{?(\w+)\}?", lambda match: arguments.get(match[1], ""), operands[0]))
    return _versions_of(images)


def compose(text: str, _name: str) -> Manifest:
    from zeref.text.yaml import parse_mapping

    services = table(parse_mapping(text), "services")
    return _versions_of(strings([table(services, name).get("image") for name in services]))


def _versions_of(images: list[str]) -> Manifest:
    matches = (re.fullmatch(_IMAGE, image) for image in images)
    return Manifest(versions={match[1]: match[2] for match in matches if match})


def _words_by_line(text: str) -> list[list[str]]:
    lines = (line.partition("#")[0].split() for line in text.splitlines())
    return [words for words in lines if words]
