"""Taking everything out, as JSONL or as an Open Knowledge Format 0.2 bundle. The same memory gives the same bytes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from zeref import __version__
from zeref.export.filter import Outgoing
from zeref.model.claims import KINDS, Json, target_of
from zeref.model.errors import InputError
from zeref.model.transfers import ExportResult
from zeref.project.files import write_atomic
from zeref.project.locate import Place
from zeref.views.render.lines import escape, plain

FORMATS = ("okf", "jsonl")
_MARK = "<!-- Made by `zeref export okf`, which rewrites this folder. -->"
_STATUSES = {"current": "stable", "pending": "draft", "superseded": "deprecated", "retracted": "deprecated"}
_TITLE_CHARACTERS = 80


def export(outgoing: Outgoing, place: Place, form: str, output: Path | None, *, include_private: bool) -> ExportResult:
    records, withheld = _records(outgoing, include_private=include_private)
    output = output or place.outbound / ("okf" if form == "okf" else "claims.jsonl")
    if form == "okf":
        _write_bundle(output, records)
    else:
        write_own(output, "".join(f"{json.dumps(record)}\n" for record in records), opening=b'{"id": "')
    return ExportResult(path=output, claims=len(records), withheld=withheld)


def write_own(path: Path, text: str, opening: bytes = b"") -> None:
    """Only an empty file, or one that begins as Zeref's own does, is ever written over."""
    try:
        if path.exists() and not (path.is_file() and path.read_bytes()[: len(opening)] in (b"", opening)):
            raise InputError(f"{path} exists, and Zeref did not make it.", "Name a new file with --output.")
        write_atomic(path, text.encode())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.", "Name another with --output.") from None


def _records(outgoing: Outgoing, *, include_private: bool) -> tuple[list[Json], int]:
    """Claims of every status, oldest first. Nothing in them depends on the clock or names a withheld claim."""
    privacies = outgoing.privacies(include_private=include_private)
    every = outgoing.state.every_claim()
    claims = {claim.id: claim for claim in every if claim.privacy in privacies}
    rivals: dict[str, list[str]] = defaultdict(list)
    for conflict in outgoing.state.conflicts():
        rivals[conflict.incoming.id] += [side.id for side in conflict.stored if side.id in claims]
    records = []
    for claim in map(outgoing.cleared, claims.values()):
        refs = [item.ref for item in claim.evidence if not item.ref.startswith("claim:") or item.ref[6:] in claims]
        successor = claim.superseded_by if claim.superseded_by in claims else None
        record = claim.to_json() | {"evidence": refs, "superseded_by": successor, "conflicts_with": rivals[claim.id]}
        records.append({name: value for name, value in record.items() if value and not name.startswith("stale")})
    return records, len(every) - len(claims)


def _write_bundle(folder: Path, records: Sequence[Json]) -> None:
    index = folder / "index.md"
    ours = index.is_file() and _MARK.encode() in index.read_bytes()
    if folder.exists() and not ours and (not folder.is_dir() or any(not path.is_dir() for path in folder.rglob("*"))):
        raise InputError(f"{folder} exists, and Zeref did not make it.", "Name a new folder with --output.")
    titles = {record["id"]: _title(record["text"]) for record in records}
    labels = {name: escape(title.replace("[", "(").replace("]", ")")) for name, title in titles.items()}
    links = {name: f"[{label}](/claims/{name}.md)" for name, label in labels.items()}
    replaced = defaultdict(list)
    for record in records:
        replaced[record.get("superseded_by")].append(record["id"])
    files = {index: _index(records, links), folder / "log.md": _log(records, links)}
    for record in records:
        name = record["id"]
        files[folder / "claims" / f"{name}.md"] = _concept(record, titles[name], replaced[name], links)
    for path, lines in files.items():  # The index goes first, so that a folder left half written is known as ours.
        write_own(path, "\n\n".join(lines) + "\n")
    for path in set(folder.glob("claims/*.md")) - files.keys():
        if re.fullmatch("[0-9a-f]{12}", path.stem):
            path.unlink()


def _index(records: Sequence[Json], links: Mapping[str, str]) -> Iterator[str]:
    yield f'---\nokf_version: "0.2"\n---\n{_MARK}'
    for kind in KINDS:
        own = [record for record in records if record["kind"] == kind]
        if own:
            yield f"# {kind.capitalize()}"
            yield "\n".join(f"* {links[one['id']]} - {escape(one['topic'])}, {one['status']}" for one in own)


def _log(records: Sequence[Json], links: Mapping[str, str]) -> Iterator[str]:
    days, dates = defaultdict(list), {record["id"]: record["at"][:10] for record in records}
    for record in records:
        days[dates[record["id"]]].append(f"* **Creation**: {links[record['id']]}")
        if successor := record.get("superseded_by"):
            day = max(dates[successor], dates[record["id"]])
            days[day].append(f"* **Deprecation**: {links[record['id']]}, for {links[successor]}")
    yield "# Log"
    for day in sorted(days, reverse=True):
        yield f"## {day}\n" + "\n".join(days[day])


def _concept(record: Json, title: str, replaced: Sequence[str], links: Mapping[str, str]) -> Iterator[str]:
    import frontmatter

    refs = record.get("evidence", [])
    header = {
        "type": record["kind"].capitalize(),
        "title": title,
        "description": record["text"],
        "tags": [record["topic"]],
        "status": _STATUSES[record["status"]],
        "stale_after": record.get("expires"),
        "generated": {"by": f"zeref/{__version__}", "at": record["at"]},
        "sources": [{"resource": _resource(ref), "title": ref} for ref in refs],
        "zeref": {name: value for name, value in record.items() if name not in ("text", "kind")},
    }
    post = frontmatter.Post("")
    post.metadata = {name: value for name, value in header.items() if value}
    yield frontmatter.dumps(post, sort_keys=False, width=10**6)
    yield f"{record['kind'].capitalize()}: {escape(record['text'])}"
    if "why" in record:
        yield f"Why: {escape(record['why'])}"
    relations = {
        "Superseded by": [record["superseded_by"]] if "superseded_by" in record else [],
        "Supersedes": replaced,
        "Conflicts with": record.get("conflicts_with", []),
        "Rests on": [ref.removeprefix("claim:") for ref in refs if ref.startswith("claim:")],
    }
    if lines := [f"* {relation} {links[other]}" for relation, others in relations.items() for other in others]:
        yield "# Relations\n\n" + "\n".join(lines)


def _resource(ref: str) -> str:
    """A URL or a path in the bundle; for anything else, what the format calls a scope descriptor."""
    if ref.startswith("claim:"):
        return f"/claims/{quote(ref.removeprefix('claim:'))}.md"
    return ref if "://" in ref else f"{target_of(ref)} in the project's repository"


def _title(text: str) -> str:
    line = plain(text)
    return line if len(line) <= _TITLE_CHARACTERS else f"{line[:_TITLE_CHARACTERS].rsplit(' ', 1)[0]} …"
