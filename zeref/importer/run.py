"""An import: read the sources, then make the memory follow them in one write."""

import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext

from zeref.importer import due, sources
from zeref.importer.parts import Earlier, Source
from zeref.importer.reading import Reader
from zeref.importer.reconcile import Follower
from zeref.importer.sources import File
from zeref.model.transfers import ImportResult
from zeref.project.options import Options
from zeref.store.store import Store
from zeref.write.changes import Guards
from zeref.write.writer import Writer


class Import:
    """With no path, it follows every source that has been imported before, and those that it finds."""

    def __init__(self, options: Options, paths: Iterable[str | os.PathLike[str]]) -> None:
        self._options = options
        self._tops = [sources.located(options.place, path) for path in paths]

    def write(self, writer: Writer, store: Store, guards: Guards, *, dry_run: bool) -> ImportResult:
        place, earlier = self._options.place, Earlier(store.everything)
        reader = Reader(place, earlier.names)
        tops = self._tops or sources.known_and_new(place, earlier.names, earlier.by_key)
        found = dict(entry for top in tops if os.path.lexists(top.path) for entry in sources.walk(place, top))
        reader.skipped |= {file.name: reason for file, reason in found.items() if reason}
        files = reader.with_pulled_in(file for file, reason in found.items() if not reason)
        # Beside claims in the old cut, the same rule in the new one would be a duplicate or a conflict.
        files += [file for file in due.in_the_old_cut(place, earlier, reader, guards) if file not in found]
        read = self._read(reader, list(dict.fromkeys(files)))

        with writer.tentatively() if dry_run else nullcontext():
            follower = Follower(writer, store, guards, self._options, earlier, dry_run=dry_run)
            follower.follow(read, follower.vanished(tops, found))
            close_pairs = store.state(include_local=self._options.include_local).pairs.count()
        passed_over = [
            {"path": guards.scanner.mask(name.encode(errors="replace").decode()), "reason": reason}
            for name, reason in reader.skipped.items()
        ]
        return ImportResult(
            **follower.counts,
            skipped=(*passed_over, *follower.skipped),
            details=tuple(follower.details),
            close_pairs=close_pairs,
        )

    def _read(self, reader: Reader, files: Sequence[File]) -> list[Source]:
        read = []
        for done, file in enumerate(files, 1):
            read.append(reader.read(file))
            self._options.progress("Reading", done, len(files))
        return [source for source in read if source]
