"""Verifying, repairing and describing the memory."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from zeref.memory.base import Facade
from zeref.model.claims import Json
from zeref.model.errors import ZerefError
from zeref.project.locate import Place
from zeref.sync import access
from zeref.sync.access import CatchUp
from zeref.sync.session import Session


def notes_to_import(place: Place) -> Sequence[tuple[str, int, str]]:
    """Each path in the project that `import` can read, with how many of what it holds."""
    from zeref.importer.sources import discover

    return discover(place)


class Maintenance(Facade):
    def check(self, fail_on: Collection[str] = ()) -> Json:
        """Verify the memory from its files alone, trusting no cache and changing no tracked file."""
        from zeref.reports import check
        from zeref.reports.rules import faults_in

        folder = self._options.place.folder

        def verify(session: Session) -> tuple[Json, list[str]]:
            store = session.store
            faults = [
                *check.in_history(store, folder),
                *check.credentials(store, folder, session.scanner, session.publisher),
                *check.in_views(store.shared, session.publisher, session.config),
            ]
            access.compare_merged(session)
            faults += check.in_claims(store.shared, session.staleness)
            faults += [check.Fault("rules", fault) for claim in store.shared.with_rules() for fault in faults_in(claim)]
            if due := self._due_for_import(session):
                faults.append(check.Fault("sources", f"The memory is behind {', '.join(due)}. Run `zeref import`."))
            return check.report(store, faults, fail_on), [file.name.hash for file in store.files.damaged()]

        quietly = self._options._replace(include_local=False, notify=lambda message: None)
        with access.holding_still(self._options):
            report, damaged = access.in_memory(quietly, verify)
        if damaged:
            with suppress(ZerefError):
                access.write(
                    self._options, lambda session: session.store.files.read_again(damaged), CatchUp.HISTORY_ONLY
                )
        return report

    def problems(self) -> list[tuple[str, str]]:
        """Faults in the set-up, each with its fix."""
        from zeref.recall.semantic import switch
        from zeref.reports import doctor

        place = self._options.place
        if unusable := list(doctor.in_sqlite()):
            return unusable
        found = list(doctor.in_git(place))
        try:
            found += access.write(
                self._options,
                lambda session: list(doctor.in_memory_folder(session.store, place, session.config)),
                CatchUp.HISTORY_ONLY,
            )
            switch.load(place)
        except ZerefError as error:
            found.append((error.message, error.hint))
        return found

    def rebuild(self) -> Json:
        """Derive the state and the views again. Returns the status."""
        from zeref.reports.status import status

        access.discard_state(self._options)
        return access.write(
            self._options,
            lambda session: status(session.store, session.staleness, session.config, self._options),
            CatchUp.EVERY_PAGE,
        )

    def snapshots(self) -> list[Json]:
        from zeref.reports.snapshots import snapshots

        return self._read(lambda session: snapshots(self._options))

    def take_snapshot(self, name: str) -> Json:
        from zeref.reports.snapshots import take_snapshot

        return access.write(
            self._options,
            lambda session: take_snapshot(self._options, session.scanner, name, session.store.files.shared_heads()),
        )

    def diff(self, first: str, second: str | None) -> dict[str, list[Json]]:
        """What changed between two snapshots or git refs. `second` is the present if it is None."""
        from zeref.reports.diff import diff
        from zeref.reports.points import point

        def compare(session: Session) -> dict[str, list[Json]]:
            old, new = (point(session.store, self._options, name) for name in (first, second))
            return diff(session.store.shared, session.scanner.mask, old, new)

        return self._read(compare)

    def switch_semantic_on(self, model: str | None) -> str:
        """Returns the model's name."""
        from zeref.recall.semantic import switch

        return switch.switch_on(self._options.place, model)

    def switch_semantic_off(self) -> None:
        from zeref.recall.semantic import switch

        switch.switch_off(self._options.place)
