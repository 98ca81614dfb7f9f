"""Commands that verify, repair and describe the memory."""

from collections.abc import Iterator
from functools import partial

import click

from zeref.cli.app import App, command, hint, one_of, styled
from zeref.memory.linking import Linking
from zeref.memory.maintenance import Maintenance
from zeref.model.claims import Json
from zeref.model.errors import InputError
from zeref.views.render.lines import counted, escape, plain

_LISTED = 50
_HEADINGS = {
    "added": "Added",
    "replaced": "Replaced",
    "retracted": "Retracted",
    "ruled": "Ruled",
    "opened": "Conflicts opened",
    "removed": "Not in the second",
}


@command
@click.option(
    "--fail-on",
    type=one_of("conflicts", "stale", "gaps", "rules", "sources"),
    multiple=True,
    help="Make this fatal too.",
)
def check(app: App, fail_on: tuple[str, ...]) -> int:
    """Verify the history and the views, for CI.

    Damage, credentials and out-of-date views are always fatal. No tracked file is changed.
    For example: zeref check --fail-on conflicts
    """
    report = Maintenance(app.options).check(fail_on)
    findings = sorted(report["findings"], key=lambda finding: not finding["fatal"])
    labels = {True: styled("error", "red"), False: styled("note", "yellow")}
    lines = [f"{labels[one['fatal']]}: {hint(plain(one['message']))}" for one in findings]
    verdict = "sound" if report["ok"] else counted(sum(finding["fatal"] for finding in findings), "fault")
    summary = f"{counted(report['claims'], 'current claim')} in {counted(report['files'], 'history file')}: {verdict}."
    app.show(report, [*_bounded(lines), summary])
    return 0 if report["ok"] else 1


@command
def doctor(app: App) -> int:
    """Find faults in the set-up, and print the fix for each.

    For example: zeref doctor
    """
    from zeref.harness.connect.health import problems

    found = [*Maintenance(app.options).problems(), *problems(app.options.place)]
    found += Linking(app.options).problems()
    lines = [hint(f"{plain(fault)}\n  Fix: {plain(fix)}") for fault, fix in found]
    app.show([{"fault": fault, "fix": fix} for fault, fix in found], lines or "No faults found.")
    return 1 if found else 0


@command
def rebuild(app: App) -> None:
    """Derive SQLite and the views from the history again.

    Hand edits are taken in first. For example: zeref rebuild
    """
    found = Maintenance(app.options).rebuild()
    app.show(found, f"Rebuilt the state and the views: {counted(found['claims'], 'current claim')}.")


@command
@click.argument("name", required=False)
def snapshot(app: App, name: str | None) -> None:
    """Name this point in the history, or list the names.

    For example: zeref snapshot v1.2
    """
    if name is None:
        found = Maintenance(app.options).snapshots()
        app.show(found, [plain(f"{one['at'][:10]} {one['name']}") for one in found] or "No snapshots.")
    else:
        taken = Maintenance(app.options).take_snapshot(name)
        app.show(taken, f"Named this point {plain(taken['name'])}.")


@command
@click.argument("first", metavar="[FROM]", default="HEAD")
@click.argument("second", metavar="[TO]", required=False)
def diff(app: App, first: str, second: str | None) -> None:
    """Say what changed between two snapshots or git refs.

    FROM is HEAD by default, and TO is the present. The Markdown is fit for a pull request.
    For example: zeref diff origin/main
    """
    if second is None and ".." in first and "..." not in first:
        first, second = (name or "HEAD" for name in first.split("..", 1))
    changes = Maintenance(app.options).diff(first, second)
    parts = [
        "\n".join([f"### {heading}\n", *_bounded([*map(_change, changes[name])]), ""])
        for name, heading in _HEADINGS.items()
        if changes[name]
    ]
    if changes["rules"]:
        rules = [f"- `{one['id']}` {escape(one['text'])} ({one['change']})" for one in changes["rules"]]
        parts.append("\n".join(["### Rules\n", *_bounded(rules), ""]))
    app.show(changes, parts or "The memory has not changed.")


def _change(change: Json) -> str:
    def quoted(claim: Json) -> str:
        return f"`{claim['id']}` {escape(claim['text'])}"

    if "incoming" not in change:
        successor = f"\n  - with {quoted(change['with'])}" if "with" in change else ""
        return f"- {quoted(change)} ({change['kind']}){successor}"
    ruling = f": keep {change['keep']}, by {escape(change['by'])}" if change["keep"] else ""
    sides = [*(f"  - stored {quoted(side)}" for side in change["stored"]), f"  - incoming {quoted(change['incoming'])}"]
    return "\n".join([f"- Conflict `{change['id']}`{ruling}", *sides])


@command
def scan(app: App) -> None:
    """Record the project's files, imports and links, for recall --file.

    For example: zeref scan
    """
    from zeref.guards.privacy import for_config
    from zeref.project import config
    from zeref.project import scan as structure

    place = app.options.place
    scanner = for_config(config.load(place.folder))
    found = structure.scan(place, scanner.mask, partial(app.progress, "Scanning"))
    counts = ", ".join(f"{len(getattr(found, name)):,} {name}" for name in ("added", "changed", "renamed", "deleted"))
    lines = [f"{counted(found.files, 'file')} and {counted(found.links, 'link')}. Since the last scan: {counts}."]
    lines += _bounded([plain(f"Not read in full: {path}: {reason}") for path, reason in found.skipped])
    app.show(found, lines + ([f"{counted(found.omitted, 'file')} past the limit left out."] if found.omitted else []))


@command
@click.argument("switch", type=one_of("on", "off"))
@click.option("--model", metavar="NAME|FOLDER", help="A model on the hub, or a folder with one.")
def semantic(app: App, switch: str, model: str | None) -> None:
    """Switch finding claims by meaning on or off.

    `on` installs the extra and fetches a small model, once. It is for this user and this memory.
    For example: zeref semantic on
    """
    if switch == "on":
        name = Maintenance(app.options).switch_semantic_on(model)
        app.show(
            {"semantic": True, "model": name}, f"Semantic search is on, with {plain(name)}. It needs no network now."
        )
    elif model:
        raise InputError("--model goes with `on`.", "Leave it out.")
    else:
        Maintenance(app.options).switch_semantic_off()
        app.show({"semantic": False, "model": None}, "Semantic search is off.")


def _bounded(lines: list[str]) -> Iterator[str]:
    yield from lines[:_LISTED]
    if lines[_LISTED:]:
        yield f"… and {len(lines) - _LISTED:,} more, which --json lists."
