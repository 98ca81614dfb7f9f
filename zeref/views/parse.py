"""What a person wrote on a page: new and changed lines, ticks, and reasons."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from zeref.model.claims import GRADES, KEEPS, SEVERITIES, Claim
from zeref.store.queries import State
from zeref.text.encoding import decode
from zeref.views import debris, formatting
from zeref.views.render import catalog, conflicts, topics
from zeref.views.render.conflicts import Ballot
from zeref.views.render.lines import SEAL, describe, notes, plain, statement, unspaced
from zeref.views.render.pages import KIND_TITLES

_ID = "[0-9a-fA-F]{12}"
_TAG = rf"\\?<!--\s*({_ID})(?:/(\d+))?\s*-->"
_BOX = re.compile(
    rf"(?im)^[-*+\s]*\\?\[([^\]\\]{{0,3}})\\?\][\s*_]*keep\s+({'|'.join(KEEPS)})(?![^\W_])[\s*_]*(?:{_TAG})?"
)
_TICKS = "xXхХ×✓✔☑✅✗✘vV*+"
_REASON = re.compile(rf"(?i)^\W*Reason for ({_ID})\W*?:\**", re.MULTILINE)
_LIKE_PROVENANCE = rf"\((?:\w+, (?:{'|'.join(GRADES)})\b|(?:{'|'.join(SEVERITIES)})[,)]|owner \w|expires \d)"
_GOES_ON = r"\s*(and|but|or|except|unless|which|because|so|since|until|as|with|for|to|in|on|of|not)\b"
_WHY = " Why: "
_KIND_UNDER = {title: kind for kind, title in KIND_TITLES.items()}


class Edit(NamedTuple):
    text: str
    why: str | None
    kind: str
    topic: str | None
    changes: Claim | None
    """The claim whose line it was."""


@dataclass
class Marks:
    edits: list[Edit] = field(default_factory=list)
    ballots: dict[str, Ballot] = field(default_factory=dict)
    other: list[str] = field(default_factory=list)
    """What is neither a claim nor a ruling, such as a code block."""


def page_text(data: bytes) -> str:
    """Each line is decoded alone, so that one added in a code page does not garble those that Zeref wrote."""
    parts = [data] if b"\0" in data else data.splitlines(keepends=True)
    return "".join(decode(part) or part.decode(errors="replace") for part in parts)


def read_marks(path: str, text: str, state: State) -> Marks:
    marks, conflict_id, own_heading = Marks(), None, None
    kind = catalog.KIND_PAGES[path][1][-1] if path in catalog.KIND_PAGES else "decision"
    topic = _topic_of(path, state)
    for block, source in formatting.blocks(debris.MERGE_MARKER.sub("", text)):
        if block == "heading":
            if named := re.fullmatch(rf"(?i)Conflict ({_ID})", source):
                conflict_id = named[1].lower()
            elif not debris.is_heading(source):
                marks.other += filter(None, [own_heading])
                own_heading = topic = source
            else:
                kind = _KIND_UNDER.get(source.rstrip("0123456789 "), kind)
        elif not (written := _written(source, state)):
            continue
        elif line := debris.CLAIM_LINE.fullmatch(written):
            _read_change(line, Edit("", None, kind, topic, state.get(line[1])), marks, state)
        elif path == conflicts.PATH and (conflict_id or _BOX.search(written)):
            _read_ballot(written, conflict_id, marks, state)
        elif written != source and re.match(_GOES_ON, written):
            marks.other.append(written)  # It goes on with the line above, and is no statement of its own.
        elif block == "text" and path != conflicts.PATH and not re.search(SEAL, written):
            marks.edits.append(Edit(*_statement(formatting.as_meant(written)), kind, topic, None))
            own_heading = None
        else:
            marks.other.append(written)
    marks.other += filter(None, [own_heading])
    return marks


def has_a_ruling(page: bytes, state: State) -> bool:
    """Whether an entry of CONFLICTS.md has exactly one tick. A page whose boxes are all blank is not parsed."""
    text = decode(page) or ""
    if not any(mark.strip() for mark, *_ in _BOX.findall(text)):
        return False
    return any(len(ballot.keeps) == 1 for ballot in read_marks(conflicts.PATH, text, state).ballots.values())


def _written(source: str, state: State) -> str:
    """A block without its generated lines. An editor may have wrapped one line, and a merge may have joined two."""
    if _is_generated(source, state):
        return ""
    lines = [line for line in source.split("\n") if not _is_generated(line, state)]
    return "" if _is_generated("\n".join(lines), state) else "\n".join(lines)


def _is_generated(source: str, state: State) -> bool:
    """A seal is blind to spaces and backslashes, so a claim's line is also compared with the claim."""
    line = debris.CLAIM_LINE.fullmatch(source)
    claim = line and state.get(line[1])
    if line and claim and re.search(rf"{SEAL}\s*\Z", source):
        body = re.sub(SEAL, "", line[2]).strip()
        for original in (describe(claim), describe(claim, brief=True)):
            if formatting.is_reformatted(body, original):
                return True
            if unspaced(formatting.without_added_links(body)) == unspaced(original):
                return False
    return debris.is_generated(" ".join(source.split())) or debris.is_generated(f"- {source}")


