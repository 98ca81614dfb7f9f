"""The privacy guard: credentials are found so that they can be refused or masked, and personal data is replaced.

Matching is done on a folded copy, and what is kept is the writer's own spelling. A scan that runs out of time fails
closed: the whole text counts as a credential.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from zeref.guards.privacy.credentials import find_credentials
from zeref.guards.privacy.matching import Finding, Rule, Subject
from zeref.guards.privacy.normalize import encoded_runs, fold, unfold
from zeref.guards.privacy.personal import find_personal

if TYPE_CHECKING:
    from zeref.project.config import Config

__all__ = ["MASK", "TIMED_OUT", "WITHHELD", "Finding", "Scanner", "Screened", "for_config"]

DEPTH = 3
"""How many layers of escapes, base64 and hex are taken off."""
MASK = "{redacted}"
WITHHELD = "{withheld: the privacy scan timed out}"
TIMED_OUT = "possible credential (the scan timed out)"

_Finder = Callable[[Subject], Iterator[Finding]]


class Screened(NamedTuple):
    text: str
    """With placeholders for personal data, and with any credential masked."""
    redactions: tuple[str, ...]
    """The kinds of personal data that were replaced."""
    credential: Finding | None
    """The first one, placed in the text as it was given. The text must then be refused."""


class Scanner:
    """The built-in rules, with a project's own patterns (by name) and allowances."""

    def __init__(
        self,
        credentials: Mapping[str, str] = {},
        personal: Mapping[str, str] = {},
        allow: Sequence[str] = (),
        keep_personal: bool = False,
    ) -> None:
        self._credentials = tuple(Rule(kind, pattern, by_line=False) for kind, pattern in credentials.items())
        self._personal = tuple(Rule(kind, pattern, by_line=False) for kind, pattern in personal.items())
        self._allow = tuple(Rule("allowed", pattern, by_line=False) for pattern in allow)
        self._keep_personal = keep_personal

    def credentials(self, text: str) -> list[Finding]:
        """Every credential, in order and without overlaps."""
        try:
            return self._find(text, find_credentials, self._credentials)
        except TimeoutError:
            return [Finding(TIMED_OUT, 0, len(text))]

    def mask(self, text: str) -> str:
        """The text without its credentials."""
        return _replaced(text, self.credentials(text), MASK)

    def scrub(self, text: str) -> str:
        """The text without its credentials and, unless it is to be kept, without personal data."""
        return self.screen(text).text

    def screen(self, text: str) -> Screened:
        secrets = self.credentials(text)
        masked = _replaced(text, secrets, MASK)
        try:
            found = [] if self._keep_personal else self._find(masked, find_personal, self._personal)
        except TimeoutError:
            return Screened(WITHHELD, (), Finding(TIMED_OUT, 0, len(text)))
        kinds = tuple(dict.fromkeys(finding.kind for finding in found))
        return Screened(_replaced(masked, found), kinds, secrets[0] if secrets else None)

    def _find(self, text: str, built_in: _Finder, own: tuple[Rule, ...], depth: int = DEPTH) -> list[Finding]:
        subject = Subject(fold(text))
        found = [*built_in(subject), *subject.find(own)]
        for start, end, plain in encoded_runs(subject) if depth else ():
            found += [Finding(inner.kind, start, end) for inner in self._find(plain, built_in, own, depth - 1)[:1]]
        found = unfold(text, found)
        if own and subject.text != text:  # A project's pattern may be written in Cyrillic or Greek.
            found += Subject(text).find(own)
        if found and self._allow:
            found = _outside(found, list(Subject(text).find(self._allow)), len(text))
        return _merged(found)


def for_config(config: "Config") -> Scanner:
    return Scanner(config.credentials, config.personal, config.allow, keep_personal=config.privacy == "exact")


def _outside(found: list[Finding], allowed: list[Finding], length: int) -> list[Finding]:
    """The findings that have some part which no allowance covers."""
    covered = bytearray(length)
    for _, start, end in allowed:
        covered[start:end] = b"\1" * (end - start)
    return [finding for finding in found if 0 in covered[finding.start : finding.end]]


def _merged(found: list[Finding]) -> list[Finding]:
    merged: list[Finding] = []
    for finding in sorted(found, key=lambda finding: finding.start):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def _replaced(text: str, found: list[Finding], placeholder: str | None = None) -> str:
    """Each finding gives way to the placeholder, or else to the name of its kind in braces."""
    if found and found[0].kind == TIMED_OUT:
        return WITHHELD
    pieces, done = [], 0
    for kind, start, end in found:
        pieces += [text[done:start], placeholder or f"{{{kind}}}"]
        done = end
    return "".join(pieces) + text[done:]
