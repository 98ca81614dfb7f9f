"""Finding and reading the files to import. None is ever written."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from zeref.evidence.pins import MAX_TEXT_BYTES
from zeref.model.errors import InputError
from zeref.model.ids import derived
from zeref.project import git
from zeref.project.locate import Place, is_memory
from zeref.project.tree import Tree
from zeref.text.encoding import decode

MAX_BYTES = MAX_TEXT_BYTES
"""The lines of a larger file cannot be cited."""
MAX_EXPORT_BYTES = 200_000_000
MAX_FILES = 50_000
OUTSIDE = "outside:"
_DOCUMENT = re.compile(r"(?i)\.(md|mdc|mdx|markdown|txt|rst|adoc|jsonl|(cursor|cline|windsurf)rules)$")
_DEPENDENCIES = {"node_modules", "vendor", "third_party", "bower_components", "site-packages", ".venv", "venv", ".tox"}


class File(NamedTuple):
    path: Path
    name: str
    """From the project's root; absolute for a file outside it."""

    @property
    def inside(self) -> bool:
        return not os.path.isabs(self.name)

    @property
    def key(self) -> str:
        """Its name in the history, which is shared and so must not spell out a path of this machine."""
        if self.inside:
            return self.name
        return OUTSIDE + "/".join(derived(ascii(part))[:6] for part in self.path.parts[1:])

    def text(self) -> str:
        limit = MAX_EXPORT_BYTES if self.path.suffix.lower() == ".jsonl" else MAX_BYTES
        try:
            if not self.path.is_file():
                raise InputError("It is a broken link, a loop of links, or not a regular file.")
            if self.path.stat().st_size > limit:
                raise InputError(f"It is over the limit of {limit:,} bytes.", "Split it.")
            text = decode(self.path.read_bytes())
        except OSError as error:
            raise InputError(f"It cannot be read: {error.strerror}.", "Check its permissions.") from None
        if text is None or len(re.findall("[\x01-\x08\x0e-\x1a]", text[:2000])) > 20:
            raise InputError("It is a binary file.")
        return text


def located(place: Place, path: str | os.PathLike[str]) -> File:
    """With links followed, so that a CLAUDE.md that is AGENTS.md is read once."""
    real, root = Path(os.path.realpath(os.path.expanduser(path))), place.root.resolve()
    return File(real, (real.relative_to(root) if real.is_relative_to(root) else real).as_posix())


def walk(place: Place, top: File) -> Iterator[tuple[File, str | None]]:
    """Each file at or under a path, or a folder that is passed over, with the reason if it is not to be read."""
    tree = Tree(place.root if top.inside else top.path.parent)
    if top.path.is_relative_to(place.folder.resolve()) and not top.path.is_relative_to(place.outbound.resolve()):
        yield top, "It is part of the memory itself."
    elif not top.path.is_dir():
        yield top, _forbidden(tree, top)
    else:
        yield from _folder(place, top, tree)


def is_document(name: str) -> bool:
    return _DOCUMENT.search(name) is not None


def discover(place: Place) -> list[tuple[str, int, str]]:
    """What `init` offers to import, judged by name: the path, how many files it has, and what they are."""
    found = Counter(recognised(place).values())
    memories = _claude_memories(place)
    found[str(memories), "Claude Code memory file"] = len(list(memories.glob("*.md")))
    return [(path, count, what) for (path, what), count in found.items() if count]


def recognised(place: Place) -> dict[str, tuple[str, str]]:
    """The project's instruction files, decision records and memory banks, each with its group and what it is."""
    from zeref.importer.readers.items import pattern, says

    found = {}
    for name in filter(is_document, Tree(place.root).files or ()):
        path = PurePosixPath(name)
        if {".zeref", *_DEPENDENCIES}.intersection(path.parts) or says("sample folder", name):
            continue
        if says("rules file", name):
            if _has_own_words(place.root / name):
                found[name] = str(path.parent) if path.parent.name.endswith("rules") else name, "instruction file"
        elif says("memory bank", name):
            found[name] = str(path.parent), "memory bank file"
        elif (folder := pattern("records folder").search(name)) and not name.startswith(f"{place.folder.name}/"):
            if says("index", path.stem) or says("template", path.stem):
                continue
            found[name] = name[: folder.end() - 1], "decision record"
    return found


