"""The changes that only Zeref's own commands make."""

from collections.abc import Sequence

from zeref.memory.base import Facade
from zeref.model.claims import Claim


class Deciding(Facade):
    def confirm(self, claim_ids: Sequence[str], evidence: Sequence[str]) -> list[Claim]:
        """One write: if any of the claims cannot be confirmed, none is."""
        return self._change(lambda writer: [writer.confirm(claim_id, evidence) for claim_id in claim_ids])
