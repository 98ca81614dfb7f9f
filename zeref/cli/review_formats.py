"""A review for a terminal, for a pull request and for a code scanning service."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from zeref.memory.enforcing import Review
from zeref.model.claims import EVIDENCE_CHANGED, STALE_STATES, Claim, Json, target_of
from zeref.model.names import names_of
from zeref.model.rules import options_of, rule_from
from zeref.project import git
from zeref.project.locate import Place
from zeref.rules.judge import EXCEPTION, Finding, what_breaks_it
from zeref.views.render.lines import code_span, counted, plain

MAX_COMMENT_BYTES = 60_000
"""GitHub takes 65,536 characters."""
_ON_A_SCREEN, _IN_A_COMMENT = 10, 25
_LONGEST_QUOTE, _LONGEST_STALE_QUOTE = 240, 100
_WITH_ONE_REASON = 5
_VERBS = {"added": "Adds", "replaced": "Replaces", "retracted": "Retracts", "removed": "Removes, without a record,"}
Quote = Callable[[str], str]
"""Makes users' text safe for one format."""


class _Section(NamedTuple):
    title: str
    entries: Sequence[str]
    count_of_claims: int = 0
    """Where an entry has several."""
    most_in_a_comment: int = _IN_A_COMMENT


def as_text(review: Review) -> str:
    lines = []
    for title, entries, count, _ in _sections(review, lambda text: plain(_clipped(text))):
        lines += [f"{title} ({count or len(entries):,})", *(_indented(entry, "  ") for entry in entries[:_ON_A_SCREEN])]
        if entries[_ON_A_SCREEN:]:
            lines.append(f"  … and {len(entries) - _ON_A_SCREEN:,} more, which --json lists.")
        lines.append("")
    return "\n".join([*lines, _verdict(review, plain)])


def as_markdown(review: Review) -> str:
    parts = ["## Zeref review", _verdict(review, code_span), *map(code_span, review.caveats)]
    sections = _sections(review, lambda text: code_span(_clipped(text)))
    for title, entries, _, most in sections:
        room, shown = MAX_COMMENT_BYTES // (len(sections) + 1), []
        for entry in entries[:most]:
            room -= len(entry.encode(errors="replace")) + 20
            if room > 0:
                shown.append("- " + entry.replace("\n", "\n  - "))
        more = [f"- … and {len(entries) - len(shown):,} more"] if entries[len(shown) :] else []
        parts += [f"### {title}", "\n".join([*shown, *more])]
    return "\n\n".join(parts)


def as_sarif(review: Review, version: str, place: Place) -> str:
    from zeref.text import sarif

    repository = git.repository(place.root)
    assert repository is not None
    folder = "".join(f"{part}/" for part in place.root.relative_to(repository.top).parts)
    results = []
    for finding in (*review.violations, *(finding for finding, is_new in review.exceptions if is_new)):
        check = finding.check
        message = plain(f"This {what_breaks_it(finding)}. {_stated(check.claim, check.text, check.why, str)}")
        file = folder + finding.file
        results.append(sarif.Result(check.claim, plain(check.text), _level(finding), message, file, finding.line))
    for claim in review.stale:
        file, line = _place_of(claim, place, review.renames)
        reasons = _reasons(claim)
        message = plain(f"This change makes a claim stale: {reasons}. {_stated(claim.id, claim.text, None, _clipped)}")
        results.append(sarif.Result("stale", "A claim holds for the code.", "warning", message, folder + file, line))
    return sarif.render(results, version)


def _place_of(claim: Claim, place: Place, renames: Mapping[str, str]) -> tuple[str, int]:
    """A host shows a result in a pull request only at a file of the change.

    So evidence that has changed comes first, then the file that held a name which is lost, then other evidence.
    A result needs a file, so a claim that has none of these gets the memory's.
    """
    changed = [item.ref for item in claim.evidence if item.state in STALE_STATES]
    reasons = _reasons(claim)
    lost = [name.where for name in names_of(claim) if name.said in reasons]
    for ref in (*changed, *lost, *(item.ref for item in claim.evidence)):
        target = target_of(ref)
        if (place.root / (file := renames.get(target, target))).is_file():
            line = re.match(r":(\d+)", ref.removeprefix(target))
            return file, int(line[1]) if line else 1
    return f"{place.folder.name}/config.yaml", 1


def _level(finding: Finding) -> Literal["error", "warning", "note"]:
    if finding.kind == EXCEPTION:
        return "note"
    return "error" if finding.check.active else "warning"


def _sections(review: Review, quote: Quote) -> list[_Section]:
    """An entry's later lines are its details."""
    active = [finding for finding in review.violations if finding.check.active]
    proposed = [finding for finding in review.violations if not finding.check.active]
    exceptions = [_exception(finding, is_new, quote) for finding, is_new in review.exceptions]
    applying = [_claim(claim, quote) for claim in review.applies]
    sections = [
        _Section("Rules broken", _by_claim(active, quote)),
        _Section("Proposed rules that it would break", _by_claim(proposed, quote)),
        _Section("Made stale", _by_reason(review.stale, quote), len(review.stale)),
        _Section("What it does to the memory", list(_memory(review.memory, quote))),
        _Section("Exceptions to rules", exceptions),
        _Section("Decisions and dead ends for these files", applying, most_in_a_comment=_ON_A_SCREEN),
    ]
    return [section for section in sections if section.entries]


