"""Names that are found by searching the code: symbols and environment variables, flags, and routes."""

import re
from collections import Counter

from zeref.evidence.drift import roles
from zeref.evidence.drift.kinds.kind import Kind
from zeref.evidence.drift.mention import Mention
from zeref.evidence.drift.search import Needle, longest_word
from zeref.evidence.drift.trees import FileTree
from zeref.model.names import Loss, Name

_KEYWORDS = "def|class|function|fn|func|fun|type|interface|struct|enum|trait|const|static|module|record|macro_rules!"
_DEFINING = rf"(?:\b(?:{_KEYWORDS}) (?:\([^()]*\) |self\.)?|\bexport (?:let|var) |\b(?:public|private) [\w<>\[\], ]+ )"
_QUOTE = "[\"'`]"
_SYSTEM_FOLDERS = ("tmp", "private", "usr", "etc", "var", "opt", "dev", "bin", "home", "Users", "mnt", "proc", "path")
_PARAMETER = r"[:{<]"


class SearchedFor(Kind):
    """The first of `needles_to_resolve` that the code has is the proof that the thing exists."""

    def resolve(self, mention: Mention, tree: FileTree, scope: str) -> Name | None:
        for needle in self.needles_to_resolve(mention, scope):
            if path := tree.find(needle):
                return Name(mention.kind, mention.said, path, scope=needle.scope)
        return None

    def loss(self, name: Name, tree: FileTree) -> Loss | None:
        needle = self.needle_to_keep(name)
        if needle is None or tree.find(needle) or self.is_in_a_path(name, tree):
            return None
        place = f" from {name.scope}/" if name.scope else ""
        return Loss(name, f"`{name.said}`, which was in {name.where}, is gone{place}")

    def is_held_by(self, name: Name, path: str, data: bytes, tree: FileTree) -> bool:
        needle = self.needle_to_keep(name)
        return needle is not None and needle.occurs_in(data)

    def is_in_a_path(self, name: Name, tree: FileTree) -> bool:
        """Whether a file or a folder now gives the thing its name."""
        return False

    def successor(self, name: Name, path: str, before: bytes, after: bytes, tree: FileTree) -> str | None:
        """The word that stands in its place on lines that are otherwise the same, and that the file did not have."""
        said = name.said.encode()
        old_lines = {line.strip() for line in before.splitlines()}
        new_lines = {line.strip() for line in after.splitlines()} - old_lines
        votes: Counter[bytes] = Counter()
        for line in old_lines:
            around = re.split(rb"(?<!\w)%b(?!\w)" % re.escape(said), line)
            if len(around) == 2 and re.search(rb"\w", around[0] + around[1]):
                pattern = re.compile(re.escape(around[0]) + rb"(@?[\w/-]+)" + re.escape(around[1]))
                votes.update(match[1] for match in map(pattern.fullmatch, new_lines) if match)
        fresh = [word for word in votes if not re.search(rb"(?<!\w)%b(?!\w)" % re.escape(word), before)]
        return fresh[0].decode() if len(fresh) == 1 else None


class Symbols(SearchedFor):
    def needles_to_resolve(self, mention: Mention, scope: str) -> list[Needle]:
        """A plain word must have been defined. One that only code would have need only have been in use."""
        anywhere = _word(mention.said)
        definition = anywhere._replace(before=_DEFINING)
        needles = [definition._replace(scope=scope)] if scope else []
        if mention.firm or not mention.said.islower() or "_" in mention.said:
            needles.append(definition)
        if mention.firm:
            needles.append(anywhere._replace(in_tests=False))
        return needles

    def needle_to_keep(self, name: Name) -> Needle | None:
        needle = _in_any_case(name.said) if "-" in name.said else _word(name.said)
        return needle._replace(scope=name.scope)

    def is_in_a_path(self, name: Name, tree: FileTree) -> bool:
        paths = tree.containing(f"/{name.said}.") + tree.containing(f"/{name.said}/")
        return any(roles.is_within(path, name.scope) for path in paths)


class Flags(SearchedFor):
    def needles_to_resolve(self, mention: Mention, scope: str) -> list[Needle]:
        """A flag is the project's own if its code declares it. One that a script passes belongs to another program."""
        name = mention.said.removeprefix("--")
        words = (longest_word(name),)
        in_full = Needle(
            words, rf"--{name}(?:{_QUOTE}|\)| [<\[])", rf"(?:{_QUOTE}(?:-\w, ?)?|^\s*(?:-\w\|)?)", in_tests=False
        )
        without_dashes = Needle(words, rf'"{name}"', r"(?:[Ff]lag.*|long ?[=(] ?|Name: +)", in_tests=False)
        field = name.replace("-", "_")
        derived = Needle((field,), rf"\n\s*#\[(?:arg|clap)\(.*\blong\b.*\]\s*(?:pub )?{field}:", in_tests=False)
        return [in_full, without_dashes, derived]

    def needle_to_keep(self, name: Name) -> Needle | None:
        """Libraries derive a flag from a field's or a parameter's name, and `--no-color` from `color`."""
        flag = name.said.removeprefix("--").removeprefix("no-")
        if "-" in flag:
            return _in_any_case(flag)
        return Needle((flag,), rf"""(?:-{flag}(?![\w-])|["']{flag}["']|\b{flag}: )""")


class Routes(SearchedFor):
    def resolve(self, mention: Mention, tree: FileTree, scope: str) -> Name | None:
        """What is written as a route may be a folder, or a page of the documentation."""
        name = super().resolve(mention, tree, scope)
        if name is None or name.where.endswith(".json") or tree.ending_in(mention.said.strip("/")):
            return None
        return name

    def needles_to_resolve(self, mention: Mention, scope: str) -> list[Needle]:
        needle = _route(mention.said)
        return [needle._replace(in_tests=False)] if needle else []

    def needle_to_keep(self, name: Name) -> Needle | None:
        return _route(name.said)

    def is_in_a_path(self, name: Name, tree: FileTree) -> bool:
        last = _fixed_segments(name.said)[-1]
        return bool(tree.containing(f"/{last}/") + tree.containing(f"/{last}.") + tree.containing(f"/{last}_"))


def _word(said: str) -> Needle:
    edge = r"[\w-]" if "-" in said else r"\w"
    return Needle((longest_word(said),), rf"{re.escape(said)}(?!{edge})", r"(?<!\w)")


def _in_any_case(dashed: str) -> Needle:
    """Libraries map `dry-run` to `dry_run` or `dryRun` by themselves."""
    first, *rest = dashed.split("-")
    snake = dashed.replace("-", "_")
    camel = first + "".join(map(str.capitalize, rest))
    pattern = "|".join(map(re.escape, (dashed, snake, camel)))
    return Needle((longest_word(dashed), snake, camel), rf"(?:{pattern})(?![\w-])", r"(?<!\w)")


def _route(said: str) -> Needle | None:
    """Routers nest, so a route may be written in pieces. Only its last fixed part must end a string somewhere."""
    fixed = _fixed_segments(said)
    if not fixed or fixed[0] in _SYSTEM_FOLDERS:
        return None
    last = re.escape(fixed[-1])
    earlier = "|".join([*map(re.escape, fixed[:-1]), r"[:{<$][^/]*"])
    before = rf"(?:{_QUOTE}|[A-Z]{{3}} |\}}|:\d+|/(?:{earlier}))"
    return Needle((longest_word(fixed[-1]),), rf"/{last}(?=[\"'`?]|/[\"'`:{{<$*])", before)


def _fixed_segments(route: str) -> list[str]:
    return [segment for segment in route.split("/") if segment and not re.match(_PARAMETER, segment)]
