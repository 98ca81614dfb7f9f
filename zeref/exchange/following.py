"""Making the memory say what its sources say now, and no more than that.

An imported claim's `source` is `FILE#ANCHOR.DIGEST`. The digest tells whether a part of a file is unchanged, wherever
its lines have moved, and the anchor tells which claim a changed part replaces.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from zeref.core.writing import Writer, recorded
from zeref.exchange.readers.items import EXPORTED, RECORD, Item, Link
from zeref.exchange.sources import OUTSIDE, File
from zeref.guards import evidence as evidence_guard
from zeref.guards.privacy import MASK
from zeref.model.claims import LIVE, Claim, Evidence, Json, pin_of, target_of
from zeref.model.errors import InputError
from zeref.model.events import event
from zeref.model.keys import derived
from zeref.model.results import WriteResult
from zeref.model.times import now
from zeref.project import raw
from zeref.project.evidence import STALE

IMPORTER = "Zeref"
"""The author of an imported claim that names none, and of whatever an import ends or amends."""
MAX_LINKS = 6
_EXPORTS = "export:"  # Every export is one source, since its claims have ids of their own.


class Source(NamedTuple):
    file: File
    items: list[Item]
    outside_text: str


class _Held(NamedTuple):
    """A claim from an earlier import."""

    id: str
    key: str
    anchor: str
    digest: str
    live: bool


@dataclass(eq=False)
class _Part:
    """An item on its way in."""

    source: Source
    key: str
    item: Item
    claim: str | None = None
    """The id of the claim that stands for it."""
    replaces: str | None = None
    links: list[tuple[str, "_Part | _Held"]] = field(default_factory=list)

    @property
    def digest(self) -> str:
        proposal = self.item.proposal._replace(evidence=())
        return derived(
            ascii([value for value in proposal if value]),
            f"{self.item.ended} {self.item.anchor * (self.key == _EXPORTS)}",
        )


class Follower:
    def __init__(self, writer: Writer, *, dry_run: bool) -> None:
        self.writer, self.session, self.state = writer, writer.session, writer.session.everything
        self.dry_run = dry_run
        self.counts = dict.fromkeys(("stored", "duplicate", "conflict", "refused", "ended"), 0)
        self.details: list[Json] = []
        self.skipped: list[Json] = []
        self._held: dict[str, list[_Held]] = defaultdict(list)
        self._ended: dict[str, list[str]] = defaultdict(list)
        sql = "SELECT id, source, status FROM claims WHERE source IS NOT NULL ORDER BY position"
        for claim_id, source, status in self.state.db.execute(sql):
            key, _, rest = source.rpartition("#")
            anchor, _, digest = rest.partition(".")
            self._held[key].append(_Held(claim_id, key, anchor, digest, status in LIVE))
            self._ended[digest] += [] if status in LIVE else [claim_id]
        purges = "SELECT body ->> '{}' FROM events WHERE type = 'purge'"
        self._purged = {*self.state.column(purges.format("imported")), *self.state.column(purges.format("claim"))}
        self._copies: dict[File, str] = {}
        self._keys: dict[File, str] = {}
        self._credentials = lru_cache(1)(self.session.scanner.credentials)

    def vanished(self, tops: Sequence[File], found: Collection[File]) -> list[str]:
        """The keys of the files, at or under some paths, that were imported once and are gone."""
        present, gone = {self._key(file) for file in found}, []
        for top in tops:
            start = "" if top.name == "." else f"{self._key(top)}/"
            under = [key for key in self._held if f"{key}/".startswith(start) and key != _EXPORTS]
            if not under and not os.path.lexists(top.path):
                raise InputError(f"There is no {self.session.scanner.mask(top.name)}.", "Check the path.")
            gone += [
                key
                for key in under
                if key not in present and key.startswith(OUTSIDE) != top.inside
                if not (top.inside and os.path.lexists(self.session.place.root / key))
            ]
        return list(dict.fromkeys(gone))

    def follow(self, sources: Sequence[Source], vanished: Sequence[str]) -> None:
        """All that is out of date ends first, so that no new claim is halted by one that is on its way out."""
        files: dict[str, list[_Part]] = {key: [] for key in (*vanished, *(self._key(one.file) for one in sources))}
        for source in sources:
            own = self._key(source.file)
            for item in source.items:
                key = own if item.lines else _EXPORTS
                files.setdefault(key, []).append(_Part(source, key, item))
        self._resolve_links(files)
        for key, parts in files.items():
            self._match(key, parts)
        parts = [part for parts in files.values() for part in parts]
        parts.sort(key=lambda part: any(relation == "contradicts" for relation, _ in part.links))
        for done, part in enumerate(parts, 1):
            self._take(part)
            self.session.options.progress("Importing", done, len(parts))
        for part in parts:
            if (
                part.claim
                and (part.links or part.item.anchor.startswith(RECORD))
                and (claim := self.state.get(part.claim))
            ):
                self._link(part, claim)

    def _resolve_links(self, files: dict[str, list[_Part]]) -> None:
        """Find what each link names. A record that a standing one says it supersedes has ended, whatever it says."""
        named: dict[tuple[str, str], dict[str, _Part | _Held]] = defaultdict(dict)
        earlier = [
            (one.key, one.anchor, one)
            for key, held in self._held.items()
            for one in held
            if key == _EXPORTS or key not in files
        ]
        for key, anchor, one in (*earlier, *((p.key, p.item.anchor, p) for parts in files.values() for p in parts)):
            if anchor.startswith((RECORD, EXPORTED)) and "-" not in anchor:
                named[posixpath.dirname(key), anchor][key] = named[key, ""][anchor] = one
        for part in (part for parts in files.values() for part in parts):
            for link in part.item.links:
                targets = list(named[self._address(part, link)].values())
                if len(targets) == 1 and targets[0] is not part:
                    part.links.append((link.relation, targets[0]))
        for part in (part for parts in files.values() for part in parts if part.item.proposal.kind == "decision"):
            for relation, old in part.links:
                if relation == "predecessor" and isinstance(old, _Part) and (old.item.ended or not part.item.ended):
                    old.links.append(("successor", part))
                    self._end_record(old, files[old.key])
            if self._replaced_from_elsewhere(part, files):
                self._end_record(part, files[part.key])

    def _address(self, part: _Part, link: Link) -> tuple[str, str]:
        if not link.file:
            return posixpath.dirname(part.key), link.anchor
        file = part.source.file
        name = posixpath.normpath(posixpath.join(posixpath.dirname(file.name), link.file))
        return self._key(File(self.session.place.root / name, name)), ""

    def _replaced_from_elsewhere(self, part: _Part, files: Collection[str]) -> bool:
        """Imported without the record that superseded it, a record stays as it was."""
        ended = [one.id for one in self._held.get(part.key, ()) if one.anchor == part.item.anchor and not one.live]
        sql = "SELECT new.source FROM claims AS old JOIN claims AS new ON new.id = old.superseded_by WHERE old.id = ?"
        by = ended and part.item.anchor.startswith(RECORD) and self.state.value(sql, ended[-1])
        as_ended = _Part(part.source, part.key, part.item._replace(ended=True))
        return bool(by) and str(by).rpartition("#")[0] not in files and ended[-1] in self._ended[as_ended.digest]

    def _end_record(self, record: _Part, parts: list[_Part]) -> None:
        record.item = record.item._replace(ended=True)
        parts[:] = [part for part in parts if not part.item.anchor.startswith(f"{record.item.anchor}-")]

    def _match(self, key: str, parts: list[_Part]) -> None:
        """Pair each part with the claim that it is already, or else with one that it replaces. The others end."""
        held = self._held.get(key, [])
        live, every = {one.digest: one.id for one in held if one.live}, {one.digest: one.id for one in held}
        lent = dict(self._lent(key))
        for part in parts:
            part.claim = (every if part.item.ended else live).get(part.digest)
            if not part.claim and lent and not part.item.ended:
                claim = lent.get(self._pinned_text(self._evidence(part)))
                part.claim = claim.id if claim and (claim.status in LIVE or self._is_dismissed(claim.id)) else None
        kept, outdated = {part.claim for part in parts}, defaultdict[str, list[str]](list)
        anchors = {part.item.anchor for part in parts}
        for one in held:
            if one.live and one.id not in kept and (key != _EXPORTS or one.anchor in anchors):
                outdated[one.anchor] += [one.id] if self._release(one.id, key) else []
        for claim in lent.values():
            if claim.status in LIVE and claim.id not in kept:
                self._release(claim.id, key)
        for part in parts:
            if not part.claim and outdated[part.item.anchor]:
                part.replaces = outdated[part.item.anchor].pop(0)

    def _lent(self, key: str) -> Iterator[tuple[str | None, Claim]]:
        """Parts of a file that were duplicates, and became evidence of another claim: by the hash of their lines."""
        cited = "n IN (SELECT claim FROM cites WHERE target = ?1) AND instr(ifnull(source, ''), ?1 || '#') != 1"
        for claim in self.state.where(f"{cited} ORDER BY status IN {LIVE}, position", key):
            for item in self._amendments(claim):
                if target_of(item.ref) == key:
                    yield self._pinned_text(item), claim

    def _amendments(self, claim: Claim) -> list[Evidence]:
        amends = [item for item in self.state.events_of(claim.id) if item["type"] == "amend"]
        paths = {
            target_of(one["ref"]) for item in amends if item.get("by") == IMPORTER for one in item.get("evidence", ())
        }
        return [item for item in claim.evidence if target_of(item.ref) in paths and not item.ref.startswith("claim:")]

    def _release(self, claim_id: str, key: str) -> bool:
        """A file no longer says this. True if that ends it: it was imported, and no other file says the same."""
        claim = self.state.where("id = ?", claim_id)[0]
        origin = self.state.value("SELECT source FROM claims WHERE id = ?", claim_id)
        others = [item for item in claim.evidence if target_of(item.ref) != key]
        sources = {target_of(item.ref) for item in self._amendments(claim)} | {str(origin).rpartition("#")[0]}
        if origin and not any(target_of(item.ref) in sources for item in others):
            self.writer.end(claim, by=IMPORTER)
            self.counts["ended"] += 1
            return True
        self._cite(claim, others)
        return False

    def _take(self, part: _Part) -> None:
        original = part.item.anchor.removeprefix(EXPORTED) if part.key == _EXPORTS else ""
        if claim := self.state.get(part.claim or original) if part.claim or original else None:
            part.claim = claim.id
            self._keep(part, claim)
        elif {original, part.digest} & self._purged or self._was_dismissed(part):
            self.skipped.append({"path": self._where(part), "reason": "It was ended in the memory, and stays so."})
        else:
            self._count(part, result := self._propose(part))
            part.claim = result.id
            if result.claim and part.replaces:
                self._succeed(self.state.where("id = ?", part.replaces)[0], result.claim)
            if result.claim and part.item.pinned:
                self._add(result.claim, "pin", pinned=True)

    def _keep(self, part: _Part, claim: Claim) -> None:
        """Its words are as they were. If something else in its lines has changed, they are pinned again."""
        if claim.status in LIVE and part.source.file.inside and part.item.lines:
            own = [item for item in self.session.check(claim).evidence if target_of(item.ref) == part.key]
            if all(item.state in STALE for item in own) and part.key == part.source.file.name:
                others = [item for item in claim.evidence if target_of(item.ref) != part.key]
                self._cite(claim, [self._evidence(part), *others])
        conflict = next(iter(self.state.conflicts_of(claim.id)), None) if claim.status == "pending" else None
        self._count(part, WriteResult(outcome="conflict" if conflict else "duplicate", conflict=conflict))

    def _propose(self, part: _Part) -> WriteResult:
        item, proposal = part.item, part.item.proposal
        if item.cut_from and (found := self._credentials(item.cut_from)):
            reason = f"It is part of a long block that holds a credential ({found[0].kind}). Take that out."
            return WriteResult(outcome="refused", guard="privacy", reason=reason)
        rivals = (self._claim_of(other) for relation, other in part.links if relation == "contradicts")
        proposal = proposal._replace(contradicts=next((c.id for c in rivals if c and c.status == "current"), None))
        if item.lines:
            proposal = proposal._replace(by=proposal.by or IMPORTER, evidence=(self._ref(part),))
        if part.replaces and not self.session.shared.get(part.replaces):
            proposal = proposal._replace(privacy="local")
        source = f"{part.key}#{item.anchor}.{part.digest}"
        result = self.writer.propose(proposal, source=source, ended=item.ended)
        if result.guard == "evidence" and proposal.kind == "fact":  # In a dry run, a copy in raw/ is missing too.
            result = self.writer.propose(proposal._replace(grade="inferred"), source=source, ended=item.ended)
            if not item.lines:
                part.item = item._replace(warning="Its evidence is not in this project, so its grade is `inferred`.")
        return result

    def _count(self, part: _Part, result: WriteResult) -> None:
        self.counts[result.outcome] += 1
        reason = result.reason if result.outcome == "refused" else None
        if conflict := result.conflict:
            shared = all(side.privacy != "local" for side in conflict.sides)
            rivals = ", ".join(
                ref for side in conflict.stored for ref in [side.id, *(e.ref for e in side.evidence[:1])]
            )
            reason = f"It contradicts {rivals}. {conflict.reason}" if shared else "A local claim is involved."
        elif result.outcome == "stored" and result.claim:
            local = result.claim.privacy == "local"
            reason = "It is personal, so it is stored as `local`." if local else part.item.warning
        if reason:
            self.details.append({"path": self._where(part), "outcome": result.outcome, "reason": reason})

    def _link(self, part: _Part, claim: Claim) -> None:
        """Supersession is recorded as such. Any other link is evidence, which recall follows."""
        others = [(relation, other) for relation, one in part.links if (other := self._claim_of(one))]
        others = [(relation, other) for relation, other in others if other.id != claim.id and other.privacy != "local"]
        if claim.status in LIVE:
            ids = dict.fromkeys(
                other.id for relation, other in others if other.status in LIVE and relation != "contradicts"
            )
            cited = [self.session.inspector(local=False).resolve(f"claim:{one}") for one in list(ids)[:MAX_LINKS]]
            checked = (
                self.session.check(claim).evidence if any(e.ref.startswith("claim:") for e in claim.evidence) else ()
            )
            broken = {item.ref for item in checked if item.ref.startswith("claim:") and item.state in STALE}
            self._cite(claim, list({e.ref: e for e in (*claim.evidence, *cited) if e.ref not in broken}.values()))
        elif not claim.superseded_by and part.item.ended:
            if successor := next((other for relation, other in others if relation == "successor"), None):
                self.writer.end(claim, successor.at, successor=successor, by=IMPORTER)

    def _succeed(self, old: Claim, new: Claim) -> None:
        self.writer.end(old, successor=new, by=IMPORTER)
        self.counts["ended"] -= new.status in LIVE
        if old.pinned and new.status == "current":
            self._add(new, "pin", pinned=True)

    def _cite(self, claim: Claim, evidence: Sequence[Evidence]) -> None:
        if recorded(evidence) != recorded(claim.evidence):
            self._add(claim, "confirm", evidence=recorded(evidence), grade=evidence_guard.grade(evidence, claim.grade))

    def _add(self, claim: Claim, type_: str, **fields: object) -> None:
        change = event(type_, claim=claim.id, **fields, by=IMPORTER, at=now())
        self.writer.draft.add(change, local=claim.privacy == "local")

    def _was_dismissed(self, part: _Part) -> bool:
        return not part.item.ended and any(map(self._is_dismissed, self._ended.get(part.digest, ())))

    def _is_dismissed(self, claim_id: str) -> bool:
        """Ended by a ruling, a retraction or a later claim, and not because its source changed."""
        events = self.state.events_of(claim_id)
        return not any(item["type"] == "retract" and item.get("by") == IMPORTER for item in events)

    def _claim_of(self, one: "_Part | _Held") -> Claim | None:
        return self.state.get((one.id if isinstance(one, _Held) else one.claim) or "")

    def _key(self, file: File) -> str:
        if file not in self._keys:
            self._keys[file] = self.session.scanner.scrub(file.key) if file.inside else file.key
        return self._keys[file]

    def _ref(self, part: _Part) -> str:
        """A file outside the project is cited from a copy, which has the same lines and no credentials."""
        file, text = part.source.file, part.source.outside_text
        if not file.inside and file not in self._copies:
            for found in reversed(self.session.scanner.credentials(text)):
                text = text[: found.start] + MASK + "\n" * text.count("\n", found.start, found.end) + text[found.end :]
            self._copies[file] = "raw:" + (
                "0" * raw.DIGITS if self.dry_run else raw.put(self.session.place, text.encode())
            )
        return _with_lines(self._copies.get(file, file.name), part.item)

    def _evidence(self, part: _Part) -> Evidence:
        return self.session.inspector(local=False).resolve(self._ref(part))

    def _where(self, part: _Part) -> str:
        return self.session.scanner.mask(_with_lines(part.source.file.name, part.item))

    @staticmethod
    def _pinned_text(item: Evidence) -> str | None:
        return (pin_of(item) or {}).get("text")


def _with_lines(name: str, item: Item) -> str:
    return f"{name}:{'-'.join(map(str, dict.fromkeys(item.lines)))}" if item.lines else name
