"""What the code has made false among the claims."""

from collections.abc import Collection

from zeref.evidence.drift.scan import Finding
from zeref.memory.base import Facade
from zeref.reports import drifted


class Drift(Facade):
    def findings(self, told: Collection[tuple[str, str]]) -> list[Finding]:
        """Of shared claims only, since the output goes to logs. `told` is as for `reports.drifted.findings`."""
        return self._read(
            lambda session: drifted.findings(session.store.shared, session.staleness, session.place, told)
        )
