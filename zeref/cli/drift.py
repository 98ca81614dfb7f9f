"""`zeref drift`: the lines and claims that the code has made false."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zeref import __version__
from zeref.cli.app import App, command, one_of, say, styled
from zeref.model.errors import InputError, ZerefError
from zeref.project import git
from zeref.project.locate import locate

if TYPE_CHECKING:
    from zeref.evidence.drift.fix import Edit
    from zeref.evidence.drift.scan import Finding

MAX_QUOTED = 160


@command
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--fix", is_flag=True, help="Apply the renames that are sure, and show the diff.")
@click.option("--format", "form", type=one_of("text", "markdown", "sarif"), default="text", help="Default: text.")
def drift(app: App, files: tuple[str, ...], fix: bool, form: str) -> int:
    """Find the lines of AGENTS.md and the like that are no longer true.

    It works in any git repository, with no memory. Each line is held against the commit that last wrote it. With no
    FILE, it checks the instruction files, and the claims if there is a memory. It exits 1 if it finds any.

    \b
    zeref drift
    zeref drift README.md docs --fix
    """
    from zeref.evidence.drift import fix as fixing
    from zeref.evidence.drift import sources
    from zeref.evidence.drift.objects import Objects
    from zeref.evidence.drift.scan import scan
    from zeref.evidence.drift.trees import WorkingTree

    root = _root(app)
    with closing(Objects(root)) as objects:
        tree = WorkingTree(root, objects)
        texts = sources.named_files(tree, files) if files else sources.instruction_files(tree)
        result = scan(texts, tree)
    findings = result.findings
    planned = fixing.plan(findings)
    edits = fixing.apply(root, planned) if fix else []
    if not files:
        findings += _in_claims(app, root, findings)
    findings = _masked(_each_reason_once(findings))

    if form == "sarif" and not app.as_json:
        app.show(findings, _sarif(findings))
    elif form == "markdown":
        app.show(findings, _markdown(findings, edits))
    else:
        app.show(findings, _text(findings, edits))
    say(_summary(findings, len(texts), len(planned), len(edits), fix))
    if result.lines_past_history:
        say(
            f"This is a shallow clone, and {result.lines_past_history:,} lines may be older than its history. What "
            "went before that cannot be told, except links, scripts and versions. For the rest: git fetch --unshallow"
        )
    return 1 if findings else 0


def _root(app: App) -> Path:
    start = Path(app.folder or ".").resolve()
    repository = git.repository(start) if start.is_dir() else None
    if repository is None:
        raise InputError("This is not a git repository.", "Drift is found from git's history, so run it in one.")
    if git.run(repository.top, "rev-parse", "--git-dir") is None:
        raise InputError("Git cannot read this repository.", "Run `git status` to see why.")
    return repository.top


def _in_claims(app: App, root: Path, in_documents: list["Finding"]) -> list["Finding"]:
    try:
        project = locate(app.folder).root
    except ZerefError:
        return []
    if not project.is_relative_to(root):
        return []
    from zeref.memory.drift import Drift

    # The memory's project may be one folder of the repository, and its paths start there.
    told = {(Path(os.path.relpath(root / one.file, project)).as_posix(), one.loss.name.said) for one in in_documents}
    found = Drift(app.options).findings(told)
    return [replace(one, file=(project / one.file).relative_to(root).as_posix()) for one in found]


def _each_reason_once(findings: list["Finding"]) -> list["Finding"]:
    """A link may name one file twice, in its text and in its target."""
    return list({(one.file, one.line, one.claim, one.loss.reason): one for one in findings}.values())


def _masked(findings: list["Finding"]) -> list["Finding"]:
    """The output goes to logs and to pull requests, and a line or a commit's subject may have a credential in it."""
    if not findings:
        return findings
    from zeref.guards.privacy import Scanner

    mask = Scanner().mask
    return [
        replace(one, text=mask(one.text), loss=one.loss._replace(subject=mask(one.loss.subject))) for one in findings
    ]


def _text(findings: list["Finding"], edits: list["Edit"]) -> Iterator[str]:
    from zeref.views.render.lines import plain

    fixed = {f"{edit.file}:{edit.line}" for edit in edits}
    for place, group in groupby(findings, _place):
        on_line = list(group)
        if place in fixed:
            continue
        yield f"{styled(plain(place), 'cyan')}  {plain(_shortened(on_line[0].text))}"
        for finding in on_line:
            yield f"    {plain(finding.loss.with_commit)}"
    yield from _diff(edits)


def _diff(edits: list["Edit"]) -> Iterator[str]:
    from zeref.views.render.lines import plain

    if not edits:
        return
    from zeref.guards.privacy import Scanner

    mask = Scanner().mask
    for file, in_file in groupby(edits, lambda edit: edit.file):
        yield f"--- a/{plain(file)}"
        yield f"+++ b/{plain(file)}"
        for edit in in_file:
            yield f"@@ -{edit.line} +{edit.line} @@"
            yield styled(f"-{plain(mask(edit.before))}", "red")
            yield styled(f"+{plain(mask(edit.after))}", "green")


def _markdown(findings: list["Finding"], edits: list["Edit"]) -> Iterator[str]:
    from zeref.views.render.lines import code_span

    fixed = {f"{edit.file}:{edit.line}" for edit in edits}
    yield "## Drift"
    yield ""
    if not findings:
        yield "Nothing that was checked has drifted."
    for place, group in groupby(findings, _place):
        on_line = list(group)
        mark = " (fixed)" if place in fixed else ""
        yield f"- **{code_span(place)}**{mark}: {code_span(_shortened(on_line[0].text))}"
        for finding in on_line:
            yield f"  - {code_span(finding.loss.with_commit)}"


def _sarif(findings: list["Finding"]) -> str:
    from zeref.text import sarif

    results = []
    for finding in findings:
        kind = finding.loss.name.kind
        rule_text = f"A {kind} that is named is still in the repository, as it is named."
        message = finding.loss.with_commit
        results.append(sarif.Result(f"drift/{kind}", rule_text, "warning", message, finding.file, finding.line))
    return sarif.render(results, __version__)


def _place(finding: "Finding") -> str:
    return f"claim {finding.claim}" if finding.claim else f"{finding.file}:{finding.line}"


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_QUOTED else f"{text[: MAX_QUOTED - 1]}…"


def _summary(findings: list["Finding"], files: int, fixable: int, fixed: int, fix: bool) -> str:
    from zeref.views.render.lines import counted

    lines = len(set(map(_place, findings)))
    if not lines:
        if not files:
            return "There is no AGENTS.md, CLAUDE.md or file of rules here. To check a document: zeref drift README.md"
        return f"No drift in {counted(files, 'file')}."
    summary = f"{counted(lines, 'line')} no longer true."
    if any(finding.claim for finding in findings):
        summary += " A claim is mended with `zeref edit`, kept with `zeref confirm` or ended with `zeref retract`."
    if fix:
        if fixed == lines:
            return f"Fixed {counted(lines, 'line')}."
        return f"{summary} Fixed {fixed:,}, which leaves {lines - fixed:,} for a person."
    return f"{summary} To apply the sure renames on {fixable:,}: zeref drift --fix" if fixable else summary
