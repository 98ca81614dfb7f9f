"""Decision records. Styles differ in where they put the status, the decision and the reason, so each is looked for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from urllib.parse import unquote

from zeref.importer.readers.items import RECORD, Item, Link, Unfit, dated, pattern, says
from zeref.importer.readers.notes import packed
from zeref.importer.readers.outline import Block, Document, one_line, prose, shortened
from zeref.model.requests import Proposal

TEXT_BYTES, WHY_BYTES = 480, 360
_DETAIL_CHARACTERS = 800
_OUTRIGHT_CHARACTERS = 160  # A longer "Supersedes …" goes on to say in what respect.
_STANDINGS = ("stands", "ended", "proposed")
_LABELS = ("status", "date", "updated", "links", "details")
_CONTENT = ("decision", "summary", "reason", "context", "other")
_LABEL = re.compile(r"[\W_]{0,8}([^\W\d_][\w -]{0,30}?)[*_ ]*(?:[:：]| [-=–—] )[*_]*\s*(.*)")
_REFERENCE = re.compile(r"(?i)([\w%./-]{1,200}\.(?:md|markdown|adoc|rst))\b|\b(?:adr|dr)[-_ #]{0,3}(\d{1,6})\b")
_NEXT_LABEL = r"(?i) [|·•] (?=\W{0,4}\w{1,20}\W{0,4}:)|[,;] (?=\W{0,4}(?:status|date)\W{0,4}:)"
_BARE_NUMBER = re.compile(r"(?i)\b(by|supersedes|replaces)([\s:*#\[]{1,6})(?=\d{1,5}\b(?![-/.]\w))")


def read(document: Document) -> list[Item]:
    """Nothing, if the document is no decision record."""
    stem, filed = document.path.stem, says("records folder", str(document.path))
    starts = [at for at, one in enumerate(document.blocks) if one.kind == "heading" and says("log heading", one.text)]
    if starts[1:]:  # A log, with several records in one file.
        parts = [document.blocks[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
        logged = [_Record(document._replace(header={}, header_lines=0, blocks=part), logged=True) for part in parts]
        preface = _Record(document._replace(blocks=document.blocks[: starts[0]]))
        single = preface.statuses and number_in(stem)  # Then these are the parts of one record, and share its status.
        if sum(bool(record.parts["decision"]) for record in logged) > 1 and not single:
            entries = (one.items() if one.is_one() else packed(one.blocks) for one in logged if not one.is_template())
            return [*packed(preface.blocks), *chain.from_iterable(entries)]
    record = _Record(document)
    if not record.is_one() and not filed:
        return []
    if says("template", stem) or record.is_template():
        raise Unfit("It is a template.")
    if filed and says("index", stem) and not (record.statuses and record.parts["decision"]):
        raise Unfit("It is an index.")
    return list(record.items()) if record.is_one() else []


def number_in(name: str) -> str:
    found = says("record number", name)
    return str(int(found[1] or found[2] or found[3])) if found else ""


class _Record:
    def __init__(self, document: Document, *, logged: bool = False) -> None:
        self.document, self.blocks, self.logged = document, document.blocks, logged
        self.parts: dict[str, list[Block]] = defaultdict(list)
        self.labels: dict[str, list[str]] = defaultdict(list)
        self.body: list[Block] = []
        headings = [block for block in self.blocks if block.kind == "heading"]
        self.heading = headings[0] if headings and _is_title(*headings) else None
        self.named = document.field("title") or (self.heading.text if self.heading else "")
        nested = [pair for value in document.header.values() if isinstance(value, dict) for pair in value.items()]
        for key, value in (*document.header.items(), *(pair for pair in nested if pair[0] not in document.header)):
            for one in value if isinstance(value, list) else [value]:
                self._label(key.replace("_", " ").replace("-", " "), str(one))
        self._sort([part for block in self.blocks if block is not self.heading for part in _by_label(block)])
        self.statuses = [line for line in map(_unstruck, self.labels["status"]) if _standing(line)]

    def is_one(self) -> bool:
        path, parts = self.document.path, self.parts
        named = says("record heading", self.named) or says("record heading", path.stem)
        filed = named or says("records folder", str(path)) or self.document.field("type").lower() == "adr"
        numbered = named or (filed and path.stem[:1].isdigit())
        single = any(not block.path or not block.path[-1].endswith("s") for block in parts["decision"])
        signs = sum(map(bool, (filed or self.logged, self.statuses, parts["context"] and single, parts["decision"])))
        return bool(self.body or self.statuses) and bool(numbered or signs > 1) and "kind" not in self.document.header

    def is_template(self) -> bool:
        choices = any(len(set(filter(None, map(_standing, re.split("[|/]", line))))) > 2 for line in self.statuses[:1])
        return choices or bool(says("placeholder", pattern("numbering").sub("", self.named)))

    def items(self) -> Iterator[Item]:
        standing, title, blocks = self._standing(), self._title(), self.blocks
        text, why, quoted = self._gist(title)
        dates = self.labels["date"] or self.labels["updated"]
        lines = (self.named if self.logged else self.document.path.stem, *self.statuses)
        others = (found[0] for line in lines if (found := says("date", line)))
        at, warning = dated(dates[0] if dates else next(others, ""))
        mark, kind = ("Proposed: ", "question") if standing == "proposed" else ("", "decision")
        anchor = RECORD + number_in(self.named if self.logged else self.document.path.stem)
        span = (blocks[0].first if self.logged else 1, blocks[-1].last if blocks else self.document.header_lines)
        links, ended = tuple(dict.fromkeys(self._links())), standing == "ended"
        yield Item(anchor, Proposal(mark + text, kind, why, at=at), span, ended, links=links, warning=warning)
        if not ended:
            rest = [block._replace(path=self._below(block)) for block in self.body if block not in quoted]
            for item in packed(rest, mark + title):
                yield item._replace(anchor=f"{anchor}-{item.anchor}", proposal=item.proposal._replace(at=at))

    def _sort(self, blocks: Sequence[Block]) -> None:
        """Give each block to the part that its headings name, or that a label such as `Decision:` has begun."""
        labelled = ""
        for block in blocks:
            path, (name, text) = self._below(block), _opening(block)
            roles = [role for role in map(_role, path) if role]
            role = "other" if "other" in roles else roles[-1] if roles else ""
            if block.kind == "heading":
                labelled = ""
                if (found := _LABEL.fullmatch(block.text)) and not roles[1:] and self._label(found[1], found[2]):
                    continue
            elif (block.kind != "code" or not self.body) and role in ("", *_LABELS):
                if name in (_CONTENT if text else (*_CONTENT, "status")):
                    labelled, block = name, block._replace(text=text)
                elif labelled not in _CONTENT and self._details(block, labelled or role, path[-1] if path else ""):
                    continue
            elif block.kind == "paragraph" and role == "decision" and self.parts[role] and name == "reason":
                labelled, block = name, block._replace(text=text)
            if block.kind != "heading" and block.text:
                self.parts[labelled or role].append(block)
            if block.text and (labelled or role) not in _LABELS:
                self.body.append(block)

    def _details(self, block: Block, role: str, heading: str) -> bool:
        """Take the labels in a block. True if it is a list of details, and so no part of what the record says."""
        pairs = _pairs(block, role)
        if role in _LABELS and block.kind != "table":
            self._label(heading if _role(heading) == role else role, block.source)
        elif not role and any(self.parts[name] for name in _CONTENT):  # Further down, `Status:` may be of anything.
            pairs = [] if self.labels["status"] or "\n" in block.source else pairs
        elif not role and any(says(name, block.source) for name in ("ended later", "ended notice", "status banner")):
            pairs.append(("status", re.sub(r"</?t[drh]>", " ", block.source)))
        taken = [self._label(name, value) for name, value in pairs]
        return any(taken) and len(block.text) < _DETAIL_CHARACTERS

    def _label(self, name: str, value: str) -> bool:
        role = _role(name)
        mention = _BARE_NUMBER.sub(r"\1\2ADR-", f"{name} {value}")
        if role == "details" and name.lower() == "title":
            self.named = self.named or prose(value).strip('"')
        elif role == "links":
            self.labels["links"].append(mention)
            if says("successor", name) and _REFERENCE.search(mention):
                self.labels["status"].append(mention)
        elif role in _LABELS:
            self.labels[role] += _BARE_NUMBER.sub(r"\1\2ADR-", value).split("\n")
        return role in _LABELS

    def _standing(self) -> str:
        """The first status counts, unless a later line or clause moves the record on. One with no status stands."""
        notices = (one.text for one in self.blocks if one.kind == "paragraph" and says("ended notice", one.text))
        marked = says("ended label", f"{self.document.path} {self.named}")
        if marked or not all(says("in part", notice) for notice in notices):
            return "ended"
        standing = _standing(self.statuses[0]) if self.statuses else "stands"
        for line in self.statuses:
            for step in re.split("→|->|=>", line):
                if standing == "proposed" and pattern("stands").match(re.sub(r"^[\W\d_]+", "", step)):
                    standing = "stands"
                clauses = [
                    clause for clause in re.split(r"[.,;(—–]| - | and ", prose(step)) if says("ended later", clause)
                ]
                if clauses and not says("in part", prose(step)) and not says("undone", step):
                    standing = "ended"
        return standing

    def _title(self) -> str:
        from_name = re.sub(r"^(?i:adr)?[\d\W_]+", "", self.document.path.stem).replace("-", " ").replace("_", " ")
        title = pattern("numbering").sub("", one_line(self.named)) or from_name.capitalize() or self.document.path.stem
        return shortened(title, 160).rstrip(".")

    def _gist(self, title: str) -> tuple[str, str | None, list[Block]]:
        """What was decided, why, and the blocks that those two hold in full."""
        opening = [one for one in self._prose("") if not re.fullmatch(r".{1,30}: .{1,120}", one.text)]
        decided = self._prose("decision") or self._prose("summary") or opening or self._prose("context")
        reasons = self._prose("reason") or self._prose("context")
        said, why = _joined(decided), "" if reasons == decided else _joined(reasons)
        what, because, since = said.partition(", because")
        if because and what.lower().startswith("chosen option") and len(what) < TEXT_BYTES:
            said = f"{self._spelt_out(what)}."
            if "see below" not in since[:40]:
                why, reasons = since.lstrip(": "), decided
        short, reason = shortened(said, TEXT_BYTES), shortened(why, WHY_BYTES)
        quoted = [block for block in (*decided, *reasons) if _joined([block]) in f"{short} {reason}"]
        whole = short == said and reason == why and reasons == decided
        return f"{title}{'' if title.endswith('?') else '.'} {short}".strip(), reason or None, quoted + decided * whole

    def _spelt_out(self, chosen: str) -> str:
        """`Chosen option: "Option 2"` says nothing without that option's line."""
        named = re.search(r"(?i)option \w\b(?=\W*$)", chosen)
        lines = (one_line(block.text) for block in self._prose("other") if named and block.text.startswith(named[0]))
        return chosen.replace(named[0], shortened(next(lines, named[0]), 160)) if named else chosen

    def _prose(self, role: str) -> list[Block]:
        return [block for block in self.parts[role] if block.kind in ("paragraph", "item")]

    def _links(self) -> Iterator[Link]:
        """Mentions of other records. Only the status and the details can say that one replaces another."""
        for text in (text[:_DETAIL_CHARACTERS] for text in (*self.labels["status"], *self.labels["links"])):
            outright = not says("in part", prose(text)) and len(prose(text)) < _OUTRIGHT_CHARACTERS
            for found in _REFERENCE.finditer(text):
                clause = re.split(r"[;\n]|\. (?=[A-Z][a-z]+ by)", text[: found.start()])[-1]
                relation = next((name for name in ("predecessor", "successor") if says(name, clause)), "related")
                yield _link("related" if relation == "predecessor" and not outright else relation, found)
        for block in self.body:
            if block.kind != "code" and (".md" in block.source or "DR" in block.source):
                yield from (_link("related", found) for found in _REFERENCE.finditer(block.source))

    def _below(self, block: Block) -> tuple[str, ...]:
        """The headings between the title and a block."""
        above = self.heading.path if self.heading else ()
        return block.path[len(above) :] if block.path[: len(above)] == above else block.path


