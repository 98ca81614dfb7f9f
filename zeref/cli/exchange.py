"""Commands that bring notes in, take the memory out, and show it on a page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from zeref.cli.app import App, command, hint, one_of, styled
from zeref.cli.write import EXIT_CODES
from zeref.model.claims import Json
from zeref.model.transfers import ExportResult, ImportResult
from zeref.views.render.lines import counted, plain

_LISTED = 25
_OUTCOMES = {"conflict": ("Halted", "yellow"), "refused": ("Refused", "red"), "stored": ("Stored", "green")}


@command
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and write nothing.")
def import_command(app: App, paths: tuple[str, ...], dry_run: bool) -> int:
    """Bring in decision records, rules, notes or an export.

    With no path, it follows every file that has been imported, and finds the project's instruction files and
    decision records. For example: zeref import docs/adr AGENTS.md
    """
    result = app.memory.import_notes(*paths, dry_run=dry_run)
    app.show(result, _summary(result, app.memory.path.name, dry_run=dry_run))
    return EXIT_CODES["conflict" if result.conflict else "refused" if result.refused else "stored"]


def _summary(result: ImportResult, folder: str, *, dry_run: bool) -> Iterator[str]:
    for outcome, (word, colour) in _OUTCOMES.items():
        yield from _listed(styled(word, colour), [entry for entry in result.details if entry["outcome"] == outcome])
    yield from _listed("Skipped", result.skipped)
    counts = {"stored": result.stored, "duplicate": result.duplicate, "conflicting": result.conflict}
    counts |= {"refused": result.refused, "skipped": len(result.skipped), "ended": result.ended}
    told = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count or word != "ended")
    yield f"{told}.{' This was a dry run: nothing was written.' if dry_run else ''}"
    if result.conflict and not dry_run:
        yield f"The conflicts are in {folder}/CONFLICTS.md, for a person to decide."
    if result.close_pairs and not dry_run:
        yield hint(f"Nobody has compared {counted(result.close_pairs, 'close pair')}. See them with: zeref compare")


def _listed(word: str, entries: Sequence[Json]) -> Iterator[str]:
    yield from (f"{word} {plain(entry['path'])}: {hint(plain(entry['reason']))}" for entry in entries[:_LISTED])
    if entries[_LISTED:]:
        yield f"{word} {len(entries) - _LISTED:,} more, which --json lists."


@command
@click.argument("form", metavar="okf|jsonl", type=one_of("okf", "jsonl"))
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Default: in memory/sync/outbound/.")
@click.option("--include-private", is_flag=True, help="Also export private claims. Local ones never leave.")
def export(app: App, form: str, output: Path | None, include_private: bool) -> None:
    """Write the memory as an OKF bundle, or as JSONL.

    `zeref import` reads both back. For example: zeref export okf --output knowledge --include-private
    """
    result = app.memory.export(form, output, include_private=include_private)
    withheld = f" {counted(result.withheld, 'private claim')} withheld: --include-private adds them."
    app.show(result, _written(result) + (withheld if result.withheld else ""))


@command
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Default: memory/sync/outbound/report.html.")
def report(app: App, output: Path | None) -> None:
    """Write one HTML page of conflicts, stale claims and decisions.

    It holds private claims, so it is for your team's eyes. For example: zeref report --output memory.html
    """
    result = app.memory.report(output)
    app.show(result, f"{_written(result)} It shows private claims too, so keep it within your team.")


def _written(result: ExportResult) -> str:
    return f"Wrote {counted(result.claims, 'claim')} to {plain(str(result.path))}."
