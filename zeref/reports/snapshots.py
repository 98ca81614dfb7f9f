"""Points in the history, named by a snapshot or a git ref, and what changed between two of them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from zeref.guards.gate import admit_remark
from zeref.history import files as history
from zeref.history.locations import TRACKED
from zeref.model.claims import LIVE, Json
from zeref.model.errors import InputError
from zeref.model.events import named_claims
from zeref.model.fold import Entry, fold_claim, fold_conflict, is_open, standing_rulings
from zeref.model.ids import derived, slug
from zeref.model.times import now
from zeref.project import git
from zeref.project.files import write_atomic
from zeref.sync.session import Session

Point = dict[str, Entry]
"""The shared events that there were, by position."""
CHANGES = ("added", "replaced", "retracted", "ruled", "opened", "removed")


def snapshots(session: Session) -> list[Json]:
    """Oldest first. Each is a file of its own, so two branches never conflict over a name."""
    found = []
    for path in (session.place.folder / "snapshots").glob("*.json"):
        try:
            record = json.loads(path.read_bytes())
            found.append({"name": str(record["name"]), "at": str(record["at"]), "heads": [*map(str, record["heads"])]})
        except (ValueError, KeyError, TypeError, RecursionError):
            session.notify(f"Passed over {path}, which is no snapshot. Restore it from git, or delete it.")
    return sorted(found, key=lambda record: (record["at"], record["name"]))


def take_snapshot(session: Session, name: str) -> Json:
    _, clean = admit_remark(None, name, session.scanner)
    if not clean or len(clean) > 100 or not clean.isprintable():
        raise InputError("A snapshot needs a name of one line and at most 100 characters.", "Try one like v1.2.")
    if any(record["name"] == clean for record in snapshots(session)):
        raise InputError("A snapshot has that name already.", "Choose another; `zeref snapshot` lists them.")
    heads = session.shared.column("SELECT DISTINCT identity FROM files WHERE head AND NOT local ORDER BY identity")
    record = {"name": clean, "at": now(), "heads": heads}
    path = session.place.folder / "snapshots" / f"{slug(clean)}.{derived(json.dumps(record))}.json"
    write_atomic(path, (json.dumps(record, ensure_ascii=False) + "\n").encode(), durable=True)
    return record


def diff(session: Session, first: str, second: str | None) -> dict[str, list[Json]]:
    """`second` is the present if it is not given. A claim that has been purged since is never quoted."""
    old, new = _point(session, first), _point(session, second)
    changed = {name for key in old.keys() ^ new.keys() for name in named_claims((old.get(key) or new[key]).event)}
    changed -= set(session.shared.column("SELECT claim FROM purged"))
    before, after = _by_claim(old), _by_claim(new)

    def quoted(claim_id: str) -> Json:
        record = fold_claim(claim_id, after[claim_id]) or fold_claim(claim_id, before[claim_id])
        if not record or session.shared.value("SELECT 1 FROM purged WHERE claim = ?", claim_id):
            return {"id": claim_id, "kind": None, "text": "(purged)"}
        return {"id": claim_id, "kind": record["kind"], "text": session.scanner.mask(record["text"])}

    found: dict[str, list[Json]] = {change: [] for change in CHANGES}
    for claim_id in sorted(changed, key=lambda name: (after[name] or before[name])[0].position):
        was, is_now = (fold_claim(claim_id, entries[claim_id]) or {} for entries in (before, after))
        if change := _change(was.get("status"), is_now.get("status")):
            successor = is_now.get("superseded_by") if change == "replaced" else None
            found[change].append(quoted(claim_id) | ({"with": quoted(successor)} if successor else {}))
        for change, conflict in _conflict_changes(claim_id, before[claim_id], after):
            sides = {"stored": [*map(quoted, conflict["stored"])], "incoming": quoted(claim_id)}
            said = {name: session.scanner.mask(conflict.get(name, "")) or None for name in ("keep", "by")}
            found[change].append({"id": conflict["conflict"], **sides, **said})
    return found


def _change(was: str | None, is_now: str | None) -> str | None:
    if is_now == "current":
        return "added" if was != "current" else None
    if was not in LIVE:
        return None
    return {"superseded": "replaced", "retracted": "retracted", None: "removed"}.get(is_now)


def _conflict_changes(claim_id: str, before: list[Entry], after: dict[str, list[Entry]]) -> Iterator[tuple[str, Json]]:
    own = after[claim_id]
    for name in dict.fromkeys(entry.event["conflict"] for entry in own if entry.event.get("incoming") == claim_id):
        was, is_now = fold_conflict(name, before), fold_conflict(name, own)
        if not is_now or (was and was["ruled"] == is_now["ruled"]):
            continue
        if is_now["ruled"]:
            yield "ruled", standing_rulings(name, own)[-1].event
        elif is_open(is_now, lambda side: (fold_claim(side, after[side]) or {}).get("status")):
            yield "opened", is_now


def _by_claim(point: Point) -> dict[str, list[Entry]]:
    entries = defaultdict(list)
    for position in sorted(point):
        for claim_id in named_claims(point[position].event):
            entries[claim_id].append(point[position])
    return entries


def _point(session: Session, name: str | None) -> Point:
    if name is None:
        return _from_state(session, "NOT files.local")
    for record in reversed(snapshots(session)):
        if record["name"] == name:
            ancestors = """WITH RECURSIVE seen (identity) AS (
                SELECT value FROM json_each(?) UNION
                SELECT parent.value FROM seen JOIN files USING (identity),
                    json_each('["' || replace(parents, ' ', '","') || '"]') AS parent
            ) SELECT identity FROM seen"""
            return _from_state(session, f"NOT files.local AND identity IN ({ancestors})", json.dumps(record["heads"]))
    return _from_git(session, name)


def _from_state(session: Session, condition: str, *parameters: str) -> Point:
    sql = f"SELECT position, body FROM files JOIN events ON events.file = files.n WHERE {condition}"
    return {
        position: Entry(position, False, 0, json.loads(body)) for position, body in session.db.execute(sql, parameters)
    }


def _from_git(session: Session, ref: str) -> Point:
    folder = session.place.folder
    listing = None if ref.startswith("-") else git.run(folder, "ls-tree", "-r", "-z", ref, "--", TRACKED)
    if listing is None:
        raise InputError("That is neither a snapshot nor a git ref.", "`zeref snapshot` lists the snapshots.")
    blobs = {
        row[-38:-6].decode(errors="replace"): row.split()[2] for row in listing.split(b"\0") if row.endswith(b".jsonl")
    }
    known = "fault IS NULL AND hash IN (SELECT value FROM json_each(?))"
    point = _from_state(session, known, json.dumps([*blobs]))
    absent = sorted(blobs.keys() - session.shared.column(f"SELECT hash FROM files WHERE {known}", json.dumps([*blobs])))
    output, start = git.run(folder, "cat-file", "--batch", stdin=b"\n".join(blobs[name] for name in absent)) or b"", 0
    for name in absent if output else ():
        content = output.index(b"\n", start) + 1
        start = content + int(output[start:content].split()[2]) + 1
        with suppress(history.DamagedError):
            header, lines = history.read_header(name, output[content : start - 1])
            for line, (item, _) in enumerate(history.read_events(lines)):
                point[header.position(line)] = Entry(header.position(line), False, 0, item)
    return point
