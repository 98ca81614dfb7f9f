"""Scripts and tasks, such as the `lint` of `npm run lint`."""

import posixpath
import re
from fnmatch import fnmatchcase

from zeref.evidence.drift import manifests, roles
from zeref.evidence.drift.commands import ANY_PACKAGE
from zeref.evidence.drift.kinds.kind import Kind
from zeref.evidence.drift.manifests import Manifest
from zeref.evidence.drift.mention import Mention
from zeref.evidence.drift.trees import FileTree
from zeref.model.names import Loss, Name

_NOUNS = {"npm": "script", "composer": "script", "python": "script", "make": "target", "cargo": "alias"}
_INCLUDING_RUNNERS = ("make", "just", "task", "mise")
"""These can take tasks from other files, so a task that has moved to another of their files is still there."""


class Tasks(Kind):
    def resolve(self, mention: Mention, tree: FileTree, scope: str) -> Name | None:
        holders = [path for path in _files(mention.value, tree) if _has(tree.manifest(path), mention.said)]
        if mention.folder != ANY_PACKAGE:
            for base in roles.ancestors(scope):
                folder = posixpath.normpath(posixpath.join(base, mention.folder))
                for path in holders:
                    if (posixpath.dirname(path) or ".") == folder:
                        return Name("task", mention.said, path, mention.value, exact=True)
        if mention.value == "mise" and (script := _mise_script(mention.said, tree)):
            holders.append(script)
        holders.sort(key=lambda path: not roles.is_within(path, scope))
        return Name("task", mention.said, holders[0], mention.value) if holders else None

    def loss(self, name: Name, tree: FileTree) -> Loss | None:
        files = _files(name.value, tree)
        if name.where in files and tree.manifest(name.where) is None:
            return None
        if name.exact and name.where in files:
            files = [path for path in files if _can_stand_in(path, name)]
        if any(_can_run(tree.manifest(path), name.said) for path in files):
            return None
        if name.value == "mise" and _mise_script(name.said, tree):
            return None
        return Loss(name, f"the {_NOUNS.get(name.value, 'task')} `{name.said}` is gone from {name.where}")

    def is_held_by(self, name: Name, path: str, data: bytes, tree: FileTree) -> bool:
        if not manifests.is_manifest(path):
            return bool(data)
        return _has(tree.objects.parse(path, data), name.said)

    def disagreement(self, mention: Mention, tree: FileTree, scope: str) -> Loss | None:
        """Only a package's scripts are sure to be listed in full. Other runners can compute their tasks."""
        files = _files(mention.value, tree)
        is_plain_name = re.fullmatch(r"[a-z][\w:-]*", mention.said)
        if mention.value != "npm" or not mention.firm or not files or not is_plain_name:
            return None
        if any(tree.manifest(path) is None or _can_run(tree.manifest(path), mention.said) for path in files):
            return None
        return Loss(Name("task", mention.said, files[0]), f"no package.json has a script `{mention.said}`")

    def successor(self, name: Name, path: str, before: bytes, after: bytes, tree: FileTree) -> str | None:
        old, new = tree.objects.parse(path, before), tree.objects.parse(path, after)
        if not old or not new or not old.tasks.get(name.said, "").strip():
            return None
        same = [task for task, runs in new.tasks.items() if task not in old.tasks and runs == old.tasks[name.said]]
        return same[0] if len(same) == 1 else None


def _files(runner: str, tree: FileTree) -> list[str]:
    found = []
    for path in tree.manifest_paths:
        form = manifests.format_of(path)
        if form and runner in form.runners and not roles.is_borrowed(posixpath.dirname(path)):
            found.append(path)
    return found


def _mise_script(task: str, tree: FileTree) -> str | None:
    """Mise also takes each script in its folder for a task. `test/unit` is `test:unit`, and may declare aliases."""
    for path in tree.containing("mise-tasks/") + tree.containing("mise/tasks/"):
        stem = posixpath.splitext(path.partition("tasks/")[2])[0].removesuffix("/_default")
        aliases = re.findall(rb"(?m)^# ?\[?MISE\]? alias(?:es)? ?=(.*)", tree.read(path))
        if stem.replace("/", ":") == task or f'"{task}"'.encode() in b"".join(aliases):
            return path
    return None


def _has(manifest: Manifest | None, task: str) -> bool:
    return manifest is not None and task in manifest.tasks


def _can_run(manifest: Manifest | None, task: str) -> bool:
    """A pattern rule can also answer to the name, and so can the program of a dependency."""
    if manifest is None:
        return False
    if task in manifest.tasks or any(package.rpartition("/")[2] == task for package in manifest.dependencies):
        return True
    return any(fnmatchcase(task, rule.replace("%", "*")) for rule in manifest.tasks if "%" in rule and rule != "%")


def _can_stand_in(path: str, name: Name) -> bool:
    if posixpath.dirname(path) == posixpath.dirname(name.where):
        return True
    return name.value in _INCLUDING_RUNNERS and posixpath.basename(path) != "Makefile"