def _is_title(first: Block, *others: Block) -> bool:
    """The first heading is the title unless it names a part. "Why we use X" is one if the others are below it."""
    above_all = others and _role(first.text) in _CONTENT and all(one.path[:1] == first.path for one in others)
    return bool(above_all or not _role(first.text) or says("record heading", first.text))


def _by_label(block: Block) -> Iterator[Block]:
    """A block is cut at each line such as `**Decision:** …`, since people leave no blank line before one."""
    lines = block.source.split("\n")
    labels = (re.match(r"\s*\*\*([\w ]+)(?::\*\*|\*\*:)", line) for line in lines[1:])
    cuts = [at for at, found in enumerate(labels, 1) if found and _role(found[1]) in _CONTENT]
    if not cuts or block.kind == "table" or block.source.lstrip().startswith(("```", "~~~")):
        yield block
        return
    for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True):
        source = "\n".join(lines[start:end]).strip()
        text = prose(source.removeprefix("- ").removeprefix("* "))
        yield Block("paragraph", block.first + start, block.first + end - 1, source, text, block.path)


def _opening(block: Block) -> tuple[str, str]:
    """The role of the label that a block begins with, and the text after it."""
    if found := _LABEL.match(block.text):
        return _role(found[1]), block.text[found.start(2) :]
    found = re.match(r"\*\*([\w ]+)(\.\*\*|\*\*$)", block.source)
    return (_role(found[1]), block.text[len(found[1]) + 1 :].strip()) if found else ("", "")