def known_and_new(place: Place, known: Iterable[str], keys: Iterable[str]) -> list[File]:
    """What an import with no path follows. Of a file outside the project, the history has only a key."""
    inside = (located(place, place.root / name) for name in (*known, *recognised(place)))
    files = [file for file in dict.fromkeys(inside) if file.inside]
    memories = located(place, _claude_memories(place))
    return [*files, memories] if any(key.startswith(f"{memories.key}/") for key in keys) else files


def _claude_memories(place: Place) -> Path:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
    return claude / "projects" / re.sub("[^A-Za-z0-9]", "-", str(_main_tree(place).resolve())) / "memory"


def _folder(place: Place, top: File, tree: Tree) -> Iterator[tuple[File, str | None]]:
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", top.name)
    own = top.path.is_relative_to(place.outbound.resolve())
    names = git.run(place.root, "--literal-pathspecs", *listing) if top.inside and not own else None
    ignored = {tree.root / os.fsdecode(name) for name in (names or b"").split(b"\0") if name}
    if top.inside and not own and (top.path in ignored or git.run(place.root, "check-ignore", "--", top.name)):
        yield top, "Git ignores it. To import a file in it all the same, name the file."
        return
    count = 0
    for folder, folders, files in os.walk(top.path):
        if (count := count + len(files)) > MAX_FILES:
            raise InputError(f"There are over {MAX_FILES:,} files in that folder.", "Name the folders that hold notes.")
        for name in sorted([*folders, *files]):
            path = Path(folder, name)
            entry = File(path, PurePosixPath(top.name, *path.relative_to(top.path).parts).as_posix())
            reason = "Git ignores it." if path in ignored else None
            if name in folders:
                if reason := reason or _closed(path):
                    folders.remove(name)
                    yield entry, reason
            elif reason or not _DOCUMENT.search(name):
                yield entry, reason or "It is not Markdown or text."
            else:
                target = located(place, path) if path.is_symlink() else entry
                if not target.path.is_relative_to(top.path):
                    yield entry, "It is a link that leads out of the folder. To import it, name it."
                else:
                    yield target, "Git ignores it." if target.path in ignored else _forbidden(tree, target)
        folders.sort()


def _closed(folder: Path) -> str | None:
    if folder.is_symlink():
        return "It is a link to a folder. To import it, name it."
    if not os.access(folder, os.R_OK | os.X_OK):
        return "It cannot be read. Check its permissions."
    if folder.name in (".git", ".zeref", *_DEPENDENCIES) or is_memory(folder):
        return "It belongs to git, to Zeref or to a dependency."
    return None


def _forbidden(tree: Tree, file: File) -> str | None:
    if re.search("[\ud800-\udfff]", file.name):
        return "Its name is not valid Unicode. Rename it."
    try:
        tree.name(str(file.path))
    except InputError:
        return "It looks like a store of secrets."
    return None


def _has_own_words(path: Path) -> bool:
    """An AGENTS.md that `init` has just made holds only Zeref's block, and a CLAUDE.md may only point to it."""
    try:
        text = "" if path.is_symlink() else File(path, path.name).text()
    except InputError:
        return False
    not_its_own = r"(?s:<!-- zeref:begin -->.*<!-- zeref:end -->)|(?m:^#.*|^@(?:AGENTS|CLAUDE)\.md)"
    return bool(re.sub(not_its_own, "", text).strip())


def _main_tree(place: Place) -> Path:
    """Claude Code keeps one memory for a whole repository, which its worktrees and subfolders share."""
    repository = git.repository(place.root)
    if repository is None:
        return place.root
    return repository.common.parent if repository.common.name == ".git" else repository.top
