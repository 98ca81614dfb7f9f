"""Commands that bring claims in."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from zeref.cli.app import App, command, given, hint, include_local, json_lines, one_of, personal_option, styled
from zeref.model.claims import GRADES, KINDS, PRIVACIES, SEVERITIES, Claim
from zeref.model.errors import InputError
from zeref.model.requests import parse_proposal
from zeref.model.results import WriteResult
from zeref.project.locate import Place, personal_place
from zeref.views.render.lines import counted, in_context, plain, statement

EXIT_CODES = {"stored": 0, "duplicate": 0, "refused": 3, "conflict": 4, "compare": 6}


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
    if not result.conflict or not (person := app.consent(f"Replace {quoted(*result.conflict.stored)}?")):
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
        yield f"{word}: this contradicts {quoted(*conflict.stored) or 'a stored claim'}."
        yield reason
        if conflict.id and any(side.privacy == "local" for side in conflict.sides):
            yield hint(f"A person decides with: zeref resolve {conflict.id} --keep stored|incoming|both|neither")
        elif conflict.id:
            yield f"Both are in {queue} for a person to decide. Until then the stored one stands."
    elif result.outcome == "duplicate" and claim:
        yield f"Already stored as {quoted(claim)}. {'' if dry_run else reason}".rstrip()
    else:
        said = f"{styled('Stored', 'green')} {claim.kind} {claim.id} ({claim.grade})" if claim else "Would be stored"
        yield f"{said}. {reason}".rstrip()
    if result.redactions:
        yield f"Replaced by placeholders: {', '.join(result.redactions)}."


def quoted(*claims: Claim) -> str:
    return " and ".join(f'{claim.id}, "{plain(statement(claim))}"' for claim in claims)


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
