"""The memory on one HTML page, for the team's own eyes: public and private claims, and never local ones."""

import os
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from zeref.export.bundles import write_own
from zeref.export.filter import cleared, privacies_for
from zeref.model.claims import KINDS, STATUSES, Claim, Json, target_of
from zeref.model.results import ExportResult
from zeref.model.times import now
from zeref.sync.session import Session

MAX_CARDS = 100
"""How many conflicts and how many stale claims get a card: telling what changed asks git. The list has every claim."""
_OPENING = b"<!doctype html>\n<!-- Made by `zeref report`."
_SHOWN = ("id", "kind", "text", "why", "topic", "grade", "status", "superseded_by", "stale", "disputed", "severity")


def write_report(session: Session, output: Path | None) -> ExportResult:
    if output:
        privacies_for(session, include_private=True)  # In local-only mode it may not leave the memory folder.
    output = output or session.place.outbound / "report.html"
    stored, claims = session.shared.where("1 ORDER BY at DESC, position DESC"), dict[str, Claim]()
    for claim in stored:
        claims[claim.id] = cleared(session, claim)
        session.options.progress("Checking evidence", len(claims), len(stored))
    stale = [claim for claim in stored if claims[claim.id].stale and claim.status == "current"]
    scrub, inspector = session.scanner.scrub, session.inspector(local=False)
    topics = sorted({claim.topic for claim in claims.values()}, key=str.casefold)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("page")), autoescape=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = environment.get_template("report.html").render(
        project=scrub(session.place.root.resolve().name),
        today=now()[:10],
        command=os.environ.get("ZEREF_COMMAND") or "zeref",
        claims=claims,
        current=session.shared.count(KINDS),
        decisions=session.shared.count(["decision"]),
        conflicts=[(conflict, scrub(conflict.reason)) for conflict in session.shared.conflicts(MAX_CARDS)],
        conflict_count=session.shared.count_conflicts(),
        stale=[(claims[one.id], scrub("\n".join(inspector.changes(one))).split("\n")) for one in stale[:MAX_CARDS]],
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
