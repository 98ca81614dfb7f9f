"""`zeref enforce`: the rules that claims carry."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

import click

from zeref.cli.app import App, command, hint, include_local, say, styled
from zeref.memory.enforcing import Enforcing, RuleToday
from zeref.model.errors import InputError
from zeref.model.requests import parse_rule
from zeref.model.rules import Rule, options_of
from zeref.views.render.lines import counted, plain

_LISTED = 50


@command
@click.argument("claim_id", metavar="[ID]", required=False)
@click.option("--forbid", multiple=True, metavar="REGEX", help="No added line may match it. May be repeated.")
@click.option("--forbid-command", multiple=True, metavar="REGEX", help="No command of an agent's may match it.")
@click.option("--forbid-dependency", multiple=True, metavar="NAME", help="No manifest may gain it.")
@click.option("--read-only", is_flag=True, help="No file in the scope may change.")
@click.option("--applies-to", multiple=True, metavar="GLOB", help="Hold the rule for only some of the claim's files.")
@click.option("--off", is_flag=True, help="Lift the rule. Needs a person.")
@click.option("--by", metavar="NAME", help="The person who makes it active. Without one, it is only proposed.")
@include_local
def enforce(app: App, claim_id: str | None, off: bool, by: str | None, **checks: Any) -> None:
    """Give a claim a rule that hooks and review hold changes to.

    A proposed rule warns, and an active one turns the call back. With no ID, it lists the rules and suggests others.

    \b
    zeref enforce
    zeref enforce a41c --forbid-command '^npm (i|install)\\b'
    zeref enforce a41c --by Ada
    """
    rule, enforcing = parse_rule(checks), Enforcing(app.options)
    if claim_id is None:
        if rule or off or by:
            raise InputError("A rule belongs to a claim.", "Give its ID: `zeref list` shows them.")
        standing, suggested = enforcing.rules()
        found = {"rules": [one.to_json() for one in standing], "suggestions": [one.to_json() for one in suggested]}
        app.show(found, _overview(standing, suggested))
    elif off:
        if rule:
            raise InputError("--off lifts the whole rule.", "Give it alone.")
        claim = app.as_person(
            by, f"Lift the rule of {plain(claim_id)}?", lambda name: enforcing.lift(claim_id, by=name)
        )
        app.show(claim, f"{claim.id} has no rule now.")
    else:
        _set(app, enforcing, claim_id, rule, by)


def _set(app: App, enforcing: Enforcing, claim_id: str, rule: Rule | None, by: str | None) -> None:
    question = f"Change the active rule of {plain(claim_id)}?"
    claim = app.as_person(by, question, lambda name: enforcing.enforce(claim_id, rule, by=name))
    if claim.rule is None:  # It is a local claim, which may not be shown.
        app.show(claim, f"Set the rule of {claim.id}.")
        return
    found = enforcing.today(claim)
    if not app.as_json:
        app.show(None, _described(found))
    if not claim.rule.active and (person := app.consent("Make it active?")):
        found = found._replace(claim=enforcing.enforce(claim.id, None, by=person))
    if found.claim.rule and found.claim.rule.active:
        say("It is active: hooks turn back a call that breaks it, and `zeref review` fails.")
    else:
        say(f"It is proposed, and only warns. A person makes it active with: zeref enforce {claim.id} --by NAME")
    app.show(found.to_json(), "")


def _overview(standing: Sequence[RuleToday], suggested: Sequence[RuleToday]) -> Iterator[str]:
    for one in standing[:_LISTED]:
        yield from _described(one._replace(examples=()))
    if standing[_LISTED:]:
        yield f"{counted(len(standing) - _LISTED, 'newer rule')} left out; --json has them all."
    if not standing:
        yield "No claim has a rule yet."
    if suggested:
        yield "\nThe wording of these claims suggests a rule:"
    for one in suggested:
        yield f"\n{one.claim.id}  {plain(one.claim.text)}"
        yield hint(f"  Try: zeref enforce {one.claim.id} ") + _typed(one)
        yield from _matches(one._replace(examples=()))


def _described(one: RuleToday) -> Iterator[str]:
    yield f"{one.claim.id}  {plain(one.claim.text)}"
    yield from rule_lines(one)


def rule_lines(one: RuleToday) -> Iterator[str]:
    """The checks, who approved them, and what they match today."""
    rule = one.claim.rule
    assert rule is not None
    standing = styled("active", "green") + f", by {plain(rule.approved_by)}" if rule.approved_by else "proposed"
    yield f"  {_typed(one)} ({standing})"
    yield from _matches(one)
    yield from (f"  {styled('Broken', 'red')}: {plain(fault)}" for fault in one.faults)


def _matches(one: RuleToday) -> Iterator[str]:
    rule = one.claim.rule
    assert rule is not None
    if rule.read_only:
        yield f"  It holds {counted(one.matches, 'file')} today{':' if one.examples else '.'}"
    elif rule.forbid or rule.forbid_dependency:
        left_alone = ", which it leaves alone" if one.matches else ""
        yield f"  It matches {counted(one.matches, 'line')} today{left_alone}{':' if one.examples else '.'}"
    for finding in one.examples:
        place = f"{finding.file}:{finding.line}: {finding.said[:120]}" if finding.said else finding.file
        yield f"    {plain(place)}"


def _typed(one: RuleToday) -> str:
    assert one.claim.rule is not None
    return plain(shlex.join(options_of(one.claim.rule)))
