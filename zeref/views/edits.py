"""What a person wrote on a page: new and changed lines, ticks, and reasons."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it import MarkdownIt

from zeref.model.claims import KEEPS, Claim
from zeref.store.state import State
from zeref.views import catalog, conflicts, debris, topics
from zeref.views.conflicts import Ballot
from zeref.views.lines import squash
from zeref.views.pages import KIND_TITLES

_ID = "[0-9a-fA-F]{12}"
_BOX = re.compile(
    rf"(?im)^[-*+\s]*\\?\[([^\]\\]{{0,3}})\\?\]\s*keep\s+({'|'.join(KEEPS)})\b\s*(?:\\?<!--\s*({_ID})\s*-->)?"
)
_REASON = re.compile(rf"(?i)^\W*Reason for ({_ID})\W*?:\**", re.MULTILINE)
_PROVENANCE = re.compile(
    rf"\s*\((?:{'|'.join(KIND_TITLES)}|DISPUTED|low|medium|high|critical|on|owner|expires)\b[^()]*\)"
)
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


class _Block(NamedTuple):
    type: str
    source: str


def read_marks(path: str, text: str, state: State) -> Marks:
    marks, conflict_id, own_heading = Marks(), None, None
    kind = catalog.KIND_PAGES[path][1][-1] if path in catalog.KIND_PAGES else "decision"
    topic = _topic_of(path, state)
    for block, source in _blocks(text):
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
        elif path == conflicts.PATH and (conflict_id or _BOX.search(written)):
            _read_ballot(written, conflict_id, marks)
        elif block == "text" and path != conflicts.PATH:
            marks.edits.append(_edit(written, kind, topic, state))
            own_heading = None
        else:
            marks.other.append(written)
    marks.other += filter(None, [own_heading])
    return marks


def _blocks(text: str) -> Iterator[_Block]:
    heading = False
    text = re.sub(r"\n[ \t]*(<!-- ?[0-9a-f]{4,12} ?-->)", r" \1", text)  # A comment wrapped onto a line of its own.
    for token in MarkdownIt("commonmark").disable("inline").parse(text):
        if token.type == "inline":
            yield _Block("heading" if heading else "text", token.content)
        elif token.type in ("fence", "code_block", "html_block"):
            yield _Block("code", token.content)
        heading = token.type == "heading_open"


def _written(source: str, state: State) -> str:
    """A block without its generated lines. An editor may have wrapped one line, and a merge may have joined two."""
    if debris.is_generated(" ".join(source.split()), state) or debris.is_generated(f"- {source}", state):
        return ""
    lines = [line for line in source.split("\n") if not debris.is_generated(line, state)]
    return "" if debris.is_generated(" ".join(lines), state) else "\n".join(lines)


def _read_ballot(written: str, conflict_id: str | None, marks: Marks) -> None:
    for mark, keep, named in _BOX.findall(written):
        conflict_id = named.lower() or conflict_id
        if mark.strip() and conflict_id:
            ballot = marks.ballots.get(conflict_id, Ballot())
            marks.ballots[conflict_id] = ballot._replace(keeps=ballot.keeps | {keep.lower()})
    if named := _REASON.search(written):
        conflict_id = named[1].lower()
    words = _unescaped(re.sub(rf"<!--\s*{_ID}\s*-->", "", _REASON.sub("", _BOX.sub("", written))))
    if words and conflict_id:
        ballot = marks.ballots.get(conflict_id, Ballot())
        marks.ballots[conflict_id] = ballot._replace(reason=f"{ballot.reason} {words}".strip())


def _edit(written: str, kind: str, topic: str | None, state: State) -> Edit:
    match = debris.CLAIM_LINE.fullmatch(written)
    claim = state.get(match[1]) if match else None
    body = _PROVENANCE.sub("", _unescaped(match[2])) if match else _unescaped(written)
    text, _, why = body.partition(" Why: ")
    if claim and squash(text).rstrip(".") == squash(claim.text).rstrip("."):
        text = claim.text
    return Edit(text, why or None, claim.kind if claim else kind, claim.topic if claim else topic, claim)


def _unescaped(source: str) -> str:
    """Text as the person meant it: what Markdown needed escaped, plain again."""
    parts = re.split(r"((?<![\\`])`[^`]+`)", " ".join(re.sub(r"<!--[0-9a-f]{4}-->", "", source).split()))
    return "".join(
        part if n % 2 else re.sub(r"\\([^\w\s]|_)", r"\1", part.replace("&lt;", "<")) for n, part in enumerate(parts)
    )


def _topic_of(path: str, state: State) -> str | None:
    match = topics.PATH.fullmatch(path)
    return (state.value("SELECT name FROM topics WHERE slug = ?", match[2]) or match[2]) if match else None
