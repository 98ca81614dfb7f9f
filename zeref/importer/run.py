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
from zeref.reports import status as reading
from zeref.sync import access
from zeref.sync.session import Options, Session
from zeref.write.writer import writing


def import_paths(options: Options, paths: Iterable[str | os.PathLike[str]], *, dry_run: bool) -> ImportResult:
    tops = [sources.located(options.place, path) for path in paths]
    found = dict(entry for top in tops if os.path.lexists(top.path) for entry in sources.walk(options.place, top))
    skipped = {file.name: reason for file, reason in found.items() if reason}
    read = list(_read(options, [file for file, reason in found.items() if not reason], skipped))
    printable = [(name.encode(errors="replace").decode(), why) for name, why in skipped.items()]

    def work(session: Session) -> ImportResult:
        with writing(session) as writer, writer.draft.tentatively() if dry_run else nullcontext():
            follower = Follower(writer, dry_run=dry_run)
            follower.follow(read, follower.vanished(tops, found))
            close_pairs = reading.count_close_pairs(session)
        passed_over = [{"path": session.scanner.mask(name), "reason": why} for name, why in printable]
        return ImportResult(
            **follower.counts,
            skipped=(*passed_over, *follower.skipped),
            details=tuple(follower.details),
            close_pairs=close_pairs,
        )

    return access.write(options, work, "untouched" if dry_run else "due")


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
