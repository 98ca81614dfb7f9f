"""Erasing a claim's text. A `purge` event orders it; every clone that sees the event then rewrites its own files."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from zeref.history import files as history
from zeref.model.claims import LIVE, Claim
from zeref.model.events import event, without
from zeref.model.ids import slug
from zeref.model.times import now
from zeref.project.files import TEMPORARY
from zeref.store.loader import ABOUT_PURGED
from zeref.sync.session import Session
from zeref.write.proposals import same_wording
from zeref.write.writer import Writer, writing


def order(
    writer: Writer, claim: Claim, by: str | None, scopes: Sequence[bool], *, topic_too: bool = False
) -> list[str]:
    """Record the purge of a claim and of its ended copies, in shared history, local history or both."""
    session = writer.session
    merges = [item for item in session.everything.events_of(claim.id) if item["type"] == "merge"]
    twins = map(session.everything.get, [item[side] for item in merges for side in ("claim", "successor")])
    copies = [one for one in same_wording(session.everything, vars(claim)) if one.status not in LIVE]
    claims = {one.id: one for one in (*copies, *twins, claim) if one and (one.privacy == "local") in scopes}
    for claim_id, entries in session.ledger.projection.entries(claims).items():
        # Digests by which the source or the line that it came from is known, should it turn up again.
        record = next((entry.event for entry in entries if entry.event["type"] == "claim"), {})
        digests = {"imported": record.get("source", "").rpartition(".")[2] or None, "typed": record.get("typed")}
        for local in {entry.local for entry in entries}.intersection(scopes):
            seat = {} if local else _seat(session, claims[claim_id], topic_too=topic_too)
            writer.draft.add(event("purge", claim=claim_id, **seat, **digests, by=by, at=now()), local=local)
    return list(claims)


def erase(session: Session) -> bool:
    """Replace each history file that still holds purged text, and delete what was derived. True if there was one."""
    _order_for_twins(session)
    about = f"SELECT DISTINCT claim, other.file, other.body FROM {ABOUT_PURGED}"
    sql = f"SELECT claim, folder, hash, body FROM ({about}) JOIN files ON n = file"
    tainted = defaultdict(set)
    for claim_id, folder, name, body in session.db.execute(sql).fetchall():
        if without(item := json.loads(body), claim_id) != item:
            tainted[folder, name].add(claim_id)
    for (folder, name), ids in tainted.items():
        _replace(session, folder, name, sorted(ids))
    place = session.place
    leftovers = [path for root in session.roots.all.values() for path in root.path.glob(f"*/*{TEMPORARY}")]
    leftovers += [*place.folder.glob(f"*{TEMPORARY}"), *place.folder.glob(f"*/*{TEMPORARY}")]
    for path in (*leftovers, *place.outbound.rglob("*"), *place.state.glob("vectors.db*")):
        if path.is_file():
            path.unlink()
    return bool(tainted)


def _order_for_twins(session: Session) -> None:
    """Another branch may have merged a copy into a claim that was purged here."""
    sql = f"SELECT other.body ->> 'claim' FROM {ABOUT_PURGED} AND other.type = 'merge' AND NOT purge.local"
    with writing(session) as writer:
        for claim_id in session.shared.column(sql):
            if twin := session.shared.get(claim_id):
                order(writer, twin, None, scopes=[False])


def _replace(session: Session, folder: str, name: str, ids: Sequence[str]) -> None:
    """The new file keeps the old one's place in the fold, and its bytes are the same on every clone."""
    root = session.roots.of(folder).path
    path = root / folder[-2:] / f"{name}.jsonl"
    try:
        header, lines = history.read_header(name, history.read_bytes(str(path)))
        events = [reduce(without, ids, item) for item, _ in history.read_events(lines)]
    except history.DamagedError as error:
        session.notify(f"Could not purge {path}, which {error}, and run `zeref rebuild`.")
        return
    history.save(root, history.encode(header._replace(replaces=header.replaces or name), events))
    path.unlink()


def _seat(session: Session, claim: Claim, *, topic_too: bool) -> dict[str, object]:
    """The page that stays behind, unless its name would give something away. Common words never do."""
    name, lexicon = slug(claim.topic), session.lexicon
    own = [word for word in name.split("-") if not lexicon.senses(word) and name != lexicon.topic(claim.text)]
    if any(topic_too or word in f"{claim.text} {claim.why}".lower() for word in own):
        return {}
    return {"topic": name, "page": session.everything.value("SELECT page FROM claims WHERE id = ?", claim.id)}
