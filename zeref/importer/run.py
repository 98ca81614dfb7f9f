"""An import: read the sources, then make the memory follow them in one write."""

import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import PurePosixPath

from zeref.importer import readers, sources
from zeref.importer.parts import Source
from zeref.importer.readers.items import Unfit
from zeref.importer.reconcile import Follower
from zeref.model.errors import InputError
from zeref.model.results import ImportResult
from zeref.project.options import Options
from zeref.store.store import Store
from zeref.write.changes import Guards
from zeref.write.writer import Writer


class Import:
    """The sources are read when it is made, before the memory is locked."""

    def __init__(self, options: Options, paths: Iterable[str | os.PathLike[str]]) -> None:
        self._options = options
        self._tops = [sources.located(options.place, path) for path in paths]
        present = [top for top in self._tops if os.path.lexists(top.path)]
        self._found = dict(entry for top in present for entry in sources.walk(options.place, top))
        self._skipped = {file.name: reason for file, reason in self._found.items() if reason}
        readable = [file for file, reason in self._found.items() if not reason]
        self._sources = list(_read(options, readable, self._skipped))

    def write(self, writer: Writer, store: Store, guards: Guards, *, dry_run: bool) -> ImportResult:
        with writer.tentatively() if dry_run else nullcontext():
            follower = Follower(writer, store, guards, self._options, dry_run=dry_run)
            follower.follow(self._sources, follower.vanished(self._tops, self._found))
            close_pairs = store.state(include_local=self._options.include_local).pairs.count()
        passed_over = [
            {"path": guards.scanner.mask(name.encode(errors="replace").decode()), "reason": reason}
            for name, reason in self._skipped.items()
        ]
        return ImportResult(
            **follower.counts,
            skipped=(*passed_over, *follower.skipped),
            details=tuple(follower.details),
            close_pairs=close_pairs,
        )


def _read(options: Options, files: list[sources.File], skipped: dict[str, str]) -> Iterator[Source]:
    """The claims of a file that cannot be understood are left as they are. Those of one that is now empty end."""
    for done, file in enumerate(files, 1):
        try:
            text = file.text()
            yield Source(file, readers.read(PurePosixPath(file.name), text), "" if file.inside else text)
        except Unfit as unfit:
            skipped[file.name] = str(unfit)
            yield Source(file, [])
        except InputError as error:
            skipped[file.name] = str(error)
        options.progress("Reading", done, len(files))
