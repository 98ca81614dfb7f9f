"""Holding each line of a document against the commit that last wrote it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from zeref.evidence.drift import documents, naming, roles
from zeref.evidence.drift.blame import Blame, Origin
from zeref.evidence.drift.commits import CommitTree, look_back, trees_of
from zeref.evidence.drift.departures import Departures
from zeref.evidence.drift.documents import Placed
from zeref.evidence.drift.kinds import KINDS, kind_of
from zeref.evidence.drift.kinds.managers import has_a_rival
from zeref.evidence.drift.kinds.paths import spelled
from zeref.evidence.drift.mention import LINK
from zeref.evidence.drift.search import Needle
from zeref.evidence.drift.trees import WorkingTree
from zeref.model.claims import Json
from zeref.model.names import Loss, Name

_MAY_COME_LATER = ("symbol", "flag", "route")
"""Not a path, since a made-up one such as `utils.ts` is too likely to turn up later by chance."""


@dataclass(frozen=True)
class Finding:
    file: str
    line: int
    text: str
    loss: Loss
    columns: tuple[int, ...] = ()
    """Each place where the name starts in the line, counted from 0."""
    claim: str | None = None
    """The id of the claim, for a finding that is about one."""

    def to_json(self) -> Json:
        return {
            "file": self.file,
            "line": self.line,
            "text": self.text.strip(),
            "reason": self.loss.reason,
            "suggestion": self.loss.suggestion,
            "sure": self.loss.is_sure,
            "kind": self.loss.name.kind,
            "commit": self.loss.commit,
            "claim": self.claim,
        }


@dataclass(frozen=True)
class Scan:
    findings: list[Finding]
    lines_past_history: int
    """How many lines are older than the history of a shallow clone."""


class Batch(NamedTuple):
    """The mentions of one document that one commit wrote."""

    file: str
    origin: Origin
    mentions: list[Placed]

    @property
    def scope(self) -> str:
        return roles.scope_of(self.file)


def scan(texts: dict[str, str], now: WorkingTree) -> Scan:
    """`texts` has the text of each document, by its path."""
    batches = by_commit(texts, now)
    lost = lost_since_written(batches, now)
    oldest = min((batch.origin.time for batch, _, _ in lost), default=0)
    losses = dict.fromkeys(loss for _, _, loss in lost)
    explained = {loss.name: loss for loss in Departures(now, oldest).explain(losses)}
    found = [(batch.file, placed, explained[loss.name]) for batch, placed, loss in lost]

    past_history = [batch for batch in batches if batch.origin.is_cut_off]
    for batch in past_history:
        for placed, loss in naming.disagreements(batch.mentions, now, batch.scope):
            # A project may be developed on one version and support another, and the line may mean either.
            may_be_true = naming.resolve([placed], now, batch.scope)
            if not may_be_true and not placed.is_a_sample_link:
                found.append((batch.file, placed, loss))
    lines = {(batch.file, placed.line) for batch in past_history for placed in batch.mentions}
    return Scan(_findings(found, texts), len(lines))


def by_commit(texts: dict[str, str], now: WorkingTree) -> list[Batch]:
    batches = []
    for file, of_lines in Blame(now.root, now.objects).origins(texts).items():
        by_origin: dict[Origin, list[Placed]] = defaultdict(list)
        for placed in documents.read(texts[file]):
            by_origin[of_lines[placed.line - 1]].append(placed)
        batches += [Batch(file, origin, mentions) for origin, mentions in by_origin.items()]
    return batches


def lost_since_written(batches: list[Batch], now: WorkingTree) -> list[tuple[Batch, Placed, Loss]]:
    committed = [batch for batch in batches if batch.origin.commit]
    doubted = _without_what_is_still_in_the_code(committed, now)
    named = _named_when_written(doubted + _at_the_last_edit(doubted), now)
    lost = naming.losses((name for _, _, name in named), now)
    found = [(batch, placed, lost[name]) for batch, placed, name in named if name in lost]
    return found + _links_to_what_went_earlier(committed, {(batch.file, placed) for batch, placed, _ in named}, now)


def _links_to_what_went_earlier(
    batches: list[Batch], resolved: set[tuple[str, Placed]], now: WorkingTree
) -> list[tuple[Batch, Placed, Loss]]:
    """An edit to a line does not mend its link, so a link is also held against the commits before the line's own."""
    broken = []
    for batch in batches:
        links = [one for one in batch.mentions if one.mention.value == LINK and (batch.file, one) not in resolved]
        if not batch.origin.is_cut_off:
            broken += [(batch, placed, loss.name) for placed, loss in naming.disagreements(links, now, batch.scope)]
    deleted = Departures(now).ever_deleted(name.where for _, _, name in broken)
    names = [(batch, placed, name._replace(exact=True)) for batch, placed, name in broken if name.where in deleted]
    lost = naming.losses((name for _, _, name in names), now)
    return [(batch, placed, lost[name]) for batch, placed, name in names if name in lost]


