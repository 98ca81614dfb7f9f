"""The reads that are more than one query: packs, lists, one claim's story, the log and the status."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import TYPE_CHECKING

from zeref.model.claims import KINDS, Claim, Conflict, Json, target_of
from zeref.model.events import named_claims
from zeref.model.ids import slug
from zeref.model.requests import Query
from zeref.sync import freshness
from zeref.sync.session import Session

if TYPE_CHECKING:
    from zeref.model.results import Pack, WriteResult

STATUS_CHECKS = 100
"""How many of the newest claims with evidence or an expiry `status` checks."""
_CHECKABLE = "(evidence IS NOT NULL OR expires IS NOT NULL)"


def recall(session: Session, query: Query) -> Pack:
    from zeref.recall.pack import pack

    nearby: list[str] = []
    if query.file:
        from zeref.project.scan import neighbours
        from zeref.project.tree import Tree

        query = query._replace(file=(name := Tree(session.place.root).name(target_of(query.file))))
        nearby = neighbours(session.place, name)
        if not (session.place.root / name).exists():
            session.notify("--file names nothing in the project. Give a path from its root.")
    ranking = session.searcher(session.state, semantic=True).rank(query, nearby)
    return pack(query, ranking, query.max_tokens or session.config.budgets["recall"], session.check)


def claims(
    session: Session, status: str, kind: str | None, topic: str | None, *, stale: bool, limit: int | None = None
) -> tuple[list[Claim], int]:
    """The newest `limit` claims that match, oldest first, and how many more there are."""
    conditions = {"status = ?": status, "kind = ?": kind, "slug = ?": topic and slug(topic)}
    given = {condition: value for condition, value in conditions.items() if value}
    where = " AND ".join([session.state.visible, *given, *([_CHECKABLE] if stale else [])])
    numbers = session.state.column(f"SELECT n FROM claims WHERE {where} ORDER BY position", *given.values())
    wanted = numbers if stale or not limit else numbers[-limit:]
    loaded = session.state.numbered(wanted)
    found = [claim for claim in (session.check(loaded[n]) for n in wanted) if claim.stale or not stale]
    shown = found[-limit:] if limit else found
    return shown, len(found if stale else numbers) - len(shown)


def conflicts(session: Session) -> list[Conflict]:
    return [
        replace(conflict, stored=tuple(map(session.check, conflict.stored)), incoming=session.check(conflict.incoming))
        for conflict in session.state.conflicts()
    ]


def close_pairs(session: Session, limit: int) -> list[tuple[Claim, Claim]]:
    sql = f"SELECT a, b FROM pairs WHERE {session.state.in_scope} ORDER BY score DESC, a, b LIMIT ?"
    pairs = (session.state.where("id IN (?, ?) ORDER BY position", *ids) for ids in session.db.execute(sql, [limit]))
    return [(pair[0], pair[1]) for pair in pairs if len(pair) == 2]


def count_close_pairs(session: Session) -> int:
    local = 0 if session.options.include_local else session.state.value("SELECT count(*) FROM pairs WHERE local")
    return int(session.state.value("SELECT count(*) FROM pairs") - local)


def as_saved(session: Session, result: WriteResult) -> WriteResult:
    """A new claim learns the hash of its history file only once the write is whole."""
    if result.claim is None or result.claim.hash:
        return result
    sql = "SELECT hash FROM claims JOIN files ON files.n = file WHERE id = ?"
    return replace(result, claim=replace(result.claim, hash=session.everything.value(sql, result.id)))


def story(session: Session, prefix: str) -> Json:
    """A claim, with its `history` and, if it is stale, the `changes` in its evidence."""
    claim = session.check(session.state.find(prefix))
    changes = session.inspector(local=claim.privacy == "local").changes(claim) if claim.stale else []
    lines = session.scanner.scrub("\n".join(changes)).split("\n") if changes else []
    return claim.to_json() | {"changes": lines, "history": list(map(_entry, session.state.events_of(claim.id)))}


def log(session: Session, limit: int) -> list[Json]:
    """The latest events, newest first."""
    sql = f"""SELECT body, (SELECT hash FROM files WHERE files.n = file) FROM events INDEXED BY events_in_order
              WHERE {session.state.in_scope} AND type != 'close' ORDER BY position DESC LIMIT ?"""
    return [_entry(json.loads(body)) | {"hash": name} for body, name in session.db.execute(sql, [limit])]


def status(session: Session) -> Json:
    state = session.state
    numbers = f"SELECT n FROM claims INDEXED BY claims_perishable WHERE status = 'current' AND {_CHECKABLE}"
    perishable = state.where(f"n IN ({numbers} ORDER BY position DESC LIMIT ?) ORDER BY position", STATUS_CHECKS + 1)
    checked = {claim: session.check(claim) for claim in perishable[-STATUS_CHECKS:]}
    if renamed := [claim.id for claim, now in checked.items() if not now.stale and _files(claim) != _files(now)]:
        remedy = f"So that hooks find them there, run: zeref confirm {' '.join(renamed[-10:])}"
        session.notify(f"Some claims cite a file that has been renamed. {remedy}")
    return {
        "memory": str(session.place.folder),
        "privacy": session.config.privacy,
        "claims": state.count(KINDS),
        "kinds": {kind: state.count([kind]) for kind in KINDS},
        "conflicts": state.count_conflicts(),
        "hidden_conflicts": session.everything.count_conflicts() - state.count_conflicts(),
        "close_pairs": count_close_pairs(session),
        "stale": sum(claim.stale for claim in checked.values()),
        "stale_is_complete": len(perishable) <= STATUS_CHECKS,
        "inbox_refused": len(freshness.inbox_files(session, refused=True)),
        "damaged": len(freshness.faults(session)),
    }


def _files(claim: Claim) -> list[str]:
    return [target_of(item.ref) for item in claim.evidence]


def _entry(item: Json) -> Json:
    shown = ("at", "by", "kind", "text", "why", "conflict", "keep", "reason", "privacy", "pinned")
    return {"type": item["type"], "claims": named_claims(item)} | {name: item.get(name) for name in shown}
