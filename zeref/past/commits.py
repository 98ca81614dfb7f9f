"""Reading commits from git, and making a passage of each one that gives a reason."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from zeref.model.errors import ZerefError
from zeref.model.times import stamp
from zeref.past import cues, prose
from zeref.past.passages import COMMIT, QUOTE_BYTES, URL, Passage, Screen
from zeref.past.symbols import defined_in
from zeref.project import git
from zeref.text.analysis import terms

_LOG = (
    *("-c", "core.quotePath=false", "-c", "log.showSignature=false", "-c", "log.showRoot=true"),
    *("log", "--no-walk=unsorted", "--stdin", "--relative", "--no-color", "--no-notes", "--encoding=UTF-8"),
)
_LATEST_TIME = 253_402_300_799
_TRAILER = re.compile(r"(?m)^(?:[A-Za-z]+(?:-[A-Za-z]+)+: .*|(?:Fixes|Closes|Refs|Cc|Link):? \S+|.*Generated with .*)$")
_REVERTS = re.compile(r"This reverts commit\s+([0-9a-f]{7,64})(?:,\s+reversing\s+changes made to \w+)?\.?")
_ROUTINE = re.compile(
    r"(?i)(?:\w+(?:\(.{1,40}\))?: )?bump \S+ (?:from|group|in the)|bump the |merge (?:remote-tracking )?branch"
)
_LEAST_WEIGHT = 1.5
_LIST = re.compile(r"(?m)^ *[-*] .*(?:\n +\S.*)*")
_EXPLAINING_BODY = 150
"""A body with this many bytes of running prose explains something, whatever its wording or its language."""
_FOCUSED_FILES = 6
_HOUSEKEEPING = re.compile(
    r"(?i)(?:docs?|tests?|chore|style|lint)(?:\(.{1,40}\))?:|update (?:the )?(?:docs|readme)\b|merge pull"
)
_LESSER = 0.7
"""What a message counts for if it only lists its changes, or is about docs, tests, tidying or a merge."""


class Commit(NamedTuple):
    sha: str
    at: str
    message: str
    files: list[str]
    renames: list[tuple[str, str]]

    @property
    def ref(self) -> str:
        return COMMIT + self.sha


def head(root: Path) -> str:
    """Empty outside a repository, and before the first commit."""
    return (git.run(root, "rev-parse", "--quiet", "--verify", "HEAD") or b"").decode().strip()


def reachable(root: Path, *revisions: str) -> list[str] | None:
    """Newest first. None if git no longer has one of the revisions."""
    listing = git.run(root, "rev-list", *revisions, "--")
    return None if listing is None else listing.decode().split()


def read(root: Path, shas: Sequence[str]) -> Iterator[Commit]:
    options = ("-z", "--name-status", "--find-renames", "-l200", "--format=%x00%x00%H %at%x00%B")
    output = git.run(root, *_LOG, *options, stdin="\n".join(shas).encode())
    if output is None:
        raise ZerefError("Git could not read this project's commits.", "See whether `git log --name-status` works.")
    for entry in re.split(r"\0\0(?=[0-9a-f]{40,64} \d*\0)", output.decode(errors="replace"))[1:]:
        heading, message, *changes = entry.split("\0")
        sha, _, seconds = heading.partition(" ")
        at = stamp(datetime.fromtimestamp(min(int(seconds or 0), _LATEST_TIME), UTC))
        yield Commit(sha, at, message, *_changes(changes))


def symbols_touched(root: Path, shas: Sequence[str]) -> dict[str, set[str]]:
    """By SHA, the symbols that a commit defined, removed, or changed the inside of."""
    options = ("--patch", "--unified=0", "--diff-filter=M", "--no-ext-diff", "--no-textconv", "--format=%x00%H")
    output = git.run(root, *_LOG, *options, stdin="\n".join(shas).encode()) if shas else None
    found = {}
    for entry in re.split(r"(?m)^\0", (output or b"").decode(errors="replace"))[1:]:
        sha, _, patch = entry.partition("\n")
        found[sha] = defined_in("\n".join(re.findall(r"(?m)^(?:@@ [^@]+@@ |[-+])(.{1,200})", patch[:100_000])))
    return found


def changing_lines(root: Path, name: str, first: int, last: int) -> list[str]:
    """The references of all the commits that made some lines what they are, and not only the last of them."""
    output = git.run(root, "log", "--no-patch", "--format=%H", f"-L{first},{last}:{name}") or b""
    return [COMMIT + sha for sha in re.findall(r"(?m)^[0-9a-f]{40,64}$", output.decode(errors="replace"))]


def reverted_by(root: Path, commit: Commit) -> Commit | None:
    """None for a squashed branch that had a revert among its commits, since the whole undoes nothing."""
    is_squashed = "\n* Revert " in commit.message and not commit.message.startswith("Revert ")
    named = None if is_squashed else _REVERTS.search(commit.message)
    if not named or not reachable(root, "--max-count=1", f"{named[1]}^{{commit}}"):
        return None
    return next(read(root, [named[1]]), None)


def passage_of(commit: Commit, undone: Commit | None, screen: Screen) -> Passage | None:
    """None if the message gives no reason. A revert always counts, and also quotes the commit that it undid."""
    is_revert = bool(undone) or commit.message.startswith(("Revert ", "revert:"))
    words = _own_words(commit.message)
    said = _sentences(words)
    if not said or _ROUTINE.match(words) or not (is_revert or _weight(words, said) >= _LEAST_WEIGHT):
        return None
    if (screened := screen(words)) != words:
        words, said = screened, _sentences(screened)
    if not said:
        return None
    quote = _quote(said, QUOTE_BYTES // 2)
    if undone and (earlier := _sentences(screen(_own_words(undone.message)))):
        quote += f"\nIt undid {undone.sha[:12]}: " + _quote(earlier, QUOTE_BYTES // 4).replace("\n", " ")
    roles = cues.stated(said)
    promise = _promise(words, roles)
    if is_revert and len(said) > 1:
        promise += 5
    factor = _LESSER if not is_revert and (_HOUSEKEEPING.match(words) or _is_only_a_list(words)) else 1
    kind = cues.DECISION if roles[cues.DECISION] >= 2 else cues.REASON
    return Passage(
        ref=commit.ref,
        at=commit.at,
        kind=cues.DEAD_END if is_revert else kind,
        quote=quote,
        terms=" ".join(terms(quote)),
        weight=factor * _weight(words, said) + 2 * is_revert,
        promise=factor * promise / max(1, len(commit.files) / _FOCUSED_FILES, len(words) / QUOTE_BYTES * 2) ** 0.5,
        breadth=len(commit.files),
        undoes=undone.ref if undone else "",
    )


def _changes(fields: list[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The files and the renames in the output of `--name-status -z`."""
    files, renames = [], []
    rest = iter(fields)
    for status in map(str.strip, rest):
        if status.startswith(("R", "C")):
            renames.append((next(rest), next(rest)))
            files.append(renames[-1][1])
        elif status:
            files.append(next(rest))
    return files, renames


