"""Finding the definition that `path#Symbol` names."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_DEFINITION = re.compile(
    r"(?!import|use_|parameter|formal_|optional_parameter|block_sequence|attribute_item)"
    r"(?:\w+_(?:definition|declaration|item|spec|signature|specifier)"
    r"|(?:variable|init)_declarator|(?:variable_)?assignment|(?:block_mapping_)?pair|preproc_(?:function_)?def"
    r"|class|module|(?:singleton_)?method|const_element|enum_(?:variant|constant|assignment)|type_alias)"
)
_NAME_FIELDS = ("name", "declarator", "left", "key")
_NAME_KINDS = ("identifier", "simple_identifier", "type_identifier", "name")
_MAX_NESTING = 20


def find(root: "SgNode", symbol: str) -> list["SgNode"]:
    """The least nested definitions of `name`, `Class.name` or `Type::name`. Overloads make more than one."""
    *owners, name = re.split(r"\.|::|#", symbol)
    found: dict[int, list[SgNode]] = {}
    for node in _defining(root, name):
        around = _owners(node)
        remaining = iter(around)
        if all(owner in remaining for owner in owners):
            parent = node.parent()
            whole = parent if parent and parent.kind() == "decorated_definition" else node
            found.setdefault(len(around), []).append(whole)
    return found[min(found)] if found else []


def _defining(root: "SgNode", name: str) -> Iterator["SgNode"]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if name not in node.text():
            continue
        if _name_of(node) == name and node.kind() != "impl_item":
            yield node
        else:
            waiting += reversed(node.named_children())


def _owners(node: "SgNode") -> list[str]:
    """The names of the definitions that hold this one, from the outside in."""
    names = [name for ancestor in reversed(node.ancestors()) if (name := _name_of(ancestor))]
    if receiver := node.field("receiver"):  # A method in Go stands beside its type.
        names += re.findall(r"\w+", receiver.text().partition("[")[0])[-1:]
    return names


def _name_of(node: "SgNode") -> str | None:
    """None for a node that defines nothing."""
    if not _DEFINITION.fullmatch(node.kind()):
        return None
    if node.kind() == "impl_item":
        implemented = node.field("type")
        return implemented.text().partition("<")[0] if implemented else None
    if node.kind().endswith("_specifier") and not node.field("body"):  # `struct point p` only uses the type.
        return None
    named = _naming_child(node) or next((one for one in node.children() if one.kind() in _NAME_KINDS), None)
    for _ in range(_MAX_NESTING):  # In C, the name lies within declarators of pointers, arrays and functions.
        if named is None or (inner := _naming_child(named)) is None:
            break
        named = inner
    return named.text().strip("\"'") if named else None


def _naming_child(node: "SgNode") -> "SgNode | None":
    return next(filter(None, map(node.field, _NAME_FIELDS)), None)
