"""`status`: the memory at a glance."""

from zeref.evidence.staleness import Staleness
from zeref.model.claims import KINDS, Json
from zeref.project.config import Config
from zeref.project.options import Options
from zeref.store.store import Store
from zeref.sync import inbox_files, untracked

STATUS_CHECKS = 100
"""How many of the newest claims with evidence or an expiry `status` checks."""


def status(store: Store, staleness: Staleness, config: Config, options: Options) -> Json:
    state = store.state(include_local=options.include_local)
    perishable = state.newest_perishable(STATUS_CHECKS + 1)
    checked = {claim: staleness.check(claim) for claim in reversed(perishable[:STATUS_CHECKS])}
    return {
        "memory": str(options.place.folder),
        "privacy": config.privacy,
        "claims": state.count(KINDS),
        "kinds": {kind: state.count([kind]) for kind in KINDS},
        "conflicts": state.count_conflicts(),
        "hidden_conflicts": store.everything.count_conflicts() - state.count_conflicts(),
        "close_pairs": state.pairs.count(),
        "stale": sum(claim.stale for claim in checked.values()),
        "stale_is_complete": len(perishable) <= STATUS_CHECKS,
        "inbox_refused": len(inbox_files.refused(options.place)),
        "damaged": len(store.files.damaged()),
        "untracked": len(untracked.history_files(options.place)),
    }
