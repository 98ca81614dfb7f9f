"""Comparing the claims that have never met, such as those of two merged branches, or shared and local ones."""

from zeref.guards.compare import JUDGED, QUEUED, Clash, Duplicate, compare
from zeref.model.claims import BINDING, LIVE, Claim
from zeref.model.results import Candidate
from zeref.project.options import Options
from zeref.recall.related import subject_of
from zeref.recall.search import Searcher
from zeref.store.store import Store
from zeref.sync.endings import Endings
from zeref.sync.findings import Findings
from zeref.views.render.lines import counted


def compare_merged(store: Store, searcher: Searcher, options: Options, *, holds_twins: bool) -> None:
    """With `holds_twins`, what is found of twins stays out of the working tree: see `held.py`."""
    pairs_before = len(store.shared.pairs.unrecorded())
    for local in (False, True):
        findings = Findings(store, options.notify, local=local, holds_twins=holds_twins)
        endings = Endings(findings, store.files, searcher.lexicon)
        pairing = _Pairing(findings, endings, searcher)
        claims = _uncompared(store, local=local)
        for check in (endings.retract_twins, pairing.merge_twins, endings.review_halt, pairing.find_conflicts):
            for done, claim in enumerate(claims, 1):
                if latest := findings.state.get(claim.id):  # An earlier finding may have changed it.
                    check(latest)
                options.progress("Comparing merged claims", done, len(claims))
        with store.atomically():
            store.pending.finish_comparing(local=local)
    if (found := len(store.shared.pairs.unrecorded()) - pairs_before) > 0:
        options.notify(f"{counted(found, 'close pair')} came together that nobody has compared. See `zeref compare`.")


def _uncompared(store: Store, *, local: bool) -> list[Claim]:
    claims = store.state(include_local=local).in_order(store.pending.uncompared(local=local))
    if local and len(claims) > store.everything.count(BINDING, privacies=["local"]):
        # Starting from the few local claims finds the same pairs sooner.
        halted = [claim for claim in claims if claim.status == "pending"]
        return [*halted, *store.everything.newest(BINDING, len(claims), ["local"])]
    return claims


class _Pairing:
    def __init__(self, findings: Findings, endings: Endings, searcher: Searcher) -> None:
        self._findings = findings
        self._state = findings.state
        self._endings = endings
        self._searcher = searcher

    def merge_twins(self, claim: Claim) -> None:
        """Merge the live claims that have this one's very words."""
        if claim.status not in LIVE:
            return
        for twin in self._state.same_wording(claim):
            if twin.status in LIVE and self._findings.is_new_pair(twin, claim):
                kept = self._merge(*self._findings.in_order(twin, claim))
                if kept and kept.id != claim.id:
                    self.merge_twins(self._state.find(kept.id))
                    return

    def find_conflicts(self, claim: Claim) -> None:
        if claim.status != "current" or claim.kind == "progress":
            return
        self._endings.inherit_conflicts(claim)
        candidates, rivalries = {}, {}
        for rival, reason in self._endings.rivals(claim):
            candidates[rival.id] = Candidate(rival)
            rivalries[rival.id] = reason
        candidates |= {candidate.claim.id: candidate for candidate in self._related(claim)}
        queued = 0
        for other_id, candidate in candidates.items():
            if not self._findings.is_new_pair(candidate.claim, claim):
                continue
            first, second = self._findings.in_order(candidate.claim, claim)
            verdict = compare(second, [Candidate(first)], self._searcher.lexicon)
            if isinstance(verdict, Duplicate):
                kept = self._merge(first, second)
                if kept and kept.id != claim.id:
                    return
            elif isinstance(verdict, Clash) and not self._findings.were_kept_together(first, second):
                self._findings.open_conflict(first, second, verdict.reasons[first.id])
            elif other_id in rivalries:
                self._findings.open_conflict(first, second, rivalries[other_id])
            elif (candidate.near or isinstance(verdict, Clash)) and queued < QUEUED and not self._findings.local:
                self._findings.queue_pair(first, second, candidate.score)
                queued += 1

    def _related(self, claim: Claim) -> list[Candidate]:
        """The claim finds itself too, so one more is asked for."""
        if not claim.binding:
            return []
        subject = subject_of(claim, claim.evidence, self._state.source_of(claim.id))
        return self._searcher.related(self._state, subject, JUDGED + 1, semantic=False)

    def _merge(self, first: Claim, second: Claim) -> Claim | None:
        kept = self._findings.merge(first, second)
        if kept and kept.status == "current":
            self._endings.inherit_conflicts(kept)
        return kept
