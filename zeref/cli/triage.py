"""`triage`: one question for each thing that waits. Each answer is a write of its own, so leaving loses nothing."""

import os
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import click

from zeref.cli.app import App, command, hint, include_local, personal_option, say, styled
from zeref.cli.enforce import rule_lines
from zeref.memory.deciding import Deciding
from zeref.memory.enforcing import Enforcing
from zeref.model.claims import Claim
from zeref.model.conflicts import Conflict, possible_keeps
from zeref.model.errors import InputError, PersonRequiredError, RefusedError
from zeref.model.rules import options_of
from zeref.model.waiting import Waiting
from zeref.project import git
from zeref.views.render.lines import counted, notes, plain

_NOUNS = {"conflict": "conflict", "stale": "stale claim", "rule": "proposed rule", "pair": "close pair"}
_TITLES = {"conflict": "Conflict", "stale": "Stale claim", "rule": "Proposed rule", "pair": "Close pair"}
_SKIP, _QUIT, _REASON = " ", "q", "w"
_DIFF_COLOURS = {"+": "green", "-": "red"}


class _Answer(NamedTuple):
    label: str
    act: Callable[[], str | None]
    """Returns what it did, or None if the person has backed out."""
    needs_a_ruling_first: bool = False
    """Whether it is refused for a claim that is in an open conflict."""


@command
@click.option("--by", metavar="NAME", help="The name to record. Default: git's user.name.")
@include_local
@personal_option
def triage(app: App, by: str | None) -> None:
    """Go through all that waits, one key an answer. Needs a person.

    Conflicts come first, then stale claims, proposed rules and close pairs. With --json it only lists them.
    For example: zeref triage
    """
    if app.as_json:
        app.show(Deciding(app.options).waiting(), "")
        return
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise PersonRequiredError("Triage needs a person at a terminal.", "`zeref triage --json` lists what waits.")
    _Triage(app, by or git.user_name(app.options.place.root) or "a person at the terminal").run()


class _Triage:
    def __init__(self, app: App, person: str) -> None:
        self._memory = app.memory
        self._deciding = Deciding(app.options)
        self._enforcing = Enforcing(app.options)
        self._person = person
        self._reason: str | None = None
        self._skipped: set[tuple[str, ...]] = set()
        self._answered = 0
        self._has_raised_a_conflict = False

    def run(self) -> None:
        items = self._deciding.waiting()
        if not items:
            click.echo("Nothing waits for a person.")
            return
        click.echo(f"Waiting: {_tally(items)}. Each answer is saved at once.")
        try:
            while items:
                self._go_through(items)
                items = [item for item in self._deciding.waiting() if item.key not in self._skipped]
        except (KeyboardInterrupt, EOFError, click.Abort):
            click.echo()
        left = self._deciding.waiting()
        rest = f"Still waiting: {_tally(left)}." if left else "Nothing is left."
        click.echo(f"\n{self._answered:,} answered. {rest}")

    def _go_through(self, items: list[Waiting]) -> None:
        """An answer may settle a later item, and may raise a new one, which the next round takes.

        A new conflict ends the round, so that it is asked while the person has its claims in mind.
        """
        self._has_raised_a_conflict = False
        for index, listed in enumerate(items):
            item = self._deciding.as_it_stands(listed)
            if item is None:
                self._skipped.add(listed.key)
                continue
            click.echo(styled(f"\n{_TITLES[item.kind]} ({len(items) - index:,} to go)", "cyan"))
            click.echo("\n".join(_shown(item)))
            if item.kind == "rule":
                click.echo("\n".join(rule_lines(self._enforcing.today(item.claims[0]))))
            if self._ask(item):
                self._answered += 1
            else:
                self._skipped.add(item.key)
            if self._has_raised_a_conflict:
                return

    def _ask(self, item: Waiting) -> bool:
        """Whether the person answered. An answer that is refused is asked for again."""
        answers = self._answers(item)
        if item.kind in ("stale", "pair") and any(claim.disputed for claim in item.claims):
            answers = {key: answer for key, answer in answers.items() if not answer.needs_a_ruling_first}
            click.echo("  A claim here is in an open conflict, so it cannot be reworded or merged before the ruling.")
        takes_a_reason = item.kind in ("conflict", "stale")
        choices = [f"[{key}] {answer.label}" for key, answer in answers.items()]
        others = [*([f"[{_REASON}] give a reason first"] if takes_a_reason else []), "[space] skip", f"[{_QUIT}] quit"]
        self._reason = None
        while True:
            click.echo(f"\n{'  '.join(choices)}\n{'  '.join(others)} > ", nl=False)
            key = _read_key({*answers, _SKIP, _QUIT, *([_REASON] if takes_a_reason else [])})
            if key == _QUIT:
                raise click.Abort
            click.echo("skipped" if key == _SKIP else key)
            if key == _SKIP:
                return False
            if key == _REASON:
                self._reason = click.prompt("Reason", default="", show_default=False)
                continue
            try:
                done = answers[key].act()
            except (InputError, RefusedError) as error:
                say(str(error))
                continue
            if done:
                click.echo(styled(done, "green"))
                return True

    def _answers(self, item: Waiting) -> Mapping[str, _Answer]:
        claim = item.claims[0]
        if item.conflict:
            rule = partial(self._rule, item.conflict)
            return {keep[0]: _Answer(f"keep {keep}", partial(rule, keep)) for keep in possible_keeps(item.conflict)}
        if item.kind == "stale":
            return {
                "c": _Answer("confirm: it still holds", partial(self._confirm, item)),
                "e": _Answer("replace its words", partial(self._replace, item), needs_a_ruling_first=True),
                "r": _Answer("retract", partial(self._retract, claim)),
            }
        if item.kind == "rule":
            return {
                "a": _Answer("approve: hooks turn back what breaks it", partial(self._approve, claim)),
                "d": _Answer("drop the rule", partial(self._drop_rule, claim)),
            }
        other = item.claims[1]
        return {
            "1": _Answer("same, keep 1", partial(self._merge, claim, other), needs_a_ruling_first=True),
            "2": _Answer("same, keep 2", partial(self._merge, other, claim), needs_a_ruling_first=True),
            "b": _Answer("both hold", partial(self._compare, claim, other, contradicts=False)),
            "x": _Answer("they contradict", partial(self._compare, claim, other, contradicts=True)),
        }

    def _rule(self, conflict: Conflict, keep: str) -> str:
        self._memory.resolve(conflict.id, keep, by=self._person, reason=self._reason)
        return f"Kept {keep}."

    def _confirm(self, item: Waiting) -> str | None:
        evidence = _ask_for_evidence(item)
        if evidence is None:
            return None
        self._memory.confirm(item.claims[0].id, evidence=evidence)
        return "Confirmed."

    def _replace(self, item: Waiting) -> str | None:
        text = click.prompt("New words (none to go back)", default="", show_default=False)
        if not text.strip():
            return None
        evidence = _ask_for_evidence(item)
        if evidence is None:
            return None
        claim = item.claims[0]
        result = self._deciding.reword(claim.id, text, self._reason or claim.why, evidence, self._person)
        if result.outcome == "refused":
            raise RefusedError(f"The {result.guard} guard refuses that. {result.reason}")
        self._has_raised_a_conflict = result.conflict is not None
        return "That contradicts another claim, so a conflict follows." if result.conflict else "Replaced."

    def _retract(self, claim: Claim) -> str:
        self._memory.retract(claim.id, by=self._person, reason=self._reason)
        return "Retracted."

    def _approve(self, claim: Claim) -> str:
        """The rule is sent as it was shown, since an agent may have proposed another meanwhile."""
        self._enforcing.enforce(claim.id, claim.rule, by=self._person)
        return "The rule is active."

    def _drop_rule(self, claim: Claim) -> str:
        self._enforcing.lift(claim.id, by=self._person)
        return "The rule is dropped, and its claim stays."

    def _merge(self, kept: Claim, twin: Claim) -> str:
        self._memory.merge(kept.id, twin.id, by=self._person)
        return "Merged."

    def _compare(self, one: Claim, other: Claim, *, contradicts: bool) -> str:
        self._memory.compare(one.id, other.id, contradicts=contradicts)
        self._has_raised_a_conflict = contradicts
        return "A conflict follows." if contradicts else "Both stay."


