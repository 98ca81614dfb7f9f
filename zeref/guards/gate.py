"""The guards in their order: fact, evidence, privacy. Whatever passes goes on to meet the stored claims."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from zeref.guards import evidence as evidence_guard
from zeref.guards import fact
from zeref.guards.privacy import Finding, Scanner, Screened
from zeref.model.claims import Evidence
from zeref.model.errors import InputError, RefusedError
from zeref.model.requests import Proposal, clean, parse_proposal
from zeref.model.results import Refusal
from zeref.project import scope

_SCREENED = ("text", "why", "context", "topic", "owner", "by", "session", "branch")


class Admitted(NamedTuple):
    proposal: Proposal
    """With placeholders for personal data, and the grade that it earned."""
    evidence: tuple[Evidence, ...]
    redactions: tuple[str, ...]
    warning: str | None


def admit(proposal: Proposal, resolve: Callable[[str], Evidence], scanner: Scanner) -> Admitted | Refusal:
    if refusal := fact.check_size(proposal) or fact.check_wording(proposal, bool(proposal.evidence)):
        return refusal
    if not all(map(scope.is_readable, proposal.applies_to)):
        raise InputError('"applies_to" holds a glob that cannot be read.', "Write it as in .gitignore: src/**/*.py.")
    try:
        evidence = list({item.ref: item for item in map(resolve, proposal.evidence)}.values())
    except InputError as error:
        return Refusal("evidence", scanner.scrub(str(error)))
    if refusal := evidence_guard.check(proposal, evidence):
        return refusal._replace(reason=scanner.scrub(refusal.reason))

    proposal = proposal._replace(by=proposal.by and name_only(proposal.by))
    fields = {name: _screen(scanner, value) for name in _SCREENED if (value := getattr(proposal, name))}
    refs = [scanner.screen(item.ref) for item in evidence]
    screened = [*fields.items(), *(("evidence", ref) for ref in refs)]
    screened += [("applies_to", scanner.screen(glob)) for glob in proposal.applies_to]
    for name, result in screened:
        if result.credential:
            return Refusal("privacy", _credential_reason(name, result.credential))
    evidence = [item if ref.text == item.ref else Evidence(ref.text) for item, ref in zip(evidence, refs, strict=True)]
    changes: dict[str, object] = {name: result.text for name, result in fields.items()}
    changes["applies_to"] = tuple(map(scanner.scrub, proposal.applies_to))
    changes["grade"] = evidence_guard.grade(evidence, proposal.grade)
    redactions = tuple(dict.fromkeys(kind for _, result in screened for kind in result.redactions))
    return Admitted(proposal._replace(**changes), tuple(evidence), redactions, evidence_guard.unresolved(evidence))  # type: ignore[arg-type]


def admit_remark(by: str | None, reason: str | None, scanner: Scanner) -> tuple[str | None, str | None]:
    """The name and the reason on a ruling or a retraction, which are stored like any claim's."""
    remark = Proposal("-", kind="note", by=clean(by or "") or None, why=clean(reason or "") or None)
    admitted = admit(remark, Evidence, scanner)
    if isinstance(admitted, Refusal):
        raise RefusedError(admitted.reason.replace('"why"', '"reason"'))
    return admitted.proposal.by, admitted.proposal.why


def admit_evidence(refs: Sequence[str], resolve: Callable[[str], Evidence], scanner: Scanner) -> tuple[Evidence, ...]:
    """New evidence for a stored claim. All of it must be there, since it takes the place of the old."""
    admitted = admit(parse_proposal({"text": "-", "kind": "note", "evidence": refs}), resolve, scanner)
    if isinstance(admitted, Refusal):
        raise RefusedError(admitted.reason)
    if admitted.warning:
        raise RefusedError(admitted.warning, "Give a path from the project's root.")
    return admitted.evidence


def name_only(author: str) -> str | None:
    """An author is a name, never an email address."""
    if "@" not in author:
        return author
    without_address = re.sub(r"<?[^\s<>]+@[^\s<>]+>?", "", author).strip()
    return without_address or author.strip("<> ").partition("@")[0] or None


@lru_cache(16)
def _screen(scanner: Scanner, text: str) -> Screened:
    """In a batch, the author, the branch and often the topic are the same on every line."""
    return scanner.screen(text)


def _credential_reason(field: str, found: Finding) -> str:
    remedy = "Leave the value out, and say where it is kept instead, such as the name of its environment variable."
    return f'"{field}" holds a credential ({found.kind}) at character {found.start + 1}. {remedy}'
