"""One claim as one line of Markdown. Stored text stays text: it never becomes structure, HTML or an escape."""

import re
import zlib

from zeref.model.claims import Claim

# Controls, and the characters that break a line or reorder one.
_CONTROL = "[\0-\x08\x0e-\x1b\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
# A simple code span, an underscore inside a word, `<` before a space and `&` outside an entity stay as typed.
_MARKUP = r"((?<!`)`[^`<\[]+`(?!`))|[\\`*\[\]~]|<(?=\S)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"
_SPECIAL = frozenset("\\`*[]~<&_")


def plain(text: str) -> str:
    """Text on one line, safe for a terminal."""
    line = " ".join(text.split())
    return line if line.isprintable() else re.sub(_CONTROL, lambda match: f"\\u{ord(match[0]):04x}", line)


def escape(text: str) -> str:
    """Text on one line, safe inside a Markdown line that something else begins."""
    if _SPECIAL.isdisjoint(text):
        return plain(text)
    return re.sub(_MARKUP, lambda match: match[1] or ("&lt;" if match[0] == "<" else "\\" + match[0]), plain(text))


def claim_line(claim: Claim, *, brief: bool = False) -> str:
    return f"- `{claim.id}` {describe(claim, brief=brief)}"


def terminal_line(claim: Claim) -> str:
    notes = _warnings(claim)
    return f"{claim.id}  {claim.kind:<10}  {plain(claim.text)}" + (f" ({plain(', '.join(notes))})" if notes else "")


def describe(claim: Claim, *, brief: bool = False) -> str:
    """The text, the reason and the provenance. A `brief` line, under a heading that gives its kind, has less."""
    why = f" Why: {escape(claim.why)}" if claim.why else ""
    notes = [*([] if brief else _provenance(claim)), *_warnings(claim)]
    stop = "." if why and claim.text[-1].isalnum() else ""
    return f"{escape(claim.text)}{stop}{why}" + (f" ({escape(', '.join(notes))})" if notes else "")


def _provenance(claim: Claim) -> list[str]:
    author = [f"by {claim.by}"] if claim.by and not claim.binding else []
    return [claim.kind, claim.grade, claim.at[:10], *author, *(item.ref for item in claim.evidence)]


def _warnings(claim: Claim) -> list[str]:
    ended = f"superseded by {claim.superseded_by}" if claim.superseded_by else claim.status
    notes = [
        claim.severity,
        claim.owner and f"owner {claim.owner}",
        claim.kind == "progress" and claim.branch and f"on {claim.branch}",
        claim.expires and f"expires {claim.expires[:10]}",
        claim.privacy == "local" and "local",
        claim.status != "current" and ended,
        claim.disputed and "DISPUTED",
        claim.stale and "STALE",
    ]
    return [note for note in notes if note]


def note(text: str) -> str:
    """A line of Zeref's own. Its seal tells it from a person's words, whichever release or branch wrote it."""
    return f"{text} <!--{_seal(text)}-->"


def is_note(line: str) -> bool:
    text, _, seal = line.rpartition("<!--")
    return squash(seal) == f"{_seal(text)}-->"


def unsealed(page: str) -> str:
    return re.sub(r" <!--[0-9a-f]{4}-->$", "", page, flags=re.MULTILINE)


def squash(line: str) -> str:
    """What is left of a line however an editor wraps it, escapes it or bullets it."""
    bare = "".join(line.replace("&lt;", "<").split()).replace("\\", "").replace("*", "").replace("_", "")
    return bare.lstrip("-+")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 or noun.endswith('s') else 's'}"


def _seal(text: str) -> str:
    return f"{zlib.crc32(squash(text).encode()) & 0xFFFF:04x}"