def _own_words(message: str) -> str:
    subject, _, body = message.strip().partition("\n")
    return prose.own_words(f"{subject}\n{_TRAILER.sub('', _REVERTS.sub('', body))}" if body else subject)


def _sentences(words: str) -> list[str]:
    """The subject, and then the sentences of the body."""
    subject, _, body = words.partition("\n")
    return [subject[:300], *prose.sentences(prose.unwrapped(body))] if subject else []


def _weight(words: str, said: list[str]) -> float:
    roles = cues.stated(said)
    if not said[1:]:  # A subject alone must say why, and not only what.
        return roles[cues.REASON] + roles[cues.DEAD_END]
    explains = _LEAST_WEIGHT * min(1, len(_running_prose(words).encode()) / _EXPLAINING_BODY)
    return explains + min(roles[cues.REASON], 4) + min(roles[cues.DECISION] + roles[cues.DEAD_END], 4)


def _promise(words: str, roles: cues.Roles) -> float:
    """A claim needs a reason, or else a firm rule."""
    lasting = roles[cues.DECISION] + roles[cues.DEAD_END] - roles[cues.CHANGE]
    if roles[cues.REASON] < 1 and lasting < 2:
        return 0
    explains = min(1, len(_running_prose(words).encode()) / (2 * _EXPLAINING_BODY))
    return min(lasting, 4) + min(roles[cues.REASON], 3) + explains


def _running_prose(words: str) -> str:
    """The body without its lists and links."""
    return URL.sub("", _LIST.sub("", words.partition("\n")[2])).strip()


def _is_only_a_list(words: str) -> bool:
    return bool(_LIST.search(words)) and not _running_prose(words)


def _quote(said: list[str], room: int) -> str:
    """The subject, and as much of the body as fits. Sentences that give a reason are the last to be left out."""
    subject, *body = said
    room -= len(subject.encode())
    kept = set()
    for n in sorted(range(len(body)), key=lambda n: not cues.cues_in(body[n])):
        if (size := len(body[n].encode()) + 2) <= room:
            kept.add(n)
            room -= size
    return f"{subject}\n{prose.joined(body, kept)}".strip()
