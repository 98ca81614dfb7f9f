"""Commands that list claims and their history."""

import shlex
from collections.abc import Iterator
from typing import Any

import click

from zeref.cli.app import COUNT, App, command, hint, include_local, one_of, personal_option, say
from zeref.memory.browsing import Browsing
from zeref.model.claims import KINDS, STATUSES, Json
from zeref.model.rules import options_of, rule_from
from zeref.views.render.lines import counted, plain, terminal_line

_LISTED = 100


@command
@click.option("--kind", type=one_of(*KINDS), help="Only this kind.")
@click.option("--status", type=one_of(*STATUSES), default="current", show_default=True, help="Only this status.")
@click.option("--topic", help="Only this topic.")
@click.option("--stale", is_flag=True, help="Only those that the code has left behind, or that have expired.")
@click.option("--limit", type=COUNT, help=f"The newest so many. Default: {_LISTED}, or all with --json.")
@include_local
@personal_option
def list_command(app: App, kind: str | None, status: str, topic: str | None, stale: bool, limit: int | None) -> None:
    """List claims, oldest first.

    For example: zeref list --kind constraint
    """
    most = limit or (None if app.as_json else _LISTED)
    claims, omitted = Browsing(app.options).claims(status, kind, topic, stale, most)
    app.show(claims, map(terminal_line, claims) if claims else "No claims.")
    if omitted:
        say(f"{counted(omitted, 'older claim')} left out. Raise --limit, or narrow the list.")


@command
@click.argument("claim_id", metavar="ID")
@include_local
def show(app: App, claim_id: str) -> None:
    """Print one claim, its history, and what changed in its evidence.

    For example: zeref show a41c
    """
    story = Browsing(app.options).story(claim_id)
    app.show(story, _story(story))


def _story(claim: Json) -> Iterator[str]:
    yield f"{claim['id']}  {plain(claim['text'])}\n"
    for name, value in claim.items():
        if value and name not in ("id", "text", "stale_reasons", "changes", "history"):
            yield f"{name.replace('_', ' '):<14}{plain(_field(name, value))}"
    if claim["changes"]:
        yield from ("", *(line[: len(line) - len(line.lstrip(" "))] + plain(line) for line in claim["changes"]))
    if claim["stale"] and claim["status"] == "current":
        yield hint(f"If it still holds: zeref confirm {claim['id']} (to cite other lines, add --evidence PATH)")
    yield from ("", *map(_happening, claim["history"]))


def _field(name: str, value: Any) -> str:
    if name == "evidence":
        return ", ".join(f"{item['ref']} ({item['state']})" for item in value)
    if name == "applies_to":
        return ", ".join(value)
    if name == "rule":
        standing = f"active, by {value['approved_by']}" if value["active"] else "proposed"
        return f"{shlex.join(options_of(rule_from(value)))} ({standing})"
    return "yes" if value is True else str(value)


@command
@click.option("--limit", type=COUNT, default=20, show_default=True, help="How many events.")
@include_local
@personal_option
def log(app: App, limit: int) -> None:
    """Print the latest events of the history, newest first.

    For example: zeref log --limit 5
    """
    events = Browsing(app.options).log(limit + 1)
    app.show(events[:limit], map(_happening, events[:limit]) if events else "Nothing has happened yet.")
    if events[limit:]:
        say("Older events were left out. Raise --limit.")


def _happening(entry: Json) -> str:
    keep, privacy = entry["keep"] and f"keep {entry['keep']}", entry["type"] == "classify" and entry["privacy"]
    topic = entry["type"] == "amend" and entry["topic"] and f"to the topic {entry['topic']}"
    details = [*entry["claims"], keep, privacy, topic, entry["text"] or entry["why"], entry["reason"]]
    said = " ".join(filter(None, [*details, entry["by"] and f"(by {entry['by']})"]))
    name = entry["kind"] or ("unpin" if entry["pinned"] is False else entry["type"])
    return f"{plain(entry['at'] or '')[:16].replace('T', ' '):<18}{name:<12}{plain(said)}"
