"""Rules: setting them, listing them, and holding a change against them."""

from dataclasses import replace

from zeref.memory.base import Facade
from zeref.model.claims import Claim
from zeref.model.rules import Rule
from zeref.reports import review, rules
from zeref.reports.review import Review
from zeref.reports.rules import RuleToday
from zeref.rules import git_changes
from zeref.sync import access
from zeref.sync.access import CatchUp
from zeref.sync.session import Session

__all__ = ["Enforcing", "Review", "RuleToday"]


class Enforcing(Facade):
    def enforce(self, claim_id: str, rule: Rule | None, *, by: str | None = None) -> Claim:
        """Set a claim's rule: active if `by` names a person, and otherwise proposed. None keeps its checks."""
        return self._change(lambda writer: [writer.enforce(claim_id, rule, by)])[0]

    def lift(self, claim_id: str, *, by: str | None) -> Claim:
        return self._change(lambda writer: [writer.lift_rule(claim_id, by)])[0]

    def today(self, claim: Claim, rule: Rule | None = None) -> RuleToday:
        """What a claim's rule, or else `rule` in its place, matches in the project."""
        tried = replace(claim, rule=rule or claim.rule)
        return self._read(lambda session: rules.today(session.place, [tried], session.scanner)[0])

    def rules(self) -> tuple[list[RuleToday], list[RuleToday]]:
        """The rules that there are, and those that the wording of other claims suggests."""

        def both(session: Session) -> tuple[list[RuleToday], list[RuleToday]]:
            standing = session.state.with_rules()
            found = rules.today(session.place, [*standing, *rules.suggestions(session.state)], session.scanner)
            return found[: len(standing)], found[len(standing) :]

        return self._read(both)

    def review(self, base: str | None, *, staged: bool) -> Review:
        """No tracked file changes, so that it can run in a hook of git's."""
        found = git_changes.find_base(self._options.place.root, base, staged=staged)

        def hold(session: Session) -> Review:
            def scrub(text: str) -> str:  # The scanner is slow to load, and a clean change needs none.
                return session.scanner.scrub(text)

            return review.review(session.store, session.staleness, self._options, scrub, found, staged=staged)

        return access.read(self._options, hold, CatchUp.HISTORY_ONLY)
