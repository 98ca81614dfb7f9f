"""Making the memory say what its sources say now, and no more than that."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import chain

from zeref.evidence import raw
from zeref.guards.compare import Clash, compare, stands_for
from zeref.guards.privacy import MASK
from zeref.importer.links import end_superseded, resolve_links
from zeref.importer.parts import Earlier, Part, Source, likeness
from zeref.importer.recut import OldCut
from zeref.importer.sources import OUTSIDE, File
from zeref.model import bans
from zeref.model.claims import LIVE, STALE_STATES, ZEREF, Claim, Evidence, Json, pin_of, target_of
from zeref.model.errors import InputError
from zeref.model.origins import EXPORTED, EXPORTS, RECORD
from zeref.model.requests import Proposal
from zeref.model.results import Candidate, WriteResult
from zeref.project.checkout import Checkout
from zeref.project.options import Options
from zeref.store.store import Store
from zeref.write.changes import Guards
from zeref.write.recording import Origin
from zeref.write.writer import Writer

MAX_LINKS = 6
_DISMISSED = "It was ended in the memory, and stays so."
_MOST_PAIRED = 10_000
_REWORDED = 0.5


class Follower:
    def __init__(
        self, writer: Writer, store: Store, guards: Guards, options: Options, earlier: Earlier, *, dry_run: bool
    ) -> None:
        self.writer, self.guards, self.options = writer, guards, options
        self.state, self.shared = store.everything, store.shared
        self.counts = dict.fromkeys(("stored", "duplicate", "conflict", "refused", "ended"), 0)
        self.details: list[Json] = []
        self.skipped: list[Json] = []
        self._dry_run, self._earlier = dry_run, earlier
        self._checkout = Checkout(options.place.root)
        self._resolve, scanner = guards.staleness.inspector(local=False).resolve, guards.scanner
        self._key = cache(lambda file: scanner.scrub(file.key) if file.inside else file.key)
        self._credentials = lru_cache(1)(scanner.credentials)
        self._replaced: set[str] = set()
        self._copies: dict[File, str] = {}
        self._orphans: dict[str | None, str] = {}
        """Claims that have ended with no part in their place, by their lines: a heading or a file may be renamed."""

    def vanished(self, tops: Sequence[File], found: Collection[File]) -> list[str]:
        """The keys of the files, at or under some paths, that were imported once and are gone."""
        known = {*self._earlier.by_key, *self._earlier.names}
        absent, gone = known - {EXPORTS, *map(self._key, found)}, set()
        for top in (top for top in tops if top not in found):
            start = "" if top.name == "." else f"{self._key(top)}/"
            under = [key for key in absent if f"{key}/".startswith(start) and key.startswith(OUTSIDE) != top.inside]
            if not under and self._checkout.is_deleted(top.name):
                raise InputError(f"There is no {self.guards.scanner.mask(top.name)}.", "Check the path.")
            gone |= {key for key in under if key.startswith(OUTSIDE) or self._checkout.is_deleted(key)}
        return sorted(gone)

    def follow(self, sources: Sequence[Source], vanished: Sequence[str]) -> None:
        """All that is out of date ends first, so that no new claim is halted by one that is on its way out."""
        files: dict[str, list[Part]] = {key: [] for key in (*vanished, *(self._key(one.file) for one in sources))}
        for source in sources:
            for item in source.items:
                key = self._key(source.file) if item.lines else EXPORTS
                files.setdefault(key, []).append(Part(source, key, item))
        files = {key: [] for key in self._moved_away(files)} | files
        resolve_links(files, self._earlier, self._key)
        superseded = list(end_superseded(files, self._earlier))
        for key, parts in files.items():
            self._carry_over_the_old_cut(key, parts)
        for held in superseded:
            self._release(held.claim, held.key)
        # A rule that a folder repeats is a duplicate of the project's, and not the other way round.
        files = dict(sorted(files.items(), key=lambda entry: _narrowness(entry[1])))
        for key, parts in files.items():
            self._match(key, parts)
        parts = [part for parts in files.values() for part in parts]
        parts.sort(key=lambda part: any(relation == "contradicts" for relation, _ in part.links))
        for done, part in enumerate(parts, 1):
            self._take(part)
            self.options.progress("Importing", done, len(parts))
        for part in parts:
            if (part.links or part.item.anchor.startswith(RECORD)) and (claim := self._imported(part.claim)):
                self._link(part, claim)
        for source in sources:
            if source.is_ignored:
                reason = "Git ignores it, so its claims are `local`: outside git, and shown with --include-local."
                self.details.append(
                    {"path": self.guards.scanner.mask(source.file.name), "outcome": "stored", "reason": reason}
                )

    def _carry_over_the_old_cut(self, key: str, parts: list[Part]) -> None:
        """Leave out what people have dismissed, and have each other part replace the claim that held its words."""
        old_cut = OldCut(self._earlier, self.guards.staleness, key)
        dismissed = {part for part in parts if not part.item.ended and old_cut.rules_out(part)}
        self.skipped += [{"path": self._where(part), "reason": _DISMISSED} for part in parts if part in dismissed]
        parts[:] = [part for part in parts if part not in dismissed]
        for part in parts:
            old = old_cut.forerunner(part)
            if old and old.claim.status in LIVE:
                part.replaces = old.claim.id
                part.has_been_compared = old.is_unchanged and old.claim.status == "current" and not old.claim.disputed

    def _moved_away(self, files: dict[str, list[Part]]) -> list[str]:
        """The keys of sources that are gone, and whose name or words have turned up in a new one."""
        new = [part for key, parts in files.items() if key not in self._earlier.by_key for part in parts]
        signs = {part.digest for part in new} | {os.path.basename(part.key) for part in new}
        return [
            key
            for key, held in self._earlier.by_key.items()
            if key not in files and key != EXPORTS and not key.startswith(OUTSIDE)
            if not signs.isdisjoint([os.path.basename(key), *(one.digest for one in held)])
            if self._checkout.is_deleted(key)
        ]

    def _match(self, key: str, parts: list[Part]) -> None:
        """Pair each part with the claim that it is already, or else with one that it replaces. The others end."""
        held = self._earlier.by_key.get(key, [])
        live = {one.digest: one.claim for one in held if one.live}
        lent = {_lines_hash(item): claim for item, claim in self._earlier.lent_by(key)}
        for part in (part for part in parts if not part.item.ended):
            part.claim = live.get(part.digest)
            claim = lent and not part.claim and lent.get(_lines_hash(self._resolve(self._ref(part))))
            if claim and self._still_stands_for(claim, part):
                part.claim = claim.id
        kept, anchors = {part.claim for part in parts}, {part.item.anchor for part in parts}
        ended: dict[str, str] = {}
        outdated: dict[str, list[str]] = defaultdict(list)
        for one in (one for one in held if one.claim not in kept and (key != EXPORTS or one.anchor in anchors)):
            if not one.live or self._release(one.claim, key):
                ended[one.digest] = one.claim
                outdated[one.anchor] += [one.claim] * one.live
        for claim in lent.values():
            if claim.id not in kept:
                self._release(claim.id, key)
        changed: dict[str, list[Part]] = defaultdict(list)
        for part in parts:
            part.claim = ended.get(part.digest) if part.item.ended else part.claim
            if not (part.claim or part.replaces):
                changed[part.item.anchor].append(part)
        replaced = {part.replaces for part in parts}
        for anchor, claims in outdated.items():
            claims[:] = [claim_id for claim_id in claims if claim_id not in replaced]
            self._pair(changed[anchor], claims)
        for old in filter(None, map(self._get, chain(*outdated.values()))):
            self._orphans |= {_lines_hash(item): old.id for item in old.evidence[:1] if _lines_hash(item)}

    def _still_stands_for(self, claim: Claim, part: Part) -> bool:
        """The part was a duplicate of it, and has the same lines. Its heading or its scope may have changed."""
        if claim.status not in LIVE:
            return self._earlier.was_dismissed(claim.id)
        proposal, held = part.item.proposal, self._earlier.by_id.get(claim.id)
        if held and not held.is_of_this_cut:
            return False
        cited = {target_of(item.ref) for item in self.state.find(claim.id).evidence}
        has_left_its_file = held and held.key in self._earlier.names and held.key not in cited
        if has_left_its_file and set(claim.applies_to) != set(proposal.applies_to):
            return False  # It had its wider scope from that file.
        is_banned = [bool(bans.lead(one.text, one.context)) for one in (claim, proposal)]
        keeps_its_sense = is_banned[0] == is_banned[1] or claim.text != proposal.text
        return keeps_its_sense and stands_for(claim, proposal)

    def _pair(self, parts: list[Part], outdated: list[str]) -> None:
        """Give the changed parts of one section the claims that they replace: the most alike first, then in order."""
        if 1 < len(parts) * len(outdated) <= _MOST_PAIRED:
            texts = {claim_id: self.state.find(claim_id).text for claim_id in outdated}
            pairs = [(part, claim_id) for part in parts for claim_id in outdated]
            pairs.sort(key=lambda pair: -likeness(pair[0].item.proposal.text, texts[pair[1]]))
        else:
            pairs = list(zip(parts, outdated, strict=False))
        taken = set()
        for part, claim_id in pairs:
            if not part.replaces and claim_id not in taken:
                part.replaces = claim_id
                taken.add(claim_id)
        outdated[:] = [claim_id for claim_id in outdated if claim_id not in taken]

    def _release(self, claim_id: str, key: str) -> bool:
        """A file no longer says this. True if that ends it: it was imported, and no other file says the same."""
        claim = self._get(claim_id)
        if not claim or claim.status not in LIVE:
            return False
        others = [item for item in claim.evidence if target_of(item.ref) != key]
        sources = self._earlier.sources_of(claim)
        if claim_id not in self._earlier.by_id or any(target_of(item.ref) in sources for item in others):
            self.writer.cite_as_source_says(claim, others)
            return False
        self.writer.end_as_source_says(claim)
        self.counts["ended"] += 1
        return True

    def _take(self, part: Part) -> None:
        original = part.item.anchor.removeprefix(EXPORTED) if part.key == EXPORTS else None
        if claim := self._get(part.claim or original):
            part.claim = claim.id
            self._keep(part, claim)
        elif original in self._earlier.purged or self._earlier.rules_out(part):
            self.skipped.append({"path": self._where(part), "reason": _DISMISSED})
        else:
            if self._orphans and part.item.lines and not part.replaces:
                part.replaces = self._orphans.pop(_lines_hash(self._resolve(self._ref(part))), None)
            self._count(part, result := self._propose(part))
            part.claim, old = result.id, self._get(part.replaces)
            if result.claim and old:
                self._replace(old, result.claim, part)
            if result.claim and part.item.ended:
                # Only its source can bring it back.
                self.writer.end_as_source_says(result.claim, at=result.claim.at)
            elif result.claim and (part.item.pinned or (old and old.pinned)):
                self.writer.pin_as_source_says(result.claim)

    def _replace(self, old: Claim, new: Claim, part: Part) -> None:
        if old.status == "retracted" and old.id not in self._replaced:  # One old claim may become several.
            self._replaced.add(old.id)
            self.writer.end_as_source_says(old, successor=new)
            self.counts["ended"] -= not part.item.ended
        if old.privacy == "public" != new.privacy:  # Or exports would still show its words.
            self.writer.make_private_as_source_says(old)
        if not old.rule or new.rule or not new.binding:
            return
        is_alike = likeness(new.text, old.text, within=True) >= _REWORDED
        if is_alike and not isinstance(compare(new, [Candidate(old)], self.guards.searcher.lexicon), Clash):
            self.writer.carry_rule_as_source_says(old, new)
        else:
            reason = f"It replaces {old.id}, whose rule ends with it. For a new one: zeref enforce {new.id}"
            self.details.append({"path": self._where(part), "outcome": "stored", "reason": reason})

    def _keep(self, part: Part, claim: Claim) -> None:
        """Its words are as they were. If something else in its lines has changed, they are pinned again."""
        if claim.status in LIVE and part.key == part.source.file.name:
            own = [item for item in self.guards.staleness.check(claim).evidence if target_of(item.ref) == part.key]
            if all(item.state in STALE_STATES for item in own):
                others = [item for item in claim.evidence if target_of(item.ref) != part.key]
                self.writer.cite_as_source_says(claim, [self._resolve(self._ref(part)), *others])
        conflict = next(iter(self.state.conflicts_of(claim.id)), None) if claim.status == "pending" else None
        self._count(part, WriteResult(outcome="conflict" if conflict else "duplicate", conflict=conflict))

    def _propose(self, part: Part) -> WriteResult:
        item = part.item
        if item.cut_from and (found := self._credentials(item.cut_from)):
            reason = f"It is part of a long block that holds a credential ({found[0].kind}). Take that out."
            return WriteResult(outcome="refused", guard="privacy", reason=reason)
        proposal = self._completed(part)
        origin = Origin(part.source_key, has_been_compared=part.has_been_compared, is_dry_run=self._dry_run)
        result = self.writer.propose(proposal, origin, ended=item.ended)
        if result.guard == "evidence" and proposal.kind == "fact":  # In a dry run, a copy in raw/ is missing too.
            result = self.writer.propose(proposal._replace(grade="inferred"), origin, ended=item.ended)
            if not item.lines:
                part.item = item._replace(warning="Its evidence is not in this project, so its grade is `inferred`.")
        return result

    def _completed(self, part: Part) -> Proposal:
        proposal = part.item.proposal
        if part.replaces and not self.shared.get(part.replaces):
            proposal = proposal._replace(privacy="local")
        if not part.item.lines:
            rivals = (self.shared.get(one.claim or "") for name, one in part.links if name == "contradicts")
            return proposal._replace(contradicts=tuple(one.id for one in rivals if one and one.status == "current"))
        if proposal.kind == "progress" and self._has_own_progress():
            proposal = proposal._replace(kind="note")
        return proposal._replace(by=proposal.by or ZEREF, evidence=(self._ref(part),))

    def _link(self, part: Part, claim: Claim) -> None:
        """Supersession is recorded as such. Any other link is evidence, which recall follows."""
        linked = [(name, self.shared.get(one.claim or "")) for name, one in part.links]
        others = [(name, other) for name, other in linked if other and other.id != claim.id and name != "contradicts"]
        for name, other in others:
            old, new = (claim, other) if name == "successor" else (other, claim)
            fresh = self._get(old.id)
            if name != "related" and fresh and fresh.status == "retracted" and not self._earlier.was_dismissed(old.id):
                self.writer.end_as_source_says(old, successor=new, at=new.at)
        if claim.status in LIVE:
            refs = [item.ref for item in claim.evidence] + [f"claim:{other.id}" for _, other in others]
            cited = [self._resolve(ref) for ref in dict.fromkeys(refs) if ref.startswith("claim:")]
            own = [item for item in claim.evidence if not item.ref.startswith("claim:")]
            self.writer.cite_as_source_says(claim, own + [item for item in cited if item.state == "fresh"][:MAX_LINKS])

    def _count(self, part: Part, result: WriteResult) -> None:
        self.counts[result.outcome] += 1
        reason = result.reason if result.outcome == "refused" else None
        if (conflict := result.conflict) and self.shared.conflicts_of(conflict.incoming.id):
            rivals = (" in ".join([side.id, *(item.ref for item in side.evidence[:1])]) for side in conflict.stored)
            reason = f"It contradicts {' and '.join(rivals)}. {conflict.reason}"
            if not any(side.status in LIVE for side in conflict.stored):
                reason = (
                    f"What it contradicted has ended. A person lets it in: zeref resolve {conflict.id} --keep incoming"
                )
        elif conflict:
            reason = "A local claim is involved. See `zeref conflicts --include-local`."
        elif result.outcome == "stored" and result.claim:
            is_news = result.claim.privacy == "local" and not part.source.is_ignored
            reason = "It is stored as `local`, outside git." if is_news else part.item.warning
        if reason:
            self.details.append({"path": self._where(part), "outcome": result.outcome, "reason": reason})

    def _has_own_progress(self) -> bool:
        """No import ends a progress claim that someone wrote on this branch."""
        return any(not self.state.source_of(claim.id) for claim in self.state.progress_on(self.writer.branch))

    def _get(self, claim_id: str | None) -> Claim | None:
        return self.state.get(claim_id) if claim_id else None

    def _imported(self, claim_id: str | None) -> Claim | None:
        return self._get(claim_id) if claim_id and self.state.source_of(claim_id) else None

    def _ref(self, part: Part) -> str:
        """A file outside the project is cited from a copy, which has the same lines and no credentials."""
        file, text = part.source.file, part.source.outside_text
        if not file.inside and file not in self._copies:
            for found in reversed(self.guards.scanner.credentials(text)):
                text = text[: found.start] + MASK + "\n" * text.count("\n", found.start, found.end) + text[found.end :]
            digest = "0" * raw.DIGITS if self._dry_run else raw.put(self.options.place, text.encode())
            self._copies[file] = f"raw:{digest}"
        return part.within(self._copies.get(file, file.name))

    def _where(self, part: Part) -> str:
        return self.guards.scanner.mask(part.within(part.source.file.name))


def _narrowness(parts: Sequence[Part]) -> int:
    """Of a file's widest scope: 0 for the whole project, and more for each folder on the way."""
    depths = (min((1 + glob.count("/") for glob in part.item.proposal.applies_to), default=0) for part in parts)
    return min(depths, default=0)


def _lines_hash(item: Evidence) -> str | None:
    return (pin_of(item) or {}).get("text")
