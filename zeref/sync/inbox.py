"""`sync/inbound/`: claims dropped in as Markdown files, and whatever could not be taken, kept for a person."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from zeref.guards.privacy import Scanner
from zeref.model.claims import Json
from zeref.model.errors import InputError
from zeref.model.requests import parse_proposal
from zeref.model.results import WriteResult
from zeref.project.files import replace, write_atomic
from zeref.project.locate import Place
from zeref.project.open_files import is_being_written
from zeref.project.options import Notify
from zeref.sync.inbox_files import REFUSED
from zeref.text.encoding import decode
from zeref.views.render.lines import plain
from zeref.write.recording import Origin
from zeref.write.writer import Writer

Writing = Callable[[], AbstractContextManager[Writer]]
"""Starts one write."""
MAX_BYTES = 1_000_000
_VERDICT = re.compile(r"\n*<!-- Not taken: .*-->\s*\Z", re.DOTALL)


class Inbox:
    def __init__(self, place: Place, scanner: Scanner, notify: Notify) -> None:
        self.place = place
        self.scanner = scanner
        self.notify = notify
        self.taken_in: list[Json] = []
        """What became of each inbox file and hand edit."""

    def take_files(self, paths: Sequence[str], writing: Writing) -> None:
        """One write for them all. A file is removed only once all that it holds is in the history, or kept."""
        finished = [path for path in map(Path, paths) if self._is_finished(path)]
        contents = {path: _content(path) for path in finished}
        with writing() as writer:
            outcomes = {path: _take(writer, data) for path, data in contents.items()}
        for path, data in contents.items():
            if _content(path) != data or not self._is_finished(path):
                continue  # It is read again next time, when what was stored from it now is a duplicate.
            for source, result in outcomes[path]:
                if result.claim:
                    self.report(path.name, result)
                elif source is None:
                    kept = self._free_name(path.stem)
                    replace(path, kept)
                    self.report(path.name, result, kept)
                else:
                    self.keep(path.name, source, result)
            path.unlink(missing_ok=True)

    def keep(self, origin: str, text: str, result: WriteResult) -> None:
        """Keep what could not be taken, with its credentials masked and the reason at its foot."""
        path = self._free_name(Path(origin).stem)
        remedy = "To try again, edit this and drop .refused from its name."
        verdict = f"<!-- Not taken: {plain(result.reason or '')} {remedy} -->"
        write_atomic(path, f"{self.scanner.mask(text).rstrip()}\n\n{verdict}\n".encode(), durable=True)
        self.report(origin, result, path)

    def report(self, origin: str, result: WriteResult, kept: Path | None = None) -> None:
        origin, where = plain(self.scanner.mask(origin)), kept and kept.relative_to(self.place.root).as_posix()
        self.taken_in.append({"from": origin, "kept": where} | result.to_json())
        if kept:
            self.notify(f"Not taken from {origin}: {result.reason} It is kept in {where}.")
        elif result.conflict:
            self.notify(f"Halted {result.id} from {origin}: conflict {result.conflict.id} needs a person.")
        else:
            self.notify(f"{'Stored' if result.outcome == 'stored' else 'Already had'} {result.id} from {origin}.")

    def _is_finished(self, path: Path) -> bool:
        if path.is_symlink() or not is_being_written(path):
            return True
        self.notify(f"Left {plain(self.scanner.mask(path.name))} in the inbox: a program is still writing it.")
        return False

    def _free_name(self, stem: str) -> Path:
        stem = "note" if self.scanner.credentials(stem) else stem[:100]
        names = (self.place.inbound / f"{stem}{f'-{n}' if n > 1 else ''}{REFUSED}" for n in range(1, 10**9))
        return next(path for path in names if not os.path.lexists(path))


def offer(writer: Writer, fields: Json, origin: Origin) -> WriteResult:
    """Nobody is there to be asked, so malformed input is an outcome like any other."""
    try:
        return writer.propose(parse_proposal(fields), origin)
    except InputError as error:
        return _malformed(error)


def _content(path: Path) -> bytes | None:
    """None for a file that is not to be read."""
    return None if path.is_symlink() or path.stat().st_size > MAX_BYTES else path.read_bytes()


def _take(writer: Writer, data: bytes | None) -> list[tuple[str | None, WriteResult]]:
    """What became of each claim in a file, with the text to keep if it was not taken."""
    from zeref.sync import inbox_notes

    text = None if data is None else decode(data)
    if text is None:
        cause = f"It is a link, or not text, or over {MAX_BYTES:,} bytes."
        return [(None, _malformed(InputError(cause, "Write one claim as Markdown.")))]
    text = _VERDICT.sub("", text)
    try:
        notes = inbox_notes.read(text)
    except InputError as error:
        return [(text, _malformed(error))]
    return [(note.source, offer(writer, note.fields, Origin())) for note in notes]


def _malformed(error: InputError) -> WriteResult:
    return WriteResult(outcome="refused", reason=str(error))
