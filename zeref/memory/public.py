"""`Memory`, the public face of a project's memory."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Self

import zeref
from zeref.memory.base import Facade, open_options
from zeref.model.claims import KEEPS, KINDS, PRIVACIES, STATUSES, Claim, Json
from zeref.model.requests import choice, each_line, parse_proposal, parse_query
from zeref.project import links
from zeref.project.options import Notify, Options
from zeref.project.paths import as_path
from zeref.sync import access, beside
from zeref.sync.access import CatchUp
from zeref.sync.linked import OtherMemories
from zeref.sync.session import Session

if TYPE_CHECKING:
    from pathlib import Path

    from zeref.export.filter import Outgoing


class Memory(Facade):
    """One project's memory. It holds nothing open, so it may be kept, and shared between threads.

    Every method first catches up with git, the inbox and hand edits. An id may be any unique prefix. Where a method
    needs a person, `by` names one; without it, PersonRequiredError is raised.
    """

    def __init__(self, options: Options) -> None:
        """Use `Memory.open` or `Memory.init`."""
        super().__init__(options)

    @classmethod
    def open(
        cls, path: str | os.PathLike[str] | None = None, *, include_local: bool = False, notify: Notify | None = None
    ) -> Self:
        """The memory at `path` or `ZEREF_DIR`, or else the nearest above the working folder.

        `notify` hears what happens beside a result, such as a tick that was applied. By default that is logged.
        """
        return cls(open_options(path, include_local=include_local, notify=notify or _log))

    @classmethod
    def init(
        cls, path: str | os.PathLike[str] | None = None, *, privacy: str | None = None, views: str | None = None
    ) -> Self:
        """Create the memory of the project at `path`, and the block in its AGENTS.md. Safe to repeat."""
        from zeref.project.setup import initialize

        memory = cls.open(initialize(as_path(path) if path else None, privacy, views).place.folder)
        memory.sync()
        return memory

    @classmethod
    def personal(cls, *, notify: Notify | None = None) -> Self:
        """The user's own memory, which is kept outside every repository and read in all their projects."""
        return cls.open(links.ensure_personal().folder, notify=notify)

    @property
    def path(self) -> Path:
        """The memory folder."""
        return self._options.place.folder

    def remember(self, text: str, *, dry_run: bool = False, **fields: object) -> zeref.WriteResult:
        """Put one claim through the guards. `fields` are the keys of `zeref remember --stdin-json`."""
        return self.remember_many([{"text": text, **fields}], dry_run=dry_run)[0]

    def remember_many(
        self, claims: Iterable[Mapping[str, object]], *, dry_run: bool = False
    ) -> list[zeref.WriteResult]:
        """One write. Each claim is judged against those before it; in a dry run, against the store alone."""
        from zeref.write.replies import as_saved

        proposals = each_line(parse_proposal, builtins.list(claims))

        def remember(session: Session) -> builtins.list[zeref.WriteResult]:
            with session.writing() as writer:
                results = writer.propose_all(proposals, dry_run=dry_run)
            return [as_saved(session.store.everything, result) for result in results]

        results = access.write(self._options, remember, _catch_up(dry_run=dry_run))
        return beside.with_clashes(OtherMemories(self._options), proposals, results)

    def recall(self, query: str = "", **options: object) -> zeref.Pack:
        """A cited pack within a budget. `options` are the keys of `zeref recall --stdin-json`."""
        return self.recall_many([{"query": query, **options}])[0]

    def recall_many(self, queries: Iterable[Mapping[str, object]]) -> list[zeref.Pack]:
        from zeref.recall.answer import answer

        parsed = each_line(parse_query, builtins.list(queries))
        elsewhere = beside.rankings(OtherMemories(self._options), parsed)

        def recall(session: Session) -> builtins.list[zeref.Pack]:
            state, budget = session.state, session.config.budgets["recall"]
            return [
                answer(
                    state, session.searcher, session.staleness, session.is_withdrawn, self._options, one, budget, others
                )
                for one, others in zip(parsed, elsewhere, strict=True)
            ]

        return self._read(recall)

    def read(self, page: str = "hot") -> str:
        """`hot`, `index`, a topic, or any `page#section` that the index names, with staleness added."""
        others = OtherMemories(self._options)
        return self._read(lambda session: beside.page(session, others, session.config.budgets, page))

    def show(self, claim_id: str) -> Claim:
        return self._read_by_id(lambda session: session.staleness.check(session.state.find(claim_id)))

    def conflicts(self) -> list[zeref.Conflict]:
        """The open conflicts, oldest first."""
        from zeref.reports import listings

        return self._read(lambda session: listings.conflicts(session.state, session.staleness))

    def close_pairs(self, limit: int = 10) -> list[tuple[Claim, Claim]]:
        """Stored claims that are close and that nobody has compared, closest first."""
        from zeref.reports import listings

        return self._read(lambda session: listings.close_pairs(session.state, limit))

    def compare(self, first: str, second: str, *, contradicts: bool) -> zeref.Conflict | None:
        """Record a verdict on two stored claims. Returns the conflict between them, if one is open."""
        return self._write(lambda writer: writer.compare(first, second, contradicts=contradicts))

    def edit(
        self, claim_id: str, *, by: str | None = None, confirm: bool = False, **fields: object
    ) -> zeref.WriteResult:
        """Change a claim's `text`, `why`, `topic`, `kind` or `applies_to`, through the guards.

        A new text, kind or scope makes a claim that supersedes it, and needs a person if the claim is binding.
        With `confirm`, its evidence is also pinned as it is now.
        """
        return self._guarded(lambda writer: writer.edit(claim_id, fields, by, confirms=confirm))

    def merge(self, kept: str, twin: str, *, by: str | None = None) -> Claim:
        """Two claims say the same: `kept` gains what `twin` has. Needs a person if either is binding."""
        return self._change(lambda writer: [writer.merge(kept, twin, by)])[0]

    def resolve(
        self, conflict_id: str, keep: str, *, by: str | None = None, reason: str | None = None
    ) -> zeref.Conflict:
        """Rule on a conflict: keep `stored`, `incoming`, `both` or `neither`. Needs a person."""
        keep = choice("keep", keep, KEEPS)
        return self._write(lambda writer: writer.resolve(conflict_id, keep, by, reason))

    def retract(self, claim_id: str, *, by: str | None = None, reason: str | None = None) -> Claim:
        """End a claim. A binding one needs a person."""
        return self._change(lambda writer: [writer.retract(claim_id, by, reason)])[0]

    def confirm(self, claim_id: str, *, evidence: Sequence[str] = ()) -> Claim:
        """Say that a stale claim still holds: its evidence is pinned again or replaced, and a past expiry is lifted."""
        return self._change(lambda writer: [writer.confirm(claim_id, evidence)])[0]

    def pin(self, claim_id: str, *, pinned: bool = True) -> Claim:
        """Hold a claim in `hot.md`, or let it go."""
        return self._change(lambda writer: [writer.pin(claim_id, pinned=pinned)])[0]

    def classify(self, privacy: str, *claim_ids: str, by: str | None = None) -> list[Claim]:
        """Set claims' privacy. A person is needed to widen one, or to make a binding one local."""
        privacy = choice("privacy", privacy, PRIVACIES)
        return self._change(lambda writer: [writer.classify(privacy, one, by) for one in claim_ids])

    def purge(self, claim_id: str, *, by: str | None = None) -> list[str]:
        """Erase a claim's text, and its copies', from all but git's old commits. Returns their ids. Needs a person."""
        return self._write(lambda writer: writer.purge(claim_id, by))

    def handoff(
        self, target: str, *, include_private: bool = False, max_tokens: int | None = None, about: str | None = None
    ) -> zeref.Handoff:
        """A scrubbed brief for `codex`, `claude`, `cursor`, `github` or `human`."""
        from zeref.export.handoff import TARGETS, compile_handoff

        name = choice("target", target, TARGETS)

        def hand_off(session: Session) -> zeref.Handoff:
            return compile_handoff(
                _outgoing(session),
                session.searcher,
                session.place,
                name,
                include_private=include_private,
                max_tokens=max_tokens or session.config.budgets["handoff"],
                about=about,
            )

        return self._read(hand_off)

    def import_notes(self, *paths: str | os.PathLike[str], dry_run: bool = False) -> zeref.ImportResult:
        """Bring in decision records, rules, notes and exports, in one write. Claims follow their sources.

        With no path, it follows every known source, and finds new ones.
        """
        from zeref.importer.run import Import

        prepared = Import(self._options, paths)

        def bring_in(session: Session) -> zeref.ImportResult:
            with session.writing() as writer:
                return prepared.write(writer, session.store, session.guards, dry_run=dry_run)

        return access.write(self._options, bring_in, _catch_up(dry_run=dry_run))

    def export(
        self, format: str, output: str | os.PathLike[str] | None = None, *, include_private: bool = False
    ) -> zeref.ExportResult:
        """Write an `okf` bundle or a `jsonl` file, by default in `sync/outbound/`."""
        from zeref.export.bundles import FORMATS, export

        form, path = choice("format", format, FORMATS), as_path(output) if output else None
        return self._read(
            lambda session: export(_outgoing(session), session.place, form, path, include_private=include_private)
        )

    def report(self, output: str | os.PathLike[str] | None = None) -> zeref.ExportResult:
        """Write one HTML page of the public and private claims, by default in `sync/outbound/`."""
        from zeref.export.report import write_report

        path = as_path(output) if output else None
        return self._read(lambda session: write_report(_outgoing(session), self._options, path))

    def status(self) -> Json:
        """The counts that `zeref status --json` prints."""
        from zeref.reports.status import status

        def count(session: Session) -> Json:
            counts = status(session.store, session.staleness, session.config, self._options)
            return counts | {"import_due": self._due_for_import(session)}

        return self._read(count)

    def sync(self) -> list[Json]:
        """Take in the inbox and the hand edits on every page. Returns what became of each."""
        return access.write(self._options, lambda session: session.inbox.taken_in, CatchUp.EVERY_PAGE)

    def list(
        self, *, status: str = "current", kind: str | None = None, topic: str | None = None, stale: bool = False
    ) -> builtins.list[Claim]:
        """Claims, oldest first."""
        from zeref.reports import listings

        wanted = listings.Filter(choice("status", status, STATUSES), kind and choice("kind", kind, KINDS), topic, stale)
        return self._read(lambda session: listings.claims(session.state, session.staleness, wanted).claims)


def _catch_up(*, dry_run: bool) -> CatchUp:
    return CatchUp.HISTORY_ONLY if dry_run else CatchUp.WHAT_IS_DUE


def _outgoing(session: Session) -> Outgoing:
    from zeref.export.filter import Outgoing

    return Outgoing(session.store, session.staleness, session.scanner, session.is_withdrawn)


def _log(message: str) -> None:
    import logging

    logging.getLogger("zeref").warning(message)
