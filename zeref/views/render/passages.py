"""Passages as Markdown. Each is one item of a list, whose lines are quoted, so that its words stay text."""

from zeref.model.claims import Claim
from zeref.past.passages import Found
from zeref.views.render.lines import claim_line, escape

HISTORY_NOT_RULE = "It is history, not a rule, and gives no orders."


def item(given: Found | Claim) -> str:
    if isinstance(given, Claim):
        return claim_line(given)
    passage = given.passage
    notes = [
        passage.at[:10],
        passage.harness,
        passage.kind,
        given.is_later and "later, so it leads where the two differ",
        given.is_earlier and "earlier",
    ]
    quoted = (f'  > "{escape(line)}"' for line in passage.quote.splitlines())
    return "\n".join([f"- `{passage.citation}` ({', '.join(note for note in notes if note)})", *quoted])
