"""`status`: the memory at a glance."""

from zeref.evidence.staleness import Staleness
from zeref.model.claims import KINDS, Json, has_drifted
from zeref.project.config import Config
from zeref.project.options import Options
from zeref.reports import listings
from zeref.store.store import Store
from zeref.sync import inbox_files, untracked


def status(store: Store, staleness: Staleness, config: Config, options: Options) -> Json:
    state = store.state(include_local=options.include_local)
    stale = listings.claims(state, staleness, listings.Filter(stale=True)).claims
    return {
        "memory": str(options.place.folder),
        "privacy": config.privacy,
        "claims": state.count(KINDS),
        "kinds": {kind: state.count([kind]) for kind in KINDS},
        "conflicts": state.count_conflicts(),
        "hidden_conflicts": store.everything.count_conflicts() - state.count_conflicts(),
        "close_pairs": state.pairs.count(),
        "stale": len(stale),
        "drifted": sum(map(has_drifted, stale)),
        "stale_is_complete": True,  # Programs written for the first release read it.
        "inbox_refused": len(inbox_files.refused(options.place)),
        "damaged": len(store.files.damaged()),
        "untracked": untracked.count(store, options.place),
    }
