"""Commands that bring claims in."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zeref.cli.app import (
    App,
    by_option,
    called_as,
    command,
    given,
    hint,
    include_local,
    json_lines,
    one_of,
    personal_option,
    say,
    styled,
)
from zeref.memory.browsing import Browsing
from zeref.model.claims import GRADES, KINDS, PRIVACIES, SEVERITIES, Claim
from zeref.model.errors import InputError
from zeref.model.requests import parse_proposal
from zeref.model.results import WriteResult
from zeref.project.config import MODES, VIEW_MODES
from zeref.project.locate import Place, personal_place
from zeref.views.render.lines import counted, in_context, plain, statement

if TYPE_CHECKING:
    from zeref.project.setup import Setup

EXIT_CODES = {"stored": 0, "duplicate": 0, "refused": 3, "conflict": 4, "compare": 6}
_OFFERED = 8


@command
@click.option("--privacy", type=one_of(*MODES), help="What happens to personal data. Default: abstract.")
@click.option("--views", type=one_of(*VIEW_MODES), help="Whether the Markdown views are in git. Default: committed.")
def init(app: App, privacy: str | None, views: str | None) -> None:
    """Create the memory, and its block in AGENTS.md.

    Safe to repeat. For example: zeref init --views default-branch
    """
    from zeref.project.branches import has_remote
    from zeref.project.locate import is_memory
    from zeref.project.setup import initialize

    start = Path(named) if (named := app.folder or os.environ.get("ZEREF_DIR")) else None
    setup = initialize(start.parent if start and is_memory(start) else start, privacy, views)
    app.folder = str(setup.place.folder)
    lines = setup.changes or [f"{setup.place.folder.name}/ is already set up."]
    if setup.is_new and not views and privacy != "local-only" and has_remote(setup.place.root):
        lines = [*lines, _offer_default_branch_views(app, setup.place)]
    app.memory.sync()
    app.show({"memory": app.folder, "changes": setup.changes}, map(hint, [*lines, *_found(app, setup), *_next_steps()]))


def _offer_default_branch_views(app: App, place: Place) -> str:
    from zeref.project.setup import initialize

    question = "Pull requests can conflict in the Markdown views. Change the views only on the default branch?"
    if app.as_json or not app.consent(question):
        return "So that pull requests do not conflict in the views, run: zeref init --views default-branch"
    initialize(place.root, views="default-branch")
    return "Set views to default-branch."


def _found(app: App, setup: "Setup") -> Iterator[str]:
    from zeref.memory.maintenance import notes_to_import

    place = setup.place
    found = notes_to_import(place)
    if not setup.is_new:
        found = [(path, count, what) for path, count, what in found if _is_left_to_import(app, place.root / path)]
    for path, count, what in found[:_OFFERED]:
        typed = plain(os.path.relpath(place.root / path) if not os.path.isabs(path) else path)
        them = "it" if count == 1 else "them"
        yield f"Found {counted(count, what)} in {typed}. Bring {them} in with: zeref import {shlex.quote(typed)}"
    if found[_OFFERED:]:
        yield f"Found notes in {counted(len(found) - _OFFERED, 'more place')}. See all with: zeref import . --dry-run"


def _is_left_to_import(app: App, path: Path) -> bool:
    try:
        trial = app.memory.import_notes(path, dry_run=True)
    except InputError:  # Such as a folder that git tracks, but that has been deleted.
        return False
    return bool(trial.stored) or not trial.duplicate


def _next_steps() -> Iterator[str]:
    yield "Recommended, to find related claims by meaning too: zeref semantic on"
    if (launcher := Path(called_as().strip('"'))).name == "zeref" and launcher.parent.name:
        yield f'To call it as zeref, put it on PATH: export PATH="{launcher.absolute().parent}:$PATH"'


@command
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--kind", type=one_of(*KINDS), help="Default: decision.")
@click.option("--why", help="The reason.")
@click.option("--topic", help="Its page. Inferred when not given.")
@click.option(
    "--evidence",
    multiple=True,
    metavar="REF",
    help="PATH, PATH:10-20, commit:SHA, claim:ID, raw:REF or a URL. May be repeated.",
)
@click.option(
    "--applies-to",
    multiple=True,
    metavar="GLOB",
    help="The files it holds for, as in .gitignore. May be repeated.",
)
@click.option("--grade", type=one_of(*GRADES), help="Give `inferred` for a guess. The others follow from the evidence.")
@click.option("--privacy", type=one_of(*PRIVACIES), help="Default: private, which is still in git.")
@click.option("--supersedes", metavar="ID", help="The claim that it replaces. A binding one needs a person's yes.")
@click.option("--compare", is_flag=True, help="If stored claims are close, show them instead of writing.")
@click.option("--contradicts", multiple=True, metavar="ID...", help="It cannot hold together with these claims: halt.")
@click.option("--compatible", multiple=True, metavar="ID...", help="It holds together with these claims.")
@click.option("--by", metavar="NAME", help="The author. Default: git's user.name.")
@click.option("--owner", metavar="NAME", help="Who should answer a question.")
@click.option("--severity", type=one_of(*SEVERITIES), help="Of a risk.")
@click.option("--expires", metavar="DATE", help="After this it is stale.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and write nothing.")
@click.option("--stdin-json", is_flag=True, help="Read one JSON object, or one per line, and answer in JSON.")
@include_local
@personal_option
def remember(app: App, words: tuple[str, ...], stdin_json: bool, dry_run: bool, **options: Any) -> int:
    """Store a claim, if it passes the guards.

    \b
    zeref remember "Orders are stored in PostgreSQL" --why "we need row locks"
    echo '{"kind": "lesson", "text": "A mutex here deadlocks"}' | zeref remember --stdin-json
    """
    verdicts = [name for name in ("contradicts", "compatible") if options[name]]
    ids = tuple(word for word in words if verdicts and re.fullmatch("(?i)[0-9a-f]{4,12}", word))
    text, *more = [word for word in words if word not in ids] or (None,)
    if more:
        raise InputError(
            "There is more than one TEXT.", "Put the claim in quotes, and --evidence before each reference."
        )
    if ids and len(verdicts) > 1:
        raise InputError("It is unclear which ids are which.", "Put --contradicts or --compatible before each id.")
    options |= {name: options[name] + ids for name in verdicts}
    options["evidence"] = tuple(map(app.from_here, options["evidence"]))
    if stdin_json and text is not None:
        raise InputError("Both TEXT and --stdin-json were given.", "Use one of them.")
    app.as_json |= stdin_json
    rows = json_lines(parse_proposal, given(options)) if stdin_json else [given(options) | {"text": text}]
    results = app.memory.remember_many(rows, dry_run=dry_run)
    if options["supersedes"] and not stdin_json and not dry_run:
        results = [_replace_with_consent(app, results[0])]
    for result in results:
        app.show(result, told(result, conflicts_page(app), dry_run=dry_run))
    return max(EXIT_CODES[result.outcome] for result in results)


def conflicts_page(app: App) -> str:
    """Where a person finds the conflicts. The personal memory is not in the project, so it needs its whole path."""
    folder = app.memory.path
    return f"{folder if folder == personal_place().folder else folder.name}/CONFLICTS.md"


def _replace_with_consent(app: App, result: WriteResult) -> WriteResult:
    if not result.conflict or not (person := app.consent(f"Replace {_quoted(*result.conflict.stored)}?")):
        return result
    ruled = app.memory.resolve(result.conflict.id, "incoming", by=person)
    return WriteResult(outcome="stored", claim=ruled.incoming, related=result.related, redactions=result.redactions)


def told(result: WriteResult, queue: str, *, dry_run: bool) -> Iterator[str]:
    claim, reason = result.claim, hint(plain(result.reason or ""))
    if result.outcome == "refused":
        yield f"{styled('Refused', 'red')} by the {result.guard} guard: {reason}"
    elif result.outcome == "compare":
        yield f"{styled('Not written yet', 'yellow')}. Decide for each of these whether it and yours can both be true."
        yield from (f"  {other.id}  {plain(in_context(other))}" for other in result.related)
        yield "Send it again with --contradicts ID for each that cannot, even if yours is the newer,"
        yield "and with --compatible ID for each that can. If one already says it, drop yours."
    elif conflict := result.conflict:
        word = styled("Would halt" if dry_run else "Halted", "yellow")
        yield f"{word}: this contradicts {_quoted(*conflict.stored) or 'a stored claim'}."
        yield reason
        if conflict.id and any(side.privacy == "local" for side in conflict.sides):
            yield hint(f"A person decides with: zeref resolve {conflict.id} --keep stored|incoming|both|neither")
        elif conflict.id:
            yield f"Both are in {queue} for a person to decide. Until then the stored one stands."
    elif result.outcome == "duplicate" and claim:
        yield f"Already stored as {_quoted(claim)}. {'' if dry_run else reason}".rstrip()
    else:
        said = f"{styled('Stored', 'green')} {claim.kind} {claim.id} ({claim.grade})" if claim else "Would be stored"
        yield f"{said}. {reason}".rstrip()
    if result.redactions:
        yield f"Replaced by placeholders: {', '.join(result.redactions)}."


def _quoted(*claims: Claim) -> str:
    return " and ".join(f'{claim.id}, "{plain(statement(claim))}"' for claim in claims)


@command
@click.argument("ids", nargs=-1, metavar="[ID ID]")
@click.option("--contradicts", is_flag=True, help="The two cannot both hold: open a conflict.")
@click.option("--compatible", is_flag=True, help="The two hold together: do not ask again.")
@click.option(
    "--same", is_flag=True, help="The two say the same: the first stays, with the reason and evidence of both."
)
@by_option
@click.option("--limit", type=click.IntRange(1, 10**9), default=10, show_default=True, help="How many pairs to list.")
@include_local
@personal_option
def compare(
    app: App, ids: tuple[str, ...], contradicts: bool, compatible: bool, same: bool, by: str | None, limit: int
) -> int:
    """List close pairs that nobody has compared, or judge one.

    \b
    zeref compare
    zeref compare a41c 9b77 --contradicts
    zeref compare a41c 9b77 --same
    """
    if not (ids or contradicts or compatible or same):
        pairs, waiting = Browsing(app.options).close_pairs(limit)
        lines = [f"{a.id}  {plain(in_context(a))}\n{b.id}  {plain(in_context(b))}\n" for a, b in pairs]
        ask = hint(
            "Can both of a pair be true? Answer with: zeref compare ID ID --compatible (or --contradicts, or --same)"
        )
        app.show([{"claims": pair} for pair in pairs], [*lines, ask] if pairs else "No close pairs are waiting.")
        if waiting > len(pairs):
            say(f"{counted(waiting - len(pairs), 'more pair')} left out.")
        return 0
    if len(ids) != 2 or contradicts + compatible + same != 1:
        usage = "Use: zeref compare ID ID --contradicts|--compatible|--same"
        raise InputError("A verdict needs two ids and one flag.", usage)
    if same:
        first, second = ids
        question = f"Merge {plain(second)} into {plain(first)}?"
        kept = app.as_person(by, question, lambda name: app.memory.merge(first, second, by=name))
        app.show({"outcome": "same", "conflict": None, "claim": kept}, f"Merged into {_quoted(kept)}.")
        return 0
    conflict = app.memory.compare(*ids, contradicts=contradicts)
    said = f"Conflict {conflict.id} is open, for a person to decide." if conflict else "Recorded as compatible."
    app.show({"outcome": "conflict" if conflict else "compatible", "conflict": conflict}, said)
    return EXIT_CODES["conflict"] if conflict else 0


@command
def sync(app: App) -> None:
    """Take in the inbox, and hand edits on every page.

    Other commands do this too, but look at fewer pages of a large memory. For example: zeref sync --json
    """
    taken = app.memory.sync()
    counts = Counter(entry["outcome"] for entry in taken)
    said = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    app.show(taken, f"{said}." if said else _pages_to_commit(app.options.place) or "Nothing was waiting.")


def _pages_to_commit(place: Place) -> str:
    from zeref.project import git
    from zeref.project.setup import VIEWS

    changed = git.run(place.folder, "status", "--porcelain", "--untracked-files=all", "--", *VIEWS)
    if not changed:
        return ""
    return f"{counted(len(changed.splitlines()), 'page')} changed since the last commit. Commit {place.folder.name}/."
