"""Giving names to the claims that an earlier release stored without any. Only the state changes, not the history."""

from zeref.evidence.drift.earlier import EarlierClaims, Unnamed
from zeref.evidence.drift.statements import Statement
from zeref.model.names import name_records
from zeref.sync.session import Session

_AT_ONCE = 5000


def name_claims(session: Session) -> None:
    store = session.store
    earlier = EarlierClaims(session.staleness.tree, f"{session.place.folder.name}/audit")
    while claims := store.everything.unnamed(_AT_ONCE):
        unnamed = {}
        for claim in claims:
            source = (store.everything.source_of(claim.id) or "").rpartition("#")[0]
            statement = Statement(claim.text, claim.context, claim.applies_to, source)
            unnamed[claim.id] = Unnamed(statement, claim.hash, claim.at)
        found = earlier.names(unnamed)
        with store.atomically():
            store.keep_names({claim_id: name_records(names) for claim_id, names in found.items()})
