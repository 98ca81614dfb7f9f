"""The value of a setting or a constant."""

import posixpath
import re

from zeref.evidence.drift import roles
from zeref.evidence.drift.kinds.kind import Kind
from zeref.evidence.drift.mention import Mention
from zeref.evidence.drift.search import Needle, longest_word
from zeref.evidence.drift.trees import FileTree
from zeref.model.names import Loss, Name

_UP_TO_THE_SIGN = r"""["']?[ \t]*(?::[ \t]*[\w\[\]&]*[ \t]*)?"""
"""A name may be quoted, and may have a type after it."""
_FROM_THE_SIGN = r"""[=:]>?[ \t]*["']?"""
_ASSIGNS = _UP_TO_THE_SIGN + _FROM_THE_SIGN
_ANY_VALUE = r"""([\w.-]+)["']?[ \t]*(?:[,;})#\r\n]|//|\Z)"""
_SAFE_TO_SHOW = r"\d[\d._]{0,11}|[Tt]rue|[Ff]alse|[a-z][a-z.-]{0,15}\d{0,4}"
_SECTION = rb"(?m)^(\[.*)((?:\n(?!\[).*)*)"
_WORDS_THAT_STAND_ALONE = ("port",)
_FILLERS = ("the", "a", "an", "on", "at", "to", "with", "uses", "use", "default", "and", "of", "in", "is")


class Settings(Kind):
    def resolve(self, mention: Mention, tree: FileTree, scope: str) -> Name | None:
        for needle in self.needles_to_resolve(mention, scope):
            if path := tree.find(needle):
                return Name("setting", mention.said, path, mention.value, needle.scope)
        return _in_a_section(mention, tree, scope)

    def loss(self, name: Name, tree: FileTree) -> Loss | None:
        """If the setting has no plain value any more, nothing is known against the statement."""
        needle = self.needle_to_keep(name)
        others = _values(name.said, tree.read(name.where))
        if needle is None or not others or self.is_held_by(name, name.where, tree.read(name.where), tree):
            return None
        if len(others) > 1 and tree.find(needle):
            return None
        return _other_value(name, others)

    def is_held_by(self, name: Name, path: str, data: bytes, tree: FileTree) -> bool:
        return _needle(name.said, name.value, "").occurs_in(data)

    def disagreement(self, mention: Mention, tree: FileTree, scope: str) -> Loss | None:
        """Only a constant's name is particular enough to be sure which setting is meant."""
        if not re.fullmatch(r"[A-Z]\w*_\w+", mention.said) or not mention.value[0].isdigit():
            return None
        if self.resolve(mention, tree, scope):
            return None
        assignment = Needle((mention.said,), rf"{mention.said}{_ASSIGNS}\d", r"(?<!\w)", scope, in_tests=False)
        path = tree.find(assignment)
        others = _values(mention.said, tree.read(path)) if path else []
        return _other_value(Name("setting", mention.said, path, mention.value), others) if path and others else None

    def needles_to_resolve(self, mention: Mention, scope: str) -> list[Needle]:
        return [_needle(mention.said, mention.value, folder) for folder in dict.fromkeys((scope, ""))]

    def needle_to_keep(self, name: Name) -> Needle | None:
        return _needle(name.said, name.value, name.scope)


def _in_a_section(mention: Mention, tree: FileTree, scope: str) -> Name | None:
    """A manifest may have the first word of "test timeout" in a section's title, and only the second in the key."""
    subject, _, key = mention.said.lower().partition(" ")
    if not key:
        return None
    for path in tree.manifest_paths:
        if path.endswith((".toml", ".ini", ".cfg")) and posixpath.dirname(path) in roles.ancestors(scope):
            for title, section in re.findall(_SECTION, tree.read(path)):
                if subject.encode() in title and _needle(key, mention.value, "").occurs_in(section):
                    return Name("setting", key, path, mention.value)
    return None


def _key(said: str) -> str:
    """A pattern for the setting's name. "Line length" is also `line-length` and `MAX_LINE_LENGTH`."""
    if re.fullmatch(r"[A-Za-z][a-z]*(?: [A-Za-z][a-z]*)?", said):
        words = [word for word in said.lower().split() if word not in _FILLERS or word == said]
        return f"(?i:{'[_-]?'.join(words[-1:] if words[-1] in _WORDS_THAT_STAND_ALONE else words)})"
    return re.escape(said.rpartition(".")[2])


def _needle(said: str, value: str, scope: str) -> Needle:
    spellings = {value}
    if value.lower() in ("true", "false"):
        spellings = {value.lower(), value.capitalize()}
    elif re.fullmatch(r"\d+(?:[,_]\d{3})*", value):
        number = int(re.sub(r"\D", "", value))
        spellings = {str(number), f"{number:_}"}
    alternatives = "|".join(map(re.escape, sorted(spellings)))
    is_identifier = _key(said) == re.escape(said.rpartition(".")[2])
    words = [longest_word(said.rpartition(".")[2])] if is_identifier else sorted(map(longest_word, spellings))
    before = rf"(?<![A-Za-z0-9]){_key(said)}{_UP_TO_THE_SIGN}"
    pattern = rf"{_FROM_THE_SIGN}(?:{alternatives})(?:\.0)?(?![\w.-])"
    return Needle(tuple(words), pattern, before, scope, in_tests=False)


def _values(said: str, data: bytes) -> list[str]:
    pattern = rf"(?m)^(?![ \t]*(?:#|//)).{{0,120}}?(?<![A-Za-z0-9]){_key(said)}{_ASSIGNS}{_ANY_VALUE}"
    found = (value.decode() for value in re.findall(pattern.encode(), data))
    return list(dict.fromkeys(value for value in found if re.fullmatch(_SAFE_TO_SHOW, value)))


def _other_value(name: Name, others: list[str]) -> Loss | None:
    alike = [value for value in others if value[0].isdigit() == name.value[0].isdigit()]
    if not alike:
        return None
    said = " ".join(word for word in name.said.split() if word.lower() not in _FILLERS) or name.said
    return Loss(name, f"{name.where} has {said} {alike[0]}, not {name.value}", alike[0])
