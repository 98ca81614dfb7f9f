"""The facade: every entry point, from the command line to MCP, goes through `Memory`."""

from __future__ import annotations

import builtins
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from zeref.model.claims import KEEPS, KINDS, PRIVACIES, STATUSES, Claim, Conflict, Json
from zeref.model.errors import InputError
from zeref.model.requests import choice, parse_proposal, parse_query
from zeref.project import git
from zeref.project.locate import locate
from zeref.project.trust import load_settings
from zeref.reports import status as reading
from zeref.sync import access
from zeref.sync.session import Options, Session

if TYPE_CHECKING:
    from zeref.model.results import ExportResult, Handoff, ImportResult, Pack, WriteResult
    from zeref.write.writer import Writer

T = TypeVar("T")
Notify = Callable[[str], None]


class Memory:
    """One project's memory. It holds nothing open, so it may be kept, and shared between threads.

    Every method first catches up with git, the inbox and hand edits. An id may be any unique prefix. Where a method
    needs a person, `by` names one; without it, PersonRequiredError is raised.
    """

    def __init__(self, options: Options) -> None:
        """Use `Memory.open` or `Memory.init`."""
        self._options = options

    @classmethod
    def open(
        cls, path: str | os.PathLike[str] | None = None, *, include_local: bool = False, notify: Notify | None = None
    ) -> Self:
        """The memory at `path` or `ZEREF_DIR`, or else the nearest above the working folder.

        `notify` hears what happens beside a result, such as a tick that was applied. By default that is logged.
        """
        place = locate(path)
        include_local = include_local or "local" in load_settings(place).get("allow", ())
        return cls(Options(place, include_local, notify or _log))

    @classmethod
    def init(
        cls, path: str | os.PathLike[str] | None = None, *, privacy: str | None = None, views: str | None = None
    ) -> Self:
        """Create the memory of the project at `path`, and the block in its AGENTS.md. Safe to repeat."""
        from zeref.project.setup import initialize

        memory = cls.open(initialize(Path(path) if path else None, privacy, views).place.folder)
        memory.sync()
        return memory

    @property
    def path(self) -> Path:
        """The memory folder."""
        return self._options.place.folder

    def remember(self, text: str, *, dry_run: bool = False, **fields: object) -> WriteResult:
        """Put one claim through the guards. `fields` are the keys of `zeref remember --stdin-json`."""
        return self.remember_many([{"text": text, **fields}], dry_run=dry_run)[0]

    def remember_many(self, claims: Iterable[Mapping[str, object]], *, dry_run: bool = False) -> list[WriteResult]:
        """One write. Each claim is judged against those before it; in a dry run, against the store alone."""
        proposals = _each(parse_proposal, builtins.list(claims))

        def propose(writer: Writer) -> builtins.list[WriteResult]:
            results = _each(writer.rehearse if dry_run else writer.propose, proposals)
            return builtins.list(map(writer.again, proposals, results)) if results[1:] and not dry_run else results

        def work(session: Session) -> builtins.list[WriteResult]:
            return [reading.as_saved(session, result) for result in _written(session, propose)]

        return access.write(self._options, work, "untouched" if dry_run else "due")

    def recall(self, query: str = "", **options: object) -> Pack:
        """A cited pack within a budget. `options` are the keys of `zeref recall --stdin-json`."""
        return self.recall_many([{"query": query, **options}])[0]

    def recall_many(self, queries: Iterable[Mapping[str, object]]) -> list[Pack]:
        parsed = _each(parse_query, builtins.list(queries))
        return self._read(lambda session: [reading.recall(session, query) for query in parsed])

    def read(self, page: str = "hot") -> str:
        """`hot`, `index`, a topic, or any `page#section` that the index names, with staleness added."""
        from zeref.views.render.reading import read

        branch = git.branch(self._options.place.root)
        return self._read(lambda session: read(session.state, session.config.budgets, page, session.check, branch))

    def show(self, claim_id: str) -> Claim:
        return self._read(lambda session: session.check(session.state.find(claim_id)))

    def conflicts(self) -> list[Conflict]:
        """The open conflicts, oldest first."""
        return self._read(reading.conflicts)

    def close_pairs(self, limit: int = 10) -> list[tuple[Claim, Claim]]:
        """Stored claims that are close and that nobody has compared, closest first."""
        return self._read(lambda session: reading.close_pairs(session, limit))

    def compare(self, first: str, second: str, *, contradicts: bool) -> Conflict | None:
        """Record a verdict on two stored claims. Returns the conflict between them, if one is open."""
        from zeref.write import claims as rulings

        return self._write(lambda writer: rulings.judge_pair(writer, first, second, contradicts=contradicts))

    def resolve(self, conflict_id: str, keep: str, *, by: str | None = None, reason: str | None = None) -> Conflict:
        """Rule on a conflict: keep `stored`, `incoming`, `both` or `neither`. Needs a person."""
        from zeref.write import claims as rulings

        keep = choice("keep", keep, KEEPS)
        return self._write(lambda writer: rulings.resolve(writer, conflict_id, keep, by, reason))

    def retract(self, claim_id: str, *, by: str | None = None, reason: str | None = None) -> Claim:
        """End a claim. A binding one needs a person."""
        from zeref.write import claims as rulings

        return self._change(lambda writer: [rulings.retract(writer, claim_id, by, reason)])[0]

    def confirm(self, claim_id: str, *, evidence: Sequence[str] = ()) -> Claim:
        """Say that a stale claim still holds: its evidence is pinned again or replaced, and a past expiry is lifted."""
        from zeref.write import claims as rulings

        return self._change(lambda writer: [rulings.confirm(writer, claim_id, evidence)])[0]

    def pin(self, claim_id: str, *, pinned: bool = True) -> Claim:
        """Hold a claim in `hot.md`, or let it go."""
        from zeref.write import claims as rulings

        return self._change(lambda writer: [rulings.pin(writer, claim_id, pinned=pinned)])[0]

    def classify(self, privacy: str, *claim_ids: str, by: str | None = None) -> list[Claim]:
        """Make claims `public`, `private` or `local`. Making one more public needs a person."""
        from zeref.write import claims as rulings

        privacy = choice("privacy", privacy, PRIVACIES)
        return self._change(lambda writer: [rulings.classify(writer, privacy, one, by) for one in claim_ids])

    def purge(self, claim_id: str, *, by: str | None = None) -> list[str]:
        """Erase a claim's text, and its copies', from all but git's old commits. Returns their ids. Needs a person."""
        from zeref.write import claims as rulings

        return self._write(lambda writer: rulings.purge(writer, claim_id, by))

    def handoff(
        self, target: str, *, include_private: bool = False, max_tokens: int | None = None, about: str | None = None
    ) -> Handoff:
        """A scrubbed brief for `codex`, `claude`, `cursor`, `github` or `human`."""
        from zeref.export.handoff import TARGETS, compile_handoff

        name = choice("target", target, TARGETS)
        return self._read(
            lambda session: compile_handoff(
                session, name, include_private=include_private, max_tokens=max_tokens, about=about
            )
        )

    def import_notes(self, *paths: str | os.PathLike[str], dry_run: bool = False) -> ImportResult:
        """Bring in decision records, rules, notes and exports, in one write. Claims follow their sources."""
        from zeref.importer.run import import_paths

        return import_paths(self._options, paths, dry_run=dry_run)

    def export(
        self, format: str, output: str | os.PathLike[str] | None = None, *, include_private: bool = False
    ) -> ExportResult:
        """Write an `okf` bundle or a `jsonl` file, by default in `sync/outbound/`."""
        from zeref.export.bundles import FORMATS, export

        form, path = choice("format", format, FORMATS), Path(output) if output else None
        return self._read(lambda session: export(session, form, path, include_private=include_private))

    def report(self, output: str | os.PathLike[str] | None = None) -> ExportResult:
        """Write one HTML page of the public and private claims, by default in `sync/outbound/`."""
        from zeref.export.report import write_report

        return self._read(lambda session: write_report(session, Path(output) if output else None))

    def status(self) -> Json:
        """The counts that `zeref status --json` prints."""
        return self._read(reading.status)

    def sync(self) -> list[Json]:
        """Take in the inbox and the hand edits on every page. Returns what became of each."""
        return access.write(self._options, lambda session: session.taken_in, "all")

    def list(
        self, *, status: str = "current", kind: str | None = None, topic: str | None = None, stale: bool = False
    ) -> builtins.list[Claim]:
        """Claims, oldest first."""
        status, kind = choice("status", status, STATUSES), kind and choice("kind", kind, KINDS)
        return self._read(lambda session: reading.claims(session, status, kind, topic, stale=stale)[0])

    def _read(self, work: Callable[[Session], T]) -> T:
        return access.read(self._options, work)

    def _write(self, work: Callable[[Writer], T]) -> T:
        return access.write(self._options, lambda session: _written(session, work))

    def _change(self, work: Callable[[Writer], Sequence[str]]) -> builtins.list[Claim]:
        def change(session: Session) -> builtins.list[Claim]:
            claims = map(session.everything.find, _written(session, work))
            return [session.check(session.veiled(claim)) for claim in claims]

        return access.write(self._options, change)


def options_of(memory: Memory) -> Options:
    """For Zeref's own commands and adapters, which need more than the public methods."""
    return memory._options


def _written(session: Session, work: Callable[[Writer], T]) -> T:
    from zeref.write.writer import writing

    with writing(session) as writer:
        return work(writer)


def _each(step: Callable[..., T], items: Sequence[object]) -> list[T]:
    results = []
    for number, item in enumerate(items, 1):
        try:
            results.append(step(item))
        except InputError as error:
            raise InputError(f"Line {number}: {error.message}", error.hint) if items[1:] else error from None
    return results


def _log(message: str) -> None:
    import logging

    logging.getLogger("zeref").warning(message)
