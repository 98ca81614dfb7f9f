"""`sync/inbound/`: claims dropped in as Markdown files, and whatever could not be taken, kept for a person."""

import difflib
import os
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from zeref.guards.privacy import Scanner
from zeref.model.claims import KINDS, Json
from zeref.model.errors import InputError
from zeref.model.requests import Proposal, parse_proposal
from zeref.model.results import WriteResult
from zeref.project.files import write_atomic
from zeref.project.locate import Place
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
_ALIASES = {"date": "at", "author": "by", "reason": "why"}


class Inbox:
    def __init__(self, place: Place, scanner: Scanner, notify: Notify) -> None:
        self.place = place
        self.scanner = scanner
        self.notify = notify
        self.taken_in: list[Json] = []
        """What became of each inbox file and hand edit."""

    def take_files(self, paths: Sequence[str], writing: Writing) -> None:
        """One write for them all. A file is removed only once its claim is safe in the history."""
        results = []
        with writing() as writer:
            for path in map(Path, paths):
                readable = not path.is_symlink() and path.stat().st_size <= MAX_BYTES
                text = decode(path.read_bytes()) if readable else None
                text = text and _VERDICT.sub("", text)
                results.append((path, text, _take(writer, text)))
        for path, text, result in results:
            if result.claim:
                self.report(path.name, result)
            elif text is None:
                self.report(path.name, result, path.replace(self._free_name(path.stem)))
                continue
            else:
                self.keep(path.name, text, result)
            path.unlink()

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


def _take(writer: Writer, text: str | None) -> WriteResult:
    from zeref.text import frontmatter

    try:
        if text is None:
            raise InputError(f"It is a link, or not text, or over {MAX_BYTES:,} bytes.", "Write one claim as Markdown.")
        header, body = frontmatter.split(text)
        return offer(
            writer, _fields(header) | {"text": body.strip() or header.get("text") or header.get("title")}, Origin()
        )
    except InputError as error:
        return _malformed(error)


def _fields(header: Json) -> Json:
    """Keys of other tools are passed over, but not a misspelt one of ours: `privcy: local` must not be shared."""
    known = set(Proposal._fields) - {"compare"}
    fields = {_ALIASES.get(key, key): value for key, value in header.items()}
    if str(header.get("type")).lower() in KINDS:
        fields.setdefault("kind", header["type"])
    for key in fields.keys() - known:
        if meant := difflib.get_close_matches(key, known, 1, 0.8):
            raise InputError(f"A key looks like a misspelt `{meant[0]}`.", "Correct it.")
    return {key: value for key, value in fields.items() if key in known}


def _malformed(error: InputError) -> WriteResult:
    return WriteResult(outcome="refused", reason=str(error))
