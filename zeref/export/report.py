"""The memory on one HTML page, for the team's own eyes: public and private claims, and never local ones."""

import os
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from zeref.export.bundles import write_own
from zeref.export.filter import Outgoing
from zeref.model.claims import KINDS, STATUSES, Claim, Json, target_of
from zeref.model.results import ExportResult
from zeref.model.times import now
from zeref.project.options import Options

MAX_CARDS = 100
"""How many conflicts and how many stale claims get a card: telling what changed asks git. The list has every claim."""
_OPENING = b"<!doctype html>\n<!-- Made by `zeref report`."
_SHOWN = ("id", "kind", "text", "why", "topic", "grade", "status", "superseded_by", "stale", "disputed", "severity")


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
        conflicts=[(conflict, scrub(conflict.reason)) for conflict in outgoing.state.conflicts(MAX_CARDS)],
        conflict_count=outgoing.state.count_conflicts(),
        stale=[(claims[one.id], outgoing.changes(one)) for one in stale[:MAX_CARDS]],
        stale_count=len(stale),
        filters={"kind": KINDS, "status": (*STATUSES, "stale", "disputed"), "topic": topics},
        rows=list(map(_row, claims.values())),
    )
    write_own(output, page, _OPENING)
    return ExportResult(path=output, claims=len(claims))


def _row(claim: Claim) -> Json:
    evidence = [{"ref": item.ref, "state": item.state, "target": target_of(item.ref)} for item in claim.evidence]
    row = {name: value for name in _SHOWN if (value := getattr(claim, name))}
    return row | {"day": claim.at[:10], "evidence": evidence, "stale": claim.stale and claim.status == "current"}
