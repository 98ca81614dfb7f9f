"""Text as search terms. A claim and a query go through the same steps, so any spelling finds its twin.

Stemming and stop words are English here, and `languages` adds the stems of other languages. Case and accents do not
count, and scripts that are written without spaces match by pairs of characters.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain, pairwise

from zeref.text.lexicon import data_lines

MINOR = "_"
"""Marks a stop word among the tokens."""
LONGEST = 64
"""Characters of a term that count."""

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul.
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
_HAN = "\u3400"
# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and characters with no width.
_DROPPED = "[\u0300-\u036f\u0591-\u05bd\u064b-\u0652\u00ad\u200b-\u200d\u2060\ufeff]"
_LETTERS = str.maketrans("’‘øØłŁđĐı", "''oOlLdDi")
_NAME = r"\w+(?:(?:[-./'\\]|::?)\w+)*(?:\+\+|#(?!\w))?"
_PART = r"\d+(?:\.\d+)+|[^\W_]+(?:\+\+|#)?"
_HUMP = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+"


def terms(text: str) -> list[str]:
    """The stems of the telling words, in order. An identifier gives its parts, and then its whole."""
    return [token for token in tokens(text) if token[0] != MINOR]


def tokens(text: str) -> list[str]:
    """The terms, and the stop words marked by MINOR."""
    return list(chain.from_iterable(map(_tokens, text.split())))


@cache
def token_set(listed: str) -> frozenset[str]:
    """The tokens of a fixed list of words, worked out when first needed."""
    return frozenset(tokens(listed))


def fold(text: str) -> str:
    """Text without accents or compatibility forms. Case stays, since it marks the parts of an identifier."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub(_DROPPED, "", unicodedata.normalize("NFKD", text))).translate(_LETTERS)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The token of one word in lower case."""
    return _english().get(word) or _stemmer()(word[:LONGEST])


@lru_cache(maxsize=1 << 16)
def _tokens(chunk: str) -> tuple[str, ...]:
    chunk = fold(chunk)
    found: list[str] = []
    if chunk.isascii():
        spaced = chunk
    else:
        pieces = re.split(f"([{_UNSPACED}]+)", chunk)
        # Vowel signs, as in Devanagari, are not word characters, and would cut every word to pieces.
        spaced = "".join(letter for letter in " ".join(pieces[::2]) if unicodedata.category(letter)[0] != "M")
        for run in pieces[1::2]:
            found += [*map("".join, pairwise(run)), *(letter for letter in run if letter >= _HAN or len(run) == 1)]
    for name in [spaced] if spaced.isalpha() else re.findall(_NAME, spaced):
        found += _name(name)
    return tuple(found)


def _name(name: str) -> list[str]:
    lower = name.casefold()
    if lower in _english() or (name.isalpha() and name[1:] == lower[1:]):
        return [stem(lower)]
    found = []
    parts = re.findall(_PART, re.sub(r"(?i)'(?:s|d|m|ll|re|ve)$", "", name))
    for part in parts:
        humps = re.findall(_HUMP, part) if part.isascii() and part.isalnum() else []
        if 1 < len(humps) < 8:
            found += [stem(hump.lower()) for hump in humps if len(hump) > 1 or hump.isdigit()]
        found.append(stem(part.casefold()))
    return [*found, stem("".join(parts).casefold())] if len(parts) > 1 else found


@cache
def _stemmer() -> Callable[[str], str]:
    import snowballstemmer  # type: ignore[import-untyped]

    return snowballstemmer.stemmer("english").stemWord  # type: ignore[no-any-return]


@cache
def _english() -> dict[str, str]:
    entries = [entry.partition(":") for line in data_lines("english") for entry in line.split()]
    minor = {word: MINOR + word.replace("'", "") for word, _, forms in entries if not forms}
    return minor | {form: _stemmer()(base) for base, _, forms in entries if forms for form in forms.split(",")}
