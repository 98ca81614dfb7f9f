"""General engineering knowledge: which products do the same job, and which words agree or are opposed.

The words are in `data/`, one group a line. Loading only notes which words are listed; a line is parsed when a text
first needs it, since every recall and hook pays for the loading. The data is English.
"""

import os
import re
from binascii import crc32
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

KINDS = ("alternatives", "scopes", "opposites", "synonyms", "related")
LONGEST_PHRASE = 4
WORD = r"[^\W_]+[+#]*"
_ASCII_WORD = r"[a-zA-Z0-9]+[+#]*"  # The same where the text is ASCII, and quicker.
_ENDINGS = (("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
_MOST_REMEMBERED = 200_000


class Sense(NamedTuple):
    """One place where the lexicon lists a word."""

    kind: str
    group: str
    member: str | None
    """The first spelling of what the word names in the group; None for the name of the group's job."""
    job: str
    topic: str | None
    tags: tuple[str, ...]


class Lexicon:
    def __init__(self, extra: Mapping[str, Sequence[Sequence[str]]]) -> None:
        self._lines: list[tuple[str, str | None, str]] = []
        self._senses: dict[str, tuple[Sense, ...]] = {}
        for kind in KINDS:
            own = [" ".join("-".join(words(name.lower())) for name in group) for group in extra.get(kind, ())]
            self._add(kind, own + data_lines(kind))
        spaced = " \n ".join(line for _, _, line in self._lines).replace("|", " ").replace(":", "")
        self._spaced = f" {spaced} "  # All the lines, with a space on each side of each name.
        self._names = set(spaced.split())
        self._phrase_heads = {name.rpartition("-")[0].lower() for name in self._names if "-" in name}
        """Each phrase without its last word."""
        self._phrase_starts = {head.partition("-")[0] for head in self._phrase_heads}
        self._unlisted: set[str] = set()  # Words that have been met, and that neither are listed nor start a phrase.

    def concepts(self, text: str) -> list[str]:
        """Opaque tags for the groups that the text names. Texts that share one are likely to share a subject."""
        return list(dict.fromkeys([tag for sense in self.senses_in(text) for tag in sense.tags]))

    def topic(self, text: str) -> str | None:
        """The broad topic that most of the text's words belong to; the earliest wins a tie."""
        topics = [sense.topic for sense in self.senses_in(text) if sense.topic]
        return max(dict.fromkeys(topics), key=topics.count, default=None)

    def match(self, found: Sequence[str], start: int) -> tuple[int, tuple[Sense, ...]]:
        """The length and senses of the longest listed phrase at `found[start]`, or else of that one word."""
        if found[start].lower() in self._phrase_starts:
            for length in range(min(LONGEST_PHRASE, len(found) - start), 1, -1):
                head, last = "-".join(found[start : start + length - 1]), found[start + length - 1]
                if head.lower() in self._phrase_heads and (senses := self.senses(f"{head}-{last}")):
                    return length, senses
        return 1, self.senses(found[start])

    def senses(self, word: str) -> tuple[Sense, ...]:
        """Where the word is listed, as written or without its English ending."""
        known = self._senses.get(word)
        if known is None:
            if len(self._senses) > _MOST_REMEMBERED:
                self._senses.clear()
                self._unlisted.clear()
            names = list(filter(self._names.__contains__, base_forms(word)))
            if not names:
                self._senses[word] = ()
                return ()
            # Where a line has both the word and its base, as with https and http, the word itself wins.
            lines = {line: name for name in reversed(names) for line in reversed(self._lines_naming(name))}
            known = self._senses[word] = tuple(self._sense(name, line) for line, name in reversed(lines.items()))
        return known

    def senses_in(self, text: str) -> list[Sense]:
        found, unlisted, end = words(text), self._unlisted, 0
        senses: list[Sense] = []
        for position, word in enumerate(found):
            if word in unlisted or position < end:
                continue
            length, matched = self.match(found, position)
            senses += matched
            end = position + length
            if not matched and word.lower() not in self._phrase_starts:
                unlisted.add(word)
        return senses

    def _add(self, kind: str, lines: list[str]) -> None:
        topic = None
        for line in lines:
            if line.startswith("["):
                topic = line.strip("[]")
            else:
                self._lines.append((kind, topic, line))

    def _lines_naming(self, name: str) -> list[int]:
        *before_each, _ = self._spaced.split(f" {name} ")
        return list(accumulate(part.count("\n") for part in before_each))

    def _sense(self, name: str, number: int) -> Sense:
        kind, topic, line = self._lines[number]
        job, _, listed = line.rpartition(":")
        members = [member.split("|") for member in listed.split()]
        spellings = next((member for member in members if name in member), [])
        member = members[0][0] if kind == "synonyms" else spellings[0].lower() if spellings else None
        group = _tag(line)
        # Staging is no answer to a question about production, so a scope is tagged only as itself.
        tags: tuple[str, ...] = () if kind == "scopes" else (group,)
        if member and len(spellings) > 1 and kind != "opposites":
            tags += (_tag(member),)
        return Sense(kind, group, member, job.partition("|")[0], topic, tags)


def load(extra: Mapping[str, Sequence[Sequence[str]]] = {}) -> Lexicon:
    """The built-in lexicon, with a project's own groups from `config.yaml`."""
    return Lexicon(extra) if any(extra.values()) else _built_in()


def words(text: str) -> list[str]:
    return re.findall(_ASCII_WORD if text.isascii() else WORD, text)


def data_lines(name: str) -> list[str]:
    """The lines of a data file, without its comments."""
    with open(os.path.join(os.path.dirname(__file__), "data", f"{name}.txt"), encoding="utf-8") as file:
        return [line for line in file.read().splitlines() if line and line[0] != "#"]


@cache
def _built_in() -> Lexicon:
    return Lexicon({})


def _tag(text: str) -> str:
    return f"zx{crc32(text.encode()):08x}"


def base_forms(word: str) -> Iterator[str]:
    """The word, and what it might be without an English ending."""
    yield word
    word = word.lower()
    yield word
    if not word.endswith(("s", "ed", "ing", "ly")):
        return
    for ending, replacement in (*_ENDINGS, ("ly", "")):
        if word.endswith(ending) and len(word) > len(ending) + 2:
            base = word.removesuffix(ending)
            yield base + replacement
            if base[-1] == base[-2] and ending in ("ed", "ing"):
                yield base[:-1]
