"""The question that a halt puts to the person. Only the client's answer rules, and never a tool's argument."""

from zeref.memory import Memory
from zeref.model.claims import Claim, Json
from zeref.model.conflicts import Conflict, possible_keeps
from zeref.model.tools import TEXT, Question, Reply, schema
from zeref.project import git
from zeref.views.render.lines import notes, plain

_UNDECIDED = "undecided"
"""The first choice, so that a form which is sent back untouched decides nothing."""
_NEXT = {
    "stored": "The stored claim stands. Follow it, and do not send the other again.",
    "incoming": "The incoming claim is current now.",
    "both": "Both claims are current.",
    "neither": "Both claims are retracted.",
}


def halted(memory: Memory, conflict_id: str, text: str) -> str:
    """`text`, with a question on the conflict. One with a side that this user's settings hide is not asked about."""
    conflict = _open_conflict(memory, conflict_id)
    if conflict is None:
        return text
    keeps = possible_keeps(conflict)
    form = schema(
        "keep",
        keep=TEXT | {"title": "Which claim stands?", "enum": [_UNDECIDED, *keeps]},
        reason=TEXT | {"title": "Why? (optional)"},
    )

    def rule(answer: Json) -> str | None:
        keep, reason = answer.get("keep"), answer.get("reason")
        if keep not in keeps or not _is_as_shown(memory, conflict):
            return None
        person = git.user_name(memory.path) or "a person at the harness"
        memory.resolve(conflict.id, keep, by=person, reason=reason if isinstance(reason, str) else None)
        return f"It opened conflict {conflict.id}, and the person has ruled: keep {keep}. {_NEXT[keep]}"

    return Reply(text, Question(_message(conflict), form, rule))


def _open_conflict(memory: Memory, conflict_id: str) -> Conflict | None:
    return next((conflict for conflict in memory.conflicts() if conflict.id == conflict_id), None)


def _is_as_shown(memory: Memory, shown: Conflict) -> bool:
    """While the person was deciding, someone else may have ruled, or replaced a side."""
    now = _open_conflict(memory, shown.id)
    return now is not None and [side.id for side in now.sides] == [side.id for side in shown.sides]


def _message(conflict: Conflict) -> str:
    sides = [*(_side("Stored", side) for side in conflict.stored), _side("Incoming", conflict.incoming)]
    return "\n".join(["The project's memory has claims that cannot both hold.", *sides, plain(conflict.reason)])


def _side(label: str, claim: Claim) -> str:
    why = f" Why: {claim.why}" if claim.why else ""
    rule = " It has an active rule, which ends with it." if claim.rule and claim.rule.active else ""
    return plain(f'{label}: "{claim.text}"{why} ({", ".join(notes(claim, brief=False))}){rule}')
