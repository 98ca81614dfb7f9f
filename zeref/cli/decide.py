"""Commands that change where a claim stands. Most are for a person."""

from collections.abc import Iterator

import click

from zeref.cli.app import App, by_option, command, hint, include_local, one_of, personal_option, say
from zeref.memory.deciding import Deciding
from zeref.model.claims import KEEPS, PRIVACIES
from zeref.model.conflicts import Conflict
from zeref.views.render.lines import counted, plain, terminal_line

_LISTED = 50
_OLD_COMMITS = (
    "Commit the change. Older git commits, and clones that have not pulled, still hold the text. If it was a secret, "
    "revoke it; to remove it from git as well, rewrite the history with `git filter-repo --replace-text`."
)
reason_option = click.option("--reason", help="Why, for the record.")


@command
@include_local
@personal_option
def conflicts(app: App) -> None:
    """List the open conflicts.

    For example: zeref conflicts --json
    """
    found = app.memory.conflicts()
    app.show(found, _queue(found, app.memory.path.name) if found else "No open conflicts.")


def _queue(found: list[Conflict], folder: str) -> Iterator[str]:
    for conflict in found[:_LISTED]:
        yield f"Conflict {conflict.id}: {plain(conflict.reason)}"
        yield from (f"  stored    {terminal_line(side)}" for side in conflict.stored)
        yield f"  incoming  {terminal_line(conflict.incoming)}\n"
    if found[_LISTED:]:
        yield f"{counted(len(found) - _LISTED, 'newer conflict')} left out; --json has them all."
    yield hint(
        f"Tick a box in {folder}/CONFLICTS.md, or run `zeref triage`, or: zeref resolve ID --keep {'|'.join(KEEPS)}"
    )


@command
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--keep", type=one_of(*KEEPS), required=True, help="Which side stands.")
@by_option
@reason_option
@include_local
@personal_option
def resolve(app: App, ids: tuple[str, ...], keep: str, by: str | None, reason: str | None) -> None:
    """Rule on conflicts. Needs a person.

    Each has a line of its own in the JSON.

    For example: zeref resolve 7f3a --keep incoming --reason "we migrated in April"
    """
    question = f"Keep {keep} in conflict {plain(', '.join(ids))}?"
    for ruled in app.as_person(by, question, lambda name: Deciding(app.options).resolve(ids, keep, name, reason)):
        sides = (f"  {side.id} is {side.status}." for side in ruled.sides)
        app.show(ruled, [f"Ruled on conflict {ruled.id}: keep {keep}.", *sides])


@command
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@by_option
@reason_option
@include_local
@personal_option
def retract(app: App, ids: tuple[str, ...], by: str | None, reason: str | None) -> None:
    """End claims. A binding one needs a person.

    Each has a line of its own in the output.

    For example: zeref retract a41c --reason "the service is gone"
    """
    question = f"Retract {plain(', '.join(ids))}?"
    for claim in app.as_person(by, question, lambda name: Deciding(app.options).retract(ids, name, reason)):
        app.show(claim, f"{claim.id} is {claim.status}.")


@command
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option(
    "--evidence", multiple=True, metavar="REF", help="Cite this in place of what it cites now. May be repeated."
)
@include_local
@personal_option
def confirm(app: App, ids: tuple[str, ...], evidence: tuple[str, ...]) -> None:
    """Say that stale claims still hold, and pin their evidence again.

    Each has a line of its own in the output.

    For example: zeref confirm a41c
    """
    for claim in Deciding(app.options).confirm(ids, list(map(app.from_here, evidence))):
        refs = plain(", ".join(item.ref for item in claim.evidence))
        app.show(claim, f"Confirmed {claim.id} ({claim.grade}{f': {refs}' if refs else ''}).")


@command
@click.argument("claim_id", metavar="ID")
@click.option("--off", is_flag=True, help="Let it go again.")
@include_local
@personal_option
def pin(app: App, claim_id: str, off: bool) -> None:
    """Hold a claim in hot.md.

    For example: zeref pin a41c
    """
    claim = app.memory.pin(claim_id, pinned=not off)
    app.show(claim, f"{'Unpinned' if off else 'Pinned'} {claim.id}.")


@command
@click.argument("privacy", type=one_of(*PRIVACIES))
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@by_option
@include_local
def classify(app: App, privacy: str, ids: tuple[str, ...], by: str | None) -> None:
    """Set claims' privacy.

    A person is needed to make a claim more public, or to make a shared binding one local.

    For example: zeref classify public a41c 9b77
    """
    question = f"Make {counted(len(ids), 'claim')} {privacy}?"
    claims = app.as_person(by, question, lambda name: app.memory.classify(privacy, *ids, by=name))
    app.show(claims, (f"{claim.id} is {claim.privacy}." for claim in claims))
    if privacy == "local":
        say(_OLD_COMMITS)


@command
@click.argument("claim_id", metavar="ID")
@by_option
@include_local
@personal_option
def purge(app: App, claim_id: str, by: str | None) -> None:
    """Erase a claim's text for good. Needs a person.

    For example: zeref purge a41c
    """
    question = f"Erase {plain(claim_id)} for good?"
    ids = app.as_person(by, question, lambda name: app.memory.purge(claim_id, by=name))
    app.show({"purged": ids}, f"Purged {', '.join(ids)} from the history, the views, the handoffs and the index.")
    say(_OLD_COMMITS)
