"""The reads that only Zeref's own commands and tools need."""

from collections.abc import Sequence

from zeref.memory.base import Facade
from zeref.model.claims import Claim, Json
from zeref.reports import listings


class Browsing(Facade):
    def claims(
        self, status: str, kind: str | None, topic: str | None, stale: bool, limit: int | None
    ) -> listings.Listing:
        wanted = listings.Filter(status, kind, topic, stale)
        return self._read(lambda session: listings.claims(session.state, session.staleness, wanted, limit))

    def story(self, claim_id: str) -> Json:
        # The scanner is slow to load, and is needed only for a stale claim.
        return self._read_by_id(
            lambda session: listings.story(
                session.state, session.staleness, lambda text: session.scanner.scrub(text), claim_id
            )
        )

    def log(self, limit: int) -> list[Json]:
        return self._read(lambda session: listings.log(session.state, limit))

    def close_pairs(self, limit: int) -> tuple[list[tuple[Claim, Claim]], int]:
        """The closest pairs that nobody has compared, and how many there are in all."""
        return self._read(lambda session: (listings.close_pairs(session.state, limit), session.state.pairs.count()))

    def cited_raw(self) -> Sequence[str]:
        """The references in `raw/`, or their prefixes, that any claim cites."""
        return self._read(lambda session: session.store.everything.links.cited_raw())
