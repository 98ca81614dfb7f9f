"""The parts of one decision record. Styles put the status, the decision and the reason in different places."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import unquote

from zeref.importer.readers.items import Link, pattern, says
from zeref.importer.readers.outline import Block, Document, one_line, shortened
from zeref.importer.readers.standing import known_statuses, lists_choices, standing_of
from zeref.model.markup import prose
from zeref.model.origins import RECORD

_DETAIL_CHARACTERS = 800
_OUTRIGHT_CHARACTERS = 160  # A longer "Supersedes …" goes on to say in what respect.
_TITLE_BYTES = 160
# A heading or a label has a role: it names either a detail of the record, or a part of what the record says.
_DETAILS = ("status", "date", "updated", "links", "details")
_CONTENT = ("decision", "summary", "reason", "context", "other")
_LABEL = re.compile(r"[\W_]{0,8}([^\W\d_][\w -]{0,30}?)[*_ ]*+(?:[:：]|(?<= )[-=–—] )[*_]*\s*(.*)")
_BOLD_LABEL = re.compile(r"\s*\*\*([\w ]+)(?::\*\*|\*\*:)")
_REFERENCE = re.compile(
    r"(?i)(?<![\w%./-])([\w%./-]{1,200}\.(?:md|markdown|adoc|rst))\b|\b(?:adr|dr)[-_ #]{0,3}(\d{1,6})\b"
)
_NEXT_LABEL = re.compile(r"(?i) [|·•] (?=\W{0,4}\w{1,20}\W{0,4}:)|[,;] (?=\W{0,4}(?:status|date)\W{0,4}:)")
_BARE_NUMBER = re.compile(r"(?i)\b(by|supersedes|replaces)([\s:*#\[]{1,6})(?=\d{1,5}\b(?![-/.]\w))")


class Record:
    def __init__(self, document: Document, *, logged: bool = False) -> None:
        """A record is `logged` if it is one of several in a file."""
        self.document = document
        self.logged = logged
        self.parts: dict[str, list[Block]] = defaultdict(list)
        """The blocks of each role, without the label that any of them began with."""
        self.details: dict[str, list[str]] = defaultdict(list)
        self.body: list[Block] = []
        """All but the title and the details."""
        headings = [block for block in document.blocks if block.kind == "heading"]
        self._heading = headings[0] if headings and _is_title(*headings) else None
        self.name = document.field("title") or (self._heading.text if self._heading else "")
        self._read_header()
        self._read_blocks()
        self.statuses = known_statuses(self.details["status"])

    def is_one(self) -> bool:
        """A numbered file among records is one. Any other needs two signs."""
        document, path = self.document, self.document.path
        if "kind" in document.header or not (self.body or self.statuses):
            return False
        if says("record heading", self.name) or says("record heading", path.stem):
            return True
        is_filed = says("records folder", str(path)) or document.field("type").lower() == "adr"
        if is_filed and path.stem[:1].isdigit():
            return True
        decided = self.parts["decision"]
        decides_one_thing = any(not block.path or not block.path[-1].endswith("s") for block in decided)
        signs = (is_filed or self.logged, self.statuses, self.parts["context"] and decides_one_thing, decided)
        return sum(map(bool, signs)) > 1

    def is_template(self) -> bool:
        if self.statuses and lists_choices(self.statuses[0]):
            return True
        return bool(says("placeholder", pattern("numbering").sub("", self.name)))

    def standing(self) -> str:
        if says("ended label", f"{self.document.path} {self.name}"):
            return "ended"
        for block in self.document.blocks:
            if block.kind == "paragraph" and _is_ended_notice(block.text) and not says("in part", block.text):
                return "ended"
        return standing_of(self.statuses)

    def title(self) -> str:
        stem = self.document.path.stem
        from_file = re.sub(r"^(?i:adr)?[\d\W_]+", "", stem).replace("-", " ").replace("_", " ").capitalize()
        title = pattern("numbering").sub("", one_line(self.name)) or from_file or stem
        return shortened(title, _TITLE_BYTES).rstrip(".")

    def links(self) -> Iterator[Link]:
        """Mentions of other records. Only the status and the details can say that one replaces another."""
        for detail in (*self.details["status"], *self.details["links"]):
            yield from _links_in_detail(detail[:_DETAIL_CHARACTERS])
        for block in self.body:
            if block.kind != "code" and (".md" in block.source or "DR" in block.source):
                yield from (_link("related", found) for found in _REFERENCE.finditer(block.source))

    def below_title(self, block: Block) -> tuple[str, ...]:
        """The headings between the title and a block."""
        title = self._heading.path if self._heading else ()
        return block.path[len(title) :] if block.path[: len(title)] == title else block.path

    def _read_header(self) -> None:
        header = self.document.header
        fields = dict(header)
        for nested in header.values():
            if isinstance(nested, dict):
                fields |= {key: value for key, value in nested.items() if key not in header}
        for key, values in fields.items():
            for value in values if isinstance(values, list) else [values]:
                self._take_detail(key.replace("_", " ").replace("-", " "), str(value))

    def _read_blocks(self) -> None:
        """Give each block to the part that its headings name, or that a label such as `Decision:` has begun."""
        labelled = ""
        for block in _cut_at_labels([block for block in self.document.blocks if block is not self._heading]):
            headings = self.below_title(block)
            roles = [role for role in map(role_of, headings) if role]
            role = "other" if "other" in roles else "".join(roles[-1:])
            label, rest = _opening_label(block)
            if block.kind == "heading":
                labelled = ""
                found = _LABEL.fullmatch(block.text)
                if found and len(roles) < 2 and self._take_detail(found[1], found[2]):
                    continue
            elif role in ("", *_DETAILS) and (block.kind != "code" or not self.body):
                if label in _CONTENT or (label == "status" and not rest):
                    labelled, block = label, _without_label(block, rest)
                elif labelled not in _CONTENT and self._take_details(block, labelled or role, "".join(headings[-1:])):
                    continue
            elif block.kind == "paragraph" and role == "decision" and self.parts[role] and label == "reason":
                labelled, block = label, _without_label(block, rest)
            self._add(block, labelled or role)

    def _add(self, block: Block, role: str) -> None:
        if not block.text:
            return
        if role in ("context", "decision", "summary") and says("opens with predecessor", block.source):
            unlabelled = re.sub(r"\[[^\[\]]{0,300}\]\(", "[record](", block.source[:_DETAIL_CHARACTERS])
            self._take_detail("links", re.split(r"\.\s", unlabelled)[0])
        if block.kind != "heading":
            self.parts[role].append(block)
        if role not in _DETAILS:
            self.body.append(block)

    def _take_details(self, block: Block, role: str, heading: str) -> bool:
        """Take the labels in a block. True if it is a list of details, and so no part of what the record says."""
        pairs = _pairs(block, role)
        if role in _DETAILS and block.kind != "table":
            self._take_detail(heading if role_of(heading) == role else role, block.source)
        elif not role and any(self.parts[name] for name in _CONTENT):
            if self.details["status"] or "\n" in block.source:  # Further down, `Status:` may be of anything.
                pairs = []
        elif not role and any(says(name, block.source) for name in ("ended later", "ended notice", "status banner")):
            pairs.append(("status", re.sub(r"</?t[drh]>", " ", block.source)))
        taken = [self._take_detail(name, value) for name, value in pairs]
        return any(taken) and len(block.text) < _DETAIL_CHARACTERS

    def _take_detail(self, name: str, value: str) -> bool:
        """True if the name is that of a detail."""
        role = role_of(name)
        if role == "details" and name.lower() == "title":
            self.name = self.name or prose(value).strip('"')
        elif role == "links":
            mention = _with_record_numbers(f"{name} {value}")
            self.details["links"].append(mention)
            if says("successor", name) and _REFERENCE.search(mention):
                self.details["status"].append(mention)
        elif role in _DETAILS:
            self.details[role] += _with_record_numbers(value).split("\n")
        return role in _DETAILS


@lru_cache(4096)
def role_of(heading: str) -> str:
    name = re.sub(r"^[\W\d_]+|[\W_]+$", "", heading[:200])
    return next((role for role in (*_DETAILS, *_CONTENT) if says(f"{role} heading", name)), "")


def _is_title(first: Block, *others: Block) -> bool:
    """The first heading is the title unless it names a part. "Why we use X" is one if the others are below it."""
    role = role_of(first.text)
    if not role or says("record heading", first.text):
        return True
    return role in _CONTENT and bool(others) and all(other.path[:1] == first.path for other in others)


def _is_ended_notice(text: str) -> bool:
    return "this " in text.lower() and bool(says("ended notice", text))


def _cut_at_labels(blocks: Sequence[Block]) -> Iterator[Block]:
    """A block is cut at each line such as `**Decision:** …`, since people leave no blank line before one."""
    for block in blocks:
        lines = block.source.split("\n")
        cuts = []
        if block.kind != "table" and not block.source.lstrip().startswith(("```", "~~~")):
            labels = enumerate(map(_BOLD_LABEL.match, lines))
            cuts = [at for at, label in labels if at and label and role_of(label[1]) in _CONTENT]
        if not cuts:
            yield block
            continue
        for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True):
            source = "\n".join(lines[start:end]).strip().removeprefix("- ").removeprefix("* ")
            yield Block("paragraph", block.first + start, block.first + end - 1, source, prose(source), block.path)


def _opening_label(block: Block) -> tuple[str, str]:
    """The role of the label that a block begins with, and the text after it."""
    if found := _LABEL.match(block.text):
        return role_of(found[1]), block.text[found.start(2) :]
    if found := re.match(r"\*\*([\w ]+)(\.\*\*|\*\*$)", block.source):
        return role_of(found[1]), block.text[len(found[1]) + 1 :].strip()
    return "", ""


def _without_label(block: Block, rest: str) -> Block:
    if len(block.inner) > 1:
        own, *nested = block.inner
        words = _opening_label(own)[1]
        return block._replace(kind="paragraph", text=rest, inner=(own._replace(source=words, text=words), *nested))
    # The source keeps its links, so that the records that it names are still found.
    found = _LABEL.match(block.source)
    source = block.source[found.start(2) :] if found else rest
    return block._replace(kind="paragraph", source=source, text=rest, inner=())


def _pairs(block: Block, role: str) -> list[tuple[str, str]]:
    """The names and values in lines such as `Status: Accepted`, or in a table that has the names down or across."""
    lines = re.sub(r"</?(?:b|strong|p|br ?/?)>|\n(?=: )", "", block.source).split("\n")
    if block.kind != "table":
        cells = [cell for line in lines for cell in _NEXT_LABEL.split(line)]
        return [(found[1], found[2]) for found in map(_LABEL.fullmatch, cells) if found]
    rows = [[cell.strip(" *_:") for cell in line.strip().strip("|").split("|")] for line in lines]
    has_names_across = sum(role_of(cell) in _DETAILS for cell in rows[0]) > 1
    if len(rows) > 2 and has_names_across and role != "details":
        return [pair for row in rows[2:] for pair in zip(rows[0], row, strict=False)]
    return [(row[0], row[1]) for row in rows if len(row) > 1]


def _with_record_numbers(text: str) -> str:
    """In "superseded by 7", the number is that of a record."""
    return _BARE_NUMBER.sub(r"\1\2ADR-", text)


def _links_in_detail(detail: str) -> Iterator[Link]:
    for found in _REFERENCE.finditer(detail):
        clause = re.split(r"[;\n]|\. (?=[A-Z][a-z]+ by)", detail[: found.start()])[-1]
        if says("predecessor", clause):
            words = prose(detail)
            is_outright = not says("in part", words) and len(words) < _OUTRIGHT_CHARACTERS
            yield _link("predecessor" if is_outright else "related", found)
        else:
            yield _link("successor" if says("successor", clause) else "related", found)


def _link(relation: str, found: re.Match[str]) -> Link:
    return Link(relation, unquote(found[1])) if found[1] else Link(relation, anchor=f"{RECORD}{int(found[2])}")
