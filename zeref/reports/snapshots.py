"""Snapshots: named points in the history. Each is a file of its own, so two branches never conflict over a name."""

import json
from collections.abc import Sequence

from zeref.guards.gate import admit_remark
from zeref.guards.privacy import Scanner
from zeref.model.claims import Json
from zeref.model.errors import InputError
from zeref.model.ids import derived, slug
from zeref.model.times import now
from zeref.project.files import write_atomic
from zeref.project.options import Options


def snapshots(options: Options) -> list[Json]:
    """Oldest first."""
    found = []
    for path in (options.place.folder / "snapshots").glob("*.json"):
        try:
            record = json.loads(path.read_bytes())
            found.append({"name": str(record["name"]), "at": str(record["at"]), "heads": [*map(str, record["heads"])]})
        except (ValueError, KeyError, TypeError, RecursionError):
            options.notify(f"Passed over {path}, which is no snapshot. Restore it from git, or delete it.")
    return sorted(found, key=lambda record: (record["at"], record["name"]))


def take_snapshot(options: Options, scanner: Scanner, name: str, heads: Sequence[str]) -> Json:
    _, clean = admit_remark(None, name, scanner)
    if not clean or len(clean) > 100 or not clean.isprintable():
        raise InputError("A snapshot needs a name of one line and at most 100 characters.", "Try one like v1.2.")
    if any(record["name"] == clean for record in snapshots(options)):
        raise InputError("A snapshot has that name already.", "Choose another; `zeref snapshot` lists them.")
    record = {"name": clean, "at": now(), "heads": heads}
    path = options.place.folder / "snapshots" / f"{slug(clean)}.{derived(json.dumps(record))}.json"
    write_atomic(path, (json.dumps(record, ensure_ascii=False) + "\n").encode(), durable=True)
    return record
