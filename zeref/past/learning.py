"""Bringing the index up to date with git and the transcripts. Each step is saved, so a run may stop anywhere."""

import json
import math
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from zeref.past import changes, commits, episodes
from zeref.past.index import Index
from zeref.past.passages import COMMIT, SYMBOL, Screen
from zeref.past.purged import Erased
from zeref.past.transcripts import reading
from zeref.past.transcripts.finding import Roots, Transcript, name_under
from zeref.past.transcripts.records import Conversation
from zeref.project.locate import Place
from zeref.project.options import Progress

MAX_FILES = 100
"""A commit or an episode that changes more files is about none of them."""
_SECONDS_BETWEEN_SAVES = 1.0
_DIFFED_COMMITS, _DIFFED_FILES = 2000, 10
"""Diffs are slow, so a run reads the symbols of only its newest passages, and of those with few files."""


class Pace(NamedTuple):
    """How much one run may do."""

    seconds: float = math.inf
    batch: int = 1000
    """How many commits are read at a time."""
    transcript_bytes: float = math.inf


IN_A_HOOK = Pace(seconds=0.2, batch=50, transcript_bytes=20 * 2**20)


class Learner:
    def __init__(
        self, index: Index, place: Place, screen: Screen, erased: Erased, progress: Progress, pace: Pace
    ) -> None:
        self._index, self._place = index, place
        self._screen, self._erased = screen, erased
        self._progress, self._pace = progress, pace
        self._deadline = time.monotonic() + pace.seconds
        self._diffs_left = _DIFFED_COMMITS
        self.counts: Counter[str] = Counter()
        """How many `commits` and `conversations` were read, and how many `records` were skipped."""
        self.unreadable: list[str] = []

    def learn_commits(self) -> None:
        stamp = changes.head_stamp(self._place.root)
        self._follow_head()
        total = self._index.count_unread()
        while shas := self._index.unread(self._pace.batch):
            self._read_commits(shas)
            self.counts["commits"] += len(shas)
            self._progress("Commits", self.counts["commits"], total)
            if time.monotonic() > self._deadline and self._index.count_unread():
                return
        with self._index.changing():
            self._index.set_note(changes.HEAD_STAMP, stamp)

    def learn_conversations(self, survey: changes.Survey) -> None:
        with self._index.changing():
            self._index.set_note(changes.ROOTS, json.dumps(survey.roots.folders))
            if survey.has_new_roots:
                self._index.outdate_transcripts()
        waiting = survey.changed[::-1]
        while waiting:
            if time.monotonic() > self._deadline:
                return
            save_at = min(self._deadline, time.monotonic() + _SECONDS_BETWEEN_SAVES)
            with self._index.changing():
                while waiting and time.monotonic() <= save_at:
                    self._read_transcript(waiting.pop(), survey.roots)
            self._progress("Conversations", len(survey.changed) - len(waiting), len(survey.changed))
        if survey.gone:
            with self._index.changing():
                for name in survey.gone:
                    self._index.set_transcript(name, None, {})
                self._index.wipe_traces()

    def _follow_head(self) -> None:
        """Queue the commits that are new, and drop those that a rebase or a switch of branch took away."""
        root, old = self._place.root, self._index.note(changes.HEAD)
        new = commits.head(root)
        sides = commits.reachable(root, "--left-right", f"{old}...{new}") if old and new != old else None
        if sides is not None:
            gone = [COMMIT + sha[1:] for sha in sides if sha.startswith("<")]
            added = [sha[1:] for sha in sides if sha.startswith(">")]
        elif new != old or self._index.note(changes.DEPTH) != changes.depth_stamp(root):
            added = (commits.reachable(root, new) or []) if new else []
            gone = self._index.commit_refs()
        else:
            return
        with self._index.changing():
            self._index.remove(gone)
            self._index.remove_renames(gone)
            self._index.remove_unread(ref.removeprefix(COMMIT) for ref in gone)
            self._index.add_unread(added)
            self._index.set_note(changes.HEAD, new)
            if sides is None:
                self._index.set_note(changes.DEPTH, changes.depth_stamp(root))

    def _read_commits(self, shas: Sequence[str]) -> None:
        root, own = self._place.root, (f"{self._place.folder.name}/", ".specstory/")
        read, kept = list(commits.read(root, shas)), []
        is_whole_repository = (root / ".git").exists()
        for commit in read:
            files = [name for name in commit.files if not name.startswith(own)]
            if files or (is_whole_repository and not commit.files):
                commit = commit._replace(files=files)
                passage = commits.passage_of(commit, commits.reverted_by(root, commit), self._screen)
                if passage and not self._erased.covers(passage):
                    kept.append((commit, passage))
        diffed = [commit.sha for commit, _ in kept if len(commit.files) <= _DIFFED_FILES][: self._diffs_left]
        self._diffs_left -= len(diffed)
        symbols = commits.symbols_touched(root, diffed)
        with self._index.changing():
            for commit in read:
                self._index.add_renames(commit.ref, commit.at, commit.renames)
            for commit, passage in kept:
                touched = self._harmless(symbols.get(commit.sha, ()))
                names = [*commit.files, *(SYMBOL + symbol for symbol in touched)]
                self._index.add(passage, names if len(commit.files) <= MAX_FILES else ())
            self._index.remove_unread(shas)

    def _read_transcript(self, transcript: Transcript, roots: Roots) -> None:
        is_wanted: Callable[[str], bool] = (lambda folder: True) if transcript.is_ours else roots.hold
        try:
            if not transcript.session and os.path.getsize(transcript.path) > self._pace.transcript_bytes:
                return
            conversation = reading.read(transcript, is_wanted)
        except (OSError, sqlite3.Error):
            self.unreadable.append(transcript.path)
            return
        lengths: dict[str, int] = {}
        if conversation is None:
            self.unreadable.append(transcript.path)
        else:
            self.counts.update(conversations=int(bool(conversation.turns)), records=conversation.skipped)
            for episode in episodes.episodes(conversation):
                lengths[episode.ref] = episode.length
                if episode.length > self._index.longest_held(episode.ref):
                    self._add_episode(episode, conversation, roots)
        self._index.set_transcript(transcript.name, transcript.stamp, lengths)

    def _add_episode(self, episode: episodes.Episode, conversation: Conversation, roots: Roots) -> None:
        passage = episodes.passage_of(episode, conversation, self._screen)
        if not passage or self._erased.covers(passage):
            self._index.remove([episode.ref])
            return
        edited = {_project_name(path, conversation.folder, roots) for turn in episode.turns for path in turn.edited}
        files = self._harmless(name for name in edited if name)
        self._index.add(passage._replace(breadth=len(files)), {*files[:MAX_FILES], *episodes.names_in(passage)})

    def _harmless(self, names: Iterable[str]) -> list[str]:
        """The names that masking leaves as they are."""
        listed = sorted(name for name in names if name.isprintable())
        return sorted(set(listed).intersection(self._screen("\n".join(listed)).split("\n"))) if listed else []


def _project_name(path: str, folder: str, roots: Roots) -> str | None:
    """A transcript from another machine has the project in the folder where its agent was started."""
    if not folder and not os.path.isabs(path):
        return path.removeprefix("./")
    path = os.path.normpath(os.path.join(folder, path))
    return roots.name_of(path) or (name_under(folder, path) if folder else None)