def _ask_for_evidence(item: Waiting) -> list[str] | None:
    """Empty if the claim's own evidence will do, and None if the person has backed out."""
    if not item.needs_evidence:
        return []
    question = "Nothing is left of this fact's evidence. Cite other lines as PATH:LINES (none to go back)"
    ref = click.prompt(question, default="", show_default=False).strip()
    return [ref] if ref else None


def _read_key(known: set[str]) -> str:
    """Any other key, such as an arrow or a habitual Enter, answers nothing."""
    while (key := click.getchar().lower()) not in known:
        if not key:  # The terminal has gone.
            raise EOFError
    return key


def _tally(items: list[Waiting]) -> str:
    return ", ".join(counted(count, _NOUNS[kind]) for kind, count in Counter(item.kind for item in items).items())


def _shown(item: Waiting) -> Iterator[str]:
    if item.conflict:
        for side in item.conflict.stored:
            yield from _claim("stored", side)
        yield from _claim("incoming", item.conflict.incoming)
        yield f"  {plain(item.conflict.reason)}"
    elif item.kind == "rule":
        yield from _claim("claim", replace(item.claims[0], rule=None))  # The rule follows, with what it matches.
    elif item.kind == "pair":
        yield from _claim("1", item.claims[0])
        yield from _claim("2", item.claims[1])
    else:
        yield from _claim("claim", replace(item.claims[0], stale=False))  # The lines below say why it is.
        yield from map(_change, item.changes)


def _claim(label: str, claim: Claim) -> Iterator[str]:
    first, *others = [line for line in claim.text.splitlines() if line.strip()] or [""]
    yield _labelled(label, first)
    yield from (_labelled("", line) for line in others)
    if claim.context:
        yield _labelled("", f"Under: {claim.context}")
    if claim.why:
        yield _labelled("", f"Why: {claim.why}")
    if claim.rule:
        standing = "Active rule" if claim.rule.active else "Proposed rule"
        yield _labelled("", f"{standing}, which ends with it: {shlex.join(options_of(claim.rule))}")
    author = [f"by {claim.by}"] if claim.by and claim.binding else []
    details = [note for note in notes(replace(claim, context=None), brief=False) if note not in ("DISPUTED", "pending")]
    yield _labelled("", f"({', '.join([claim.id, *author, *details])})")


def _labelled(label: str, text: str) -> str:
    """Wrapped to the terminal, under its own first line."""
    width, indent = min(os.get_terminal_size().columns or 100, 120), f"  {label:<10}"
    return click.wrap_text(plain(text), max(width - 1, 40), indent, " " * len(indent))


def _change(line: str) -> str:
    shown = "  " + line[: len(line) - len(line.lstrip(" "))] + hint(plain(line))
    colour = _DIFF_COLOURS.get(line[2:3]) if line.startswith("  ") else None
    return styled(shown, colour) if colour else shown
