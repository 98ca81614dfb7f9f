"""One claim as one line of Markdown. Stored text stays text: it never becomes structure, HTML or an escape."""

import re
import zlib

from zeref.model import bans
from zeref.model.claims import Claim

SEAL = "<!--[0-9a-f]{4}-->"
# Controls, and the characters that break a line or reorder one.
_CONTROL = "[\0-\x08\x0e-\x1b\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
# Agents copy names from these lines, so little is escaped: emphasis and links are broken where they would close.
# `_cache.py`, `*.py`, `rows["a"]` and `\n` stay as typed.
_MARKUP = r"`|<(?=\S)|&(?=#?\w+;)|\\(?![^\W_])|(?<! )[*~]|(?<! )_(?![^\W_])|\](?=\()|^\[|\[(?=[\[^!]|.?\])(?!\d)"
_SPAN = r"((?<!`)`[^`]+`(?!`))"
_UNSAFE_IN_SPAN = r"(?i)<[/!]|<script|\[[ x]\]"  # Harmless to Markdown, but not to what reads a page as text.
_MOST_REASONS = 2
_SPECIAL = frozenset("\\`*[]~<&_")


def plain(text: str) -> str:
    """Text on one line, safe for a terminal."""
    line = " ".join(text.split())
    return line if line.isprintable() else re.sub(_CONTROL, lambda match: f"\\u{ord(match[0]):04x}", line)


def escape(text: str) -> str:
    """Text on one line, safe inside a Markdown line that something else begins."""
    if _SPECIAL.isdisjoint(text):
        return plain(text)
    return re.sub(f"{_SPAN}|{_MARKUP}", _escaped, plain(text))


def code_span(text: str) -> str:
    """Text on one line, for a comment. A host reads no mention, link, emoji or HTML inside a code span."""
    line = plain(text)
    fence = "`"
    while fence in line:
        fence += "`"
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def claim_line(claim: Claim, *, brief: bool = False) -> str:
    return f"- `{claim.id}` {describe(claim, brief=brief)}"


def terminal_line(claim: Claim) -> str:
    warnings = notes(claim, brief=True)
    return f"{claim.id}  {claim.kind:<10}  {plain(statement(claim))}" + (
        f" ({plain(', '.join(warnings))})" if warnings else ""
    )


def describe(claim: Claim, *, brief: bool = False) -> str:
    """The text, the reason and the provenance. A `brief` line, under a heading that gives its kind, has less."""
    why = f" Why: {escape(claim.why)}" if claim.why else ""
    shown = ", ".join(notes(claim, brief=brief))
    stop = "." if why and claim.text[-1].isalnum() else ""
    return f"{escape(statement(claim))}{stop}{why}" + (f" ({escape(shown)})" if shown else "")


def notes(claim: Claim, *, brief: bool) -> list[str]:
    author = claim.by and not claim.binding and f"by {claim.by}"
    provenance = [claim.kind, claim.grade, claim.at[:10], author, *(_copyable(item.ref) for item in claim.evidence)]
    ended = f"superseded by {claim.superseded_by}" if claim.superseded_by else claim.status
    warnings = [
        claim.origin and f"from {claim.origin}",
        claim.severity,
        claim.owner and f"owner {claim.owner}",
        claim.kind == "progress" and claim.branch and f"on {claim.branch}",
        claim.expires and f"expires {claim.expires[:10]}",
        claim.privacy == "local" and "local",
        claim.status != "current" and ended,
        claim.disputed and "DISPUTED",
        claim.stale and _staleness(claim),
    ]
    return [note for note in (*_setting(claim, brief=brief), *(() if brief else provenance), *warnings) if note]


def _staleness(claim: Claim) -> str:
    return f"STALE: {'; '.join(claim.stale_reasons[:_MOST_REASONS])}" if claim.stale_reasons else "STALE"


def statement(claim: Claim) -> str:
    """The text, after the heading that bans it if there is one."""
    return bans.lead(claim.text, claim.context) + claim.text


def in_context(claim: Claim) -> str:
    """The statement with what it stood under and the files that it is for."""
    setting = ", ".join(_setting(claim, brief=False))
    return f"{statement(claim)} ({setting})" if setting else statement(claim)


def _setting(claim: Claim, *, brief: bool) -> list[str]:
    """A brief line has only the innermost part of the context. A ban stands before the text, and is not repeated."""
    ban = bans.negating_heading(claim.text, claim.context)
    headings = [heading for heading in (claim.context or "").split(bans.SEPARATOR) if heading and heading != ban]
    shown = [f"under {bans.SEPARATOR.join(headings[-1:] if brief else headings)}"] if headings else []
    if claim.applies_to:
        shown.append(f"for {' '.join(map(_copyable, claim.applies_to))}")
    return shown


def sealed(line: str) -> str:
    """A line of Zeref's own. Its seal tells it from a person's words, whichever release or branch wrote it."""
    return f"{_safe_from_linters(line)} <!--{_seal(line)}-->"


def is_sealed(line: str) -> bool:
    text, _, seal = line.rpartition("<!--")
    return "".join(seal.split()) == f"{_seal(text)}-->"


def unsealed(page: str) -> str:
    return re.sub(f" {SEAL}$", "", page, flags=re.MULTILINE)


def unspaced(line: str) -> str:
    """What is left of a line however an editor wraps it, escapes it or bullets it."""
    return "".join(line.replace("&lt;", "<").split()).replace("\\", "").lstrip("-+*")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 or noun.endswith('s') else 's'}"


def _escaped(match: re.Match[str]) -> str:
    if match[0][1:]:  # A code span.
        return re.sub(_MARKUP, _escaped, match[0]) if re.search(_UNSAFE_IN_SPAN, match[0]) else match[0]
    return "&lt;" if match[0] == "<" else "\\" + match[0]


def _copyable(ref: str) -> str:
    """A path such as `__init__.py` goes in a code span, where it needs no backslash."""
    return ref if escape(ref) == ref or "`" in ref else f"`{ref}`"


def _seal(line: str) -> str:
    return f"{zlib.crc32(unspaced(line).encode()) & 0xFFFF:04x}"


def _safe_from_linters(line: str) -> str:
    """`markdownlint --fix` would take `* * *` for badly spaced emphasis and `(a)[0]` for a reversed link."""
    if "*" not in line and " _" not in line and ")[" not in line:
        return line
    parts = re.split(_SPAN, line)
    prose = "".join(parts[::2])
    repeated = [re.escape(mark) for mark in "*_" if len(re.findall(rf"(?<!\\)[{mark}]", prose)) > 1]
    risky = "|".join([r"(?<=\))\[", *(f"(?<= ){mark}" for mark in repeated)])
    parts[::2] = (re.sub(risky, r"\\\g<0>", part) for part in parts[::2])
    return "".join(parts)
