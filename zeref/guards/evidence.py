"""The evidence guard: what a claim's provenance is worth, and whether that is enough for its kind."""

from collections.abc import Sequence

from zeref.model.claims import Evidence
from zeref.model.requests import Proposal
from zeref.model.results import Refusal


def grade(evidence: Sequence[Evidence], declared: str | None = None) -> str:
    """A grade is earned, not asked for: only `inferred` is the writer's to declare."""
    if declared == "inferred":
        return declared
    return "verified" if any(item.state == "fresh" for item in evidence) else "cited" if evidence else "claimed"


def check(proposal: Proposal, evidence: Sequence[Evidence]) -> Refusal | None:
    earned = grade(evidence, proposal.grade)
    if earned in ("verified", "inferred") or not (proposal.kind == "fact" or proposal.grade == "verified"):
        return None
    subject = "A fact" if proposal.kind == "fact" else "The grade `verified`"
    found = unresolved(evidence) or ("A URL cannot be checked." if evidence else "None was given.")
    remedy = "Cite a file of the project with --evidence PATH, or mark it as a guess with --grade inferred."
    return Refusal("evidence", f"{subject} needs evidence that resolves. {found} {remedy}")


def unresolved(evidence: Sequence[Evidence]) -> str | None:
    missing = [item.ref for item in evidence if item.state == "missing"]
    return f"Not found: {', '.join(missing)}." if missing else None
