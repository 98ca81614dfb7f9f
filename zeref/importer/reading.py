"""Reading files as sources: with the scope that `@path` gives them, and as `local` if git ignores them."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath

from zeref.importer import readers, sources
from zeref.importer.parts import Source
from zeref.importer.readers.items import Unfit, says
from zeref.importer.readers.scopes import Layout, folder_scope, home_of
from zeref.importer.sources import File
from zeref.model.errors import InputError
from zeref.project import git, instructions
from zeref.project.locate import Place
from zeref.project.tree import Tree


class Reader:
    """`known` are the names of the files that have been imported before."""

    def __init__(self, place: Place, known: Iterable[str]) -> None:
        self._place = place
        self._tree = Tree(place.root)
        self._layout = Layout(self._project_files())
        self._inherited: dict[File, tuple[str, ...]] = {}
        """The scope of each file that an instruction file pulls in."""
        self._pulled: dict[File, list[File]] = {}
        self._refused: dict[File, dict[str, str]] = {}
        self.skipped: dict[str, str] = {}
        """The reason for each file that was passed over, by its name."""
        # A file is read in the same way whether or not the one that pulls it in is part of this import.
        self._note_pulls(File(place.root / name, name) for name in known)

    def with_pulled_in(self, files: Iterable[File]) -> list[File]:
        """The files, and those that they pull in."""
        found = dict.fromkeys(files)
        self._note_pulls(found)
        waiting = list(found)
        while waiting:
            file = waiting.pop()
            self.skipped |= self._refused.get(file, {})
            new = [other for other in self._pulled.get(file, ()) if other not in found]
            found |= dict.fromkeys(new)
            waiting += new
        return list(found)

    def read(self, file: File) -> Source | None:
        """None if it cannot be understood, so that its claims stay as they are. Those of an empty one end."""
        try:
            text = file.text()
            items = readers.read(PurePosixPath(file.name), text, self._layout, self._inherited.get(file))
        except Unfit as unfit:
            if not self._pulled.get(file):  # A CLAUDE.md may hold nothing but `@AGENTS.md`.
                self.skipped[file.name] = str(unfit)
            return Source(file, [])
        except InputError as error:
            self.skipped[file.name] = str(error)
            return None
        is_ignored = items[0].lines is not None and self._is_ignored(file) if items else False
        if is_ignored:
            items = [item.changed(privacy="local") for item in items]
        return Source(file, items, "" if file.inside else text, is_ignored)

    def _note_pulls(self, files: Iterable[File]) -> None:
        for file in files:
            if file.inside and file not in self._pulled and says("rules file", file.name):
                self._follow(file, folder_scope(home_of(PurePosixPath(file.name))), instructions.MAX_DEPTH)

    def _follow(self, file: File, scope: tuple[str, ...], depth: int) -> None:
        self._pulled[file], self._refused[file] = [], {}
        try:
            mentions = instructions.mentions(file.name, file.text())
        except InputError:
            return
        for mention in mentions:
            target, reason = self._target(mention)
            if not target or reason:
                if reason and mention.stands_alone and says("pulled file", mention.name):
                    self._refused[file][mention.name] = f"{file.name} pulls it in. {reason}"
                continue
            self._pulled[file].append(target)
            if mention.stands_alone:
                self._inherit(target, scope)
                if depth > 1 and target not in self._pulled and not says("rules file", target.name):
                    self._follow(target, scope, depth - 1)
            self._note_pulls([target])

    def _inherit(self, file: File, scope: tuple[str, ...]) -> None:
        """A file that several pull in is for all that they are for."""
        earlier = self._inherited.get(file, scope)
        self._inherited[file] = tuple(sorted({*earlier, *scope})) if earlier and scope else ()

    def _target(self, mention: instructions.Mention) -> tuple[File | None, str | None]:
        """The file, and the reason if it is not to be read. A repository's text never leads an import out of it."""
        target = sources.located(self._place, self._place.root / mention.name) if mention.inside else None
        if not target or not target.inside:
            return None, "It lies outside the project. To import it, name it."
        if not os.path.isfile(target.path):
            return None, "There is no such file."
        if not sources.is_document(target.name) or target.name.endswith(".jsonl"):
            return None, "It is not Markdown or text."
        return next(sources.walk(self._place, target))

    def _is_ignored(self, file: File) -> bool:
        if not file.inside or file.name in self._listed or not git.repository(self._place.root):
            return False
        return git.run(self._place.root, "check-ignore", "--", file.name) is not None

    @cached_property
    def _listed(self) -> set[str]:
        return set(self._tree.files or ())

    def _project_files(self) -> Iterator[str]:
        yield from self._tree.files or ()