def _read_change(line: re.Match[str], edit: Edit, marks: Marks, state: State) -> None:
    """Only the text and the reason of a claim's line can be changed. Any other change is kept, and not guessed at."""
    body, claim = formatting.as_meant(line[2]).replace(", DISPUTED)", ")").replace(" (DISPUTED)", ""), edit.changes
    if claim is None and state.is_purged(line[1]):
        return
    for brief in (False, True) if claim else ():
        shown = claim and ", ".join(note for note in notes(claim, brief=brief) if note != "DISPUTED")
        body = "".join(body.rsplit(f" ({plain(shown)})", 1)) if shown else body
    text, why = _statement(body, plain(statement(claim)).count(_WHY) if claim else 0)
    if claim and text.rstrip(".") == plain(statement(claim)).rstrip("."):
        if why == (claim.why and plain(claim.why)):
            return  # An editor has only dropped the comment.
        text = claim.text
    had_such_words = claim is not None and re.search(_LIKE_PROVENANCE, f"{claim.text} {claim.why}")
    changes_provenance = re.search(_LIKE_PROVENANCE, body) and not had_such_words
    if changes_provenance or (claim and claim.status != "current"):
        marks.other.append(line[0])
    else:
        place = {"kind": claim.kind, "topic": claim.topic} if claim else {}
        marks.edits.append(edit._replace(text=text, why=why, **place))  # type: ignore[arg-type]


def _read_ballot(written: str, conflict_id: str | None, marks: Marks, state: State) -> None:
    """A rebase can bring back the tick and the reason of a ruling that was made long ago: those are passed over."""
    for mark, keep, named, round_ in _BOX.findall(written):
        conflict_id = named.lower() or conflict_id
        if not mark.strip() or not conflict_id:
            continue
        past = conflicts.past(state, conflict_id)
        is_old = named and int(round_ or 0) < past.round
        if mark.strip()[0] not in _TICKS:
            marks.other.append(f"[{mark}] keep {keep}, on conflict {conflict_id}, is no tick. Write [x].")
        elif is_old and keep.lower() in {one.keep for one in past.rulings}:
            continue
        elif is_old and past.restatements:
            marks.other.append(f"keep {keep} was ticked before conflict {conflict_id} got a new side. Tick it again.")
        else:
            ballot = marks.ballots.get(conflict_id, Ballot())
            marks.ballots[conflict_id] = ballot._replace(keeps=ballot.keeps | {keep.lower()})
    if named := _REASON.search(written):
        conflict_id = named[1].lower()
    words = formatting.as_meant(re.sub(_TAG, "", _REASON.sub("", _BOX.sub("", written))))
    if words and conflict_id and not _is_known(words, conflict_id, state):
        ballot = marks.ballots.get(conflict_id, Ballot())
        marks.ballots[conflict_id] = ballot._replace(reason=f"{ballot.reason} {words}".strip())


def _is_known(words: str, conflict_id: str, state: State) -> bool:
    conflict = state.conflict_row(conflict_id)
    said = [conflict and conflict.reason, *(ruling.reason for ruling in conflicts.past(state, conflict_id).rulings)]
    return any(words in plain(reason) and 2 * len(words) > len(reason) for reason in said if reason)


def _statement(body: str, in_text: int = 0) -> tuple[str, str | None]:
    parts = body.split(_WHY)
    return _WHY.join(parts[: in_text + 1]), _WHY.join(parts[in_text + 1 :]) or None


def _topic_of(path: str, state: State) -> str | None:
    match = topics.PATH.fullmatch(path)
    if not match:
        return None
    topic = state.topics.get(match[2])
    return topic.name if topic else match[2]
