"""The memory on one HTML page, for the team's own eyes: public and private claims, and never local ones."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from zeref.export.bundles import write_own
from zeref.export.filter import Outgoing
from zeref.export.happenings import happenings
from zeref.model.claims import KINDS, STATUSES, Claim, Evidence, Json, target_of
from zeref.model.conflicts import possible_keeps
from zeref.model.rules import Rule, options_of
from zeref.model.times import now
from zeref.model.transfers import ExportResult
from zeref.project.options import Options

MAX_CARDS = 100
"""How many conflicts and how many stale claims get a card: telling what changed asks git. The list has every claim."""
_OPENING = b"<!doctype html>\n<!-- Made by `zeref report`."
_SHOWN = (
    *("id", "kind", "text", "why", "context", "topic", "grade", "severity", "by", "owner", "expires"),
    *("status", "superseded_by", "disputed"),
)


def write_report(outgoing: Outgoing, options: Options, output: Path | None) -> ExportResult:
    if output:
        outgoing.refuse_if_local_only()
    output = output or options.place.outbound / "report.html"
    stored = sorted(outgoing.state.every_claim(), key=lambda claim: claim.at)[::-1]
    claims: dict[str, Claim] = {}
    for claim in stored:
        claims[claim.id] = outgoing.cleared(claim)
        options.progress("Checking evidence", len(claims), len(stored))
    stale = [claim for claim in stored if claims[claim.id].stale and claim.status == "current"]
    stale.sort(key=lambda claim: not claim.binding)
    scrub = outgoing.scrub
    topics = sorted({claim.topic for claim in claims.values()}, key=str.casefold)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("page")), autoescape=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = environment.get_template("report.html").render(
        project=scrub(options.place.root.resolve().name),
        today=now()[:10],
        command=os.environ.get("ZEREF_COMMAND") or "zeref",
        claims=claims,
        current=outgoing.state.count(KINDS),
        decisions=outgoing.state.count(["decision"]),
        conflicts=[(one, scrub(one.reason), possible_keeps(one)) for one in outgoing.state.conflicts(MAX_CARDS)],
        conflict_count=outgoing.state.count_conflicts(),
        stale=[_stale_card(outgoing, one, claims[one.id]) for one in stale[:MAX_CARDS]],
        stale_count=len(stale),
        filters={"kind": KINDS, "status": (*STATUSES, "stale", "disputed"), "topic": topics},
        rows={row["id"]: row for row in _rows(outgoing, claims)},
    )
    write_own(output, page, _OPENING)
    return ExportResult(path=output, claims=len(claims))


def _stale_card(outgoing: Outgoing, stored: Claim, cleared: Claim) -> Json:
    return {"claim": cleared, "changes": outgoing.changes(stored), "needs_evidence": outgoing.needs_evidence(stored)}


def _rows(outgoing: Outgoing, claims: Mapping[str, Claim]) -> Iterator[Json]:
    """What the page's script gets of each claim. A key with no value is left out, which keeps the page small."""
    histories = outgoing.state.events.histories(claims)
    for claim in claims.values():
        row = {name: getattr(claim, name) for name in _SHOWN} | {
            "day": claim.at[:10],
            "stale": claim.stale and claim.status == "current",
            "stale_reasons": claim.status == "current" and claim.stale_reasons,
            "applies_to": list(map(outgoing.scrub, claim.applies_to)),
            "rule": claim.rule and _rule(claim.rule, outgoing.scrub),
            "history": happenings(claim.id, (placed.event for placed in histories[claim.id]), outgoing.scrub),
        }
        yield {name: value for name, value in row.items() if value} | {"evidence": list(map(_cited, claim.evidence))}


def _rule(rule: Rule, scrub: Callable[[str], str]) -> Json:
    return {"checks": scrub(shlex.join(options_of(rule))), "approved_by": rule.approved_by and scrub(rule.approved_by)}


def _cited(item: Evidence) -> Json:
    row = {"ref": item.ref, "state": item.state, "target": target_of(item.ref)}
    return row | {"claim": item.ref.removeprefix("claim:")} if item.ref.startswith("claim:") else row