def _without_what_is_still_in_the_code(batches: list[Batch], now: WorkingTree) -> list[Batch]:
    """Searching old commits is the slow part, so it is kept for the words that the code does not have now."""
    needles: dict[tuple[str, Placed], Needle] = {}
    for batch in batches:
        for placed in batch.mentions:
            mention = placed.mention
            if mention.kind in ("symbol", "flag", "route", "setting") and (needle := _to_keep(placed, batch.scope)):
                needles[batch.file, placed] = needle
    now.look_for([*needles.values(), *(needle._replace(scope="") for needle in needles.values())])

    kept = []
    for batch in batches:
        mentions = []
        for placed in batch.mentions:
            needle = needles.get((batch.file, placed))
            if not (now.find(needle) if needle else _plainly_holds(placed, batch.scope, now)):
                mentions.append(placed)
        kept.append(batch._replace(mentions=mentions))
    return kept


def _at_the_last_edit(batches: list[Batch]) -> list[Batch]:
    """A line may be committed ahead of the code that it names, so it is also held against its document's last edit."""
    last_edits = {batch.file: batch.origin for batch in sorted(batches, key=lambda batch: batch.origin.time)}
    found = []
    for batch in batches:
        if batch.origin != last_edits[batch.file]:
            mentions = [placed for placed in batch.mentions if placed.mention.kind in _MAY_COME_LATER]
            found.append(Batch(batch.file, last_edits[batch.file], mentions))
    return found


def _plainly_holds(placed: Placed, scope: str, now: WorkingTree) -> bool:
    """A path from the document's own folder is still right if the two have moved together."""
    mention = placed.mention
    if mention.kind == "manager":
        return not has_a_rival(mention.said, now)
    if mention.kind != "path":
        return False
    path = posixpath.join(mention.folder, spelled(mention.said))
    # A diagram of the document's folder begins with that folder's name.
    readings = {path, path.removeprefix(f"{posixpath.basename(scope)}/")} if scope else {path}
    return any(now.has(posixpath.normpath(posixpath.join(scope, reading))) for reading in readings)


def _to_keep(placed: Placed, scope: str) -> Needle | None:
    mention = placed.mention
    return kind_of(mention.kind).needle_to_keep(Name(mention.kind, mention.said, "", mention.value, scope))


def _named_when_written(batches: list[Batch], now: WorkingTree) -> list[tuple[Batch, Placed, Name]]:
    by_time = sorted({batch.origin for batch in batches}, key=lambda origin: (-origin.time, origin.commit))
    trees = trees_of(list(dict.fromkeys(origin.commit for origin in by_time)), now.root, now.objects)
    wanted: dict[CommitTree, set[Needle]] = defaultdict(set)
    for batch in batches:
        tree = trees[batch.origin.commit]
        for placed in batch.mentions:
            needles = naming.needles_to_resolve([placed], batch.scope)
            # A word that is still somewhere in the project can only have been lost from the document's own folder.
            if needles and batch.scope and (anywhere := _to_keep(placed, "")) and now.find(anywhere):
                tree.keep_answers([needle for needle in needles if not needle.scope], {})
                needles = {needle for needle in needles if needle.scope}
            wanted[tree] |= needles
    # A file that is the same now cannot have lost anything.
    look_back(wanted, now.blobs)
    found: dict[tuple[str, Placed], tuple[Batch, Placed, Name]] = {}
    for batch in batches:
        unresolved = [placed for placed in batch.mentions if (batch.file, placed) not in found]
        for placed, name in naming.resolve(unresolved, trees[batch.origin.commit], batch.scope):
            found[batch.file, placed] = (batch, placed, name)
    return list(found.values())


def _findings(found: Iterable[tuple[str, Placed, Loss]], texts: dict[str, str]) -> list[Finding]:
    """One finding for each thing on a line, though the line may name it twice or as two kinds."""
    lines = {file: text.split("\n") for file, text in texts.items()}
    order = list(KINDS)
    findings: dict[tuple[str, int, str], Finding] = {}
    for file, placed, loss in sorted(found, key=lambda one: order.index(one[2].name.kind)):
        key = (file, placed.line, loss.name.said.lower())
        finding = findings.get(key) or Finding(file, placed.line, lines[file][placed.line - 1], loss)
        findings[key] = replace(finding, columns=tuple(sorted({*finding.columns, placed.mention.start})))
    return sorted(findings.values(), key=lambda finding: (finding.file, finding.line, finding.columns))
