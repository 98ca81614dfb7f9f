"""Which language a text is in, if not English, and the stems of its words in that language.

A claim has only a few words, so this goes by the commonest words and the letters of each language. Where two
languages fit equally well, the text counts as being in both.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from zeref.text.analysis import LONGEST, fold
from zeref.text.lexicon import data_lines

_LONGEST_READ = 2000
_MOST_TIED = 3
_PUNCTUATION = ".,;:!?()\"'“”«»*"
_MARKS_AS_SPACES = str.maketrans(dict.fromkeys(f"{_PUNCTUATION}`", " "))
_CODE_SPAN = re.compile(r"`[^`]*`")
_WORD = r"(?:[^\W\d_]|[\u0900-\u0963\u0b82-\u0bd7])+"  # The vowel signs of Devanagari and Tamil are no letters.
_ENGLISH_VERBS = ("use", "uses", "run", "runs", "never", "always", "every", "need", "needs", "keep", "add")


class _Language(NamedTuple):
    name: str
    marks: str
    words: list[str]


@lru_cache(maxsize=4096)
def languages_of(text: str) -> tuple[str, ...]:
    """Snowball's names for the languages that fit best. There are none for English, or where nothing tells."""
    if text.isascii() and _foreign_pieces().isdisjoint(_pieces(text)):  # Most texts, which are spared the rest.
        return ()
    words = _plain_words(text)
    foreign = [word for word in words if not word.isascii() or (word in _by_word() and word not in _english())]
    foreign = [word for word in foreign if not _is_a_name(word, text)]
    if not foreign:
        return ()
    votes = Counter(name for word in words for name in _by_word().get(word, ()))
    if not text.isascii():
        for language in _languages():
            votes[language.name] += _votes_by_letter(language, foreign)
    best = max(votes.values(), default=0)
    if best <= sum(word in _english() for word in words):
        return ()
    return tuple(sorted(name for name, count in votes.items() if count == best)[:_MOST_TIED])


def is_english(text: str) -> bool:
    """Whether a text may be English, as one that is made of names and numbers may."""
    if languages_of(text):
        return False
    return text.isascii() or not re.search("[\u0e01-\u0eff\u05d0-\u05ea\u3041-\u9fff\uac00-\ud7a3]{2}", _unquoted(text))


def stems(text: str, language: str) -> dict[str, str]:
    """The stem of each word. Accents go only afterwards, since the stemmers need them."""
    stem = _stemmer(language)
    return {word: fold(stem(word[:LONGEST])) for word in re.findall(_WORD, text.lower())}


def _plain_words(text: str) -> list[str]:
    """In lower case, without code, and without abbreviations such as `OS` and `UN`."""
    words = (word.strip(_PUNCTUATION) for word in _CODE_SPAN.sub(" ", text[:_LONGEST_READ]).split())
    return [word.lower() for word in words if word and (len(word) == 1 or not word.isupper())]


def _pieces(text: str) -> list[str]:
    """In lower case, cut at every space and punctuation mark."""
    return text[:_LONGEST_READ].lower().translate(_MARKS_AS_SPACES).split()


def _is_a_name(word: str, text: str) -> bool:
    """The accents of "José" and "Zürich" say nothing of the sentence around them."""
    return not word.isascii() and fold(word).isascii() and word not in text and word not in _by_word()


def _unquoted(text: str) -> str:
    """An English rule may quote a word of another script, and mostly does so in code, brackets or quotation marks."""
    return re.sub(r"`[^`]*`|\([^()]*\)|\"[^\"]*\"", " ", text[:_LONGEST_READ])


def _votes_by_letter(language: _Language, words: list[str]) -> int:
    """A word votes for a language that has all of its letters beyond ASCII."""
    if not language.marks:
        return 0
    spelling = re.compile(f"[\0-\x7f{language.marks}]+")
    return sum(not word.isascii() and spelling.fullmatch(word) is not None for word in words)


@cache
def _languages() -> list[_Language]:
    entries = (re.split(r": | ?/ ?", line) for line in data_lines("languages"))
    return [_Language(name, marks, words.split()) for name, marks, words in entries]


@cache
def _by_word() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for language in _languages():
        for word in language.words:
            found.setdefault(word, []).append(language.name)
    return found


@cache
def _foreign_pieces() -> frozenset[str]:
    """A text that has a common word of another language has one of these among its pieces."""
    foreign = _by_word().keys() - _english()
    return frozenset(word if word.isalpha() else max(_pieces(word), key=len) for word in foreign)


@cache
def _english() -> frozenset[str]:
    stop_words = (word for line in data_lines("english") for word in line.split() if ":" not in word)
    return frozenset([*stop_words, *_ENGLISH_VERBS])


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer  # type: ignore[import-untyped]

    if language not in snowballstemmer.algorithms():  # The newest languages are not in every release.
        return str
    return snowballstemmer.stemmer(language).stemWord  # type: ignore[no-any-return]
