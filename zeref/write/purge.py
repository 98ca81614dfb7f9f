"""Planning the order to erase a claim. Every clone that sees it rewrites its own files, in `sync/erasing.py`."""

from collections.abc import Collection

from zeref.model.claims import LIVE, Claim
from zeref.model.events import Merged, Purged, Recorded
from zeref.model.fold import merged_from, merged_into
from zeref.model.ids import slug
from zeref.model.times import now
from zeref.store.store import Store
from zeref.text.lexicon import Lexicon
from zeref.write.changes import Change

SHARED, LOCAL, BOTH = (False,), (True,), (False, True)
"""The histories that a purge reaches, each as whether it is the local one."""


def with_copies(store: Store, claim: Claim, histories: Collection[bool]) -> list[Claim]:
    """A claim, the twins that it was merged with, its earlier versions, and the ended claims that have its words.

    A later version stays: the edit may have been made to take out the very words that are now purged.
    """
    state = store.everything
    events = [event for event in state.events.of(claim.id) if isinstance(event, Merged)]
    twins = state.in_order([*merged_into(claim.id, events), *merged_from(claim.id, events)])
    ended_copies = [one for one in state.same_wording(claim) if one.status not in LIVE]
    by_id = {one.id: one for one in (*ended_copies, *twins, *state.earlier_versions(claim), claim)}
    return [one for one in by_id.values() if (one.privacy == "local") in histories]


def purging(store: Store, claim: Claim, histories: Collection[bool], by: str | None, topic: str | None) -> list[Change]:
    """One order for each of `histories` that names the claim. `topic` is the page that stays behind, if any."""
    from zeref.past.purged import traces

    history = store.everything.events.history(claim.id)
    recorded = next(placed.event for placed in history if isinstance(placed.event, Recorded))
    changes = []
    for local in sorted({placed.local for placed in history}.intersection(histories)):
        keeps_its_page = bool(topic) and not local
        order = Purged(
            claim=claim.id,
            topic=topic if keeps_its_page else None,
            page=store.everything.page_of(claim.id) if keeps_its_page else None,
            imported=(recorded.source or "").rpartition(".")[2] or None,
            traces=traces(claim),
            typed=recorded.typed,
            by=by,
            at=now(),
        )
        changes.append(Change(order, local))
    return changes


def harmless_topic(claim: Claim, lexicon: Lexicon, *, topic_is_secret: bool) -> str | None:
    """The slug of a claim's topic, unless that would give something away. Common words never do."""
    name = slug(claim.topic)
    if name == lexicon.topic(claim.text):
        return name
    uncommon = [word for word in name.split("-") if not lexicon.senses(word)]
    said = f"{claim.text} {claim.why}".lower()
    return None if any(topic_is_secret or word in said for word in uncommon) else name