def _link(relation: str, found: re.Match[str]) -> Link:
    return Link(relation, unquote(found[1])) if found[1] else Link(relation, anchor=f"{RECORD}{int(found[2])}")


def _pairs(block: Block, role: str) -> list[tuple[str, str]]:
    """The names and values in lines such as `Status: Accepted`, or in a table that has the names down or across."""
    lines = re.sub(r"</?(?:b|strong|p|br ?/?)>|\n(?=: )", "", block.source).split("\n")
    if block.kind != "table":
        cells = (cell for line in lines for cell in re.split(_NEXT_LABEL, line))
        return [(found[1], found[2]) for cell in cells if (found := _LABEL.fullmatch(cell))]
    rows = [[cell.strip(" *_:") for cell in line.strip().strip("|").split("|")] for line in lines]
    if len(rows) > 2 and sum(_role(cell) in _LABELS for cell in rows[0]) > 1 and role != "details":
        return [pair for row in rows[2:] for pair in zip(rows[0], row, strict=False)]
    return [(row[0], row[1]) for row in rows if row[1:]]


@lru_cache(4096)
def _role(heading: str) -> str:
    name = re.sub(r"^[\W\d_]+|[\W_]+$", "", heading)
    return next((role for role in (*_LABELS, *_CONTENT) if says(f"{role} heading", name)), "")


def _standing(status: str) -> str:
    """By the first word of a status that is known."""
    found = [(match.start(), name) for name in _STANDINGS if (match := says(name, status.replace("_", " ")))]
    return min(found)[1] if found else ""


def _unstruck(line: str) -> str:
    """What counts of a status: not what is struck out or unticked, and of several choices the one in bold."""
    if (
        len(chosen := re.findall(r"\*\*[^*]+\*\*", line)) == 1
        and len(re.split(" [|/] ", line)) > 2
        and _standing(chosen[0])
    ):
        return str(chosen[0])
    return re.sub(r"~~.*?~~|<(del|s)>.*?</\1>|<!--.*?-->|\[ \][^\[]*", "", line[:_DETAIL_CHARACTERS])


def _joined(blocks: Sequence[Block]) -> str:
    text = ""
    for block in blocks:
        open_ended = text[-1:] not in ".:;,?!。：" and not text.endswith("because")
        separator = (
            " " if not open_ended else "; " if block.kind == "item" else ". " if block.text[0].isupper() else " "
        )
        text += separator + re.sub(r" \(https?://\S+\)", "", one_line(block.text))
        if len(text) > TEXT_BYTES + WHY_BYTES:
            break
    return text.strip()
