"""What happens to the lines that maintainers later wrote, against a memory of the file as it stood before?

Each of an edit's `lines` is `[label, first, last, old]`: the lines in the file after the edit, and the line before it
that they reverse, reword, refine or repeat. Each is tried alone, as a constraint, as an agent would write it.
"""

import re
from pathlib import PurePosixPath

from benchmarks.real.clones import citing
from benchmarks.real.observations import Observation
from zeref.importer.readers.outline import outline

_LIST_MARKER = re.compile(r"^([-*+]|\d+\.) +")


def measure(checkout, labels):
    for edit in labels.get("edits", ()):
        yield from _edit(checkout, **edit)


def _edit(checkout, file, before, after, lines):
    memory = checkout.new_memory(before)
    memory.import_notes(checkout.root / file)
    claims = memory.list()
    document = checkout.bytes_of(file, after).decode()
    for label, first, last, old in lines:
        text, topic = _statement(document, first, last), _heading(document, first)
        result = memory.remember(text, kind="constraint", topic=topic, compare=True, dry_run=True)
        place = f"{after[:8]}:{file}:{first}"
        if label == "reversal":
            yield from _reversal(result, citing(claims, file, old), place)
            continue
        halted = result.outcome == "conflict"
        yield Observation("compatible lines halted", halted, fault=place if halted else "")
        if label == "addition":
            yield Observation("new lines sent back to compare", result.outcome == "compare")
        if label == "repeat":
            known = result.outcome == "duplicate"
            yield Observation("unchanged lines taken as duplicates", known, fault="" if known else place)


def _reversal(result, old_ids, place):
    halted = result.outcome == "conflict" and any(claim.id in old_ids for claim in result.conflict.stored)
    sent_back = result.outcome == "compare" and any(claim.id in old_ids for claim in result.related)
    seen = halted or sent_back
    yield Observation("reversals halted", halted)
    yield Observation("reversals halted, or sent back with the old line", seen, fault="" if seen else place)


def _statement(document, first, last):
    wrapped = document.split("\n")[first - 1 : last]
    return _LIST_MARKER.sub("", " ".join(line.strip() for line in wrapped))


def _heading(document, line):
    blocks = outline(PurePosixPath("AGENTS.md"), document).blocks
    headings = [block.text for block in blocks if block.kind == "heading" and block.first < line]
    return headings[-1] if headings else None