def _by_claim(findings: Sequence[Finding], quote: Quote) -> list[str]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.check.claim, []).append(finding)
    entries = []
    for own in groups.values():
        check = own[0].check
        lines = [_stated(check.claim, check.text, check.why, quote)]
        lines += [quote(f"{one.file}:{one.line} {what_breaks_it(one)}") for one in own[:_ON_A_SCREEN]]
        if own[_ON_A_SCREEN:]:
            lines.append(f"… and {counted(len(own) - _ON_A_SCREEN, 'more place')}")
        entries.append("\n".join(lines))
    return entries


def _exception(finding: Finding, is_new: bool, quote: Quote) -> str:
    place = quote(f"{finding.file}:{finding.line}")
    return f"{'New: ' if is_new else ''}{place} is excepted from {finding.check.claim}: {quote(finding.said)}"


def _claim(claim: Claim, quote: Quote) -> str:
    text = f"{claim.context}: {claim.text}" if claim.context else claim.text
    return _stated(claim.id, text, claim.why, quote) + (" (a dead end)" if claim.kind == "lesson" else "")


def _by_reason(stale: Sequence[Claim], quote: Quote) -> list[str]:
    """One rename can make dozens of claims stale. Those that bind come first."""
    groups: dict[str, list[str]] = {}
    for claim in sorted(stale, key=lambda claim: not claim.binding):
        stated = f"{claim.id} {quote(_clipped(claim.text, _LONGEST_STALE_QUOTE))}"
        groups.setdefault(_reasons(claim), []).append(stated)
    entries = []
    for reason, claims in groups.items():
        more = [f"… and {counted(len(claims) - _WITH_ONE_REASON, 'more claim')}"] if claims[_WITH_ONE_REASON:] else []
        entries.append("\n".join([quote(reason), *claims[:_WITH_ONE_REASON], *more]))
    return entries


def _reasons(claim: Claim) -> str:
    """A file that the claim both names and cites is said to be gone once."""
    reasons = [reason for reason in claim.stale_reasons if reason != EVIDENCE_CHANGED]
    for item in claim.evidence:
        is_said = any(reason.startswith(f"{target_of(item.ref)} is gone") for reason in reasons)
        if item.state in STALE_STATES and not is_said:
            reasons.append(f"{item.ref} {'is gone' if item.state == 'missing' else 'has changed'}")
    return "; ".join(reasons)


def _stated(claim_id: str, text: str, why: str | None, quote: Quote) -> str:
    return f"{claim_id} {quote(text)}" + (f" (why: {quote(why)})" if why else "")


def _memory(changes: dict[str, list[Json]], quote: Quote) -> Iterator[str]:
    """What takes something away comes first."""
    for change in changes["rules"]:
        yield _rule_change(change, quote)
    for change in changes["ruled"]:
        sides = [*change["stored"], change["incoming"]]
        ruling = f"Conflict {change['id']} is ruled by {quote(change['by'])}: keep {change['keep']}"
        yield "\n".join([ruling, *(f"{side['id']} {quote(side['text'])}" for side in sides)])
    for change in changes["opened"]:
        sides = [*change["stored"], change["incoming"]]
        yield "\n".join([f"Opens conflict {change['id']}", *(f"{side['id']} {quote(side['text'])}" for side in sides)])
    successors = {change["with"]["id"] for change in changes["replaced"]}
    for name in ("removed", "retracted", "replaced", "added"):
        for change in (one for one in changes[name] if name != "added" or one["id"] not in successors):
            successor = f"\nwith {change['with']['id']} {quote(change['with']['text'])}" if "with" in change else ""
            yield f"{_VERBS[name]} the {change['kind']} {change['id']} {quote(change['text'])}{successor}"


def _rule_change(change: Json, quote: Quote) -> str:
    verb = {"proposed": "Proposes a", "activated": "Activates the", "changed": "Changes the", "lifted": "Lifts the"}
    line = f"{verb[change['change']]} rule of {change['id']} {quote(change['text'])}"
    rule = quote(shlex.join(options_of(rule_from(change["rule"]))))
    if change["by"]:
        return f"{line}\n{rule}, by {quote(change['by'])}"
    still_counts = ". No person has ruled on that, so the old rule still counts here" if change["unruled"] else ""
    return f"{line}\n{rule}{still_counts}"


def _verdict(review: Review, quote: Quote) -> str:
    broken = len({finding.check.claim for finding in review.violations if finding.check.active})
    outcome = f"{counted(broken, 'rule')} broken" if broken else "no rule is broken"
    stale = f", and {counted(len(review.stale), 'claim')} made stale" if review.stale else ""
    return f"{counted(review.files, 'file')} changed since {quote(review.base)}: {outcome}{stale}."


def _clipped(text: str, longest: int = _LONGEST_QUOTE) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def _indented(entry: str, indent: str) -> str:
    return indent + entry.replace("\n", f"\n{indent * 2}")
